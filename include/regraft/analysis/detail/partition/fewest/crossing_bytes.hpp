// The bytes that enter and leave groups, kept current as tasks move from one group to another.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/partition/cluster_problem.hpp>
#include <regraft/analysis/detail/partition/fewest/task_graph.hpp>
#include <regraft/analysis/detail/partition/group_tally.hpp>

namespace regraft::detail {

/// Each value has a short row with the groups that touch it. Only the values of tasks that can move have one,
/// and only their sizes are ever asked for. Bytes are summed in floating point, since the sizes are the
/// caller's and may be anything.
class crossing_bytes {
  using task = task_graph::task;

 public:
  /// `groups` has a number for the group of each task with a key.
  crossing_bytes(const task_graph& tasks, const cluster_problem& problem, const std::vector<bool>& can_move,
                 std::span<const std::uint32_t> groups, std::size_t group_count)
      : tasks_(tasks), problem_(problem), rows_(problem.values.values.size()) {
    std::vector<bool> matters(rows_.size());
    for_each_member_touch([&](task t, std::uint32_t value, std::uint32_t /*touch*/) {
      ++rows_[value].size;
      if (can_move[t]) matters[value] = true;
    });
    std::size_t total = 0;
    for (std::size_t value = 0; value < rows_.size(); ++value) {
      const auto room = std::min<std::size_t>(std::exchange(rows_[value].size, 0), group_count);
      if (!matters[value] || room > longest_row) continue;
      rows_[value].start = static_cast<std::uint32_t>(std::exchange(total, total + room));
    }
    entries_.resize(total);
    for_each_member_touch([&](task t, std::uint32_t value, std::uint32_t touch) {
      if (rows_[value].start != no_index) add(value, groups[t], touch);
    });
  }

  /// Gives the bytes that cross afterwards, less those before.
  double move(task t, std::uint32_t from, std::uint32_t to) {
    double change = 0;
    for_each_touch(t, [&](std::uint32_t value, std::uint32_t touch) {
      if (rows_[value].start == no_index) return;
      int crossings = remove(value, from, touch);  // First, so that the row has room.
      crossings += add(value, to, touch);
      if (crossings != 0) change += crossings * bytes_of(value);
    });
    return change;
  }

  /// Visits the groups that touch a value of the task, some of them more than once.
  template <std::invocable<std::uint32_t> Visit>
  void for_each_related_group(task t, Visit visit) {
    for_each_touch(t, [&](std::uint32_t value, std::uint32_t /*touch*/) {
      if (rows_[value].start == no_index) return;
      for (const entry& each : entries_of(value)) visit(each.group);
    });
  }

 private:
  /// A value that more groups than this may touch is passed over, which keeps a move's cost constant.
  static constexpr std::size_t longest_row = 64;

  struct row {
    std::uint32_t start = no_index;
    std::uint32_t size = 0;
    double bytes = -1;  // Negative until it is asked for.
  };
  struct entry {
    std::uint32_t group = 0;
    touch_sum sum{};
  };

  template <std::invocable<std::uint32_t, std::uint32_t> Visit>
  void for_each_touch(task t, Visit visit) const {
    tasks_.for_each_op(t, [&](digraph::vertex v) { problem_.values.for_each_touch(v, visit); });
  }

  template <std::invocable<task, std::uint32_t, std::uint32_t> Visit>
  void for_each_member_touch(Visit visit) const {
    for (task t = 0; t < tasks_.size(); ++t) {
      if (tasks_.key(t) == no_index) continue;
      for_each_touch(t, [&](std::uint32_t value, std::uint32_t touch) { visit(t, value, touch); });
    }
  }

  std::span<entry> entries_of(std::uint32_t value) {
    return std::span{entries_}.subspan(rows_[value].start, rows_[value].size);
  }

  /// Makes the entry if there is none.
  entry& find(std::uint32_t value, std::uint32_t group) {
    for (entry& each : entries_of(value)) {
      if (each.group == group) return each;
    }
    return entries_[rows_[value].start + rows_[value].size++] = {.group = group};
  }

  [[nodiscard]] int crosses(std::uint32_t value, touch_sum sum) const {
    return value_table::is_input(sum.packed()) || problem_.values.is_output(value, sum.packed()) ? 1 : 0;
  }

  /// These two give the change in the number of boundaries that the value crosses.
  int add(std::uint32_t value, std::uint32_t group, std::uint32_t touch) {
    entry& found = find(value, group);
    const int before = crosses(value, found.sum);
    found.sum.add(touch);
    return crosses(value, found.sum) - before;
  }

  int remove(std::uint32_t value, std::uint32_t group, std::uint32_t touch) {
    entry& found = find(value, group);
    const int before = crosses(value, found.sum);
    found.sum.remove(touch);
    const int after = crosses(value, found.sum);
    if (found.sum.packed() == 0) {
      found = entries_of(value).back();
      --rows_[value].size;
    }
    return after - before;
  }

  double bytes_of(std::uint32_t value) {
    double& bytes = rows_[value].bytes;
    if (bytes < 0) bytes = static_cast<double>(problem_.bytes_of(value));
    return bytes;
  }

  const task_graph& tasks_;
  const cluster_problem& problem_;
  std::vector<row> rows_;
  std::vector<entry> entries_;
};

}  // namespace regraft::detail
