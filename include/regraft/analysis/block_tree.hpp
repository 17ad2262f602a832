// Dominance and loops across regions: one tree of all the blocks of a nest.
#pragma once

#include <algorithm>
#include <cstdint>
#include <deque>
#include <iterator>
#include <optional>
#include <vector>

#include <regraft/analysis/detail/jump_tree.hpp>
#include <regraft/analysis/legality.hpp>
#include <regraft/analysis/region_flow.hpp>
#include <regraft/ir/detail/compiler.hpp>
#include <regraft/ir/detail/roomy_vector.hpp>
#include <regraft/ir/handle_map.hpp>

namespace regraft {

template <navigable_ir Ir>
class position_analysis;

namespace detail {
template <navigable_ir Ir>
struct motion_queries;
}  // namespace detail

/// A dominator tree that spans nested regions. A node is a block. Its parent is its immediate dominator, or
/// for an entry block the block of the region's op. The parent of an unreachable block is its region's entry.
/// `position_analysis` adds the nodes.
///
/// Nodes are numbered from 1, each after its ancestors. A region's nodes are consecutive: first the reachable
/// ones in the order of `loop_forest`, so that each loop is one range of numbers, and then the others. A
/// loop, whether a region or a cycle of blocks, is named by the node of its first block. Queries take
/// logarithmic time.
template <navigable_ir Ir>
class block_tree {
  using op = op_t<Ir>;
  using vertex = digraph::vertex;

 public:
  using node = std::uint32_t;
  static constexpr node none = 0;

  struct block_facts {
    std::optional<op> parent_op = std::nullopt;  ///< Set for an entry block that has a parent node.
    const region_flow<Ir>* flow = nullptr;       ///< Null in a region of one block.
    vertex in_flow = 0;                          ///< The block's vertex in `flow`.
    node entry = none;                           ///< The entry block of its region.
    node loop = none;                            ///< The innermost loop that contains it.
    node outermost_loop = none;
    node isolated_entry = none;    ///< The entry of the innermost isolated region around it.
    std::uint32_t conditions = 0;  ///< How many arms of conditionals it is in.
    region_facts region;
    bool reachable = true;
    /// Ops may move into and out of its region: see `is_open_region`.
    bool is_open = false;
    /// No other region of the same op can run before its region does.
    bool runs_first = false;
  };

  /// `none` for a block that is not in the tree.
  [[nodiscard]] node find(block_t<Ir> b) const {
    if (recent_ == none || block(recent_) != b) {
      const auto index = blocks_.find(b);
      recent_ = index == no_index ? none : index + 1;
    }
    return recent_;
  }

  [[nodiscard]] node last() const { return tree_.last(); }
  [[nodiscard]] block_t<Ir> block(node v) const { return blocks_[v - 1]; }
  [[nodiscard]] const block_facts& operator[](node v) const { return nodes_[v].facts; }
  [[nodiscard]] node parent(node v) const { return tree_.parent(v); }
  /// 1 for a root, and 0 for `none`.
  [[nodiscard]] std::uint32_t depth(node v) const { return tree_.depth(v); }
  [[nodiscard]] node common_ancestor(node a, node b) const { return tree_.common_ancestor(a, b); }
  /// The child of `above` on the way to `v`.
  [[nodiscard]] node child_towards(node above, node v) const {
    return tree_.ancestor_at(v, depth(above) + 1);
  }
  /// Whether `above` is a proper ancestor of `v`.
  [[nodiscard]] bool is_below(node above, node v) const {
    return depth(v) > depth(above) && parent(child_towards(above, v)) == above;
  }

  /// Whether `v` runs each time its ancestor `above` does, unless an op between them exits.
  [[nodiscard]] bool is_sure_to_follow(node v, node above) const {
    if (sure_from_.size() <= v) fill_sure_from(v);
    return sure_from_[v] <= depth(above);
  }

 private:
  friend class position_analysis<Ir>;
  friend struct detail::motion_queries<Ir>;

  /// The entry of the region that holds `v` and whose op stands in the region of `outer`; else `none`.
  [[nodiscard]] node nested_entry(node outer, node v) const {
    const std::uint32_t level = nodes_[outer].level;
    if (nodes_[v].level <= level) return none;
    const node top = tree_.highest(v, [&](node each) { return nodes_[each].level > level; });
    return (*this)[parent(top)].entry == (*this)[outer].entry ? top : none;
  }

  /// How far an op in `home` may sink towards `v`, a descendant of `home`. Returns the deepest block on that
  /// path that takes new ops, runs no more often than `home`, and is in no closed region that `home` is not
  /// in.
  [[nodiscard]] node deepest_as_rare(node v, node home) const {
    const node found =
        tree_.nearest(v, [limit = depth(home)](source_limit each) { return each.depth <= limit; });
    return depth(found) > depth(home) ? found : home;
  }

  /// Why `deepest_as_rare(v, home)` is not `v`.
  [[nodiscard]] refusal_kind obstacle(node v, node home) const {
    return nodes_[v].limit > depth(home) ? nodes_[v].obstacle : refusal_kind::region_takes_no_ops;
  }

  /// A block takes ops only from its ancestors of at least this depth. Those further up lie outside a loop or
  /// a closed region that it is in.
  struct source_limit {
    std::uint32_t depth = 0;
    friend source_limit operator|(source_limit a, source_limit b) { return {std::min(a.depth, b.depth)}; }
  };

  struct node_data {
    block_facts facts;
    std::uint32_t level = 0;  // How many regions are around it.
    std::uint32_t limit = 0;  // Its `source_limit`, even if it takes no ops.
    refusal_kind obstacle{};  // The loop or closed region that sets `limit`.
  };

  /// Empties the tree, but keeps its memory for reuse.
  void clear() {
    tree_.clear();
    blocks_.clear();
    nodes_.resize(1);
    sure_from_.clear();
    recent_ = none;
  }

  /// Call this before the region is erased. Its nodes stay, marked closed and unreachable, so that nothing
  /// reads their blocks.
  void forget(block_t<Ir> entry) {
    const node first = find(entry);
    for (node v = first; v != none && v <= last() && nodes_[v].facts.entry == first; ++v)
      nodes_[v].facts = {.entry = first, .region = {}, .reachable = false};
  }

  /// Adds a region's entry block. `home` is the node of its op's block, or `none` for a root.
  node add_entry(Ir& ir, block_t<Ir> entry, const region_facts& region, std::optional<op> parent_op,
                 node home, const region_flow<Ir>* flow) {
    const node self = last() + 1;
    node_data made = nodes_[home];
    block_facts& facts = made.facts;
    facts.parent_op = parent_op;
    facts.flow = flow;
    facts.in_flow = 0;
    facts.entry = self;
    facts.region = region;
    facts.reachable = true;
    facts.is_open = parent_op && regraft::is_open_region(ir, *parent_op, region);
    facts.runs_first = parent_op && (region.runs_first || detail::has_one_element(ir.regions(*parent_op)));
    if (region.isolated) facts.isolated_entry = self;
    if (region.runs == frequency::at_most_once) ++facts.conditions;
    if (parent_op && is_loop(region.runs)) start_loop(facts, self);
    ++made.level;
    // What a prologue uses must be ready before its block starts, so nothing enters its regions.
    if (!facts.is_open || is_loop(region.runs) || ir_traits<Ir>::is_prologue(ir, *parent_op)) {
      made.limit = depth(home) + 1;
      made.obstacle = is_loop(region.runs) ? refusal_kind::enters_loop : refusal_kind::closed_region;
    }
    add(entry, home, made);
    if (flow != nullptr) add_other_blocks(*flow, self);
    return self;
  }

  static void start_loop(block_facts& facts, node header) {
    facts.loop = header;
    if (facts.outermost_loop == none) facts.outermost_loop = header;
  }

  void add(block_t<Ir> b, node up, const node_data& made) {
    blocks_.insert(b);
    nodes_.push_back(made);
    tree_.add(up, {made.facts.region.takes_ops ? made.limit : no_index});
  }

  void add_other_blocks(const region_flow<Ir>& flow, node entry) {
    const auto& [graph, dominators, loops] = flow;
    const auto node_of = [&](vertex v) { return entry + flow.loops.position(v); };
    node_data first = nodes_[entry];
    first.facts.parent_op.reset();
    for (const vertex v : loops.order().subspan(1)) {
      const node above = node_of(dominators.immediate_dominator(v));
      node_data next = first;
      next.facts.in_flow = v;
      next.facts.conditions = (*this)[above].conditions + (is_arm(graph, v) ? 1U : 0U);
      if (const vertex loop = loops.loop_of(v); loop != digraph::null_vertex()) {
        const vertex around = loop == v ? loops.parent(v) : loop;
        if (around != digraph::null_vertex())
          next.facts.outermost_loop = (*this)[node_of(around)].outermost_loop;
        start_loop(next.facts, node_of(loop));
        next.limit = loop != v && loops.is_natural(loop) ? depth(node_of(loop)) : depth(above) + 1;
        next.obstacle = refusal_kind::enters_loop;
      }
      add(graph.block(v), above, next);
    }
    // A use that never runs must still find its value in scope, so it counts as one in the entry block.
    first.facts.reachable = false;
    first.limit = depth(entry) + 1;
    first.obstacle = refusal_kind::closed_region;
    for (vertex v = 0; v < graph.size(); ++v) {
      first.facts.in_flow = v;
      if (!dominators.is_reachable(v)) add(graph.block(v), entry, first);
    }
  }

  static bool is_arm(const digraph& graph, vertex v) {
    const auto from = graph.predecessors(v);
    return from.size() == 1 && graph.successors(from.front()).size() > 1;
  }

  /// Out of line, so that `is_sure_to_follow` can be inlined.
  REGRAFT_NOINLINE void fill_sure_from(node until) const {
    if (sure_from_.empty()) sure_from_.push_back(0);
    for (auto next = static_cast<node>(sure_from_.size()); next <= until; ++next)
      sure_from_.push_back(always_follows_parent(next) ? sure_from_[parent(next)] : depth(next));
  }

  [[nodiscard]] bool always_follows_parent(node v) const {
    const block_facts& facts = (*this)[v];
    if (facts.entry != v)
      return facts.reachable && always_reaches(*facts.flow, parent(v) - facts.entry, v - facts.entry);
    const frequency runs = facts.region.runs;
    return facts.runs_first && (runs == frequency::exactly_once || runs == frequency::at_least_once);
  }

  /// Whether every path from the block at position `first` reaches the one at `last` without a cycle. It
  /// answers false if they are far apart, which keeps the total time linear.
  static bool always_reaches(const region_flow<Ir>& flow, vertex first, vertex last) {
    constexpr vertex farthest = 64;
    if (last - first > farthest) return false;
    for (vertex at = first; at < last; ++at) {
      const auto successors = flow.graph.successors(flow.loops.order()[at]);
      const auto strays = [&](vertex v) {
        return flow.loops.position(v) <= at || flow.loops.position(v) > last;
      };
      if (successors.empty() || std::ranges::any_of(successors, strays)) return false;
    }
    return true;
  }

  detail::jump_tree<source_limit> tree_;
  set_of<Ir, block_t<Ir>> blocks_;
  // Not a vector: growing one touches twice the memory, which costs `sink` a sixth more in a deep nest.
  std::deque<node_data> nodes_{node_data{}};
  // A block follows each of its ancestors of at least this depth. Filled on demand.
  mutable detail::roomy_vector<std::uint32_t> sure_from_;
  mutable node recent_ = none;  // Uses come in runs, so most searches need no hashing.
};

}  // namespace regraft
