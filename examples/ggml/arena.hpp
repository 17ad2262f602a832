// Allocates a graph in an arena that regraft plans, in place of `ggml_gallocr`.
#pragma once

#include <cstddef>
#include <optional>

#include <ggml-cpp.h>

namespace ggml_example {

struct graph_arena {
  ggml_backend_buffer_ptr memory;  ///< Keep it for as long as the graph is used.
  std::size_t bytes = 0;
  std::size_t lower_bound = 0;  ///< For the new order.
};

/// Reorders the nodes if that makes the arena smaller, and gives memory to each node and source that has
/// none. As with `ggml_gallocr`, a run may overwrite its inputs. Afterwards the outputs can be read, and so
/// can the node that was last when this was called.
///
/// Empty, with no tensor allocated, if `is_described_by` is false, the list is in no order that runs, a node
/// is an input or a parameter without memory, or the arena cannot be had.
std::optional<graph_arena> allocate_in_arena(ggml_cgraph* graph, ggml_backend_buffer_type_t type);

}  // namespace ggml_example
