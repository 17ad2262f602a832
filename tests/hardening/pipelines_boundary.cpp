// The steps of a random pipeline that outline, wrap, isolate and partition.
#include <algorithm>
#include <span>
#include <string>

#include <regraft/transform/isolate.hpp>
#include <regraft/transform/make_contiguous.hpp>
#include <regraft/transform/outline.hpp>
#include <regraft/transform/outline_repeats.hpp>
#include <regraft/transform/partition.hpp>

#include "hardening/pipelines_steps.hpp"

namespace regraft::test::pipelines::boundary {
namespace {

using op = turn::op;
using plan_type = partition_plan_t<reference::adapter>;
using options_type = partition_options_t<reference::adapter>;

bool has_regions(op subject) { return !subject->regions.empty() && subject->name != "func.func"; }

// The wish `main` is taken already.
outline_options some_outline_options(turn& now) {
  return {.name = std::string{now.word("name", {"outlined", "main"})},
          .clone_constants = now.flag("clone_constants"),
          .keep_op = now.flag("keep_op", 3)};
}

std::string_view some_wrapper(turn& now) {
  return now.word("kind", {"scf.execute_region", "tf_device.cluster", "memref.alloca_scope"});
}

std::string_view name_after(op subject) { return subject->name; }

void conclude_outlining(turn& now, const auto& report) {
  for (const auto& made : report.functions) {
    now.note(made.body);
    now.note(made.call);
  }
  now.conclude(report.functions.size(), report.refusals);
}

void conclude_one_outlining(turn& now, const auto& report) {
  now.expect(report.functions.size() + report.refusals.size() <= 1, "one unit has two outcomes");
  conclude_outlining(now, report);
}

constexpr auto use_outline_op = [](auto& ir, turn& now) {
  op subject = now.some_op("op", now.one_in(2) ? has_regions : turn::op_filter{});
  conclude_one_outlining(now, outline_op(ir, subject, some_outline_options(now)));
};

constexpr auto use_outline_region = [](auto& ir, turn& now) {
  const auto body = now.some_region();
  conclude_one_outlining(now, outline_region(ir, body, some_outline_options(now)));
};

// A function for every op would leave the later steps little to work on.
constexpr auto use_outline_ops_if = [](auto& ir, turn& now) {
  const auto scope = now.scope();
  const turn::op_filter pick = [wanted = now.pick("pick"), rank = now.ranks()](op each) {
    return wanted(each) && (!each->regions.empty() || rank(each) % 8 == 0);
  };
  conclude_outlining(now, outline_ops_if(ir, scope, pick, some_outline_options(now), name_after));
};

constexpr auto use_outline_regions_if = [](auto& ir, turn& now) {
  const auto scope = now.scope();
  const auto pick = now.pick("pick");
  conclude_outlining(now, outline_regions_if(ir, scope, pick, some_outline_options(now), name_after));
};

void conclude_isolation(turn& now, const auto& report) {
  now.note(report.isolated);
  now.conclude(report.isolated.size(), report.refusals);
}

// Only TensorFlow's ops take further operands.
constexpr auto use_isolate = [](auto& ir, turn& now) {
  const bool any = now.one_in(3);
  op subject =
      now.some_op("op", [&](op each) { return has_regions(each) && (any || each->name.starts_with("tf")); });
  const auto report = isolate(ir, subject, now.pick("clone"));
  now.expect(report.isolated.size() + report.refusals.size() <= 1, "one unit has two outcomes");
  conclude_isolation(now, report);
};

constexpr auto use_isolate_if = [](auto& ir, turn& now) {
  const auto scope = now.scope();
  const auto pick = now.pick("pick");
  conclude_isolation(now, isolate_if(ir, scope, pick, now.pick("clone")));
};

void conclude_groups(turn& now, const auto& report, std::size_t asked = 1) {
  for (const auto& made : report.groups) {
    now.note(made.group);
    now.note(made.body);
    now.note(made.call);
  }
  now.note(report.path);
  now.expect(report.groups.size() == (report.refusals.empty() ? asked : 0),
             "it neither made all groups nor refused");
  now.conclude(report.groups.size(), report.refusals);
}

constexpr auto use_outline_group = [](auto& ir, turn& now) {
  const auto members = now.some_ops();
  conclude_groups(now, outline_group(ir, members, some_outline_options(now)));
};

constexpr auto use_wrap_group = [](auto& ir, turn& now) {
  const auto members = now.some_ops();
  conclude_groups(now, wrap_group(ir, members, some_wrapper(now)));
};

options_type some_partition_options(turn& now) {
  const auto budget = [&](std::string_view name, std::size_t bound) {
    return now.one_in(4) ? now.number(name, bound) : unlimited;
  };
  options_type options{.min_ops = 1 + now.number("min_ops-1", 3),
                       .max_ops = budget("max_ops", 8),
                       .max_inputs = budget("max_inputs", 5),
                       .max_outputs = budget("max_outputs", 4),
                       .max_weight = budget("max_weight", 12),
                       .merge_shared_inputs = now.flag("merge_shared_inputs"),
                       .merge_unrelated = now.flag("merge_unrelated", 3)};
  const auto rank = now.ranks();
  if (now.flag("weight", 3)) options.weight = [=](op each) { return rank(each) % 4; };
  if (now.flag("key", 3)) options.key = [=](op each) { return std::to_string(rank(each) / 4 % 2); };
  if (now.flag("admit", 4)) {
    options.admit = [](const group_summary& group) { return group.inputs <= group.ops + 1; };
  }
  if (now.one_in(3)) options.target.wrap_in = some_wrapper(now);
  options.target.clone_constants = now.flag("clone_constants");
  if (now.flag("copy")) options.copy = now.pick("copied");
  if (now.flag("tied_ops", 3)) {
    // A producer may stand in another block.
    options.tied_ops = [tie = now.ranks()](op each, std::vector<op>& tied) {
      if (tie(each) % 8 == 0 && each->previous != nullptr) tied.push_back(each->previous);
      if (tie(each) % 8 == 1 && !each->operands.empty() && each->operands[0]->producer != nullptr)
        tied.push_back(each->operands[0]->producer);
    };
  }
  return options;
}

boundary_options_t<reference::adapter> some_boundary_options(turn& now) {
  const auto one_value_in = [&](std::uint64_t odds) {
    return [odds, rank = now.ranks()](turn::value v) {
      return rank(v->producer != nullptr ? v->producer : v->owner->parent->parent) % odds == 0;
    };
  };
  boundary_options_t<reference::adapter> values;
  if (now.flag("is_barred", 3)) values.is_barred = one_value_in(6);
  if (now.flag("is_free_input", 4)) values.is_free_input = one_value_in(2);
  return values;
}

void expect_no_barred_value(turn& now, const plan_type& plan,
                            const std::function<bool(turn::value)>& is_barred) {
  for (const auto& group : plan.groups) {
    for (const auto& site : group.inputs)
      now.expect(!is_barred((*site.op)->operands[site.index]), "a barred value enters");
    for (const auto& [producer, index] : group.outputs)
      now.expect(!is_barred(producer->results[index]), "a barred value leaves");
  }
}

void note_plan(turn& now, const plan_type& plan) {
  for (const auto& group : plan.groups) {
    now.note(group.ops);
    now.note(group.copies);
    now.note(group.key);
    for (const auto& input : group.inputs) {
      now.note(input.op);
      now.note(input.index);
    }
    for (const auto& output : group.outputs) {
      now.note(output.op);
      now.note(output.index);
    }
    for (const constraint level : group.constraints) now.note(to_string(level));
  }
  for (const auto& merge : plan.refused_merges) now.note(refusal<op>{merge.kind, merge.first, merge.second});
  now.note(plan.refusals);
}

plan_type some_plan(auto& ir, turn& now, bool in_place = false) {
  const auto scope = now.scope();
  const auto pick = now.pick("pick");
  options_type options = some_partition_options(now);
  if (in_place) options.target = {.in_place = true};
  const auto values = some_boundary_options(now);
  const std::function<bool(op, std::span<const constraint>, std::span<constraint>)> needs =
      [&, rank = now.ranks()](op each, std::span<const constraint> results, std::span<constraint> operands) {
        const constraint wanted = results.empty() ? constraint::none : results.front();
        const auto own = static_cast<constraint>(rank(each) % 4);
        std::fill(operands.begin(), operands.end(), std::max(wanted, own));
        return pick(each) && (wanted != constraint::value || rank(each) % 3 != 0);
      };
  plan_type plan = now.flag("constraints", 4) ? plan_partition(ir, scope, needs, options, values)
                                              : plan_partition(ir, scope, pick, options, values);
  if (values.is_barred) expect_no_barred_value(now, plan, values.is_barred);
  note_plan(now, plan);
  return plan;
}

constexpr auto use_partition = [](auto& ir, turn& now) {
  const plan_type plan = some_plan(ir, now);
  const auto report = apply(ir, plan);
  now.expect(report.refusals.empty(), "a plan fresh from the planner is refused");
  conclude_groups(now, report, plan.groups.size());
  now.record.refused = !plan.refusals.empty();
};

constexpr auto use_make_contiguous = [](auto& ir, turn& now) {
  const plan_type plan = some_plan(ir, now, true);
  const auto report = make_contiguous(ir, plan);
  for (const auto& refused : report.refusals)
    now.expect(refused.kind == refusal_kind::region_takes_no_ops, "a plan fresh from the planner is refused");
  now.note(report.reordered);
  now.conclude(report.reordered.size() + report.groups.size(), report.refusals);
  now.record.refused = !plan.refusals.empty();
};

/// Drops one of a group's copies, or lists the producers of some op's operands, legal or not.
void edit_copies(turn& now, plan_type& plan) {
  auto& group = plan.groups[now.number("copier", plan.groups.size())];
  if (!group.copies.empty() && now.flag("drop_copy")) {
    group.copies.erase(group.copies.begin() + static_cast<std::ptrdiff_t>(now.below(group.copies.size())));
    return;
  }
  const std::vector<op>& users = group.copies.empty() || now.one_in(2) ? group.ops : group.copies;
  op user = users[now.below(users.size())];
  for (const turn::value operand : user->operands) {
    if (operand->producer != nullptr) group.copies.push_back(operand->producer);
  }
}

/// Drops a member, or hands one or all to a group nearby.
void edit_plan(turn& now, plan_type& plan) {
  const std::size_t giver = now.number("from", plan.groups.size());
  const std::size_t taker = (giver + 1 + now.below(2)) % plan.groups.size();
  const std::string_view kind = now.word("edit", {"drop", "hand_over", "merge"});
  std::vector<op> moved = std::move(plan.groups[giver].ops);
  plan.groups[giver].ops.clear();
  if (kind != "merge") {
    std::swap(moved[now.below(moved.size())], moved.back());
    plan.groups[giver].ops.assign(moved.begin(), moved.end() - 1);
    moved = {moved.back()};
  }
  if (kind != "drop") plan.groups[taker].ops.insert(plan.groups[taker].ops.end(), moved.begin(), moved.end());
  std::erase_if(plan.groups, [](const auto& group) { return group.ops.empty(); });
}

constexpr auto use_edited_plan = [](auto& ir, turn& now) {
  plan_type plan = some_plan(ir, now);
  for (std::size_t edits = 1 + now.below(2); edits > 0 && !plan.groups.empty(); --edits) edit_plan(now, plan);
  if (!plan.groups.empty() && now.flag("edit_copies")) edit_copies(now, plan);
  plan_type checked = plan;
  const auto foreseen = recheck(ir, checked);
  note_plan(now, checked);
  const auto report = apply(ir, now.flag("rechecked") ? checked : plan);
  now.expect(report.refusals == foreseen, "recheck and apply disagree");
  conclude_groups(now, report, plan.groups.size());
};

/// Generated programs have few repeats that would pay, so any is taken.
constexpr auto use_outline_repeats = [](auto& ir, turn& now) {
  const auto scope = now.scope();
  repeat_options<op> options{.min_ops = 2 + now.number("more_ops", 2)};
  options.benefit = [](const repeat_summary& family) { return static_cast<double>(family.ops); };
  const bool is_one_round = now.flag("one_round");
  if (is_one_round) options.pick = now.pick("pick");
  const auto report = is_one_round ? outline_repeats(ir, plan_repeats(ir, scope, options))
                                   : outline_repeats(ir, scope, options);
  for (const auto& made : report.functions) {
    now.note(made.body);
    now.note(made.copies);
  }
  for (const auto& left : report.passed_over) now.note(left.cause);
  now.expect(report.refusals.empty(), "a fresh plan was refused");
  now.conclude(report.functions.size(), report.refusals);
};

}  // namespace

std::vector<step> steps() {
  return {step_of("outline_op", 2, use_outline_op),
          step_of("outline_region", 2, use_outline_region),
          step_of("outline_ops_if", 2, use_outline_ops_if),
          step_of("outline_regions_if", 2, use_outline_regions_if),
          step_of("isolate", 1, use_isolate),
          step_of("isolate_if", 2, use_isolate_if),
          step_of("outline_group", 2, use_outline_group),
          step_of("wrap_group", 2, use_wrap_group),
          step_of("plan_partition,apply", 4, use_partition),
          step_of("make_contiguous", 2, use_make_contiguous),
          step_of("recheck,apply", 2, use_edited_plan),
          step_of("outline_repeats", 2, use_outline_repeats, false)};
}

}  // namespace regraft::test::pipelines::boundary
