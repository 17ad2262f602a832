// A node's sharding specs, which name its operands and results, and so must follow their names.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <regraft/adapters/onnx/detail/fields.hpp>
#include <regraft/adapters/onnx/detail/tables.hpp>

namespace regraft::detail::onnx_ir {

/// The node's device configurations. `rename` gives each spec in turn its new tensor name, or none to drop
/// it.
template <std::invocable<std::string> Rename>
std::vector<std::string> renamed_devices(const pb::NodeProto& proto, Rename rename) {
  std::vector<std::string> configurations = entries_of(proto, node_devices);
  for (std::string& bytes : configurations) {
    raw_fields configuration;
    if (!configuration.ParseFromString(bytes)) continue;
    std::vector<std::string> specs;
    for (const std::string& entry : entries_of(configuration, device_sharding)) {
      raw_fields spec;
      if (!spec.ParseFromString(entry)) continue;
      const std::optional<std::string> name = rename(text_of(spec, sharded_name));
      if (!name) continue;
      set_entries(spec, sharded_name, {*name});
      specs.push_back(bytes_of(spec));
    }
    set_entries(configuration, device_sharding, specs);
    bytes = bytes_of(configuration);
  }
  return configurations;
}

/// The position counts the node's operands first, and then its results.
template <std::predicate<const value*> Wanted>
std::optional<std::pair<std::size_t, value*>> find_in_node(const node& op, Wanted wanted) {
  std::size_t position = 0;
  for (const auto* list : {&op.operands, &op.results}) {
    for (value* each : *list) {
      if (each != nullptr && wanted(each)) return {{position, each}};
      ++position;
    }
  }
  return std::nullopt;
}

inline std::optional<std::size_t> position_in(const node& op, const value* sought) {
  const auto found = find_in_node(op, [&](const value* each) { return each == sought; });
  return found ? std::optional{found->first} : std::nullopt;
}

inline void read_sharding(node& op) {
  renamed_devices(*op.proto, [&](std::string name) {
    const auto found =
        find_in_node(op, [&](const value* each) { return !name.empty() && each->name == name; });
    op.sharded.push_back(found ? found->second : nullptr);
    return name;
  });
}

/// A spec goes over to the new operand once the node no longer has the old one.
inline void replace_operand(node& op, std::size_t index, value* now) {
  value* old = std::exchange(op.operands[index], now);
  if (!op.sharded.empty() && old != nullptr && !position_in(op, old))
    std::ranges::replace(op.sharded, old, now);
}

/// Drops the specs of the operands and results that the node has lost.
inline void write_sharding(node& op) {
  if (op.sharded.empty()) return;
  const std::vector<value*> before = std::exchange(op.sharded, {});
  auto next = before.begin();
  const auto rename = [&](const std::string& name) -> std::optional<std::string> {
    value* named = *next++;
    if (named != nullptr && !position_in(op, named)) return std::nullopt;
    op.sharded.push_back(named);
    return named != nullptr ? named->name : name;
  };
  set_entries(*op.proto, node_devices, renamed_devices(*op.proto, rename));
}

/// The device configurations, with each tensor name replaced by its position, so that two nodes can be
/// compared.
inline std::vector<std::string> devices_by_position(const node& op) {
  auto next = op.sharded.begin();
  return renamed_devices(*op.proto, [&](std::string name) {
    const auto position = position_in(op, *next++);
    return position ? std::to_string(*position) : name.insert(0, "?");
  });
}

}  // namespace regraft::detail::onnx_ir
