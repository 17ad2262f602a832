// regraft-partition: groups the listed ops, and makes a function or a wrapper of each group.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <regraft/analysis/propagate_constraints.hpp>
#include <regraft/ir/attributes.hpp>
#include <regraft/passes/detail/constraint_rules.hpp>
#include <regraft/passes/detail/outline.hpp>
#include <regraft/passes/detail/partition/held_groups.hpp>
#include <regraft/passes/detail/partition/report.hpp>
#include <regraft/passes/detail/reporting.hpp>
#include <regraft/transform/partition.hpp>

namespace regraft::passes::detail {

template <host Host>
  requires outlinable_ir<ir_t<Host>>
class partition_run {
  using ir_type = ir_t<Host>;
  using op = op_t<ir_type>;
  using traits = ir_traits<ir_type>;

 public:
  partition_run(Host& tool, const settings& options) : tool_(tool), ir_(tool.ir()), options_(options) {}

  void run() {
    if (const auto cause = find_bad_option()) return tool_.error(std::nullopt, *cause);
    if (!detail::choose_call_op(tool_, options_)) return;
    plan_ = make_plan();
    if (bad_key_) {
      return tool_.error(bad_key_, "option 'key': this op's attribute '" + options_.text("key") +
                                       "' has no text by which to compare it with another's");
    }
    const plan_context<Host> context{
        .plan_with = [&](const plan_change& change) { return make_plan(change); },
        .sizes = [&]() -> const value_sizes<Host>& { return sizes(); }};
    plan_reporter<Host> reporter{tool_, options_, plan_, context};
    if (reporter.has_files() && (!is_sound(regraft::recheck(ir_, plan_)) || !reporter.write_files())) return;
    doubt_wrapper();
    reporter.remark();
    const auto held = detail::why_more_groups(tool_, options_, [&] { return make_plan(); });
    const auto report = regraft::apply(ir_, plan_);
    if (report.groups.empty() && !is_sound(report.refusals)) return;
    detail::explain(tool_, options_, "not extracted", report.refusals);
    for (const auto& made : report.groups) pass_key_on(plan_.groups[made.group], made.call);
    if (held) tool_.remark(std::nullopt, *held);
  }

 private:
  [[nodiscard]] std::size_t limit(std::string_view name) const {
    return options_.number(name).value_or(unlimited);
  }

  [[nodiscard]] std::optional<std::string> find_bad_option() const {
    if (limit("max-ops") == 0) return "option 'max-ops' must be at least 1";
    if (limit("min-ops") > limit("max-ops")) return "option 'min-ops' must not be above 'max-ops'";
    if (options_.text("name").empty()) return "option 'name' must not be empty";
    if (options_.text("wrap-in").empty()) return std::nullopt;
    if (!wrappable_ir<ir_type>) return "option 'wrap-in' does not apply to this IR";
    for (const char* name : {"name", "clone-constants", "call-op", "callee-attr"}) {
      if (options_.given(name))
        return std::string{"option '"} + name + "' is for functions, so it excludes 'wrap-in'";
    }
    return std::nullopt;
  }

  [[nodiscard]] partition_options_t<ir_type> read_options() {
    partition_options_t<ir_type> how{
        .min_ops = limit("min-ops"),
        .max_ops = limit("max-ops"),
        .max_inputs = limit("max-inputs"),
        .max_outputs = limit("max-outputs"),
        .merge_shared_inputs = options_.flag("shared-inputs"),
        .merge_unrelated = options_.flag("unrelated"),
        .target = {.wrap_in = options_.text("wrap-in"), .clone_constants = options_.flag("clone-constants")}};
    if (const std::string& name = options_.text("key"); !name.empty()) {
      how.key = [this, &name](op o) { return key_of(o, name); };
    }
    return how;
  }

  /// A string's contents, or `stage = 1 : i64`. Empty without the attribute.
  std::string key_of(op o, const std::string& name) {
    if (auto text = traits::attribute_text(ir_, o, name)) return std::move(*text);
    if (const auto printed = traits::printed_attribute(ir_, o, name)) return name + " = " + *printed;
    if (!bad_key_ && detail::has_attribute(ir_, o, name)) bad_key_ = o;
    return {};
  }

  const value_sizes<Host>& sizes() {
    if (!sizes_) sizes_.emplace(tool_, options_, sized_values::results_and_arguments);
    return *sizes_;
  }

  partition_plan_t<ir_type> make_plan(const plan_change& change = {}) {
    auto how = read_options();
    how.merge_unrelated = how.merge_unrelated || change.merge_unrelated;
    const name_list names = options_.list("ops");
    const auto is_listed = [&](op o) {
      const std::string_view name = traits::op_name(ir_, o);
      return names.empty() || names.matches(name) || std::ranges::count(change.op_names, name) > 0;
    };
    const auto plan_by_rules = [&] {
      const auto rules =
          regraft::only_for(is_listed, regraft::static_shape_policy(ir_, all_constraint_rules()));
      return regraft::plan_partition(ir_, whole_program, std::cref(rules), how);
    };
    auto plan = options_.flag("constraints") ? plan_by_rules()
                                             : regraft::plan_partition(ir_, whole_program, is_listed, how);
    for (auto& group : plan.groups) group.name = options_.text("name");
    return plan;
  }

  /// An adapter answers for each op, so a kind of op that can wrap nothing looks like ops that cannot be
  /// wrapped.
  void doubt_wrapper() {
    const std::string& kind = plan_.target.wrap_in;
    if (kind.empty() || !plan_.groups.empty()) return;
    if (std::ranges::count(plan_.refusals, refusal_kind::cannot_outline, &refusal_t<ir_type>::kind) > 0) {
      tool_.remark(std::nullopt, "option 'wrap-in': no op could be put in a '" + kind + "'");
    }
  }

  /// A fresh plan is refused only if the adapter gives two answers to one question.
  bool is_sound(const std::vector<refusal_t<ir_type>>& refusals) {
    for (const auto& refused : refusals)
      tool_.error(refused.op, "cannot apply the plan: " + regraft::describe(ir_, refused));
    return refusals.empty();
  }

  /// The call or wrapper takes the attribute that its members share.
  void pass_key_on(const op_group_t<ir_type>& group, op call) {
    if constexpr (attribute_ir<ir_type>) {
      const std::string& key = options_.text("key");
      if (!group.key.empty() && !ir_.declares_attribute(call, key) &&
          !traits::function_named(ir_, call, key)) {
        ir_.copy_attribute(group.ops.front(), call, key);
      }
    }
  }

  Host& tool_;
  ir_type& ir_;
  const settings& options_;
  partition_plan_t<ir_type> plan_;
  std::optional<op> bad_key_;
  std::optional<value_sizes<Host>> sizes_;
};

template <host Host>
void add_partition_passes(pass_list<Host>& passes) {
  using enum option_kind;
  if constexpr (outlinable_ir<ir_t<Host>>) {
    std::vector<option> declared{
        {"ops", list, "", "The ops that may join a group; all, if none is listed"},
        {"min-ops", number, "1", "Give up groups with fewer ops"},
        {"max-ops", number, "", "The most ops in a group"},
        {"max-inputs", number, "", "The most values that enter a group"},
        {"max-outputs", number, "", "The most values that leave a group"},
        {"key", text, "", "An attribute whose value a group's ops must share, and that its call takes", true},
        {"constraints", flag, "false", "Make only groups that can be compiled with static shapes"},
        {"shared-inputs", flag, "true", "Merge groups that use the same value"},
        {"unrelated", flag, "false", "Merge groups that have no value in common"},
        {"wrap-in", text, "", "The region op that takes each group, instead of a function"},
        {"name", text, "outlined", "The name of the first function; later ones get a number"},
        {"clone-constants", flag, "false", "Copy constants into each function that uses them"},
        {"call-op", text, "", "The op that calls each function"},
        {"callee-attr", text, "", "The attribute by which that op names the function"}};
    std::ranges::copy(detail::report_options(), std::back_inserter(declared));
    passes.push_back({"regraft-partition", "Group ops, and turn each group into a function or a region op",
                      std::move(declared),
                      [](Host& tool, const settings& options) { partition_run<Host>{tool, options}.run(); }});
  }
}

}  // namespace regraft::passes::detail
