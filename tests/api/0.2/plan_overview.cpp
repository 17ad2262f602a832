// The overview picture of a plan, and copies in its printed forms.
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>

#include <doctest/doctest.h>

#include <regraft/analysis/partition.hpp>
#include <regraft/analysis/plan_overview.hpp>
#include <regraft/analysis/plan_printing.hpp>
#include <regraft/reference/adapter.hpp>
#include <regraft/reference/parser.hpp>

namespace api_0_2::overview_tests {
namespace {

namespace reference = regraft::reference;

constexpr const char* text = R"(
"func.func"() <{function_type = (tensor<256xf32>, memref<f32>, f32) -> f32, sym_name = "f"}> ({
^bb0(%x: tensor<256xf32>, %cell: memref<f32>, %y: f32):
  %one = "arith.constant"() <{value = dense<1.0> : tensor<256xf32>}> : () -> tensor<256xf32>
  %a = "arith.addf"(%x, %one) : (tensor<256xf32>, tensor<256xf32>) -> tensor<256xf32>
  %b = "arith.addf"(%a, %a) : (tensor<256xf32>, tensor<256xf32>) -> tensor<256xf32>
  %c = "arith.divf"(%b, %a) : (tensor<256xf32>, tensor<256xf32>) -> tensor<256xf32>
  %d = "arith.mulf"(%c, %one) : (tensor<256xf32>, tensor<256xf32>) -> tensor<256xf32>
  "func.return"(%y) : (f32) -> ()
}) : () -> ()
"func.func"() <{function_type = (memref<f32>, f32) -> f32, sym_name = "g"}> ({
^bb0(%cell: memref<f32>, %y: f32):
  "memref.store"(%y, %cell) : (f32, memref<f32>) -> ()
  %z = "memref.load"(%cell) : (memref<f32>) -> f32
  "func.return"(%z) : (f32) -> ()
}) : () -> ())";

struct planned {
  reference::module program = *reference::parse(text).program;
  reference::adapter ir{program};
  regraft::partition_plan_t<reference::adapter> plan =
      regraft::plan_partition(ir, regraft::whole_program, [](const reference::op* op) {
        return op->name == "arith.addf" || op->name == "arith.mulf" || op->name == "memref.load";
      });
};

bool holds(const std::string& whole, std::string_view part) { return whole.find(part) != std::string::npos; }

TEST_CASE_FIXTURE(planned, "0.2: an overview has a box for each step, and bytes on its edges") {
  const std::string picture = regraft::to_overview_dot(ir, plan);
  INFO(picture);
  CHECK(holds(picture, "3 groups in colour and 2 runs"));  // The constant has no box.
  CHECK(holds(picture, R"(label="in #0 func.func")"));
  CHECK(holds(picture, R"(label="group 0: 2 ops\n2 arith.addf")"));
  CHECK(holds(picture, R"(label="run 0: 1 op left out\narith.divf")"));
  CHECK(holds(picture, R"(s0 -> s1 [headlabel="2 KiB")"));
  CHECK(holds(picture, R"(s1 -> s2 [headlabel="1 KiB")"));
  CHECK(holds(picture, "s3 -> s4 [style=dashed"));
}

TEST_CASE_FIXTURE(planned, "0.2: an overview takes the caller's sizes, and guesses none") {
  const auto label_for = [&](std::optional<std::uint64_t> a, std::optional<std::uint64_t> b) {
    const std::string picture = regraft::to_overview_dot(ir, plan, [&](reference::value* value) {
      return ir.defining_op(value) == plan.groups[0].ops[0] ? a : b;
    });
    constexpr std::string_view edge = "s0 -> s1 [headlabel=\"";
    const std::size_t start = picture.find(edge) + edge.size();
    return picture.substr(start, picture.find('"', start) - start);
  };
  constexpr std::uint64_t most = std::numeric_limits<std::uint64_t>::max();
  CHECK(label_for(0, 0) == "0 B");
  CHECK(label_for(1000, 23) == "1023 B");
  CHECK(label_for(1024, 512) == "1.5 KiB");
  CHECK(label_for(12 << 20, 600 << 10) == "13 MiB");
  CHECK(label_for(most, most) == "16 EiB");
  CHECK(label_for(8, std::nullopt) == "8 B + 1 value");
  CHECK(label_for(std::nullopt, std::nullopt) == "2 values");
}

TEST_CASE_FIXTURE(planned, "0.2: groups of one key have one colour") {
  plan.groups[0].key = plan.groups[2].key = "npu";
  plan.groups[1].key = "\"dsp\"";
  const std::string picture = regraft::to_overview_dot(ir, plan);
  const auto colour_of = [&](const std::string& box) {
    return picture.substr(picture.find("fillcolor=", picture.find("\n  " + box + " [")), 19);
  };
  CHECK(colour_of("s0") == colour_of("s4"));
  CHECK(colour_of("s0") != colour_of("s2"));
  CHECK(colour_of("s0") != colour_of("s1"));
  CHECK(holds(picture, R"(group 1 on \"dsp\": 1 op)"));
}

TEST_CASE_FIXTURE(planned, "0.2: the overview of a plan that cannot run says why") {
  plan.groups[0].ops.push_back(plan.groups[1].ops[0]);
  plan.groups.resize(1);
  CHECK(holds(regraft::to_overview_dot(ir, plan), "refused: a path leaves the group and comes back"));
  plan.groups.clear();
  CHECK(holds(regraft::to_overview_dot(ir, plan), "no groups"));
}

TEST_CASE_FIXTURE(planned, "0.2: each printed form shows a group's copies") {
  plan.groups[1].copies = {*ir.previous_op(plan.groups[1].ops[0])};
  CHECK(holds(regraft::to_text(ir, plan), "  #5 arith.mulf\n  copy of #4 arith.divf\n"));
  CHECK(holds(regraft::to_dot(ir, plan), R"(\ncopy of #4 arith.divf")"));
  CHECK(holds(regraft::to_overview_dot(ir, plan), "group 1: 1 op, 1 copied"));
}

}  // namespace
}  // namespace api_0_2::overview_tests
