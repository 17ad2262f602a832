// Checks the laws on editing lists: of a function with its call, and of a block with its predecessors.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/ir/signatures.hpp>
#include <regraft/testing/detail/editor.hpp>
#include <regraft/testing/detail/flow_laws.hpp>

namespace regraft::testing::detail {

/// An edit of one list, with the values that it should then hold.
template <names_handles Ir>
struct planned_list {
  std::vector<slot_t<Ir>> slots;
  std::vector<value_t<Ir>> expected;

  void keep(const std::vector<value_t<Ir>>& old, std::size_t index) {
    slots.push_back(slot_t<Ir>::kept(index));
    expected.push_back(old[index]);
  }
  void keep_range(const std::vector<value_t<Ir>>& old, std::size_t from, std::size_t to) {
    for (std::size_t index = from; index < to; ++index) keep(old, index);
  }
  /// Reverses that part of the list, and adds one entry after it.
  void reverse_and_add(const std::vector<value_t<Ir>>& old, std::size_t from, std::size_t to,
                       value_t<Ir> added) {
    for (std::size_t index = to; index > from; --index) keep(old, index - 1);
    slots.push_back(slot_t<Ir>::added(added));
    expected.push_back(added);
  }
  [[nodiscard]] slots_t<Ir> span() const { return {slots.data(), slots.size()}; }
};

/// A function that the kit made, and its only call. The host may replace either.
template <names_handles Ir>
struct called_function {
  region_t<Ir> function;
  op_t<Ir> call;
};

template <signature_ir Ir>
bool still_calls(checked_editor<Ir>& edit, const called_function<Ir>& made) {
  const bool there = edit.all.ops.contains(made.call) && edit.all.regions.contains(made.function);
  const auto site = there ? edit.ir.call_of(made.call) : std::nullopt;
  return edit.judge.expect(site && site->callee == made.function, law::lists_follow_slots, "edit_signature",
                           there ? std::optional{made.call} : std::nullopt,
                           "the call no longer names the function");
}

/// Reverses the parameters and adds one.
template <signature_ir Ir>
bool try_parameters(checked_editor<Ir>& edit, called_function<Ir>& made) {
  Ir& ir = edit.ir;
  const call_site_t<Ir> site = *ir.call_of(made.call);
  const auto old_operands = edit.all.ops.find(made.call)->operands;
  const auto entry = edit.all.regions.find(made.function)->blocks.front();
  const auto old_parameters = edit.all.blocks.find(entry)->arguments;
  if (site.argument_count != old_parameters.size() || old_parameters.empty()) return true;

  const std::size_t end = site.first_argument + site.argument_count;
  const value_t<Ir> added = old_operands[site.first_argument];
  planned_list<Ir> operands;
  operands.keep_range(old_operands, 0, site.first_argument);
  operands.reverse_and_add(old_operands, site.first_argument, end, added);
  operands.keep_range(old_operands, end, old_operands.size());
  planned_list<Ir> parameters;
  parameters.reverse_and_add(old_parameters, 0, old_parameters.size(), added);
  planned_list<Ir> results;
  for (std::size_t i = 0; i < ir.result_count(made.function); ++i)
    results.slots.push_back(slot_t<Ir>::kept(i));
  if (!ir.can_edit_operands(made.call, operands.span()) ||
      !ir.can_edit_signature(made.function, parameters.span(), results.span())) {
    return true;
  }

  // The parameters may get new handles, so each is identified by its uses.
  std::vector<std::vector<use_t<Ir>>> parameter_uses(parameters.slots.size());
  for (std::size_t i = 0; i < old_parameters.size(); ++i) {
    parameter_uses[i] = edit.all.values.find(parameters.expected[i])->uses;
  }
  made.call = ir.edit_operands(made.call, operands.span());
  made.function = ir.edit_signature(made.function, parameters.span(), results.span());
  if (!edit.reread("edit_signature") || !detail::still_calls(edit, made)) return false;
  // Only the arguments are compared: another operand may be the function, which the host may have replaced.
  const auto& passed = edit.all.ops.find(made.call)->operands;
  bool passes = passed.size() == operands.expected.size();
  for (std::size_t i = site.first_argument; passes && i <= end; ++i)
    passes = passed[i] == operands.expected[i];
  const auto& taken = edit.all.blocks.find(edit.all.regions.find(made.function)->blocks.front())->arguments;
  bool takes = taken.size() == parameters.slots.size() && ir_traits<Ir>::same_type(ir, taken.back(), added);
  for (std::size_t i = 0; takes && i < taken.size(); ++i) {
    takes = std::ranges::is_permutation(edit.all.values.find(taken[i])->uses, parameter_uses[i]);
  }
  return edit.judge.expect(passes, law::lists_follow_slots, "edit_operands", made.call,
                           "the call has other operands") &&
         edit.judge.expect(takes, law::lists_follow_slots, "edit_signature", made.call,
                           "the function has other parameters");
}

/// Erases every result.
template <signature_ir Ir>
bool try_results(checked_editor<Ir>& edit, called_function<Ir>& made) {
  Ir& ir = edit.ir;
  const auto body = edit.all.regions.find(made.function)->blocks.front();
  const auto& entry = *edit.all.blocks.find(body);
  std::optional<op_t<Ir>> exit;
  if (ir_traits<Ir>::is_return(ir, entry.ops.back())) exit = entry.ops.back();
  planned_list<Ir> parameters;
  parameters.keep_range(entry.arguments, 0, entry.arguments.size());
  const slots_t<Ir> none;
  if ((exit ? !ir.can_edit_operands(*exit, none) : entry.outputs.empty()) ||
      !ir.can_edit_results(made.call, none) ||
      !ir.can_edit_signature(made.function, parameters.span(), none)) {
    return true;
  }

  if (exit) {
    exit = ir.edit_operands(*exit, none);
  } else if constexpr (has_outputs<Ir>) {
    ir.edit_outputs(body, none);
  }
  made.call = ir.edit_results(made.call, none);
  const auto expect = [&](bool holds, std::string_view member, std::string_view seen) {
    return edit.judge.expect(holds, law::lists_follow_slots, member, made.call, seen);
  };
  // Read at once, as the `indexed` view does: the call's results must change before the signature does.
  if (!expect(detail::is_empty(ir.results(made.call)), "edit_results", "the call still has results"))
    return false;
  made.function = ir.edit_signature(made.function, parameters.span(), none);
  return edit.reread("edit_signature") && detail::still_calls(edit, made) &&
         expect(ir.result_count(made.function) == 0, "edit_signature", "the function still has results") &&
         expect(
             exit ? detail::is_empty(ir.operands(*exit)) : detail::is_empty(ir_traits<Ir>::outputs(ir, body)),
             exit ? "edit_operands" : "edit_outputs", "a value is still returned");
}

/// The edit that one predecessor needs when a block's argument is erased.
template <names_handles Ir>
struct edge_edit {
  use_t<Ir> list;
  block_t<Ir> source;
  planned_list<Ir> rest;
  /// Each value that goes to another argument, with that argument.
  std::vector<std::pair<value_t<Ir>, value_t<Ir>>> carried;
};

/// Empty unless the uses that feed the argument are in one list, feed nothing else, and may be erased.
template <list_editable_ir Ir>
std::optional<edge_edit<Ir>> plan_edge(checked_editor<Ir>& edit, block_t<Ir> source, value_t<Ir> argument) {
  const auto links = detail::links_of_block(edit.ir, source);
  const auto feeding = std::ranges::find(links, argument, &link_t<Ir>::to);
  if (feeding == links.end()) return std::nullopt;
  edge_edit<Ir> edge{feeding->from, source, {}, {}};
  const auto& old =
      edge.list.op ? edit.all.ops.find(*edge.list.op)->operands : edit.all.blocks.find(source)->outputs;
  std::vector<bool> goes(old.size());
  for (const auto& link : links) {
    if (link.from.op != edge.list.op) return std::nullopt;
    if (link.to == argument) goes[link.from.index] = true;
  }
  for (const auto& link : links) {
    if (link.to == argument) continue;
    if (goes[link.from.index]) return std::nullopt;
    edge.carried.emplace_back(old[link.from.index], link.to);
  }
  for (std::size_t index = 0; index < old.size(); ++index) {
    if (!goes[index]) edge.rest.keep(old, index);
  }
  if (edge.list.op && !edit.ir.can_edit_operands(*edge.list.op, edge.rest.span())) return std::nullopt;
  return edge;
}

/// Erases an unused argument of a block that is not an entry, with all that feeds it. False if it cannot go.
template <list_editable_ir Ir>
bool try_argument(checked_editor<Ir>& edit, block_t<Ir> b, std::size_t index) {
  const auto old = edit.all.blocks.find(b)->arguments;
  planned_list<Ir> rest;
  rest.keep_range(old, 0, index);
  rest.keep_range(old, index + 1, old.size());
  std::vector<edge_edit<Ir>> edges;
  for (const auto source : edit.all.blocks.keys().keys()) {
    if (std::ranges::count(edit.all.blocks.find(source)->successors, b) == 0) continue;
    auto edge = detail::plan_edge(edit, source, old[index]);
    if (!edge) return false;
    edges.push_back(std::move(*edge));
  }
  if (edges.empty() || !edit.ir.can_edit_arguments(b, rest.span())) return false;

  for (const auto& edge : edges) {
    if (edge.list.op) {
      edit.ir.edit_operands(*edge.list.op, edge.rest.span());
    } else if constexpr (has_outputs<Ir>) {
      edit.ir.edit_outputs(edge.source, edge.rest.span());
    }
  }
  edit.ir.edit_arguments(b, rest.span());
  if (!edit.reread("edit_arguments")) return true;
  edit.judge.expect(edit.all.blocks.find(b)->arguments == rest.expected, law::lists_follow_slots,
                    "edit_arguments", edit.all.op_near(b), "the block has other arguments");
  for (const auto& edge : edges) {
    if (!edit.judge.clean()) break;
    const auto links = detail::links_of_block(edit.ir, edge.source);
    const auto carries = [&](const link_t<Ir>& link, const auto& pair) {
      return detail::held_at(edit.all, link.from) == pair.first && link.to == pair.second;
    };
    const auto is_carried = [&](const auto& pair) {
      return std::ranges::any_of(links, [&](const link_t<Ir>& link) { return carries(link, pair); });
    };
    edit.judge.expect(links.size() == edge.carried.size() && std::ranges::all_of(edge.carried, is_carried),
                      law::lists_follow_slots, edge.list.op ? "edit_operands" : "edit_outputs",
                      edit.all.op_near(edge.source), "the other arguments no longer get what they did");
  }
  return true;
}

/// Erases one unused argument from each of up to `limit` blocks.
template <list_editable_ir Ir>
void try_unused_arguments(checked_editor<Ir>& edit, std::size_t limit) {
  for (const auto b : regraft::to_vector<block_t<Ir>>(edit.all.blocks.keys().keys())) {
    if (limit == 0 || !edit.judge.clean()) return;
    const auto& entry = *edit.all.blocks.find(b);
    bool suits = edit.all.regions.find(entry.parent)->blocks.front() != b;
    std::optional<std::size_t> unused;
    for (std::size_t index = entry.arguments.size(); index-- > 0;) {
      suits = suits && !ir_traits<Ir>::companion(edit.ir, b, index);
      if (edit.all.values.find(entry.arguments[index])->uses.empty()) unused = index;
    }
    if (suits && unused && detail::try_argument(edit, b, *unused)) --limit;
  }
}

}  // namespace regraft::testing::detail
