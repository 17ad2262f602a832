// The options of `plan_partition`, and the plan that it returns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/analysis/boundary_rules.hpp>
#include <regraft/analysis/constraints.hpp>
#include <regraft/ir/refusal.hpp>

namespace regraft {

/// Picks the ops that may join a group. It is either a predicate `policy(op)`, or a backward `flow_policy` on
/// constraints, such as a `policy_set`. The latter picks the ops that it accepts when their results are
/// unconstrained.
template <class Policy, class Ir>
concept partition_policy = op_predicate<Policy, Ir> || flow_policy<Policy, op_t<Ir>, constraint>;

/// A group as it would be after a merge.
struct group_summary {
  std::size_t ops = 0;  ///< An op with regions counts once, and a copy not at all.
  std::size_t inputs = 0;
  std::size_t outputs = 0;
  std::uint64_t weight = 0;
  std::string_view key;
};

template <handle Op>
struct partition_options {
  /// The ops of a smaller group are left out. No merge may exceed one of the maximums below.
  std::size_t min_ops = 1;
  std::size_t max_ops = unlimited;
  std::size_t max_inputs = unlimited;
  std::size_t max_outputs = unlimited;
  std::uint64_t max_weight = unlimited;
  /// An op's share of `max_weight`. If this is empty, every op weighs 1.
  std::function<std::uint64_t(Op)> weight{};
  /// Only ops with equal keys share a group. The key may be a device name, for example.
  std::function<std::string(Op)> key{};
  /// Your own test of a group, which returns false to refuse it. It is asked last, about each legal merge and
  /// about each op that stays alone. It must give the same answer whenever it is asked about the same group.
  std::function<bool(const group_summary&)> admit{};
  /// Also merge groups that use the same value.
  bool merge_shared_inputs = true;
  /// Also merge groups that have nothing in common but their key, and so make as few groups as can be found.
  bool merge_unrelated = false;
  group_target target{};
  /// Appends ops of the same block that form a unit with this one. A unit is in one group whole, or is left
  /// out whole. Either of two ops may name the other, and units that share an op are merged. A tied op is
  /// never copied.
  std::function<void(Op, std::vector<Op>&)> tied_ops{};
  /// Picks cheap producers among the ops that the policy accepts. Where it is legal, such an op joins no
  /// group, and each group that uses it gets its own copy. Under a policy on constraints, only constants are
  /// copied.
  std::function<bool(Op)> copy{};
};

/// Options for the values that cross the boundary of a group.
template <handle Value>
struct boundary_options {
  /// A value's size in bytes, used to choose among plans with equally few groups. If this is empty, the
  /// adapter is asked.
  std::function<std::uint64_t(Value)> size_of{};
  /// Picks inputs, such as weights, that count for neither `max_inputs` nor `admit`.
  std::function<bool(Value)> is_free_input{};
  /// Picks values that may neither enter nor leave a group.
  std::function<bool(Value)> is_barred{};
};

/// One result of an op.
template <handle Op>
struct op_result {
  Op op{};
  std::size_t index = 0;

  friend bool operator==(const op_result&, const op_result&) = default;
};

/// Ops of one block that become one call, or one wrapper.
template <handle Op, handle Block>
struct op_group {
  /// The members, in any order. `apply` goes by this list and `copies`, and recomputes `inputs` and
  /// `outputs`.
  std::vector<Op> ops{};
  /// The function's name, made unique where needed; `outlined` if empty.
  std::string name{};
  std::string key{};
  /// The first use of each value that comes in, in the order of the parameters.
  std::vector<use<Op, Block>> inputs{};
  /// The results that are used outside the group, in the order of the call's results.
  std::vector<op_result<Op>> outputs{};
  /// What the members need to know of each input. Empty unless the plan was made by a constraint policy.
  std::vector<constraint> constraints{};
  /// Producers outside the group of which it gets its own copies, in order. `inputs` has their operands in
  /// place of their results. One that the group does not use is ignored.
  std::vector<Op> copies{};
};

/// Why the group that holds `first` and the one that holds `second` are not one.
template <handle Op>
struct refused_merge {
  refusal_kind kind{};
  Op first{};
  /// If any member of its group uses a result of the other group, this op uses one of `first`.
  Op second{};
};

/// The groups, and the reasons for what was left out. Any field may be edited. A plan names ops and use
/// sites, never values, since applying one group replaces values that the next one reads.
template <handle Op, handle Block, handle Region>
struct partition_plan {
  std::vector<Region> scopes{};  ///< Every group lies under one of these.
  group_target target{};
  /// Outer blocks first, and within a block by first member.
  std::vector<op_group<Op, Block>> groups{};
  /// One for each op that is left out, except the ops inside a member and those that define a function.
  std::vector<refusal<Op>> refusals{};
  /// One for each pair of groups whose merge was tried.
  std::vector<refused_merge<Op>> refused_merges{};
  /// No plan for the same members and budgets has fewer groups. Set only with `merge_unrelated`.
  std::optional<std::size_t> lower_bound{};
};

template <names_handles Ir>
using partition_options_t = partition_options<op_t<Ir>>;
template <names_handles Ir>
using boundary_options_t = boundary_options<value_t<Ir>>;
template <names_handles Ir>
using op_group_t = op_group<op_t<Ir>, block_t<Ir>>;
template <names_handles Ir>
using refused_merge_t = refused_merge<op_t<Ir>>;
template <names_handles Ir>
using partition_plan_t = partition_plan<op_t<Ir>, block_t<Ir>, region_t<Ir>>;

/// One line for a person: `'arith.muli': the keys differ ('arith.addi')`, with `second` named first.
template <readable_ir Ir>
std::string describe(Ir& ir, const refused_merge_t<Ir>& refused) {
  return regraft::describe(ir, refusal_t<Ir>{refused.kind, refused.second, refused.first});
}

}  // namespace regraft
