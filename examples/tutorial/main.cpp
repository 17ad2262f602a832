// Runs the transforms of each step of the tutorial on the sample, and checks that it computes the same.
#include <cstdlib>
#include <iostream>
#include <string_view>

#include <regraft/regraft.hpp>
#include <regraft/testing/conformance.hpp>

#include "adapter.hpp"

namespace {

void read(toy::program& code) {
  toy::reader ir{code};
  regraft::walk_regions(ir, code.functions.front(), [&](int body) {
    std::cout << "body " << body << " captures";
    for (const int value : regraft::captures(ir, body)) std::cout << " v" << value;
    std::cout << '\n';
  });
}

void move(toy::program& code) {
  toy::mover ir{{code}};
  regraft::hoist(ir, code.functions.front());
  regraft::sink(ir, code.functions.front());
}

void rewrite(toy::program& code) {
  toy::rewriter ir{{{code}}};
  regraft::sink_constants(ir, code.functions.front());
}

void partition(toy::program& code) {
  toy::adapter ir{{{{code}}}};
  const auto supported = [&](int op) { return ir.op_name(op) == "multiply" || ir.op_name(op) == "repeat"; };
  const auto plan = regraft::plan_partition(ir, code.functions.front(), supported, {.min_ops = 2});
  regraft::apply(ir, plan);
}

void outline(toy::program& code) {
  toy::adapter ir{{{{code}}}};
  regraft::outline_ops_if(ir, code.functions.front(), [&](int op) { return ir.op_name(op) == "choose"; });
}

bool conforms() {
  toy::program scratch = toy::sample();
  toy::adapter ir{{{{scratch}}}};
  const auto report = regraft::testing::check_adapter(ir);
  if (report.violation) std::cerr << report.message() << '\n';
  return !report.violation;
}

bool behaves_like_the_sample(const toy::program& code) {
  for (const long n : {0, 1, 4}) {
    if (toy::evaluate(code, {7, n}) != toy::evaluate(toy::sample(), {7, n})) return false;
  }
  return true;
}

}  // namespace

int main() {
  toy::program code = toy::sample();
  const auto step = [&](std::string_view title, void (*run)(toy::program&)) {
    std::cout << "# " << title << '\n';
    run(code);
    std::cout << toy::to_string(code);
    if (!behaves_like_the_sample(code)) std::cerr << "error: the program now computes something else\n";
    return behaves_like_the_sample(code);
  };
  const bool sound = step("1. Read", read) && step("2. Move", move) && step("3. Rewrite", rewrite) &&
                     step("4. Partition", partition) && step("5. Outline", outline) && conforms();
  return sound ? EXIT_SUCCESS : EXIT_FAILURE;
}
