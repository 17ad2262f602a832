// Which tensors share memory, and whether the adapter can see all of that.
#pragma once

#include <ggml.h>

#include "adapter.hpp"

namespace ggml_example {

inline ggml_tensor* owner_of(ggml_tensor* tensor) {
  return tensor->view_src != nullptr ? tensor->view_src : tensor;
}

/// False if the list repeats a node, or if a tensor that is written shares its memory with another that is no
/// view of it, as most do once allocated.
bool is_described_by(const adapter& ir, ggml_cgraph* graph);

}  // namespace ggml_example
