// What the passes share: picking ops by name, and reporting to the host.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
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

inline std::string in_quotes(std::string_view text) { return std::string{"'"}.append(text).append("'"); }

/// `a, b and c`. Of a long list only the first few are shown.
inline std::string in_words(std::span<const std::string> items) {
  constexpr std::size_t most_shown = 8;
  const std::size_t shown = std::min(items.size(), most_shown);
  std::string text;
  for (std::size_t i = 0; i < shown; ++i) {
    if (i > 0) text += i + 1 == items.size() ? " and " : ", ";
    text += items[i];
  }
  if (shown < items.size()) text.append(" and ").append(std::to_string(items.size() - shown)).append(" more");
  return text;
}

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

/// The op around this one, or else this one, if it has a region that takes no ops as nothing describes it.
template <navigable_ir Ir>
std::optional<op_t<Ir>> owner_of_undescribed_region(Ir& ir, op_t<Ir> op) {
  const auto is_undescribed = [&](region_t<Ir> region) {
    const region_facts facts = ir_traits<Ir>::region_info(ir, region);
    return facts.runs == frequency::undescribed && !facts.takes_ops;
  };
  const region_t<Ir> around = regraft::region_of_op(ir, op);
  if (is_undescribed(around)) return ir.parent_op(around);
  if (std::ranges::any_of(regraft::to_vector<region_t<Ir>>(ir.regions(op)), is_undescribed)) return op;
  return std::nullopt;
}

/// `pure` describes only effects, not regions, so one remark says what else these refusals need.
template <host Host, range_of<refusal_t<ir_t<Host>>> Refusals>
void explain_undescribed_regions(Host& tool, const Refusals& refusals) {
  std::optional<op_t<ir_t<Host>>> first;
  std::vector<std::string> names;
  for (const refusal_t<ir_t<Host>>& refused : refusals) {
    if (refused.kind != refusal_kind::region_takes_no_ops || !refused.op) continue;
    const auto owner = detail::owner_of_undescribed_region(tool.ir(), *refused.op);
    if (!owner) continue;
    if (!first) first = owner;
    std::string name = detail::in_quotes(ir_traits<ir_t<Host>>::op_name(tool.ir(), *owner));
    if (std::ranges::count(names, name) == 0) names.push_back(std::move(name));
  }
  if (!first) return;
  tool.remark(first,
              "nothing describes how the regions of " + detail::in_words(names) +
                  " run, so they take no new ops; the adapter's region_info can say that, and pure= cannot");
}

/// Under `explain` or `dry-run`, reports each refusal as "<prefix>: <reason>".
template <host Host, range_of<refusal_t<ir_t<Host>>> Refusals>
void explain(Host& tool, const settings& options, std::string_view prefix, const Refusals& refusals) {
  if (!options.is_reporting()) return;
  for (const refusal_t<ir_t<Host>>& refused : refusals) {
    tool.remark(refused.op, std::string{prefix}.append(": ").append(regraft::describe(tool.ir(), refused)));
  }
  detail::explain_undescribed_regions(tool, refusals);
}

}  // namespace regraft::passes::detail
