// An IR of pointers, phis and branches, adapted as a new user would: each transform on it, and its likely
// mistakes.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include <regraft/regraft.hpp>
#include <regraft/testing/conformance.hpp>

#include "ssa/adapter.hpp"
#include "ssa/text.hpp"

namespace regraft::test::ssa_tests {
namespace {

using ssa::opcode;
using testing::law;

ssa::function* main_of(const ssa::adapter& ir) {
  return *std::ranges::find(ir.roots(), "main", &ssa::function::name);
}

/// What `main` prints, and then returns.
std::vector<std::uint32_t> behaviour(ssa::program& code) {
  std::vector<std::uint32_t> seen;
  for (const std::uint32_t n : {0U, 1U, 4U}) {
    ssa::interpreter machine;
    const auto results = machine.run(main_of({{{{{{code}}}}}}), {n, 3});
    seen.insert(seen.end(), machine.printed.begin(), machine.printed.end());
    seen.insert(seen.end(), results.begin(), results.end());
  }
  return seen;
}

template <class Edit>
void check_edit(const std::string& before, const std::string& after, Edit edit) {
  ssa::program code;
  ssa::parse(code, before);
  const auto expected = behaviour(code);
  ssa::adapter ir{{{{{{code}}}}}};
  edit(ir);
  CHECK('\n' + ssa::print(code) == after);
  CHECK(behaviour(code) == expected);
}

TEST_CASE("ops leave a loop of phis, and sink to the block whose phi input they are") {
  check_edit(R"(
function main(n, x) -> 1
  cube = mul x, 27
  jump loop
loop:
  i = phi 0, next, entry, loop
  step = add x, 1
  next = add i, step
  more = less next, n
  branch more, loop, test
test:
  branch n, large, done
large:
  jump done
done:
  r = phi next, cube, test, large
  ret r
)",
             R"(
function main(n, x) -> 1
  step = add x, 1
  jump loop
loop:
  i = phi 0, next, entry, loop
  next = add i, step
  more = less next, n
  branch more, loop, test
test:
  branch n, large, done
large:
  cube = mul x, 27
  jump done
done:
  r = phi next, cube, test, large
  ret r
)",
             [](ssa::adapter& ir) {
               hoist(ir, main_of(ir));
               sink(ir, main_of(ir));
             });
}

TEST_CASE("a group with two outputs returns a tuple, and its immediates are not passed") {
  check_edit(R"(
function main(n, x) -> 1
  a = add n, 1
  b = mul a, x
  print a
  jump done
done:
  r = phi b, entry
  ret r
)",
             R"(
function main(n, x) -> 1
  t12 = call outlined, n, x
  t14 = pick t12, 0
  t15 = pick t12, 1
  print t14
  jump done
done:
  r = phi t15, entry
  ret r
function outlined(t10, t11) -> 2
  a = add t10, 1
  b = mul a, t11
  ret a, b
)",
             [](ssa::adapter& ir) {
               apply(ir,
                     plan_partition(ir, main_of(ir), [](ssa::node* op) { return op->code <= opcode::mul; }));
             });
}

TEST_CASE("pruning erases dead phis, parameters and results, after which two functions are twins") {
  check_edit(R"(
function f(a, unused) -> 1
  print a
  ret a
function g(a) -> 0
  print a
  ret
function main(n, x) -> 1
  ignored = call f, n, x
  call g, x
  jump loop
loop:
  dead = phi x, more_dead, entry, loop
  same = phi x, same, entry, loop
  i = phi 0, next, entry, loop
  more_dead = mul dead, i
  next = add i, same
  more = less next, n
  branch more, loop, done
done:
  ret next
)",
             R"(
function f(a) -> 0
  print a
  ret
function main(n, x) -> 1
  call f, n
  call f, x
  jump loop
loop:
  i = phi 0, next, entry, loop
  next = add i, x
  more = less next, n
  branch more, loop, done
done:
  ret next
)",
             [](ssa::adapter& ir) {
               prune(ir);
               deduplicate(ir);
             });
}

TEST_CASE("a new parameter may be given an immediate") {
  check_edit(R"(
function f(a, b) -> 1
  d = sub a, b
  ret d
function main(n, x) -> 1
  r = call f, n, x
  ret r
)",
             R"(
function f(b, a, t10) -> 1
  d = sub a, b
  ret d
function main(n, x) -> 1
  r = call f, x, n, 7
  ret r
)",
             [](ssa::adapter& ir) {
               ssa::node* seven = ir.code.immediate("7");
               permute_parameters(ir, ir.roots().front(), std::vector<std::size_t>{1, 0});
               add_parameter(ir, ir.roots().front(), seven, [&](ssa::node* /*call*/) { return seven; });
             });
}

constexpr const char* sample = R"(
function twice(a) -> 1
  b = add a, a
  ret b
function main(n, x) -> 1
  y = call twice, x
  z = sub y, n
  branch n, left, done
left:
  p = phi y, entry
  store 0, p
  jump done
done:
  unused = phi x, p, entry, left
  r = phi z, 5, entry, left
  ret r
)";

// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): an adapter's members are found by name.
/// Makes the named mistake.
struct mistaken_adapter : ssa::adapter {
  std::string_view mistake;

  bool is_ambient(value v) const { return mistake != "no is_ambient" && adapter::is_ambient(v); }
  bool is_terminator(op o) const { return mistake != "no is_terminator" && adapter::is_terminator(o); }
  bool is_yield(op o) const {
    return mistake != "no is_yield" && mistake != "no is_terminator" && adapter::is_yield(o);
  }
  region_facts region_info(region f) const {
    region_facts facts = adapter::region_info(f);
    facts.is_function = mistake != "no is_function";
    return facts;
  }
  std::vector<use> uses(value v) const {
    auto all = regraft::to_vector<use>(adapter::uses(v));
    for (std::size_t i = 0; mistake == "a phi's own index" && i < all.size(); ++i)
      all[i].index = v->users[i].second;
    return all;
  }
  void branch_links(block b, std::vector<value_link<op, block, value>>& links) const {
    if (mistake != "counting from zero") return adapter::branch_links(b, links);
    for (block next : successors(b)) {
      for (std::size_t i = 0; i < next->phis.size(); ++i) links.push_back({use::output(b, i), next->phis[i]});
    }
  }
  std::optional<call_site<region>> call_of(op o) const {
    auto site = adapter::call_of(o);
    if (site && mistake == "no argument_count") site->argument_count = 0;
    return site;
  }
  bool same_operation(op a, op b) const {
    return mistake == "no same_operation" ? a == b : adapter::same_operation(a, b);
  }
  void edit_outputs(block b, slots wanted) const {
    if (mistake != "shifting outputs") return adapter::edit_outputs(b, wanted);
    const auto old = outputs(b);
    for (std::size_t i = 0; i < wanted.size(); ++i) set_output(b, i, old[*wanted[i].old]);
    set_output(b, wanted.size(), code.immediate("0"));
  }
  std::vector<value> results(op o) const {
    if (mistake != "results from the callee" || o->code != opcode::call) return adapter::results(o);
    return std::vector<value>(o->callee->result_count, o);
  }
  region edit_signature(region f, slots parameters, slots results) const {
    const std::size_t old = f->result_count;
    adapter::edit_signature(f, parameters, results);
    if (mistake == "keeping result_count") f->result_count = old;
    return f;
  }
};
// NOLINTEND(bugprone-derived-method-shadowing-base-method)

TEST_CASE("the adapter keeps the laws, and its sample still does what it did") {
  ssa::program code;
  ssa::parse(code, sample);
  const auto expected = behaviour(code);
  mistaken_adapter ir{{{{{{{code}}}}}}, "none"};
  const auto report = testing::check_adapter(ir);
  CHECK(report.message() == "");
  for (const law wanted :
       {law::links_fit, law::calls_fit, law::sameness_holds, law::lists_follow_slots, law::functions_merge}) {
    CHECK(report.has_checked(wanted));
  }
  CHECK(behaviour(code) == expected);
}

TEST_CASE("the indexed view follows the outputs of predecessors when a phi is erased") {
  ssa::program code;
  ssa::parse(code, sample);
  ssa::adapter ir{{{{{{code}}}}}};
  indexed view{ir};
  CHECK(testing::check_adapter(view).message() == "");
  CHECK(ssa::print(code).find("unused") == std::string::npos);
}

TEST_CASE("the kit names the member behind each likely mistake with phis, returns and calls") {
  struct row {
    std::string_view mistake;
    law broken;
    std::string_view member;
  };
  for (const row& expected :
       std::vector<row>{{"no is_ambient", law::operands_in_scope, "operands"},
                        {"no is_terminator", law::calls_fit, "is_terminator"},
                        {"no is_yield", law::calls_fit, "is_yield"},
                        {"no is_function", law::calls_fit, "region_info"},
                        {"a phi's own index", law::uses_agree, "uses"},
                        {"counting from zero", law::links_fit, "branch_links"},
                        {"no argument_count", law::calls_fit, "call_of"},
                        {"no same_operation", law::sameness_holds, "same_operation"},
                        {"results from the callee", law::lists_follow_slots, "edit_results"},
                        {"shifting outputs", law::lists_follow_slots, "edit_outputs"},
                        {"keeping result_count", law::lists_follow_slots, "edit_signature"}}) {
    ssa::program code;
    ssa::parse(code, sample);
    mistaken_adapter ir{{{{{{{code}}}}}}, expected.mistake};
    const auto report = testing::check_adapter(ir);
    INFO(expected.mistake, ": ", report.message());
    REQUIRE(report.violation);
    CHECK(report.violation->broken == expected.broken);
    CHECK(report.violation->member == expected.member);
  }
}

}  // namespace
}  // namespace regraft::test::ssa_tests
