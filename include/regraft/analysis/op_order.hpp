// Numbers ops, so that "which comes first?" is a comparison of two integers.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <regraft/ir/detail/compiler.hpp>
#include <regraft/ir/detail/roomy_vector.hpp>
#include <regraft/ir/handle_map.hpp>

namespace regraft {

/// Distinct ops, numbered 0, 1, 2, ... in the order in which they are added: those of a block, or of a walk.
///
/// Most operands come from the last few ops, which are in the cache when a large table is not. So `find`
/// scans those first, and builds a hash table only once such a scan misses.
template <names_handles Ir>
class op_order {
  using op = op_t<Ir>;

 public:
  op_order() = default;
  explicit op_order(std::span<const op> ops) { ops_.assign(ops.begin(), ops.end()); }

  /// Gives the op's number.
  std::uint32_t add(op o) {
    ops_.push_back(o);
    return size() - 1;
  }

  /// The op's number, or `no_index`. It is quickest for the few ops just before the number `near`.
  [[nodiscard]] std::uint32_t find(op o, std::uint32_t near = no_index) const {
    const std::uint32_t end = std::min(near, size());
    const std::uint32_t stop = end - std::min(end, searched_in_line);
    for (std::uint32_t i = end; i > stop;) {
      if (ops_[--i] == o) return i;
    }
    return stop == 0 && end == size() ? no_index : look_up(o);
  }

  [[nodiscard]] bool contains(op o) const { return find(o) != no_index; }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(ops_.size()); }
  [[nodiscard]] op operator[](std::uint32_t number) const { return ops_[number]; }
  [[nodiscard]] std::span<const op> ops() const { return ops_; }

  /// Returns the list of ops, and leaves this empty.
  std::vector<op> release() {
    hashed_.clear();
    return std::exchange(ops_, {});
  }

  /// Empties the list, but keeps its memory for reuse.
  void clear() {
    ops_.clear();
    hashed_.clear();
  }

 private:
  static constexpr std::uint32_t searched_in_line = 16;

  REGRAFT_NOINLINE std::uint32_t look_up(op o) const {
    if (hashed_.size() != ops_.size()) hash_the_rest();
    return hashed_.find(o);
  }

  REGRAFT_NOINLINE void hash_the_rest() const {
    if (hashed_.empty()) hashed_.reserve(ops_.size());
    for (const op o : ops().subspan(hashed_.size())) hashed_.insert(o);
  }

  detail::roomy_vector<op> ops_;
  mutable set_of<Ir, op> hashed_;  // The first ops of the list.
};

}  // namespace regraft
