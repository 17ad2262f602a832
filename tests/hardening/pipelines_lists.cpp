// The steps of a random pipeline that edit lists, loops, signatures and attributes, prune and merge.
//
// An edit of one list leaves the lists that feed it to the caller, so those steps finish the job.
#include <algorithm>
#include <span>

#include <regraft/transform/cse.hpp>
#include <regraft/transform/deduplicate.hpp>
#include <regraft/transform/edit_attributes.hpp>
#include <regraft/transform/edit_lists.hpp>
#include <regraft/transform/edit_loops.hpp>
#include <regraft/transform/edit_signatures.hpp>
#include <regraft/transform/prune.hpp>

#include "hardening/pipelines_steps.hpp"

namespace regraft::test::pipelines::lists {
namespace {

using op = turn::op;
using value = turn::value;
using block = turn::block;
using region = turn::region;

bool is_loop(op subject) { return subject->name == "scf.for" || subject->name == "scf.while"; }

/// Its results are what its regions yield, and nothing else.
bool is_scope(op subject) {
  return !subject->regions.empty() && !is_loop(subject) && subject->name != "func.func";
}

bool is_unused(value subject) { return subject->uses.empty(); }

bool has_unused(const std::vector<value>& values) {
  return std::any_of(values.begin(), values.end(), is_unused);
}

bool is_entry(block subject) { return subject == subject->parent->blocks.front(); }

std::vector<op> yields_of(op owner) {
  std::vector<op> yields;
  for (region body : owner->regions) {
    for (block each : body->blocks) {
      if (each->last->successors.empty()) yields.push_back(each->last);
    }
  }
  return yields;
}

std::vector<value> parameters_of(region function) {
  return function->blocks.empty() ? std::vector<value>{} : function->blocks.front()->arguments;
}

std::size_t result_count(region function) {
  const std::vector<op> returns = yields_of(function->parent);
  return returns.empty() ? 0 : returns.front()->operands.size();
}

std::size_t first_unused(const std::vector<value>& values) {
  return static_cast<std::size_t>(std::find_if(values.begin(), values.end(), is_unused) - values.begin());
}

/// Mostly that of an unused value.
std::size_t some_index(turn& now, const std::vector<value>& values) {
  return has_unused(values) && !now.one_in(6) ? first_unused(values) : now.indices(values.size()).front();
}

bool conclude_edit(turn& now, const auto& report) {
  now.note(report.op);
  now.note(report.function);
  now.note(report.added);
  return now.conclude_unit(report.refusals);
}

void expect_done(turn& now, const auto& report) {
  now.expect(report.refusals.empty(), "the rest of an edit is refused");
}

void append_operand(auto& ir, op user, value passed) {
  std::vector<slot<value>> slots;
  slots.reserve(user->operands.size() + 1);
  for (std::size_t i = 0; i < user->operands.size(); ++i) slots.push_back(slot<value>::kept(i));
  slots.push_back(slot<value>::added(passed));
  ir.edit_operands(user, slots);
}

/// Makes the ops after `producer` use its new result in place of an equal value, so that a wrong one shows.
void use_instead(auto& ir, op producer, value original, value result) {
  for (op user = producer->next; user != nullptr; user = user->next) {
    for (std::size_t i = 0; i < user->operands.size(); ++i) {
      if (user->operands[i] == original) ir.set_operand(user, i, result);
    }
  }
}

/// The nearest value before the op in its block, or null.
value value_before(op subject) {
  for (op each = subject->previous; each != nullptr; each = each->previous) {
    if (!each->results.empty()) return each->results.back();
  }
  return subject->parent->arguments.empty() ? nullptr : subject->parent->arguments.back();
}

/// A loop or a call takes a result too, but needs more than its yields mended.
op some_scope(turn& now, const turn::op_filter& wanted) {
  op subject = now.some_op("op", [&](op each) { return is_scope(each) && wanted(each); });
  const bool is_call = subject->name == "func.call" || subject->name == "tf_device.cluster_func";
  return is_loop(subject) || is_call ? nullptr : subject;
}

constexpr auto use_add_result = [](auto& ir, turn& now) {
  op subject = some_scope(now, value_before);
  value passed = subject != nullptr ? value_before(subject) : nullptr;
  if (passed == nullptr) return;
  const auto report = add_result(ir, subject, passed);
  if (!conclude_edit(now, report)) return;
  for (op yield : yields_of(subject)) append_operand(ir, yield, passed);
  use_instead(ir, subject, passed, report.added.front());
};

constexpr auto use_erase_result = [](auto& ir, turn& now) {
  op subject = some_scope(now, [](op each) { return has_unused(each->results); });
  if (subject == nullptr) return;
  const std::size_t index = some_index(now, subject->results);
  if (!conclude_edit(now, erase_result(ir, subject, index))) return;
  for (op yield : yields_of(subject)) expect_done(now, erase_operands(ir, yield, std::span{&index, 1}));
};

/// The operands that pass argument `index` to `target`.
std::vector<bool> passing_mask(op branch, block target, std::size_t index) {
  std::vector<bool> mask(branch->name == "cf.br" ? 0 : 1);
  for (block each : branch->successors) {
    for (std::size_t i = 0; i < each->arguments.size(); ++i) mask.push_back(each == target && i == index);
  }
  return mask;
}

using masked_branches = std::vector<std::pair<op, std::vector<bool>>>;

masked_branches branches_passing(block target, std::size_t index) {
  masked_branches branches;
  for (block each : target->parent->blocks) {
    std::vector<bool> mask = passing_mask(each->last, target, index);
    if (std::count(mask.begin(), mask.end(), true) > 0) branches.emplace_back(each->last, std::move(mask));
  }
  return branches;
}

bool has_spare_argument(block target) { return !is_entry(target) && has_unused(target->arguments); }

constexpr auto use_erase_argument = [](auto& ir, turn& now) {
  block target = now.some_block(has_spare_argument);
  if (is_entry(target) && target->parent->parent->name != "func.func") return;
  const std::size_t index = some_index(now, target->arguments);
  const masked_branches branches = branches_passing(target, index);
  if (!conclude_edit(now, erase_argument(ir, target, index))) return;
  for (const auto& [branch, mask] : branches) expect_done(now, erase_operands_by_mask(ir, branch, mask));
};

bool is_fed_plainly(block target) {
  const auto is_plain = [](const reference::use& edge) { return edge.user->name == "cf.br"; };
  return !is_entry(target) && !target->arguments.empty() &&
         std::all_of(target->predecessors.begin(), target->predecessors.end(), is_plain);
}

// Only `cf.br` takes a new operand, so any other block loses its argument again.
constexpr auto use_add_argument = [](auto& ir, turn& now) {
  block target = now.some_block(is_fed_plainly);
  const bool feeds = is_fed_plainly(target);
  value like = feeds ? target->arguments.back() : now.value_near(target->first);
  const auto report = add_argument(ir, target, like);
  if (!conclude_edit(now, report)) return;
  if (!feeds) return expect_done(now, erase_argument(ir, target, target->arguments.size() - 1));
  for (const reference::use& edge : target->predecessors)
    append_operand(ir, edge.user, edge.user->operands.back());
};

/// Erases what the branches pass to an unused argument, then that argument. Without one, it tries to take an
/// operand that an op cannot spare, or does not have.
void erase_passed(auto& ir, turn& now, const auto& erase) {
  block target = now.some_block(has_spare_argument);
  if (!has_spare_argument(target)) {
    op subject = now.some_op("op");
    const bool is_rigid = subject->name == "arith.subi" || subject->name == "scf.if";
    std::vector<bool> mask(subject->operands.size() + (is_rigid ? 0 : 1), true);
    return now.expect(!conclude_edit(now, erase(subject, mask)), "an operand that is needed was erased");
  }
  const std::size_t index = first_unused(target->arguments);
  for (const auto& [branch, mask] : branches_passing(target, index)) expect_done(now, erase(branch, mask));
  now.expect(conclude_edit(now, erase_argument(ir, target, index)), "the rest of an edit is refused");
}

constexpr auto use_erase_operands = [](auto& ir, turn& now) {
  erase_passed(ir, now, [&](op subject, const std::vector<bool>& mask) {
    std::vector<std::size_t> indices;
    for (std::size_t i = mask.size(); i-- > 0;) indices.insert(indices.end(), mask[i] ? 2 : 0, i);
    return erase_operands(ir, subject, indices);
  });
};

constexpr auto use_erase_operands_by_mask = [](auto& ir, turn& now) {
  erase_passed(ir, now, [&](op subject, const std::vector<bool>& mask) {
    return erase_operands_by_mask(ir, subject, mask);
  });
};

constexpr auto use_add_carried = [](auto& ir, turn& now) {
  op loop = now.some_op("loop", is_loop);
  value init = now.value_near(loop);
  const auto report = add_carried(ir, loop, init);
  if (conclude_edit(now, report)) use_instead(ir, loop, init, report.added.back());
};

constexpr auto use_erase_carried = [](auto& ir, turn& now) {
  op loop = now.some_op("loop", [](op each) { return !each->regions.empty() && has_unused(each->results); });
  const bool by_argument = !loop->regions.empty() && now.flag("by_argument", 4);
  const std::vector<value> values = by_argument ? parameters_of(loop->regions.back()) : loop->results;
  const std::size_t index = some_index(now, values);
  conclude_edit(now, erase_carried(ir, loop, index < values.size() ? values[index] : now.value_near(loop)));
};

/// Mostly a private function that returns something.
region some_callee(turn& now) {
  return now.function([](region body) {
    return find_attribute(*body->parent, "sym_visibility") != nullptr && result_count(body) > 0;
  });
}

constexpr auto use_add_parameter = [](auto& ir, turn& now) {
  region function = some_callee(now);
  value like = now.value_near(now.some_op("like"));
  conclude_edit(now, add_parameter(ir, function, like, [&](op call) { return now.value_near(call, like); }));
};

constexpr auto use_add_function_result = [](auto& ir, turn& now) {
  region function = some_callee(now);
  value like = now.value_near(now.some_op("like"));
  const auto returned = [&](block exit) { return now.value_near(exit->last, like); };
  conclude_edit(now, add_function_result(ir, function, like, returned));
};

constexpr auto use_erase_parameters = [](auto& ir, turn& now) {
  region function = some_callee(now);
  conclude_edit(now, erase_parameters(ir, function, now.indices(parameters_of(function).size())));
};

constexpr auto use_erase_function_results = [](auto& ir, turn& now) {
  region function = some_callee(now);
  conclude_edit(now, erase_function_results(ir, function, now.indices(result_count(function))));
};

constexpr auto use_permute_parameters = [](auto& ir, turn& now) {
  region function = some_callee(now);
  conclude_edit(now, permute_parameters(ir, function, now.order(parameters_of(function).size())));
};

constexpr auto use_permute_function_results = [](auto& ir, turn& now) {
  region function = some_callee(now);
  conclude_edit(now, permute_function_results(ir, function, now.order(result_count(function))));
};

bool has_attributes(op subject) { return !subject->attributes.empty(); }

void conclude_attributes(turn& now, const auto& report) {
  now.note(report.changed);
  now.note(report.conflicts);
  now.expect(report.refusals.empty() || report.changed.empty(), "it changed attributes and refused");
  now.conclude(report.changed.size(), report.refusals);
}

constexpr auto use_strip_attributes = [](auto& ir, turn& now) {
  op subject = now.some_op("op", has_attributes);
  const auto none = [](std::string_view /*name*/) { return false; };
  conclude_attributes(now,
                      now.flag("all") ? strip_attributes(ir, subject, none) : strip_attributes(ir, subject));
};

constexpr auto use_forward_attributes = [](auto& ir, turn& now) {
  op source = now.some_op("source", has_attributes);
  const auto may_clash = [&](op each) {
    return each != source && has_attributes(source) &&
           find_attribute(*each, source->attributes.front().name) != nullptr;
  };
  op target = now.some_op("target", now.one_in(2) ? may_clash : turn::op_filter{});
  const auto rule = now.flag("refuse")      ? on_conflict::refuse
                    : now.flag("overwrite") ? on_conflict::overwrite
                                            : on_conflict::keep_target;
  conclude_attributes(now, forward_attributes(ir, source, target, rule));
};

constexpr auto use_prune = [](auto& ir, turn& now) {
  const auto report = prune(ir, now.scope());
  const auto& erased = report.erased;
  const std::vector<std::size_t> counts{erased.ops,        erased.op_results,       erased.block_arguments,
                                        erased.parameters, erased.function_results, erased.bypassed_uses};
  now.note(counts);
  now.conclude(*std::max_element(counts.begin(), counts.end()), report.refusals);
};

constexpr auto use_deduplicate = [](auto& ir, turn& now) {
  const auto report = deduplicate(ir);
  for (const auto& survivor : report.survivors) {
    now.note(survivor.function);
    now.note(survivor.twins);
  }
  now.conclude(report.survivors.size(), report.refusals);
};

constexpr auto use_cse = [](auto& ir, turn& now) {
  const auto report = cse(ir, now.scope());
  now.note(report.merged_reads);
  now.conclude(report.merged_ops, report.refusals);
};

}  // namespace

std::vector<step> steps() {
  return {step_of("add_result", 1, use_add_result),
          step_of("erase_result", 1, use_erase_result),
          step_of("add_argument", 1, use_add_argument),
          step_of("erase_argument", 1, use_erase_argument),
          step_of("erase_operands", 1, use_erase_operands),
          step_of("erase_operands_by_mask", 1, use_erase_operands_by_mask),
          step_of("add_carried", 2, use_add_carried),
          step_of("erase_carried", 2, use_erase_carried),
          step_of("add_parameter", 1, use_add_parameter),
          step_of("add_function_result", 1, use_add_function_result),
          step_of("erase_parameters", 1, use_erase_parameters),
          step_of("erase_function_results", 1, use_erase_function_results),
          step_of("permute_parameters", 1, use_permute_parameters),
          step_of("permute_function_results", 1, use_permute_function_results),
          step_of("strip_attributes", 1, use_strip_attributes, false),
          step_of("forward_attributes", 1, use_forward_attributes),
          step_of("prune", 4, use_prune),
          step_of("cse", 4, use_cse),
          step_of("deduplicate", 2, use_deduplicate)};
}

}  // namespace regraft::test::pipelines::lists
