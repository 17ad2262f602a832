// Lets a policy constrain what an op's regions hand out, as if those values were further operands.
#pragma once

#include <vector>

#include <regraft/analysis/detail/value_flow/flow_graph.hpp>
#include <regraft/ir/detail/exits.hpp>

namespace regraft::detail {

/// The first use of each list of values that leaves the region. Any terminator without successors counts.
template <navigable_ir Ir>
std::vector<use_t<Ir>> region_exits(Ir& ir, region_t<Ir> region) {
  std::vector<use_t<Ir>> exits;
  for (const block_t<Ir> block : ir_traits<Ir>::blocks(ir, region)) {
    if (!detail::is_empty(ir_traits<Ir>::successors(ir, block))) continue;
    const auto last = ir.last_op(block);
    const bool has_terminator = last && ir_traits<Ir>::is_terminator(ir, *last);
    exits.push_back(has_terminator ? use_t<Ir>::operand(*last, 0) : use_t<Ir>::output(block, 0));
  }
  return exits;
}

/// The op's operands, and then the exits of its regions that are not functions.
template <navigable_ir Ir>
std::vector<use_t<Ir>> lists_used_by(Ir& ir, op_t<Ir> op) {
  std::vector<use_t<Ir>> lists{use_t<Ir>::operand(op, 0)};
  for (const region_t<Ir> region : ir.regions(op)) {
    if (ir_traits<Ir>::region_info(ir, region).is_function) continue;
    for (const use_t<Ir>& exit : detail::region_exits(ir, region)) lists.push_back(exit);
  }
  return lists;
}

/// Gives each op with regions a new use of every value in `lists_used_by`. The links keep the old uses, so
/// what a policy derives adds to what they carry.
template <navigable_ir Ir>
void add_exits_as_operands(Ir& ir, flow_graph<Ir>& graph) {
  for (id s = 0; s < graph.site_count(); ++s) {
    const auto op = graph.op_at(s);
    if (!op || !regraft::has_regions(ir, *op)) continue;
    const auto first = static_cast<id>(graph.uses.size());
    for (const use_t<Ir>& list : detail::lists_used_by(ir, *op)) {
      for (const value_t<Ir> v : detail::values_at(ir, list)) graph.uses.push_back({graph.intern(ir, v), s});
    }
    graph.sites[s].uses = {first, static_cast<id>(graph.uses.size()) - first};
  }
}

}  // namespace regraft::detail
