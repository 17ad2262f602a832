// Runs a transformer in ggml's order and in regraft's, for a few accelerators, and prints a table.
#include <iostream>
#include <string_view>

#include <regraft/passes/name_list.hpp>

#include "transformer.hpp"

int main() {
  using namespace ggml_example;
  std::cout << "| The accelerator runs | Sequences | Hand-overs | Splits | Compute buffers, bytes |\n"
               "|---|---|---|---|---|\n";
  for (const std::string_view names : {"MUL_MAT", "*,!ROPE,!SOFT_MAX", "*,!RMS_NORM"}) {
    const op_support is_supported = [list = regraft::passes::name_list{names}](const ggml_tensor* node) {
      return list.matches(ggml_op_desc(node));
    };
    for (const int sequences : {1, 4, 16}) {
      transformer original{{.sequences = sequences}};
      transformer reordered{{.sequences = sequences}};
      const bool is_reordered = minimize_hand_overs(reordered.graph(), is_supported);
      const run_result before = original.run(is_supported);
      const run_result after = reordered.run(is_supported);
      if (!is_reordered || before.outputs != after.outputs || before.caches != after.caches) {
        std::cerr << "error: the graph was refused, or gives other results in the new order\n";
        return 1;
      }
      std::cout << "| `" << names << "` | " << sequences << " | "
                << count_hand_overs(original.graph(), is_supported) << " to "
                << count_hand_overs(reordered.graph(), is_supported) << " | " << before.splits << " to "
                << after.splits << " | " << before.compute_bytes << " to " << after.compute_bytes << " |\n";
    }
  }
}
