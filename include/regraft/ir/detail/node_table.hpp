// A node for each handle of a whole program. Handles that count from zero need no hashing and no keys.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <regraft/ir/handle_map.hpp>

namespace regraft::detail {

/// Grows by a quarter: a table of the whole program must not double for one new op.
template <std::default_initializable Node>
void grow_to(std::vector<Node>& nodes, std::size_t size) {
  if (size > nodes.capacity()) nodes.reserve(size + (size / 4));
  nodes.resize(size);
}

/// Counts the handles that a table is about to hold, so that it can choose its layout.
struct handle_census {
  std::size_t count = 0;
  std::uint64_t largest = 0;  // A negative handle counts as very large.

  template <handle Handle>
  void add([[maybe_unused]] Handle key) {
    ++count;
    if constexpr (std::integral<Handle>) largest = std::max(largest, static_cast<std::uint64_t>(key));
  }
};

/// Gives each handle an id and a node. Where handles are integers with few gaps, each is its own id, and the
/// gaps have default nodes. All others are hashed, and their ids come after those.
template <handle Handle, hash_for<Handle> Hash, std::default_initializable Node>
class node_table {
 public:
  /// Once, before any handle is interned.
  void reserve(const handle_census& coming) {
    is_dense_ = std::integral<Handle> && coming.largest <= 2 * coming.count;
    if (is_dense_) {
      direct_ = static_cast<std::uint32_t>(coming.largest + 1);
      nodes_.resize(direct_);
    } else {
      hashed_.reserve(coming.count);
      nodes_.reserve(coming.count);
    }
  }

  /// The handle's id, or `no_index`.
  [[nodiscard]] std::uint32_t find(Handle key) const {
    if constexpr (std::integral<Handle>) {
      if (static_cast<std::uint64_t>(key) < direct_) return static_cast<std::uint32_t>(key);
    }
    const auto number = hashed_.find(key);
    return number == no_index ? no_index : direct_ + number;
  }

  /// The handle's id. A new handle gets a default node, which invalidates references to the others.
  std::uint32_t intern(Handle key) {
    if constexpr (std::integral<Handle>) {
      const auto number = static_cast<std::uint64_t>(key);
      if (number < direct_) return static_cast<std::uint32_t>(number);
      if (is_dense_ && hashed_.empty() && number - direct_ < widest_gap + (direct_ / 4)) {
        direct_ = static_cast<std::uint32_t>(number + 1);
        detail::grow_to(nodes_, direct_);
        return direct_ - 1;
      }
    }
    const auto [number, added] = hashed_.insert(key);
    if (added) detail::grow_to(nodes_, nodes_.size() + 1);
    return direct_ + number;
  }

  [[nodiscard]] Handle key(std::uint32_t id) const {
    if constexpr (std::integral<Handle>) {
      if (id < direct_) return static_cast<Handle>(id);
    }
    return hashed_[id - direct_];
  }

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(nodes_.size()); }
  [[nodiscard]] Node& operator[](std::uint32_t id) { return nodes_[id]; }
  [[nodiscard]] const Node& operator[](std::uint32_t id) const { return nodes_[id]; }
  /// The node of a handle that has one.
  [[nodiscard]] Node& of(Handle key) { return nodes_[find(key)]; }
  [[nodiscard]] const Node& of(Handle key) const { return nodes_[find(key)]; }

 private:
  static constexpr std::uint32_t widest_gap = 64;

  std::vector<Node> nodes_;
  handle_set<Handle, Hash> hashed_;
  std::uint32_t direct_ = 0;  // It cannot change once a handle is hashed.
  bool is_dense_ = false;
};

}  // namespace regraft::detail
