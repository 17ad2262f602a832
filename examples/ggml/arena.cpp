#include "arena.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <unordered_set>
#include <utility>
#include <vector>

#include <regraft/analysis/plan_buffers.hpp>
#include <regraft/transform/schedule.hpp>

#include "adapter.hpp"
#include "sharing.hpp"

namespace ggml_example {
namespace {

/// The ops whose kernels ggml's own allocator lets write over an operand.
bool can_run_in_place(const ggml_tensor* node) {
  constexpr std::array ops{GGML_OP_ADD,
                           GGML_OP_ADD1,
                           GGML_OP_ADD_ID,
                           GGML_OP_DIAG_MASK_INF,
                           GGML_OP_DIAG_MASK_ZERO,
                           GGML_OP_DIV,
                           GGML_OP_FILL,
                           GGML_OP_LOG,
                           GGML_OP_MUL,
                           GGML_OP_RMS_NORM,
                           GGML_OP_RMS_NORM_BACK,
                           GGML_OP_ROPE,
                           GGML_OP_ROPE_BACK,
                           GGML_OP_SCALE,
                           GGML_OP_SILU_BACK,
                           GGML_OP_SOFT_MAX,
                           GGML_OP_SOFT_MAX_BACK,
                           GGML_OP_SQR,
                           GGML_OP_SQRT,
                           GGML_OP_SUB,
                           GGML_OP_UNARY};
  return std::ranges::count(ops, node->op) != 0;
}

/// Adds what lifetimes need: which tensors outlive a run, and which may be written over.
class memory_adapter : public adapter {
 public:
  explicit memory_adapter(ggml_cgraph* graph) : adapter(graph), tensors_(arguments(graph)) {
    std::unordered_set<value> used;
    for (op node : ops(graph)) {
      tensors_.push_back(node);
      for (value operand : operands(node)) used.insert(operand);
      // A cast lists itself as a source, so ggml keeps it only if no node follows that could overwrite it.
      if (node->src[1] == node && node != ops(graph).back()) used.insert(node);
    }
    for (value each : tensors_) {
      if ((each->flags & GGML_TENSOR_FLAG_OUTPUT) != 0 || !used.contains(each))
        outputs_.push_back(owner_of(each));
    }
  }

  [[nodiscard]] const std::vector<value>& tensors() const { return tensors_; }
  [[nodiscard]] const std::vector<value>& outputs(block /*graph*/) const { return outputs_; }

  [[nodiscard]] regraft::storage_use storage_use_of(const regraft::use<op, block>& site) const {
    op node = *site.op;
    value operand = operands(node)[site.index];
    const bool fits = node->view_src == nullptr && operand->view_src == nullptr &&
                      node->type == operand->type && ggml_are_same_shape(node, operand) &&
                      ggml_are_same_stride(node, operand);
    return fits && can_run_in_place(node) ? regraft::storage_use::reusable : regraft::storage_use::access;
  }

 private:
  std::vector<value> tensors_;
  std::vector<value> outputs_;
};
static_assert(regraft::supplies::storage_use_of<memory_adapter>);

bool needs_memory(const ggml_tensor* tensor) {
  return tensor->data == nullptr && tensor->view_src == nullptr;
}

/// It is filled before the run, but a node's memory is its own only from its turn on.
bool is_unallocated_input(const ggml_tensor* node) {
  return needs_memory(node) && (node->op == GGML_OP_NONE || (node->flags & GGML_TENSOR_FLAG_INPUT) != 0);
}

void bind(const memory_adapter& ir, const regraft::buffer_plan<regraft::indexed<memory_adapter>>& plan,
          ggml_backend_buffer_t memory) {
  auto* const base = static_cast<std::byte*>(ggml_backend_buffer_get_base(memory));
  for (std::size_t i = 0; i < plan.offsets.size(); ++i)
    ggml_backend_tensor_alloc(memory, plan.lifetimes.buffers[i].owner, base + *plan.offsets[i]);
  for (ggml_tensor* tensor : ir.tensors()) {
    if (needs_memory(tensor)) ggml_backend_tensor_alloc(memory, tensor, base);  // It is empty.
  }
  for (ggml_tensor* tensor : ir.tensors()) {
    if (tensor->view_src != nullptr && tensor->buffer == nullptr && tensor->view_src->buffer != nullptr)
      ggml_backend_view_init(tensor);
  }
}

}  // namespace

std::optional<graph_arena> allocate_in_arena(ggml_cgraph* graph, ggml_backend_buffer_type_t type) {
  memory_adapter ir{graph};
  if (!is_described_by(ir, graph) || std::ranges::any_of(adapter::ops(graph), is_unallocated_input))
    return std::nullopt;
  regraft::indexed<memory_adapter> view{ir};
  if (!regraft::dependences(view, graph).is_sorted()) return std::nullopt;

  const std::size_t alignment = ggml_backend_buft_get_alignment(type);
  const auto size_of = [&](ggml_tensor* tensor) {
    return needs_memory(tensor) ? ggml_backend_buft_get_alloc_size(type, tensor) : 0;
  };
  const regraft::buffer_plan_options options{.arena = {.alignment = alignment},
                                             .lifetimes = {.count_arguments = true}};
  regraft::schedule(view, graph,
                    regraft::low_memory_order{size_of, {.arena = options.arena, .count_arguments = true}});
  const auto plan = regraft::plan_buffers(view, graph, size_of, options);
  if (plan.error) return std::nullopt;

  const regraft::arena needed = plan.arenas.empty() ? regraft::arena{} : plan.arenas.front();
  ggml_backend_buffer_ptr memory{
      ggml_backend_buft_alloc_buffer(type, std::max<std::size_t>(needed.size, alignment))};
  if (!memory) return std::nullopt;
  bind(ir, plan, memory.get());
  return graph_arena{std::move(memory), needed.size, needed.lower_bound};
}

}  // namespace ggml_example
