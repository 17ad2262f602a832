// Merging equal ops, what an adapter says about it, and structural equality.
#include <cstdint>
#include <optional>

#include <doctest/doctest.h>

#include <regraft/analysis/structure.hpp>
#include <regraft/ir/hashing.hpp>
#include <regraft/ir/merging.hpp>
#include <regraft/reference/adapter.hpp>
#include <regraft/reference/parser.hpp>
#include <regraft/transform/cse.hpp>

namespace api_0_2::cse_tests {
namespace {

namespace reference = regraft::reference;

struct merging_adapter : reference::adapter {
  using adapter::adapter;
  int merges = 0;

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): the library calls them by name.
  static std::optional<regraft::operand_pair> commutative_operands(op subject) {
    if (subject->name != "math.fma") return std::nullopt;
    return regraft::operand_pair{.first = 0, .second = 1};
  }
  static bool same_when_merged(regraft::op_merge<op> ops) { return ops.kept->name == ops.duplicate->name; }
  static bool can_merge(regraft::op_merge<op> ops) { return ops.kept->name != "math.sqrt"; }
  void merge(regraft::op_merge<op> /*ops*/) { ++merges; }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)
};

constexpr const char* text = R"(
  %x, %y = "my.input"() : () -> (f32, f32)
  %a = "math.fma"(%x, %y, %x) : (f32, f32, f32) -> f32
  %b = "math.fma"(%y, %x, %x) : (f32, f32, f32) -> f32
  %c = "math.sqrt"(%a) : (f32) -> f32
  %d = "math.sqrt"(%b) : (f32) -> f32)";

TEST_CASE("0.2: cse asks the adapter, and tells it") {
  auto program = *reference::parse(text).program;
  merging_adapter ir{program};
  const regraft::cse_report<merging_adapter> report = regraft::cse(ir);
  CHECK(report.merged_ops == 1);
  CHECK(report.merged_reads == 0);
  CHECK(ir.merges == 1);
  const auto& refused = report.refusals.at(0);
  CHECK(refused.kind == regraft::refusal_kind::cannot_merge);
  const regraft::op_merge_t<merging_adapter> ops{*refused.witness, *refused.op};
  CHECK(!regraft::ir_traits<merging_adapter>::can_merge(ir, ops));
}

TEST_CASE("0.2: code can be compared by its structure") {
  auto program = *reference::parse(text).program;
  reference::adapter ir{program};
  reference::region* const top = program.root->regions[0];
  regraft::structure_reader<reference::adapter> reader{ir};
  regraft::code_structure<reference::adapter> whole;
  regraft::code_structure<reference::adapter> last;
  CHECK(!whole.is_comparable());
  reader.read_region(top, whole);
  reader.read_op(top->blocks[0]->last, last);
  CHECK(whole.callees().empty());
  CHECK(!whole.matches(ir, last));
  const std::uint64_t hash = whole.hash();
  reader.read_region(top, last);
  CHECK(whole.matches(ir, last));
  const std::uint64_t place = regraft::handle_hash<reference::adapter>(top);
  CHECK(regraft::mix_hash(hash, place) == regraft::mix_hash(last.hash(), place));
}

}  // namespace
}  // namespace api_0_2::cse_tests
