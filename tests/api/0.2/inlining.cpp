// Inlining, dissolving wrappers, and merging near twins.
#include <string>
#include <type_traits>

#include <doctest/doctest.h>

#include <regraft/passes/settings.hpp>
#include <regraft/reference/adapter.hpp>
#include <regraft/reference/parser.hpp>
#include <regraft/transform/deduplicate.hpp>
#include <regraft/transform/dissolve.hpp>
#include <regraft/transform/inline.hpp>

namespace api_0_2::inlining_tests {
namespace {

namespace reference = regraft::reference;
namespace supplies = regraft::supplies;
using ir_type = reference::adapter;
using regraft::refusal_kind;

static_assert(regraft::inlinable_ir<ir_type> && supplies::can_inline<ir_type> &&
              supplies::can_dissolve<ir_type> && supplies::adapt_inlined<ir_type> &&
              supplies::function_name<ir_type>);
static_assert(!supplies::belongs_at_entry<ir_type> && !supplies::can_vary<ir_type> &&
              !supplies::can_vary_callee<ir_type> && !supplies::create_callee_address<ir_type> &&
              !supplies::make_indirect<ir_type>);

// What passes between the library and an adapter.
using notice = regraft::inlined_call_t<ir_type>;
static_assert(
    std::is_same_v<notice, regraft::inlined_call<reference::op*, reference::value*, reference::region*>>);
static_assert(std::is_same_v<decltype(notice::originals), decltype(notice::copies)> &&
              std::is_same_v<decltype(notice::old_values), decltype(notice::new_values)>);
static_assert(
    std::is_same_v<regraft::new_value_t<ir_type>, regraft::new_value<reference::op*, reference::value*>>);
static_assert(regraft::passes::option{"callees", regraft::passes::option_kind::list, "", "",
                                      regraft::passes::option_subject::functions}
                  .subject == regraft::passes::option_subject::functions);

std::string scaling(const std::string& name, const std::string& factor) {
  return R"("func.func"() <{function_type = (i32) -> i32, sym_name = ")" + name +
         R"(", sym_visibility = "private"}> ({
    ^entry(%x: i32):
      %c = "arith.constant"() <{value = )" +
         factor + R"( : i32}> : () -> i32
      %a = "arith.muli"(%x, %c) : (i32, i32) -> i32
      %b = "arith.subi"(%a, %x) : (i32, i32) -> i32
      "func.return"(%b) : (i32) -> ()
    }) : () -> ())";
}

struct two_calls {
  reference::module program = *reference::parse(R"(
    "func.func"() <{function_type = (i32) -> i32, sym_name = "main"}> ({
    ^entry(%x: i32):
      %a = "func.call"(%x) <{callee = @by_three}> : (i32) -> i32
      %r = "scf.execute_region"() ({
        %b = "func.call"(%a) <{callee = @by_five}> : (i32) -> i32
        "scf.yield"(%b) : (i32) -> ()
      }) : () -> i32
      "func.return"(%r) : (i32) -> ()
    }) : () -> ())" + scaling("by_three", "3") + scaling("by_five", "5"))
                                   .program;
  ir_type ir{program};
  reference::op* main = program.root->regions[0]->blocks[0]->first;
  reference::op* call = main->regions[0]->blocks[0]->first;
  reference::op* wrapper = call->next;
};

TEST_CASE_FIXTURE(two_calls, "0.2: one call is inlined, and one wrapper dissolved") {
  CHECK(regraft::inline_call(ir, wrapper).refusals.at(0).kind == refusal_kind::not_a_call);
  const regraft::inline_report<ir_type> report = regraft::inline_call(ir, call);
  CHECK(report.inlined == 1);
  CHECK(report.erased_functions == 0);
  CHECK(regraft::dissolve(ir, wrapper).inlined == 1);
  CHECK(regraft::dissolve_if(ir, main->regions[0], [](reference::op* /*op*/) { return true; }).inlined == 0);
  CHECK(regraft::reason(refusal_kind::cannot_inline) != regraft::reason(refusal_kind::recursive));
}

TEST_CASE_FIXTURE(two_calls, "0.2: a policy picks the calls, and a budget limits them") {
  const regraft::inline_options<reference::op*, reference::region*> frugal{.max_growth = 0,
                                                                           .erase_callees = false};
  CHECK(regraft::inline_calls(ir, frugal).refusals.at(1).kind == refusal_kind::too_much_growth);
  const regraft::inline_options_t<ir_type> choosy{
      .pick = [&](const regraft::inline_candidate<reference::op*, reference::region*>& each) {
        return each.callee_ops == 4 && each.is_last_use && ir.function_name(each.callee) == "by_five";
      }};
  CHECK(regraft::inline_calls(ir, choosy).erased_functions == 1);
  CHECK(main->next->next == nullptr);
}

TEST_CASE_FIXTURE(two_calls, "0.2: near twins are merged where that pays") {
  const regraft::deduplicate_costs dear{
      .function_cost = 0, .argument_cost = 1, .parameter_cost = 1, .use_cost = 1};
  const regraft::deduplicate_options<reference::value*> careful{
      .similar = true, .costs = dear, .element_type_of = {}};
  CHECK(regraft::deduplicate(ir, careful).survivors.empty());
  CHECK(regraft::deduplicate(ir, regraft::deduplicate_options_t<ir_type>{.similar = true})
            .survivors.at(0)
            .twins == 1);
  CHECK(call->operands.size() == 2);
}

TEST_CASE_FIXTURE(two_calls, "0.2: code is compared with blanks in it") {
  const regraft::structure_blanks<ir_type> blanks{.op = [&](reference::op* op) { return ir.is_constant(op); },
                                                  .use = {}};
  regraft::structure_reader<ir_type> reader{ir};
  regraft::code_structure<ir_type> first;
  regraft::code_structure<ir_type> second;
  reader.read_region(main->next->regions[0], first, blanks);
  reader.read_region(main->next->next->regions[0], second, blanks);
  CHECK(first.matches(ir, second));
  reader.read_region(main->next->next->regions[0], second);
  CHECK_FALSE(first.matches(ir, second));
}

}  // namespace
}  // namespace api_0_2::inlining_tests
