// Checks the laws on reading and navigating an IR. Nothing here edits.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

#include <regraft/ir/indexed.hpp>
#include <regraft/testing/detail/snapshot.hpp>

namespace regraft::testing::detail {

/// Follows one use outwards to its definition.
template <readable_ir Ir>
void check_scope(verdict<Ir>& judge, Ir& ir, const snapshot<Ir>& all, value_t<Ir> used,
                 const use_t<Ir>& site) {
  const std::string_view member = site.op ? "operands" : "outputs";
  const auto user = site.op ? site.op : all.op_near(site.block);
  const auto* definition = all.values.find(used);
  if (!judge.expect(definition != nullptr, law::operands_in_scope, member, user,
                    "nothing defines it, and `is_ambient` is false of it"))
    return;

  const region_t<Ir> home = all.blocks.find(definition->home)->parent;
  std::optional<op_t<Ir>> holder = site.op;
  std::optional<op_t<Ir>> isolated;
  for (region_t<Ir> r = site.op ? all.region_around(*site.op) : all.blocks.find(site.block)->parent;
       r != home; r = all.region_around(*holder)) {
    holder = all.regions.find(r)->parent;
    if (!judge.expect(holder.has_value(), law::operands_in_scope, member, user, "it is defined elsewhere"))
      return;
    if (ir_traits<Ir>::region_info(ir, r).isolated && !isolated) isolated = holder;
  }
  judge.expect(!isolated, law::facts_hold, "region_info", isolated,
               "an isolated region uses a value from above");
  // Other blocks may be unreachable, and then any order is legal.
  const bool in_entry = definition->home == all.regions.find(home)->blocks.front();
  if (holder && definition->producer && in_entry && all.ops.find(*holder)->parent == definition->home) {
    const bool in_order = all.ops.find(*definition->producer)->index < all.ops.find(*holder)->index;
    judge.expect(in_order || !ir_traits<Ir>::region_info(ir, home).ordered, law::facts_hold, "region_info",
                 user, "an ordered region has a use before its definition");
  }
}

template <readable_ir Ir>
void check_block_facts(verdict<Ir>& judge, Ir& ir, const snapshot<Ir>& all, block_t<Ir> b) {
  using traits = ir_traits<Ir>;
  const auto& entry = *all.blocks.find(b);
  for (const auto argument : entry.arguments) {
    judge.expect(!traits::is_ambient(ir, argument), law::one_definition, "is_ambient", all.op_near(b),
                 "an argument is called ambient");
  }
  const auto& siblings = all.regions.find(entry.parent)->blocks;
  for (const auto next : entry.successors) {
    const auto* target = all.blocks.find(next);
    judge.expect(target != nullptr && target->parent == entry.parent && next != siblings.front(),
                 law::successors_in_region, "successors",
                 entry.ops.empty() ? all.op_near(b) : entry.ops.back(), "a branch leads elsewhere");
  }
  for (std::size_t i = 0; i < entry.ops.size(); ++i) {
    const auto o = entry.ops[i];
    const bool ends = traits::is_terminator(ir, o);
    judge.expect(!ends || i + 1 == entry.ops.size() || traits::is_terminator(ir, entry.ops[i + 1]),
                 law::facts_hold, "is_terminator", o, "an ordinary op follows a terminator");
    judge.expect(i == 0 || !traits::is_prologue(ir, o) || traits::is_prologue(ir, entry.ops[i - 1]),
                 law::facts_hold, "is_prologue", o, "an ordinary op precedes the prologue");
    judge.expect(ends || !traits::is_yield(ir, o), law::facts_hold, "is_yield", o,
                 "`is_terminator` is false of a yield");
    if constexpr (regraft::detail::restates_effects<Ir>) {
      op_effects but_traps = traits::effects_but_traps(ir, o);
      but_traps.may_trap = but_traps.may_trap && traits::effects(ir, o).may_trap;
      judge.expect(but_traps == traits::effects(ir, o), law::facts_hold, "effects_but_traps", o,
                   "it differs from `effects` in more than a further trap");
    }
    if (traits::is_constant(ir, o)) {
      const op_effects effects = traits::effects(ir, o);
      judge.expect(
          all.ops.find(o)->operands.empty() && (is_effect_free(effects) || effects == unknown_effects),
          law::facts_hold, "is_constant", o, "a constant has operands or effects");
    }
  }
}

template <readable_ir Ir>
void check_contents(verdict<Ir>& judge, Ir& ir, const snapshot<Ir>& all) {
  for (const law kept : {law::one_parent, law::one_definition}) {
    const bool broken = all.repeated && all.repeated->broken == kept;
    judge.expect(!broken, kept, broken ? all.repeated->member : "", broken ? all.repeated->at : std::nullopt,
                 "it gives a handle that was met before");
  }
  if (!judge.clean() || !detail::expect_same(judge, all, snapshot<Ir>{ir}, law::stable_handles, "")) return;
  const auto in_scope = [&](value_t<Ir> used, const use_t<Ir>& site) {
    detail::check_scope(judge, ir, all, used, site);
  };
  for (const auto o : all.ops.keys().keys()) regraft::for_each_operand(ir, o, in_scope);
  for (const auto b : all.blocks.keys().keys()) {
    regraft::for_each_output(ir, b, in_scope);
    detail::check_block_facts(judge, ir, all, b);
  }
}

/// Checks the navigation of `view`, which is the adapter or an `indexed` view of it. If `blame` is given,
/// every fault is reported under that law.
template <readable_ir Ir, navigable_ir View>
void check_navigation(verdict<Ir>& judge, View& view, const snapshot<Ir>& all,
                      std::optional<law> blame = std::nullopt) {
  using maybe_op = std::optional<op_t<Ir>>;
  const auto agrees = [&](bool holds, law kept, std::string_view member, maybe_op at) {
    judge.expect(holds, blame.value_or(kept), member, at, "its answer contradicts the contents");
  };
  for (const auto r : all.regions.keys().keys()) {
    const maybe_op parent = all.regions.find(r)->parent;
    agrees(view.parent_op(r) == parent, law::parents_agree, "parent_op", parent);
  }
  for (const auto b : all.blocks.keys().keys()) {
    const auto& entry = *all.blocks.find(b);
    const auto op_at = [&](std::size_t i) {
      return i < entry.ops.size() ? maybe_op{entry.ops[i]} : maybe_op{};
    };
    agrees(region_t<Ir>{view.parent_region(b)} == entry.parent, law::parents_agree, "parent_region",
           all.op_near(b));
    agrees(view.first_op(b) == op_at(0), law::cursor_agrees, "first_op", all.op_near(b));
    agrees(view.last_op(b) == op_at(entry.ops.size() - 1), law::cursor_agrees, "last_op", all.op_near(b));
    for (std::size_t i = 0; i < entry.ops.size(); ++i) {
      const auto o = entry.ops[i];
      agrees(block_t<Ir>{view.parent_block(o)} == b, law::parents_agree, "parent_block", o);
      agrees(view.next_op(o) == op_at(i + 1), law::cursor_agrees, "next_op", o);
      agrees(view.previous_op(o) == op_at(i - 1), law::cursor_agrees, "previous_op", o);
    }
  }
  for (const auto v : all.values.keys().keys()) {
    const auto& entry = *all.values.find(v);
    const maybe_op at = entry.producer ? entry.producer : all.op_near(entry.home);
    agrees(view.defining_op(v) == entry.producer, law::definitions_agree, "defining_op", at);
    agrees(block_t<Ir>{view.defining_block(v)} == entry.home, law::definitions_agree, "defining_block", at);
    const auto uses = regraft::to_vector<use_t<Ir>>(view.uses(v));
    agrees(std::is_permutation(uses.begin(), uses.end(), entry.uses.begin(), entry.uses.end()),
           law::uses_agree, "uses", at);
  }
}

template <readable_ir Ir>
void check_indexed(verdict<Ir>& judge, Ir& ir, const snapshot<Ir>& all) {
  using own = ir_traits<Ir>;
  indexed<Ir> view{ir};
  detail::check_navigation(judge, view, all, law::indexed_agrees);
  const auto agrees = [&](bool holds, std::string_view member, std::optional<op_t<Ir>> at) {
    judge.expect(holds, law::indexed_agrees, member, at, "it answers otherwise through the view");
  };
  for (const auto o : all.ops.keys().keys()) {
    agrees(view.effects(o) == own::effects(ir, o), "effects", o);
    agrees(view.op_name(o) == own::op_name(ir, o), "op_name", o);
    agrees(view.is_constant(o) == own::is_constant(ir, o), "is_constant", o);
    agrees(view.is_terminator(o) == own::is_terminator(ir, o), "is_terminator", o);
    agrees(view.is_prologue(o) == own::is_prologue(ir, o), "is_prologue", o);
    agrees(view.is_yield(o) == own::is_yield(ir, o), "is_yield", o);
    agrees(view.can_clone(o) == own::can_clone(ir, o), "can_clone", o);
    agrees(view.is_frame_bound(o) == own::is_frame_bound(ir, o), "is_frame_bound", o);
    agrees(view.can_become_call(o) == own::can_become_call(ir, o), "can_become_call", o);
  }
  for (const auto r : all.regions.keys().keys()) {
    agrees(view.region_info(r) == own::region_info(ir, r), "region_info", all.regions.find(r)->parent);
  }
  for (const auto b : all.blocks.keys().keys()) {
    agrees(view.can_call_from(b) == own::can_call_from(ir, b), "can_call_from", all.op_near(b));
    agrees(view.call_limits_in(b) == own::call_limits_in(ir, b), "call_limits_in", all.op_near(b));
  }
  for (const auto v : all.values.keys().keys()) {
    const auto at = all.values.find(v)->producer;
    agrees(view.has_rank(v) == own::has_rank(ir, v), "has_rank", at);
    agrees(view.has_static_shape(v) == own::has_static_shape(ir, v), "has_static_shape", at);
  }
}

}  // namespace regraft::testing::detail
