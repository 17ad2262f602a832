// Broken programs, stale plans and arguments that do not fit: nothing hangs or crashes, and nothing gets
// worse.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <random>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include "hardening/invalid_actions.hpp"
#include "support/both_ways.hpp"
#include "support/generator.hpp"
#include "support/programs.hpp"
#include "support/shorthand.hpp"

namespace regraft::test::invalid_input_tests {
namespace {

using reference::module;
using program_maker = std::function<module()>;

struct parts {
  std::vector<op*> ops;
  std::vector<block*> blocks;
  std::vector<region*> regions;
  std::vector<value*> values;  ///< Those in use too, defined or not.

  explicit parts(const module& program) : ops(reference::ops_under(*program.root)) {
    for (op* const each : ops) {
      values.insert(values.end(), each->results.begin(), each->results.end());
      values.insert(values.end(), each->operands.begin(), each->operands.end());
      for (region* const body : each->regions) {
        regions.push_back(body);
        blocks.insert(blocks.end(), body->blocks.begin(), body->blocks.end());
      }
    }
    ops.erase(ops.begin());  // The module is under no root.
  }

  [[nodiscard]] std::size_t count(unit kind) const {
    if (kind == unit::an_op) return ops.size();
    return kind == unit::a_block ? blocks.size() : kind == unit::a_region ? regions.size() : 1;
  }

  /// The other op is by turns the one before, the one after, and one from elsewhere.
  [[nodiscard]] aim at(std::size_t i, std::size_t turn) const {
    const auto pick = [](const auto& list, std::size_t index) { return list[index % list.size()]; };
    op* const subject = pick(ops, i);
    op* const near = turn % 3 == 0 ? subject->previous : turn % 3 == 1 ? subject->next : nullptr;
    return {subject, pick(blocks, i), pick(regions, i), near != nullptr ? near : pick(ops, turn),
            pick(values, turn)};
  }
};

/// A single-list edit leaves the lists that are linked to it to its caller, so types and counts may then
/// differ.
bool leaves_lists_unmatched(std::string_view name) {
  return name.starts_with("erase_operands") || name.ends_with("_argument") || name == "add_result" ||
         name == "erase_result";
}

/// The kinds of fault, without their places and op names: a copy or a call may take over an op's fault.
std::vector<std::string> kinds_of_fault(const module& program) {
  std::vector<std::string> kinds;
  const std::string faults = faults_of(program);
  for (std::size_t at = 0; (at = faults.find("error: '", at)) != std::string::npos;) {
    at = faults.find("' ", at) + 2;
    std::string kind = faults.substr(at, faults.find_first_of("(\n", at) - at);
    if (kind.starts_with("has an operand") && !kind.ends_with("no longer defined"))
      kind = "uses what it cannot see";
    std::erase_if(kind, [](char c) { return c >= '0' && c <= '9'; });
    kinds.push_back(std::move(kind));
  }
  return kinds;
}

/// Runs actions on one broken program, which it makes again after each edit.
class trial {
 public:
  explicit trial(program_maker make) : make_(std::move(make)) {}

  [[nodiscard]] bool is_broken() const { return !faults_.empty(); }
  [[nodiscard]] std::size_t count(unit kind) const { return parts{program_}.count(kind); }

  template <class Ir>
  void run(const action<Ir>& step, std::size_t index, std::size_t turn) {
    INFO(step.name, " on #", index, ", turn ", turn, ", of\n", before_);
    Ir ir{program_};
    const bool may_have_edited = step.run(ir, parts{program_}.at(index, turn));
    const std::string after = text_of(program_);
    if (after == before_) return;
    INFO("which gave\n", after, faults_of(program_));
    CHECK_MESSAGE(may_have_edited, "a refusal or an analysis edited the program");
    for (const std::string& kind : kinds_of_fault(program_)) {
      const bool expected = leaves_lists_unmatched(step.name) && !kind.starts_with("has an operand");
      CHECK_MESSAGE((expected || std::count(faults_.begin(), faults_.end(), kind) != 0), "new: ", kind);
    }
    program_ = make_();
  }

 private:
  program_maker make_;
  module program_ = make_();
  std::string before_ = text_of(program_);
  std::vector<std::string> faults_ = kinds_of_fault(program_);
};

template <class Ir>
void try_everything(trial& broken) {
  std::size_t turn = 0;
  for (const action<Ir>& step : every_action<Ir>()) {
    for (std::size_t i = 0, count = broken.count(step.takes); i < count; ++i) broken.run(step, i, turn++);
  }
}

void try_everything(const program_maker& make) {
  trial broken{make};
  REQUIRE(broken.is_broken());
  try_everything<reference::adapter>(broken);
  try_everything<bare_adapter>(broken);
}

void try_everything_on(std::string_view body) {
  try_everything([text = expand(body)] { return parsed_unverified(text); });
}

TEST_CASE("every transform and analysis survives a use before its definition") {
  try_everything_on(
      R"(%a = addi %b %c; for %i { %d = muli %b %a; print %d }; %b = muli %x %y; %c = const 2)");
}

TEST_CASE("every transform and analysis survives a cycle, and an op that uses its own result") {
  try_everything_on(R"(%a = addi %b %x; %b = muli %a %y; %c = addi %c %c
                       if %p { print %a %c } else { for %i { %d = addi %e %d; %e = addi %d %x } })");
}

TEST_CASE("every transform and analysis survives a region that uses its own op's result") {
  try_everything_on(R"(%r = scope { %a = addi %r %x; yield %a }; %s = if %p { yield %s } else { yield %r }
                       %t = tf_device.cluster { print %s; tf_device.return %t })");
}

TEST_CASE("every transform and analysis survives a use that its definition cannot reach") {
  try_everything_on(R"(%a = addi %inner %x; if %p { print %inner %a } else { %inner = const 3 }
                       cond_br %q ^left ^right; ^left: %b = addi %a %x; return; ^right: print %b)");
}

TEST_CASE("every transform and analysis survives a value with no definition") {
  try_everything([] {
    module program = parsed(expand(R"(%gone = const 5; %away = subi %x %y; %a = addi %gone %away
                                      tf_device.cluster { for %i { %b = muli %gone %a; print %b %away }
                                                          tf_device.return })"));
    module::erase(op_named(program, "arith.constant", 3));
    module::set_operands(op_named(program, "arith.subi"), {});
    module::detach(op_named(program, "arith.subi"));
    return program;
  });
}

TEST_CASE("every transform and analysis survives empty regions and blocks, and missing terminators") {
  try_everything([] {
    return parsed_unverified(R"(
      "func.func"() <{function_type = (i1, index) -> i1, sym_name = "f", sym_visibility = "private"}> ({
      ^bb0(%p: i1, %n: index):
        %a = "scf.execute_region"() ({}) : () -> i1
        %b = "scf.if"(%a) ({ ^bb0: }, { %c = "arith.xori"(%p, %p) : (i1, i1) -> i1 }) : (i1) -> i1
        %d = "scf.for"(%n, %n, %n, %b) ({ ^bb0(%i: index, %e: i1): }) : (index, index, index, i1) -> i1
        "scf.for"(%n, %n, %n) ({}) : (index, index, index) -> ()
        "scf.while"() ({}, { ^bb0: }) : () -> ()
        "tf_device.cluster"() ({ ^bb0: }) : () -> ()
        "cf.br"(%d)[^empty] : (i1) -> ()
      ^empty(%f: i1):
      }) : () -> ()
      "func.func"() <{function_type = () -> (), sym_name = "g", sym_visibility = "private"}> ({ ^bb0: }) : () -> ()
      "func.func"() <{function_type = () -> (), sym_name = "h", sym_visibility = "private"}> ({}) : () -> ())");
  });
}

TEST_CASE("every transform and analysis survives generated programs with operands rewired at random") {
  // Not REGRAFT_PROGRAMS: each of these programs takes some sixty actions.
  const char* const asked = std::getenv("REGRAFT_BROKEN_PROGRAMS");
  const std::uint64_t programs = asked != nullptr ? std::stoull(asked) : 6;
  const auto navigable = every_action<reference::adapter>();
  const auto bare = every_action<bare_adapter>();
  std::uint64_t broken_programs = 0;
  for (std::uint64_t seed = 0; seed < programs; ++seed) {
    INFO("seed ", seed);
    trial broken{[seed, text = generate_program(seed, {.statements = 8, .tensorflow = seed % 2 == 0})] {
      module program = parsed_unverified(text);
      const parts all{program};
      std::mt19937_64 random{seed};
      for (int tries = 0; tries < 24; ++tries) {
        op* const user = all.ops[random() % all.ops.size()];
        value* const used = all.values[random() % all.values.size()];
        const std::size_t index = random() % 3;
        if (index < user->operands.size() && user->operands[index]->type == used->type)
          module::set_operand(user, index, used);
      }
      return program;
    }};
    broken_programs += broken.is_broken() ? 1 : 0;
    std::mt19937_64 random{seed};
    for (std::size_t i = 0; i < navigable.size(); ++i) {
      const std::size_t index = random() % 1000;
      const std::size_t turn = random() % 1000;
      seed % 3 == 0 ? broken.run(bare[i], index, turn) : broken.run(navigable[i], index, turn);
    }
  }
  CHECK(2 * broken_programs >= programs);
}

/// Both ways: `call(ir, program)` gives a report whose first refusal is of this kind, and edits nothing.
template <class Call>
void check_refused(const program_maker& make, refusal_kind kind, const Call& call) {
  for (const module_transform& way : both_ways([&](auto& ir, module& program) {
         const auto refusals = call(ir, program).refusals;
         CHECK((refusals.empty() ? "none" : reason(refusals.front().kind)) == reason(kind));
       })) {
    module program = make();
    const std::string before = text_of(program);
    way(program);
    CHECK(text_of(program) == before);
  }
}

program_maker body(std::string_view text) {
  return [text = expand(text)] { return parsed_unverified(text); };
}

TEST_CASE("what would have to order a cycle refuses it") {
  for (const char* const text :
       {"%a = addi %b %x; %b = muli %a %y; print %b", "%a = addi %a %x; %b = muli %a %y"}) {
    INFO(text);
    const auto both = [](const module& m) {
      return std::vector{op_named(m, "arith.addi"), op_named(m, "arith.muli")};
    };
    check_refused(body(text), refusal_kind::cycle, [](auto& ir, module&) { return schedule(ir); });
    check_refused(body(text), refusal_kind::cycle,
                  [&](auto& ir, module& m) { return outline_group(ir, both(m)); });
    check_refused(body(text), refusal_kind::cycle,
                  [&](auto& ir, module& m) { return wrap_group(ir, both(m), "scf.execute_region"); });
  }
}

TEST_CASE("an op that uses its own result, at any depth, is not outlined or isolated") {
  const program_maker make =
      body("%r = tf_device.cluster { %a = addi %r %x; tf_device.return %a }; print %r");
  const auto cluster = [](const module& m) { return op_named(m, "tf_device.cluster"); };
  check_refused(make, refusal_kind::cycle, [&](auto& ir, module& m) { return outline_op(ir, cluster(m)); });
  check_refused(make, refusal_kind::cycle,
                [&](auto& ir, module& m) { return outline_group(ir, {cluster(m)}); });
}

TEST_CASE("a value that is used outside its region is not erased from under that use") {
  const program_maker make = body("print %inner; if %p { %inner = addi %x %y }");
  check_refused(make, refusal_kind::still_in_use, [](auto& ir, module&) { return prune(ir); });
  check_refused(make, refusal_kind::still_in_use,
                [](auto& ir, module& m) { return prune(ir, op_named(m, "scf.if")->regions[0]); });
  const auto twins = [] {
    return parsed_unverified(R"(
      "test.print"(%b) : (i32) -> ()
      "func.func"() <{function_type = (i32) -> (), sym_name = "f", sym_visibility = "private"}> ({
      ^bb0(%a: i32): "func.return"() : () -> () }) : () -> ()
      "func.func"() <{function_type = (i32) -> (), sym_name = "g", sym_visibility = "private"}> ({
      ^bb0(%b: i32): "func.return"() : () -> () }) : () -> ())");
  };
  check_refused(twins, refusal_kind::still_in_use, [](auto& ir, module&) { return deduplicate(ir); });
}

TEST_CASE("an op from another block, or listed twice, is refused") {
  const program_maker make = body("%a = addi %x %y; if %p { %b = muli %a %a; print %b }");
  const auto outer = [](const module& m) { return op_named(m, "arith.addi"); };
  const auto inner = [](const module& m) { return op_named(m, "arith.muli"); };
  using enum refusal_kind;
  check_refused(make, different_blocks,
                [&](auto& ir, module& m) { return move_before(ir, inner(m), outer(m)); });
  check_refused(make, different_blocks,
                [&](auto& ir, module& m) { return outline_group(ir, {outer(m), inner(m)}); });
  check_refused(make, different_blocks, [&](auto& ir, module& m) {
    return wrap_group(ir, {inner(m), outer(m)}, "scf.execute_region");
  });
  check_refused(make, listed_twice,
                [&](auto& ir, module& m) { return outline_group(ir, {outer(m), outer(m)}); });
}

constexpr std::string_view private_function = R"(
  "func.func"() <{function_type = (i32, i32) -> i32, sym_name = "f", sym_visibility = "private"}> ({
  ^bb0(%x: i32, %y: i32):
    %r = "scf.for"(%x, %x, %x, %y) ({
    ^bb0(%i: i32, %carried: i32):
      "scf.yield"(%carried) : (i32) -> ()
    }) : (i32, i32, i32, i32) -> i32
    "func.return"(%r) : (i32) -> ()
  }) : () -> ())";

TEST_CASE("an index out of range is refused, however large") {
  const program_maker make = [] { return parsed(private_function); };
  const auto loop = [](const module& m) { return op_named(m, "scf.for"); };
  const auto refused = [&](const auto& call) { check_refused(make, refusal_kind::index_out_of_range, call); };
  for (const std::size_t index : {std::size_t{4}, std::size_t{1} << 32U, SIZE_MAX}) {
    const std::vector<std::size_t> one{index};
    const std::vector<std::size_t> two{0, index};
    refused([&](auto& ir, module& m) { return erase_operands(ir, loop(m), two); });
    refused([&](auto& ir, module& m) { return erase_result(ir, loop(m), index); });
    refused([&](auto& ir, module& m) { return erase_argument(ir, loop(m)->regions[0]->blocks[0], index); });
    refused([&](auto& ir, module& m) { return erase_parameters(ir, body_of(m, "f"), one); });
    refused([&](auto& ir, module& m) { return permute_parameters(ir, body_of(m, "f"), two); });
    refused([&](auto& ir, module& m) { return erase_function_results(ir, body_of(m, "f"), one); });
    refused([&](auto& ir, module& m) { return permute_function_results(ir, body_of(m, "f"), one); });
  }
}

TEST_CASE("an empty list is refused where it does not fit, and otherwise changes nothing") {
  const program_maker make = [] { return parsed(private_function); };
  using enum refusal_kind;
  check_refused(make, wrong_length,
                [](auto& ir, module& m) { return permute_parameters(ir, body_of(m, "f"), {}); });
  check_refused(make, wrong_length,
                [](auto& ir, module& m) { return permute_function_results(ir, body_of(m, "f"), {}); });
  check_refused(make, wrong_length,
                [](auto& ir, module& m) { return erase_operands_by_mask(ir, op_named(m, "scf.for"), {}); });
  check_untouched(private_function, []<class Ir>(Ir& ir, module& m) {
    CHECK(outline_group(ir, {}).groups.empty());
    CHECK(wrap_group(ir, {}, "scf.execute_region").groups.empty());
    CHECK(done(erase_operands(ir, op_named(m, "scf.for"), {})));
    CHECK(done(erase_parameters(ir, body_of(m, "f"), {})));
    CHECK(done(erase_function_results(ir, body_of(m, "f"), {})));
    fact_map_t<Ir, bool> facts;
    CHECK_FALSE(propagate_from(ir, {}, &any_op, taint{}, &spread, facts).error);
    for (const partition_plan_t<Ir>& plan :
         {partition_plan_t<Ir>{}, {.scopes = {top_of(m)}, .groups = {{}}}}) {
      only_read(to_text(ir, plan), to_dot(ir, plan));
      CHECK(apply(ir, plan).groups.empty());
    }
  });
}

/// Plans `addi` with `muli`, `xori` alone and `ori` alone; edits the program; and gives the plan to all that
/// take one.
void check_stale_plan(std::string_view wanted, void (*edit)(module&)) {
  const std::string text = expand(R"(
    %a = addi %x %y; %s = subi %x %y; %b = muli %a %a; %d = divui %b %one; %c = xori %b %d
    print %s %c; if %p { %e = ori %x %y; print %e })");
  for (const bool is_bare : {false, true}) {
    module program = parsed(text);
    reference::adapter planner{program};
    const auto joins = +[](op* each) {
      return std::string_view{"arith.addi arith.muli arith.xori arith.ori"}.find(each->name) !=
             std::string_view::npos;
    };
    auto plan = plan_partition(planner, body_of(program, "f"), joins, {.merge_shared_inputs = false});
    REQUIRE(plan.groups.size() == 3);
    REQUIRE(plan.refused_merges.size() == 1);
    edit(program);
    const std::string before = text_of(program);
    both_ways([&](auto& ir, module&) {
      only_read(to_text(ir, plan), to_dot(ir, plan));
      const auto& apart = plan.refused_merges[0];
      if (!apart.first->erased) only_read(blocking_path(ir, plan, apart.first, apart.second));
      auto checked = plan;
      const auto refusals = recheck(ir, checked);
      CHECK(text_of(program) == before);
      CHECK(apply(ir, plan).refusals == refusals);
      CHECK((refusals.empty() ? "applied" : reason(refusals.front().kind)) == wanted);
      if (refusals.empty()) {
        CHECK(ops_named(program, "func.call").size() == 3);
        CHECK(fault_in_transformed(parsed(before), program) == "");
      } else {
        CHECK(text_of(program) == before);
      }
    })[is_bare ? 1 : 0](program);
  }
}

void erase_named(module& program, std::string_view name) {
  op* const doomed = op_named(program, name);
  value* const instead = body_of(program, "f")->blocks[0]->arguments[0];
  for (value* const result : doomed->results) {
    while (!result->uses.empty()) module::set_operand(result->uses[0].user, result->uses[0].index, instead);
  }
  module::erase(doomed);
}

TEST_CASE("a plan is refused once its members are erased, parted, or linked through another op") {
  using enum refusal_kind;
  check_stale_plan(reason(stale_plan), [](module& m) { erase_named(m, "arith.addi"); });
  check_stale_plan(reason(stale_plan), [](module& m) { erase_named(m, "arith.muli"); });
  check_stale_plan(reason(stale_plan), [](module& m) { erase_named(m, "arith.xori"); });
  check_stale_plan(reason(stale_plan), [](module& m) { erase_named(m, "scf.if"); });
  check_stale_plan(reason(different_blocks), [](module& m) {
    module::move(op_named(m, "arith.muli"), op_named(m, "arith.ori")->parent, op_named(m, "arith.ori"));
  });
  check_stale_plan(reason(path_between), [](module& m) {
    module::set_operand(op_named(m, "arith.subi"), 0, op_named(m, "arith.addi")->results[0]);
    module::set_operand(op_named(m, "arith.muli"), 0, op_named(m, "arith.subi")->results[0]);
  });
  check_stale_plan(reason(cycle), [](module& m) {
    module::set_operand(op_named(m, "arith.addi"), 0, op_named(m, "arith.muli")->results[0]);
  });
}

TEST_CASE("a plan still applies after edits that leave its groups legal") {
  check_stale_plan("applied", [](module& m) { erase_named(m, "arith.subi"); });
  check_stale_plan("applied", [](module& m) { erase_named(m, "arith.divui"); });
  check_stale_plan("applied", [](module& m) {
    module::move(op_named(m, "arith.ori"), op_named(m, "arith.addi")->parent, op_named(m, "arith.addi"));
  });
  check_stale_plan("applied", [](module& m) {
    op* const added = m.create_op("test.print");
    module::add_operand(added, op_named(m, "arith.addi")->results[0]);
    module::move(added, op_named(m, "arith.subi")->parent, op_named(m, "arith.subi"));
  });
  check_stale_plan("applied", [](module& m) {
    module::set_operands(op_named(m, "test.print", 1), {});
    module::set_operand(op_named(m, "arith.muli"), 1, op_named(m, "arith.subi")->results[0]);
  });
}

}  // namespace
}  // namespace regraft::test::invalid_input_tests
