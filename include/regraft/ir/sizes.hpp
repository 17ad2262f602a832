// The sizes of values in bytes: extents for the dimensions that types leave open, and the arithmetic.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include <regraft/ir/handles.hpp>

namespace regraft {

/// `size_of(value)` is the memory that the value takes. Any consistent unit will do.
template <class SizeOf, class Ir>
concept value_measure = std::is_invocable_r_v<std::size_t, SizeOf&, value_t<Ir>>;

/// Extents for dynamic dimensions, by name. The empty name stands for a dimension that has none.
class dimension_values {
 public:
  /// Binding the empty name sets a default, for every dynamic dimension whose own name is not bound.
  void bind(std::string_view name, std::uint64_t extent) { extents_[std::string{name}] = extent; }

  /// Empty if the dimension is not bound. Ask this of each dynamic dimension, by the name that a user would
  /// give it: that is how a pass learns which names the program has.
  [[nodiscard]] std::optional<std::uint64_t> find(std::string_view name) const {
    if (observer_) observer_(name);
    auto found = extents_.find(name);
    if (found == extents_.end()) found = extents_.find(std::string_view{});
    return found != extents_.end() ? std::optional{found->second} : std::nullopt;
  }

  [[nodiscard]] const std::map<std::string, std::uint64_t, std::less<>>& bindings() const { return extents_; }

  /// From now on `find`, here and in later copies, passes each name to `observer`.
  void observe(std::function<void(std::string_view)> observer) { observer_ = std::move(observer); }

  friend bool operator==(const dimension_values& a, const dimension_values& b) {
    return a.extents_ == b.extents_;
  }

 private:
  std::map<std::string, std::uint64_t, std::less<>> extents_;
  std::function<void(std::string_view)> observer_;
};

/// The bytes of a dense array whose elements are packed, rounded up. Empty if its bits overflow 64 bits.
///
/// Where an IR gives each element whole bytes, round `element_bits` up first.
constexpr std::optional<std::uint64_t> dense_size_in_bytes(std::uint64_t element_bits,
                                                           std::span<const std::uint64_t> extents) {
  if (std::ranges::count(extents, std::uint64_t{0}) > 0) return 0;
  std::uint64_t bits = element_bits;
  for (const std::uint64_t extent : extents) {
    if (bits > std::numeric_limits<std::uint64_t>::max() / extent) return std::nullopt;
    bits *= extent;
  }
  return (bits / 8) + (bits % 8 != 0 ? 1 : 0);
}

}  // namespace regraft
