// What regraft-partition says of its plan, and the files that show it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/analysis/plan_printing.hpp>
#include <regraft/passes/detail/reporting.hpp>
#include <regraft/passes/detail/value_sizes.hpp>

namespace regraft::passes::detail {

/// How a plan that is made only to be counted differs from the pass's own.
struct plan_change {
  /// The back end takes every op of these names too, whatever its conditions.
  std::span<const std::string> op_names{};
  std::string_view backend{};    ///< Empty without `backends`.
  bool merge_unrelated = false;  ///< As if the option `unrelated` were given.
};

/// What the report needs of the run beside its plan.
template <host Host>
struct plan_context {
  /// Their names, the preferred one first. A group's key names its back end. Empty without `backends`.
  std::vector<std::string> backends{};
  std::function<partition_plan_t<ir_t<Host>>(const plan_change&)> plan_with{};
  /// Of results and arguments. The run reads them at most once, so that a doubtful `dim` gets one warning.
  std::function<const value_sizes<Host>&()> sizes{};
  /// Picks the values that a back end can keep from run to run, beside the results of constants. May be
  /// empty.
  std::function<bool(value_t<ir_t<Host>>)> is_weight{};
};

/// The options that only the report reads.
inline std::vector<option> report_options() {
  return {{"dot", option_kind::text, "", "A file for a Graphviz picture of the plan"}};
}

template <host Host>
class plan_reporter {
  using ir_type = ir_t<Host>;
  using op = op_t<ir_type>;
  using traits = ir_traits<ir_type>;

 public:
  plan_reporter(Host& tool, const settings& options, partition_plan_t<ir_type>& plan,
                const plan_context<Host>& /*context*/)
      : tool_(tool), ir_(tool.ir()), options_(options), plan_(plan) {}

  [[nodiscard]] bool has_files() const { return !options_.text("dot").empty(); }

  /// False after an error, and then the pass must not edit.
  bool write_files() {
    return detail::write_side_output(tool_, options_, "dot", regraft::to_dot(ir_, plan_));
  }

  /// Says as much as the options ask for.
  void remark() {
    if (!options_.is_reporting()) return;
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

 private:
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

  std::string names_on(std::span<const op> path) {
    std::string text;
    for (const op step : path)
      text.append(text.empty() ? ": '" : " -> '").append(traits::op_name(ir_, step)).append("'");
    return text;
  }

  Host& tool_;
  ir_type& ir_;
  const settings& options_;
  partition_plan_t<ir_type>& plan_;
};

}  // namespace regraft::passes::detail
