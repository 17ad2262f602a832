// The layer of the MLIR adapter that gives the sizes and element types of values.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <llvm/ADT/DenseMap.h>
#include <llvm/Support/ScopedPrinter.h>

#include <regraft/adapters/detail/mlir_rules/contents.hpp>
#include <regraft/adapters/detail/mlir_rules/sizes.hpp>
#include <regraft/adapters/mlir/detail/overwrites.hpp>
#include <regraft/ir/sizes.hpp>

namespace regraft::detail {

class mlir_sizes : public mlir_overwrites {
 public:
  using mlir_overwrites::mlir_overwrites;

  /// A view or a global holds no memory of its own. Whether a memref of unknown origin does is not known.
  std::optional<std::uint64_t> size_in_bytes(value v, const dimension_values& dimensions) {
    if (is_memref(v) && !is_function_parameter(v)) {
      const storage_kind kind = storage_of(v).kind;
      if (kind == storage_kind::view || kind == storage_kind::external) return 0;
      if (kind != storage_kind::allocation && !is_owned(v)) return std::nullopt;
    }
    const sized_type& type = sized_type_of(v);
    return type.fixed_size ? type.fixed_size : mlir_rules::size_of_type(type.text, dimensions);
  }

  std::optional<std::string> element_type_of(value v) {
    return mlir_rules::element_type_in(sized_type_of(v).text);
  }

  /// Whether `element_type_of` could give this text.
  static bool is_element_type(std::string_view name) { return mlir_rules::is_element_type(name); }

 protected:
  struct sized_type {
    std::string text;
    std::optional<std::uint64_t> fixed_size;
  };

  const sized_type& sized_type_of(value v) {
    const auto [entry, is_new] = types_.try_emplace(v.getType());
    sized_type& type = entry->second;
    if (is_new) {
      type.text = llvm::to_string(v.getType());
      type.fixed_size = mlir_rules::size_of_type(type.text, {});
    }
    return type;
  }

  llvm::DenseMap<mlir::Type, sized_type> types_;
};

}  // namespace regraft::detail
