// Finds the groups of a plan by their ops.
#pragma once

#include <cstdint>
#include <span>

#include <range/v3/view/enumerate.hpp>

#include <regraft/analysis/detail/partition/copies/bypass.hpp>
#include <regraft/analysis/detail/partition/pair_set.hpp>
#include <regraft/analysis/partition_plan.hpp>

namespace regraft::detail {

/// It hands no op to the adapter, so the lists may be stale.
template <names_handles Ir>
class group_index {
  using op = op_t<Ir>;

 public:
  explicit group_index(std::span<const op_group_t<Ir>> groups) {
    for (const auto [i, group] : ranges::views::enumerate(groups)) {
      const auto number = static_cast<std::uint32_t>(i);
      for (const op member : group.ops) {
        if (!groups_.contains(member)) groups_[member] = number;
      }
      for (const op original : group.copies) copies_.insert(number, originals_.insert(original).first);
    }
  }

  /// The number of the group that first lists the op as a member, or `no_index`.
  [[nodiscard]] std::uint32_t of(op o) const {
    const std::uint32_t* group = groups_.find(o);
    return group != nullptr ? *group : no_index;
  }

  [[nodiscard]] bool has_copies() const { return !originals_.empty(); }
  [[nodiscard]] bool is_listed_as_copy(op o) const { return originals_.contains(o); }
  [[nodiscard]] bool lists_copy(std::uint32_t group, op o) const {
    return copies_.contains(group, originals_.find(o));
  }

 private:
  map_of<Ir, op, std::uint32_t> groups_;
  set_of<Ir, op> originals_;
  pair_set copies_;  // A group, and the number of an original.
};

}  // namespace regraft::detail
