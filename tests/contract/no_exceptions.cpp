// The whole library partitions a program, built and linked with -fno-exceptions -fno-rtti.
#include <cstdlib>
#include <vector>

#include <regraft/regraft.hpp>

#include "tutorial/adapter.hpp"

#if defined(__cpp_exceptions) || defined(__cpp_rtti)
#error "this test must be built without exceptions and RTTI"
#endif

int main() {
  toy::program code = toy::sample();
  const std::vector<long> before = toy::evaluate(code, {5, 2});
  toy::adapter ir{{{{code}}}};
  const auto multiplies = [&](int op) { return ir.kind(op) == toy::opcode::multiply; };
  const auto report = regraft::apply(ir, regraft::plan_partition(ir, code.functions.front(), multiplies));
  const bool partitioned = report.refusals.empty() && report.groups.size() == 2 && code.functions.size() == 3;
  return partitioned && toy::evaluate(code, {5, 2}) == before ? EXIT_SUCCESS : EXIT_FAILURE;
}
