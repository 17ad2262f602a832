// Seeded ggml graphs that write and share memory in each way that ggml has, and that can be run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include <ggml-cpp.h>
#include <ggml-cpu.h>

namespace ggml_example::tests {

/// Every node works on rows of eight floats, which may start anywhere in a tensor.
class random_graph {
 public:
  explicit random_graph(std::uint32_t seed) : random_(seed) {
    for (const std::int64_t rows : {1, 1, 1, 4, 4})
      observed_.push_back(ggml_new_tensor_1d(c_, GGML_TYPE_F32, rows * width));
    ggml_set_param(observed_[0]);  // That makes it a node.
    ggml_build_forward_expand(graph_, observed_[0]);
    pool_ = observed_;
    squares_ = observed_.emplace_back(ggml_new_tensor_1d(c_, GGML_TYPE_F32, width));
    rates_ = observed_.emplace_back(ggml_new_tensor_1d(c_, GGML_TYPE_F32, 7));
    row_number_ = ggml_new_tensor_1d(c_, GGML_TYPE_I32, 1);
    leaf_memory_.reset(ggml_backend_alloc_ctx_tensors_from_buft(c_, ggml_backend_cpu_buffer_type()));
    ggml_set_i32_1d(row_number_, 0, 1);
    for (const ggml_tensor* leaf : observed_) {
      for (int i = 0; i < ggml_nelements(leaf); ++i)
        ggml_set_f32_1d(leaf, i, static_cast<float>(1 + below(99)) / 128);
    }
    for (int i = 0; i < 40; ++i) {
      ggml_tensor* const node = pool_.emplace_back(below(24) == 0 ? some_opaque_node() : some_node());
      ggml_build_forward_expand(graph_, node);
      if (node->view_src == nullptr && below(2) == 0) observe(node);
    }
  }

  [[nodiscard]] ggml_cgraph* graph() const { return graph_; }

  /// The bytes of the leaves and the outputs, after one run through ggml's allocator.
  std::vector<std::byte> run() {
    const ggml_gallocr_ptr allocator{ggml_gallocr_new(ggml_backend_cpu_buffer_type())};
    GGML_ASSERT(ggml_gallocr_alloc_graph(allocator.get(), graph_));
    return run_allocated();
  }

  std::vector<std::byte> run_allocated() {
    GGML_ASSERT(ggml_graph_compute_with_ctx(c_, graph_, 1) == GGML_STATUS_SUCCESS);
    std::vector<std::byte> bytes;
    for (const ggml_tensor* tensor : observed_) {
      const auto* const first = static_cast<const std::byte*>(tensor->data);
      bytes.insert(bytes.end(), first, first + ggml_nbytes(tensor));
    }
    return bytes;
  }

 private:
  static constexpr std::int64_t width = 8;
  static constexpr std::size_t row_bytes = width * sizeof(float);

  std::size_t below(std::size_t bound) { return random_() % bound; }

  void observe(ggml_tensor* tensor) {
    ggml_set_output(tensor);
    observed_.push_back(tensor);
  }

  ggml_tensor* some_tensor() {
    ggml_tensor* const tensor = pool_[below(2) == 0 ? below(5) : below(pool_.size())];
    if (below(6) != 0) return tensor;
    // This view is a leaf. The allocator does not count it as a use, so the memory must be an output's.
    ggml_tensor* const alias = ggml_view_tensor(c_, tensor);
    observe(alias->view_src);
    return alias;
  }

  ggml_tensor* some_row() {
    ggml_tensor* const whole = some_tensor();
    return ggml_view_1d(c_, whole, width, below(ggml_nelements(whole) - width + 1) * sizeof(float));
  }

  ggml_tensor* some_node() {
    ggml_tensor* const row = some_row();
    ggml_tensor* const fresh = ggml_sin(c_, some_row());  // So no write overlaps its own source.
    ggml_tensor* const matrix = ggml_reshape_2d(c_, pool_[3 + below(2)], width, 4);
    ggml_tensor* const columns =
        ggml_transpose(c_, ggml_view_2d(c_, matrix, 2, 4, row_bytes, below(7) * sizeof(float)));
    switch (below(14)) {
      case 0:
        return ggml_cpy(c_, fresh, row);
      case 1:
        return ggml_add_inplace(c_, row, fresh);
      case 2:
        return ggml_clamp(c_, row, 0.25F, 0.75F);  // In place, despite its name.
      case 3:
        return ggml_acc_inplace(c_, matrix, fresh, row_bytes, row_bytes, row_bytes, below(4) * row_bytes);
      case 4:
        return ggml_acc(c_, matrix, fresh, row_bytes, row_bytes, row_bytes, below(4) * row_bytes);
      case 5:
        return ggml_set_1d_inplace(c_, matrix, fresh, below(4) * row_bytes);
      case 6:
        return ggml_set_rows(c_, matrix, fresh, row_number_);
      case 7:
        return ggml_get_rows(c_, matrix, row_number_);
      case 8:
        return ggml_cont(c_, columns);
      case 9:
        ggml_build_forward_expand(graph_, ggml_cpy(c_, fresh, columns));
        return ggml_arange(c_, 0, width, 1);
      case 10:
        return ggml_cast(c_, ggml_cast(c_, row, GGML_TYPE_F16), GGML_TYPE_F32);
      case 11:
        return ggml_concat(c_, row, fresh, 0);
      default:
        return ggml_add(c_, fresh, row);
    }
  }

  ggml_tensor* some_opaque_node() {
    ggml_tensor* const fresh = ggml_sin(c_, some_row());
    switch (below(3)) {
      case 0:
        return ggml_opt_step_adamw(c_, pool_[0], fresh, pool_[1], squares_, rates_);
      case 1:
        return ggml_opt_step_sgd(c_, pool_[0], fresh, ggml_view_1d(c_, rates_, 2, 0));
      default:
        return ggml_map_custom1_inplace(c_, fresh, add_to_leaf, 1, pool_[2]);
    }
  }

  static void add_to_leaf(ggml_tensor* /*result*/, const ggml_tensor* row, int /*thread*/, int /*threads*/,
                          void* data) {
    const auto* const leaf = static_cast<const ggml_tensor*>(data);
    ggml_set_f32_1d(leaf, 0, ggml_get_f32_1d(leaf, 0) + ggml_get_f32_1d(row, 0));
  }

  std::mt19937 random_;
  ggml_context_ptr owner_{
      ggml_init({.mem_size = std::size_t{1} << 20U, .mem_buffer = nullptr, .no_alloc = true})};
  ggml_context* c_ = owner_.get();
  ggml_cgraph* graph_ = ggml_new_graph(c_);
  ggml_backend_buffer_ptr leaf_memory_;
  ggml_tensor* squares_ = nullptr;
  ggml_tensor* rates_ = nullptr;
  ggml_tensor* row_number_ = nullptr;
  std::vector<ggml_tensor*>
      pool_;  // Contiguous tensors: a parameter, two rows, two matrices, and then nodes.
  std::vector<ggml_tensor*> observed_;
};

}  // namespace ggml_example::tests
