// Sparse data-flow analysis. Propagates the facts of any lattice to a fixed point: through ops by a policy (a
// transfer function), and through regions, branches and calls along the adapter's value-flow links.
//
// `facts` holds the start values on entry, and the fixed point on success. After an error it is unchanged.
// Each function takes time in the size of the code that it covers, times the height of the lattice.
#pragma once

#include <boost/container/vector.hpp>
#include <cstddef>
#include <span>

#include <regraft/analysis/detail/value_flow/flow_reader.hpp>
#include <regraft/analysis/detail/value_flow/solver.hpp>
#include <regraft/ir/view.hpp>

namespace regraft {

/// Propagates from results to operands, and from arguments and results to the uses linked to them.
///
/// If the lattice has a `top`, it goes to the operands of each op that the policy declines, and to all that
/// is handed to unknown code. If it has none, a declined op that makes a value above bottom is an error.
template <readable_ir Ir, lattice Lattice, flow_policy<op_t<Ir>, fact_t<Lattice>> Policy>
[[nodiscard]] propagation_report<Ir, fact_t<Lattice>> propagate_backward(
    Ir& ir, scope_t<Ir> scope, const Lattice& order, const Policy& policy,
    fact_map_t<Ir, fact_t<Lattice>>& facts, const propagation_options& options = {}) {
  const auto graph = detail::read_flow(ir, scope);
  return detail::solver<detail::direction::backward, Ir, Lattice, Policy>{graph, order, policy, options}.run(
      facts, graph.site_count());
}

/// Propagates from operands to results, and from uses to the arguments and results linked to them.
///
/// `top` goes to what a declined op makes. It also goes to each value that may come from unknown code or from
/// outside the scope, unless that has a start value. An operand that nothing has reached yet is bottom.
template <readable_ir Ir, bounded_lattice Lattice, flow_policy<op_t<Ir>, fact_t<Lattice>> Policy>
[[nodiscard]] propagation_report<Ir, fact_t<Lattice>> propagate_forward(
    Ir& ir, scope_t<Ir> scope, const Lattice& order, const Policy& policy,
    fact_map_t<Ir, fact_t<Lattice>>& facts, const propagation_options& options = {}) {
  const auto graph = detail::read_flow(ir, scope);
  return detail::solver<detail::direction::forward, Ir, Lattice, Policy>{graph, order, policy, options}.run(
      facts, graph.site_count());
}

/// Propagates backwards through the ops in `roots`, and then through each producer that `filter` accepts and
/// whose result gains a fact.
///
/// It follows no links. If the filter accepts nothing, it covers exactly the roots. They may be in any order,
/// but program order is quickest.
template <readable_ir Ir, op_predicate<Ir> Filter, lattice Lattice,
          flow_policy<op_t<Ir>, fact_t<Lattice>> Policy>
[[nodiscard]] propagation_report<Ir, fact_t<Lattice>> propagate_from(
    Ir& ir, std::span<const op_t<Ir>> roots, Filter filter, const Lattice& order, const Policy& policy,
    fact_map_t<Ir, fact_t<Lattice>>& facts, const propagation_options& options = {}) {
  scoped_view<Ir> view{ir};
  detail::flow_graph<Ir> graph;
  set_of<Ir, op_t<Ir>> seen;
  for (const op_t<Ir> root : roots) {
    if (seen.insert(root).second) graph.add_op(ir, root, no_index);
  }
  const detail::id root_count = graph.site_count();
  for (detail::id v = 0; v < graph.value_count(); ++v) {
    if (graph.value(v).ambient || graph.value(v).defined) continue;
    const auto producer = (*view).defining_op(graph.handle_of(v));
    if (producer && seen.insert(*producer).second && filter(*producer)) {
      graph.add_op(ir, *producer, no_index);
    }
  }
  return detail::solver<detail::direction::backward, Ir, Lattice, Policy>{graph, order, policy, options}.run(
      facts, root_count);
}

/// Whether a backward policy accepts the op, given the facts that its results have so far.
template <readable_ir Ir, std::regular Fact, flow_policy<op_t<Ir>, Fact> Policy>
bool accepts(Ir& ir, op_t<Ir> op, const Policy& policy,
             const fact_map<value_t<Ir>, hash_t<Ir, value_t<Ir>>, Fact>& facts) {
  boost::container::vector<Fact> known;
  detail::for_each_made(ir, op, [&](value_t<Ir> v, bool /*is_result*/) { known.push_back(facts.at(v)); });
  boost::container::vector<Fact> derived(detail::count(ir.operands(op)));
  return policy(op, std::span<const Fact>{known.data(), known.size()},
                std::span<Fact>{derived.data(), derived.size()});
}

}  // namespace regraft
