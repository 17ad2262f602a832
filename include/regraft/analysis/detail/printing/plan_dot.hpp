// Draws a plan for Graphviz, with a box for each op.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <range/v3/view/enumerate.hpp>

#include <regraft/analysis/detail/printing/dot_style.hpp>
#include <regraft/analysis/detail/printing/drawn_edges.hpp>
#include <regraft/analysis/detail/printing/plan_survey.hpp>

namespace regraft::detail {

template <navigable_ir Ir>
class plan_dot_writer {
  using op = op_t<Ir>;
  using vertex = digraph::vertex;
  using graph_type = dependence_graph_t<Ir>;
  /// Other ops, by the words before and after their numbers.
  using notes = std::map<std::pair<std::string_view, std::string_view>, std::vector<op>>;

 public:
  plan_dot_writer(Ir& ir, const partition_plan_t<Ir>& plan) : ir_(ir), plan_(plan), survey_(ir, plan) {
    for (const auto& refused : plan.refusals) {
      if (refused.op) reasons_[*refused.op] = refused.kind;
    }
  }

  std::string write() {
    text_ = dot_opening;
    survey_.for_each_block([&](const graph_type& graph, std::span<const std::uint32_t> merges) {
      if (!is_worth_drawing(graph)) return;
      const drawn_edges drawn{graph};
      note_what_has_no_line(graph, drawn, merges);
      write_nodes(graph);
      write_edges(graph, drawn);
    });
    return std::move(text_.append("}\n"));
  }

 private:
  [[nodiscard]] std::string node(op o) const { return std::string{"n"}.append(survey_.number(o)); }

  /// Not a block that travels inside a member, nor one that holds only functions or a terminator.
  [[nodiscard]] bool is_worth_drawing(const graph_type& graph) const {
    return std::ranges::any_of(graph.ops(), [&](op o) {
      const refusal_kind* kind = reasons_.find(o);
      return survey_.group_of(o) != no_index || (kind != nullptr && *kind != refusal_kind::pinned);
    });
  }

  /// Long edges and refused merges become lines of a label. As labelled edges between groups, the merges
  /// would slow `dot` down, and at times make it fail.
  void note_what_has_no_line(const graph_type& graph, const drawn_edges& drawn,
                             std::span<const std::uint32_t> merges) {
    for (vertex v = 0; v < graph.size(); ++v) {
      for (const auto [index, from] : ranges::views::enumerate(graph.predecessors(v))) {
        const bool is_value = index < graph.producers(v).size();
        if (!drawn.contains(from, v))
          notes_[graph.op(v)][{is_value ? "uses" : "after", ""}].push_back(graph.op(from));
      }
    }
    for (const auto i : merges) {
      const auto& refused = plan_.refused_merges[i];
      if (refused.kind != refusal_kind::path_between && survey_.group_of(refused.second) != no_index)
        notes_[refused.second][{"apart from", reason(refused.kind)}].push_back(refused.first);
    }
  }

  /// `#9 arith.addi`, and below it `uses #2 #3`.
  [[nodiscard]] std::string label_with_notes(op o) const {
    constexpr std::size_t per_line = 8;
    std::string label = survey_.label(o);
    const notes* all = notes_.find(o);
    if (all == nullptr) return label;
    for (const auto& [words, others] : *all) {
      label.append("\n").append(words.first);
      for (const auto [i, other] : ranges::views::enumerate(others))
        label.append(i > 0 && i % per_line == 0 ? "\n#" : " #").append(survey_.number(other));
      if (!words.second.empty()) label.append(":\n").append(words.second);
    }
    return label;
  }

  void write_nodes(const graph_type& graph) {
    const auto parent_op = ir_.parent_op(regraft::region_of_op(ir_, graph.op(0)));
    text_.append("  subgraph cluster_block_")
        .append(node(graph.op(0)))
        .append(" {\n    color=\"#bbbbbb\"; label=");
    text_.append(dot_quoted(parent_op ? std::string{"in "}.append(survey_.label(*parent_op)) : ""))
        .append(";\n");
    handle_map<std::uint32_t, std::hash<std::uint32_t>, std::vector<op>> members;
    for (const op o : graph.ops()) {
      if (const auto group = survey_.group_of(o); group != no_index) {
        members[group].push_back(o);
      } else {
        write_ungrouped(o);
      }
    }
    for (const auto group : members.keys().keys()) write_group(group, *members.find(group));
    text_.append("  }\n");
  }

  void write_ungrouped(op o) {
    std::string label = label_with_notes(o);
    if (const auto* kind = reasons_.find(o); kind != nullptr && *kind != refusal_kind::pinned) {
      label.append("\n").append(reason(*kind));
    }
    text_.append("    ").append(node(o)).append(" [").append(dot_left_out_style).append(", label=");
    text_.append(dot_quoted(label)).append("];\n");
  }

  void write_group(std::uint32_t group, std::span<const op> members) {
    const std::string number = std::to_string(group);
    text_.append("    subgraph cluster_group_").append(number).append("_").append(node(members.front()));
    text_.append(" {\n      style=\"rounded,filled\"; fillcolor=").append(dot_quoted(dot_colour(group)));
    std::string label = "group " + number + ": " + summary_of(plan_.groups[group]);
    for (const op copied : plan_.groups[group].copies)
      label.append("\ncopy of ").append(survey_.label(copied));
    text_.append("; label=").append(dot_quoted(label)).append(";\n");
    for (const op o : members) {
      text_.append("      ")
          .append(node(o))
          .append(" [label=")
          .append(dot_quoted(label_with_notes(o)))
          .append("];\n");
    }
    text_.append("    }\n");
  }

  /// Solid for a value and dashed for an effect; red along a blocking path.
  void write_edges(const graph_type& graph, const drawn_edges& drawn) {
    for (vertex v = 0; v < graph.size(); ++v) {
      for (const auto [index, from] : ranges::views::enumerate(graph.predecessors(v))) {
        const bool is_value = index < graph.producers(v).size();
        if (!drawn.contains(from, v)) continue;
        text_.append("  ").append(node(graph.op(from))).append(" -> ").append(node(graph.op(v)));
        text_.append(is_value ? " [style=solid" : " [style=dashed");
        if (survey_.is_on_path(from, v)) text_.append(", color=\"#d62728\", penwidth=2");
        text_.append("];\n");
      }
    }
  }

  Ir& ir_;
  const partition_plan_t<Ir>& plan_;
  plan_survey<Ir> survey_;
  map_of<Ir, op, refusal_kind> reasons_;
  map_of<Ir, op, notes> notes_;
  std::string text_;
};

}  // namespace regraft::detail
