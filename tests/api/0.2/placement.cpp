// Placing ops on back ends, through an adapter with no navigation.
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include <doctest/doctest.h>

#include <regraft/analysis/placement.hpp>
#include <regraft/transform/partition.hpp>

#include "api/0.1/minimal_adapter.hpp"

namespace api_0_2::placement_tests {
namespace {

TEST_CASE("0.2: a placement feeds a plan, and launches can undo it") {
  api_0_1::fixture code;
  auto& ir = code.ir;
  using adapter = decltype(code.ir);
  const auto scope = code.main;
  std::uint64_t launch = 0;

  const regraft::placement_options_t<adapter> costs{
      .backends = {"npu", "host"},
      .host = 1,
      .op_cost = [&](int op, std::size_t backend) -> std::optional<std::uint64_t> {
        if (ir.op_name(op) == "mul") return backend == 0 ? 1 : 50;
        return backend == 0 ? std::nullopt : std::optional{5};
      },
      .move_cost = [](int /*value*/, std::size_t /*from*/, std::size_t /*to*/) { return 4; },
      .launch_cost = [&](std::size_t /*backend*/) { return launch; }};
  const auto placed = regraft::place_ops(ir, scope, costs);
  auto plan = regraft::plan_partition(ir, scope, placed.policy(), {.key = placed.key()});
  const auto kept = regraft::give_up_unprofitable(ir, plan, costs);

  CHECK(placed.refusals.empty());
  CHECK(kept.cost == placed.cost);
  REQUIRE_FALSE(plan.groups.empty());
  CHECK(plan.groups[0].key == "npu");
  const int member = plan.groups[0].ops[0];
  CHECK(kept.backend_of(member) == 0);

  launch = 1000;
  auto dear = plan;
  const regraft::placement_report_t<adapter> none = regraft::give_up_unprofitable(ir, dear, costs);
  CHECK(dear.groups.empty());
  CHECK(dear.refusals.back().kind == regraft::refusal_kind::unprofitable);
  CHECK(none.backend_of(member) == costs.host);

  regraft::placement_options<int, int> tied = costs;
  tied.target = {.clone_constants = true};
  tied.tied_ops = [&](int op, std::vector<int>& others) {
    if (op == member) others.push_back(ir.ops(scope).back());
  };
  const regraft::placement_report held = regraft::place_ops(ir, scope, tied);
  CHECK(held.backend_of(member) == costs.host);

  CHECK(regraft::apply(ir, plan).refusals.empty());
  CHECK(code.is_faithful());
}

}  // namespace
}  // namespace api_0_2::placement_tests
