// Reads the dimensions and sizes of MLIR's builtin types from their text.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/reference/detail/text.hpp>
#include <regraft/reference/ir.hpp>

namespace regraft::reference::detail {

struct shape {
  bool has_rank = true;
  bool is_static = true;
  std::uint64_t elements = 1;         ///< The product of the static dimensions. It stops growing at 2^48.
  std::vector<std::int64_t> extents;  ///< A dynamic one counts as 1.
  std::string element_type;
};

/// The shape of a tensor, memref or vector type.
inline std::optional<shape> shape_of(const module& program, std::string_view type) {
  const std::string text = canonical(program, type);
  if (!text.starts_with("tensor<") && !text.starts_with("memref<") && !text.starts_with("vector<"))
    return std::nullopt;
  constexpr std::uint64_t most = std::uint64_t{1} << 48U;
  shape found;
  std::string_view rest = std::string_view(text).substr(text.find('<') + 1);
  while (!rest.empty() && (is_digit(rest[0]) || rest[0] == '?' || rest[0] == '*' || rest[0] == '[')) {
    const std::size_t end = std::min(rest.find('x'), rest.size() - 1);
    const auto extent = integer_of(rest.substr(0, end));
    found.has_rank = found.has_rank && rest[0] != '*';
    found.is_static = found.is_static && extent.has_value();
    found.extents.push_back(extent.value_or(1));
    const auto factor = static_cast<std::uint64_t>(extent.value_or(1));
    found.elements = factor != 0 && found.elements > most / factor ? most : found.elements * factor;
    rest.remove_prefix(end + 1);
  }
  found.element_type = rest.substr(0, word_end(rest, 0));
  return found;
}

/// An estimate: a dynamic dimension counts as 1, and a type that states no width as 8 bytes.
inline std::uint64_t estimated_size(const module& program, std::string_view type) {
  const auto shaped = shape_of(program, type);
  std::string_view scalar = shaped ? std::string_view(shaped->element_type) : program.resolve(type);
  scalar.remove_prefix(std::min(scalar.find_first_not_of("bfistu"), scalar.size()));
  const std::int64_t bits = integer_of(scalar.substr(0, scalar.find_first_not_of("0123456789"))).value_or(64);
  return (shaped ? shaped->elements : 1) *
         static_cast<std::uint64_t>((std::min<std::int64_t>(bits, 1 << 16) + 7) / 8);
}

}  // namespace regraft::reference::detail
