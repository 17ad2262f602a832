// A program as the search for repeats sees it: labelled ops, with no handles left.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <regraft/analysis/digraph.hpp>
#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/hashing.hpp>

namespace regraft::detail {

/// The ops of all blocks, each block's consecutive and in order.
struct repeat_graph {
  using vertex = digraph::vertex;

  struct op_node {
    /// Equal for ops that may stand for each other. `no_index` for one that can be in no copy.
    std::uint32_t label = no_index;
    std::uint32_t block = 0;
    std::uint32_t size = 1;    ///< With the ops in its regions.
    std::uint32_t height = 0;  ///< The longest path from it, in edges.
    std::uint32_t depth = 0;   ///< The longest path to it.
    std::uint32_t first_result = 0;
    std::uint32_t result_count = 0;
    std::uint32_t first_slot = 0;
    std::uint32_t slot_count = 0;
  };

  struct value_node {
    vertex producer = no_index;
    std::uint32_t uses = 0;
    /// Equal for equal constants that a function may copy. `no_index` for any other value.
    std::uint32_t constant = no_index;
    bool can_leave = false;  ///< It may be a function's result.
  };

  /// A value that an op uses, itself or in its regions. Ops of one label have theirs in the same order.
  struct slot {
    std::uint32_t value = 0;
    std::uint32_t uses = 0;
    bool can_enter = false;  ///< As a parameter, or as a copy of a constant.
    bool can_enter_twice = false;
  };

  struct block_node {
    vertex parent = no_index;
    call_limits limits{};
  };

  /// An op with more levels of regions is in no copy, so that no op is read more often than this.
  static constexpr std::uint32_t deepest_member = 16;

  digraph dependences;  ///< Every edge points forwards, and stays in its block.
  std::vector<op_node> ops;
  std::vector<value_node> values;  ///< An op's results are consecutive.
  std::vector<slot> slots;
  std::vector<block_node> blocks;

  [[nodiscard]] std::span<const slot> slots_of(vertex v) const {
    return {slots.data() + ops[v].first_slot, ops[v].slot_count};
  }
  [[nodiscard]] vertex producer(const slot& used) const { return values[used.value].producer; }
  [[nodiscard]] std::uint32_t result_index(const slot& used) const {
    return used.value - ops[producer(used)].first_result;
  }
  [[nodiscard]] vertex parent(vertex v) const { return blocks[ops[v].block].parent; }
};

/// A family: a row for each copy, and a column for each op that they have in common.
struct family_table {
  using vertex = digraph::vertex;

  std::uint32_t copies = 1;
  std::vector<vertex> cells{};  ///< Column by column.

  [[nodiscard]] std::uint32_t columns() const { return static_cast<std::uint32_t>(cells.size() / copies); }
  [[nodiscard]] std::span<const vertex> column(std::uint32_t c) const {
    return {cells.data() + (std::size_t{c} * copies), copies};
  }
  [[nodiscard]] vertex at(std::uint32_t c, std::uint32_t copy) const { return column(c)[copy]; }

  [[nodiscard]] std::size_t ops_per_copy(const repeat_graph& graph) const {
    std::size_t total = 0;
    for (std::uint32_t c = 0; c < columns(); ++c) total += graph.ops[at(c, 0)].size;
    return total;
  }

  [[nodiscard]] family_table with_columns(const std::vector<std::uint32_t>& kept) const {
    family_table part{copies};
    for (const std::uint32_t c : kept)
      part.cells.insert(part.cells.end(), column(c).begin(), column(c).end());
    return part;
  }

  /// `kept` is not empty.
  [[nodiscard]] family_table with_copies(const std::vector<std::uint32_t>& kept) const {
    family_table part{static_cast<std::uint32_t>(kept.size())};
    for (std::uint32_t c = 0; c < columns(); ++c) {
      for (const std::uint32_t copy : kept) part.cells.push_back(at(c, copy));
    }
    return part;
  }
};

/// Where each op stands in one table. Changing the table costs its size, not the graph's.
class table_index {
  using vertex = digraph::vertex;

 public:
  explicit table_index(const repeat_graph& graph) : places_(graph.ops.size()) {}

  void assign(const family_table& table) {
    for (const vertex v : listed_) places_[v] = {};
    listed_.clear();
    for (std::uint32_t c = 0; c < table.columns(); ++c) add_column(table, c);
  }

  void add_column(const family_table& table, std::uint32_t c) {
    for (std::uint32_t copy = 0; copy < table.copies; ++copy) {
      places_[table.at(c, copy)] = {copy, c};
      listed_.push_back(table.at(c, copy));
    }
  }

  [[nodiscard]] bool contains(vertex v) const { return places_[v].copy != no_index; }
  /// `no_index` unless the op is in that copy. It may be `no_index` itself.
  [[nodiscard]] std::uint32_t column_in(std::uint32_t copy, vertex v) const {
    return v != no_index && places_[v].copy == copy ? places_[v].column : no_index;
  }

 private:
  struct place {
    std::uint32_t copy = no_index;
    std::uint32_t column = no_index;
  };

  std::vector<place> places_;
  std::vector<vertex> listed_;
};

/// The steps that a search may still take. It keeps the whole linear, whatever the program.
class step_budget {
 public:
  static constexpr std::size_t for_any_program = 2'000'000;

  step_budget(const repeat_graph& graph, std::size_t fixed_steps)
      : left_(fixed_steps + (for_each_part * (graph.ops.size() + graph.dependences.edge_count()))) {}

  void spend(std::size_t steps) { left_ -= steps < left_ ? steps : left_; }
  [[nodiscard]] bool is_spent() const { return left_ == 0; }

 private:
  static constexpr std::size_t for_each_part = 24;

  std::size_t left_;
};

/// A hash that can be summed, to hash a set. Sums of `mix_hash` collide, since it is nearly linear.
[[nodiscard]] constexpr std::uint64_t summand_hash(std::uint64_t word) {
  const std::uint64_t once = mix_hash(1, word);
  const std::uint64_t twice = mix_hash(1, once ^ (once >> 32U));
  return twice ^ (twice >> 29U);
}

}  // namespace regraft::detail
