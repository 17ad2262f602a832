// The rules for what may cross a boundary.
#include <doctest/doctest.h>

#include <regraft/analysis/boundary_rules.hpp>
#include <regraft/reference/adapter.hpp>
#include <regraft/reference/parser.hpp>

namespace api_0_2::boundary_rule_tests {
namespace {

TEST_CASE("0.2: boundary rules answer for a call, a wrapper and an isolated op") {
  using regraft::crossing;
  using regraft::refusal_kind;
  using adapter = regraft::reference::adapter;
  auto program = *regraft::reference::parse(R"(
    "func.func"() <{function_type = () -> i32, sym_name = "f"}> ({
      %one = "arith.constant"() <{value = 1 : i32}> : () -> i32
      "func.return"(%one) : (i32) -> ()
    }) : () -> ())")
                      .program;
  adapter ir{program};
  const auto function = program.root->regions[0]->blocks[0]->first;
  const auto body = function->regions[0]->blocks[0];
  const auto constant = body->first;
  const auto exit = constant->next;
  const auto one = constant->results[0];
  const auto use = regraft::use_t<adapter>::operand(exit, 0);

  const regraft::boundary_rules call{ir};
  CHECK_FALSE(call.why_not_insert(body));
  CHECK(call.limits_in(body) == regraft::call_limits{});
  CHECK_FALSE(call.why_too_wide(body, 2, 2));
  CHECK_FALSE(call.why_not_member(constant));
  CHECK(call.why_not_member(exit) == refusal_kind::pinned);
  CHECK_FALSE(call.can_hold(function));
  CHECK_FALSE(call.is_frame_bound(constant));
  CHECK(call.why_not_become_call(function) == refusal_kind::cannot_erase);
  CHECK(call.can_pass(one, crossing::in));
  CHECK(call.accepts_passed(use, crossing::out));
  CHECK(call.can_pass(one, use, crossing::out));
  CHECK(call.can_copy_constant(one));

  const regraft::boundary_rules wrapper{ir, {.wrap_in = "tf_device.cluster"}};
  CHECK(wrapper.target().wrap_in == "tf_device.cluster");
  CHECK_FALSE(wrapper.can_copy_constant(one));

  const auto isolation = regraft::boundary_rules<adapter>::for_isolation(ir);
  CHECK(isolation.can_copy_into(constant, body));
  CHECK_FALSE(isolation.can_copy_into(exit, body));
}

}  // namespace
}  // namespace api_0_2::boundary_rule_tests
