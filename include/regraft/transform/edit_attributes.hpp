// Strips an op's attributes, and forwards them to another op.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/ir/attributes.hpp>
#include <regraft/ir/refusal.hpp>

namespace regraft {

/// What `forward_attributes` does with an attribute that the target already has, or that the target's
/// definition declares.
enum class on_conflict : std::uint8_t { refuse, keep_target, overwrite };

template <names_handles Ir>
struct attribute_report {
  /// The names that were removed, or copied.
  std::vector<std::string> changed;
  std::vector<std::string> conflicts;
  /// At most one. If there is one, the IR is untouched.
  std::vector<refusal_t<Ir>> refusals;
};

/// Removes each attribute that `keep` rejects. Those that the op's definition declares always stay.
template <attribute_ir Ir, std::predicate<std::string_view> Keep>
attribute_report<Ir> strip_attributes(Ir& ir, op_t<Ir> op, Keep keep) {
  attribute_report<Ir> report;
  for (const std::string& name : std::vector<std::string>{ir.attribute_names(op)}) {
    if (ir.declares_attribute(op, name) || keep(std::string_view{name})) continue;
    ir.remove_attribute(op, name);
    report.changed.push_back(name);
  }
  return report;
}

/// The same, keeping the attributes whose names start with `_`.
template <attribute_ir Ir>
attribute_report<Ir> strip_attributes(Ir& ir, op_t<Ir> op) {
  return regraft::strip_attributes(ir, op, [](std::string_view name) { return name.starts_with('_'); });
}

/// Copies to `target` every attribute of `source` that the source's definition does not declare. If the
/// source is an unknown op, that is all of them.
template <attribute_ir Ir>
attribute_report<Ir> forward_attributes(Ir& ir, op_t<Ir> source, op_t<Ir> target,
                                        on_conflict rule = on_conflict::refuse) {
  attribute_report<Ir> report;
  if (source == target) return report;
  const std::vector<std::string> present = ir.attribute_names(target);
  for (const std::string& name : std::vector<std::string>{ir.attribute_names(source)}) {
    if (ir.declares_attribute(source, name)) continue;
    const bool conflicts =
        std::ranges::find(present, name) != present.end() || ir.declares_attribute(target, name);
    if (conflicts) report.conflicts.push_back(name);
    if (!conflicts || rule == on_conflict::overwrite) report.changed.push_back(name);
  }
  if (rule == on_conflict::refuse && !report.conflicts.empty()) {
    report.changed.clear();
    report.refusals.push_back({refusal_kind::attribute_clash, target, source});
  }
  for (const std::string& name : report.changed) ir.copy_attribute(source, target, name);
  return report;
}

}  // namespace regraft
