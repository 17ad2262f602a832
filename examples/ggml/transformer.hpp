// A small decoder with random weights and a KV cache, as a ggml graph that can be run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include <ggml-cpp.h>

#include "hand_overs.hpp"

namespace ggml_example {

struct transformer_shape {
  int layers = 4;
  int sequences = 4;
  /// Each sequence is fed in so many pieces, of which each reads what the earlier ones left in the cache.
  int chunks = 1;
  /// One K and one V tensor for each layer, with rows for every sequence. Otherwise each has its own.
  bool shared_cache = true;
  std::uint32_t seed = 0;
};

struct run_result {
  int splits = 0;                  ///< As `ggml_backend_sched` counts them.
  std::size_t compute_bytes = 0;   ///< What its allocator needed for the nodes.
  std::vector<std::byte> outputs;  ///< The logits of every chunk.
  std::vector<std::byte> caches;
};

/// The graph lists one sequence after another, in the order in which `ggml_build_forward_expand` meets the
/// nodes. As in llama.cpp, no value leads from a write to the cache to the attention that reads it.
class transformer {
 public:
  explicit transformer(const transformer_shape& shape);

  [[nodiscard]] ggml_cgraph* graph() const { return graph_; }

  /// Allocates and computes the graph with `ggml_backend_sched`, once. Both back ends are ggml's CPU one.
  run_result run(const op_support& is_supported);

 private:
  struct layer {
    ggml_tensor *attention_norm, *query, *key, *value, *projection, *feed_norm, *gate, *up, *down;
  };

  struct chunk {
    int sequence;
    ggml_tensor* positions;
    ggml_tensor* slots;  // The rows of the sequence's window that its tokens take.
    std::int64_t first_slot;
  };

  ggml_tensor* random_tensor(std::int64_t columns, std::int64_t rows = 1, ggml_type type = GGML_TYPE_F32);
  ggml_tensor* integers(const std::vector<std::int32_t>& values);
  void add_chunk(int sequence, int position, int tokens);
  ggml_tensor* window(std::size_t layer_number, int sequence, bool of_values);
  ggml_tensor* attend(ggml_tensor* x, std::size_t layer_number, const chunk& part);
  ggml_tensor* feed_forward(ggml_tensor* x, const layer& weights);

  transformer_shape shape_;
  std::mt19937 random_;
  ggml_context_ptr nodes_;
  ggml_context_ptr leaves_;
  ggml_backend_buffer_ptr leaf_memory_;
  ggml_tallocr leaf_allocator_;
  ggml_cgraph* graph_;
  ggml_tensor* embeddings_;
  std::vector<layer> layers_;
  std::vector<ggml_tensor*> caches_;
  std::vector<ggml_tensor*> outputs_;
};

}  // namespace ggml_example
