// Dependence analysis: which ops an op must follow, because of values, effects or explicit edges.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <optional>
#include <vector>

#include <regraft/analysis/dependence_graph.hpp>
#include <regraft/analysis/detail/dependence/effect_model.hpp>
#include <regraft/analysis/detail/dependence/graph_builder.hpp>
#include <regraft/analysis/detail/dependence/prerequisites.hpp>
#include <regraft/analysis/detail/dependence/write_chain.hpp>
#include <regraft/analysis/positions.hpp>
#include <regraft/ir/view.hpp>

namespace regraft {

/// All queries use one rule. Two ops have an effect dependence in either of two cases. In the first, one may
/// exit and the other writes, traps or exits. In the second, their resource classes conflict, their storage
/// may alias, and the adapter's `conflicts` does not rule it out. An op is compared with at most 64 others in
/// such detail; beyond that, the resource classes alone decide.
///
/// Results are computed on demand and cached. Get the analysis from a `program_model`, which also tells it of
/// edits.
template <navigable_ir Ir>
class dependence_analysis {
  using op = op_t<Ir>;
  using block = block_t<Ir>;
  using node = typename block_tree<Ir>::node;
  using search = typename detail::write_list<Ir>::search;

 public:
  dependence_analysis(Ir& ir, position_analysis<Ir>& positions)
      : ir_(ir),
        positions_(positions),
        effects_(ir),
        writes_(ir, positions, effects_),
        chain_(ir, positions.blocks(), writes_) {}
  dependence_analysis(const dependence_analysis&) = delete;
  dependence_analysis& operator=(const dependence_analysis&) = delete;

  /// The op's effects, including those of the ops in its regions.
  op_effects effects(op o) { return effects_.effects(o); }

  // Within a block: what does this op wait for?

  /// Whether effects or an explicit edge keep two ops of one block from swapping. Values are not looked at.
  bool must_keep_order(op earlier, op later) {
    std::vector<order_edge<op>> edges;
    ir_traits<Ir>::order_edges(ir_, later, edges);
    return std::ranges::count(edges, order_edge<op>{earlier, later}) != 0 ||
           effects_.must_keep_order(describe(earlier), describe(later));
  }

  /// The block's dependence graph. Linear in the ops and operands under the block.
  dependence_graph<op> graph(block b) { return builder().build(b); }

  /// Calls `visit(block, graph)` for every block under the region, inner blocks first, in one walk. `visit`
  /// may edit that block and what is under it, but no other block.
  template <std::invocable<block, dependence_graph<op>&> Visit>
  void for_each_graph(region_t<Ir> region, Visit visit) {
    detail::dependence_builder<Ir>{ir_, effects_}.build_all(region, visit);
  }

  /// The op and all that it depends on, transitively, back to `earliest`, an earlier op of the same block.
  /// They are listed in reverse block order. Linear in the ops and operands between the two.
  std::vector<prerequisite<op>> prerequisites(op o, op earliest) {
    return detail::prerequisite_search<Ir>{ir_, effects_}.run(o, earliest);
  }

  // Across blocks: does anything between these two points clobber a read?

  /// Whether what `reader` reads may be written after `earlier` has ended and before `later` starts, on any
  /// path and in any trip of a loop. `earlier` dominates `later`. Logarithmic, after one walk of the nest.
  bool is_clobbered_between(op reader, op earlier, op later) {
    search state{.reader = describe(reader), .reads_first = !(reader == later)};
    if (state.reader.effects.reads == 0) return false;
    const node home = positions_.node_of(ir_.parent_block(earlier));
    const node target = positions_.node_of(ir_.parent_block(later));
    if (!blocks()[home].region.ordered || (home != target && !blocks().is_below(home, target))) return true;
    chain_.catch_up();
    const auto start =
        home == target ? writes_.of_op(earlier).to : writes_.of_block(blocks().block(target)).after_prologue;
    return writes_.find_clobber(state, {start, writes_.of_op(later).from}) ||
           (home != target && chain_.find(state, earlier, home, target));
  }

  /// A write in the loop that may change what `reader` reads. All the regions of a loop's op count. If the
  /// reader is inside an op that only holds code to run later, the writes there are not tracked, so that op
  /// counts as a write.
  std::optional<op> clobber_in_loop(op reader, node loop) {
    search state{describe(reader)};
    const auto writer = writes_.find_clobber(state, writes_of_loop(loop));
    return writer || state.reader.effects.reads == 0 ? writer : holder_within(reader, loop);
  }

  /// Whether an op may exit, or never return, between the start of a loop and an op in it. Cycles among the
  /// blocks around the op are left to `block_tree::is_sure_to_follow`.
  bool may_exit_before(op o, node loop) {
    const detail::write_span all = writes_of_loop(loop);
    if (holder_within(o, loop)) return true;
    return writes_.has_exit(all) && writes_.has_exit({all.from, writes_.of_op(o).from});
  }

  /// Whether control may never come out of the op.
  bool may_not_return(op o) {
    if (!regraft::has_regions(ir_, o)) return effects(o).may_exit;
    const node home = positions_.node_of(ir_.parent_block(o));
    if (blocks()[home].loop != block_tree<Ir>::none) {
      list_loops_around(home);
    } else {
      chain_.catch_up();
    }
    return writes_.has_exit(writes_.of_op(o));
  }

 private:
  template <readable_ir>
  friend class program_model;
  friend struct detail::motion_queries<Ir>;

  /// A write that may change what an op reads. `limit` is the deepest node of the block tree that starts
  /// before the write, and `writer` is the writing op, if one is known.
  using clobber = typename detail::write_chain<Ir>::barrier;

  /// The first write that may change what `reader` reads, between `reader` and the start of `target`, a
  /// descendant of its block in the block tree.
  std::optional<clobber> first_clobber(op reader, node target) {
    search state{.reader = describe(reader), .reads_first = true, .wants_earliest = true};
    return chain_.find(state, reader, positions_.node_of(ir_.parent_block(reader)), target);
  }

  [[nodiscard]] const block_tree<Ir>& blocks() const { return positions_.blocks(); }
  auto describe(op o) { return effects_.describe(o, effects(o)); }

  detail::dependence_builder<Ir>& builder() {
    if (!builder_) builder_.emplace(ir_, effects_);
    return *builder_;
  }

  /// Code outside loops is left unread.
  void list_loops_around(node v) {
    if (writes_.contains(blocks().block(v))) return;
    const auto& header = blocks()[blocks()[v].outermost_loop];
    if (header.parent_op) {
      writes_.add_op(*header.parent_op);
    } else {
      writes_.add_loop(*header.flow, header.in_flow);
    }
  }

  /// An op around `o` that only holds code, and is the listed loop or stands in it.
  std::optional<op> holder_within(op o, node loop) {
    const auto entry = writes_.held_entry(ir_.parent_block(o));
    if (!entry) return std::nullopt;
    positions_.node_of(ir_.parent_block(o));
    const node held = blocks().find(*entry);
    return held >= loop ? blocks()[held].parent_op : std::nullopt;
  }

  detail::write_span writes_of_loop(node loop) {
    list_loops_around(loop);
    const auto& header = blocks()[loop];
    return header.parent_op ? writes_.of_regions(*header.parent_op)
                            : writes_.of_loop(*header.flow, header.in_flow);
  }

  Ir& ir_;
  position_analysis<Ir>& positions_;
  detail::effect_model<Ir> effects_;
  detail::write_list<Ir> writes_;
  detail::write_chain<Ir> chain_;
  std::optional<detail::dependence_builder<Ir>> builder_;
};

/// The dependence graph of one block. Linear in the ops and operands under it.
template <readable_ir Ir>
dependence_graph_t<Ir> dependences(Ir& ir, block_t<Ir> block) {
  scoped_view<Ir> view{ir};
  detail::effect_model<view_t<Ir>> effects{*view};
  return detail::dependence_builder<view_t<Ir>>{*view, effects}.build(block);
}

/// Calls `visit(block, graph)` for every block under `scope`, inner blocks first, in one walk.
///
/// On a navigable IR `visit` may edit that block and what is under it, but no other block.
template <readable_ir Ir, std::invocable<block_t<Ir>, dependence_graph_t<Ir>&> Visit>
void for_each_dependence_graph(Ir& ir, scope_t<Ir> scope, Visit visit) {
  scoped_view<Ir> view{ir};
  detail::effect_model<view_t<Ir>> effects{*view};
  detail::dependence_builder<view_t<Ir>> builder{*view, effects};
  for (const region_t<Ir> region : regraft::regions_of(ir, scope)) builder.build_all(region, visit);
}

}  // namespace regraft
