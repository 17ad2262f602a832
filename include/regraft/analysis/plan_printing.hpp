// A partition plan as text, and as a Graphviz picture.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <range/v3/view/enumerate.hpp>
#include <range/v3/view/zip.hpp>

#include <regraft/analysis/blocking_path.hpp>
#include <regraft/analysis/detail/partition/drawn_edges.hpp>
#include <regraft/analysis/op_order.hpp>

namespace regraft {

namespace detail {

inline std::string counted(std::size_t count, std::string_view noun) {
  return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

/// `3 ops, 2 inputs, 1 output, key "gpu"`.
template <handle Op, handle Block>
std::string summary_of(const op_group<Op, Block>& group) {
  std::string text = counted(group.ops.size(), "op");
  text.append(", ").append(counted(group.inputs.size(), "input"));
  text.append(", ").append(counted(group.outputs.size(), "output"));
  return group.key.empty() ? text : text.append(", key \"").append(group.key).append("\"");
}

/// What both forms need: a number for each op under the plan's scopes, and the path behind each refused
/// merge. An op that a stale plan names is never handed to the adapter.
template <navigable_ir Ir>
class plan_survey {
  using op = op_t<Ir>;

 public:
  plan_survey(Ir& ir, const partition_plan_t<Ir>& plan)
      : ir_(ir), plan_(plan), groups_(plan.groups), paths_(plan.refused_merges.size()) {
    for (const auto scope : plan.scopes) {
      regraft::walk(ir, scope, [&](op o) {
        if (!numbers_.contains(o)) numbers_.add(o);  // The scopes of an edited plan may overlap.
      });
    }
    for (const auto [i, refused] : ranges::views::enumerate(plan.refused_merges)) {
      if (numbers_.contains(refused.first))
        merges_[ir.parent_block(refused.first)].push_back(static_cast<std::uint32_t>(i));
    }
  }

  /// Calls `visit(graph, merges)` for each block, once the paths of its refused merges are known.
  template <std::invocable<const dependence_graph_t<Ir>&, std::span<const std::uint32_t>> Visit>
  void for_each_block(Visit visit) {
    for (const auto scope : plan_.scopes) {
      regraft::for_each_dependence_graph(ir_, scope, [&](block_t<Ir> b, const dependence_graph_t<Ir>& graph) {
        const std::vector<std::uint32_t>& merges = merges_[b];
        std::optional<path_finder<Ir>> finder;
        for (const auto i : merges) {
          const auto& refused = plan_.refused_merges[i];
          if (refused.kind != refusal_kind::path_between) continue;
          if (!finder) finder.emplace(graph, groups_);
          paths_[i] = finder->between(refused.first, refused.second);
        }
        visit(graph, merges);
      });
    }
  }

  [[nodiscard]] std::span<const op> path(std::size_t merge) const { return paths_[merge]; }
  [[nodiscard]] std::uint32_t group_of(op o) const { return groups_.of(o); }
  [[nodiscard]] std::string number(op o) const { return std::to_string(numbers_.find(o)); }

  /// `#4 arith.addi`.
  [[nodiscard]] std::string label(op o) const {
    if (!numbers_.contains(o)) return "an op that is gone";
    const std::string_view name = ir_traits<Ir>::op_name(ir_, o);
    return std::string{"#"}.append(number(o)).append(name.empty() ? "" : " ").append(name);
  }

 private:
  Ir& ir_;
  const partition_plan_t<Ir>& plan_;
  group_index<Ir> groups_;
  op_order<Ir> numbers_;
  map_of<Ir, block_t<Ir>, std::vector<std::uint32_t>> merges_;
  std::vector<std::vector<op>> paths_;
};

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
    std::string_view separator = ": #";
    for (const op step : survey_.path(number)) {
      text_.append(std::exchange(separator, " -> #")).append(survey_.number(step));
    }
    text_.append("\n");
  }

  const partition_plan_t<Ir>& plan_;
  plan_survey<Ir> survey_;
  std::string text_;
};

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
    text_ = R"(digraph plan {
  graph [fontname="Helvetica", fontsize=11, labeljust=l];
  node [fontname="Helvetica", fontsize=11, shape=box, style="rounded,filled", fillcolor=white];
  edge [fontname="Helvetica", fontsize=9, color="#555555"];
)";
    survey_.for_each_block([&](const graph_type& graph, std::span<const std::uint32_t> merges) {
      if (!is_worth_drawing(graph)) return;
      const drawn_edges drawn{graph};
      note_what_has_no_line(graph, drawn, merges);
      write_nodes(graph);
      write_edges(graph, drawn, merges);
    });
    return std::move(text_.append("}\n"));
  }

 private:
  static constexpr std::array<std::string_view, 6> colours{"#cfe3f7", "#d5ecd0", "#fbe7b8",
                                                           "#e4d7f2", "#c9ecea", "#f3dcc8"};

  static std::string quoted(std::string_view text) {
    std::string result = "\"";
    for (const char c : text) {
      if (c == '&') {  // Graphviz reads entities even in a plain label.
        result += "&amp;";
        continue;
      }
      if (c == '"' || c == '\\' || c == '\n') result += '\\';
      result += c == '\n' ? 'n' : c;
    }
    return result.append("\"");
  }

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
    text_.append(quoted(parent_op ? std::string{"in "}.append(survey_.label(*parent_op)) : "")).append(";\n");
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
    text_.append("    ").append(node(o)).append(" [fillcolor=\"#eeeeee\", color=\"#999999\", label=");
    text_.append(quoted(label)).append("];\n");
  }

  void write_group(std::uint32_t group, std::span<const op> members) {
    const std::string number = std::to_string(group);
    text_.append("    subgraph cluster_group_").append(number).append("_").append(node(members.front()));
    text_.append(" {\n      style=\"rounded,filled\"; fillcolor=")
        .append(quoted(colours[group % colours.size()]));
    text_.append("; label=")
        .append(quoted("group " + number + ": " + summary_of(plan_.groups[group])))
        .append(";\n");
    for (const op o : members) {
      text_.append("      ")
          .append(node(o))
          .append(" [label=")
          .append(quoted(label_with_notes(o)))
          .append("];\n");
    }
    text_.append("    }\n");
  }

  /// Solid for a value and dashed for an effect; red along a blocking path.
  void write_edges(const graph_type& graph, const drawn_edges& drawn, std::span<const std::uint32_t> merges) {
    map_of<Ir, op, std::vector<op>> blocked;  // The ops before each one on a path.
    for (const auto i : merges) {
      const auto path = survey_.path(i);
      if (path.empty()) continue;
      for (const auto [from, to] : ranges::views::zip(path, path.subspan(1))) blocked[to].push_back(from);
    }
    for (vertex v = 0; v < graph.size(); ++v) {
      for (const auto [index, from] : ranges::views::enumerate(graph.predecessors(v))) {
        const bool is_value = index < graph.producers(v).size();
        if (!drawn.contains(from, v)) continue;
        text_.append("  ").append(node(graph.op(from))).append(" -> ").append(node(graph.op(v)));
        text_.append(is_value ? " [style=solid" : " [style=dashed");
        const auto* before = blocked.find(graph.op(v));
        if (before != nullptr && std::ranges::count(*before, graph.op(from)) != 0)
          text_.append(", color=\"#d62728\", penwidth=2");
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

}  // namespace detail

/// The groups with their boundaries, the ops left out, and the merges refused, a line each. Ops are numbered
/// in source order under the plan's scopes. Each blocking path costs a search of its block.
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
