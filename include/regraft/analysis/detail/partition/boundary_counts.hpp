// The exact number of values that enter and leave each group, kept current as groups merge.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/digraph.hpp>
#include <regraft/ir/detail/roomy_vector.hpp>
#include <regraft/ir/handle_map.hpp>

namespace regraft::detail {

/// Which values each vertex of a block defines and uses. A *touch* records one vertex's definition and uses
/// of one value. Values are numbered, and a vertex's first result has the vertex's own number.
struct value_table {
  /// Set in `touch::uses` by the vertex that defines the value, and by one that brings its own copy.
  static constexpr std::uint32_t defines = std::uint32_t{1} << 31U;

  static constexpr std::uint32_t add(std::uint32_t a, std::uint32_t b) {
    return ((a | b) & defines) | ((a + b) & ~defines);
  }

  struct touch {
    std::uint32_t value;
    std::uint32_t uses;
    std::uint32_t site;  ///< The reader's note of where the value first occurs.
  };
  struct value_facts {
    digraph::vertex producer = no_index;  ///< None unless it may join a group.
    std::uint32_t uses = 0;               ///< In the whole program. Known only with a producer.
  };

  roomy_vector<value_facts> values;
  roomy_vector<touch> touches;  ///< Vertex by vertex; a value at most once for each, and no first result.
  roomy_vector<std::uint32_t> starts{0};  ///< Of each vertex's touches.
  /// How many more inputs each vertex has, which no other touches. Empty if the touches are complete.
  std::vector<std::uint32_t> hidden_inputs;
  /// By value: whether it is exempt from the caller's budgets on inputs. Empty if none is. A hidden input is
  /// never exempt.
  std::vector<bool> is_free;

  /// Given the sum of a group's touches of a value: it is an input if the group uses it without defining it,
  /// and an output if the group defines it and does not contain all its uses.
  static constexpr bool is_input(std::uint32_t sum) { return sum > 0 && sum < defines; }
  [[nodiscard]] bool is_output(std::uint32_t value, std::uint32_t sum) const {
    return sum >= defines && sum - defines < values[value].uses;
  }

  [[nodiscard]] std::span<const touch> touches_of(digraph::vertex v) const {
    return std::span{touches}.subspan(starts[v], starts[v + 1] - starts[v]);
  }

  [[nodiscard]] bool has_result(digraph::vertex v) const { return values[v].producer == v; }

  /// Calls `visit(value, uses)` for the first result too.
  template <std::invocable<std::uint32_t, std::uint32_t> Visit>
  void for_each_touch(digraph::vertex v, Visit visit) const {
    if (has_result(v)) visit(v, defines);
    for (const touch& each : touches_of(v)) visit(each.value, each.uses);
  }
};

/// A group sums up its members' touches. Trying a merge costs the smaller group's values.
class boundary_counts {
  using vertex = digraph::vertex;
  using sums = handle_map<std::uint32_t, std::hash<std::uint32_t>, std::uint32_t>;

 public:
  struct totals {
    std::uint32_t inputs = 0;
    std::uint32_t outputs = 0;
    std::uint32_t free_inputs = 0;  ///< Those among `inputs` that count only for the IR's own limits.
  };

  void reset(const value_table& table) {
    table_ = &table;
    groups_.clear();
    groups_.resize(table.starts.size() - 1);
    hidden_inputs_ = table.hidden_inputs;
    free_inputs_.assign(table.is_free.empty() ? 0 : groups_.size(), 0);
    for (vertex v = 0; v < groups_.size(); ++v) {
      totals total = of(v);
      table.for_each_touch(v,
                           [&](std::uint32_t value, std::uint32_t uses) { account(total, value, 0, uses); });
      store(v, total);
    }
  }

  [[nodiscard]] totals of(vertex group) const {
    return {groups_[group].inputs + hidden_inputs(group), groups_[group].outputs,
            free_inputs_.empty() ? 0 : free_inputs_[group]};
  }

  [[nodiscard]] std::size_t value_count(vertex group) const {
    return groups_[group].touches ? groups_[group].touches->size() : table_->touches_of(group).size() + 1;
  }

  totals of_union(vertex a, vertex b) {
    if (value_count(a) < value_count(b)) std::swap(a, b);
    const sums& large = sums_of(a);
    totals total = of(a);
    total.inputs += hidden_inputs(b);
    for_each_touch(b, [&](std::uint32_t value, std::uint32_t uses) {
      const auto* found = large.find(value);
      account(total, value, found != nullptr ? *found : 0, uses);
    });
    return total;
  }

  void merge(vertex group, vertex absorbed) {
    const auto [a, b] =
        value_count(group) < value_count(absorbed) ? std::pair{absorbed, group} : std::pair{group, absorbed};
    sums& large = sums_of(a);
    totals total = of(a);
    for_each_touch(b, [&](std::uint32_t value, std::uint32_t uses) {
      auto& sum = large[value];
      account(total, value, sum, uses);
      sum = value_table::add(sum, uses);
    });
    total.inputs += hidden_inputs(b);
    if (a != group) groups_[group].touches = std::move(groups_[a].touches);
    groups_[absorbed].touches.reset();
    if (!hidden_inputs_.empty()) hidden_inputs_[group] += hidden_inputs_[absorbed];
    store(group, total);
  }

 private:
  struct entry {
    std::uint32_t inputs = 0;  // Without the hidden ones.
    std::uint32_t outputs = 0;
    std::unique_ptr<sums> touches;  // Made when first needed; until then the vertex's own row serves.
  };

  [[nodiscard]] std::uint32_t hidden_inputs(vertex group) const {
    return hidden_inputs_.empty() ? 0 : hidden_inputs_[group];
  }

  void store(vertex group, const totals& total) {
    groups_[group].inputs = total.inputs - hidden_inputs(group);
    groups_[group].outputs = total.outputs;
    if (!free_inputs_.empty()) free_inputs_[group] = total.free_inputs;
  }

  /// The group's sum for a value grows from `before` by `added`.
  void account(totals& total, std::uint32_t value, std::uint32_t before, std::uint32_t added) const {
    const auto is_input = [](std::uint32_t sum) { return value_table::is_input(sum) ? 1U : 0U; };
    const auto is_output = [&](std::uint32_t sum) { return table_->is_output(value, sum) ? 1U : 0U; };
    const auto after = value_table::add(before, added);
    total.inputs += is_input(after) - is_input(before);
    total.outputs += is_output(after) - is_output(before);
    if (!free_inputs_.empty() && table_->is_free[value])
      total.free_inputs += is_input(after) - is_input(before);
  }

  template <std::invocable<std::uint32_t, std::uint32_t> Visit>
  void for_each_touch(vertex group, Visit visit) const {
    if (const auto& own = groups_[group].touches) {
      for (std::uint32_t i = 0; i < own->size(); ++i) visit(own->keys()[i], own->at_index(i));
    } else {
      table_->for_each_touch(group, visit);
    }
  }

  sums& sums_of(vertex group) {
    auto& own = groups_[group].touches;
    if (!own) {
      own = std::make_unique<sums>();
      table_->for_each_touch(group, [&](std::uint32_t value, std::uint32_t uses) { (*own)[value] = uses; });
    }
    return *own;
  }

  const value_table* table_ = nullptr;
  std::vector<entry> groups_;
  std::vector<std::uint32_t> hidden_inputs_;
  std::vector<std::uint32_t> free_inputs_;  // Empty if no value is free.
};

}  // namespace regraft::detail
