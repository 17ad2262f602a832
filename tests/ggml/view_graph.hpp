// Seeded ggml graphs whose tensors differ much in size, and are often alive only through a view.
#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <vector>

#include <ggml-cpp.h>
#include <ggml-cpu.h>

namespace ggml_example::tests {

/// Every tensor is a contiguous matrix of eight columns. The inputs have no memory yet, and the weight has.
class view_graph {
 public:
  explicit view_graph(std::uint32_t seed) : random_(seed) {
    weight_memory_.reset(ggml_backend_alloc_ctx_tensors_from_buft(c_, ggml_backend_cpu_buffer_type()));
    for (int i = 0; i < 3; ++i) ggml_set_input(inputs_.emplace_back(matrix()));
    pool_ = inputs_;
    for (std::size_t count = 10 + below(50); count > 0; --count) {
      ggml_tensor* const node = pool_.emplace_back(some_node());
      ggml_build_forward_expand(graph_, node);
    }
    // Nearly all that is left unused feeds a small result, as in a real network.
    for (ggml_tensor* node : std::span{pool_}.subspan(3)) {
      if (is_used(node) && below(8) != 0) continue;
      ggml_tensor* const output =
          outputs_.emplace_back(below(8) == 0 ? ggml_cont(c_, node) : ggml_sum(c_, node));
      ggml_set_output(output);
      ggml_build_forward_expand(graph_, output);
    }
  }

  [[nodiscard]] ggml_cgraph* graph() const { return graph_; }

  /// The bytes of the outputs. The graph has been allocated.
  std::vector<std::byte> run() {
    inputs_.push_back(weight_);
    for (const ggml_tensor* input : inputs_) {
      for (int i = 0; input->data != nullptr && i < ggml_nelements(input); ++i)
        ggml_set_f32_1d(input, i, static_cast<float>(below(64)) / 128);
    }
    GGML_ASSERT(ggml_graph_compute_with_ctx(c_, graph_, 1) == GGML_STATUS_SUCCESS);
    std::vector<std::byte> bytes;
    for (const ggml_tensor* output : outputs_) {
      const auto* const first = static_cast<const std::byte*>(output->data);
      bytes.insert(bytes.end(), first, first + ggml_nbytes(output));
    }
    return bytes;
  }

 private:
  static constexpr std::int64_t width = 8;

  std::size_t below(std::size_t bound) { return random_() % bound; }
  ggml_tensor* matrix() {
    return ggml_new_tensor_2d(c_, GGML_TYPE_F32, width, 1 + static_cast<std::int64_t>(below(2U << below(8))));
  }

  bool is_used(const ggml_tensor* tensor) const {
    for (int i = 0; i < ggml_graph_n_nodes(graph_); ++i) {
      for (const ggml_tensor* source : ggml_graph_node(graph_, i)->src) {
        if (source == tensor) return true;
      }
    }
    return false;
  }

  ggml_tensor* some_tensor() { return pool_[pool_.size() - 1 - below(below(2) == 0 ? 3 : pool_.size())]; }

  ggml_tensor* some_rows(ggml_tensor* whole, std::int64_t rows) {
    return ggml_view_2d(c_, whole, width, rows, whole->nb[1], below(whole->ne[1] - rows + 1) * whole->nb[1]);
  }

  ggml_tensor* some_node() {
    ggml_tensor* const x = some_tensor();
    ggml_tensor* const y = some_tensor();
    switch (below(12)) {
      case 0:
      case 1:
        return some_rows(x, 1 + static_cast<std::int64_t>(below(x->ne[1])));
      case 2:
        return ggml_reshape_2d(c_, ggml_cont(c_, ggml_transpose(c_, x)), width, x->ne[1]);
      case 3:
        return ggml_scale_inplace(c_, x, 0.5F);
      case 4:
        return ggml_tanh(c_, x);
      case 5:
        return ggml_soft_max(c_, x);
      case 6:
        return ggml_mul_mat(c_, weight_, x);
      case 7:
        return ggml_concat(c_, x, y, 1);
      case 8:
        return ggml_repeat_4d(c_, some_rows(x, 1), width, matrix()->ne[1], 1, 1);
      case 9:
        return ggml_mul(c_, x, ggml_rms_norm(c_, x, 1e-3F));
      default:
        return ggml_add(c_, x, some_rows(y, y->ne[1] >= x->ne[1] ? x->ne[1] : 1));
    }
  }

  std::mt19937 random_;
  ggml_context_ptr owner_{
      ggml_init({.mem_size = std::size_t{1} << 21U, .mem_buffer = nullptr, .no_alloc = true})};
  ggml_context* c_ = owner_.get();
  ggml_cgraph* graph_ = ggml_new_graph(c_);
  ggml_tensor* weight_ = ggml_new_tensor_2d(c_, GGML_TYPE_F32, width, width);
  ggml_backend_buffer_ptr weight_memory_;
  std::vector<ggml_tensor*> inputs_;
  std::vector<ggml_tensor*> pool_;
  std::vector<ggml_tensor*> outputs_;
};

}  // namespace ggml_example::tests
