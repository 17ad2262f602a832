// The writes that lie between an op and a point that it dominates, on any path.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include <regraft/analysis/detail/dependence/joins.hpp>
#include <regraft/analysis/detail/dependence/write_list.hpp>

namespace regraft::detail {

/// In the manner of MemorySSA. Each node of the block tree has a *step*: all that may run between the start
/// of its parent and its own start, where a block starts after its prologue. That is part of the parent, the
/// side paths into a join or the region's op, and its prologue. A search skips the steps that write no class
/// of the read.
///
/// It is built only on demand, so a nest in which no read is queried costs nothing.
template <navigable_ir Ir>
class write_chain {
  using op = op_t<Ir>;
  using vertex = digraph::vertex;
  using node = typename block_tree<Ir>::node;
  using search = typename write_list<Ir>::search;
  static constexpr node none = block_tree<Ir>::none;

 public:
  struct barrier {
    node limit;                ///< The deepest block that starts before the write.
    std::optional<op> writer;  ///< Empty if there were too many to search, or a closed region is entered.
  };

  write_chain(Ir& ir, const block_tree<Ir>& blocks, write_list<Ir>& writes)
      : ir_(ir), blocks_(blocks), writes_(writes) {}

  /// To be called when the block tree is cleared.
  void clear() {
    steps_.clear();
    joins_.resize(1);
  }

  /// A clobber between the end of `origin`, an op of `home`, and the start of `target`, which is below that.
  std::optional<barrier> find(search& state, op origin, node home, node target) {
    catch_up();
    const std::uint32_t start = writes_.of_op(origin).to;
    const node first = blocks_.child_towards(home, target);
    // No step holds what is left of a prologue after `origin`.
    const write_span rest{start, writes_.of_block(blocks_.block(home)).after_prologue};
    if (const auto writer = writes_.find_clobber(state, rest)) return barrier{home, writer};
    const auto clashes = [reads = state.reader.effects.reads](resource_set classes) {
      return (classes & reads) != 0;
    };
    std::optional<barrier> found;
    for (node v = steps_.nearest(target, clashes); steps_.depth(v) > steps_.depth(home);
         v = steps_.nearest(steps_.parent(v), clashes)) {
      const auto in_step = search_step(state, v, v == first ? start : start_of_parent(v));
      // On giving up, report the first conflict and not this one. Otherwise a second run of the transform
      // would get further.
      if (state.gave_up()) {
        const bool is_first = clashes(classes_of_step(first, start));
        const node top = is_first ? first : steps_.farthest(v, first, clashes);
        const write_span part = part_of_parent(top, is_first ? start : start_of_parent(top));
        return barrier{blocks_.parent(top), writes_.first_of_class(part, state.reader.effects.reads)};
      }
      if (in_step) found = in_step;
      if (found && !state.wants_earliest) break;
    }
    return found;
  }

  /// Lists the writes of every block in the tree.
  void catch_up() {
    for (node v = steps_.last() + 1; v <= blocks_.last(); ++v) {
      const auto& facts = blocks_[v];
      const node up = blocks_.parent(v);
      if (up == none && facts.reachable && !writes_.contains(blocks_.block(v)))
        writes_.add_region(ir_.parent_region(blocks_.block(v)));
      if (facts.entry == v && facts.flow != nullptr) find_joins(*facts.flow);
      joins_.push_back(facts.flow == nullptr || facts.entry == v ? 0 : joins_of_region_[facts.in_flow]);
      steps_.add(up, up == none || is_closed(v) ? all_resources : classes_of_step(v, start_of_parent(v)));
    }
  }

 private:
  [[nodiscard]] std::uint32_t start_of_parent(node v) const {
    return writes_.of_block(blocks_.block(blocks_.parent(v))).after_prologue;
  }

  /// Whether unknown code may run before the block does.
  [[nodiscard]] bool is_closed(node v) const {
    if (blocks_[v].entry != v) return !blocks_[v].reachable;
    return !blocks_[v].is_open || writes_.held_entry(blocks_.block(v)) == blocks_.block(v);
  }

  /// From `start` to the end of the parent, or through as much of the region's op as may run first.
  write_span part_of_parent(node v, std::uint32_t start) {
    const auto& facts = blocks_[v];
    if (facts.entry != v) return {start, writes_.of_block(blocks_.block(blocks_.parent(v))).all.to};
    const bool is_first = facts.runs_first && runs_at_most_once(facts.region.runs);
    return {start, is_first ? writes_.after_own_write(*facts.parent_op) : writes_.of_op(*facts.parent_op).to};
  }

  [[nodiscard]] write_span prologue_of(node v) const {
    const auto own = writes_.of_block(blocks_.block(v));
    return {own.all.from, own.after_prologue};
  }

  resource_set classes_of_step(node v, std::uint32_t start) {
    if (is_closed(v)) return all_resources;
    return writes_.classes_in(part_of_parent(v, start)) | joins_[v] | writes_.classes_in(prologue_of(v));
  }

  void find_joins(const region_flow<Ir>& flow) {
    std::vector<resource_set> written;
    written.reserve(flow.graph.size());
    for (const block_t<Ir> b : flow.graph.blocks())
      written.push_back(writes_.classes_in(writes_.of_block(b).all));
    joins_of_region_ = writes_at_joins(flow.graph, flow.dominators, written);
  }

  /// Meaningless once the search has given up.
  std::optional<barrier> search_step(search& state, node v, std::uint32_t start) {
    if (is_closed(v)) return barrier{blocks_.parent(v), std::nullopt};
    auto writer = writes_.find_clobber(state, part_of_parent(v, start));
    if (!writer && (joins_[v] & state.reader.effects.reads) != 0) writer = search_join(state, v);
    if (!writer) writer = writes_.find_clobber(state, prologue_of(v));
    return writer ? std::optional{barrier{blocks_.parent(v), writer}} : std::nullopt;
  }

  /// Searches back from the join to its dominator. Each edge counts against the limit on detailed
  /// comparisons.
  std::optional<op> search_join(search& state, node v) {
    const region_flow<Ir>& flow = *blocks_[v].flow;
    const vertex join = blocks_[v].in_flow;
    if (flow.loops.is_header(join) && flow.loops.preheader(join) != digraph::null_vertex())
      return writes_.find_clobber(state, writes_.of_loop(flow, join));
    searched_.clear();
    searched_.insert(flow.dominators.immediate_dominator(join));
    const auto search_before = [&](vertex at) {
      for (const vertex from : flow.graph.predecessors(at)) {
        if (--state.questions_left < 0) return;
        if (flow.dominators.is_reachable(from)) searched_.insert(from);
      }
    };
    search_before(join);
    for (std::uint32_t i = 1; i < searched_.size() && !state.gave_up(); ++i) {
      const write_span side = writes_.of_block(flow.graph.block(searched_[i])).all;
      if (const auto writer = writes_.find_clobber(state, side)) return writer;
      search_before(searched_[i]);
    }
    return std::nullopt;
  }

  Ir& ir_;
  const block_tree<Ir>& blocks_;
  write_list<Ir>& writes_;
  jump_tree<resource_set> steps_;              // Has the shape of the block tree.
  std::vector<resource_set> joins_{0};         // By node.
  std::vector<resource_set> joins_of_region_;  // By vertex of the region being added.
  handle_set<vertex, std::hash<vertex>> searched_;
};

}  // namespace regraft::detail
