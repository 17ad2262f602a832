// Adds to the report of regraft-partition how many fewer groups it would make if all ops were described.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <regraft/analysis/partition.hpp>
#include <regraft/passes/detail/partition.hpp>
#include <regraft/passes/detail/undescribed.hpp>

namespace regraft::passes::detail {

/// Empty for options that the pass rejects, and where constraints decide the groups.
template <host Host>
std::optional<partition_options_t<ir_t<Host>>> plain_partition_options(Host& tool, const settings& options) {
  using traits = ir_traits<ir_t<Host>>;
  const auto limit = [&](std::string_view name) { return options.number(name).value_or(unlimited); };
  if (options.flag("constraints") || limit("max-ops") == 0 || limit("min-ops") > limit("max-ops") ||
      (!options.text("wrap-in").empty() && !wrappable_ir<ir_t<Host>>)) {
    return std::nullopt;
  }
  partition_options_t<ir_t<Host>> how{
      .min_ops = limit("min-ops"),
      .max_ops = limit("max-ops"),
      .max_inputs = limit("max-inputs"),
      .max_outputs = limit("max-outputs"),
      .merge_shared_inputs = options.flag("shared-inputs"),
      .merge_unrelated = options.flag("unrelated"),
      .target = {.wrap_in = options.text("wrap-in"), .clone_constants = options.flag("clone-constants")}};
  if (const std::string& key = options.text("key"); !key.empty()) {
    how.key = [&ir = tool.ir(), &key](op_t<ir_t<Host>> op) {
      if (const auto text = traits::attribute_text(ir, op, key)) return *text;
      return traits::printed_attribute(ir, op, key).value_or("");
    };
  }
  return how;
}

template <host Host>
std::optional<std::string> why_more_groups(Host& tool, const settings& options) {
  const auto how = options.is_reporting() ? detail::plain_partition_options(tool, options) : std::nullopt;
  if (!how) return std::nullopt;
  const name_list names = options.list("ops");
  const auto is_listed = [&](op_t<ir_t<Host>> op) {
    return names.empty() || names.matches(ir_traits<ir_t<Host>>::op_name(tool.ir(), op));
  };
  // The first probe is under the user's own claim. Later ones give an op for each group that they save.
  std::optional<op_list<Host>> firsts;
  std::size_t grouped = 0;
  const held_ops<Host> held = detail::find_held_ops(tool, options, probe_gives::a_count, [&] {
    op_list<Host> now;
    std::size_t members = 0;
    for (const auto& group : regraft::plan_partition(tool.ir(), whole_program, is_listed, *how).groups) {
      now.push_back(group.ops.front());
      members += group.ops.size();
    }
    if (!firsts) {
      firsts = now;
      grouped = members;
    }
    if (members < grouped || now.size() >= firsts->size()) return op_list<Host>{};
    return op_list<Host>(firsts->begin() + static_cast<std::ptrdiff_t>(now.size()), firsts->end());
  });
  if (held.ops.empty() || !firsts) return std::nullopt;
  return "not merged: there are " + std::to_string(firsts->size()) + " groups and not " +
         std::to_string(firsts->size() - held.ops.size()) + " " + held.cause();
}

template <host Host>
void run_partition_and_count_groups(Host& tool, const settings& options) {
  const std::optional<std::string> remark = detail::why_more_groups(tool, options);
  pass_list<Host> plain;
  detail::add_partition_passes(plain);
  plain.front().transform(tool, options);
  if (remark) tool.remark(std::nullopt, *remark);
}

template <host Host>
void add_explained_partition_pass(pass_list<Host>& list) {
  if constexpr (outlinable_ir<ir_t<Host>>) {
    pass_list<Host> plain;
    detail::add_partition_passes(plain);
    list.push_back({plain.front().name, plain.front().summary, {}, run_partition_and_count_groups<Host>});
    list.back().options = plain.front().options;
  }
}

}  // namespace regraft::passes::detail
