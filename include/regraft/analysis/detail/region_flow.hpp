// What code motion needs to know about the flow of control through one region.
#pragma once

#include <iterator>

#include <regraft/analysis/control_flow.hpp>
#include <regraft/analysis/dominance.hpp>
#include <regraft/analysis/loops.hpp>
#include <regraft/ir/navigation.hpp>

namespace regraft::detail {

/// How many writes the adapter is asked about for one read. Beyond that their resource classes decide.
inline constexpr int conflict_questions = 64;

template <readable_ir Ir>
struct region_flow {
  control_flow_graph_t<Ir> graph;
  dominator_tree dominators;
  loop_forest loops;

  region_flow(Ir& ir, region_t<Ir> region) : graph(ir, region), dominators(graph), loops(graph, dominators) {}
};

/// Most regions have one block, and need no analysis.
template <readable_ir Ir>
bool has_several_blocks(Ir& ir, region_t<Ir> region) {
  auto&& blocks = ir_traits<Ir>::blocks(ir, region);
  auto at = std::begin(blocks);
  if (!(at != std::end(blocks))) return false;
  ++at;
  return at != std::end(blocks);
}

/// Whether the region starts before any other of its op can have run.
template <readable_ir Ir>
bool runs_first(Ir& ir, op_t<Ir> holder, const region_facts& facts) {
  if (facts.runs_first) return true;
  auto&& regions = ir.regions(holder);
  auto at = std::begin(regions);
  return !(++at != std::end(regions));
}

}  // namespace regraft::detail
