// A set of pairs of numbers.
#pragma once

#include <cstdint>
#include <functional>

#include <regraft/ir/handle_map.hpp>

namespace regraft::detail {

class pair_set {
 public:
  /// True if the pair is new.
  bool insert(std::uint32_t a, std::uint32_t b) { return pairs_.insert(packed(a, b)).second; }
  [[nodiscard]] bool contains(std::uint32_t a, std::uint32_t b) const {
    return pairs_.contains(packed(a, b));
  }
  [[nodiscard]] bool empty() const { return pairs_.empty(); }

 private:
  static std::uint64_t packed(std::uint64_t a, std::uint64_t b) { return (a << 32U) | b; }

  handle_set<std::uint64_t, std::hash<std::uint64_t>> pairs_;
};

}  // namespace regraft::detail
