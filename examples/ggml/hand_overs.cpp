#include "hand_overs.hpp"

#include <algorithm>
#include <bit>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <ggml-backend.h>

#include <regraft/analysis/partition.hpp>
#include <regraft/transform/make_contiguous.hpp>

#include "adapter.hpp"

namespace ggml_example {
namespace {

ggml_tensor* owner_of(ggml_tensor* tensor) { return tensor->view_src != nullptr ? tensor->view_src : tensor; }

bool lists_a_node_twice(ggml_cgraph* graph) {
  const auto nodes = adapter::ops(graph);
  return std::unordered_set<ggml_tensor*>{nodes.begin(), nodes.end()}.size() != nodes.size();
}

struct extent {
  std::uintptr_t
      space;  // Zero for the host's memory. Each buffer of a device may count from the same address.
  std::uintptr_t begin;
  std::uintptr_t end;
  bool is_written;

  friend auto operator<=>(const extent&, const extent&) = default;
};

/// Of the tensors that have their memory already, and are no views.
std::vector<extent> sorted_extents(const adapter& ir, ggml_cgraph* graph) {
  std::vector<ggml_tensor*> tensors = ir.arguments(graph);
  std::unordered_set<ggml_tensor*> written;
  for (ggml_tensor* node : adapter::ops(graph)) {
    tensors.push_back(node);
    if (!is_view(node) && node->op != GGML_OP_NONE) written.insert(owner_of(node));
  }

  std::vector<extent> extents;
  for (ggml_tensor* tensor : tensors) {
    if (tensor->view_src != nullptr || tensor->data == nullptr || ggml_is_empty(tensor)) continue;
    const bool on_host = tensor->buffer == nullptr || ggml_backend_buffer_is_host(tensor->buffer);
    const auto begin = std::bit_cast<std::uintptr_t>(tensor->data);
    extents.push_back({on_host ? 0 : std::bit_cast<std::uintptr_t>(tensor->buffer), begin,
                       begin + ggml_nbytes(tensor), written.contains(tensor)});
  }
  std::ranges::sort(extents);
  return extents;
}

/// The adapter cannot see such sharing, which an allocator makes for the present order alone.
bool writes_shared_memory(const adapter& ir, ggml_cgraph* graph) {
  std::optional<extent> furthest;  // Of the extents so far, the one that ends last.
  for (const extent& next : sorted_extents(ir, graph)) {
    const bool overlaps = furthest && furthest->space == next.space && next.begin < furthest->end;
    if (overlaps && (furthest->is_written || next.is_written)) return true;
    if (!overlaps || next.end > furthest->end) furthest = next;
  }
  return false;
}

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
  if (lists_a_node_twice(graph) || writes_shared_memory(ir, graph)) return false;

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
