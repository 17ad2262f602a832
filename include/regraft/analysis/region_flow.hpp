// The control-flow graph of one region, with its dominators and loops.
#pragma once

#include <cstdint>
#include <iterator>

#include <regraft/analysis/control_flow.hpp>
#include <regraft/analysis/dominance.hpp>
#include <regraft/analysis/loops.hpp>
#include <regraft/ir/navigation.hpp>

namespace regraft {

/// `position_analysis::flow` builds one on demand, and caches it.
template <readable_ir Ir>
struct region_flow {
  control_flow_graph_t<Ir> graph;
  dominator_tree dominators;
  loop_forest loops;

  region_flow(Ir& ir, region_t<Ir> region) : graph(ir, region), dominators(graph), loops(graph, dominators) {}
};

/// Whether the region has more than one block. Most have only one, and need no `region_flow`.
template <readable_ir Ir>
bool has_several_blocks(Ir& ir, region_t<Ir> region) {
  auto&& blocks = ir_traits<Ir>::blocks(ir, region);
  auto at = std::begin(blocks);  // Once only, as in a range-for.
  if (!(at != std::end(blocks))) return false;
  ++at;
  return at != std::end(blocks);
}

}  // namespace regraft
