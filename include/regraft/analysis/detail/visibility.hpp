// Whether a value may be used at a given place.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <regraft/analysis/control_flow.hpp>
#include <regraft/analysis/dominance.hpp>
#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/navigation.hpp>

namespace regraft::detail {

/// It keeps what it learns of dominators, nesting and order, so that many questions cost one walk. No op or
/// branch may change between them.
template <navigable_ir Ir>
class visibility {
  using traits = ir_traits<Ir>;

 public:
  explicit visibility(Ir& ir) : ir_(ir) {}

  bool holds(value_t<Ir> value, position_t<Ir> where) {
    if (traits::is_ambient(ir_, value)) return true;
    const block_t<Ir> home = ir_.defining_block(value);
    const region_t<Ir> scope = ir_.parent_region(home);
    const auto reached = climb(where, scope);
    if (!reached) return false;
    where = *reached;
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

  /// Where the ops of a region stand, as seen from `scope`.
  struct shortcut {
    region_t<Ir> scope{};
    position_t<Ir> place;
  };

  /// The place in `scope` that holds `where`. Empty if there is none, or an isolated region lies between.
  std::optional<position_t<Ir>> climb(position_t<Ir> where, region_t<Ir> scope) {
    path_.clear();
    for (region_t<Ir> region = ir_.parent_region(where.block); !(region == scope);
         region = ir_.parent_region(where.block)) {
      if (const shortcut* known = shortcuts_.find(region); known != nullptr && known->scope == scope) {
        where = known->place;
        break;
      }
      where.before = ir_.parent_op(region);
      if (!where.before || traits::region_info(ir_, region).isolated) return std::nullopt;
      where.block = ir_.parent_block(*where.before);
      path_.push_back(region);
    }
    for (const region_t<Ir> region : path_) shortcuts_[region] = {scope, where};
    return where;
  }

  /// One question need not cost the whole block, so ops are numbered only for the second.
  bool precedes(op_t<Ir> producer, op_t<Ir> user) {
    if (!std::exchange(has_searched_, true)) return search(producer, user);
    if (!numbers_.contains(user)) {
      for (const op_t<Ir> op : ir_.ops(ir_.parent_block(user))) numbers_.insert(op);
    }
    return numbers_.find(producer) < numbers_.find(user);
  }

  /// From both ends at once, so that a producer which is near, or early, costs little.
  bool search(op_t<Ir> producer, op_t<Ir> user) {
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
  map_of<Ir, region_t<Ir>, shortcut> shortcuts_;
  std::vector<region_t<Ir>> path_;
  set_of<Ir, op_t<Ir>> numbers_;
  bool has_searched_ = false;
};

}  // namespace regraft::detail
