// The dependence graph of a block: which op must come before which.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/dependence/effect_edges.hpp>
#include <regraft/analysis/detail/stable_order.hpp>
#include <regraft/analysis/digraph.hpp>
#include <regraft/analysis/nest_effects.hpp>
#include <regraft/ir/view.hpp>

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
  struct effectful_op {
    vertex at;
    op_effects effects;
  };

  struct frame {
    block owner{};
    vertex current = 0;  // The op that the walk is in.
    graph result;
    set_of<Ir, op> numbers;  // Filled when a producer first lies far from its user.
    std::vector<effectful_op> effectful;
    std::vector<digraph::edge> edges;  // Those for values come first, grouped by user.
    std::vector<vertex> last_user;     // Keeps edges distinct.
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
      if (has_frame()) ++self.top_->current;
      if (self.top_ != nullptr) self.charge(self.ir_.operands(o));
      return true;
    }
    void leave_block(block b) {
      std::optional<graph> built;
      if (has_frame()) built = self.close();
      if (self.top_ != nullptr) self.charge(ir_traits<Ir>::outputs(self.ir_, b));
      if (built) deliver(b, *built);
      --depth;
    }
  };

  void open(block b) {
    if (open_count_ == frames_.size()) frames_.emplace_back();
    depth_of_[b] = open_count_;
    top_ = &frames_[open_count_++];
    frame& now = *top_;
    now.owner = b;
    now.current = digraph::null_vertex();  // One before the first.
    now.result = {};
    now.effectful.clear();
    auto& ops = now.result.ops_;
    for (const op o : ir_.ops(b)) {
      const op_effects effects =
          !regraft::has_regions(ir_, o) ? ir_traits<Ir>::effects(ir_, o) : effects_.of(o);
      if (!effect_edges::ignores(effects))
        now.effectful.push_back({static_cast<vertex>(ops.size()), effects});
      ops.push_back(o);
    }
    now.numbers.clear();
    now.result.producer_counts_.resize(ops.size());
    now.last_user.assign(ops.size(), digraph::null_vertex());
    now.edges.clear();
    now.edges.reserve(2 * ops.size());
  }

  /// The open frame of a block, if it has one. Out of line, to keep `charge` small.
  [[gnu::noinline]] frame* frame_of(block b) {
    const auto* depth = depth_of_.find(b);
    return depth != nullptr && *depth < open_count_ && frames_[*depth].owner == b ? &frames_[*depth]
                                                                                  : nullptr;
  }

  /// Links the producer of each value to the op of the producer's block that the walk is in.
  template <range_of<value_t<Ir>> Values>
  [[gnu::always_inline]] void charge(Values&& values) {
    for (const value_t<Ir> v : values) {
      if (ir_traits<Ir>::is_ambient(ir_, v)) continue;
      const auto producer = ir_.defining_op(v);
      if (!producer) continue;
      const block b = ir_.parent_block(*producer);
      frame* const home = top_->owner == b ? top_ : frame_of(b);
      if (home == nullptr) continue;
      const vertex from = number_of(*home, *producer);
      const vertex to = home->current;
      if (!link(*home, from, to)) continue;
      ++home->result.producer_counts_[to];
      if (from >= to) home->result.sorted_ = false;
    }
  }

  /// Most operands come from the last few ops. Those are in the cache, and a large table is not.
  static vertex number_of(frame& home, op producer) {
    constexpr vertex few = 16;
    const vertex stop = home.current > few ? home.current - few : 0;
    for (vertex v = home.current; v > stop;) {
      if (home.result.ops_[--v] == producer) return v;
    }
    return look_up(home, producer);
  }

  [[gnu::noinline]] static vertex look_up(frame& home, op producer) {
    if (home.numbers.empty()) {
      home.numbers.reserve(home.result.ops_.size());
      for (const op o : home.result.ops_) home.numbers.insert(o);
    }
    return home.numbers.find(producer);
  }

  static bool link(frame& home, vertex from, vertex to) {
    if (std::exchange(home.last_user[from], to) == to) return false;
    home.edges.emplace_back() = {from, to};  // `push_back` would stall on reading the halves back as one.
    return true;
  }

  graph close() {
    frame& now = *top_;
    top_ = --open_count_ == 0 ? nullptr : &frames_[open_count_ - 1];
    if (now.effectful.size() > 1) add_effect_edges(now);
    graph result = std::move(now.result);
    const auto size = static_cast<vertex>(result.ops_.size());
    static_cast<digraph&>(result) = digraph{size, now.edges};

    auto& first = result.first_movable_;
    auto& end = result.end_movable_;
    end = size;
    while (first < end && ir_traits<Ir>::is_prologue(ir_, result.ops_[first])) ++first;
    while (first < end && ir_traits<Ir>::is_terminator(ir_, result.ops_[end - 1])) --end;
    return result;
  }

  void add_effect_edges(frame& now) {
    const auto& counts = now.result.producer_counts_;
    starts_.resize(counts.size());
    std::exclusive_scan(counts.begin(), counts.end(), starts_.begin(), std::uint32_t{0});
    if (!now.result.sorted_) follow_values(now);

    std::fill(now.last_user.begin(), now.last_user.end(), digraph::null_vertex());
    lanes_.clear();
    for (const effectful_op& each : now.effectful) {
      const vertex v = each.at;
      for (auto e = starts_[v]; e < starts_[v] + counts[v]; ++e) now.last_user[now.edges[e].from] = v;
      lanes_.add(v, each.effects, [&](vertex from) { link(now, from, v); });
    }
  }

  /// Puts the effectful ops in an order that the value edges allow.
  static void follow_values(frame& now) {
    std::vector<const effectful_op*> at_vertex(now.last_user.size());
    const auto listed = std::exchange(now.effectful, {});
    for (const effectful_op& each : listed) at_vertex[each.at] = &each;
    for (const vertex v : stable_order(digraph{at_vertex.size(), now.edges}).order) {
      if (at_vertex[v] != nullptr) now.effectful.push_back(*at_vertex[v]);
    }
  }

  Ir& ir_;
  walker<Ir> walker_;
  nest_effects<Ir> effects_;
  effect_edges lanes_;
  std::vector<frame> frames_;  // Closed ones are kept for their memory.
  std::uint32_t open_count_ = 0;
  frame* top_ = nullptr;  // The innermost open one.
  map_of<Ir, block, std::uint32_t> depth_of_;
  std::vector<std::uint32_t> starts_;
};

}  // namespace detail

/// The dependence graph of one block. Linear in the ops and operands under it.
template <readable_ir Ir>
dependence_graph_t<Ir> dependences(Ir& ir, block_t<Ir> block) {
  scoped_view<Ir> view{ir};
  return detail::dependence_builder<view_t<Ir>>{*view}.build(block);
}

/// Calls `visit(block, graph)` for every block under `scope`, inner blocks first, in one walk.
///
/// On a navigable IR `visit` may edit that block and what is under it, but no other block.
template <readable_ir Ir, std::invocable<block_t<Ir>, dependence_graph_t<Ir>&> Visit>
void for_each_dependence_graph(Ir& ir, scope_t<Ir> scope, Visit visit) {
  scoped_view<Ir> view{ir};
  detail::dependence_builder<view_t<Ir>> builder{*view};
  for (const region_t<Ir> region : regraft::regions_of(ir, scope)) builder.build_all(region, visit);
}

}  // namespace regraft
