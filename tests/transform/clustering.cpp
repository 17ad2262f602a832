// Which ops a plan puts together, by policy, budget and veto; and the pass regraft-partition.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <initializer_list>
#include <iterator>
#include <random>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include <regraft/passes/detail/partition.hpp>
#include <regraft/transform/partition.hpp>

#include "regraft-opt/host.hpp"
#include "support/both_ways.hpp"
#include "support/partitions.hpp"

namespace regraft::test::clustering_tests {
namespace {

using enum refusal_kind;

/// An IR's own rules, for ops named `t.*`: all are pure, a `!t.token` cannot cross a boundary, the operands
/// of `t.immediate` cannot be parameters, and `t.graph` holds unordered ops.
template <class Base>
struct with_vetoes : Base {
  explicit with_vetoes(const Base& base) : Base(base) {
    this->add_row({.name = "t.*", .shape = reference::op_shape::plain, .effects = {}});
    this->add_row({.name = "t.graph",
                   .shape = reference::op_shape::plain,
                   .effects = {},
                   .regions = {.runs = frequency::exactly_once, .ordered = false, .takes_ops = true}});
  }
  bool can_pass(reference::value* v, crossing way) { return v->type != "!t.token" && Base::can_pass(v, way); }
  static bool accepts_passed(reference::op* user, std::size_t /*index*/, crossing way) {
    return user->name != "t.immediate" || way == crossing::out;
  }
  static bool can_call_from(reference::block* place) {
    return place->parent->parent->name != "builtin.module";
  }
};

std::string short_name(const reference::op* op) {
  return std::string{op->name.substr(op->name.find('.') + 1)};
}

struct outcome {
  std::string groups;                    ///< `a b | c`, by the ops' names without their dialect.
  std::vector<refusal_kind> merges{};    ///< Of the merges refused.
  std::vector<refusal_kind> left_out{};  ///< Of the ops that are neither declined nor terminators.
};

/// Plans for the ops of these names and applies the plan, both ways. Gives the resulting text.
std::string check_plan(const std::string& text, const std::string& names, const reference_options& options,
                       const outcome& expected) {
  return check_behaviour(
      text, both_ways([&](auto& plain, reference::module& program) {
        with_vetoes ir{plain};
        const auto plan = plan_partition(ir, top_of(program), named(names), options);
        outcome found{"", {}, kinds_of(plan.refusals)};
        for (const auto& group : plan.groups) {
          found.groups += found.groups.empty() ? "" : " |";
          for (const auto* op : group.ops)
            found.groups.append(found.groups.empty() ? "" : " ").append(short_name(op));
        }
        for (const auto& refused : plan.refused_merges) found.merges.push_back(refused.kind);
        std::erase_if(found.left_out, [](refusal_kind kind) { return kind == declined || kind == pinned; });
        CHECK(found.groups == expected.groups);
        CHECK(found.merges == expected.merges);
        CHECK(found.left_out == expected.left_out);
        CHECK(regraft::apply(ir, plan).groups.size() == plan.groups.size());
      }));
}

/// Private, so that the interpreter, which takes every `t.*` op for an effect, passes it over.
std::string opaque(const std::string& body) {
  return private_function("f", "(f32, f32, f32) -> ()",
                          "^bb0(%x: f32, %y: f32, %z: f32):" + body + "\n\"func.return\"() : () -> ()");
}

TEST_CASE("two groups are not made to need each other") {
  const auto by_pair = [](reference::op* op) { return op->name == "t.a" || op->name == "t.d" ? "ad" : "cb"; };
  check_plan(opaque(R"(
    %a = "t.a"(%x) : (f32) -> f32
    %c = "t.c"(%y) : (f32) -> f32
    %b = "t.b"(%a, %y) : (f32, f32) -> f32
    %d = "t.d"(%c, %x) : (f32, f32) -> f32)"),
             "t.*", {.key = by_pair}, {"a d | c | b", {different_keys, different_keys, path_between}});
}

TEST_CASE("a shared input joins ops unless their keys differ, and unrelated ones join on request") {
  const std::string text = opaque(R"(
    %a = "t.a"(%x) {device = "gpu"} : (f32) -> f32
    %b = "t.b"(%x) {device = "cpu"} : (f32) -> f32
    %c = "t.c"(%x) {device = "gpu"} : (f32) -> f32
    %d = "t.d"(%y) {device = "cpu"} : (f32) -> f32)");
  const auto device = [](reference::op* op) { return std::string{op->attributes[0].value}; };
  check_plan(text, "t.*", {}, {"a b c | d"});
  check_plan(text, "t.*", {.merge_shared_inputs = false}, {"a | b | c | d"});
  check_plan(text, "t.*", {.key = device}, {"a c | b | d"});
  check_plan(text, "t.*", {.key = device, .merge_unrelated = true}, {"a c | b d"});
}

TEST_CASE("every budget stops a chain whose every op brings one more input") {
  const std::string text = opaque(R"(
    %a = "t.a"(%x) : (f32) -> f32
    %b = "t.b"(%a, %y) : (f32, f32) -> f32
    %c = "t.c"(%b, %z) : (f32, f32) -> f32
    "test.use"(%b, %c) : (f32, f32) -> ())");
  const auto weight = [](reference::op* op) { return op->name == "t.b" ? 5U : 1U; };
  check_plan(text, "t.*", {.max_ops = 2}, {"a b | c", {too_many_ops}});
  check_plan(text, "t.*", {.max_inputs = 2}, {"a b | c", {too_many_inputs}});
  check_plan(text, "t.*", {.max_inputs = 1}, {"a", {}, {too_many_inputs, too_many_inputs}});
  check_plan(text, "t.*", {.max_outputs = 1}, {"a b | c", {too_many_outputs}});
  check_plan(text, "t.*", {.max_weight = 6, .weight = weight}, {"a b | c", {too_heavy}});
  check_plan(text, "t.*", {.admit = [](const group_summary& group) { return group.inputs < 3; }},
             {"a b | c", {declined}});
  check_plan(text, "t.*", {.min_ops = 2, .max_ops = 2}, {"a b", {}, {too_few_ops}});
}

TEST_CASE("a merge is tried again once a later op has lowered the count") {
  check_plan(opaque(R"(
    %a = "t.a"(%x) : (f32) -> f32
    %b = "t.b"(%a) : (f32) -> f32
    %c = "t.c"(%b) : (f32) -> f32
    %d = "t.d"(%c, %a) : (f32, f32) -> f32
    "test.use"(%d) : (f32) -> ())"),
             "t.*", {.max_outputs = 1}, {"a b c d"});
}

TEST_CASE("a merge is tried again once the group in its way has been absorbed") {
  check_plan(opaque(R"(
    %a = "test.a"() : () -> f32
    %b = "test.b"() : () -> f32
    %c = "test.c"(%a) : (f32) -> f32
    %d = "test.d"(%b, %c) : (f32, f32) -> f32)"),
             "test.*", {}, {"a b c d"});
}

TEST_CASE("a merge is tried again once the group in its way has been given up") {
  const auto by_side = [](reference::op* op) {
    return op->name == "t.in" || op->name == "t.out" ? "small" : "large";
  };
  check_plan(opaque(R"(
    %a = "t.a"(%x) : (f32) -> f32
    %a2 = "t.a2"(%a) : (f32) -> f32
    %a3 = "t.a3"(%a2) : (f32) -> f32
    %in = "t.in"(%a3, %y) : (f32, f32) -> f32
    %out = "t.out"(%y) : (f32) -> f32
    %b = "t.b"(%out, %z) : (f32, f32) -> f32
    %b2 = "t.b2"(%b) : (f32) -> f32
    %b3 = "t.b3"(%b2, %a) : (f32, f32) -> f32)"),
             "t.*", {.min_ops = 3, .key = by_side}, {"a a2 a3 b b2 b3", {}, {too_few_ops, too_few_ops}});
}

TEST_CASE("the ops in a member travel with it, and those in any other op are grouped where they are") {
  const std::string text = main_of(R"(
    %a = "arith.addi"(%x, %x) : (i32, i32) -> i32
    %r = "scf.execute_region"() ({
      %m = "arith.muli"(%a, %y) : (i32, i32) -> i32
      "scf.yield"(%m) : (i32) -> ()
    }) : () -> i32)");
  check_plan(text, "arith.*,scf.*", {}, {"addi execute_region"});
  check_plan(text, "arith.*", {}, {"addi | muli"});
  check_plan(text, "arith.*,scf.*", {.max_inputs = 1}, {"addi", {}, {too_many_inputs, too_many_inputs}});
}

TEST_CASE("inside an op that is left out, a region op still joins a later op that shares its input") {
  check_plan(opaque(R"(
    "scf.execute_region"() ({
      "scf.execute_region"() ({ "t.a"(%x) : (f32) -> ()  "scf.yield"() : () -> () }) : () -> ()
      %b = "t.b"(%x) : (f32) -> f32
      "scf.yield"() : () -> ()
    }) : () -> ())"),
             "scf.*,t.*", {.min_ops = 2}, {"execute_region b", {}, {too_few_ops}});
}

std::string token_pair() {
  return opaque(R"(
    %t = "t.start"(%x) : (f32) -> !t.token
    %m = "t.middle"(%t) : (!t.token) -> f32
    %e = "t.end"(%t, %m) : (!t.token, f32) -> f32
    %f = "t.after"(%e) : (f32) -> f32)");
}

TEST_CASE("a value that cannot cross is kept with its users, or they are all left out") {
  check_plan(token_pair(), "t.*", {.max_ops = 3}, {"start middle end | after", {too_many_ops}});
  check_plan(token_pair(), "t.*", {.max_ops = 2},
             {"after", {}, {cannot_pass_out, cannot_pass_in, cannot_pass_in}});
  check_plan(token_pair(), "t.start,t.end,t.after", {}, {"after", {}, {cannot_pass_out, cannot_pass_in}});
}

TEST_CASE("leaving out a member splits the group that it stood in the middle of") {
  check_plan(opaque(R"(
    %a = "t.a"(%x) : (f32) -> f32
    %t, %m = "t.start"(%a) : (f32) -> (!t.token, f32)
    %b = "t.b"(%a, %m) : (f32, f32) -> f32
    %u = "test.use"(%b) : (f32) -> f32
    "t.end"(%t, %u) : (!t.token, f32) -> ())"),
             "t.*", {}, {"a | b", {path_between}, {cannot_pass_out, cannot_pass_in}});
}

TEST_CASE("a constant that cannot be passed is copied, and counts as no input") {
  const std::string after = check_plan(opaque(R"(
    %c = "arith.constant"() <{value = 7 : i32}> : () -> i32
    "t.immediate"(%c) : (i32) -> ())"),
                                       "t.*,arith.*", {.max_inputs = 0}, {"immediate", {}, {copied_instead}});
  CHECK(after == normalized(opaque(R"("func.call"() <{callee = @outlined}> : () -> ())") +
                            private_function("outlined", "() -> ()", R"(
    %c = "arith.constant"() <{value = 7 : i32}> : () -> i32
    "t.immediate"(%c) : (i32) -> ()
    "func.return"() : () -> ())")));
}

TEST_CASE(
    "an op around a stack cell that escapes stays in its function, and an unknown region takes no call") {
  check_plan(opaque(R"(
    "scf.execute_region"() ({
      %cell = "memref.alloca"() <{operandSegmentSizes = array<i32: 0, 0>}> : () -> memref<i32>
      "test.keep"(%cell) : (memref<i32>) -> ()
      "scf.yield"() : () -> ()
    }) : () -> ()
    "test.unknown"() ({
      %a = "t.a"(%x) : (f32) -> f32
      "test.end"() : () -> ()
    }) : () -> ())"),
             "scf.*,memref.*,t.*", {}, {"", {}, {frame_bound, frame_bound, region_takes_no_ops}});
}

TEST_CASE("in an unordered region a group is sorted, and a cycle is left out but still keeps groups apart") {
  const std::string after =
      check_plan(opaque(R"(
    "t.graph"() ({
      %b = "t.b"(%a) : (f32) -> f32
      %c = "t.c"(%b, %p) : (f32, f32) -> f32
      %p = "t.p"(%q) : (f32) -> f32
      %q = "t.q"(%p, %a) : (f32, f32) -> f32
      %a = "t.a"(%x) : (f32) -> f32
      %s = "t.self"(%s) : (f32) -> f32
    }) : () -> ())"),
                 "t.a,t.b,t.c,t.p,t.self", {}, {"a b | c", {path_between}, {cycle, cycle}});
  CHECK(after.find("\"t.a") < after.find("\"t.b"));
}

// Cost

/// Counts how often the ops' operands and the values' uses are read.
template <class Base>
struct counting : Base {
  using Base::Base;
  std::size_t reads = 0;

  auto operands(reference::op* o) {
    reads += 1 + o->operands.size();
    return Base::operands(o);
  }
  auto uses(reference::value* v) {
    reads += v->uses.size();
    return Base::uses(v);
  }
};

TEST_CASE("a value's many users are not read again for each merge that a constraint policy refuses") {
  constexpr std::size_t users = 1000;
  std::string text = R"(^bb0(%x: i32): %p = "test.source"() : () -> i32)";
  for (std::size_t i = 0; i < users; ++i) text += "\n\"test.user\"(%p) : (i32) -> ()";
  auto program = parsed(function("f", "(i32) -> ()", text + "\n\"func.return\"() : () -> ()"));
  counting<reference::adapter> ir{program};
  ir.add_row({.name = "test.*", .shape = reference::op_shape::plain, .effects = {}});
  const auto policy = [](reference::op* /*op*/, std::span<const constraint> results,
                         std::span<constraint> operands) {
    std::ranges::fill(operands, constraint::value);
    return results.empty() || results[0] == constraint::none;
  };
  const auto plan = plan_partition(ir, top_of(program), policy, {.merge_shared_inputs = false});
  CHECK(plan.refused_merges.size() == users);
  CHECK(ir.reads < 50 * users);
}

TEST_CASE("a nest is read a few times, though each level captures more and is left out") {
  constexpr std::size_t depth = 500;
  std::string text = "^bb0(%x: i32):\n";
  std::string innermost;
  for (std::size_t i = 0; i < depth; ++i) {
    const std::string name = "%v" + std::to_string(i);
    text.append(name).append(" = \"arith.addi\"(%x, %x) : (i32, i32) -> i32\n\"scf.execute_region\"() ({\n");
    innermost.append("\"test.use\"(").append(name).append(") : (i32) -> ()\n");
  }
  text += innermost;
  for (std::size_t i = 0; i < depth; ++i) text += "\"scf.yield\"() : () -> ()\n}) : () -> ()\n";
  auto program = parsed_unverified(function("f", "(i32) -> ()", text + "\"func.return\"() : () -> ()"));
  counting<reference::adapter> ir{program};
  const auto plan = plan_partition(ir, top_of(program), named("arith.*,scf.*"), {.min_ops = 3});
  CHECK(plan.groups.empty());
  CHECK(ir.reads < 50 * depth);

  // Level `i` takes `%x` and `i` more values.
  const auto admit = [](const group_summary& group) { return group.ops == 2 && group.inputs == depth - 9; };
  const auto inner = plan_partition(ir, top_of(program), named("arith.*,scf.*"), {.admit = admit});
  REQUIRE(inner.groups.size() == 1);
  CHECK(inner.groups[0].ops[0] == op_named(program, "arith.addi", depth - 10));
  CHECK(inner.groups[0].inputs.size() == depth - 9);
  CHECK(regraft::apply(ir, inner).groups.size() == 1);
  CHECK(ir.reads < 150 * depth);
}

// The pass

struct pass_result {
  std::string text;
  std::string messages;
};

using option_list = std::initializer_list<std::pair<std::string_view, std::string_view>>;

pass_result run_pass(const std::string& text, std::string_view name, option_list given) {
  passes::pass_list<opt::host> all;
  passes::detail::add_partition_passes(all);
  passes::detail::add_outline_passes(all);
  const auto& pass =
      *std::find_if(all.begin(), all.end(), [&](const auto& each) { return each.name == name; });
  passes::settings options{pass.options};
  for (const auto& [option, value] : given) REQUIRE(!options.set(option, value));
  auto program = parsed(text);
  std::ostringstream messages;
  driver::tool_files files;
  opt::host tool{program, files, messages};
  pass.run(tool, options);
  CHECK(faults_of(program) == "");
  CHECK(tool.failed() == (messages.str().find("error") != std::string::npos));
  return {text_of(program), messages.str()};
}

bool contains(const std::string& text, std::string_view part) { return text.find(part) != std::string::npos; }

TEST_CASE("TensorFlow's route: cluster by constraints and device, wrap, outline") {
  const std::string before = function("f", "(f32) -> f32", R"(
  ^bb0(%x: f32):
    %a = "tf.Abs"(%x) {device = "/gpu:0"} : (f32) -> f32
    %b = "tf.Neg"(%a) {device = "/gpu:0"} : (f32) -> f32
    %c = "tf.Exp"(%b) {device = "/cpu:0"} : (f32) -> f32
    %d = "tf.Unique"(%c) {device = "/cpu:0"} : (f32) -> f32
    "func.return"(%d) : (f32) -> ())");
  const auto wrapped = run_pass(before, "regraft-partition",
                                {{"constraints", ""}, {"key", "device"}, {"wrap-in", "tf_device.cluster"}});
  const auto outlined = run_pass(wrapped.text, "regraft-outline",
                                 {{"regions-of", "tf_device.cluster"},
                                  {"call-op", "tf_device.cluster_func"},
                                  {"callee-attr", "func"},
                                  {"name", "_func"}});
  CHECK(outlined.text == normalized(function("f", "(f32) -> f32", R"(
  ^bb0(%x: f32):
    %b = "tf_device.cluster_func"(%x) {device = "/gpu:0", func = @_func} : (f32) -> f32
    %c = "tf_device.cluster_func"(%b) {device = "/cpu:0", func = @_func_0} : (f32) -> f32
    %d = "tf.Unique"(%c) {device = "/cpu:0"} : (f32) -> f32
    "func.return"(%d) : (f32) -> ())") +
                                    private_function("_func", "(f32) -> f32", R"(
  ^bb0(%x: f32):
    %a = "tf.Abs"(%x) {device = "/gpu:0"} : (f32) -> f32
    %b = "tf.Neg"(%a) {device = "/gpu:0"} : (f32) -> f32
    "func.return"(%b) : (f32) -> ())") +
                                    private_function("_func_0", "(f32) -> f32", R"(
  ^bb0(%b: f32):
    %c = "tf.Exp"(%b) {device = "/cpu:0"} : (f32) -> f32
    "func.return"(%c) : (f32) -> ())")));
}

TEST_CASE("a constraint is pushed back through a group, comes out on its input, and stops a merge") {
  const std::string text = opaque(R"(
    %u = "t.unique"(%x) : (f32) -> f32
    %s = "t.shape"(%y) : (f32) -> f32
    %r = "t.reshape"(%z, %s) : (f32, f32) -> f32
    %q = "t.reshape"(%r, %u) : (f32, f32) -> f32)");
  check_untouched(text, [](auto& plain, reference::module& program) {
    using enum constraint;
    using known = std::span<const constraint>;
    using derived = std::span<constraint>;
    with_vetoes ir{plain};
    const auto policy = first_of(
        only_for(named("t.unique"),
                 [](auto /*op*/, known results, derived /*operands*/) { return results[0] == none; }),
        only_for(named("t.shape"),
                 [](auto /*op*/, known results, derived operands) {
                   operands[0] = results[0] == value ? shape : none;
                   return true;
                 }),
        only_for(named("t.reshape"), [](auto /*op*/, known /*results*/, derived operands) {
          operands[1] = value;
          return true;
        }));
    const auto plan = plan_partition(ir, top_of(program), policy);
    REQUIRE(plan.groups.size() == 2);
    CHECK(plan.groups[1].constraints == std::vector{shape, none, value});  // Of %y, %z and %u.
    CHECK(describe(ir, plan.refused_merges.at(0)) ==
          "'t.reshape': a constraint could not be pushed through the group ('t.unique')");
  });
}

std::string printing() {
  return main_of(R"(
    %a = "arith.addi"(%x, %y) : (i32, i32) -> i32
    %b = "test.effect"(%a) : (i32) -> i32
    %r = "arith.muli"(%a, %b) : (i32, i32) -> i32)");
}

TEST_CASE("with no options the pass takes every op, effects too, and leaves its new functions alone") {
  const auto result = run_pass(printing(), "regraft-partition", {});
  CHECK(result.messages == "");
  CHECK(ops_named(parsed(result.text), "func.call").size() == 1);
  CHECK(result.text.find("test.effect") > result.text.find("private"));
}

TEST_CASE("the pass explains each group, each op left out, and each blocking path") {
  const auto result = run_pass(printing(), "regraft-partition", {{"ops", "arith.*"}, {"explain", ""}});
  CHECK(contains(result.messages, "group 1: 1 op, 2 inputs, 1 output"));
  CHECK(contains(result.messages, "left out: 'test.effect': the caller's policy declined it"));
  CHECK(contains(result.messages, "'arith.addi' -> 'test.effect' -> 'arith.muli'"));
}

TEST_CASE("the pass says so when the op to wrap in can take nothing") {
  const auto result = run_pass(printing(), "regraft-partition", {{"wrap-in", "arith.addi"}});
  CHECK(contains(result.messages, "no op could be put in a 'arith.addi'"));
  CHECK(result.text == normalized(printing()));
}

TEST_CASE("a bad option or a picture that cannot be written is an error, with no edit and no file") {
  const auto path =
      (std::filesystem::temp_directory_path() / ("plan-" + std::to_string(std::random_device{}()))).string();
  const auto fails = [](option_list options, std::string_view cause) {
    const auto result = run_pass(printing(), "regraft-partition", options);
    CHECK_MESSAGE(contains(result.messages, cause), result.messages);
    CHECK(result.text == normalized(printing()));
  };
  fails({{"max-ops", "0"}, {"dot", path}}, "'max-ops' must be at least 1");
  fails({{"min-ops", "3"}, {"max-ops", "2"}, {"dot", path}}, "'min-ops' must not be above 'max-ops'");
  fails({{"wrap-in", "tf_device.cluster"}, {"name", "f"}, {"dot", path}}, "excludes 'wrap-in'");
  fails({{"dot", path + "/plan.dot"}}, "cannot write '" + path + "/plan.dot'");
  CHECK(!std::filesystem::exists(path));

  CHECK(run_pass(printing(), "regraft-partition", {{"dot", path}}).messages == "");
  std::ifstream file{path};
  CHECK(contains({std::istreambuf_iterator<char>{file}, {}}, "group 0: 3 ops"));
  std::filesystem::remove(path);
}

}  // namespace
}  // namespace regraft::test::clustering_tests
