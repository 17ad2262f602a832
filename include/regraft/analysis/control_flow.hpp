// The control-flow graph of a region.
#pragma once

#include <span>
#include <vector>

#include <regraft/analysis/digraph.hpp>
#include <regraft/ir/detail/roomy_vector.hpp>
#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/traits.hpp>

namespace regraft {

/// Vertex `i` is the region's `i`th block, so 0 is the entry. Edges are in the terminators' order, and a
/// block that is named twice gets two.
template <handle Block, hash_for<Block> Hash>
class control_flow_graph : public digraph {
 public:
  /// Linear in blocks and edges. It reads no op.
  template <readable_ir Ir>
  control_flow_graph(Ir& ir, region_t<Ir> region) {
    for (const Block b : ir_traits<Ir>::blocks(ir, region)) blocks_.insert(b);
    detail::roomy_vector<edge> edges;
    for (vertex from = 0; from < blocks_.size(); ++from) {
      for (const Block next : ir_traits<Ir>::successors(ir, blocks_[from])) {
        if (const auto to = blocks_.find(next); to != no_index) edges.push_back({from, to});
      }
    }
    static_cast<digraph&>(*this) = digraph{blocks_.size(), edges};
  }

  [[nodiscard]] std::span<const Block> blocks() const { return blocks_.keys(); }
  [[nodiscard]] Block block(vertex v) const { return blocks_[v]; }
  /// `null_vertex()` for a block of another region.
  [[nodiscard]] vertex vertex_of(Block b) const { return blocks_.find(b); }

 private:
  static_assert(null_vertex() == no_index);

  handle_set<Block, Hash> blocks_;
};

template <names_handles Ir>
using control_flow_graph_t = control_flow_graph<block_t<Ir>, hash_t<Ir, block_t<Ir>>>;

template <readable_ir Ir>
control_flow_graph_t<Ir> control_flow(Ir& ir, region_t<Ir> region) {
  return {ir, region};
}

}  // namespace regraft
