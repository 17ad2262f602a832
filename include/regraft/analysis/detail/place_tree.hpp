// The dominator tree of a whole nest, which knows where an op would run more often than it does.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/jump_tree.hpp>
#include <regraft/analysis/detail/region_flow.hpp>
#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/refusal.hpp>

namespace regraft::detail {

/// A place is the start of a block. Its parent is its immediate dominator, or for an entry block the block
/// that holds the region's op. Regions are added from the outside in, each once its op has stopped moving.
template <navigable_ir Ir>
class place_tree {
  using op = op_t<Ir>;
  using block = block_t<Ir>;
  using vertex = digraph::vertex;

  /// A place takes ops only from its ancestors of at least this depth. Those further up lie outside a loop
  /// or a closed region that it is in.
  struct ceiling {
    std::uint32_t depth = 0;
    friend ceiling operator|(ceiling a, ceiling b) { return {std::min(a.depth, b.depth)}; }
  };

 public:
  using node = std::uint32_t;
  static constexpr node none = 0;

  struct branching_region {
    region_flow<Ir> flow;
    std::vector<node> places;  ///< By vertex.
  };

  struct place {
    /// Set for an entry block that ops from outside may reach.
    std::optional<op> holder = std::nullopt;
    const branching_region* region = nullptr;  ///< Null in a region of one block.
    vertex in_region = 0;
    std::uint32_t ceiling = 0;
    std::uint32_t guards = 0;  ///< How many arms of conditionals it is in.
    refusal_kind obstacle{};   ///< The cause of the ceiling.
    bool ordered = false;
    bool reachable = true;
    bool takes_ops = false;
    bool runs_first = false;
    bool holder_moved = false;
  };

  explicit place_tree(Ir& ir) : ir_(ir) { places_.emplace_back(); }

  /// Keeps the memory.
  void clear() {
    tree_.clear();
    blocks_.clear();
    places_.resize(1);
    regions_.clear();
    recent_ = none;
  }

  /// The new places are numbered on from `last()`, each after its dominators. `home` is the holder's place.
  void add_region(region_t<Ir> region, const region_facts& facts, std::optional<op> holder, node home,
                  bool holder_moved) {
    const auto entry = regraft::entry_block(ir_, region);
    if (!entry) return;
    // What a prologue uses must be ready before its block starts.
    const bool early = holder && ir_traits<Ir>::is_prologue(ir_, *holder);
    const node up = early ? tree_.parent(home) : home;
    place first{.ceiling = places_[up].ceiling,
                .guards = places_[up].guards + (facts.runs == frequency::at_most_once ? 1U : 0U),
                .obstacle = places_[up].obstacle,
                .ordered = facts.ordered,
                .takes_ops = facts.takes_ops,
                .holder_moved = holder_moved};
    if (holder && !early && runs_at_most_once(facts.runs) && facts.ordered && !facts.isolated) {
      first.holder = holder;
      first.runs_first = detail::runs_first(ir_, *holder, facts);
    } else {
      first.ceiling = depth(up) + 1;
      first.obstacle = is_loop(facts.runs) ? refusal_kind::enters_loop : refusal_kind::closed_region;
    }
    if (detail::has_several_blocks(ir_, region)) {
      add_blocks(region, up, first);
    } else {
      add(*entry, up, first);
    }
  }

  /// `none` for a block that is not added yet.
  [[nodiscard]] node find(block b) {
    if (recent_ == none || block_at(recent_) != b) {
      const auto index = blocks_.find(b);
      recent_ = index == no_index ? none : index + 1;
    }
    return recent_;
  }

  [[nodiscard]] node last() const { return tree_.last(); }
  [[nodiscard]] block block_at(node v) const { return blocks_[v - 1]; }
  [[nodiscard]] const place& operator[](node v) const { return places_[v]; }
  [[nodiscard]] node parent(node v) const { return tree_.parent(v); }
  [[nodiscard]] std::uint32_t depth(node v) const { return tree_.depth(v); }
  [[nodiscard]] node common_ancestor(node a, node b) const { return tree_.common_ancestor(a, b); }
  /// The child of `above` on the way to `v`.
  [[nodiscard]] node child_towards(node above, node v) const {
    return tree_.ancestor_at(v, depth(above) + 1);
  }
  [[nodiscard]] bool is_below(node above, node v) const {
    return depth(v) > depth(above) && parent(child_towards(above, v)) == above;
  }

  /// The deepest place from `v` up to its ancestor `home` that takes ops and runs no more often than `home`.
  [[nodiscard]] node deepest_open(node v, node home) const {
    const node found = tree_.nearest(v, [limit = depth(home)](ceiling c) { return c.depth <= limit; });
    return depth(found) > depth(home) ? found : home;
  }

  /// Why an op from `home` cannot stand at `v`.
  [[nodiscard]] refusal_kind obstacle(node v, node home) const {
    return places_[v].ceiling > depth(home) ? places_[v].obstacle : refusal_kind::region_takes_no_ops;
  }

 private:
  node add(block b, node up, const place& made) {
    blocks_.insert(b);
    places_.push_back(made);
    return tree_.add(up, {made.takes_ops ? made.ceiling : no_index});
  }

  void add_blocks(region_t<Ir> region, node up, place first) {
    auto& made = *regions_.emplace_back(std::make_unique<branching_region>(region_flow<Ir>{ir_, region}));
    const auto& [graph, dominators, loops] = made.flow;
    made.places.resize(graph.size());
    first.region = &made;
    made.places[0] = add(graph.block(0), up, first);
    first.holder.reset();
    for (const vertex v : loops.order().subspan(1)) {
      const node above = made.places[dominators.immediate_dominator(v)];
      place next = first;
      next.in_region = v;
      next.guards = places_[above].guards + (is_arm(graph, v) ? 1U : 0U);
      if (const vertex loop = loops.loop_of(v); loop != digraph::null_vertex()) {
        const bool inside = loop != v && loops.is_natural(loop);
        next.ceiling = inside ? depth(made.places[loop]) : depth(above) + 1;
        next.obstacle = refusal_kind::enters_loop;
      }
      made.places[v] = add(graph.block(v), above, next);
    }
    // A use that never runs must still find its value in scope, so it counts as one in the entry block.
    first.reachable = false;
    first.ceiling = depth(made.places[0]) + 1;
    first.obstacle = refusal_kind::closed_region;
    for (vertex v = 0; v < graph.size(); ++v) {
      first.in_region = v;
      if (!dominators.is_reachable(v)) made.places[v] = add(graph.block(v), made.places[0], first);
    }
  }

  static bool is_arm(const digraph& graph, vertex v) {
    const auto from = graph.predecessors(v);
    return from.size() == 1 && graph.successors(from.front()).size() > 1;
  }

  Ir& ir_;
  jump_tree<ceiling> tree_;
  set_of<Ir, block> blocks_;
  std::vector<place> places_;
  std::vector<std::unique_ptr<branching_region>> regions_;
  node recent_ = none;  // Uses come in runs, so most searches need no hashing.
};

}  // namespace regraft::detail
