// Plans for random and for large programs. The worked examples are in transform/partition.cpp.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <numeric>
#include <random>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <regraft/transform/partition.hpp>

#include "support/both_ways.hpp"
#include "support/heap_meter.hpp"
#include "support/plan_checker.hpp"
#include "support/random_graph.hpp"
#include "support/snippets.hpp"

namespace regraft::test::plan_tests {
namespace {

using op = reference::op*;

using graphs::lot;
using graphs::random_graph;

reference_options random_options(std::mt19937& random) {
  const auto sometimes = [&] { return random() % 4 == 0; };
  reference_options options;
  if (sometimes()) options.min_ops = 2 + (random() % 3);
  if (sometimes()) options.max_ops = 4 + (random() % 30);
  if (sometimes()) options.max_inputs = 1 + (random() % 6);
  if (sometimes()) options.max_outputs = 1 + (random() % 4);
  if (sometimes()) options.key = [](op each) { return lot(each, 1) % 4 == 0 ? "gpu" : "cpu"; };
  if (sometimes()) {
    options.weight = [](op each) { return lot(each, 2) % 12; };
    options.max_weight = 10 + (random() % 40);
  }
  if (sometimes())
    options.admit = [](const group_summary& group) { return (group.inputs + group.outputs) % 5 != 4; };
  options.merge_shared_inputs = !sometimes();
  options.merge_unrelated = random() % 2 == 0;
  options.target.clone_constants = sometimes();
  return options;
}

/// Some ops ask something of their first operand, some cannot give a value, and the rest pass a need on.
reference_policy random_policy(std::uint32_t rejected_one_in, bool constrains) {
  return reference_policy{}.add(
      [=](op each, std::span<const constraint> results, std::span<constraint> operands) {
        const constraint wanted = results.empty() ? constraint::none : *std::ranges::max_element(results);
        if (lot(each, 3) % rejected_one_in == 0 || (wanted == constraint::value && lot(each, 4) % 3 == 0))
          return false;
        std::ranges::fill(operands, wanted);
        if (constrains && !operands.empty() && lot(each, 5) % 4 == 0) {
          operands[0] = std::max(wanted, static_cast<constraint>(1 + (lot(each, 6) % 3)));
        }
        return true;
      });
}

void check_refused_merges_name_a_use(const reference_plan& plan) {
  std::map<op, const op_list*> groups;
  for (const auto& group : plan.groups) {
    for (const op member : group.ops) groups[member] = &group.ops;
  }
  for (const auto& refused : plan.refused_merges) {
    bool are_linked = false;
    for (const op a : *groups[refused.first]) {
      for (const op b : *groups[refused.second]) are_linked = are_linked || uses_result_of(b, a);
    }
    CHECK(uses_result_of(refused.second, refused.first) == are_linked);
  }
}

void check_applies(auto& ir, const reference_plan& plan) {
  const auto report = regraft::apply(ir, plan);
  REQUIRE(report.refusals.empty());
  REQUIRE(report.groups.size() == plan.groups.size());
  for (const auto& made : report.groups) {
    if (plan.target.wrap_in.empty())
      CHECK(made.call->operands.size() == plan.groups[made.group].inputs.size());
    CHECK(made.call->results.size() == plan.groups[made.group].outputs.size());
  }
}

/// Plans by options drawn from the program's size, has the plan judged, and applies it.
auto checked_partition(std::map<refusal_kind, int>& seen) {
  return [&seen](auto& ir, reference::module& program) {
    std::mt19937 random{static_cast<std::uint32_t>(text_of(program).size())};
    const reference_options options = random_options(random);
    const std::uint32_t rejected_one_in = 3 + (random() % 30);
    const reference_policy policy = random_policy(rejected_one_in, random() % 3 == 0);
    const reference_plan plan = plan_partition(ir, top_of(program), policy, options);
    plan_checker{program, plan, options, policy}.check(
        [&](op a, op b) { return blocking_path(ir, plan, a, b); });
    for (const auto& refused : plan.refused_merges) ++seen[refused.kind];
    check_refused_merges_name_a_use(plan);
    check_applies(ir, plan);
  };
}

TEST_CASE("on random graphs the groups are acyclic, within budget and maximal, and each reason is real") {
  std::map<refusal_kind, int> seen;
  const auto transforms = both_ways(checked_partition(seen));
  for (std::uint32_t seed = 0; seed < 120; ++seed) {
    CAPTURE(seed);
    REQUIRE(
        !check_behaviour(random_graph(seed, 12 + (seed % 6 == 0 ? seed : seed % 40)), transforms).empty());
  }
  using enum refusal_kind;
  for (const auto kind : {path_between, different_keys, too_many_ops, too_many_inputs, too_many_outputs,
                          too_heavy, constraint_blocked, declined}) {
    CHECK_MESSAGE(seen[kind] > 10, reason(kind));
  }
}

TEST_CASE("so they are in generated programs, with loops, branches, calls, cells and asserts") {
  std::map<refusal_kind, int> seen;
  CHECK(check_generated({.programs = 40}, checked_partition(seen)) > 0.9);
}

/// Adds vetoes of every kind, by lot, on the ops and values that the program has at first.
template <class Base>
struct with_random_vetoes : Base {
  std::size_t first_new_op;
  std::uint32_t odds;

  bool spares(op subject, std::size_t salt, std::uint32_t rarity = 1) const {
    return subject->id >= first_new_op ||
           lot(subject, static_cast<std::uint32_t>(salt * 7919)) % (odds * rarity) != 0;
  }
  bool can_pass(reference::value* v, crossing way) {
    const op maker = v->producer != nullptr ? v->producer : v->owner->parent->parent;
    return spares(maker, 10 + (2 * v->index) + (way == crossing::in ? 1 : 0)) && Base::can_pass(v, way);
  }
  bool accepts_passed(op user, std::size_t index, crossing way) {
    return spares(user, 50 + (2 * index) + (way == crossing::in ? 1 : 0), 2) &&
           Base::accepts_passed(user, index, way);
  }
  bool can_outline(op o) { return spares(o, 1) && Base::can_outline(o); }
  bool can_wrap(op o, std::string_view kind) { return spares(o, 2) && Base::can_wrap(o, kind); }
  bool can_clone(op o) { return spares(o, 3) && Base::can_clone(o); }
  bool is_frame_bound(op o) { return !spares(o, 4, 8) || Base::is_frame_bound(o); }
  bool can_call_from(reference::block* b) { return spares(b->parent->parent, 5) && Base::can_call_from(b); }
};

template <class Base>
with_random_vetoes<Base> add_random_vetoes(const Base& ir, const reference::module& program,
                                           std::mt19937& random) {
  return {ir, program.op_id_bound(), 6U << (random() % 5)};
}

TEST_CASE("whatever the adapter vetoes, a plan is applied with no refusal, and with the boundaries it gave") {
  std::map<refusal_kind, int> seen;
  const auto partition = [&](auto& plain, reference::module& program) {
    std::mt19937 random{static_cast<std::uint32_t>(text_of(program).size())};
    auto ir = add_random_vetoes(plain, program, random);
    reference_options options = random_options(random);
    if (random() % 4 == 0) options.target.wrap_in = "tf_device.cluster";
    const reference_plan plan =
        plan_partition(ir, top_of(program), [](op each) { return lot(each, 0) % 9 != 0; }, options);
    for (const auto& refused : plan.refusals) ++seen[refused.kind];
    reference_plan again = plan;
    REQUIRE(recheck(ir, again).empty());
    for (std::size_t i = 0; i < plan.groups.size(); ++i) {
      CHECK(again.groups[i].inputs == plan.groups[i].inputs);
      CHECK(again.groups[i].outputs == plan.groups[i].outputs);
    }
    check_applies(ir, plan);
  };
  CHECK(check_generated({.programs = 30}, partition) > 0.8);
  using enum refusal_kind;
  for (const auto kind :
       {cannot_call, cannot_outline, frame_bound, cannot_pass_in, cannot_pass_out, copied_instead})
    CHECK_MESSAGE(seen[kind] > 10, reason(kind));
}

/// The groups, and the ops left out, that stand directly in the region.
auto plan_within(const reference_plan& plan, const reference::region* region) {
  std::vector<std::tuple<op_list, std::vector<use_t<reference::adapter>>, std::vector<op_result<op>>>> groups;
  for (const auto& group : plan.groups) {
    if (group.ops.front()->parent->parent == region)
      groups.emplace_back(group.ops, group.inputs, group.outputs);
  }
  std::vector<std::pair<op, refusal_kind>> left_out;
  for (const auto& refused : plan.refusals) {
    if ((*refused.op)->parent->parent == region) left_out.emplace_back(*refused.op, refused.kind);
  }
  return std::pair{groups, left_out};
}

TEST_CASE("the regions of an op that is accepted and then left out are planned as they would be alone") {
  int compared = 0;
  for (std::uint32_t seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    auto program = parsed_unverified(generate_program(seed, {.statements = 60, .depth = 6, .calls = false}));
    std::mt19937 random{seed};
    auto ir = add_random_vetoes(reference::adapter{program}, program, random);
    ir.odds *= 4;
    reference_options options = random_options(random);
    options.max_inputs = 2 + (random() % 5);
    const auto accepts = [](op each) { return !each->regions.empty() || lot(each, 0) % 9 != 0; };
    const reference_plan plan = plan_partition(ir, top_of(program), accepts, options);
    for (const auto& refused : plan.refusals) {
      for (reference::region* const region : (*refused.op)->regions) {
        REQUIRE(
            (plan_within(plan, region) == plan_within(plan_partition(ir, region, accepts, options), region)));
        ++compared;
      }
    }
  }
  CHECK(compared > 300);
}

TEST_CASE("wrapping the groups of generated programs keeps what they do") {
  const auto wrap = [](auto& ir, reference::module& program) {
    const auto accepts = [](op each) { return lot(each, 0) % 5 != 0; };
    const auto plan =
        plan_partition(ir, top_of(program), accepts, {.target = {.wrap_in = "tf_device.cluster"}});
    CHECK(regraft::apply(ir, plan).refusals.empty());
  };
  CHECK(check_generated({.programs = 20}, wrap) > 0.9);
}

TEST_CASE("a random set of ops is outlined, or refused with a path that leaves it and comes back") {
  int outlined = 0;
  int refused = 0;
  const auto transforms = both_ways([&](auto& ir, reference::module& program) {
    op_list set;
    for (op each = body_of(program, "main")->blocks[0]->first; each->next != nullptr; each = each->next) {
      if (lot(each, static_cast<std::uint32_t>(program.op_id_bound())) % 5 == 0)
        set.insert(set.begin(), each);
    }
    const std::string before = text_of(program);
    const auto report = outline_group(ir, set);
    outlined += static_cast<int>(report.groups.size());
    if (report.refusals.empty()) return;
    ++refused;
    CHECK(text_of(program) == before);
    REQUIRE(report.path.size() >= 3);
    for (const op& step : report.path) {
      CHECK(std::ranges::count(set, step) ==
            (&step == &report.path.front() || &step == &report.path.back() ? 1 : 0));
    }
  });
  for (std::uint32_t seed = 0; seed < 60; ++seed)
    CHECK(!check_behaviour(random_graph(seed, 8 + (seed / 3)), transforms).empty());
  CHECK(outlined > 20);
  CHECK(refused > 20);
}

TEST_CASE("an order list agrees with a vector when every move goes to the same few places") {
  constexpr std::uint32_t size = 300;
  detail::order_list list;
  list.reset(size);
  std::vector<std::uint32_t> expected(size);
  std::iota(expected.begin(), expected.end(), 0U);
  for (std::uint32_t step = 0; step < 6000; ++step) {
    const std::uint32_t moved = 2 + ((step * 7) % (size - 2));
    const std::uint32_t anchor = (step / 500) % 2;
    const bool after = (step / 1000) % 2 == 0;
    std::erase(expected, moved);
    expected.insert(std::ranges::find(expected, anchor) + (after ? 1 : 0), moved);
    after ? list.move_after(moved, anchor) : list.move_before(moved, anchor);
    REQUIRE(std::ranges::adjacent_find(
                expected, [&](auto a, auto b) { return list.rank(a) >= list.rank(b); }) == expected.end());
  }
}

// Large blocks. A planner that was quadratic on one of these would not end in the test's time.

/// By default just past a power of two, where the tables are at their emptiest. A multiple of 100.
std::uint32_t large_size() {
  const char* const given = std::getenv("REGRAFT_OPS");
  return given != nullptr ? static_cast<std::uint32_t>(std::stoul(given)) : 33'000U;
}

/// `operands(i)` gives the two earlier ops that op `i` uses.
template <class Operands>
reference::module large_block(std::string_view name, Operands operands) {
  const std::uint32_t large = large_size();
  auto program = parsed(function("f", "(i32) -> ()", R"(^bb0(%x: i32): "func.return"() : () -> ())"));
  reference::block* const home = body_of(program, "f")->blocks[0];
  std::vector<reference::value*> values{home->arguments[0]};
  for (std::uint32_t i = 1; i <= large; ++i) {
    const op made = program.create_op(name);
    for (const std::uint32_t from : operands(i)) reference::module::add_operand(made, values[from]);
    values.push_back(program.add_result(made, "i32"));
    reference::module::move(made, home, home->last);
  }
  return program;
}

using pair = std::array<std::uint32_t, 2>;
pair chain(std::uint32_t i) { return {i - 1, i - 1}; }
pair fan(std::uint32_t i) { return {std::min(i - 1, 1U), 0}; }
pair diamonds(std::uint32_t i) { return i % 3 == 0 ? pair{i - 1, i - 2} : pair{i - (i % 3), i - (i % 3)}; }
pair side_by_side(std::uint32_t i) { return {i - std::min(i, 61U), i - std::min(i, 61U)}; }
pair far_uses(std::uint32_t i) { return {i - 1, static_cast<std::uint32_t>((i * 2654435761ULL >> 8U) % i)}; }

TEST_CASE("planning a large block takes under 250 bytes an op") {
  const std::uint32_t large = large_size();
  struct shape {
    std::string_view op_name;
    pair (*operands)(std::uint32_t);
    reference_options options;
    std::size_t groups;  // Zero if it is not known.
  };
  const reference_options fewest{.merge_unrelated = true};
  const reference_options three_keys{.key = [](op o) { return std::to_string(o->id * 2654435761U % 7 % 3); },
                                     .merge_unrelated = true};
  const std::array<shape, 12> shapes{
      {{"arith.addi", chain, {}, large / 100},
       {"arith.addi", fan, {}, 1},
       {"arith.addi", diamonds, {}, 0},
       {"test.effect", fan, {}, large / 100},
       {"arith.addi", far_uses, {}, large / 100},
       {"arith.addi", chain, {.max_ops = 9}, 11 * large / 100},
       {"arith.addi", diamonds, {.max_inputs = 4, .max_outputs = 4}, 0},
       {"arith.addi", far_uses, fewest, large / 100},
       {"arith.addi", fan, three_keys, 3},
       {"arith.addi", side_by_side, fewest, 0},
       {"arith.addi", side_by_side, three_keys, 0},
       {"arith.addi", side_by_side, {.max_ops = 50, .merge_unrelated = true}, 0}}};
  for (const shape& each : shapes) {
    CAPTURE(&each - shapes.data());
    auto program = large_block(each.op_name, each.operands);
    reference::adapter ir{program};
    reference::region* const body = body_of(program, "f");
    const auto first = body->blocks[0]->first->id;
    const heap_meter meter;
    const auto plan =
        plan_partition(ir, body, [&](op o) { return (o->id - first) % 100 != 99; }, each.options);
    CHECK(meter.peak() / large < 250);
    CHECK(meter.peak() / large > 50);
    CHECK(plan.refusals.size() == (large / 100) + 1);
    CHECK((each.groups == 0 || plan.groups.size() == each.groups));
  }
}

TEST_CASE("each block of a deep nest is planned, and its group outlined") {
  constexpr std::size_t depth = 10'000;
  std::string text = "^bb0(%x: i32):\n";
  for (std::size_t i = 0; i < depth; ++i) {
    text.append("%v")
        .append(std::to_string(i))
        .append(" = \"arith.addi\"(%x, %x) : (i32, i32) -> i32\n\"scf.execute_region\"() ({\n");
  }
  // The cell is tied to the function, and so is every op around it.
  text += R"(%cell = "memref.alloca"() : () -> memref<i32>
             "test.keep"(%cell) : (memref<i32>) -> ())";
  for (std::size_t i = 0; i < depth; ++i) text += "\"scf.yield\"() : () -> ()\n}) : () -> ()\n";
  auto program = parsed_unverified(function("f", "(i32) -> ()", text + "\"func.return\"() : () -> ()"));
  reference::adapter ir{program};
  const auto plan = plan_partition(ir, top_of(program), named("arith.*,scf.*"));
  CHECK(plan.groups.size() == depth);
  CHECK(regraft::apply(ir, plan).groups.size() == depth);
}

}  // namespace
}  // namespace regraft::test::plan_tests
