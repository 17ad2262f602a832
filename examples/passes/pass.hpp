// A pass written once for every tool, and what it asks of the tool that runs it.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/ir/refusal.hpp>

#include "passes/files.hpp"
#include "passes/name_check.hpp"
#include "passes/settings.hpp"

namespace regraft::passes {

/// The tool's side of a run. A pass works on every root of `ir()`.
///
/// A host with a bare adapter hands out one `indexed` view of it. Under `dry-run` a host runs the pass on a
/// copy and throws that away, so the report is exactly what a real run would do.
///
/// Optional members:
///   `std::optional<std::string> use_call_op(name, callee_attribute)`  the op that calls new functions, and
///       the attribute that names them; either may be empty. Gives the cause if it cannot be.
///   `void open_regions_of(const name_list&)`  the regions of these ops take ordinary ops from now on.
///   `std::size_t size_of(value)`  in bytes.
///   `void warning(at, text)`  as `remark`, which stands in for it.
///   `tool_files& files()`  the tool's input and output, which no side output may replace.
template <class Host>
concept host = navigable_ir<typename Host::ir_type> &&
               requires(Host& tool, std::optional<op_t<typename Host::ir_type>> at, const std::string& text) {
                 { tool.ir() } -> std::same_as<typename Host::ir_type&>;
                 // At the op's location; with no op, at the input's.
                 tool.remark(at, text);
                 // Also fails the pass.
                 tool.error(at, text);
               };

template <host Host>
using ir_t = typename Host::ir_type;

template <host Host>
void warn(Host& tool, std::optional<op_t<ir_t<Host>>> at, const std::string& text) {
  if constexpr (requires { tool.warning(at, text); }) {
    tool.warning(at, text);
  } else {
    tool.remark(at, text);
  }
}

template <host Host>
struct pass {
  using function = void (*)(Host&, const settings&);

  std::string_view name;
  std::string_view summary;
  std::vector<option> options;
  /// The pass without the check of its lists, for a tool that keeps one `name_check` over several parts.
  function transform;

  pass(std::string_view name, std::string_view summary, std::vector<option> own_options, function transform)
      : name(name), summary(summary), options(std::move(own_options)), transform(transform) {
    options.push_back({"explain", option_kind::flag, "false", "Report each refusal"});
    options.push_back({"dry-run", option_kind::flag, "false", "Report what would be done, and edit nothing"});
  }

  /// On a whole input. First warns of each listed name that matches no op.
  void run(Host& tool, const settings& chosen) const {
    name_check names{chosen};
    names.read(tool.ir());
    for (const std::string& text : names.warnings()) passes::warn(tool, std::nullopt, text);
    transform(tool, chosen);
  }
};

template <host Host>
using pass_list = std::vector<pass<Host>>;

/// A copy, since a pass may add roots.
template <host Host>
std::vector<region_t<ir_t<Host>>> roots_of(Host& tool) {
  std::vector<region_t<ir_t<Host>>> roots;
  for (const region_t<ir_t<Host>> root : tool.ir().roots()) roots.push_back(root);
  return roots;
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
  std::optional<std::string> cause;
  if constexpr (requires { tool.files(); }) {
    cause = tool.files().write_side_output(options.text(option), bytes);
  } else {
    cause = tool_files{}.write_side_output(options.text(option), bytes);
  }
  if (cause) tool.error(std::nullopt, "option '" + option + "': " + *cause);
  return !cause;
}

inline bool is_reporting(const settings& options) {
  return options.flag("explain") || options.flag("dry-run");
}

/// Under `explain` or `dry-run`, makes the same remark at each op.
template <host Host, range_of<op_t<ir_t<Host>>> Ops>
void remark_each(Host& tool, const settings& options, const std::string& text, const Ops& ops) {
  if (!is_reporting(options)) return;
  for (const op_t<ir_t<Host>> op : ops) tool.remark(op, text);
}

/// Under `explain` or `dry-run`, reports each refusal as "<prefix>: <reason>".
template <host Host, range_of<refusal_t<ir_t<Host>>> Refusals>
void explain(Host& tool, const settings& options, std::string_view prefix, const Refusals& refusals) {
  if (!is_reporting(options)) return;
  for (const refusal_t<ir_t<Host>>& refused : refusals) {
    tool.remark(refused.op, std::string{prefix}.append(": ").append(describe(tool.ir(), refused)));
  }
}

}  // namespace regraft::passes
