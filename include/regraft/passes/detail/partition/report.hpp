// What regraft-partition says of its plan, and the files that show it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <regraft/analysis/plan_overview.hpp>
#include <regraft/analysis/plan_printing.hpp>
#include <regraft/passes/detail/partition/plan_json.hpp>
#include <regraft/passes/detail/partition/summary.hpp>
#include <regraft/passes/detail/partition/summary_text.hpp>
#include <regraft/passes/detail/reporting.hpp>

namespace regraft::passes::detail {

/// The options that only the report reads.
inline std::vector<option> report_options() {
  using enum option_kind;
  return {{"summary", flag, "false", "Sum the plan up, without a remark for each op"},
          {"json", text, "", "A file for the plan as JSON"},
          {"dot", text, "", "A file for a Graphviz picture of the plan"},
          {"picture", text, "",
           "What has a box in the picture: ops, or groups; by default groups, past 300 ops"}};
}

template <host Host>
class plan_reporter {
  using ir_type = ir_t<Host>;
  using op = op_t<ir_type>;
  using traits = ir_traits<ir_type>;

 public:
  plan_reporter(Host& tool, const settings& options, partition_plan_t<ir_type>& plan,
                const plan_context<Host>& context)
      : tool_(tool), ir_(tool.ir()), options_(options), plan_(plan), context_(context) {}

  /// Whether an option asks for a file, or says what one is to hold.
  [[nodiscard]] bool has_files() const { return has("dot") || has("json") || has("picture"); }

  /// False after an error, and then the pass must not edit.
  bool write_files() {
    if (const auto cause = find_bad_option()) {
      tool_.error(std::nullopt, *cause);
      return false;
    }
    if (has("dot") && !detail::write_side_output(tool_, options_, "dot", picture())) return false;
    if constexpr (writes_json<Host>) {
      if (has("json")) {
        const json_value document = plan_json_builder<Host>{tool_, plan_, context_}.build(summary());
        return detail::write_side_output(tool_, options_, "json", tool_.json_text(document));
      }
    }
    return true;
  }

  /// Says as much as the options ask for.
  void remark() {
    const bool is_brief = options_.flag("summary") && !options_.flag("explain");
    if (!is_brief && !options_.is_reporting()) return;
    tool_.remark(std::nullopt, summary_writer{summary()}.write());
    if (!is_brief) remark_on_each_op();
  }

 private:
  static constexpr std::size_t most_drawn_ops = 300;

  [[nodiscard]] bool has(const char* option) const { return !options_.text(option).empty(); }

  [[nodiscard]] std::optional<std::string> find_bad_option() const {
    const std::string& boxes = options_.text("picture");
    if (has("picture") && boxes != "ops" && boxes != "groups")
      return "option 'picture' takes ops or groups, not " + detail::in_quotes(boxes);
    if (has("picture") && !has("dot")) return "option 'picture' needs the option 'dot', which names the file";
    if (has("json") && !writes_json<Host>) return "option 'json': this tool writes no JSON";
    if (has("json") && options_.text("json") == options_.text("dot"))
      return "options 'dot' and 'json' name the same file";
    return std::nullopt;
  }

  std::string picture() {
    const bool shows_ops =
        has("picture") ? options_.text("picture") == "ops" : detail::count_all_ops(tool_) <= most_drawn_ops;
    if (shows_ops) return regraft::to_dot(ir_, plan_);
    const traffic_meter<Host> meter{ir_, context_};
    return regraft::to_overview_dot(ir_, plan_, [&](value_t<ir_type> v) { return meter.size_of(v); });
  }

  /// It takes many plans, so the remark and the file share one.
  const plan_summary& summary() {
    if (!summary_) summary_ = detail::sum_up(tool_, options_, plan_, context_);
    return *summary_;
  }

  void remark_on_each_op() {
    for (std::size_t i = 0; i < plan_.groups.size(); ++i) {
      const auto& group = plan_.groups[i];
      const std::string name = "group " + std::to_string(i);
      tool_.remark(group.ops.front(),
                   name + ": " + regraft::detail::summary_of(group) + constraints_of(group));
      detail::remark_each(tool_, options_, "in " + name, std::span{group.ops}.subspan(1));
    }
    std::erase_if(plan_.refusals, [](const auto& refused) { return refused.kind == refusal_kind::pinned; });
    detail::explain(tool_, options_, "left out", plan_.refusals);
    regraft::detail::plan_survey<ir_type> survey{ir_, plan_};
    survey.for_each_block([&](const auto& /*graph*/, std::span<const std::uint32_t> merges) {
      for (const auto i : merges) {
        const auto& refused = plan_.refused_merges[i];
        tool_.remark(refused.second,
                     "not merged: " + regraft::describe(ir_, refused) + names_on(survey.path(i)));
      }
    });
  }

  static std::string constraints_of(const op_group_t<ir_type>& group) {
    std::string text;
    for (std::size_t i = 0; i < group.constraints.size(); ++i) {
      if (group.constraints[i] == constraint::none) continue;
      text.append("; input #")
          .append(std::to_string(i))
          .append(" constrained to: ")
          .append(to_string(group.constraints[i]));
    }
    return text;
  }

  std::string names_on(const regraft::detail::abridged_path<op>& path) {
    return path.text(
        [&](op step) { return std::string{"'"}.append(traits::op_name(ir_, step)).append("'"); });
  }

  Host& tool_;
  ir_type& ir_;
  const settings& options_;
  partition_plan_t<ir_type>& plan_;
  const plan_context<Host>& context_;
  std::optional<plan_summary> summary_;
};

}  // namespace regraft::passes::detail
