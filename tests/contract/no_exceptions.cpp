// The transforms that call into Boost.Graph work when built and linked with -fno-exceptions -fno-rtti.
// They also work after a user's own Boost headers, whose order matters in Boost 1.74.
#include <boost/graph/reverse_graph.hpp>
#include <cstdlib>

#include <regraft/regraft.hpp>

#include "api/0.1/minimal_adapter.hpp"

#if defined(__cpp_exceptions) || defined(__cpp_rtti)
#error "this test must be built without exceptions and RTTI"
#endif

int main() {
  api_0_1::fixture code;
  auto& ir = code.ir;
  const auto multiplies = [&](int op) { return ir.op_name(op) == "mul"; };
  const bool prints = !regraft::to_text(ir, regraft::plan_partition(ir, code.main, multiplies)).empty();
  const bool changed = regraft::deduplicate(ir).survivors.size() == 1 &&
                       regraft::hoist(ir).moved.size() == 1 &&
                       !regraft::apply(ir, regraft::plan_partition(ir, code.main, multiplies)).groups.empty();
  regraft::prune(ir);
  return prints && changed && code.is_faithful() ? EXIT_SUCCESS : EXIT_FAILURE;
}
