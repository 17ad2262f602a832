// Writes a plan as lines of text.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include <range/v3/view/enumerate.hpp>

#include <regraft/analysis/detail/printing/plan_survey.hpp>

namespace regraft::detail {

template <navigable_ir Ir>
class plan_text_writer {
  using op = op_t<Ir>;

 public:
  plan_text_writer(Ir& ir, const partition_plan_t<Ir>& plan) : plan_(plan), survey_(ir, plan) {}

  std::string write() {
    survey_.for_each_block(
        [](const dependence_graph_t<Ir>& /*graph*/, std::span<const std::uint32_t> /*merges*/) {});
    for (const auto [number, group] : ranges::views::enumerate(plan_.groups)) write_group(number, group);
    for (const auto& refused : plan_.refusals) write_refusal(refused);
    for (const auto [number, refused] : ranges::views::enumerate(plan_.refused_merges))
      write_merge(number, refused);
    return std::move(text_);
  }

 private:
  void write_group(std::size_t number, const op_group_t<Ir>& group) {
    text_.append("group ").append(std::to_string(number)).append(": ").append(summary_of(group)).append("\n");
    for (const op member : group.ops) text_.append("  ").append(survey_.label(member)).append("\n");
    for (const op copied : group.copies)
      text_.append("  copy of ").append(survey_.label(copied)).append("\n");
    for (const auto [i, site] : ranges::views::enumerate(group.inputs)) {
      text_.append(site.op ? "  input: operand " : "  input: output ").append(std::to_string(site.index));
      text_.append(" of ").append(site.op ? survey_.label(*site.op) : "an inner block");
      if (i < group.constraints.size() && group.constraints[i] != constraint::none) {
        text_.append(", constrained to ").append(to_string(group.constraints[i]));
      }
      text_.append("\n");
    }
    for (const auto& [producer, index] : group.outputs) {
      text_.append("  output: result ").append(std::to_string(index));
      text_.append(" of ").append(survey_.label(producer)).append("\n");
    }
  }

  void write_refusal(const refusal_t<Ir>& refused) {
    if (!refused.op || survey_.group_of(*refused.op) != no_index) return;
    text_.append("left out ").append(survey_.label(*refused.op)).append(": ").append(reason(refused.kind));
    if (refused.witness && refused.witness != refused.op) {
      text_.append(" (").append(survey_.label(*refused.witness)).append(")");
    }
    text_.append("\n");
  }

  void write_merge(std::size_t number, const refused_merge_t<Ir>& refused) {
    text_.append("kept apart ").append(survey_.label(refused.first));
    text_.append(" and ").append(survey_.label(refused.second)).append(": ").append(reason(refused.kind));
    const auto name = [&](op step) { return std::string{"#"}.append(survey_.number(step)); };
    text_.append(survey_.path(number).text(name)).append("\n");
  }

  const partition_plan_t<Ir>& plan_;
  plan_survey<Ir> survey_;
  std::string text_;
};

}  // namespace regraft::detail
