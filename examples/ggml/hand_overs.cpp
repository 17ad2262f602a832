#include "hand_overs.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <unordered_map>

#include <regraft/analysis/partition.hpp>
#include <regraft/transform/make_contiguous.hpp>

#include "adapter.hpp"
#include "sharing.hpp"

namespace ggml_example {
namespace {

/// `ggml_set_output` on a view does not keep the allocator from reusing the memory behind it. In the old
/// order there may have been no later node to do so.
void keep_memory_of_outputs(ggml_cgraph* graph) {
  for (ggml_tensor* node : adapter::ops(graph)) {
    if ((node->flags & GGML_TENSOR_FLAG_OUTPUT) != 0) ggml_set_output(owner_of(node));
  }
}

}  // namespace

std::size_t count_hand_overs(ggml_cgraph* graph, const op_support& is_supported) {
  std::size_t count = 0;
  std::optional<bool> last;
  for (const ggml_tensor* node : adapter::ops(graph)) {
    if (is_view(node)) continue;
    const bool now = is_supported(node);
    if (last && *last != now) ++count;
    last = now;
  }
  return count;
}

bool minimize_hand_overs(ggml_cgraph* graph, const op_support& is_supported) {
  adapter ir{graph};
  if (!is_described_by(ir, graph)) return false;

  // A view must never cost a group. So it goes with the node that it is a view of, and that of a leaf gets no
  // back end at all.
  std::unordered_map<const ggml_tensor*, std::string> backends;
  for (const ggml_tensor* node : adapter::ops(graph)) {
    if (!is_view(node)) {
      backends.emplace(node, is_supported(node) ? "accelerator" : "cpu");
    } else if (backends.contains(node->src[0])) {
      backends.emplace(node, backends.at(node->src[0]));
    } else if (backends.contains(node->view_src)) {
      backends.emplace(node, backends.at(node->view_src));
    }
  }

  const auto plan =
      regraft::plan_partition(ir, graph, [&](ggml_tensor* node) { return backends.contains(node); },
                              {.key = [&](ggml_tensor* node) { return backends.at(node); },
                               .merge_unrelated = true,
                               .target = {.in_place = true}});
  const auto is_cycle = [](const auto& refused) { return refused.kind == regraft::refusal_kind::cycle; };
  if (std::ranges::any_of(plan.refusals, is_cycle) || !regraft::make_contiguous(ir, plan).refusals.empty())
    return false;
  keep_memory_of_outputs(graph);
  return true;
}

}  // namespace ggml_example
