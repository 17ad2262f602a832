// Builds the dependence graphs of a nest in one walk.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include <range/v3/view/enumerate.hpp>
#include <range/v3/view/zip.hpp>

#include <regraft/analysis/dependence_graph.hpp>
#include <regraft/analysis/detail/dependence/effect_edges.hpp>
#include <regraft/analysis/detail/stable_order.hpp>
#include <regraft/analysis/op_order.hpp>
#include <regraft/ir/detail/compiler.hpp>
#include <regraft/ir/detail/roomy_vector.hpp>

namespace regraft::detail {

/// Each open block remembers which of its ops the walk is in, so a use at any
/// depth is charged to that op in constant time.
template <navigable_ir Ir>
class dependence_builder {
  using op = op_t<Ir>;
  using block = block_t<Ir>;
  using vertex = digraph::vertex;
  using graph = dependence_graph<op>;

 public:
  dependence_builder(Ir& ir, effect_model<Ir>& effects) : ir_(ir), walker_(ir), effects_(&effects) {}
  /// Leaves out the edges for effects. Those never change whether a block is sorted.
  explicit dependence_builder(Ir& ir) : ir_(ir), walker_(ir) {}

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
    op_order<Ir> order;
    std::vector<order_edge<op>> order_edges;
    roomy_vector<effectful_op> effectful;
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
    now.order.clear();
    now.order_edges.clear();
    for (const op o : ir_.ops(b)) {
      const vertex v = now.order.add(o);
      ir_traits<Ir>::order_edges(ir_, o, now.order_edges);
      if (effects_ == nullptr) continue;
      const op_effects effects =
          regraft::has_regions(ir_, o) ? effects_->effects(o) : ir_traits<Ir>::effects(ir_, o);
      if (!effect_edges::ignores(effects)) now.effectful.push_back({v, effects});
    }
    now.result.producer_counts_.resize(now.order.size());
    now.last_user.assign(now.order.size(), digraph::null_vertex());
    now.edges.clear();
    now.edges.reserve(2 * std::size_t{now.order.size()});
  }

  /// The open frame of a block, if it has one. Out of line, to keep `charge` small.
  REGRAFT_NOINLINE frame* frame_of(block b) {
    const auto* depth = depth_of_.find(b);
    return depth != nullptr && *depth < open_count_ && frames_[*depth].owner == b ? &frames_[*depth]
                                                                                  : nullptr;
  }

  /// Links the producer of each value to the op of the producer's block that the walk is in.
  template <range_of<value_t<Ir>> Values>
  REGRAFT_ALWAYS_INLINE void charge(Values&& values) {
    for (const value_t<Ir> v : values) {
      if (ir_traits<Ir>::is_ambient(ir_, v)) continue;
      const auto producer = ir_.defining_op(v);
      if (!producer) continue;
      const block b = ir_.parent_block(*producer);
      frame* const home = top_->owner == b ? top_ : frame_of(b);
      if (home == nullptr) continue;
      const vertex from = home->order.find(*producer, home->current);
      const vertex to = home->current;
      if (!link(*home, from, to)) continue;
      ++home->result.producer_counts_[to];
      if (from >= to) home->result.sorted_ = false;
    }
  }

  static bool link(frame& home, vertex from, vertex to) {
    if (std::exchange(home.last_user[from], to) == to) return false;
    home.edges.emplace_back() = {from, to};  // `push_back` would stall on reading the halves back as one.
    return true;
  }

  graph close() {
    frame& now = *top_;
    top_ = --open_count_ == 0 ? nullptr : &frames_[open_count_ - 1];
    if (!now.order_edges.empty()) add_explicit_edges(now);
    if (now.effectful.size() > 1) add_effect_edges(now);
    graph result = std::move(now.result);
    result.ops_ = now.order.release();
    const auto size = static_cast<vertex>(result.ops_.size());
    static_cast<digraph&>(result) = digraph{size, now.edges};

    auto& first = result.first_movable_;
    auto& end = result.end_movable_;
    end = size;
    while (first < end && ir_traits<Ir>::is_prologue(ir_, result.ops_[first])) ++first;
    while (first < end && ir_traits<Ir>::is_terminator(ir_, result.ops_[end - 1])) --end;
    return result;
  }

  void add_explicit_edges(frame& now) {
    for (const auto& [first, then] : now.order_edges) {
      const digraph::edge made{now.order.find(first), now.order.find(then)};
      if (made.from == no_index || made.to == no_index) continue;
      now.edges.push_back(made);
      if (made.from >= made.to) now.result.sorted_ = false;
    }
    drop_repeated_edges(now);
    auto& counts = now.result.explicit_counts_;
    counts.resize(now.order.size());
    for (const digraph::edge& each : now.edges) ++counts[each.to];
    for (auto [count, producers] : ranges::views::zip(counts, now.result.producer_counts_))
      count -= producers;
  }

  /// Leaves the edges grouped by their ends, and each group in its order.
  static void drop_repeated_edges(frame& now) {
    const digraph all{now.order.size(), now.edges};
    now.edges.clear();
    std::ranges::fill(now.last_user, digraph::null_vertex());
    for (vertex to = 0; to < all.size(); ++to) {
      for (const vertex from : all.predecessors(to)) link(now, from, to);
    }
  }

  void add_effect_edges(frame& now) {
    // So far the edges are grouped by their ends.
    starts_.assign(1, 0);
    starts_.insert(starts_.end(), now.result.producer_counts_.begin(), now.result.producer_counts_.end());
    for (const auto [v, count] : ranges::views::enumerate(now.result.explicit_counts_))
      starts_[v + 1] += count;
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    if (!now.result.sorted_) follow_values(now);

    const auto conflicts = [&](vertex a, vertex b) {
      return effects_->conflicts(now.order[a], now.order[b]);
    };
    lanes_.start(now.order.size(), now.edges);
    for (const auto& [v, effects] : now.effectful) {
      for (auto e = starts_[v]; e < starts_[v + 1]; ++e) lanes_.note_edge(now.edges[e].from, v);
      if (effects == unknown_effects && lanes_.try_continue_chain(v)) continue;
      lanes_.add(v, effects, effects_->describe(now.order[v], effects).objects, conflicts);
    }
    if (lanes_.may_repeat()) drop_repeated_edges(now);
  }

  /// Puts the effectful ops in an order that the other edges allow.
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
  effect_model<Ir>* effects_ = nullptr;
  effect_edges lanes_;
  roomy_vector<frame> frames_;  // Closed ones are kept for their memory.
  std::uint32_t open_count_ = 0;
  frame* top_ = nullptr;  // The innermost open one.
  map_of<Ir, block, std::uint32_t> depth_of_;
  std::vector<std::uint32_t> starts_;
};

}  // namespace regraft::detail
