// regraft-partition: groups the listed ops, and makes a function or a wrapper of each group.
#pragma once

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/ir/attributes.hpp>
#include <regraft/passes/backends.hpp>
#include <regraft/passes/detail/outline.hpp>
#include <regraft/passes/detail/partition/backend_check.hpp>
#include <regraft/passes/detail/partition/held_groups.hpp>
#include <regraft/passes/detail/partition/plan_maker.hpp>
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
    std::optional<backend_set> described;
    if (!read_backends(described)) return;
    detail::warn_of_stray_types(tool_, options_.text("bar-types"));
    plan_maker<Host> maker{tool_, options_, std::move(described)};
    plan_ = maker.make();
    if (maker.bad_key()) {
      return tool_.error(maker.bad_key(), "option 'key': this op's attribute '" + options_.text("key") +
                                              "' has no text by which to compare it with another's");
    }
    name_groups();
    const plan_context<Host> context{
        .backends = maker.backend_names(),
        .plan_with = [&](const plan_change& change) { return maker.make(change); },
        .sizes = [&]() -> const value_sizes<Host>& { return maker.sizes(); },
        .is_weight = [&](value_t<ir_type> v) { return op_facts<Host>{tool_}.is_weight(v); }};
    plan_reporter<Host> reporter{tool_, options_, plan_, context};
    if (reporter.has_files() && (!is_sound(regraft::recheck(ir_, plan_)) || !reporter.write_files())) return;
    doubt_wrapper();
    reporter.remark();
    const auto held = detail::why_more_groups(tool_, options_, [&] { return maker.make(); });
    const auto report = regraft::apply(ir_, plan_);
    if (report.groups.empty() && !is_sound(report.refusals)) return;
    detail::explain(tool_, options_, "not extracted", report.refusals);
    for (const auto& made : report.groups) {
      const auto& group = plan_.groups[made.group];
      has_backends() ? traits::set_backend(ir_, made.body, group.key) : pass_key_on(group, made.call);
    }
    if (held) tool_.remark(std::nullopt, *held);
  }

 private:
  [[nodiscard]] std::size_t limit(std::string_view name) const { return detail::limit_of(options_, name); }
  [[nodiscard]] bool has_backends() const { return !options_.text("backends").empty(); }

  [[nodiscard]] std::optional<std::string> find_bad_option() const {
    if (limit("max-ops") == 0) return "option 'max-ops' must be at least 1";
    if (limit("min-ops") > limit("max-ops")) return "option 'min-ops' must not be above 'max-ops'";
    if (options_.text("name").empty()) return "option 'name' must not be empty";
    if (has_backends() && !options_.text("key").empty())
      return "option 'backends' excludes 'key', since a group's key is its back end";
    if (options_.text("wrap-in").empty()) return std::nullopt;
    if (!wrappable_ir<ir_type>) return "option 'wrap-in' does not apply to this IR";
    for (const char* name : {"name", "clone-constants", "call-op", "callee-attr"}) {
      if (options_.given(name))
        return std::string{"option '"} + name + "' is for functions, so it excludes 'wrap-in'";
    }
    return std::nullopt;
  }

  /// False after an error.
  bool read_backends(std::optional<backend_set>& described) {
    if (!has_backends()) return true;
    std::optional<std::string> cause = "this tool reads no such file";
    if constexpr (requires { tool_.read_backends(options_.text("backends"), *described); })
      cause = tool_.read_backends(options_.text("backends"), described.emplace());
    if (!cause) cause = detail::find_bad_name(*described);
    if (cause) {
      tool_.error(std::nullopt, "option 'backends': " + *cause);
      return false;
    }
    detail::warn_of_slips(tool_, *described);
    return true;
  }

  /// With back ends the names are `npu_0`, `npu_1`, `dsp_0`, prefixed with the option `name` if that is
  /// given.
  void name_groups() {
    std::map<std::string, std::size_t> counts;
    for (auto& group : plan_.groups) {
      if (!has_backends()) {
        group.name = options_.text("name");
        continue;
      }
      std::string stem = group.key;
      std::ranges::replace_if(stem, [](unsigned char each) { return std::isalnum(each) == 0; }, '_');
      if (options_.given("name")) stem.insert(0, options_.text("name") + '_');
      group.name = stem + '_' + std::to_string(counts[stem]++);
    }
  }

  /// Hints that `wrap-in` may be wrong. The adapter is asked op by op, so an unusable kind of wrapper shows
  /// only as a refusal of every op.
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
};

template <host Host>
void add_partition_passes(pass_list<Host>& passes) {
  using enum option_kind;
  if constexpr (outlinable_ir<ir_t<Host>>) {
    std::vector<option> declared{
        {"ops", list, "", "The ops that may join a group; all, if none is listed"},
        {"backends", text, "", "A JSON file that says what each back end can run"},
        {"min-ops", number, "1", "Give up groups with fewer ops"},
        {"max-ops", number, "", "The most ops in a group"},
        {"max-inputs", number, "", "The most values that enter a group"},
        {"count-weights", flag, "true", "Count weights and constants for max-inputs"},
        {"max-outputs", number, "", "The most values that leave a group"},
        {"key", text, "", "An attribute whose value a group's ops must share, and that its call takes",
         option_subject::attribute},
        {"constraints", flag, "false", "Make only groups that can be compiled with static shapes"},
        {"shared-inputs", flag, "true", "Merge groups that use the same value"},
        {"unrelated", flag, "false", "Merge groups that have no value in common"},
        {"copy", list, "", "Cheap producers, of which each group that uses one gets a copy"},
        {.name = "bar-types",
         .kind = list,
         .fallback = "",
         .help = "The element types of values that may neither enter nor leave a group",
         .subject = option_subject::types},
        dim_option,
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
