// The dependence graph of a block: which op must come before which.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/effect_edges.hpp>
#include <regraft/analysis/detail/stable_order.hpp>
#include <regraft/analysis/digraph.hpp>
#include <regraft/analysis/nest_effects.hpp>
#include <regraft/ir/detail/view.hpp>

namespace regraft {

namespace detail {
template <navigable_ir Ir>
class dependence_builder;
}  // namespace detail

/// Vertex `i` is the block's `i`th op. An edge runs to an op from each one whose result it uses, at any depth
/// in its regions, and from those that its effects must follow. Any two ops that `interfere` have a path
/// between them, yet the graph is linear in ops and uses. No edge is repeated.
///
/// In an unordered region edges may point backwards. Effects there follow the order that the values allow, so
/// the graph has a cycle only if the values have.
template <handle Op>
class dependence_graph : public digraph {
 public:
  [[nodiscard]] std::span<const Op> ops() const { return ops_; }
  [[nodiscard]] Op op(vertex v) const { return ops_[v]; }

  /// The predecessors whose results the op uses. They come first in `predecessors`.
  [[nodiscard]] std::span<const vertex> producers(vertex v) const {
    return predecessors(v).first(producer_counts_[v]);
  }

  /// Ops in [`first_movable`, `end_movable`) may be reordered; the prologue and the terminators may not.
  [[nodiscard]] vertex first_movable() const { return first_movable_; }
  [[nodiscard]] vertex end_movable() const { return end_movable_; }

  /// Every edge points forwards.
  [[nodiscard]] bool is_sorted() const { return sorted_; }

 private:
  template <navigable_ir Ir>
  friend class detail::dependence_builder;

  std::vector<Op> ops_;
  std::vector<std::uint32_t> producer_counts_;
  vertex first_movable_ = 0;
  vertex end_movable_ = 0;
  bool sorted_ = true;
};

template <detail::names_handles Ir>
using dependence_graph_t = dependence_graph<op_t<Ir>>;

namespace detail {

/// Builds graphs during one walk. Each open block remembers which of its ops the walk is in, so a use at any
/// depth is charged to that op in constant time.
template <navigable_ir Ir>
class dependence_builder {
  using op = op_t<Ir>;
  using block = block_t<Ir>;
  using vertex = digraph::vertex;
  using graph = dependence_graph<op>;

 public:
  explicit dependence_builder(Ir& ir) : ir_(ir), walker_(ir), effects_(ir) {}

  graph build(block b) {
    graph result;
    const auto keep = [&](block /*block*/, graph& built) { result = std::move(built); };
    visitor<decltype(keep)> steps{*this, keep, false};
    walker_.walk_block(b, steps);
    return result;
  }

  template <std::invocable<block, graph&> Deliver>
  void build_all(region_t<Ir> scope, Deliver& deliver) {
    visitor<Deliver> steps{*this, deliver, true};
    walker_.walk_region(scope, steps);
  }

 private:
  struct frame {
    block owner{};
    vertex current = 0;  // One past the op that the walk is in.
    set_of<Ir, op> ops;
    std::vector<op_effects> effects;
    std::vector<digraph::edge> edges;
    std::vector<vertex> last_user;  // Keeps edges distinct.
  };

  template <std::invocable<block, graph&> Deliver>
  struct visitor {
    dependence_builder& self;
    Deliver& deliver;
    bool nested_graphs;
    std::size_t depth = 0;

    [[nodiscard]] bool has_frame() const { return nested_graphs || depth == 1; }

    bool enter_region(region_t<Ir> r) {
      return nested_graphs || !ir_traits<Ir>::region_info(self.ir_, r).isolated;
    }
    void enter_block(block b) {
      ++depth;
      if (has_frame()) self.open(b);
    }
    bool enter_op(op o) {
      if (has_frame()) ++self.top().current;
      for_each_operand(self.ir_, o, [&](value_t<Ir> v, const use_t<Ir>& /*site*/) { self.charge(v); });
      return true;
    }
    void leave_block(block b) {
      std::optional<graph> built;
      if (has_frame()) built = self.close();
      for_each_output(self.ir_, b, [&](value_t<Ir> v, const use_t<Ir>& /*site*/) { self.charge(v); });
      if (built) deliver(b, *built);
      --depth;
    }
  };

  frame& top() { return frames_[open_count_ - 1]; }

  void open(block b) {
    if (open_count_ == frames_.size()) frames_.emplace_back();
    depth_of_[b] = open_count_++;
    frame& now = top();
    now.owner = b;
    now.current = 0;
    now.ops.clear();
    now.effects.clear();
    now.edges.clear();
    for (const op o : ir_.ops(b)) {
      now.ops.insert(o);
      now.effects.push_back(effects_.of(o));
    }
    now.last_user.assign(now.ops.size(), digraph::null_vertex());
  }

  /// The open frame of a block, if it has one.
  frame* frame_of(block b) {
    if (open_count_ == 0) return nullptr;
    if (top().owner == b) return &top();
    const auto* depth = depth_of_.find(b);
    return depth != nullptr && *depth < open_count_ && frames_[*depth].owner == b ? &frames_[*depth]
                                                                                  : nullptr;
  }

  void charge(value_t<Ir> v) {
    const auto producer = ir_.defining_op(v);
    frame* home = producer ? frame_of(ir_.parent_block(*producer)) : nullptr;
    if (home != nullptr) link(*home, home->ops.find(*producer), home->current - 1);
  }

  static void link(frame& home, vertex from, vertex to) {
    if (home.last_user[from] == to) return;
    home.last_user[from] = to;
    home.edges.push_back({from, to});
  }

  graph close() {
    frame& now = top();
    --open_count_;
    graph result;
    const vertex size = now.ops.size();
    result.ops_.assign(now.ops.keys().begin(), now.ops.keys().end());
    result.producer_counts_.resize(size);
    for (const auto& edge : now.edges) {
      ++result.producer_counts_[edge.to];
      result.sorted_ = result.sorted_ && edge.from < edge.to;
    }
    add_effect_edges(now, result);
    static_cast<digraph&>(result) = digraph{size, now.edges};

    auto& first = result.first_movable_;
    auto& end = result.end_movable_;
    end = size;
    while (first < end && ir_traits<Ir>::is_prologue(ir_, now.ops[first])) ++first;
    while (first < end && ir_traits<Ir>::is_terminator(ir_, now.ops[end - 1])) --end;
    return result;
  }

  void add_effect_edges(frame& now, const graph& values) {
    const vertex size = now.ops.size();
    starts_.assign(1, 0);  // The value edges are grouped by user.
    for (vertex v = 0; v < size; ++v) starts_.push_back(starts_.back() + values.producer_counts_[v]);
    const auto order = values.sorted_ ? std::vector<vertex>{} : stable_order(digraph{size, now.edges}).order;

    std::fill(now.last_user.begin(), now.last_user.end(), digraph::null_vertex());
    lanes_.clear();
    for (vertex i = 0; i < size; ++i) {
      const vertex v = values.sorted_ ? i : order[i];
      for (auto e = starts_[v]; e < starts_[v + 1]; ++e) now.last_user[now.edges[e].from] = v;
      lanes_.add(v, now.effects[v], [&](vertex from) { link(now, from, v); });
    }
  }

  Ir& ir_;
  walker<Ir> walker_;
  nest_effects<Ir> effects_;
  effect_edges lanes_;
  std::vector<frame> frames_;  // Closed ones are kept for their memory.
  std::uint32_t open_count_ = 0;
  map_of<Ir, block, std::uint32_t> depth_of_;
  std::vector<std::uint32_t> starts_;
};

}  // namespace detail

/// The dependence graph of one block. Linear in the ops and operands under it.
template <readable_ir Ir>
dependence_graph_t<Ir> dependences(Ir& ir, block_t<Ir> block) {
  detail::scoped_view<Ir> view{ir};
  return detail::dependence_builder<detail::view_t<Ir>>{*view}.build(block);
}

/// Calls `visit(block, graph)` for every block under `scope`, inner blocks first, in one walk.
///
/// On a navigable IR `visit` may edit that block and what is under it, but no other block.
template <readable_ir Ir, std::invocable<block_t<Ir>, dependence_graph_t<Ir>&> Visit>
void for_each_dependence_graph(Ir& ir, scope_t<Ir> scope, Visit visit) {
  detail::scoped_view<Ir> view{ir};
  detail::dependence_builder<detail::view_t<Ir>> builder{*view};
  for (const region_t<Ir> region : detail::regions_of(ir, scope)) builder.build_all(region, visit);
}

}  // namespace regraft
