#include "transformer.hpp"

#include <array>
#include <cmath>
#include <numeric>

#include <ggml-cpu.h>

#include "adapter.hpp"

namespace ggml_example {
namespace {

constexpr std::int64_t heads = 4;
constexpr std::int64_t head_width = 8;
constexpr std::int64_t width = heads * head_width;
constexpr std::int64_t vocabulary = 50;
constexpr int window_rows = 8;  // A ring: a later chunk overwrites what an earlier one read.
constexpr std::size_t most_nodes = 8192;
constexpr std::size_t leaf_bytes = std::size_t{4} << 20U;
constexpr float epsilon = 1e-5F;

ggml_context* new_context() {
  const std::size_t bytes =
      (most_nodes * ggml_tensor_overhead()) + ggml_graph_overhead_custom(most_nodes, false);
  return ggml_init({.mem_size = bytes, .mem_buffer = nullptr, .no_alloc = true});
}

std::vector<std::byte> contents_of(const std::vector<ggml_tensor*>& tensors) {
  std::vector<std::byte> bytes;
  for (const ggml_tensor* tensor : tensors) {
    const std::size_t start = bytes.size();
    bytes.resize(start + ggml_nbytes(tensor));
    ggml_backend_tensor_get(tensor, &bytes[start], 0, ggml_nbytes(tensor));
  }
  return bytes;
}

/// The scheduler moves every node to the first back end that has the same type of buffer as its own. So the
/// second one gets the other type of host memory that ggml has.
ggml_backend_buffer_type_t other_host_buffer_type() {
  alignas(64) std::array<std::byte, 64> memory{};
  const ggml_backend_buffer_ptr buffer{ggml_backend_cpu_buffer_from_ptr(memory.data(), memory.size())};
  return ggml_backend_buffer_get_type(buffer.get());
}

}  // namespace

transformer::transformer(const transformer_shape& shape)
    : shape_(shape),
      random_(shape.seed),
      nodes_(new_context()),
      leaves_(new_context()),
      leaf_memory_(ggml_backend_buft_alloc_buffer(ggml_backend_cpu_buffer_type(), leaf_bytes)),
      leaf_allocator_(ggml_tallocr_new(leaf_memory_.get())),
      graph_(ggml_new_graph_custom(nodes_.get(), most_nodes, false)),
      embeddings_(random_tensor(width, vocabulary)) {
  const auto matrix = [&] { return random_tensor(width, width); };
  for (int i = 0; i < shape.layers; ++i) {
    layers_.push_back({random_tensor(width), matrix(), matrix(), matrix(), matrix(), random_tensor(width),
                       matrix(), matrix(), matrix()});
    const int sharing = shape.shared_cache ? shape.sequences : 1;
    for (int n = 0; n < 2 * shape.sequences / sharing; ++n)
      caches_.push_back(random_tensor(width, std::int64_t{window_rows} * sharing, GGML_TYPE_F16));
  }
  for (int sequence = 0; sequence < shape.sequences; ++sequence) {
    const int tokens = 1 << (random_() % 3);  // It divides the window, so no chunk wraps round.
    const int past = tokens * static_cast<int>(random_() % window_rows);
    for (int n = 0; n < shape.chunks; ++n) add_chunk(sequence, past + (n * tokens), tokens);
  }
}

ggml_tensor* transformer::random_tensor(std::int64_t columns, std::int64_t rows, ggml_type type) {
  ggml_tensor* const tensor = ggml_new_tensor_2d(leaves_.get(), type, columns, rows);
  ggml_tallocr_alloc(&leaf_allocator_, tensor);
  for (int i = 0; i < ggml_nelements(tensor); ++i)
    ggml_set_f32_1d(tensor, i, (static_cast<float>(random_() % 1024) / 1024) - 0.5F);
  return tensor;
}

ggml_tensor* transformer::integers(const std::vector<std::int32_t>& values) {
  ggml_tensor* const tensor = ggml_new_tensor_1d(leaves_.get(), GGML_TYPE_I32, std::ssize(values));
  ggml_tallocr_alloc(&leaf_allocator_, tensor);
  ggml_backend_tensor_set(tensor, values.data(), 0, ggml_nbytes(tensor));
  return tensor;
}

void transformer::add_chunk(int sequence, int position, int tokens) {
  ggml_context* const c = nodes_.get();
  std::vector<std::int32_t> numbers(tokens);
  const auto counting_from = [&](int first) {
    std::iota(numbers.begin(), numbers.end(), first);
    return integers(numbers);
  };
  const chunk part{sequence, counting_from(position), counting_from(position % window_rows),
                   position % window_rows};
  for (std::int32_t& token : numbers) token = static_cast<std::int32_t>(random_() % vocabulary);

  ggml_tensor* x = ggml_get_rows(c, embeddings_, integers(numbers));
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    x = ggml_add(c, x, attend(x, i, part));
    x = ggml_add_inplace(c, x, feed_forward(x, layers_[i]));
  }
  ggml_tensor* const logits =
      outputs_.emplace_back(ggml_mul_mat(c, embeddings_, ggml_rms_norm(c, x, epsilon)));
  ggml_set_output(logits);
  ggml_build_forward_expand(graph_, logits);
}

/// A new view each time, of the sequence's rows.
ggml_tensor* transformer::window(std::size_t layer_number, int sequence, bool of_values) {
  const std::size_t owner = shape_.shared_cache ? layer_number : (layer_number * shape_.sequences) + sequence;
  ggml_tensor* const cache = caches_[(2 * owner) + (of_values ? 1 : 0)];
  const std::size_t first_row = shape_.shared_cache ? sequence * window_rows : 0;
  return ggml_view_2d(nodes_.get(), cache, width, window_rows, cache->nb[1], first_row * cache->nb[1]);
}

ggml_tensor* transformer::attend(ggml_tensor* x, std::size_t layer_number, const chunk& part) {
  ggml_context* const c = nodes_.get();
  const layer& weights = layers_[layer_number];
  const std::int64_t tokens = x->ne[1];
  const auto keys = [&] { return window(layer_number, part.sequence, false); };
  const auto values = [&] { return window(layer_number, part.sequence, true); };
  const auto by_head = [&](ggml_tensor* rows) {
    return ggml_reshape_3d(c, rows, head_width, heads, rows->ne[1]);
  };
  ggml_tensor* const normed = ggml_mul(c, ggml_rms_norm(c, x, epsilon), weights.attention_norm);
  const auto rotated = [&](ggml_tensor* matrix) {
    return ggml_rope(c, by_head(ggml_mul_mat(c, matrix, normed)), part.positions, head_width, 0);
  };

  // The two ways to write a cache: a copy into a view, and rows by number.
  ggml_tensor* const all = keys();
  ggml_tensor* const slots = ggml_view_2d(c, all, width, tokens, all->nb[1], part.first_slot * all->nb[1]);
  ggml_tensor* const query = rotated(weights.query);
  ggml_build_forward_expand(graph_, query);
  ggml_build_forward_expand(graph_, ggml_cpy(c, rotated(weights.key), slots));
  ggml_build_forward_expand(graph_,
                            ggml_set_rows(c, values(), ggml_mul_mat(c, weights.value, normed), part.slots));

  ggml_tensor* scores =
      ggml_mul_mat(c, ggml_permute(c, by_head(keys()), 0, 2, 1, 3), ggml_permute(c, query, 0, 2, 1, 3));
  scores = ggml_soft_max(c, ggml_scale_inplace(c, scores, 1 / std::sqrt(float{head_width})));
  ggml_tensor* const mixed =
      ggml_mul_mat(c, ggml_cont(c, ggml_permute(c, by_head(values()), 1, 2, 0, 3)), scores);
  return ggml_mul_mat(c, weights.projection,
                      ggml_cont_2d(c, ggml_permute(c, mixed, 0, 2, 1, 3), width, tokens));
}

ggml_tensor* transformer::feed_forward(ggml_tensor* x, const layer& weights) {
  ggml_context* const c = nodes_.get();
  ggml_tensor* const normed = ggml_mul(c, ggml_rms_norm(c, x, epsilon), weights.feed_norm);
  ggml_tensor* const gate = ggml_silu(c, ggml_mul_mat(c, weights.gate, normed));
  return ggml_mul_mat(c, weights.down, ggml_mul(c, gate, ggml_mul_mat(c, weights.up, normed)));
}

run_result transformer::run(const op_support& is_supported) {
  const ggml_backend_ptr accelerator{ggml_backend_cpu_init()};
  const ggml_backend_ptr cpu{ggml_backend_cpu_init()};
  std::array backends{accelerator.get(), cpu.get()};
  std::array buffer_types{other_host_buffer_type(), ggml_backend_cpu_buffer_type()};
  const ggml_backend_sched_ptr scheduler{
      ggml_backend_sched_new(backends.data(), buffer_types.data(), 2, most_nodes, false, false)};
  for (ggml_backend* backend : backends) ggml_backend_cpu_set_n_threads(backend, 1);
  for (ggml_tensor* node : adapter::ops(graph_)) {
    if (is_view(node)) continue;
    ggml_backend_sched_set_tensor_backend(scheduler.get(), node,
                                          is_supported(node) ? accelerator.get() : cpu.get());
  }
  GGML_ASSERT(ggml_backend_sched_alloc_graph(scheduler.get(), graph_));
  GGML_ASSERT(ggml_backend_sched_graph_compute(scheduler.get(), graph_) == GGML_STATUS_SUCCESS);

  run_result result{ggml_backend_sched_get_n_splits(scheduler.get()), 0, contents_of(outputs_),
                    contents_of(caches_)};
  for (ggml_backend* backend : backends)
    result.compute_bytes += ggml_backend_sched_get_buffer_size(scheduler.get(), backend);
  return result;
}

}  // namespace ggml_example
