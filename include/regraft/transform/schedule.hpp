// Reorders the ops within blocks.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <regraft/analysis/arena.hpp>
#include <regraft/analysis/peak_memory.hpp>
#include <regraft/analysis/program_model.hpp>
#include <regraft/ir/detail/roomy_vector.hpp>
#include <regraft/transform/detail/line_up.hpp>
#include <regraft/transform/detail/schedule/list_orders.hpp>
#include <regraft/transform/detail/schedule/order_check.hpp>
#include <regraft/transform/motion.hpp>

namespace regraft {

/// A stable topological sort: what an op depends on is moved up before it. A valid order is unchanged.
struct topological_order {};

/// Of the ops that are ready, the one of highest `priority(op)` goes next. Ties keep their order.
template <std::move_constructible Priority>
struct priority_order {
  Priority priority;
};
template <std::move_constructible Priority>
priority_order(Priority) -> priority_order<Priority>;

struct memory_goal {
  /// Reorder a block only if that saves at least this many bytes.
  std::size_t min_gain = 0;
  /// Judge an order by the size of the arena that `plan_buffers` packs with these options, instead of by its
  /// peak. Each of the few candidate orders is packed with the full `effort`, which here defaults to 0.
  std::optional<arena_options> arena = std::nullopt;
  /// Count a block's arguments as buffers too, live from its start to their last use.
  bool count_arguments = false;
};

/// Lowers peak memory, as analysis/lifetimes.hpp measures it. `size_of(value)` gives a value's size. A block
/// that cannot be improved is unchanged.
template <std::move_constructible SizeOf>
struct low_memory_order {
  SizeOf size_of;
  memory_goal goal = {};
};
template <std::move_constructible SizeOf>
low_memory_order(SizeOf) -> low_memory_order<SizeOf>;
template <std::move_constructible SizeOf>
low_memory_order(SizeOf, memory_goal) -> low_memory_order<SizeOf>;

/// A random legal order. The same seed and input give the same order, with every standard library.
struct random_order {
  std::uint64_t seed = 0;
};

namespace detail {

template <class Order, class Ir>
concept orders_by_priority = requires(Order& order, op_t<Ir> op) {
  requires std::totally_ordered<std::remove_cvref_t<decltype(order.priority(op))>>;
};

template <class Order, class Ir>
concept orders_by_memory = value_measure<decltype(Order::size_of), Ir>;

}  // namespace detail

template <class Order, class Ir>
concept block_order = std::same_as<Order, topological_order> || std::same_as<Order, random_order> ||
                      detail::orders_by_priority<Order, Ir> || detail::orders_by_memory<Order, Ir>;

/// `policy(block, ops)` says whether the block should get this new order. It must not edit the IR.
template <class Policy, class Ir>
concept schedule_policy = std::predicate<Policy&, block_t<Ir>, std::span<const op_t<Ir>>>;

/// What scheduling did. No handle is invalidated.
template <names_handles Ir>
struct schedule_report {
  std::vector<block_t<Ir>> reordered;
  /// One dependence cycle from each block that has any; each op is followed by one that depends on it. Such a
  /// block is left unchanged. That is also a refusal, unless its region is unordered.
  std::vector<std::vector<op_t<Ir>>> cycles;
  std::vector<refusal_t<Ir>> refusals;
};

namespace detail {

/// An order for which no arena can be planned, as when the sizes overflow, gets the worst score.
inline std::size_t bytes_needed(const block_memory& memory, const vertex_list& order,
                                const memory_goal& goal) {
  if (!goal.arena) return memory.peak(order);
  const arena_options options{.alignment = goal.arena->alignment, .effort = goal.arena->effort.value_or(0)};
  const arena_plan plan = regraft::plan_buffers(memory.intervals(order), options);
  if (plan.error) return unlimited;
  return plan.arenas.empty() ? 0 : static_cast<std::size_t>(plan.arenas.front().size);
}

template <handle Op>
vertex_list order_for_goal(const dependence_graph<Op>& graph, const block_memory& memory,
                           const vertex_list& given, const memory_goal& goal) {
  const auto bytes_of = [&](const vertex_list& order) { return detail::bytes_needed(memory, order, goal); };
  const vertex_list best =
      detail::order_for_memory(graph, graph.first_movable(), graph.end_movable(), memory, given, bytes_of);
  return goal.min_gain <= 1 || bytes_of(given) - bytes_of(best) >= goal.min_gain ? best : given;
}

template <movable_ir Ir, block_order<Ir> Order, schedule_policy<Ir> Policy>
class scheduler {
  using view = view_t<Ir>;
  using op = op_t<view>;
  using block = block_t<view>;
  using vertex = digraph::vertex;
  using graph = dependence_graph_t<view>;

 public:
  scheduler(program_model<Ir>& model, Order& order, Policy& policy)
      : model_(model), ir_(model.ir()), order_(order), policy_(policy), buffers_(ir_, &model.storage()) {}

  schedule_report<Ir> run_nest(scope_t<Ir> scope) {
    for (const region_t<Ir> region : regraft::regions_of(ir_, scope)) reorder_nest(region);
    model_.ops_changed();
    return std::move(report_);
  }

  schedule_report<Ir> run_block(block b) {
    if constexpr (orders_by_memory<Order, view>) {
      walker<view>{ir_}.walk_block(b, buffers_);
      buffers_.measure_blocks_under(b, order_.size_of);
    }
    reorder(b, model_.dependences().graph(b));
    model_.ops_changed();
    return std::move(report_);
  }

 private:
  static constexpr bool only_sorts = std::same_as<Order, topological_order>;

  void reorder_nest(region_t<view> scope) {
    if (only_sorts && order_check<view>{ir_}.is_sorted(scope)) return;
    if constexpr (orders_by_memory<Order, view>) walker<view>{ir_}.walk_region(scope, buffers_);
    const auto visit = [&](block b, const graph& dependences) {
      if (is_free_to_reorder(b, dependences, scope)) reorder(b, dependences);
      if constexpr (orders_by_memory<Order, view>) {
        if (!buffers_.is_measured(b)) buffers_.measure(b, order_.size_of);
      }
    };
    model_.dependences().for_each_graph(scope, visit);
  }

  /// An op that restricts the contents of its region may also depend on their order. A block whose order is
  /// invalid is sorted even so.
  bool is_free_to_reorder(block b, const graph& dependences, region_t<view> scope) {
    if (only_sorts || !dependences.is_sorted()) return true;
    if (dependences.end_movable() - dependences.first_movable() < 2) return false;
    const region_t<view> region = ir_.parent_region(b);
    if (region == scope || ir_traits<view>::region_info(ir_, region).takes_ops) return true;
    report_.refusals.push_back({refusal_kind::region_takes_no_ops, ir_.parent_op(region)});
    return false;
  }

  void reorder(block b, const graph& dependences) {
    if (only_sorts && dependences.is_sorted()) return;
    // A sorted block has no cycle and its pinned ops are in place, so only the memory order needs this list.
    const bool needs_stable = orders_by_memory<Order, view> || !dependences.is_sorted();
    const vertex_order stable = needs_stable ? stable_order(dependences) : vertex_order{};
    if (!stable.cycle.empty()) return report_cycle(b, dependences, stable.cycle);
    if (!keeps_pinned_ops(dependences, stable.order)) return;
    const vertex_list order = choose(b, dependences, stable.order);
    if (std::ranges::is_sorted(order)) return note_peak(b, order);
    ops_.clear();
    for (const vertex v : order) ops_.push_back(dependences.op(v));
    if (!policy_(b, std::span<const op>{ops_})) {
      report_.refusals.push_back({refusal_kind::declined, ops_.front()});
      return;
    }
    detail::line_up<view>(ir_, ops_, {b, std::nullopt});
    report_.reordered.push_back(b);
    note_peak(b, order);
  }

  /// A caller's own type of order may have only `size_of`.
  [[nodiscard]] memory_goal goal() const {
    if constexpr (requires { memory_goal(order_.goal); }) {
      return order_.goal;
    } else {
      return {};
    }
  }

  /// Records the block's peak, which the enclosing op needs while it runs.
  void note_peak([[maybe_unused]] block b, [[maybe_unused]] const vertex_list& order) {
    if constexpr (orders_by_memory<Order, view>)
      buffers_.note_peak(b, chosen_for_, chosen_for_.memory.peak(order));
  }

  void report_cycle(block b, const graph& dependences, const vertex_list& cycle) {
    auto& members = report_.cycles.emplace_back();
    for (const vertex v : cycle) members.push_back(dependences.op(v));
    if (!ir_traits<view>::region_info(ir_, ir_.parent_region(b)).ordered) return;
    report_.refusals.push_back({refusal_kind::cycle, members.front(), members.back()});
  }

  bool keeps_pinned_ops(const graph& dependences, const vertex_list& order) {
    for (vertex v = 0; v < order.size(); ++v) {
      if (order[v] == v || (dependences.first_movable() <= v && v < dependences.end_movable())) continue;
      report_.refusals.push_back({refusal_kind::pinned, dependences.op(v)});
      return false;
    }
    return true;
  }

  vertex_list choose(block b, const graph& dependences, const vertex_list& stable) {
    const vertex first = dependences.first_movable();
    const vertex end = dependences.end_movable();
    if constexpr (only_sorts) {
      return stable;
    } else if constexpr (std::same_as<Order, random_order>) {
      return list_order(dependences, first, end, at_random{order_.seed});
    } else if constexpr (orders_by_memory<Order, view>) {
      chosen_for_ = buffers_.read(b, dependences.ops(), order_.size_of, goal().count_arguments);
      return detail::order_for_goal(dependences, chosen_for_.memory, stable, goal());
    } else {
      std::vector<std::remove_cvref_t<decltype(order_.priority(op{}))>> priorities;
      priorities.reserve(dependences.size());
      for (const op o : dependences.ops()) priorities.push_back(order_.priority(o));
      return list_order(dependences, first, end, by_priority{priorities});
    }
  }

  program_model<Ir>& model_;
  view& ir_;
  Order& order_;
  Policy& policy_;
  buffer_reader<view> buffers_;
  block_buffers<view> chosen_for_;
  roomy_vector<op> ops_;
  schedule_report<Ir> report_;
};

}  // namespace detail

/// Reorders every block under `scope`. It respects dependences, and leaves prologues and terminators in
/// place.
///
/// A nested region that accepts no new ops is reordered only if its order is invalid. For n ops and operands,
/// at any depth, the topological and random orders take O(n), and the others O(n log n).
template <movable_ir Ir, block_order<Ir> Order = topological_order,
          schedule_policy<Ir> Policy = always_profitable>
schedule_report<Ir> schedule(Ir& ir, scope_t<Ir> scope = whole_program, Order order = {},
                             Policy policy = {}) {
  program_model<Ir> model{ir};
  return detail::scheduler<Ir, Order, Policy>{model, order, policy}.run_nest(scope);
}

/// The same, reusing the analyses of `model`. Its control-flow analyses stay valid.
template <movable_ir Ir, block_order<Ir> Order = topological_order,
          schedule_policy<Ir> Policy = always_profitable>
schedule_report<Ir> schedule(program_model<Ir>& model, scope_t<Ir> scope = whole_program, Order order = {},
                             Policy policy = {}) {
  return detail::scheduler<Ir, Order, Policy>{model, order, policy}.run_nest(scope);
}

/// The same for one block, and not for the blocks inside its ops.
template <movable_ir Ir, block_order<Ir> Order = topological_order,
          schedule_policy<Ir> Policy = always_profitable>
schedule_report<Ir> schedule_block(Ir& ir, block_t<Ir> block, Order order = {}, Policy policy = {}) {
  program_model<Ir> model{ir};
  return detail::scheduler<Ir, Order, Policy>{model, order, policy}.run_block(block);
}

template <movable_ir Ir, block_order<Ir> Order = topological_order,
          schedule_policy<Ir> Policy = always_profitable>
schedule_report<Ir> schedule_block(program_model<Ir>& model, block_t<Ir> block, Order order = {},
                                   Policy policy = {}) {
  return detail::scheduler<Ir, Order, Policy>{model, order, policy}.run_block(block);
}

}  // namespace regraft
