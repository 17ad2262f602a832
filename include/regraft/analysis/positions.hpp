// Where things stand: the order of ops, and dominance and loops across regions.
#pragma once

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <regraft/analysis/block_tree.hpp>
#include <regraft/analysis/op_order.hpp>
#include <regraft/analysis/region_flow.hpp>
#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/navigation.hpp>
#include <regraft/ir/scope.hpp>

namespace regraft {

template <readable_ir Ir>
class program_model;

/// Results are computed on demand and cached, so many queries cost one walk. Get the analysis from a
/// `program_model`, which tells it of edits. One that you construct yourself is valid only until the next
/// edit.
template <navigable_ir Ir>
class position_analysis {
  using op = op_t<Ir>;
  using block = block_t<Ir>;
  using region = region_t<Ir>;
  using traits = ir_traits<Ir>;
  using node = typename block_tree<Ir>::node;
  static constexpr node none = block_tree<Ir>::none;

 public:
  explicit position_analysis(Ir& ir) : ir_(ir) {}
  position_analysis(const position_analysis&) = delete;
  position_analysis& operator=(const position_analysis&) = delete;

  /// The region's control-flow graph, dominators and loops. The reference is valid until the model is told of
  /// an edit, or its `focus` is called.
  const region_flow<Ir>& flow(region r) {
    auto& known = flows_[r];
    if (!known) known = std::make_unique<region_flow<Ir>>(ir_, r);
    return *known;
  }

  /// The blocks that `node_of` has met so far.
  [[nodiscard]] const block_tree<Ir>& blocks() const { return tree_; }

  /// The block's node in the tree. It adds the block's region, and the regions around that, if they are
  /// missing.
  node node_of(block b) {
    if (const node known = tree_.find(b); known != none) return known;
    node home = none;
    for (std::optional<block> at = b; at && (home = tree_.find(*at)) == none;) {
      const region r = ir_.parent_region(*at);
      const auto parent = r == focus_ ? std::nullopt : ir_.parent_op(r);
      missing_.emplace_back(r, parent);
      at = parent ? std::optional<block>{ir_.parent_block(*parent)} : std::nullopt;
    }
    for (; !missing_.empty(); missing_.pop_back()) {
      const auto [r, parent] = missing_.back();
      add_region(r, traits::region_info(ir_, r), parent,
                 parent ? tree_.find(ir_.parent_block(*parent)) : none);
    }
    return tree_.find(b);
  }

  /// Whether `a` comes before `b`. Both must be in one block.
  bool precedes(op a, op b) {
    // A single query should not pay for numbering the whole block, so that waits for the second.
    if (!std::exchange(has_searched_, true)) return search(a, b);
    if (const block home = ir_.parent_block(a); numbered_.insert(home).second) {
      for (const op each : ir_.ops(home)) order_.add(each);
    }
    return order_.find(a) < order_.find(b);
  }

  /// Whether `a` has run to its end, on every path, when `b` starts. So an op dominates neither itself nor
  /// the ops inside it. Nothing dominates an op in an unreachable block from another block of that region.
  bool dominates(op a, op b) {
    const block home = ir_.parent_block(a);
    const auto where = climb({ir_.parent_block(b), b}, home, false);
    if (!where) return false;
    if (where->block != home) return block_dominates(home, where->block);
    return traits::region_info(ir_, ir_.parent_region(home)).ordered && precedes(a, *where->before);
  }

  /// Whether an op at `where` may use the value.
  bool is_visible(value_t<Ir> value, const position_t<Ir>& where) {
    if (traits::is_ambient(ir_, value)) return true;
    const block home = ir_.defining_block(value);
    const auto seen = climb(where, home, true);
    if (!seen) return false;
    const auto producer = ir_.defining_op(value);
    if (seen->block != home) {
      // A terminator's result exists on only some of the edges that leave its block.
      if (producer && traits::is_terminator(ir_, *producer)) return false;
      // An unreachable block never runs, and so may use anything.
      const auto& known = flow(ir_.parent_region(home));
      return !known.dominators.is_reachable(known.graph.vertex_of(seen->block)) ||
             block_dominates(home, seen->block);
    }
    if (!producer || !seen->before) return true;
    const bool ordered = traits::region_info(ir_, ir_.parent_region(home)).ordered;
    return ordered ? precedes(*producer, *seen->before) : producer != seen->before;
  }

 private:
  friend struct detail::motion_queries<Ir>;

  /// Adds a region to the tree. This is for a transform that walks a nest from the outside in, and adds each
  /// region once its op has stopped moving. The region must not be in the tree yet. `parent` is its op and
  /// `home` the node of that op's block; a root has neither.
  ///
  /// Returns the region's first node, or `none` if it has no blocks. Its other nodes follow, up to the tree's
  /// last.
  node add_region(region r, const region_facts& facts, std::optional<op> parent, node home) {
    const auto entry = regraft::entry_block(ir_, r);
    if (!entry) return none;
    return tree_.add_entry(ir_, *entry, facts, parent, home,
                           regraft::has_several_blocks(ir_, r) ? &flow(r) : nullptr);
  }

  template <readable_ir>
  friend class program_model;

  /// Drops all but each region's flow, and puts the root of the tree at `scope`.
  void focus(scope_t<Ir> scope) {
    focus_ = scope;
    tree_.clear();
    order_.clear();
    numbered_.clear();
    has_searched_ = false;
    has_climbed_ = false;
  }

  void forget(region r) {
    if (const auto entry = regraft::entry_block(ir_, r)) tree_.forget(*entry);
    if (auto* known = flows_.find(r)) known->reset();
  }

  /// `focus` must follow.
  void forget_flows() { flows_.clear(); }

  /// The position in the region of `home` that holds `where`. Empty if there is none.
  std::optional<position_t<Ir>> climb(const position_t<Ir>& where, block home, bool stops_at_isolated) {
    if (where.block == home || ir_.parent_region(where.block) == ir_.parent_region(home)) return where;
    // A single query should not pay for adding all enclosing regions, so the tree grows only at the second.
    if (!std::exchange(has_climbed_, true)) return climb_by_steps(where, home, stops_at_isolated);
    const node outer = node_of(home);
    const node inner = node_of(where.block);
    const node entry = tree_.nested_entry(outer, inner);
    if (entry == none || (stops_at_isolated && tree_[inner].isolated_entry >= entry)) return std::nullopt;
    return position_t<Ir>{tree_.block(tree_.parent(entry)), tree_[entry].parent_op};
  }

  std::optional<position_t<Ir>> climb_by_steps(position_t<Ir> where, block home, bool stops_at_isolated) {
    const region goal = ir_.parent_region(home);
    for (region r = ir_.parent_region(where.block); !(r == goal); r = ir_.parent_region(where.block)) {
      const auto parent = r == focus_ ? std::nullopt : ir_.parent_op(r);
      if (!parent || (stops_at_isolated && traits::region_info(ir_, r).isolated)) return std::nullopt;
      where = {ir_.parent_block(*parent), parent};
    }
    return where;
  }

  /// For two blocks of one region.
  bool block_dominates(block a, block b) {
    const auto& known = flow(ir_.parent_region(a));
    return known.dominators.dominates(known.graph.vertex_of(a), known.graph.vertex_of(b));
  }

  /// Looks both ways from both ops at once, so the cost is their distance, or that of either from its end.
  bool search(op a, op b) {
    if (a == b) return false;
    std::optional<op> before_a = a;
    std::optional<op> before_b = b;
    for (std::optional<op> after_a = a, after_b = b;;) {
      before_a = ir_.previous_op(*before_a);
      before_b = ir_.previous_op(*before_b);
      after_a = ir_.next_op(*after_a);
      after_b = ir_.next_op(*after_b);
      if (!before_a || !after_b || before_b == a) return true;
      if (!before_b || !after_a || before_a == b) return false;
    }
  }

  Ir& ir_;
  scope_t<Ir> focus_;
  map_of<Ir, region, std::unique_ptr<region_flow<Ir>>> flows_;
  block_tree<Ir> tree_;
  std::vector<std::pair<region, std::optional<op>>> missing_;
  op_order<Ir> order_;  // Of the blocks in `numbered_`, one after another.
  set_of<Ir, block> numbered_;
  bool has_searched_ = false;
  bool has_climbed_ = false;
};

}  // namespace regraft
