// A partition plan as text, and as a Graphviz picture of its ops. plan_overview.hpp draws a large one.
#pragma once

#include <string>

#include <regraft/analysis/blocking_path.hpp>
#include <regraft/analysis/detail/printing/plan_dot.hpp>
#include <regraft/analysis/detail/printing/plan_text.hpp>

namespace regraft {

/// Prints a line for each group, with its copies, inputs and outputs, for each op left out, and for each
/// refused merge. Ops are numbered in source order under the plan's scopes. The search for blocking paths is
/// bounded, and a long path is printed without its middle.
template <readable_ir Ir>
[[nodiscard]] std::string to_text(Ir& ir, const partition_plan_t<Ir>& plan) {
  scoped_view<Ir> view{ir};
  return detail::plan_text_writer<view_t<Ir>>{*view, plan}.write();
}

/// The same for Graphviz's `dot`: each planned block's dependences, with the groups boxed and coloured and
/// the blocking paths in red. In a large block the longest edges are named in labels instead of drawn.
template <readable_ir Ir>
[[nodiscard]] std::string to_dot(Ir& ir, const partition_plan_t<Ir>& plan) {
  scoped_view<Ir> view{ir};
  return detail::plan_dot_writer<view_t<Ir>>{*view, plan}.write();
}

}  // namespace regraft
