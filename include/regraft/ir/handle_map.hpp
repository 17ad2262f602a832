// Sets and maps of handles that keep insertion order, so that no result depends on an address.
#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <regraft/ir/detail/roomy_vector.hpp>
#include <regraft/ir/handles.hpp>

namespace regraft {

/// Stands for "none" among 32-bit numbers.
inline constexpr std::uint32_t no_index = ~std::uint32_t{0};

/// Numbers handles 0, 1, 2, ... as they are inserted. Nothing is ever removed.
///
/// Boost 1.74 has no flat hash table, and a node-based one costs an allocation an entry. Most sets here hold
/// a few handles, so those are searched linearly and never hashed.
template <handle Handle, hash_for<Handle> Hash>
class handle_set {
 public:
  /// The handle's number, or `no_index`.
  [[nodiscard]] std::uint32_t find(Handle key) const {
    if (!slots_.empty()) return slots_[probe(key)];
    for (std::uint32_t i = 0; i < size(); ++i) {
      if (keys_[i] == key) return i;
    }
    return no_index;
  }

  [[nodiscard]] bool contains(Handle key) const { return find(key) != no_index; }

  /// The handle's number, and whether it is new.
  std::pair<std::uint32_t, bool> insert(Handle key) {
    if (slots_.empty()) {
      if (const auto found = find(key); found != no_index) return {found, false};
      keys_.push_back(key);
      if (size() > unhashed_limit) rehash(size());
      return {size() - 1, true};
    }
    auto& slot = slots_[probe(key)];
    if (slot != no_index) return {slot, false};
    slot = size();
    keys_.push_back(key);
    if (2 * keys_.size() > slots_.size()) rehash(size());
    return {size() - 1, true};
  }

  /// Makes room for `count` handles in all.
  void reserve(std::size_t count) {
    if (count <= unhashed_limit || 2 * count <= slots_.size()) return;
    keys_.reserve(count);
    rehash(count);
  }

  /// Constant time; keeps the memory.
  void clear() {
    keys_.clear();
    slots_.clear();
  }

  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(keys_.size()); }
  [[nodiscard]] bool empty() const { return keys_.empty(); }
  [[nodiscard]] Handle operator[](std::uint32_t index) const { return keys_[index]; }
  [[nodiscard]] std::span<const Handle> keys() const { return keys_; }

 private:
  static constexpr std::size_t unhashed_limit = 16;

  /// The slot that holds the key, or the free one where it belongs.
  [[nodiscard]] std::size_t probe(Handle key) const {
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;  // Spreads aligned pointers and plain ids.
    auto at = static_cast<std::size_t>((static_cast<std::uint64_t>(Hash{}(key)) * golden_ratio) >> shift_);
    while (slots_[at] != no_index && !(keys_[slots_[at]] == key)) at = (at + 1) & (slots_.size() - 1);
    return at;
  }

  void rehash(std::size_t count) {
    slots_.assign(std::bit_ceil((2 * count) + 1), no_index);
    shift_ = 64U - static_cast<unsigned>(std::countr_zero(slots_.size()));
    for (std::uint32_t i = 0; i < size(); ++i) slots_[probe(keys_[i])] = i;
  }

  detail::roomy_vector<Handle> keys_;
  std::vector<std::uint32_t> slots_;
  unsigned shift_ = 0;
};

/// A `handle_set` with a value for each handle. Insertion invalidates references to the values.
template <handle Handle, hash_for<Handle> Hash, std::default_initializable Mapped>
class handle_map {
 public:
  [[nodiscard]] Mapped* find(Handle key) {
    const auto index = keys_.find(key);
    return index == no_index ? nullptr : &entries_[index].mapped;
  }
  [[nodiscard]] const Mapped* find(Handle key) const {
    const auto index = keys_.find(key);
    return index == no_index ? nullptr : &entries_[index].mapped;
  }
  [[nodiscard]] bool contains(Handle key) const { return keys_.contains(key); }

  Mapped& operator[](Handle key) { return at_index(intern(key)); }

  /// The handle's number. A new handle gets a default value.
  std::uint32_t intern(Handle key) {
    const auto [index, added] = keys_.insert(key);
    if (added) entries_.emplace_back();
    return index;
  }
  [[nodiscard]] Mapped& at_index(std::uint32_t index) { return entries_[index].mapped; }
  [[nodiscard]] const Mapped& at_index(std::uint32_t index) const { return entries_[index].mapped; }
  [[nodiscard]] const handle_set<Handle, Hash>& keys() const { return keys_; }
  [[nodiscard]] std::uint32_t size() const { return keys_.size(); }
  [[nodiscard]] bool empty() const { return keys_.empty(); }

  void reserve(std::size_t count) { keys_.reserve(count); }
  void clear() {
    keys_.clear();
    entries_.clear();
  }

 private:
  struct entry {  // Keeps `bool` out of `std::vector<bool>`.
    Mapped mapped{};
  };

  handle_set<Handle, Hash> keys_;
  detail::roomy_vector<entry> entries_;
};

/// A set of one kind of an adapter's handles, as in `set_of<Ir, op_t<Ir>>`.
template <names_handles Ir, handle Handle>
using set_of = handle_set<Handle, hash_t<Ir, Handle>>;

template <names_handles Ir, handle Handle, std::default_initializable Mapped>
using map_of = handle_map<Handle, hash_t<Ir, Handle>, Mapped>;

}  // namespace regraft
