// Follows the tensors in sequences whose lengths are certain.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "onnx-tool/shapes/folding.hpp"
#include "onnx-tool/shapes/library_rules.hpp"
#include "onnx-tool/shapes/node.hpp"

namespace regraft::onnx_tool::shapes {

inline std::vector<tensor_facts> items_of(const node& n) {
  require(n.in(0).items.has_value());
  return *n.in(0).items;
}

/// Only single elements are kept, which is how exporters gather a shape.
inline void set_items(node& n, std::vector<tensor_facts> items) {
  require(std::ssize(items) <= most_elements);
  for (tensor_facts& item : items) {
    forget_nonsense(item);
    if (item.elements && item.elements->size() > 1) item.elements.reset();
  }
  n.result() = {{}, std::move(items)};
}

inline void construct_sequence(node& n) {
  std::vector<tensor_facts> items;
  items.reserve(n.inputs.size());
  for (std::size_t i = 0; i < n.inputs.size(); ++i) items.push_back(n.in(i));
  set_items(n, items);
}

inline void insert_item(node& n) {
  std::vector<tensor_facts> items = items_of(n);
  const std::int64_t count = std::ssize(items);
  const std::int64_t index = n.has(2) ? scalar_of(n.in(2)).get() : count;
  require(-count <= index && index <= count);
  items.insert(items.begin() + (index < 0 ? index + count : index), n.in(1));
  set_items(n, items);
}

inline void erase_item(node& n) {
  std::vector<tensor_facts> items = items_of(n);
  const std::size_t index = position(n.has(1) ? scalar_of(n.in(1)).get() : -1, items.size());
  items.erase(items.begin() + static_cast<std::ptrdiff_t>(index));
  set_items(n, items);
}

inline void item_at(node& n) {
  require(n.in(0).items && !n.in(0).items->empty());
  const std::vector<tensor_facts>& items = *n.in(0).items;
  const number index = scalar_of(n.in(1));
  tensor_facts found = items[index.is_known() ? position(index.get(), items.size()) : 0];
  for (std::size_t i = 0; !index.is_known() && i < items.size(); ++i) found = join(found, items[i]);
  n.result() = {found};
}

inline void sequence_length(node& n) {
  n.set(0, TensorProto::INT64, numbers{});
  n.result().elements = {std::ssize(items_of(n))};
}

inline void split_to_sequence(node& n) {
  const std::int64_t axis = n.integer("axis", 0);
  numbers parts;
  if (n.has(1) && n.rank(1) > 0) {
    parts = n.elements(1);
  } else {
    const std::int64_t chunk = n.has(1) ? scalar_of(n.in(1)).get() : 1;
    require(chunk > 0 && n.extent(0, axis).get() / chunk <= most_elements);
    for (std::int64_t rest = n.extent(0, axis).get(); rest > 0; rest -= chunk)
      parts.emplace_back(std::min(rest, chunk));
  }
  // The standard ignores `keepdims` here, and onnxruntime does not.
  const bool keeps = n.integer("keepdims", 1) != 0;
  require(keeps || !n.has(1) || n.rank(1) > 0);
  std::vector<tensor_facts> items;
  for (const number part : parts) {
    numbers shape = n.shape(0);
    at(shape, axis) = part;
    if (!keeps && !n.has(1)) erase_at(shape, axis);
    items.push_back({n.in(0).type, shape});
  }
  set_items(n, items);
}

inline void concat_from_sequence(node& n) {
  std::vector<facts> parts;
  for (const tensor_facts& item : items_of(n)) {
    require(item.shape.has_value());
    facts& part = parts.emplace_back(facts{item});
    if (n.integer("new_axis", 0) != 0) insert_at(*part.shape, n.integer("axis"), 1);
  }
  node whole = n.as("Concat");
  for (const facts& part : parts) whole.inputs.push_back(&part);
  apply_library_rule(whole, {}, true);
  n.result() = whole.result();  // In case folding gives up.
  fold(whole);
  n.result() = whole.result();
}

}  // namespace regraft::onnx_tool::shapes
