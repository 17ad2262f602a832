// Units, copies, barred values and free inputs, on worked examples.
#include <algorithm>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/transform/make_contiguous.hpp>
#include <regraft/transform/partition.hpp>

#include "support/both_ways.hpp"
#include "support/partitions.hpp"
#include "support/shorthand.hpp"

namespace regraft::test::units_tests {
namespace {

using enum refusal_kind;
using op = reference::op*;
using value = reference::value*;
using value_options = boundary_options_t<reference::adapter>;

std::string short_name(op o) { return std::string{o->name.substr(o->name.find('.') + 1)}; }

std::string names_of(const std::vector<op>& ops) {
  std::string text;
  for (const op o : ops) text.append(text.empty() ? "" : " ").append(short_name(o));
  return text;
}

/// `[xori] muli 2>1 | subi: declined`: each group's copies, members and numbers of inputs and outputs. Then
/// the refusals of the kinds that are tested here.
std::string plan_text(const reference_plan& plan) {
  std::string text;
  const auto part = [&]() -> std::string& { return text.append(text.empty() ? "" : " | "); };
  for (const auto& group : plan.groups) {
    part();
    if (!group.copies.empty()) text.append("[").append(names_of(group.copies)).append("] ");
    text.append(names_of(group.ops)).append(" ").append(std::to_string(group.inputs.size()));
    text.append(">").append(std::to_string(group.outputs.size()));
  }
  for (const auto& refused : plan.refusals) {
    if (refused.kind == unit_incomplete)
      part().append(short_name(*refused.op)).append(" lacks ").append(short_name(*refused.witness));
    if (refused.kind == barred_value) part().append(short_name(*refused.op)).append(" barred");
  }
  return text;
}

/// The ops of `@f` at any depth, after those that the shorthand puts first.
std::string ops_left(const std::string& text) {
  const auto program = parsed(text);
  auto ops = reference::ops_under(*body_of(program, "f")->parent);
  ops.erase(ops.begin(), std::ranges::find(ops, op_named(program, "test.print")) + 1);
  std::erase_if(ops, [](op o) { return o->name == "func.return" || o->name == "scf.yield"; });
  return names_of(ops);
}

/// The line for 1 to `count`, with `#` for that number, `<` for the one before and `>` for the one after.
std::string repeated(std::size_t count, std::string_view line) {
  std::string text;
  for (std::size_t i = 1; i <= count; ++i, text += '\n') {
    for (const char c : line) {
      const auto offset = std::string_view{"<#>"}.find(c);
      text += offset == std::string_view::npos ? std::string{c} : std::to_string(i - 1 + offset);
    }
  }
  return text;
}

struct example {
  std::string body;
  std::string accepted = "arith.addi,arith.muli,arith.xori,arith.ori";
  reference_options options{};
  value_options values{};

  reference_plan plan(auto& ir, reference::module& program) const {
    return plan_partition(ir, top_of(program), named(accepted), options, values);
  }

  /// Checks the plan, applies it, and checks what is left in `@f`.
  void gives(const std::string& expected_plan, const std::string& expected_ops) const {
    const std::string after =
        check_behaviour(expand(body), both_ways([&](auto& ir, reference::module& program) {
                          const auto made = plan(ir, program);
                          CHECK(plan_text(made) == expected_plan);
                          auto checked = made;
                          CHECK(recheck(ir, checked).empty());
                          CHECK(plan_text(checked) == expected_plan);
                          CHECK(apply(ir, made).refusals.empty());
                        }));
    CHECK(ops_left(after) == expected_ops);
  }
};

/// Ties each op of this name to the producer of its first operand.
auto tie_to_producer(const std::string& name) {
  return [=](op o, std::vector<op>& tied) {
    if (o->name == name) tied.push_back(o->operands[0]->producer);
  };
}

auto made_by(const std::string& names) {
  return [picks = named(names)](value v) { return v->producer != nullptr && picks(v->producer); };
}

// Units

TEST_CASE("a budget cuts a chain between units, and not inside one") {
  example chain{"%a = addi %x %y; %b = muli %a %a; %c = ori %b %y; print %c"};
  chain.options.max_ops = 2;
  chain.gives("addi muli 2>1 | ori 2>1", "call call print");
  chain.options.tied_ops = tie_to_producer("arith.ori");
  chain.gives("addi 2>1 | muli ori 2>1", "call call print");
  chain.options.max_ops = 1;
  chain.gives("addi 2>1 | muli lacks ori | ori lacks muli", "call muli ori print");
}

TEST_CASE("a unit is left out whole for a declined member, two keys, or a path through another op") {
  const reference_options tied{.tied_ops = tie_to_producer("arith.ori")};
  example{.body = "%a = subi %x %y; %b = ori %a %y; %c = addi %b %b; print %c", .options = tied}.gives(
      "addi 1>1 | ori lacks subi", "subi ori call print");
  example keyed{.body = "%a = addi %x %y; %b = ori %a %y; print %b", .options = tied};
  keyed.options.key = short_name;
  keyed.gives("addi lacks ori | ori lacks addi", "addi ori print");
  example{.body = "%a = addi %x %y; %s = subi %a %y; %b = ori %a %s; print %b", .options = tied}.gives(
      "addi lacks ori | ori lacks addi", "addi subi ori print");
}

TEST_CASE("ops with no value in common can be a unit, and units that share an op are one") {
  example apart{"%a = addi %x %x; %b = muli %y %y; %c = ori %k %k; print %a %b %c"};
  apart.options.tied_ops = [](op o, std::vector<op>& tied) {
    if (o->name == "arith.addi") tied = {o, o->next};
    if (o->name == "arith.ori") tied = {o->previous};
  };
  apart.gives("addi muli ori 3>3", "call print");
}

TEST_CASE("an op that is tied to one in another block is left out") {
  example{.body = "%a = subi %x %y; if %p { %b = ori %a %y; %c = addi %b %b; print %c }",
          .options = {.tied_ops = tie_to_producer("arith.ori")}}
      .gives("addi 1>1 | ori lacks subi", "subi if ori call print");
}

TEST_CASE("a tied op is not copied, and a unit does without a constant that functions copy anyway") {
  example{.body = "%a = xori %x %y; %b = ori %a %y; print %b",
          .options = {.tied_ops = tie_to_producer("arith.ori"), .copy = named("arith.xori")}}
      .gives("xori ori 2>1", "call print");
  example{.body = "%c = const 7; %b = ori %c %y; print %b",
          .accepted = "arith.*",
          .options = {.target = {.clone_constants = true}, .tied_ops = tie_to_producer("arith.ori")}}
      .gives("ori 1>1", "call print");
}

// Copies

example with_copies(const std::string& body) {
  return {.body = body, .options = {.copy = named("arith.xori")}};
}

const char* const shared_producer =
    "%d = xori %x %y; %a = addi %d %d; %s = subi %a %y; %b = muli %s %d; print %b";

TEST_CASE("each group gets its own copy, and the original goes") {
  with_copies(shared_producer).gives("[xori] addi 2>1 | [xori] muli 3>1", "call subi call print");
  check_edit(main_of(R"(
    %a = "arith.addi"(%x, %x) : (i32, i32) -> i32
    %d = "arith.xori"(%a, %y) : (i32, i32) -> i32
    %r = "arith.muli"(%d, %d) : (i32, i32) -> i32)"),
             main_of(R"(%r = "func.call"(%x, %y) <{callee = @outlined}> : (i32, i32) -> i32)") +
                 private_function("outlined", "(i32, i32) -> i32", R"(
  ^bb0(%x: i32, %y: i32):
    %a = "arith.addi"(%x, %x) : (i32, i32) -> i32
    %d = "arith.xori"(%a, %y) : (i32, i32) -> i32
    %r = "arith.muli"(%d, %d) : (i32, i32) -> i32
    "func.return"(%r) : (i32) -> ())"),
             [](auto& ir, reference::module& program) { apply(ir, with_copies("").plan(ir, program)); });
}

TEST_CASE("an original that a left-out op needs stays, after the group that makes its operand") {
  with_copies("%a = addi %x %y; %d = xori %a %y; print %d; %b = muli %d %d; print %b")
      .gives("[xori] addi muli 2>2", "call xori print print");
}

TEST_CASE("copies count for no budget on ops, their keys are not asked, and their operands are inputs") {
  example chain = with_copies("%d = xori %x %y; %e = xori %d %k; %a = addi %e %d; print %a");
  chain.options.max_ops = 1;
  chain.options.key = [](op o) {
    CHECK(o->name != "arith.xori");
    return std::string{};
  };
  chain.gives("[xori xori] addi 3>1", "call print");
  chain.options.max_inputs = 2;
  chain.gives("", "xori xori addi print");
}

TEST_CASE("an op is not copied if the policy declines it, if it has effects, or if nothing uses it") {
  example declined = with_copies(shared_producer);
  declined.accepted = "arith.addi,arith.muli";
  declined.gives("addi 1>1 | muli 2>1", "xori call subi call print");
  example{.body = "%m = alloc; store %x %m; %v = load %m; store %y %m; %a = addi %v %v; print %a",
          .accepted = "memref.load,arith.addi",
          .options = {.copy = named("memref.load")}}
      .gives("load addi 1>1", "alloc store call store print");
  with_copies("%d = xori %x %y").gives("xori 2>0", "call");
}

TEST_CASE("a copy that may trap stays behind the assert that guards it") {
  example{.body = "%a = addi %x %y; assert %p; %d = divsi %a %y; %b = muli %d %d; print %b",
          .accepted = "arith.addi,arith.muli,arith.divsi",
          .options = {.copy = named("arith.divsi")}}
      .gives("[divsi] addi muli 2>1", "assert call print");
}

TEST_CASE("a use inside a member gets a copy, and so does a group in a nested or a later block") {
  const std::string nested = "%d = xori %x %y; if %p { %a = addi %d %d; print %a }";
  with_copies(nested).gives("[xori] addi 2>1", "if call print");
  example whole = with_copies(nested);
  whole.accepted = "scf.if,arith.xori";
  whole.gives("[xori] if 3>0", "call");
  with_copies("%d = xori %x %y; br ^next; ^next: %a = addi %d %d; print %a")
      .gives("[xori] addi 2>1", "br call print");
}

TEST_CASE("a wrapper gets copies too") {
  example wrapped = with_copies(shared_producer);
  wrapped.options.target.wrap_in = "scf.execute_region";
  wrapped.gives("[xori] addi 2>1 | [xori] muli 3>1",
                "execute_region xori addi subi execute_region xori muli print");
}

TEST_CASE("stacked diamonds of copies grow the program by a bounded factor") {
  const std::string body = "%a0 = subi %x %y; %b0 = subi %y %x;" +
                           repeated(300, "%a# = xori %a< %b<; %b# = xori %b< %a<; %u# = addi %a# %x");
  auto program = parsed(expand(body));
  reference::adapter ir{program};
  example diamonds = with_copies("");
  diamonds.options.max_ops = 1;
  const auto plan = diamonds.plan(ir, program);
  std::size_t most = 0;
  for (const auto& group : plan.groups) most = std::max(most, group.copies.size());
  CHECK(most >= 15);
  CHECK(most <= 2 * 16);
  CHECK(apply(ir, plan).refusals.empty());
  CHECK(faults_of(program).empty());
}

TEST_CASE("a blocking path does not run through a copy") {
  check_untouched(expand("%a = addi %x %y; %d = xori %a %y; %s = subi %a %y; %b = muli %d %s"),
                  [](auto& ir, reference::module& program) {
                    const auto plan = with_copies("").plan(ir, program);
                    CHECK(names_of(blocking_path(ir, plan, plan.groups[0].ops[0], plan.groups[1].ops[0])) ==
                          "addi subi muli");
                  });
}

TEST_CASE("an edited plan with a bad copy is refused whole, and a copy that is not used is ignored") {
  const std::string text = expand(
      "%m = alloc; store %x %m; %v = load %m; %o = ori %x %y; %a = addi %v %o; %d = xori %a %y; %b = muli %d "
      "%d;"
      "if %p { %c = andi %d %d }");
  const auto refuses = [&](const std::vector<std::vector<std::string>>& lists, refusal_kind kind) {
    check_untouched(text, [&](auto& ir, reference::module& program) {
      reference_plan plan{.scopes = {top_of(program)}};
      for (const auto& list : lists) {
        auto& group = plan.groups.emplace_back();
        for (const auto& name : list)
          (name[0] == '+' ? group.copies : group.ops)
              .push_back(op_named(program, name.substr(name[0] == '+' ? 1 : 0)));
      }
      CHECK(kinds_of(apply(ir, plan).refusals) == std::vector{kind});
      CHECK(kinds_of(plan_steps(ir, plan).refusals) == std::vector{kind});
      CHECK(kinds_of(make_contiguous(ir, plan).refusals) == std::vector{kind});
    });
  };
  refuses({{"arith.muli", "+arith.xori"}, {"arith.addi", "+memref.load"}}, tied_by_effects);
  refuses({{"arith.ori"}, {"arith.addi", "+arith.ori"}}, listed_twice);
  refuses({{"arith.ori", "arith.muli", "+arith.xori"}}, path_between);
  refuses({{"scf.if", "+arith.xori"}, {"arith.andi", "+arith.xori"}}, cannot_clone);

  check_untouched(text, [](auto& ir, reference::module& program) {
    reference_plan plan{.scopes = {top_of(program)}};
    plan.groups.push_back(
        {.ops = ops_named(program, "arith.muli"),
         .copies = {op_named(program, "memref.store"), nullptr, op_named(program, "arith.xori")}});
    CHECK(recheck(ir, plan).empty());
    CHECK(plan_text(plan) == "[xori] muli 2>0");
  });
}

TEST_CASE("steps bring the operands of copies, and making groups contiguous makes the copies") {
  example flat =
      with_copies("%t = subi %x %y; %d = xori %t %y; %a = addi %d %d; %s = subi %a %y; %b = muli %s %d");
  flat.options.target.in_place = true;
  const std::string after = check_behaviour(
      expand(flat.body), both_ways([&](auto& ir, reference::module& program) {
        const auto plan = flat.plan(ir, program);
        const auto block = plan_steps(ir, plan).blocks.back();
        REQUIRE(block.steps.size() == 4);
        CHECK(short_name(block.steps[0].ops.back()) == "subi");
        CHECK(names_of(block.steps[3].ops) == "muli");
        const auto edge = std::ranges::find_if(block.edges, [](const auto& each) { return each.to == 3; });
        CHECK(*edge == step_edge<op>{0, 3, {{op_named(program, "arith.subi"), 0}}});
        const auto report = make_contiguous(ir, plan);
        REQUIRE(report.groups.size() == 2);
        CHECK(names_of(report.groups[1]) == "xori muli");
      }));
  CHECK(ops_left(after) == "subi xori addi subi xori muli");
}

// Barred values and free inputs

TEST_CASE("both ends of a barred value share a group, or are left out, for any target") {
  for (const group_target& target : {group_target{}, group_target{.wrap_in = "scf.execute_region"}}) {
    example chain{"%a = addi %x %y; %b = muli %a %a; %c = ori %b %y; print %c"};
    chain.options = {.max_ops = 2, .target = target};
    chain.values.is_barred = made_by("arith.muli");
    const bool calls = target.wrap_in.empty();
    chain.gives("addi 2>1 | muli ori 2>1",
                calls ? "call call print" : "execute_region addi execute_region muli ori print");
    chain.values.is_barred = made_by("arith.muli,arith.ori");
    chain.gives("addi 2>1 | muli barred | ori barred",
                calls ? "call muli ori print" : "execute_region addi muli ori print");
  }
}

TEST_CASE(
    "a barred constant is copied though the policy declines it, and so is a picked op with a barred result") {
  example{.body = "%c = const 7; %a = addi %c %x; print %a; if %p { %b = muli %c %a; print %b }",
          .values = {.is_barred = made_by("arith.constant")}}
      .gives("[constant] addi 1>1 | [constant] muli 1>1", "call print if call print");
  example picked = with_copies(shared_producer);
  picked.values.is_barred = made_by("arith.xori");
  picked.gives("[xori] addi 2>1 | [xori] muli 3>1", "call subi call print");
}

TEST_CASE("an op whose operand is barred is kept with that operand's producer, and not copied") {
  example chain = with_copies("%a = addi %x %y; %d = xori %a %y; %s = subi %d %y; %b = muli %s %d; print %b");
  chain.values.is_barred = made_by("arith.addi");
  chain.gives("addi xori 2>1 | muli 2>1", "call subi call print");
}

TEST_CASE("in a long chain, only the ops that a barred value ties to a left-out op are left out") {
  // Every second pair has a declined op between its ends, and a budget keeps the pairs apart.
  constexpr std::size_t pairs = 200;
  const std::string body =
      "%b0 = subi %x %y;" +
      repeated(pairs / 2,
               "%c# = addi %b< %x; %d# = ori %c# %x; %e# = muli %c# %d#;"
               "%a# = addi %e# %x; %s# = ori %a# %x; %t# = subi %s# %x; %b# = muli %a# %t#");
  auto program = parsed(expand(body));
  reference::adapter ir{program};
  for (const bool unrelated : {false, true}) {
    const example chain{.body = {},
                        .options = {.max_ops = 3, .merge_unrelated = unrelated},
                        .values = {.is_barred = made_by("arith.addi")}};
    const auto plan = chain.plan(ir, program);
    CHECK(plan.groups.size() == pairs / 2);
    CHECK(std::ranges::count(kinds_of(plan.refusals), barred_value) == 3 * pairs / 2);
  }
}

TEST_CASE("units that fall one through another, in a long chain, take no other unit with them") {
  // A path between the two ops of each unit passes an op of the unit before. That of the first passes a
  // declined op.
  constexpr std::size_t links = 40;
  const std::string body = "%s = addi %x %y; %t = ori %s %y; print %t;" +
                           repeated(links + 1, "%a# = addi %k %k") + "%b0 = subi %a1 %x;" +
                           repeated(links, "%c# = xori %b< %a>; %b# = muli %a# %c#");
  auto program = parsed(expand(body));
  reference::adapter ir{program};
  example chain;
  chain.options.tied_ops = [&](op o, std::vector<op>& tied) {
    if (o->name == "arith.muli" || o->name == "arith.ori") tied.push_back(o->operands[0]->producer);
  };
  for (const bool unrelated : {false, true}) {
    chain.options.merge_unrelated = unrelated;
    const auto plan = chain.plan(ir, program);
    CHECK(std::ranges::count(kinds_of(plan.refusals), unit_incomplete) == 2 * links);
    CHECK(plan.groups.front().ops.front() == op_named(program, "arith.addi"));
  }
}

TEST_CASE("free inputs count for neither max_inputs nor admit") {
  example weights{"%v = subi %x %y; %w = subi %y %x; %a = addi %x %v; %b = muli %a %w; print %b"};
  weights.options.max_inputs = 1;
  weights.gives("", "subi subi addi muli print");
  weights.values.is_free_input = made_by("arith.subi");
  weights.gives("addi muli 3>1", "subi subi call print");
  weights.options = {.admit = [](const group_summary& group) { return group.inputs == 1; }};
  weights.gives("addi muli 3>1", "subi subi call print");
}

}  // namespace
}  // namespace regraft::test::units_tests
