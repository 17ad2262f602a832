// The few objects that an op is known to be confined to.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace regraft::detail {

/// Objects are numbers, and two never overlap. All external memory is one object. An op that touches more
/// objects than fit here counts as touching everything, which keeps the sum over a nest small.
class touched_objects {
 public:
  struct entry {
    std::uint32_t object = 0;
    bool writes = false;
  };

  static constexpr std::uint32_t external = ~std::uint32_t{0};

  static touched_objects everything() {
    touched_objects all;
    all.is_everything_ = true;
    return all;
  }

  [[nodiscard]] bool is_everything() const { return is_everything_; }
  /// Meaningless if it is everything.
  [[nodiscard]] std::span<const entry> entries() const { return {entries_.data(), size_}; }

  void add(entry more) {
    const std::span used{entries_.data(), size_};
    if (const auto known = std::ranges::find(used, more.object, &entry::object); known != used.end()) {
      known->writes = known->writes || more.writes;
    } else if (size_ < entries_.size()) {
      entries_[size_++] = more;
    } else {
      is_everything_ = true;
    }
  }

  touched_objects& operator|=(const touched_objects& other) {
    is_everything_ = is_everything_ || other.is_everything_;
    for (const entry each : other.entries()) add(each);
    return *this;
  }

  /// Whether one may write what the other touches.
  [[nodiscard]] bool clashes_with(const touched_objects& other) const {
    return is_everything_ || other.is_everything_ || std::ranges::any_of(entries(), [&](entry a) {
             return std::ranges::any_of(
                 other.entries(), [&](entry b) { return a.object == b.object && (a.writes || b.writes); });
           });
  }

 private:
  std::array<entry, 6> entries_{};
  std::uint8_t size_ = 0;
  bool is_everything_ = false;
};

}  // namespace regraft::detail
