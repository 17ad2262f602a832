// Whether a value may be used at a given place.
#pragma once

#include <optional>

#include <regraft/analysis/control_flow.hpp>
#include <regraft/analysis/dominance.hpp>
#include <regraft/ir/detail/handle_map.hpp>
#include <regraft/ir/detail/navigation.hpp>

namespace regraft::detail {

/// It keeps the dominators of the regions that it was asked about, so no branch may change while it lives.
template <navigable_ir Ir>
class visibility {
  using traits = ir_traits<Ir>;

 public:
  explicit visibility(Ir& ir) : ir_(ir) {}

  bool holds(value_t<Ir> value, position_t<Ir> where) {
    if (traits::is_ambient(ir_, value)) return true;
    const block_t<Ir> home = ir_.defining_block(value);
    const region_t<Ir> scope = ir_.parent_region(home);
    for (region_t<Ir> region = ir_.parent_region(where.block); !(region == scope);) {
      where.before = ir_.parent_op(region);
      if (!where.before || traits::region_info(ir_, region).isolated) return false;
      where.block = ir_.parent_block(*where.before);
      region = ir_.parent_region(where.block);
    }
    const auto producer = ir_.defining_op(value);
    if (!(where.block == home)) {
      // A terminator's result exists on only some of the edges that leave its block.
      return !(producer && traits::is_terminator(ir_, *producer)) && dominates(scope, home, where.block);
    }
    if (!producer || !where.before) return true;
    return traits::region_info(ir_, scope).ordered ? precedes(*producer, *where.before)
                                                   : producer != where.before;
  }

 private:
  struct region_dominance {
    control_flow_graph_t<Ir> graph;
    dominator_tree tree;
  };

  /// Searches from both ends at once, so that a producer which is near, or early, costs little.
  bool precedes(op_t<Ir> producer, op_t<Ir> user) {
    auto up = ir_.previous_op(user);
    auto down = ir_.first_op(ir_.parent_block(user));
    for (; up && up != producer && down != producer; down = ir_.next_op(*down)) up = ir_.previous_op(*up);
    return up.has_value();
  }

  /// An unreachable block never runs, and so may use anything.
  bool dominates(region_t<Ir> region, block_t<Ir> a, block_t<Ir> b) {
    auto& known = regions_[region];
    if (!known) {
      const auto graph = regraft::control_flow(ir_, region);
      known = region_dominance{graph, dominator_tree{graph}};
    }
    const auto to = known->graph.vertex_of(b);
    return !known->tree.dominates(0, to) || known->tree.dominates(known->graph.vertex_of(a), to);
  }

  Ir& ir_;
  map_of<Ir, region_t<Ir>, std::optional<region_dominance>> regions_;
};

}  // namespace regraft::detail
