// Moves one op up its block, together with the ops that it depends on.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include <range/v3/view/reverse.hpp>

#include <regraft/analysis/program_model.hpp>
#include <regraft/transform/motion.hpp>

namespace regraft {

/// What `move_before` did. No handle is invalidated.
template <names_handles Ir>
struct move_report {
  /// In program order. Empty after a refusal, or if the op was already before the anchor.
  std::vector<op_t<Ir>> moved;
  std::vector<refusal_t<Ir>> refusals;  ///< At most one.
  /// After a refusal for a dependence: the ops from the anchor to the op, each needed by the next.
  std::vector<op_t<Ir>> path;
};

/// Makes `op` come before `anchor`, an op of the same block. The ops between them that it depends on, by
/// value or by effect, go along. All move or none does, and `policy` is asked about each.
///
/// Each op on the way is compared precisely, by storage and `conflicts`, with the 64 nearest moving ops that
/// have effects; for the others, resource classes alone decide. Linear in the ops and operands from the
/// anchor to the op. The model's control-flow analyses stay valid.
template <movable_ir Ir, op_predicate<Ir> Policy = always_profitable>
// NOLINTNEXTLINE(performance-unnecessary-value-param): a policy may change its own state.
move_report<Ir> move_before(program_model<Ir>& model, op_t<Ir> op, op_t<Ir> anchor, Policy policy = {}) {
  view_t<Ir>& ir = model.ir();
  move_report<Ir> report;
  const auto refuse = [&](refusal_kind kind, op_t<Ir> witness) {
    report.refusals.push_back({kind, op, witness});
    return report;
  };
  const block_t<Ir> block = ir.parent_block(op);
  if (block != ir.parent_block(anchor)) return refuse(refusal_kind::different_blocks, anchor);
  // Not the model's analysis: that would number the whole block, and the move would then discard the numbers.
  if (!position_analysis{ir}.precedes(anchor, op)) return report;
  if (regraft::is_pinned(ir, op)) return refuse(refusal_kind::pinned, op);
  if (regraft::is_pinned(ir, anchor)) return refuse(refusal_kind::pinned, anchor);

  const auto needed = model.dependences().prerequisites(op, anchor);
  if (needed.back().op == anchor) {
    for (auto at = static_cast<std::uint32_t>(needed.size() - 1); at != no_index; at = needed[at].needed_by)
      report.path.push_back(needed[at].op);
    return refuse(needed.back().cause, anchor);
  }
  for (const auto& each : needed) {
    if (!policy(each.op)) return refuse(refusal_kind::declined, each.op);
  }
  for (const auto& each : ranges::views::reverse(needed)) {
    ir.move(each.op, position_t<Ir>{block, anchor});
    report.moved.push_back(each.op);
  }
  model.ops_changed();
  return report;
}

/// The same, for a caller that has no `program_model`.
template <movable_ir Ir, op_predicate<Ir> Policy = always_profitable>
move_report<Ir> move_before(Ir& ir, op_t<Ir> op, op_t<Ir> anchor, Policy policy = {}) {
  program_model<Ir> model{ir};
  return regraft::move_before(model, op, anchor, std::move(policy));
}

}  // namespace regraft
