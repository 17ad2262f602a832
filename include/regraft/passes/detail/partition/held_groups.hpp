// Finds how many fewer groups regraft-partition would make if all ops were described.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <string>

#include <regraft/passes/detail/undescribed.hpp>

namespace regraft::passes::detail {

/// The text of a remark, if a claim would save groups and leave no more ops out. `make_plan` plans as the
/// pass does, under the claim that is in force.
template <host Host, std::invocable MakePlan>
std::optional<std::string> why_more_groups(Host& tool, const settings& options, MakePlan make_plan) {
  if (!options.is_reporting() && !options.flag("summary")) return std::nullopt;
  // The first probe is under the user's own claim. Later ones give an op for each group that they save.
  std::optional<op_list<Host>> firsts;
  std::size_t grouped = 0;
  const pass_probe<Host> probe = [&] {
    op_list<Host> now;
    std::size_t members = 0;
    const auto plan = make_plan();
    for (const auto& group : plan.groups) {
      now.push_back(group.ops.front());
      members += group.ops.size();
    }
    if (!firsts) {
      firsts = now;
      grouped = members;
    }
    if (members < grouped || now.size() >= firsts->size()) return op_list<Host>{};
    return op_list<Host>(firsts->begin() + static_cast<std::ptrdiff_t>(now.size()), firsts->end());
  };
  const held_ops<Host> held = held_op_search<Host>{tool, options, probe}.run(probe_gives::a_count);
  if (held.ops.empty() || !firsts) return std::nullopt;
  return "not merged: there are " + std::to_string(firsts->size()) + " groups and not " +
         std::to_string(firsts->size() - held.ops.size()) + " " + held.cause();
}

}  // namespace regraft::passes::detail
