// Adds to and erases from one list of operands, results or arguments.
//
// Segment sizes, attribute lists and control tokens are updated too. The lists that pass values to this one,
// or take them from it, are not: for those see edit_loops.hpp and edit_signatures.hpp.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <regraft/ir/view.hpp>
#include <regraft/transform/detail/list_edits.hpp>

namespace regraft {

namespace detail {

template <list_editable_ir Ir>
edit_report<Ir> edit_one_list(view_t<Ir>& view, list_edit<view_t<Ir>> edit) {
  const auto subject = detail::subject_of(view, edit);
  edit_set<view_t<Ir>> whole{view};
  whole.edits.push_back(std::move(edit));
  if (const auto why = whole.check(subject)) return detail::refused<Ir>(*why);
  whole.make_all();
  edit_report<Ir> report;
  if (subject) report.op = whole.current(*subject);
  return report;
}

/// The last index at which the adapter allows a new entry. That is not the end in an IR whose lists end in
/// tokens.
template <navigable_ir Ir>
std::size_t last_free_place(Ir& ir, list_kind kind, op_t<Ir> op, std::size_t size, value_t<Ir> value) {
  list_edit<Ir> edit{.kind = kind, .op = op, .slots = detail::slots_with<Ir>(size, size, value)};
  for (std::size_t place = size + 1; place-- > 0;) {
    if (detail::host_allows(ir, edit)) return place;
    if (place > 0) std::swap(edit.slots[place], edit.slots[place - 1]);
  }
  return size;
}

/// A function's parameters are part of its signature.
template <navigable_ir Ir>
std::optional<refusal_t<Ir>> refuse_parameters(Ir& ir, block_t<Ir> block) {
  const region_t<Ir> region = ir.parent_region(block);
  if (!ir_traits<Ir>::region_info(ir, region).is_function || regraft::entry_block(ir, region) != block) {
    return std::nullopt;
  }
  return refusal_t<Ir>{refusal_kind::signature_mismatch, ir.parent_op(region)};
}

}  // namespace detail

/// Erases the operands whose bit is set. The mask must have a bit for each operand.
template <list_editable_ir Ir>
edit_report<Ir> erase_operands_by_mask(Ir& ir, op_t<Ir> op, const std::vector<bool>& mask) {
  if (mask.size() != detail::count(ir.operands(op)))
    return detail::refused<Ir>({refusal_kind::wrong_length, op});
  scoped_view<Ir> view{ir};
  auto slots = detail::slots_where<Ir>(mask.size(), [&](std::size_t index) { return !mask[index]; });
  return detail::edit_one_list<Ir>(
      *view, {.kind = detail::list_kind::operands, .op = op, .slots = std::move(slots)});
}

/// Erases the operands at `indices`, which may repeat and come in any order.
template <list_editable_ir Ir>
edit_report<Ir> erase_operands(Ir& ir, op_t<Ir> op, std::span<const std::size_t> indices) {
  std::vector<bool> mask(detail::count(ir.operands(op)));
  if (const auto stray = detail::mark_indices(indices, mask)) {
    return detail::refused<Ir>({refusal_kind::index_out_of_range, op, std::nullopt, stray});
  }
  return regraft::erase_operands_by_mask(ir, op, mask);
}

/// Adds a result of the same type as `like`, as late in the list as the adapter allows, and reports it in
/// `added`.
template <list_editable_ir Ir>
edit_report<Ir> add_result(Ir& ir, op_t<Ir> op, value_t<Ir> like) {
  scoped_view<Ir> view{ir};
  const std::size_t size = detail::count(ir.results(op));
  const std::size_t place = detail::last_free_place(*view, detail::list_kind::results, op, size, like);
  auto report = detail::edit_one_list<Ir>(
      *view,
      {.kind = detail::list_kind::results, .op = op, .slots = detail::slots_with<Ir>(size, place, like)});
  if (report.op) report.added.push_back(detail::element_at<value_t<Ir>>(ir.results(*report.op), place));
  return report;
}

/// Erases a result that is not in use.
template <list_editable_ir Ir>
edit_report<Ir> erase_result(Ir& ir, op_t<Ir> op, std::size_t index) {
  const std::size_t size = detail::count(ir.results(op));
  if (index >= size) return detail::refused<Ir>({refusal_kind::index_out_of_range, op, std::nullopt, index});
  scoped_view<Ir> view{ir};
  auto slots = detail::slots_where<Ir>(size, [&](std::size_t other) { return other != index; });
  return detail::edit_one_list<Ir>(*view,
                                   {.kind = detail::list_kind::results, .op = op, .slots = std::move(slots)});
}

/// Adds an argument of the same type as `like`, after the other data arguments. Some IRs pair each argument
/// with a control token, its *companion*. The report's `added` holds the argument, and then its companion if
/// it has one.
template <list_editable_ir Ir>
edit_report<Ir> add_argument(Ir& ir, block_t<Ir> block, value_t<Ir> like) {
  scoped_view<Ir> view{ir};
  if (const auto why = detail::refuse_parameters(*view, block)) return detail::refused<Ir>(*why);
  const std::size_t size = detail::primary_arguments(ir, block).size();
  auto report = detail::edit_one_list<Ir>(*view, {.kind = detail::list_kind::arguments,
                                                  .block = block,
                                                  .slots = detail::slots_with<Ir>(size, size, like)});
  if (!report.refusals.empty()) return report;
  const auto arguments = regraft::to_vector<value_t<Ir>>(ir.arguments(block));
  const std::size_t index = detail::primary_arguments(ir, block).back();
  report.added.push_back(arguments[index]);
  if (const auto other = ir_traits<Ir>::companion(ir, block, index))
    report.added.push_back(arguments[*other]);
  return report;
}

/// Erases an argument and its companion; neither may be in use. `index` does not count companions.
template <list_editable_ir Ir>
edit_report<Ir> erase_argument(Ir& ir, block_t<Ir> block, std::size_t index) {
  scoped_view<Ir> view{ir};
  if (const auto why = detail::refuse_parameters(*view, block)) return detail::refused<Ir>(*why);
  const std::size_t size = detail::primary_arguments(ir, block).size();
  if (index >= size) {
    const auto owner = (*view).parent_op((*view).parent_region(block));
    return detail::refused<Ir>({refusal_kind::index_out_of_range, owner, std::nullopt, index});
  }
  auto slots = detail::slots_where<Ir>(size, [&](std::size_t other) { return other != index; });
  return detail::edit_one_list<Ir>(
      *view, {.kind = detail::list_kind::arguments, .block = block, .slots = std::move(slots)});
}

}  // namespace regraft
