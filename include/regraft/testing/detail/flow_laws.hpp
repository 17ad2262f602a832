// Checks the laws on links, calls and the sameness of ops. Nothing here edits.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include <regraft/ir/equivalence.hpp>
#include <regraft/testing/detail/snapshot.hpp>

namespace regraft::testing::detail {

/// The value at a use. Empty if the sample has no such use.
template <readable_ir Ir>
std::optional<value_t<Ir>> held_at(const snapshot<Ir>& all, const use_t<Ir>& site) {
  if (site.op ? !all.ops.contains(*site.op) : !all.blocks.contains(site.block)) return std::nullopt;
  const auto& list = site.op ? all.ops.find(*site.op)->operands : all.blocks.find(site.block)->outputs;
  return site.index < list.size() ? std::optional{list[site.index]} : std::nullopt;
}

/// The block that this use ends, if it is an output or an operand of a terminator. The use must exist.
template <readable_ir Ir>
std::optional<block_t<Ir>> block_ended(Ir& ir, const snapshot<Ir>& all, const use_t<Ir>& site) {
  if (!site.op) return site.block;
  if (!ir_traits<Ir>::is_terminator(ir, *site.op)) return std::nullopt;
  return all.ops.find(*site.op)->parent;
}

template <readable_ir Ir>
std::vector<link_t<Ir>> links_of_block(Ir& ir, block_t<Ir> b) {
  std::vector<link_t<Ir>> links;
  ir_traits<Ir>::branch_links(ir, b, links);
  return links;
}

template <flow_ir Ir>
void check_branch_links(verdict<Ir>& judge, Ir& ir, const snapshot<Ir>& all, block_t<Ir> b) {
  const auto& entry = *all.blocks.find(b);
  const auto last = entry.ops.empty() ? all.op_near(b) : entry.ops.back();
  const auto expect = [&](bool holds, std::string_view seen) {
    return judge.expect(holds, law::links_fit, "branch_links", last, seen);
  };
  std::vector<std::size_t> links_from(entry.outputs.size());
  for (const link_t<Ir>& link : detail::links_of_block(ir, b)) {
    const auto* to = all.values.find(link.to);
    if (!expect(detail::held_at(all, link.from) && detail::block_ended(ir, all, link.from) == b,
                "it starts at no output of the block, nor operand of its terminator") ||
        !expect(to != nullptr && !to->producer && std::ranges::count(entry.successors, to->home) != 0,
                "it ends at no argument of a successor")) {
      return;
    }
    if (!link.from.op) ++links_from[link.from.index];
  }
  // Beside a terminator, outputs are the inputs of phis. They are counted through all successors, not from
  // zero for each.
  if (links_from.empty() || entry.ops.empty() || !ir_traits<Ir>::is_terminator(ir, *last)) return;
  const auto [fewest, most] = std::ranges::minmax(links_from);
  if (most > 1) expect(fewest > 0, "one output feeds several arguments, and another none");
}

template <flow_ir Ir>
void check_region_links(verdict<Ir>& judge, Ir& ir, const snapshot<Ir>& all, op_t<Ir> o) {
  const auto region_of = [&](block_t<Ir> b) { return all.regions.find(all.blocks.find(b)->parent); };
  const auto starts_here = [&](const use_t<Ir>& from) {
    if (!detail::held_at(all, from)) return false;
    const auto ended = detail::block_ended(ir, all, from);
    return from.op == o || (ended && region_of(*ended)->parent == o);
  };
  const auto ends_here = [&](value_t<Ir> v) {
    const auto* to = all.values.find(v);
    if (to == nullptr || to->producer) return to != nullptr && to->producer == o;
    return region_of(to->home)->parent == o && region_of(to->home)->blocks.front() == to->home;
  };
  std::vector<link_t<Ir>> links;
  ir_traits<Ir>::region_links(ir, o, links);
  for (const link_t<Ir>& link : links) {
    judge.expect(starts_here(link.from), law::links_fit, "region_links", o,
                 "it starts at no operand of the op, nor at the end of one of its blocks");
    judge.expect(ends_here(link.to), law::links_fit, "region_links", o,
                 "it ends at no result of the op, nor entry argument of one of its regions");
  }
}

template <flow_ir Ir>
void check_links(verdict<Ir>& judge, Ir& ir, const snapshot<Ir>& all) {
  for (const auto b : all.blocks.keys().keys()) {
    if (!all.blocks.find(b)->successors.empty()) detail::check_branch_links(judge, ir, all, b);
  }
  for (const auto o : all.ops.keys().keys()) {
    if (!all.ops.find(o)->regions.empty()) detail::check_region_links(judge, ir, all, o);
  }
}

template <call_ir Ir>
void check_call(verdict<Ir>& judge, Ir& ir, const snapshot<Ir>& all, op_t<Ir> o,
                const call_site_t<Ir>& site) {
  const auto expect = [&](bool holds, std::string_view member, std::string_view seen) {
    return judge.expect(holds, law::calls_fit, member, o, seen);
  };
  const std::size_t operands = all.ops.find(o)->operands.size();
  const auto* callee = all.regions.find(site.callee);  // It need not be under the roots.
  if (!expect(site.first_argument <= operands && site.argument_count <= operands - site.first_argument,
              "call_of", "the arguments are not all operands") ||
      callee == nullptr || !expect(!callee->blocks.empty(), "call_of", "the callee is a declaration")) {
    return;
  }
  expect(ir_traits<Ir>::region_info(ir, site.callee).is_function, "region_info",
         "`is_function` is false of a callee");
  // The counts may differ, but a count of zero here suggests that the adapter forgot to set it.
  const std::size_t parameters = all.blocks.find(callee->blocks.front())->arguments.size();
  expect(site.argument_count != 0 || parameters == 0 || operands - site.first_argument < parameters,
         "call_of", "`argument_count` is zero, though the op has an operand for each parameter");
}

/// One op may end a function without returning, as a throw does. But if the sample has no yield at all, an op
/// that ends a function with an operand for each result is a return that the adapter did not describe.
template <call_ir Ir>
void check_returns(verdict<Ir>& judge, Ir& ir, const snapshot<Ir>& all) {
  using traits = ir_traits<Ir>;
  const bool yields =
      std::ranges::any_of(all.ops.keys().keys(), [&](op_t<Ir> o) { return traits::is_yield(ir, o); });
  for (const auto b : all.blocks.keys().keys()) {
    const auto& entry = *all.blocks.find(b);
    if (entry.ops.empty() || !entry.successors.empty() || !entry.outputs.empty() ||
        !traits::region_info(ir, entry.parent).is_function) {
      continue;
    }
    const auto last = entry.ops.back();
    const std::size_t results = ir.result_count(entry.parent);
    if (results == 0 || all.ops.find(last)->operands.size() != results) continue;
    judge.expect(yields, law::calls_fit, traits::is_terminator(ir, last) ? "is_yield" : "is_terminator", last,
                 "no op of the sample returns");
  }
}

template <call_ir Ir>
void check_calls(verdict<Ir>& judge, Ir& ir, const snapshot<Ir>& all) {
  for (const auto o : all.ops.keys().keys()) {
    if (const auto site = ir.call_of(o)) detail::check_call(judge, ir, all, o, *site);
  }
  detail::check_returns(judge, ir, all);
}

/// Compares each op with the first of each name.
template <mergeable_ir Ir>
void check_sameness(verdict<Ir>& judge, Ir& ir, const snapshot<Ir>& all) {
  using traits = ir_traits<Ir>;
  std::vector<op_t<Ir>> firsts;
  for (const auto o : all.ops.keys().keys()) {
    if (ir.call_of(o)) continue;
    bool is_first = true;
    for (const auto other : firsts) {
      const bool same_name = traits::op_name(ir, o) == traits::op_name(ir, other);
      is_first = is_first && !same_name;
      if (!traits::same_operation(ir, o, other)) continue;
      judge.expect(same_name, law::sameness_holds, "same_operation", o, "it equals an op of another name");
      judge.expect(traits::operation_hash(ir, o) == traits::operation_hash(ir, other), law::sameness_holds,
                   "operation_hash", o, "equal ops have different hashes");
      judge.expect(traits::exact_hash(ir, o) == traits::exact_hash(ir, other), law::sameness_holds,
                   "exact_hash", o, "equal ops have different hashes");
    }
    if (is_first) firsts.push_back(o);
  }
}

}  // namespace regraft::testing::detail
