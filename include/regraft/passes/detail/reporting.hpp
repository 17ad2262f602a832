// What the passes share: picking ops by name, and reporting to the host.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/ir/navigation.hpp>
#include <regraft/ir/refusal.hpp>
#include <regraft/passes/pass.hpp>

namespace regraft::passes::detail {

template <host Host>
using ir_t = typename Host::ir_type;

/// A copy, since a pass may add roots.
template <host Host>
std::vector<region_t<ir_t<Host>>> roots_of(Host& tool) {
  return regraft::to_vector<region_t<ir_t<Host>>>(tool.ir().roots());
}

/// A predicate for the ops whose names are listed.
template <host Host>
auto named_in(Host& tool, name_list names) {
  return [&ir = tool.ir(), names = std::move(names)](op_t<ir_t<Host>> op) {
    return names.matches(ir_traits<ir_t<Host>>::op_name(ir, op));
  };
}

/// Writes the file that an option names. False, after an error, if it cannot.
template <host Host>
bool write_side_output(Host& tool, const settings& options, const std::string& option,
                       std::string_view bytes) {
  std::optional<std::string> cause = "this tool writes no files";
  if constexpr (requires { tool.write_file(options.text(option), bytes); })
    cause = tool.write_file(options.text(option), bytes);
  if (cause) tool.error(std::nullopt, "option '" + option + "': " + *cause);
  return !cause;
}

/// Under `explain` or `dry-run`, makes the same remark at each op.
template <host Host, range_of<op_t<ir_t<Host>>> Ops>
void remark_each(Host& tool, const settings& options, const std::string& text, const Ops& ops) {
  if (!options.is_reporting()) return;
  for (const op_t<ir_t<Host>> op : ops) tool.remark(op, text);
}

/// Under `explain` or `dry-run`, reports each refusal as "<prefix>: <reason>".
template <host Host, range_of<refusal_t<ir_t<Host>>> Refusals>
void explain(Host& tool, const settings& options, std::string_view prefix, const Refusals& refusals) {
  if (!options.is_reporting()) return;
  for (const refusal_t<ir_t<Host>>& refused : refusals) {
    tool.remark(refused.op, std::string{prefix}.append(": ").append(regraft::describe(tool.ir(), refused)));
  }
}

}  // namespace regraft::passes::detail
