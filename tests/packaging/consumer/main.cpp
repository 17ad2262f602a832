// A program outside the checkout: it swaps two ops of its own IR, and prints the version that it found. With
// WITH_PASSES, which takes far longer to compile, it also swaps them by a pass.
#include <array>
#include <cstdio>
#include <span>
#include <string_view>
#include <vector>

#include <regraft/transform/defer.hpp>
#include <regraft/version.hpp>
#ifdef WITH_PASSES
#include <regraft/passes/basic_host.hpp>
#include <regraft/passes/pipeline.hpp>
#endif

namespace {

struct two_ops {
  using op = int;
  using value = int;
  using block = int;
  std::vector<int> order{0, 1};

  static std::array<int, 1> roots() { return {0}; }
  const std::vector<int>& ops(block /*only*/) const { return order; }
  static std::array<int, 0> arguments(block /*only*/) { return {}; }
  static std::array<int, 0> operands(op /*any*/) { return {}; }
  static std::array<int, 0> results(op /*any*/) { return {}; }
  static std::array<int, 0> regions(op /*any*/) { return {}; }
  static regraft::op_effects effects(op /*any*/) { return {}; }
  static bool can_place(op /*any*/, block /*only*/) { return true; }
  void set_ops(block /*only*/, std::span<const op> all) { order.assign(all.begin(), all.end()); }
};

struct named_ops : two_ops {
  static std::string_view op_name(op which) { return which == 0 ? "check" : "work"; }
  static regraft::region_facts region_info(block /*only*/) { return {.ordered = true, .is_function = true}; }
};

}  // namespace

int main() {
  two_ops ir;
  regraft::defer(ir, 0, [](int op) { return op == 0; });

#ifdef WITH_PASSES
  named_ops other;
  regraft::passes::basic_host host{other};
  if (!run_pipeline(host, "regraft-defer-asserts{ops=check}") || other.order != ir.order) return 1;
#endif

  std::printf("%d.%d.%d: %d %d\n", REGRAFT_VERSION_MAJOR, REGRAFT_VERSION_MINOR, REGRAFT_VERSION_PATCH,
              ir.order[0], ir.order[1]);
}
