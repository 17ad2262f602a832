#include "hand_overs.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <unordered_map>

#include <regraft/analysis/partition.hpp>
#include <regraft/transform/make_contiguous.hpp>

#include "adapter.hpp"

namespace ggml_example {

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
  // A view must never cost a group. So it goes with the node that it is a view of, and that of a leaf gets no
  // back end at all.
  std::unordered_map<const ggml_tensor*, std::string> backends;
  for (const ggml_tensor* node : adapter::ops(graph)) {
    if (!is_view(node)) {
      backends.emplace(node, is_supported(node) ? "accelerator" : "cpu");
    } else if (backends.contains(node->src[0])) {
      backends.emplace(node, backends.at(node->src[0]));
    }
  }

  adapter ir{graph};
  const auto plan =
      regraft::plan_partition(ir, graph, [&](ggml_tensor* node) { return backends.contains(node); },
                              {.key = [&](ggml_tensor* node) { return backends.at(node); },
                               .merge_unrelated = true,
                               .target = {.in_place = true}});
  const auto is_cycle = [](const auto& refused) { return refused.kind == regraft::refusal_kind::cycle; };
  return std::ranges::none_of(plan.refusals, is_cycle) && regraft::make_contiguous(ir, plan).refusals.empty();
}

}  // namespace ggml_example
