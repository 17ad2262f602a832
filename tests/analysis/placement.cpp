// Choosing a back end for each op, and giving up the groups that do not pay.
#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/analysis/placement.hpp>
#include <regraft/transform/partition.hpp>

#include "support/differential.hpp"
#include "support/placement_oracle.hpp"
#include "support/programs.hpp"
#include "support/shorthand.hpp"
#include "support/small_stack.hpp"

namespace regraft::test::placement_tests {
namespace {

using op = reference::op*;
using value = reference::value*;
using cost = std::optional<std::uint64_t>;
using enum refusal_kind;

constexpr std::uint64_t dearest = std::numeric_limits<std::uint64_t>::max();

/// `size` ops that can be placed, some inside others, with effects between them.
std::string random_program(std::uint32_t seed, std::size_t size) {
  std::mt19937 random{seed};
  std::vector<std::string> values{"%x", "%y", "%one"};
  const auto any = [&] {
    return values[values.size() - 1 - (random() % (random() % 2 == 0 ? 2 : values.size()))];
  };
  const auto sum = [&](const std::string& name) {
    const std::string first = any();
    const std::string second = any();
    return name + (random() % 3 == 0 ? " = muli " : " = addi ") + first + " " + second + "\n";
  };
  std::string text;
  for (std::size_t i = 0; i < size; ++i) {
    const std::string name = "%v" + std::to_string(i);
    const auto kind = i + 2 < size ? random() % 10 : 9;
    if (kind == 0) {
      text += name + " = if %p {" + sum(name + "a");
      text += "yield " + name + "a } else { yield " + any() + " }\n";
      i += 1;
    } else if (kind == 1) {
      text.append(name + " = if %p {").append(name + "a = if %q {" + sum(name + "b"));
      text += "yield " + name + "b } else { yield %y }; ";
      text += "yield " + name + "a } else { yield " + any() + " }\n";
      i += 2;
    } else {
      text += sum(name);
    }
    if (kind == 2) text += "print " + name + "\n";
    values.push_back(name);
  }
  return expand(text + "print " + values.back());
}

/// The NPU runs the `names` for 1 each. The host takes 10, and nothing for what the shorthand adds.
reference_costs npu_costs(std::string_view names, std::uint64_t move, std::uint64_t launch = 0) {
  return {
      .backends = {"npu", "host"},
      .host = 1,
      .op_cost = [runs = named(names), is_work = named("arith.addi,arith.muli,arith.subi,arith.xori,scf.*")](
                     op o, std::size_t at) -> cost {
        if (at == 0) return runs(o) ? cost{1} : std::nullopt;
        return is_work(o) ? 10 : 0;
      },
      .move_cost = [move](value, std::size_t, std::size_t) { return move; },
      .launch_cost = [launch](std::size_t) { return launch; }};
}

struct sample {
  explicit sample(const std::string& body) : program(parsed(expand(body))) {}

  auto place(const reference_costs& costs) { return place_ops(ir, whole_program, costs); }
  op find(std::string_view name, std::size_t index = 0) const { return op_named(program, name, index); }

  reference::module program;
  reference::adapter ir{program};
};

TEST_CASE("placement: ops leave the host together when no one of them would pay") {
  sample code{"%a = addi %x %x; %b = addi %a %x; %c = addi %b %x; print %c"};
  CHECK(code.place(npu_costs("arith.addi", 13)).cost == 29);  // %x moves once for its three users.
  CHECK(code.place(npu_costs("arith.addi", 13)).backend_of(code.find("arith.addi", 1)) == 0);
  CHECK(code.place(npu_costs("arith.addi", 14)).cost == 30);
  CHECK(code.place(npu_costs("arith.addi", 14)).backend_of(code.find("arith.addi", 1)) == 1);
}

TEST_CASE("placement: an op with regions is weighed against the best placement of its insides") {
  sample code{"%r = if %p { %a = addi %x %x; %b = muli %a %a; yield %b } else { yield %y }; print %r"};
  const auto costs = npu_costs("scf.if,arith.addi", 2);
  const auto whole = code.place(costs);
  CHECK(whole.cost == 1 + (4 * 2));
  CHECK(whole.backend_of(code.find("arith.muli")) == 0);
  CHECK(whole.policy()(code.find("scf.if")));
  CHECK_FALSE(whole.policy()(code.find("arith.muli")));

  const auto inside = code.place(npu_costs("arith.addi", 2));
  CHECK(inside.cost == 10 + 1 + 10 + (2 * 2));
  CHECK(inside.policy()(code.find("arith.addi")));

  const auto arm = place_ops(code.ir, code.find("scf.if")->regions[0], costs);
  CHECK(arm.cost == 1 + 10 + (2 * 2));
  CHECK(arm.backend_of(code.find("scf.if")) == 1);
}

TEST_CASE("placement: what no group could hold stays on the host") {
  sample code{"scope { %m = memref.alloca; %r = test.keep %m }; %a = addi %x %x; print %a"};
  auto costs = npu_costs("*", 0);
  const auto placed = code.place(costs);
  for (const std::string name : {"func.func", "func.return", "memref.alloca", "scf.execute_region"})
    CHECK_MESSAGE(placed.backend_of(code.find(name)) == 1, name);
  CHECK(placed.backend_of(code.find("arith.addi")) == 0);
  costs.target.in_place = true;
  CHECK(code.place(costs).backend_of(code.find("scf.execute_region")) == 0);

  costs.tied_ops = [&](op o, std::vector<op>& tied) {
    if (o->name == "test.keep") tied.push_back(code.find("arith.addi"));
  };
  CHECK(code.place(costs).backend_of(code.find("arith.addi")) == 1);
}

TEST_CASE("placement: a value that cannot cross a boundary keeps its two ends together") {
  auto program = parsed(procedure(R"(
    %v = "vector.broadcast"(%x) : (i32) -> vector<[4]xi32>
    %w = "arith.addi"(%v, %v) : (vector<[4]xi32>, vector<[4]xi32>) -> vector<[4]xi32>
    %s = "vector.reduction"(%w) <{kind = #vector.kind<add>}> : (vector<[4]xi32>) -> i32
  )"));
  reference::adapter ir{program};
  const op sum = op_named(program, "arith.addi");
  CHECK(place_ops(ir, whole_program, npu_costs("arith.addi", 0)).backend_of(sum) == 1);
  CHECK(place_ops(ir, whole_program, npu_costs("arith.addi,vector.*", 0)).backend_of(sum) == 0);
}

TEST_CASE("placement: a constant goes to its user, not to the first back end") {
  sample code{"%c = const 7; %a = addi %x %c; print %a"};
  const auto placed = code.place(
      {.backends = {"first", "second", "host"}, .host = 2, .op_cost = [](op o, std::size_t at) -> cost {
         return o->name == "arith.addi" && at != 1 ? 5 : 0;
       }});
  const op sum = code.find("arith.addi");
  CHECK(placed.key()(sum) == "second");
  CHECK(placed.key()(sum->operands[1]->producer) == "second");
}

TEST_CASE("placement: ops that can run nowhere are reported, and the rest are placed") {
  sample code{"%a = addi %x %x; %b = muli %a %a; %c = subi %b %b; %d = xori %c %c; print %d"};
  auto costs = npu_costs("arith.addi,arith.subi", 100);
  costs.op_cost = [usual = costs.op_cost](op o, std::size_t at) {
    return at == 1 && named("arith.addi,arith.muli,arith.subi")(o) ? std::nullopt : usual(o, at);
  };
  costs.tied_ops = [](op o, std::vector<op>& tied) {
    if (o->name == "arith.subi") tied.push_back(o->next);
  };
  const auto placed = code.place(costs);
  CHECK(kinds_of(placed.refusals) == std::vector{declined, unit_incomplete});
  CHECK(placed.backend_of(code.find("arith.addi")) == 0);
  CHECK(placed.cost == 1 + 200 + 10);
}

TEST_CASE("placement: an op that runs only inside another takes that one off the host") {
  sample code{"scope { if %p { for %i { %a = muli %x %x } } }"};
  for (const std::size_t backends : {2U, 3U}) {
    auto costs = npu_costs("scf.if,scf.execute_region", 100);
    if (backends == 3) costs.backends.emplace_back("as the host");
    costs.op_cost = [usual = costs.op_cost](op o, std::size_t at) -> cost {
      if (o->name == "arith.muli" || (at == 2 && o->name.starts_with("scf."))) return std::nullopt;
      return o->name == "scf.execute_region" && at == 0 ? 50 : usual(o, at);
    };
    const auto placed = code.place(costs);
    CHECK(placed.refusals.empty());
    CHECK(placed.backend_of(code.find("arith.muli")) == 0);
    CHECK(placed.policy()(code.find("scf.if")));
    CHECK(placed.backend_of(code.find("scf.execute_region")) == 1);
  }
}

TEST_CASE("placement: the largest costs neither overflow nor round") {
  sample code{"%a = addi %x %x; %b = addi %a %y; %c = addi %b %a; print %c"};
  for (const std::size_t cheaper : {0U, 1U}) {
    auto costs = npu_costs("", 0);
    costs.op_cost = [&](op, std::size_t at) { return dearest - (at == cheaper ? 1 : 0); };
    const auto placed = code.place(costs);
    CHECK(placed.backend_of(code.find("arith.addi")) == cheaper);
    CHECK(placed.cost == dearest);
  }
  CHECK(code.place(npu_costs("arith.addi", dearest)).cost == 30);
}

TEST_CASE("placement: costs whose sums pass 64 bits give the placement that small ones do") {
  constexpr std::uint64_t factor = dearest / 60;  // The oracle's costs are below 60.
  int overflowing = 0;
  for (std::uint32_t seed = 0; seed < 40; ++seed) {
    CAPTURE(seed);
    auto program = parsed(random_program(seed, 12));
    reference::adapter ir{program};
    const placement_oracle oracle{program, seed, 2, false};
    auto scaled = oracle.costs;
    scaled.op_cost = [&](op o, std::size_t at) -> cost {
      const cost small = oracle.costs.op_cost(o, at);
      return small ? cost{*small * factor} : std::nullopt;
    };
    scaled.move_cost = [&](value v, std::size_t from, std::size_t to) {
      return oracle.costs.move_cost(v, from, to) * factor;
    };
    const auto small = place_ops(ir, whole_program, oracle.costs);
    const auto large = place_ops(ir, whole_program, scaled);
    for (const op each : oracle.placeable()) REQUIRE(large.backend_of(each) == small.backend_of(each));
    REQUIRE(large.cost == (small.cost <= 60 ? small.cost * factor : dearest));
    overflowing += small.cost > 60 ? 1 : 0;
  }
  CHECK(overflowing > 10);
}

TEST_CASE("placement: bad back ends, keys and plans are refused, and the plan stays") {
  sample code{"%a = addi %x %x; print %a"};
  sample other{"%a = addi %x %x; print %a"};
  CHECK(kinds_of(code.place({}).refusals) == std::vector{index_out_of_range});
  CHECK(kinds_of(code.place({.backends = {"a", "b", "a"}}).refusals) == std::vector{listed_twice});
  CHECK(code.place({.backends = {"host"}}).refusals.empty());

  const auto good = plan_partition(code.ir, whole_program, named("arith.addi"));
  const auto costs = npu_costs("arith.addi", 100);
  std::map<refusal_kind, reference_plan> bad{
      {different_keys, good}, {listed_twice, good}, {stale_plan, good}};
  bad[different_keys].groups[0].key = "gpu";
  bad[listed_twice].groups[0].ops.push_back(code.find("arith.addi"));
  bad[stale_plan].groups[0].ops.push_back(other.find("arith.addi"));
  for (auto& [kind, plan] : bad) {
    CHECK(kinds_of(give_up_unprofitable(code.ir, plan, costs).refusals) == std::vector{kind});
    CHECK(plan.groups.size() == 1);
  }
}

TEST_CASE("placement: two back ends get the minimum, with every op on the first that can be") {
  int mixed = 0;
  for (std::uint32_t seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    auto program = parsed(random_program(seed, 3 + (seed % 6)));
    reference::adapter ir{program};
    placement_oracle oracle{program, seed, 2, false};
    if (seed % 2 == 0) oracle.add_constraints(seed);
    const auto placed = place_ops(ir, whole_program, oracle.costs);
    placement_oracle::labels found;
    std::set<std::size_t> used;
    for (const op each : oracle.placeable()) used.insert(found[each] = placed.backend_of(each));
    mixed += used.size() == 2 ? 1 : 0;
    REQUIRE(placed.refusals.empty());
    REQUIRE(oracle.price(found) == placed.cost);
    oracle.for_each_placement([&](const placement_oracle::labels& at, std::uint64_t price) {
      REQUIRE(price >= placed.cost);
      if (price == placed.cost)
        REQUIRE(std::ranges::all_of(at, [&](const auto& each) { return found[each.first] <= each.second; }));
    });
  }
  CHECK(mixed > 150);
}

TEST_CASE("placement: three back ends come close to the minimum") {
  const auto graphs = from_environment("REGRAFT_PROGRAMS", 40);
  for (const bool is_uniform : {true, false}) {
    double excess = 0;
    std::uint64_t exact = 0;
    for (std::uint32_t seed = 0; seed < graphs; ++seed) {
      CAPTURE(seed);
      auto program = parsed(random_program(seed, 7));
      reference::adapter ir{program};
      placement_oracle oracle{program, seed, 3, is_uniform};
      if (seed % 2 == 0) oracle.add_constraints(seed);
      const auto placed = place_ops(ir, whole_program, oracle.costs);
      placement_oracle::labels found;
      for (const op each : oracle.placeable()) found[each] = placed.backend_of(each);
      REQUIRE(oracle.price(found) == placed.cost);
      std::uint64_t least = dearest;
      oracle.for_each_placement([&](const auto&, std::uint64_t price) { least = std::min(least, price); });
      exact += placed.cost == least ? 1 : 0;
      excess +=
          static_cast<double>(placed.cost - least) / static_cast<double>(std::max<std::uint64_t>(least, 1));
    }
    excess /= static_cast<double>(graphs);
    MESSAGE("uniform moves: ", is_uniform, ", exact: ", exact, " of ", graphs, ", mean excess: ", excess);
    CHECK(excess < 0.01);
  }
}

TEST_CASE("placement: among three back ends a tie goes to the earlier") {
  sample code{"%a = addi %x %x; %b = addi %a %a; print %b"};
  auto costs = npu_costs("", 3);
  costs.backends = {"slow", "host", "fast", "as fast"};
  costs.op_cost = [](op o, std::size_t at) -> cost { return o->name == "arith.addi" && at < 2 ? 10 : 0; };
  const auto placed = code.place(costs);
  CHECK(placed.key()(code.find("arith.addi", 0)) == "fast");
  CHECK(placed.key()(code.find("arith.addi", 1)) == "fast");
}

TEST_CASE("giving up: groups that pay only beside each other stay or go together") {
  sample code{"%a = addi %x %x; %b = addi %a %a; print %b"};
  const auto planned = plan_partition(code.ir, whole_program, named("arith.addi"), {.max_ops = 1});
  auto plan = planned;
  CHECK(give_up_unprofitable(code.ir, plan, npu_costs("arith.addi", 8, 1)).cost == 20);
  CHECK(plan.groups.size() == 2);
  CHECK(give_up_unprofitable(code.ir, plan, npu_costs("arith.addi", 8, 2)).cost == 20);
  CHECK(plan.groups.empty());
  CHECK(plan.refused_merges.empty());
  CHECK(std::ranges::count(kinds_of(plan.refusals), unprofitable) == 2);
}

TEST_CASE("giving up: a path through two members of a removed group blocks nothing") {
  sample code{"%a = addi %x %x; %b = muli %a %a; %c = muli %y %y; %d = addi %a %c; print %b; print %d"};
  const op a = code.find("arith.addi", 0);
  const op d = code.find("arith.addi", 1);
  reference_plan plan{.scopes = {top_of(code.program)}, .lower_bound = 3};
  // Apart, since g++ 12 can crash on such a list inside the plan's own.
  plan.groups = {{.ops = {a}}, {.ops = {a->next, d->previous}}, {.ops = {d}}};
  plan.refused_merges = {{path_between, a, d}};
  auto costs = npu_costs("arith.addi", 0);
  costs.op_cost = [](op o, std::size_t at) -> cost { return (o->name == "arith.addi") == (at == 0) ? 0 : 1; };
  give_up_unprofitable(code.ir, plan, costs);
  CHECK(plan.groups.size() == 2);
  CHECK(plan.refused_merges.empty());
  CHECK(plan.lower_bound == 1);
}

TEST_CASE("giving up: the lower bound is the planner's for the ops that are left") {
  // No path needs more than two groups, and each key only one. But one key must run both first and last.
  sample code{"%a = addi %x %x; %b = muli %a %a; %c = muli %y %y; %d = addi %c %c; %e = subi %n %n"};
  const reference_costs costs{
      .backends = {"arith.addi", "arith.muli", "arith.subi", "host"},
      .host = 3,
      .op_cost = [](op o, std::size_t at) -> cost { return o->name == "arith.subi" && at != 3 ? 1 : 0; }};
  auto plan = plan_partition(code.ir, whole_program, named("arith.addi,arith.muli,arith.subi"),
                             {.key = [](op o) { return std::string{o->name}; }, .merge_unrelated = true});
  REQUIRE(plan.lower_bound == 4);
  give_up_unprofitable(code.ir, plan, costs);
  CHECK(plan.groups.size() == 3);
  CHECK(plan.lower_bound == 3);
}

TEST_CASE("giving up: the original of a copy runs on the host once, and only if it is needed") {
  sample code{"%c = subi %x %y; %a = addi %c %c; %b = muli %c %c; print %a; print %b"};
  const op original = code.find("arith.subi");
  reference_plan planned{.scopes = {top_of(code.program)}};
  planned.groups = {{.ops = {code.find("arith.addi")}, .copies = {original}},
                    {.ops = {code.find("arith.muli")}, .copies = {original}}};
  planned.refusals = {{copied_instead, original}};
  auto plan = planned;
  CHECK(give_up_unprofitable(code.ir, plan, npu_costs("arith.*", 1, 11)).cost == (2 * (11 + 2)) + 4);
  CHECK(kinds_of(plan.refusals) == std::vector{copied_instead});
  CHECK(give_up_unprofitable(code.ir, plan, npu_costs("arith.*", 1, 12)).cost == 30);
  CHECK(kinds_of(plan.refusals) == std::vector(3, unprofitable));
}

void check_consistent(reference::module& program, const reference_plan& plan, const reference_options& how) {
  reference::adapter ir{program};
  std::map<op, int> mentions;
  std::set<op> members;
  for (const auto& refused : plan.refusals) ++mentions[*refused.op];
  for (const auto& group : plan.groups) {
    members.insert(group.ops.begin(), group.ops.end());
    for (const op member : group.ops) {
      for (const op inner : reference::ops_under(*member)) ++mentions[inner];
    }
  }
  for (const op each : reference::ops_under(*program.root))
    REQUIRE(mentions[each] == (each == program.root || each->name == "func.func" ? 0 : 1));
  for (const auto& refused : plan.refused_merges) {
    REQUIRE((members.contains(refused.first) && members.contains(refused.second)));
    if (refused.kind == path_between)
      REQUIRE(!blocking_path(ir, plan, refused.first, refused.second).empty());
  }
  REQUIRE(plan.lower_bound.has_value() == how.merge_unrelated);
  if (!plan.lower_bound) return;
  REQUIRE(*plan.lower_bound <= plan.groups.size());
  if (how.copy) return;  // A policy of members alone would decline the copies.
  const auto again = plan_partition(ir, whole_program, [&](op o) { return members.contains(o); }, how);
  REQUIRE(*plan.lower_bound <= again.groups.size());
}

TEST_CASE("giving up: the cheapest set of groups stays, and the plan still holds and runs") {
  int partly = 0;
  int with_copies = 0;
  for (std::uint32_t seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    const std::string text = random_program(seed, 12);
    auto program = parsed(text);
    reference::adapter ir{program};
    const std::size_t backends = seed % 4 == 3 ? 3 : 2;
    const placement_oracle oracle{program, seed, backends, false};
    const auto placed = place_ops(ir, whole_program, oracle.costs);
    reference_options how{.max_ops = 2 + (seed % 5), .key = placed.key(), .merge_unrelated = seed % 2 == 0};
    if (seed % 3 == 1) how.copy = named("arith.muli");
    const auto planned = plan_partition(ir, whole_program, placed.policy(), how);
    std::set<op> originals;
    for (const auto& group : planned.groups) originals.insert(group.copies.begin(), group.copies.end());

    with_copies += originals.empty() ? 0 : 1;

    auto plan = planned;
    const auto left = give_up_unprofitable(ir, plan, oracle.costs);
    REQUIRE(left.cost == oracle.price(plan.groups, originals));
    partly += !plan.groups.empty() && plan.groups.size() < planned.groups.size() ? 1 : 0;
    // With three back ends the promise is only that no one group is worth removing.
    const auto& all = backends == 2 ? planned.groups : plan.groups;
    for (std::size_t removed = 0; removed < std::size_t{1} << all.size(); ++removed) {
      if (backends > 2 && !std::has_single_bit(removed)) continue;
      std::vector<op_group_t<reference::adapter>> kept;
      for (std::size_t g = 0; g < all.size(); ++g) {
        if (((removed >> g) & 1U) == 0) kept.push_back(all[g]);
      }
      REQUIRE(oracle.price(kept, originals) >= left.cost);
    }
    check_consistent(program, plan, how);
    REQUIRE(regraft::apply(ir, plan).refusals.empty());
    REQUIRE(fault_in_transformed(parsed(text), program) == "");
  }
  CHECK(partly > 20);
  CHECK(with_copies > 10);
}

TEST_CASE("giving up: programs with loops, branches, calls and cells still do the same") {
  int partly = 0;
  const auto offload = [&](reference::module& program) {
    reference::adapter ir{program};
    std::mt19937_64 random{reference::ops_under(*program.root).size()};
    const reference_costs costs{.backends = {"npu", "dsp", "host"},
                                .host = 2,
                                .op_cost = [&](op, std::size_t at) -> cost {
                                  if (at == 2) return random() % 20;
                                  return random() % 4 == 0 ? std::nullopt : cost{random() % 8};
                                },
                                .move_cost = [](value, std::size_t, std::size_t) { return 2; },
                                .launch_cost = [](std::size_t) { return 8; }};
    const auto placed = place_ops(ir, whole_program, costs);
    reference_options how{.key = placed.key(), .merge_unrelated = true};
    if (random() % 2 == 0) how.copy = named("arith.muli,arith.constant");
    auto plan = plan_partition(ir, whole_program, placed.policy(), how);
    const std::size_t planned = plan.groups.size();
    REQUIRE(give_up_unprofitable(ir, plan, costs).refusals.empty());
    partly += !plan.groups.empty() && plan.groups.size() < planned ? 1 : 0;
    check_consistent(program, plan, how);
    REQUIRE(regraft::apply(ir, plan).refusals.empty());
  };
  CHECK(check_campaign({.programs = 30, .shape = {.dead_cycles = true}}, {offload}) > 0.9);
  CHECK(partly > 15);
}

TEST_CASE("placement: a long chain and a deep nest need little stack, and each cost is asked once") {
  constexpr std::size_t size = 10'000;
  std::string chain = "%v0 = addi %x %x\n";
  for (std::size_t i = 1; i < size; ++i)
    chain += "%v" + std::to_string(i) + " = addi %v" + std::to_string(i - 1) + " %x\n";
  sample flat{chain + "print %v" + std::to_string(size - 1)};
  std::string nest;
  for (std::size_t i = 0; i < size / 10; ++i) nest += "scope {";
  sample deep{nest + "%a = addi %x %x" + std::string(size / 10, '}')};
  on_small_stack([&] {
    // The whole chain's gain just pays for its two moves, so every op's flow must cross all of it.
    auto costs = npu_costs("arith.addi,scf.execute_region", (9 * size / 2) - 1);
    std::size_t questions = 0;
    costs.op_cost = [&, usual = costs.op_cost](op o, std::size_t at) {
      questions += o->name == "arith.addi" ? 1 : 0;
      return usual(o, at);
    };
    CHECK(flat.place(costs).cost == (10 * size) - 2);
    CHECK(questions == 2 * size);
    costs.backends.emplace_back("as the host");
    CHECK(flat.place(costs).cost == (10 * size) - 2);
    CHECK(deep.place(npu_costs("scf.execute_region", 3)).cost == 1 + 3);
  });
}

}  // namespace
}  // namespace regraft::test::placement_tests
