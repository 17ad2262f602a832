// Gives the groups of a checked plan their copies, and checks the boundaries that the groups will then have.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <regraft/analysis/detail/partition/plan_check.hpp>

namespace regraft::detail {

/// What would keep a group with copies from becoming a call or a wrapper. Its members have been checked.
template <navigable_ir Ir>
std::optional<refusal_t<Ir>> check_boundary_with_copies(Ir& ir, const boundary_rules<Ir>& rules,
                                                        plan_check<Ir>& check, std::size_t group) {
  using op = op_t<Ir>;
  const std::span<const op> members = check.members(group);
  const op unit = members.front();
  const block_t<Ir> place = ir.parent_block(unit);
  if (const auto kind = rules.why_not_insert(place)) return refusal_t<Ir>{*kind, unit};

  std::optional<refusal_t<Ir>> refused;
  const auto enter = [&](op o) {
    if (!refused && rules.is_frame_bound(o)) refused = {refusal_kind::frame_bound, unit, o};
    return !refused;
  };
  for (const op original : check.copies().body_of(group)->copies) enter(original);
  capture_finder<Ir>{ir}.scan_ops(members, enter);
  if (refused) return refused;

  const body_inputs<Ir> inputs = check.copies().inputs_of(group, rules);
  if (const auto site = inputs.unpassable)
    return refusal_t<Ir>{refusal_kind::cannot_pass_in, unit, site->op, site->index};
  for (const op constant : inputs.constants) {
    if (check.is_member(constant)) return refusal_t<Ir>{refusal_kind::copied_instead, constant};
  }

  set_of<Ir, value_t<Ir>> outputs;
  check.copies().for_each_outside_use(
      group, members, [&](op_result<op> result, value_t<Ir> v, const use_t<Ir>& site) {
        const bool is_first_use = outputs.insert(v).second;
        if (refused) return;
        if (!rules.accepts_passed(site, crossing::out)) {
          refused = {refusal_kind::cannot_pass_out, unit, site.op, site.index};
        } else if (is_first_use && !rules.can_pass(v, crossing::out)) {
          refused = {refusal_kind::cannot_pass_out, unit, result.op, result.index};
        }
      });
  if (refused) return refused;
  if (const auto kind = rules.why_too_wide(place, inputs.passed.size(), outputs.size()))
    return refusal_t<Ir>{*kind, unit};
  return std::nullopt;
}

/// Puts each copy just before the member that first needs it, and gives the group's ops with those.
template <rewritable_ir Ir>
  requires navigable_ir<Ir>
std::vector<op_t<Ir>> make_body(Ir& ir, const group_body<Ir>& body) {
  using op = op_t<Ir>;
  map_of<Ir, op, op> made;
  const auto redirect = [&](value_t<Ir> v, const use_t<Ir>& site) {
    const auto producer = ir.defining_op(v);
    if (const op* copy = producer ? made.find(*producer) : nullptr)
      regraft::set_use(ir, site, regraft::matching_result(ir, *producer, v, *copy));
  };

  std::vector<op> ops;
  std::size_t placed = 0;
  for (const op o : body.ops) {
    if (made.size() < body.copies.size() && o == body.copies[made.size()]) {
      ops.push_back(made[o] = ir.clone(o));
      continue;
    }
    for (; placed < ops.size(); ++placed) ir.move(ops[placed], {ir.parent_block(o), o});
    ops.push_back(o);
    ++placed;
  }
  for (const op original : body.copies) {
    regraft::for_each_operand(ir, original, [&](value_t<Ir> v, const use_t<Ir>& site) {
      redirect(v, use_t<Ir>::operand(*made.find(original), site.index));
    });
  }
  for (const auto& [v, site] : body.redirected) redirect(v, site);
  return ops;
}

/// The copies become members, and the originals that are left unused are erased.
template <rewritable_ir Ir>
  requires navigable_ir<Ir>
void make_copies(Ir& ir, plan_check<Ir>& check) {
  if (!check.has_copies()) return;
  const plan_copies<Ir>& copies = check.copies();
  for (const std::uint32_t group : copies.groups())
    check.set_members(group, detail::make_body(ir, *copies.body_of(group)));
  for (const op_t<Ir> original : copies.unused().keys()) ir.erase(original);
}

}  // namespace regraft::detail
