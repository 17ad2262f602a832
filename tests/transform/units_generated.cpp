// Units, copies, barred values and free inputs on generated programs. A plan is judged by the calls that it
// makes.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include <regraft/transform/make_contiguous.hpp>
#include <regraft/transform/partition.hpp>

#include "support/both_ways.hpp"
#include "support/partitions.hpp"

namespace regraft::test::units_generated_tests {
namespace {

using op = reference::op*;
using value = reference::value*;
using group = op_group_t<reference::adapter>;

value value_at(const use_t<reference::adapter>& site) { return (*site.op)->operands[site.index]; }

struct totals {
  std::size_t copies = 0;
  std::size_t from_other_blocks = 0;
  std::size_t whole_units = 0;
  std::size_t must_follow_members = 0;
};

/// Options that depend on the program's text alone, and the checks of a plan against them.
class trial {
 public:
  trial(reference::module& program, const group_target& target)
      : seed_(digest_of(text_of(program), 0) >> 8U), options_{.target = target} {
    for (const op o : reference::ops_under(*program.root))
      ranks_[o] = digest_of(std::to_string(ranks_.size()), seed_) >> 8U;
    options_.merge_unrelated = is_on(0);
    options_.target.clone_constants = is_on(1) && !target.in_place;
    if (is_on(2)) options_.max_inputs = 3;
    if (is_on(3) && is_on(4)) options_.max_outputs = 2;
    if (is_on(5) && is_on(6)) options_.min_ops = 3;
    if (is_on(7)) options_.key = [this](op o) { return std::string(one_in(4, o, 0) ? 1 : 0, 'k'); };
    if (is_on(8) || is_on(9)) options_.copy = [this](op o) { return one_in(2, o, 1); };
    if (is_on(10)) options_.tied_ops = [this](op o, std::vector<op>& tied) { tied = partners_of(o); };
    if (is_on(11))
      values_.is_barred = [this](value v) { return v->producer != nullptr && one_in(6, v->producer, 2); };
    if (is_on(12))
      values_.is_free_input = [this](value v) { return v->producer == nullptr || one_in(3, v->producer, 3); };
    options_.admit = [this](const group_summary& summary) {
      admitted_.emplace(summary.ops, summary.inputs, summary.outputs);
      return true;
    };
  }

  reference_plan checked_plan(auto& ir, reference::module& program, totals& seen) {
    const auto accepts = [&](op o) {
      return o->name != "func.func" && !one_in(o->regions.empty() ? 6 : 2, o, 4);
    };
    auto plan = plan_partition(ir, top_of(program), accepts, options_, values_);
    std::map<op, const group*> homes;
    for (const group& each : plan.groups) {
      check_boundary(each);
      for (const op member : each.ops) homes[member] = &each;
      seen.copies += each.copies.size();
      for (const op original : each.copies)
        seen.from_other_blocks += original->parent != each.ops[0]->parent ? 1 : 0;
    }
    if (options_.tied_ops) check_units(plan, homes, seen);
    return plan;
  }

 private:
  [[nodiscard]] bool is_on(unsigned bit) const { return ((seed_ >> bit) & 1U) != 0; }
  [[nodiscard]] bool one_in(std::uint64_t odds, op o, unsigned field) const {
    return (ranks_.at(o) >> (8 * field)) % odds == 0;
  }

  [[nodiscard]] std::vector<op> partners_of(op o) const {
    op partner = o->previous;
    if (!o->operands.empty() && o->operands[0]->producer != nullptr) partner = o->operands[0]->producer;
    const bool ties = one_in(4, o, 5) && partner != nullptr && partner->parent == o->parent;
    // Functions may copy a constant, which then need not be with its unit.
    return ties && o->name != "arith.constant" && partner->name != "arith.constant" ? std::vector{partner}
                                                                                    : std::vector<op>{};
  }

  void check_boundary(const group& each) const {
    std::size_t counted = 0;
    for (const auto& site : each.inputs) {
      if (values_.is_barred) CHECK_FALSE(values_.is_barred(value_at(site)));
      if (!values_.is_free_input || !values_.is_free_input(value_at(site))) ++counted;
    }
    for (const auto& [producer, index] : each.outputs) {
      if (values_.is_barred) CHECK_FALSE(values_.is_barred(producer->results[index]));
    }
    CHECK(counted <= options_.max_inputs);
    CHECK(each.outputs.size() <= options_.max_outputs);
    CHECK(admitted_.contains({each.ops.size(), counted, each.outputs.size()}));
  }

  void check_units(const reference_plan& plan, std::map<op, const group*>& homes, totals& seen) const {
    for (const auto& refused : plan.refusals) homes[*refused.op] = nullptr;
    for (const auto& [o, home] : homes) {
      for (const op partner : partners_of(o)) {
        if (!homes.contains(partner)) continue;  // It defines a function.
        CHECK(homes.at(partner) == home);
        if (home != nullptr) ++seen.whole_units;
      }
    }
  }

  std::uint64_t seed_;
  std::map<op, std::uint64_t> ranks_;
  reference_options options_;
  boundary_options_t<reference::adapter> values_;
  std::set<std::tuple<std::size_t, std::size_t, std::size_t>> admitted_;
};

void check_recheck_agrees(auto& ir, const reference_plan& plan) {
  reference_plan checked = plan;
  REQUIRE(recheck(ir, checked).empty());
  for (std::size_t i = 0; i < plan.groups.size(); ++i) {
    CHECK(checked.groups[i].copies == plan.groups[i].copies);
    CHECK(checked.groups[i].inputs == plan.groups[i].inputs);
    CHECK(checked.groups[i].outputs == plan.groups[i].outputs);
  }
}

/// Each call takes the planned inputs in their order, or the results of the calls that replaced those.
void apply_and_compare(auto& ir, const reference_plan& plan) {
  std::vector<std::vector<value>> inputs;
  std::vector<std::vector<value>> outputs;
  for (const group& each : plan.groups) {
    inputs.emplace_back();
    outputs.emplace_back();
    for (const auto& site : each.inputs) inputs.back().push_back(value_at(site));
    for (const auto& [producer, index] : each.outputs) outputs.back().push_back(producer->results[index]);
  }
  const auto report = apply(ir, plan);
  REQUIRE(report.refusals.empty());
  std::map<value, value> replaced;
  for (const auto& made : report.groups) {
    REQUIRE(made.call->results.size() == outputs[made.group].size());
    for (std::size_t i = 0; i < made.call->results.size(); ++i)
      replaced[outputs[made.group][i]] = made.call->results[i];
  }
  for (const auto& made : report.groups) {
    for (value& v : inputs[made.group]) v = replaced.contains(v) ? replaced[v] : v;
    if (plan.target.wrap_in.empty()) CHECK(std::ranges::equal(made.call->operands, inputs[made.group]));
  }
}

/// The edges into a group's step carry those of its inputs that come from another step, and nothing else.
void check_edges(const reference_plan& plan, const block_steps<op, reference::block*>& block) {
  std::set<op> in_a_step;
  for (const auto& step : block.steps) in_a_step.insert(step.ops.begin(), step.ops.end());
  std::vector<std::set<value>> brought(block.steps.size());
  for (const auto& edge : block.edges) {
    CHECK(edge.from < edge.to);
    for (const auto& [producer, index] : edge.values) brought[edge.to].insert(producer->results[index]);
  }
  for (std::size_t i = 0; i < block.steps.size(); ++i) {
    if (!block.steps[i].group) continue;
    std::set<value> needed;
    for (const auto& site : plan.groups[*block.steps[i].group].inputs) {
      const op producer = value_at(site)->producer;
      if (producer == nullptr || producer->parent != block.block) continue;
      CHECK(in_a_step.contains(producer));
      needed.insert(value_at(site));
    }
    CHECK(brought[i] == needed);
  }
}

constexpr program_shape shape{
    .statements = 14, .depth = 4, .opaque_regions = true, .views = true, .dead_cycles = true, .risky = true};

TEST_CASE("calls and wrappers have the planned boundaries, within the budgets and with no barred value") {
  for (const group_target& target : {group_target{}, group_target{.wrap_in = "scf.execute_region"}}) {
    totals seen;
    const auto edit = [&](auto& ir, reference::module& program) {
      const auto plan = trial{program, target}.checked_plan(ir, program, seen);
      check_recheck_agrees(ir, plan);
      apply_and_compare(ir, plan);
    };
    CHECK(check_generated({.programs = 80, .shape = shape}, edit) > 0.9);
    CHECK(seen.from_other_blocks > 100);
    CHECK(seen.copies > seen.from_other_blocks + 100);
    CHECK(seen.whole_units > 20);
  }
}

TEST_CASE("in place, steps carry the planned inputs, and groups take ops with must-follow edges") {
  totals seen;
  const auto edit = [&](auto& ir, reference::module& program) {
    auto plan = trial{program, {.in_place = true}}.checked_plan(ir, program, seen);
    const auto steps = plan_steps(ir, plan);
    REQUIRE(steps.refusals.empty());
    for (const auto& block : steps.blocks) check_edges(plan, block);
    for (const group& each : plan.groups)
      seen.must_follow_members +=
          std::ranges::count_if(each.ops, [&](op o) { return has_order_edges(ir, o); });
    const auto report = make_contiguous(ir, plan);
    CHECK(report.refusals.empty());
    for (const auto& ops : report.groups)
      CHECK(std::ranges::adjacent_find(ops, [](op a, op b) { return a->next != b; }) == ops.end());
  };
  program_shape described = shape;
  described.opaque_regions = false;  // Such a region is not reordered.
  CHECK(check_generated({.programs = 60, .shape = described}, edit) > 0.8);
  for (std::uint64_t seed = 0; seed < 20; ++seed)
    check_behaviour(with_order_edges(generate_program(seed, described), seed), both_ways(edit));
  CHECK(seen.copies > 100);
  CHECK(seen.must_follow_members > 20);
}

}  // namespace
}  // namespace regraft::test::units_generated_tests
