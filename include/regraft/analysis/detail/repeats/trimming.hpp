// Cuts a table of equal ops into the pieces that can each be one function.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/repeats/layout.hpp>
#include <regraft/analysis/detail/sort_by_number.hpp>
#include <regraft/analysis/detail/stable_order.hpp>

namespace regraft::detail {

/// A piece is convex in every copy (no path leaves it and comes back), has its columns in an order that is
/// valid for all copies, and has a layout.
class family_trimmer {
  using vertex = digraph::vertex;

 public:
  struct piece {
    family_table table;
    repeat_summary summary;
  };

  struct outcome {
    std::vector<piece> pieces;
    std::optional<refusal<vertex>> cause;  ///< Why the table is not one piece.
  };

  family_trimmer(const repeat_graph& graph, std::size_t min_ops, step_budget budget)
      : graph_(graph),
        min_ops_(std::max<std::size_t>(min_ops, 2)),
        budget_(budget),
        index_(graph),
        layouts_(graph),
        reached_in_(graph.ops.size()) {}

  outcome trim(const family_table& whole) {
    found_ = {};
    for (push(whole); !open_.empty() && !budget_.is_spent();) {
      const family_table next = std::move(open_.back());
      open_.pop_back();
      index_.assign(next);
      budget_.spend(next.cells.size());
      if (!cut_at_gap(next)) finish(in_common_order(next));
    }
    open_.clear();
    return std::move(found_);
  }

  [[nodiscard]] bool is_spent() const { return budget_.is_spent(); }

 private:
  void push(family_table part) {
    if (part.copies > 1 && part.ops_per_copy(graph_) >= min_ops_) open_.push_back(std::move(part));
  }

  void note(const refusal<vertex>& cause) {
    if (!found_.cause) found_.cause = cause;
  }

  /// A path that leaves a copy at one column, and comes back at another.
  struct gap {
    std::uint32_t copy;
    std::uint32_t leaves;
    std::uint32_t returns;
  };

  /// Cuts the table at its first gap, if it has one, and leaves both parts to be tried.
  bool cut_at_gap(const family_table& table) {
    for (std::uint32_t copy = 0; copy < table.copies; ++copy) {
      if (budget_.is_spent()) return true;
      const std::optional<gap> found = find_gap(table, copy);
      if (!found) continue;
      const std::vector<bool> is_cut_off = smaller_side(table, *found);
      for (const bool side : {true, false}) {
        std::vector<std::uint32_t> columns;
        for (std::uint32_t c = 0; c < table.columns(); ++c) {
          if (is_cut_off[c] == side) columns.push_back(c);
        }
        push(table.with_columns(columns));
      }
      return true;
    }
    return false;
  }

  /// Searches backwards from the members, through the ops that are late enough to wait for one of them.
  std::optional<gap> find_gap(const family_table& table, std::uint32_t copy) {
    vertex earliest = no_index;
    std::uint32_t highest = 0;
    reached_.clear();
    ++search_;
    for (std::uint32_t c = 0; c < table.columns(); ++c) {
      const vertex member = table.at(c, copy);
      reached_.emplace_back(member, c);
      earliest = std::min(earliest, member);
      highest = std::max(highest, graph_.ops[member].height);
    }
    for (std::size_t i = 0; i < reached_.size(); ++i) {
      const auto [v, returns] = reached_[i];
      budget_.spend(1 + graph_.dependences.predecessors(v).size());
      for (const vertex from : graph_.dependences.predecessors(v)) {
        const std::uint32_t leaves = index_.column_in(copy, from);
        if (leaves != no_index && i >= table.columns()) {
          note({refusal_kind::path_between, table.at(0, copy), v});
          return gap{copy, leaves, returns};
        }
        const bool may_wait = leaves == no_index && from > earliest && graph_.ops[from].height < highest;
        if (may_wait && std::exchange(reached_in_[from], search_) != search_)
          reached_.emplace_back(from, returns);
      }
    }
    return std::nullopt;
  }

  /// The columns up to the gap, or those from it on with the ones that only feed them, whichever are fewer.
  [[nodiscard]] std::vector<bool> smaller_side(const family_table& table, const gap& found) const {
    std::vector<std::uint32_t> forwards = columns_in_order_of(table, found.copy);
    std::vector<bool> before(table.columns());
    std::vector<bool> after(table.columns());
    const auto count_marked = [&](const std::vector<bool>& marks, std::span<const vertex> ops) {
      std::size_t count = 0;
      for (const vertex v : ops) {
        const std::uint32_t c = index_.column_in(found.copy, v);
        count += c != no_index && marks[c] ? 1 : 0;
      }
      return count;
    };
    for (const std::uint32_t c : forwards)
      after[c] = c == found.returns ||
                 count_marked(after, graph_.dependences.predecessors(table.at(c, found.copy))) > 0;
    std::ptrdiff_t surplus_before = 0;
    for (; !forwards.empty(); forwards.pop_back()) {
      const std::uint32_t c = forwards.back();
      const std::span<const vertex> users = graph_.dependences.successors(table.at(c, found.copy));
      before[c] = c == found.leaves || count_marked(before, users) > 0;
      after[c] = after[c] || (!users.empty() && count_marked(after, users) == users.size());
      surplus_before += int{before[c]} - int{after[c]};
    }
    return surplus_before < 0 ? before : after;
  }

  static std::vector<std::uint32_t> columns_in_order_of(const family_table& table, std::uint32_t copy) {
    std::vector<std::uint32_t> columns(table.columns());
    std::iota(columns.begin(), columns.end(), 0U);
    detail::sort_by_number(columns, [&](std::uint32_t c) { return table.at(c, copy); });
    return columns;
  }

  /// As near to the first copy's order as the effects in the others allow. If those contradict each other,
  /// only the copies that can take the first one's order are kept.
  family_table in_common_order(const family_table& table) {
    family_table sorted = table.with_columns(columns_in_order_of(table, 0));
    index_.assign(sorted);
    std::vector<std::uint32_t> agreeing;
    for (std::uint32_t copy = 0; copy < sorted.copies; ++copy) {
      if (!detail::early_member(graph_, sorted, index_, copy)) agreeing.push_back(copy);
    }
    if (agreeing.size() == sorted.copies) return sorted;
    const vertex_order common = detail::stable_order(order_of_columns(sorted));
    if (common.cycle.empty()) return sorted.with_columns(common.order);
    note({refusal_kind::effect_dependence, sorted.at(0, 0), sorted.at(common.cycle.front(), 0)});
    return sorted.with_copies(agreeing);
  }

  [[nodiscard]] digraph order_of_columns(const family_table& table) const {
    std::vector<digraph::edge> edges;
    for (std::uint32_t c = 0; c < table.columns(); ++c) {
      for (std::uint32_t copy = 0; copy < table.copies; ++copy) {
        for (const vertex needed : graph_.dependences.predecessors(table.at(c, copy))) {
          if (const std::uint32_t from = index_.column_in(copy, needed); from != no_index)
            edges.push_back({from, c});
        }
      }
    }
    return digraph{table.columns(), edges};
  }

  /// Without an op whose value cannot cross, the rest may have a gap, and so starts again.
  void finish(family_table table) {
    if (table.copies < 2) return;
    index_.assign(table);
    const family_layout layout = layouts_.lay_out(table, index_);
    if (!layout.fault) return found_.pieces.push_back({std::move(table), layout.summary});
    note(*layout.fault);
    if (layout.sound_columns.size() < table.columns()) push(table.with_columns(layout.sound_columns));
  }

  const repeat_graph& graph_;
  std::size_t min_ops_;
  step_budget budget_;
  table_index index_;
  layout_maker layouts_;
  std::vector<family_table> open_;
  outcome found_;
  std::vector<std::pair<vertex, std::uint32_t>> reached_;  // An op, and a column that waits for it.
  std::vector<std::uint32_t> reached_in_;                  // By op: the last search that reached it.
  std::uint32_t search_ = 0;
};

}  // namespace regraft::detail
