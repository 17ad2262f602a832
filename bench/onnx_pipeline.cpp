// usage: onnx-pipeline run|copy IN OUT
//
// Reads a model, partitions it for an accelerator, merges duplicates, prunes, orders its nodes for low
// memory, and writes it. `copy` only reads and writes. Prints the processor time, the peak memory and the
// counts of nodes.

#include <algorithm>
#include <array>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <string>
#include <string_view>

#include <regraft/adapters/onnx/adapter.hpp>
#include <regraft/ir/indexed.hpp>
#include <regraft/transform/cse.hpp>
#include <regraft/transform/partition.hpp>
#include <regraft/transform/prune.hpp>
#include <regraft/transform/schedule.hpp>

namespace {

using regraft::onnx_adapter;

bool is_supported(onnx_adapter::op node) {
  constexpr auto names = std::to_array<std::string_view>(
      {"Add", "Concat", "Div", "MatMul", "Mul", "Neg", "Reshape", "Sigmoid", "Softmax", "Sub", "Transpose"});
  return std::ranges::binary_search(names, onnx_adapter::op_name(node));
}

/// False if the model is invalid, or a step that should have had work did none.
bool transform(onnx::ModelProto& model) {
  onnx_adapter adapter{model};
  if (adapter.error()) return false;
  regraft::indexed<onnx_adapter> view{adapter};
  const auto plan =
      regraft::plan_partition(view, adapter.main_graph(), is_supported, {.merge_unrelated = true});
  const bool has_groups = !regraft::apply(view, plan).groups.empty();
  const bool has_merged = regraft::cse(view).merged_ops > 0;
  regraft::prune(view);
  const auto size_of = [&](onnx_adapter::value each) { return adapter.size_in_bytes(each, {}).value_or(0); };
  regraft::schedule(view, regraft::whole_program, regraft::low_memory_order{size_of});
  return has_groups && has_merged;
}

/// Of this program alone: `getrusage` would count the process that started it too.
long peak_megabytes() {
  std::ifstream status{"/proc/self/status"};
  long kilobytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kilobytes;
  }
  return kilobytes / 1024;
}

int fail(const char* cause, const char* file) {
  std::fprintf(stderr, "error: %s %s\n", cause, file);
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return fail("usage:", "onnx-pipeline run|copy IN OUT");
  onnx::ModelProto model;
  if (std::ifstream in{argv[2], std::ios::binary}; !in || !model.ParseFromIstream(&in))
    return fail("cannot read", argv[2]);
  const int before = model.graph().node_size();
  if (std::string_view{argv[1]} != "copy" && !transform(model))
    return fail("the pipeline did not work on", argv[2]);
  if (std::ofstream out{argv[3], std::ios::binary}; !model.SerializeToOstream(&out) || !out.flush())
    return fail("cannot write", argv[3]);
  std::printf("%.3f s, %ld MB", static_cast<double>(std::clock()) / CLOCKS_PER_SEC, peak_megabytes());
  if (model.graph().node_size() != before)
    std::printf(", %d nodes become %d and %d functions", before, model.graph().node_size(),
                model.functions_size());
  std::puts("");
}
