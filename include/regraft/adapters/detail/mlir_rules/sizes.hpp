// The size in bytes of one of MLIR's types, read from its text, so that both adapters give one answer.
#pragma once

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/adapters/detail/mlir_rules/dialects.hpp>
#include <regraft/ir/attribute_contents.hpp>
#include <regraft/ir/sizes.hpp>
#include <regraft/ir/storage.hpp>

namespace regraft::detail::mlir_rules {

/// Each element of a tensor or a memref takes whole bytes, and the lanes of a vector are packed. No padding
/// is counted. The text has no aliases. Nothing recurses, so a tuple may be nested to any depth.
class size_reader {
  using size = std::optional<std::uint64_t>;

 public:
  size_reader(std::string_view type, const dimension_values& dimensions)
      : rest_(type), dimensions_(&dimensions) {}

  size read() {
    std::uint64_t sum = 0;
    do {
      if (take("tuple<") || take(",") || take(">")) continue;
      const size part = read_member();
      if (!part || *part > std::numeric_limits<std::uint64_t>::max() - sum) return std::nullopt;
      sum += *part;
    } while (!rest_.empty());
    return sum;
  }

  /// Only an element of a power of two bytes is known to get no padding. It is aligned to its size. An
  /// attribute that is no known memory space may be a layout that leaves gaps.
  buffer_facts read_allocation() {
    std::vector<std::uint64_t> extents;
    const size element = take("memref<") && read_extents(extents) ? read_element() : std::nullopt;
    if (!element) return {.is_placeable = false};
    buffer_facts facts{std::bit_floor(std::max<std::uint64_t>(*element, 1)),
                       {},
                       std::has_single_bit(*element) && !has_packed_rows_};
    if (!take(",")) return facts;
    skip_spaces();
    const std::string_view space = rest_.substr(0, rest_.rfind('>'));
    if (const size number = read_number()) {
      facts.memory_space = *number != 0 ? std::to_string(*number) : "";
    } else if (space.starts_with('"') || has_word(memory_spaces, read_name())) {
      facts.memory_space = space;
    } else {
      facts.is_placeable = false;
    }
    return facts;
  }

 private:
  /// As in MLIR's default data layout.
  static constexpr std::uint64_t address_bits = 64;
  static constexpr std::string_view memory_spaces =
      "#amdgpu.address_space #gpu.address_space #llvm.address_space #nvvm.memory_space #ptr.generic_space "
      "#spirv.storage_class";

  /// Any type but a tuple.
  size read_member() {
    const bool is_memref = take("memref<");
    if (!is_memref && !take("tensor<")) return read_element();
    std::vector<std::uint64_t> extents;
    if (!read_extents(extents)) return std::nullopt;
    const size element = read_element();
    // A layout may leave gaps, and an encoding may leave elements out.
    const bool is_dense =
        !take(",") || (is_memref ? !take("strided") && !take("affine_map")
                                 : take("#stablehlo.bounds") || take("#stablehlo.type_extensions"));
    if (!element || !is_dense || !close()) return std::nullopt;
    extents.push_back(*element);
    return dense_size_in_bytes(8, extents);
  }

  size read_element() {
    const bool is_vector = take("vector<");
    std::vector<std::uint64_t> lanes;
    if (is_vector && !read_extents(lanes)) return std::nullopt;
    const bool is_complex = take("complex<");
    size bits = read_scalar_bits();
    if (!bits || (is_complex && !close()) || (is_vector && !close())) return std::nullopt;
    has_packed_rows_ = lanes.size() > 1 && *bits % 8 != 0;
    if (is_complex) bits = 2 * ((*bits + 7) / 8) * 8;
    return dense_size_in_bytes(*bits, lanes);
  }

  /// False if one is not known. An unranked or a scalable shape is left unread, and then has no element type.
  bool read_extents(std::vector<std::uint64_t>& extents) {
    while (true) {
      const bool is_dynamic = take("?");
      const size extent = is_dynamic ? dimensions_->find("") : read_number();
      if (!extent) return !is_dynamic;
      extents.push_back(*extent);
      if (!take("x")) return false;
    }
  }

  size read_scalar_bits() {
    const std::string_view name = read_name();
    // Its storage type comes first, and may be spelt `u8`.
    if (has_word("!quant.any !quant.uniform", name) && take("<")) {
      const size storage = bits_of(read_name());
      return close() ? storage : std::nullopt;
    }
    return !take("<") || close() ? bits_of(name) : std::nullopt;
  }

  static size bits_of(std::string_view name) {
    if (name == "index" || name == "!llvm.ptr") return address_bits;
    if (name == "tf32") return 32;
    if (has_word("!async.token !mhlo.token !ml_program.token !stablehlo.token !tosa.shape none", name))
      return 0;
    const std::size_t digits = std::min(name.find_first_of("0123456789"), name.size());
    if (!has_word("bf f i si u ui", name.substr(0, digits))) return std::nullopt;
    // The name of a small float goes on, as in `f8E4M3FN`.
    std::uint32_t bits = 0;
    const bool has_width =
        std::from_chars(name.data() + digits, name.data() + name.size(), bits).ec == std::errc{};
    return has_width ? size{bits} : std::nullopt;
  }

  std::string_view read_name() {
    skip_spaces();
    const std::string_view name = rest_.substr(0, rest_.find_first_of("<>,: "));
    rest_.remove_prefix(name.size());
    return name;
  }

  size read_number() {
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), number);
    if (error != std::errc{}) return std::nullopt;
    rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
    return number;
  }

  /// Goes past the `>` that closes the type at hand.
  bool close() {
    for (std::size_t depth = 1; !rest_.empty();) {
      const char next = rest_.front();
      rest_.remove_prefix(rest_.starts_with("->") ? 2 : 1);
      if (next == '<') ++depth;
      if (next == '>' && --depth == 0) return true;
    }
    return false;
  }

  bool take(std::string_view text) {
    skip_spaces();
    const bool found = rest_.starts_with(text);
    if (found) rest_.remove_prefix(text.size());
    return found;
  }

  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size())); }

  std::string_view rest_;
  const dimension_values* dimensions_;
  bool has_packed_rows_ = false;  // Of a vector, which a target would pad one by one.
};

/// Empty if it is not known.
inline std::optional<std::uint64_t> size_of_type(std::string_view type, const dimension_values& dimensions) {
  return size_reader{type, dimensions}.read();
}

/// For an allocation of this type, whose op has this attribute `alignment`.
inline buffer_facts facts_of_allocation(std::string_view type,
                                        const std::optional<attribute_contents>& alignment) {
  dimension_values any;
  any.bind({}, 1);
  buffer_facts facts = size_reader{type, any}.read_allocation();
  if (const auto asked = integer_in(alignment); asked > 0)
    facts.alignment = std::max(facts.alignment, static_cast<std::uint64_t>(*asked));
  return facts;
}

}  // namespace regraft::detail::mlir_rules
