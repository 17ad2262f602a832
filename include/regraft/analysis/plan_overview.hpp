// A picture of a partition plan that stays readable for thousands of ops.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <range/v3/view/enumerate.hpp>

#include <regraft/analysis/detail/printing/boundary_values.hpp>
#include <regraft/analysis/detail/printing/overview.hpp>
#include <regraft/analysis/detail/printing/plan_survey.hpp>
#include <regraft/analysis/plan_steps.hpp>

namespace regraft {

namespace detail {

template <names_handles Ir>
using known_size_of = std::function<std::optional<std::uint64_t>(value_t<Ir>)>;

/// Makes a box of each step. One run of constants may feed every group, and would clutter the picture. So
/// constants are on no edge, and a run of only constants gets no box.
template <navigable_ir Ir>
class overview_reader {
  using op = op_t<Ir>;
  using traits = ir_traits<Ir>;
  using steps_type = block_steps<op, block_t<Ir>>;

 public:
  overview_reader(Ir& ir, const partition_plan_t<Ir>& plan, const known_size_of<Ir>& size_of)
      : ir_(ir), plan_(plan), size_of_(size_of), values_(ir) {}

  std::string draw() {
    auto found = regraft::plan_steps(ir_, plan_);
    overview_writer writer;
    if (!found.refusals.empty())
      return writer.finish(std::string{"the plan is refused: "}.append(reason(found.refusals.front().kind)));
    std::erase_if(found.blocks, [](const steps_type& block) {
      return std::ranges::none_of(block.steps,
                                  [](const plan_step<op>& step) { return step.group.has_value(); });
    });
    const op_order<Ir> numbers = detail::numbered_ops(ir_, plan_);
    for (const steps_type& block : found.blocks) {
      const auto parent = ir_.parent_op(ir_.parent_region(block.block));
      std::string heading = found.blocks.size() > 1 ? "in a top-level block" : "";
      if (parent && numbers.contains(*parent))
        heading =
            "in #" + std::to_string(numbers.find(*parent)).append(" ").append(traits::op_name(ir_, *parent));
      writer.add_block(heading, boxes_of(block));
    }
    return writer.finish("");
  }

 private:
  [[nodiscard]] bool is_constant(op o) const { return traits::is_constant(ir_, o); }

  std::vector<overview_box> boxes_of(const steps_type& block) {
    std::vector<overview_box> boxes;
    std::vector<std::optional<std::size_t>> box_of(block.steps.size());
    for (const auto [i, step] : ranges::views::enumerate(block.steps)) {
      if (!step.group && std::ranges::all_of(step.ops, [&](op o) { return is_constant(o); })) continue;
      box_of[i] = boxes.size();
      boxes.push_back(box_for(step));
    }
    for (const step_edge<op>& edge : block.edges) {
      const std::optional<std::size_t> from = box_of[edge.from];
      const std::optional<std::size_t> to = box_of[edge.to];
      if (!from || !to) continue;
      const byte_tally carried = carried_by(edge);
      if (carried.values > 0 || edge.values.empty()) boxes[*to].incoming.push_back({*from, carried});
    }
    return boxes;
  }

  overview_box box_for(const plan_step<op>& step) {
    name_tally names;
    for (const op o : step.ops) {
      const std::string_view name = traits::op_name(ir_, o);
      if (!is_constant(o) && !name.empty()) names.add(name);
    }
    overview_box box{.group = step.group, .ops = step.ops.size(), .kinds = names.commonest_first()};
    if (step.group) {
      box.key = plan_.groups[*step.group].key;
      box.copies = plan_.groups[*step.group].copies.size();
    }
    return box;
  }

  byte_tally carried_by(const step_edge<op>& edge) {
    byte_tally carried;
    for (const op_result<op>& result : edge.values) {
      if (is_constant(result.op)) continue;
      const value_t<Ir> v = values_.of(result);
      carried.add(size_of_ ? size_of_(v) : traits::size_in_bytes(ir_, v, {}));
    }
    return carried;
  }

  Ir& ir_;
  const partition_plan_t<Ir>& plan_;
  const known_size_of<Ir>& size_of_;
  boundary_values<Ir> values_;
};

}  // namespace detail

/// A picture for Graphviz's `dot` with one box for each group, coloured by its key, and one for each run of
/// left-out ops. A box names its commonest ops, and an edge has the bytes that cross. The boxes stand in the
/// order of `plan_steps`, in columns. A plan that `plan_steps` refuses gives a picture that says so.
///
/// `size_of` gives a value's bytes, or nothing if they are unknown. Without it the adapter is asked.
/// Linear in the ops and operands under the plan's scopes, but for sorting.
template <readable_ir Ir>
[[nodiscard]] std::string to_overview_dot(
    Ir& ir, const partition_plan_t<Ir>& plan,
    const std::function<std::optional<std::uint64_t>(value_t<Ir>)>& size_of = {}) {
  scoped_view<Ir> view{ir};
  return detail::overview_reader<view_t<Ir>>{*view, plan, size_of}.draw();
}

}  // namespace regraft
