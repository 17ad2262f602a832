// regraft-constraints: says what must be known at compile time for each function's results to be known.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/analysis/propagate_constraints.hpp>
#include <regraft/passes/detail/constraint_rules.hpp>
#include <regraft/passes/detail/reporting.hpp>

namespace regraft::passes::detail {

template <host Host>
class constraint_run {
  using ir_type = ir_t<Host>;
  using value = value_t<ir_type>;
  using report = constraint_report<ir_type>;

 public:
  constraint_run(Host& tool, const settings& options) : tool_(tool), ir_(tool.ir()), options_(options) {}

  void run() {
    const bool from_results = options_.given("results");
    if (!(from_results ? constrain_results() : read_start_values())) return;
    report_ = regraft::propagate_constraints(
        ir_, from_results ? all_constraint_rules() : rules_for_attributes(), known_,
        {.assume_values = from_results,
         .resolve = options_.flag("resolve"),
         .keep_causes = options_.flag("explain")});
    if (report_.error) return fail();
    warn_of_assumptions();
    regraft::walker<ir_type> steps{ir_};
    for (const auto root : detail::roots_of(tool_)) steps.walk_region(root, *this);
  }

  bool enter_region(region_t<ir_type> region) {
    const auto entry = regraft::entry_block(ir_, region);
    if (entry && ir_traits<ir_type>::region_info(ir_, region).is_function) {
      remark(ir_.parent_op(region), "input", ir_.arguments(*entry));
    }
    return true;
  }

  bool enter_op(op_t<ir_type> op) {
    remark(op, "operand", ir_.operands(op));
    return true;
  }

 private:
  bool constrain_results() {
    const auto level = regraft::parse_constraint(options_.text("results"));
    if (!level || options_.given("attribute")) {
      tool_.error(
          std::nullopt,
          level ? "option 'results' takes the place of attributes, so it excludes 'attribute'"
                : "option 'results' takes rank, shape or value, not '" + options_.text("results") + "'");
      return false;
    }
    if (regraft::constrain_entry_points(ir_, *level, known_) == 0)
      detail::warn(tool_, std::nullopt,
                   "option 'results': the input has no entry point, which is a function that is not private");
    return true;
  }

  void warn_of_assumptions() {
    std::set<std::pair<std::string_view, rule_gap>> said;
    for (const auto& [op, gap] : report_.assumptions) {
      const std::string_view name = ir_traits<ir_type>::op_name(ir_, op);
      if (said.emplace(name, gap).second) detail::warn(tool_, op, regraft::describe(gap, name));
    }
  }

  bool read_start_values() {
    bool valid = true;
    const std::string& attribute = options_.text("attribute");
    for (const auto root : detail::roots_of(tool_)) {
      regraft::walk_regions(ir_, root, [&](region_t<ir_type> region) {
        if (!ir_traits<ir_type>::region_info(ir_, region).is_function) return;
        if (const auto unknown = regraft::constrain_returns(ir_, region, attribute, known_)) {
          tool_.error(ir_.parent_op(region), "result #" + std::to_string(unknown->result) + " has " +
                                                 attribute + " = \"" + unknown->text +
                                                 "\", which is not rank, shape or value");
          valid = false;
        }
      });
    }
    return valid;
  }

  template <range_of<value> Values>
  void remark(std::optional<op_t<ir_type>> at, std::string_view noun, Values&& values) {
    std::size_t index = 0;
    for (const value each : values) {
      if (const constraint level = known_.at(each); level != constraint::none) {
        tool_.remark(at, std::string{noun} + " #" + std::to_string(index) + " constrained to: " +
                             std::string{to_string(level)} + (noun == "input" ? chain(each) : ""));
      }
      ++index;
    }
  }

  /// Empty unless `explain` is on.
  [[nodiscard]] std::string chain(value from) const {
    std::string text;
    for (const auto& step : report_.why(from)) {
      if (step.through) text.append(text.empty() ? ", for " : ", then ").append(quoted(*step.through));
    }
    return text;
  }

  [[nodiscard]] std::string quoted(op_t<ir_type> op) const {
    return std::string{"'"}.append(ir_traits<ir_type>::op_name(ir_, op)).append("'");
  }

  void fail() {
    const auto& error = *report_.error;
    std::string text =
        error.fault == propagation_fault::no_policy ? "no policy accepts " : "no fixed point at ";
    text += quoted(error.op);
    std::string_view separator = ": ";
    for (const auto& [culprit, level] : error.values) {
      const bool is_result = ir_.defining_op(culprit) == error.op;
      const auto list = is_result ? regraft::to_vector<value>(ir_.results(error.op))
                                  : regraft::to_vector<value>(ir_.arguments(ir_.defining_block(culprit)));
      const auto index = std::ranges::find(list, culprit) - list.begin();
      text.append(separator)
          .append(is_result ? "result #" : "block argument #")
          .append(std::to_string(index));
      text.append(" is constrained to ").append(to_string(level)).append(chain(culprit));
      separator = "; ";
    }
    tool_.error(error.op, text);
  }

  Host& tool_;
  ir_type& ir_;
  const settings& options_;
  constraint_map_t<ir_type> known_;
  report report_;
};

template <host Host>
void add_constraint_passes(pass_list<Host>& list) {
  list.emplace_back(
      "regraft-constraints", "Report which ranks, shapes and values must be known at compile time",
      std::vector<option>{
          {"results", option_kind::text, "",
           "What must be known of every result of the entry points: rank, shape or value"},
          {"resolve", option_kind::flag, "false", "Drop each constraint that the value's type already meets"},
          {"attribute", option_kind::text, "tf.constraint", "The result attribute that holds start values"}},
      [](Host& tool, const settings& options) { constraint_run<Host>{tool, options}.run(); });
}

}  // namespace regraft::passes::detail
