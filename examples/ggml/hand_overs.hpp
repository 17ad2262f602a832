// Orders a graph's nodes so that two back ends take turns as seldom as they can.
#pragma once

#include <cstddef>
#include <functional>

#include <ggml.h>

namespace ggml_example {

/// Whether a node runs on the accelerator, and not on the CPU. It is not asked about views.
using op_support = std::function<bool(const ggml_tensor*)>;

/// How often the back end changes from one node to the next, views aside.
std::size_t count_hand_overs(ggml_cgraph* graph, const op_support& is_supported);

/// Reorders the nodes. If an output is a view or is made in place, the tensor that owns its memory becomes an
/// output too. Call it before the graph is allocated, and before an allocator reserves memory for it.
///
/// False if the list is in no order that runs or repeats a node, or if a tensor that is written shares its
/// memory with another that is no view of it, as most do once allocated. The graph then stays as it is.
bool minimize_hand_overs(ggml_cgraph* graph, const op_support& is_supported);

}  // namespace ggml_example
