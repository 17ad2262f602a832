// Checks the laws on making functions, calls and wrappers, and on adding inputs to a region op.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <regraft/testing/detail/editing_laws.hpp>

namespace regraft::testing::detail {

/// Whether each value is an operand of one of the ops, or an output of the block if one is given.
template <readable_ir Ir>
bool all_are_used(const snapshot<Ir>& all, const std::vector<value_t<Ir>>& values,
                  const std::vector<op_t<Ir>>& users, std::optional<block_t<Ir>> outputs_of = std::nullopt) {
  const auto counts = [&](const use_t<Ir>& site) {
    return site.op ? std::ranges::count(users, *site.op) != 0 : site.block == outputs_of;
  };
  return std::ranges::all_of(
      values, [&](value_t<Ir> v) { return std::ranges::any_of(all.values.find(v)->uses, counts); });
}

template <readable_ir Ir>
bool have_same_types(Ir& ir, const std::vector<value_t<Ir>>& left, const std::vector<value_t<Ir>>& right) {
  return std::ranges::equal(left, right,
                            [&](value_t<Ir> a, value_t<Ir> b) { return ir_traits<Ir>::same_type(ir, a, b); });
}

/// Whether the region is there, and is one block with no ops and with arguments like these.
template <readable_ir Ir>
bool is_empty_body(Ir& ir, const snapshot<Ir>& all, region_t<Ir> body, const std::vector<value_t<Ir>>& like) {
  const auto* entry = all.regions.find(body);
  if (entry == nullptr || entry->blocks.size() != 1) return false;
  const auto& only = *all.blocks.find(entry->blocks.front());
  return only.ops.empty() && detail::have_same_types(ir, only.arguments, like);
}

/// Places the ops that end a block, and checks that they, or the block, hand the values on.
template <rewritable_ir Ir>
bool try_ending(checked_editor<Ir>& edit, block_t<Ir> b, const std::vector<op_t<Ir>>& ending,
                const std::vector<value_t<Ir>>& values, law kept, std::string_view member) {
  detail::assign(edit.all.blocks.find(b)->outputs, ir_traits<Ir>::outputs(edit.ir, b));
  return edit.place(ending, {b, std::nullopt}, kept, member) &&
         edit.judge.expect(detail::all_are_used(edit.all, values, ending, b), kept, member,
                           edit.all.op_near(b), "a value is not handed on");
}

/// Whether the op has operands and results, no regions, and no reason to stay out of a function of its own.
template <outlinable_ir Ir>
bool is_outlinable(checked_editor<Ir>& edit, op_t<Ir> o) {
  using traits = ir_traits<Ir>;
  const auto& entry = *edit.all.ops.find(o);
  bool has_input = false;
  bool passes = true;
  regraft::for_each_operand(edit.ir, o, [&](value_t<Ir> v, const use_t<Ir>& site) {
    has_input = true;
    passes = passes && edit.ir.can_pass(v, crossing::in) &&
             traits::accepts_passed(edit.ir, o, site.index, crossing::in);
  });
  const auto returnable = [&](value_t<Ir> v) {
    return edit.all.values.contains(v) && edit.ir.can_pass(v, crossing::out);
  };
  return has_input && passes && !entry.results.empty() && std::ranges::all_of(entry.results, returnable) &&
         entry.regions.empty() && detail::is_copyable(edit, o) && edit.ir.can_outline(o) &&
         !traits::is_frame_bound(edit.ir, o) && traits::can_call_from(edit.ir, entry.parent);
}

/// Fills a new function with a copy of the op.
template <outlinable_ir Ir>
bool try_body(checked_editor<Ir>& edit, op_t<Ir> o, block_t<Ir> body,
              const std::vector<value_t<Ir>>& inputs) {
  const auto copy = detail::try_clone(edit, o, edit.after(o));
  if (!copy || !edit.move_as_run(*copy, body)) return false;
  const std::vector<value_t<Ir>> operands = edit.all.ops.find(o)->operands;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const std::size_t input = detail::index_of(inputs, operands[i]);
    if (input == inputs.size()) continue;
    if (!edit.set_use(use_t<Ir>::operand(*copy, i), edit.all.blocks.find(body)->arguments[input]))
      return false;
  }
  const std::vector<value_t<Ir>> results = edit.all.ops.find(*copy)->results;
  return detail::try_ending(edit, body, edit.ir.set_returns(body, std::span{results}), results,
                            law::function_fits, "set_returns");
}

/// The boundary of a function that does what one op does.
template <outlinable_ir Ir>
struct op_boundary {
  op_t<Ir> anchor;
  std::vector<value_t<Ir>> inputs;
  std::vector<value_t<Ir>> outputs;

  op_boundary(checked_editor<Ir>& edit, op_t<Ir> o) : anchor(o), outputs(edit.all.ops.find(o)->results) {
    regraft::for_each_operand(edit.ir, o, [&](value_t<Ir> v, const use_t<Ir>&) {
      if (std::ranges::count(inputs, v) == 0) inputs.push_back(v);
    });
  }

  [[nodiscard]] boundary_t<Ir> edge() const {
    return {.anchor = anchor, .inputs = inputs, .outputs = outputs, .name = "conformance"};
  }
};

/// A checked function, with a copy of the anchor as its body.
template <outlinable_ir Ir>
std::optional<region_t<Ir>> try_function(checked_editor<Ir>& edit, const op_boundary<Ir>& shape) {
  const new_function_t<Ir> made = edit.ir.create_function(shape.edge());
  auto* const table = made.definition ? edit.all.blocks.find(made.where.block) : nullptr;
  if (table != nullptr) {
    table->ops.insert(std::ranges::find(table->ops, made.where.before), *made.definition);
  } else {
    edit.all.roots.push_back(made.body);
  }
  const bool fits =
      edit.settle(law::function_fits, "create_function") &&
      edit.judge.expect(detail::is_empty_body(edit.ir, edit.all, made.body, shape.inputs), law::function_fits,
                        "create_function", shape.anchor,
                        "the body is not one empty block with an argument for each input") &&
      detail::try_body(edit, shape.anchor, edit.all.regions.find(made.body)->blocks.front(), shape.inputs);
  return fits ? std::optional{made.body} : std::nullopt;
}

/// The ops of a checked call, placed after the anchor. Empty after a violation.
template <outlinable_ir Ir>
std::vector<op_t<Ir>> try_call(checked_editor<Ir>& edit, const op_boundary<Ir>& shape,
                               region_t<Ir> function) {
  const auto expect = [&](bool holds, std::string_view seen) {
    return edit.judge.expect(holds, law::function_fits, "create_call", shape.anchor, seen);
  };
  const new_call_t<Ir> call = edit.ir.create_call(function, shape.edge());
  const auto is_made = [&](value_t<Ir> v) {
    return edit.all.values.contains(v) &&
           std::ranges::count(call.ops, edit.all.values.find(v)->producer) != 0;
  };
  const bool fits =
      expect(!call.ops.empty(), "it gives no op") &&
      edit.place(call.ops, edit.after(shape.anchor), law::function_fits, "create_call") &&
      expect(detail::all_are_used(edit.all, shape.inputs, call.ops), "an input is not passed") &&
      expect(std::ranges::all_of(call.results, is_made) &&
                 detail::have_same_types(edit.ir, call.results, shape.outputs),
             "its ops do not define a result for each output");
  return fits ? call.ops : std::vector<op_t<Ir>>{};
}

/// Makes a wrapper that yields the op's results, and erases it again.
template <wrappable_ir Ir>
bool try_wrapper(checked_editor<Ir>& edit, op_t<Ir> o, std::string_view kind) {
  const std::vector<value_t<Ir>> outputs = edit.all.ops.find(o)->results;
  const op_t<Ir> wrapper =
      edit.ir.create_wrapper({.anchor = o, .inputs = {}, .outputs = outputs, .name = kind});
  if (!edit.place({wrapper}, edit.after(o), law::wrapper_fits, "create_wrapper")) return false;
  const auto entry = *edit.all.ops.find(wrapper);
  const bool fits = entry.operands.empty() && detail::have_same_types(edit.ir, entry.results, outputs) &&
                    entry.regions.size() == 1 &&
                    detail::is_empty_body(edit.ir, edit.all, entry.regions.front(), {});
  if (!edit.judge.expect(fits, law::wrapper_fits, "create_wrapper", o,
                         "it is not one empty block with no operands and a result for each output")) {
    return false;
  }
  const block_t<Ir> body = edit.all.regions.find(entry.regions.front())->blocks.front();
  return detail::try_ending(edit, body, edit.ir.set_yields(body, std::span{outputs}), outputs,
                            law::wrapper_fits, "set_yields") &&
         edit.erase(wrapper);
}

/// Adds an input, which stays, if a value before the op in its block can be one.
template <isolatable_ir Ir>
bool try_input(checked_editor<Ir>& edit, op_t<Ir> o) {
  const auto& home = *edit.all.blocks.find(edit.all.ops.find(o)->parent);
  std::vector<value_t<Ir>> earlier = home.arguments;
  for (std::size_t i = 0; home.ops[i] != o; ++i) {
    for (const auto result : edit.all.ops.find(home.ops[i])->results) earlier.push_back(result);
  }
  const auto input = std::ranges::find_if(earlier, [&](value_t<Ir> v) {
    return edit.all.values.contains(v) && edit.ir.can_pass(v, crossing::in);
  });
  if (input == earlier.end()) return true;

  edit.ir.add_inputs(o, std::span<const value_t<Ir>>{&*input, 1});
  edit.all.ops.find(o)->operands.push_back(*input);
  for (const auto r : edit.all.ops.find(o)->regions) {
    const auto entry = regraft::entry_block(edit.ir, r);
    if (!entry) continue;
    std::vector<value_t<Ir>>& expected = edit.all.blocks.find(*entry)->arguments;
    const auto seen = regraft::to_vector<value_t<Ir>>(edit.ir.arguments(*entry));
    const bool added =
        seen.size() == expected.size() + 1 && ir_traits<Ir>::same_type(edit.ir, seen.back(), *input);
    if (!edit.judge.expect(added, law::inputs_are_added, "add_inputs", o, "a region has no new argument"))
      return false;
    expected.push_back(seen.back());
  }
  return edit.settle(law::inputs_are_added, "add_inputs");
}

}  // namespace regraft::testing::detail
