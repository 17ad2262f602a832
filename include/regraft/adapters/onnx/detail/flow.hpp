// How If, Loop and Scan hand values on, and the edits to their lists that ONNX can express.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_set>
#include <utility>
#include <vector>

#include <regraft/adapters/onnx/detail/operators.hpp>
#include <regraft/adapters/onnx/detail/tables.hpp>
#include <regraft/ir/signatures.hpp>

namespace regraft::detail::onnx_ir {

using slot_span = std::span<const slot<value*>>;

/// Where a loop's carried values stand. They come first among its results.
struct carried_layout {
  std::size_t count;
  std::size_t first_operand;  ///< Also the index of the first carried argument.
  std::size_t first_output;
  std::size_t least_count;  ///< The fewest carried values that the operator's schema allows.
};

/// Empty for any other node, for lists that do not match, and for Scan before opset 9, which slices its
/// state.
inline std::optional<carried_layout> carried_values(const tables& in, const node& op) {
  if (op.regions.size() != 1 || is_frozen(op)) return std::nullopt;
  const std::size_t operands = op.operands.size();
  std::optional<carried_layout> layout;
  if (op.name == "Loop" && operands >= 2) {
    layout = {operands - 2, 2, 1, default_opset(in, op) < 11 ? 1U : 0U};
  } else if (op.name == "Scan" && default_opset(in, op) >= 9) {
    const auto* scanned = find_attribute(op, "num_scan_inputs");
    if (scanned != nullptr && scanned->i() > 0 && std::cmp_less_equal(scanned->i(), operands)) {
      layout = {operands - static_cast<std::size_t>(scanned->i()), 0, 0, 0};
    }
  }
  const graph& body = *op.regions.front();
  const bool matches = layout && body.input_count == operands && op.results.size() >= layout->count &&
                       body.ports.size() == layout->first_output + op.results.size();
  return matches ? layout : std::nullopt;
}

inline bool is_conditional(const node& op) {
  const auto matches = [&](const graph* branch) { return branch->ports.size() == op.results.size(); };
  return op.name == "If" && op.regions.size() == 2 && !is_frozen(op) &&
         std::ranges::all_of(op.regions, matches);
}

inline void add_links(const tables& in, node& op, std::vector<value_link<node*, graph*, value*>>& links) {
  using site = use<node*, graph*>;
  if (is_conditional(op)) {
    for (graph* branch : op.regions) {
      for (std::size_t i = 0; i < op.results.size(); ++i)
        links.push_back({site::output(branch, i), op.results[i]});
    }
  } else if (const auto layout = carried_values(in, op)) {
    graph* body = op.regions.front();
    for (std::size_t i = 0; i < layout->count; ++i) {
      const std::size_t operand = layout->first_operand + i;
      for (const site& from : {site::operand(&op, operand), site::output(body, layout->first_output + i)}) {
        links.push_back({from, body->arguments[operand]});
        links.push_back({from, op.results[i]});
      }
    }
  }
}

/// Whether the edit of a list of `size` entries touches only the carried values, which start at `first`.
inline bool edits_only_carried(const carried_layout& layout, std::size_t first, std::size_t size,
                               slot_span slots) {
  const std::size_t rest = size - first - layout.count;
  if (slots.size() < first + layout.least_count + rest) return false;
  for (std::size_t i = 0; i < first; ++i) {
    if (slots[i].old != i) return false;
  }
  for (std::size_t i = 1; i <= rest; ++i) {
    if (slots[slots.size() - i].old != size - i) return false;
  }
  return true;
}

/// Rebuilds a list by its slots. `make` gives each new entry.
template <std::movable Entry, std::invocable<value*> Make>
void apply_slots(std::vector<Entry>& list, slot_span slots, Make make) {
  std::vector<Entry> edited;
  edited.reserve(slots.size());
  for (const slot<value*>& each : slots)
    edited.push_back(each.old ? std::move(list[*each.old]) : make(each.value));
  list = std::move(edited);
}

/// The element type of a value, without its shape, which may change from one iteration or call to the next.
inline pb::ValueInfoProto declaration_like(const value* example) {
  pb::ValueInfoProto declared;
  declared.set_name(example != nullptr && !example->name.empty() ? example->name : "value");
  if (example == nullptr) return declared;
  if (const pb::TypeProto* type = declared_type(*example)) *declared.mutable_type() = *type;
  if (declared.type().has_tensor_type()) declared.mutable_type()->mutable_tensor_type()->clear_shape();
  return declared;
}

inline void edit_results(tables& in, node& op, slot_span slots) {
  apply_slots(op.results, slots, [&](const value* example) {
    value* added = in.add_value(in.value_names.fresh(declaration_like(example).name()), &op);
    if (example != nullptr) added->rarity = example->rarity;
    return added;
  });
  in.touch(op.parent);
}

inline void edit_arguments(tables& in, graph& body, slot_span slots) {
  const std::size_t initializers = body.arguments.size() - body.input_count;
  apply_slots(body.arguments, slots, [&](const value* example) {
    const pb::ValueInfoProto declared = declaration_like(example);
    value* added = in.add_value(in.value_names.fresh(declared.name()), nullptr);
    if (example != nullptr) added->rarity = example->rarity;
    if (body.function != nullptr) {
      added->parameter_of = &body;
    } else {
      added->declared = declared;
    }
    return added;
  });
  body.input_count = body.arguments.size() - initializers;
  in.touch(&body);
}

/// Returns how many were erased. None is if the model has training graphs, since those refer to initializers
/// by name.
template <std::predicate<value*> Unused>
std::size_t erase_initializers(tables& in, graph& body, Unused unused) {
  if (in.model->training_info_size() > 0 || body.proto == nullptr || origin_of(body)->frozen) return 0;
  std::unordered_set<const pb::TensorProto*> gone;
  for (value* stored : std::span{body.arguments}.subspan(body.input_count)) {
    if (!stored->is_annotated && unused(stored)) gone.insert(stored->initializer);
  }
  if (gone.empty()) return 0;
  const auto goes = [&](const value* argument) { return gone.contains(argument->initializer); };
  std::erase_if(body.arguments, goes);
  std::erase_if(body.nominal_inputs, goes);
  erase_messages(*body.proto->mutable_initializer(),
                 [&](const auto& dense) { return gone.contains(&dense); });
  erase_messages(*body.proto->mutable_sparse_initializer(),
                 [&](const auto& sparse) { return gone.contains(&sparse.values()); });
  in.touch(&body);
  return gone.size();
}

/// The values that annotations name stay, and stay last.
inline void edit_outputs(tables& in, graph& body, slot_span slots) {
  const std::size_t yields = body.ports.size();
  const std::vector<value*> annotated(body.outputs.begin() + std::ssize(body.ports), body.outputs.end());
  std::vector<slot<value*>> edit(slots.begin(), slots.end());
  std::erase_if(edit, [&](const slot<value*>& each) { return each.old && *each.old >= yields; });
  apply_slots(body.outputs, edit, mark_yielded);
  apply_slots(body.ports, edit,
              [](const value* output) { return port{.declared = declaration_like(output)}; });
  body.outputs.insert(body.outputs.end(), annotated.begin(), annotated.end());
  in.touch(&body);
}

}  // namespace regraft::detail::onnx_ir
