#include "sharing.hpp"

#include <algorithm>
#include <bit>
#include <compare>
#include <cstdint>
#include <optional>
#include <unordered_set>
#include <vector>

#include <ggml-backend.h>

namespace ggml_example {
namespace {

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

}  // namespace

bool is_described_by(const adapter& ir, ggml_cgraph* graph) {
  return !lists_a_node_twice(graph) && !writes_shared_memory(ir, graph);
}

}  // namespace ggml_example
