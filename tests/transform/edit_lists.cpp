#include <cstddef>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/analysis/device_name.hpp>
#include <regraft/transform/edit_attributes.hpp>
#include <regraft/transform/edit_lists.hpp>

#include "support/both_ways.hpp"
#include "support/snippets.hpp"

namespace regraft::test::edit_lists_tests {
namespace {

using indices = std::vector<std::size_t>;
using names = std::vector<std::string>;

/// These edits change one list alone, so the program need not verify before or after.
template <class Edit>
void check_text(const std::string& before, const std::string& after, Edit edit) {
  for (const auto& way : both_ways(edit)) {
    auto program = parsed_unverified(before);
    way(program);
    CHECK("\n" + text_of(program) == "\n" + text_of(parsed_unverified(after)));
  }
}

template <class Report>
std::optional<refusal_kind> refusal_of(const Report& report) {
  return report.refusals.empty() ? std::nullopt : std::optional{report.refusals.front().kind};
}

TEST_CASE("stripping leaves the names that start with an underscore, and those that the op declares") {
  check_text(R"("test.a"() {_keep = 1, drop = 2, _too, also_ = 3} : () -> ()
                %c = "arith.constant"() <{value = 1 : i32}> {note = 4} : () -> i32)",
             R"("test.a"() {_keep = 1, _too} : () -> ()
                %c = "arith.constant"() <{value = 1 : i32}> : () -> i32)",
             [](auto& ir, reference::module& program) {
               CHECK(strip_attributes(ir, op_named(program, "test.a")).changed.size() == 2);
               CHECK(strip_attributes(ir, op_named(program, "arith.constant")).changed == names{"note"});
             });
}

auto forward(std::string_view source, std::string_view target, on_conflict rule,
             std::string_view conflict = "") {
  return [=](auto& ir, reference::module& program) {
    const auto report = forward_attributes(ir, op_named(program, source), op_named(program, target), rule);
    CHECK(report.conflicts == (conflict.empty() ? names{} : names{std::string{conflict}}));
    const bool refused = rule == on_conflict::refuse && !conflict.empty();
    CHECK((refusal_of(report) == refusal_kind::attribute_clash) == refused);
  };
}

TEST_CASE("forwarding copies what the source does not declare, which for an unknown op is everything") {
  const std::string sources = R"(%c = "arith.constant"() <{value = 1 : i32}> {note = 4} : () -> i32
                                 "test.from"() {note = 5, value = 6} : () -> ())";
  const std::string before = sources + R"("test.to"() : () -> ())";
  check_text(before, sources + R"("test.to"() {note = 4} : () -> ())",
             forward("arith.constant", "test.to", on_conflict::refuse));
  check_text(before, sources + R"("test.to"() {note = 5, value = 6} : () -> ())",
             forward("test.from", "test.to", on_conflict::refuse));
}

TEST_CASE("a name on both ops is refused with nothing copied, kept, or overwritten, and never doubled") {
  const auto with = [](const std::string& attributes) {
    return R"("test.from"() {a = 1, b = 1} : () -> () "test.to"() {)" + attributes + "} : () -> ()";
  };
  check_text(with("b = 2"), with("b = 2"), forward("test.from", "test.to", on_conflict::refuse, "b"));
  check_text(with("b = 2"), with("b = 2, a = 1"),
             forward("test.from", "test.to", on_conflict::keep_target, "b"));
  check_text(with("b = 2"), with("b = 1, a = 1"),
             forward("test.from", "test.to", on_conflict::overwrite, "b"));
}

TEST_CASE("a name that the target declares conflicts even while it is absent") {
  const std::string text = R"(%x = "test.from"() {overflowFlags = 1} : () -> i32
                              %y = "arith.addi"(%x, %x) : (i32, i32) -> i32)";
  check_text(text, text, forward("test.from", "arith.addi", on_conflict::keep_target, "overflowFlags"));
}

/// A loop whose first region has these arguments, and whose second is empty.
std::string token_loop(const std::string& arguments, const std::string& attributes,
                       const std::string& body = "") {
  return R"(%x = "test.source"() : () -> f32
            "tfg.WhileRegion"() ({ ^bb0()" +
         arguments + "): " + body + R"( "tfg.yield"() : () -> () }, {}) )" + attributes + " : () -> ()";
}

std::string two_pairs() { return "%a: i32, %b: i64, %ta: !tf_type.control, %tb: !tf_type.control"; }

reference::block* loop_entry(const reference::module& program) {
  return op_named(program, "tfg.WhileRegion")->regions[0]->blocks.front();
}

reference::value* example(const reference::module& program) {
  return op_named(program, "test.source")->results[0];
}

auto erase_pair(std::size_t index, std::optional<refusal_kind> expected = std::nullopt) {
  return [=](auto& ir, reference::module& program) {
    CHECK(refusal_of(erase_argument(ir, loop_entry(program), index)) == expected);
  };
}

TEST_CASE("a new loop argument goes after the data and its token last, and the attribute list follows") {
  const auto add = [](auto& ir, reference::module& program) {
    const auto report = add_argument(ir, loop_entry(program), example(program));
    const auto& arguments = loop_entry(program)->arguments;
    CHECK(report.added == std::vector{arguments[2], arguments[5]});
  };
  const std::string three_pairs =
      "%a: i32, %b: i64, %new: f32, %ta: !tf_type.control, %tb: !tf_type.control, %tn: !tf_type.control";
  check_text(token_loop(two_pairs(), "{cond_arg_attrs = [{t.a}, {t.b}]}"),
             token_loop(three_pairs, "{cond_arg_attrs = [{t.a}, {t.b}, {}]}"), add);
  check_text(token_loop(two_pairs(), ""), token_loop(three_pairs, ""), add);
}

TEST_CASE("erasing a loop argument removes its token and its entry in the attribute list") {
  const std::string use = R"("test.use"(%b, %tb) : (i64, !tf_type.control) -> ())";
  check_text(token_loop(two_pairs(), "{cond_arg_attrs = [{t.a}, {t.b}]}", use),
             token_loop("%b: i64, %tb: !tf_type.control", "{cond_arg_attrs = [{t.b}]}", use), erase_pair(0));
}

TEST_CASE("an index past the data, an argument or token in use, and an odd count are refused") {
  const auto refuses = [](const std::string& text, std::size_t index, refusal_kind kind) {
    check_text(text, text, erase_pair(index, kind));
  };
  refuses(token_loop(two_pairs(), ""), 2, refusal_kind::index_out_of_range);
  refuses(token_loop(two_pairs(), "", R"("test.use"(%a) : (i32) -> ())"), 0, refusal_kind::still_in_use);
  refuses(token_loop(two_pairs(), "", R"("test.use"(%ta) : (!tf_type.control) -> ())"), 0,
          refusal_kind::still_in_use);

  const std::string odd = token_loop("%a: i32, %b: i64, %ta: !tf_type.control", "");
  refuses(odd, 0, refusal_kind::cannot_edit);
  check_text(odd, odd, [](auto& ir, reference::module& program) {
    CHECK(refusal_of(add_argument(ir, loop_entry(program), example(program))) == refusal_kind::cannot_edit);
  });
}

TEST_CASE("a function's parameter is not erased as if it were a block's argument") {
  check_untouched(private_function("f", "(i32) -> ()", R"(^bb0(%x: i32): "func.return"() : () -> ())"),
                  [](auto& ir, reference::module& program) {
                    CHECK(refusal_of(erase_argument(ir, body_of(program, "f")->blocks.front(), 0)) ==
                          refusal_kind::signature_mismatch);
                  });
}

TEST_CASE("the list of result attributes follows added and erased results, and the token stays last") {
  const auto loop = [](const std::string& list, const std::string& types, const std::string& used) {
    return R"(%x = "test.source"() : () -> f32
              %r:3 = "tfg.WhileRegion"() ({"tfg.yield"() : () -> ()}, {"tfg.yield"() : () -> ()})
                {res_attrs = )" +
           list + "} : () -> (" + types +
           R"(, !tf_type.control)
              "test.use"()" +
           used + ") : (i64) -> ()";
  };
  check_text(loop("[{t.a}, {t.b}]", "i32, i64", "%r#1"), loop("[{t.b}, {}]", "i64, f32", "%r#0"),
             [](auto& ir, reference::module& program) {
               auto* const op = op_named(program, "tfg.WhileRegion");
               CHECK(refusal_of(erase_result(ir, op, 1)) == refusal_kind::still_in_use);
               CHECK(refusal_of(erase_result(ir, op, 3)) == refusal_kind::index_out_of_range);
               const auto report = add_result(ir, op, example(program));
               CHECK(report.added == std::vector{op->results[2]});
               CHECK(erase_result(ir, op, 0).op == op);
             });
}

std::string segmented(const std::string& operands, const std::string& sizes, const std::string& types) {
  return R"(%v:5 = "test.source"() : () -> (i1, i8, i16, i32, i64)
            "test.op"()" +
         operands + ") <{operandSegmentSizes = array<i32: " + sizes + ">}> : (" + types + ") -> ()";
}

std::string five_operands() {
  return segmented("%v#0, %v#1, %v#2, %v#3, %v#4", "1, 0, 2, 2", "i1, i8, i16, i32, i64");
}

TEST_CASE(
    "operands are erased by indices in any order or by mask, and each segment shrinks by what it lost") {
  const std::string after = segmented("%v#0, %v#4", "1, 0, 0, 1", "i1, i64");
  check_text(five_operands(), after, [](auto& ir, reference::module& program) {
    CHECK(erase_operands(ir, op_named(program, "test.op"), indices{3, 1, 2, 3}).refusals.empty());
  });
  check_text(five_operands(), after, [](auto& ir, reference::module& program) {
    CHECK(erase_operands_by_mask(ir, op_named(program, "test.op"), {false, true, true, true, false})
              .refusals.empty());
  });
}

TEST_CASE("an operand index out of range, and a mask of the wrong length, are refused") {
  check_text(five_operands(), five_operands(), [](auto& ir, reference::module& program) {
    auto* const op = op_named(program, "test.op");
    const auto report = erase_operands(ir, op, indices{0, 5});
    REQUIRE(report.refusals.size() == 1);
    CHECK(describe(ir, report.refusals[0]) == "'test.op': there is no entry with that index (#5)");
    CHECK(refusal_of(erase_operands_by_mask(ir, op, {true, true})) == refusal_kind::wrong_length);
    CHECK(refusal_of(erase_operands_by_mask(ir, op, std::vector<bool>(6))) == refusal_kind::wrong_length);
  });
}

bool is_on(const std::string& device, std::string_view query) {
  auto program = parsed(R"("test.op"() {device = ")" + device + R"("} : () -> ())");
  reference::adapter ir{program};
  return has_device(ir, op_named(program, "test.op"), query);
}

TEST_CASE("an op has a device if TYPE:id starts with the query, case and all") {
  CHECK(is_on("/job:a/replica:1/task:2/device:GPU:3", "GPU"));
  CHECK_FALSE(is_on("/job:a/replica:1/task:2/device:GPU:3", "gpu"));
  CHECK_FALSE(is_on("/job:a/replica:1/task:2/device:GPU:3", "CPU"));
  CHECK(is_on("/cpu:0", "CPU"));
  CHECK(is_on("/job:a/CPU:1/task:2", "CPU"));
  CHECK_FALSE(is_on("/device:cpu:0", "CPU"));
  CHECK_FALSE(is_on("/device:XLA_CPU:0", "CPU"));
  CHECK_FALSE(is_on("/cpu:0/gpu:1", "CPU"));
  CHECK(is_on("/device:TPU_SYSTEM:0", "TPU"));
  CHECK(is_on("/device:GPU:007", "GPU:7"));
}

TEST_CASE("a name without both type and id parses, but is on no device") {
  for (const char* name :
       {"/device:GPU", "/gpu:*", "/device:*:0", "/", "", "/gpu:0/device:GPU", "/gpu:0/gpu:*"}) {
    CAPTURE(name);
    CHECK(parse_device_name(name).has_value());
    CHECK_FALSE(is_on(name, ""));
  }
  auto program = parsed(R"("test.op"() : () -> ())");
  reference::adapter ir{program};
  CHECK_FALSE(has_device(ir, op_named(program, "test.op"), ""));
}

TEST_CASE("a malformed name, or an id past int, does not parse") {
  for (const char* name : {"CPU:0", "/tpu:0", "/gpu:", "/job:1/cpu:0", "/device:GPU:0/", "/gpu:-1",
                           "/gpu:2147483648", "/device:GPU:", "/job:_a", "//"}) {
    CAPTURE(name);
    CHECK_FALSE(parse_device_name(name).has_value());
    CHECK_FALSE(is_on(name, ""));
  }
  CHECK(is_on("/gpu:2147483647", "GPU:2147483647"));
}

TEST_CASE("spellings of one device are one key: parts come in any order, the last wins, and a star unsets") {
  const auto name = parse_device_name("/replica:4/cpu:1/job:old/task:02/gpu:3/job:w_1/replica:*");
  REQUIRE(name.has_value());
  CHECK(to_string(*name) == "/job:w_1/task:2/device:GPU:3");
  CHECK(name == parse_device_name(to_string(*name)));
  CHECK(name != parse_device_name("/job:w_1/task:2/device:GPU:4"));
}

}  // namespace
}  // namespace regraft::test::edit_lists_tests
