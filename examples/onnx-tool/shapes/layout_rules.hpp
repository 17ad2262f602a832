// Shapes for the standard operators that rearrange, cut or reduce a tensor.
//
// ONNX 1.12 lacks these rules, or gives up on them too early, or later opsets changed them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "onnx-tool/shapes/arithmetic.hpp"
#include "onnx-tool/shapes/node.hpp"
#include "onnx-tool/shapes/tensors.hpp"

namespace regraft::onnx_tool::shapes {

inline void reshape(node& n) {
  numbers target = n.list("shape", 1);
  const numbers given = n.in(0).shape.value_or(numbers(target.size()));
  for (std::int64_t axis = 0; axis < std::ssize(target); ++axis) {
    if (at(target, axis) == 0 && n.integer("allowzero", 0) == 0) at(target, axis) = at(given, axis);
  }
  const number count = n.in(0).shape ? product(given) : number{};
  // Whether an unknown extent is -1 or not, it is what the others leave.
  std::ranges::replace(target, number{-1}, number{});
  if (const auto open = std::ranges::find(target, number{}); open != target.end()) {
    *open = 1;
    *open = count / product(target);
  }
  require(!count.is_known() || !all_known(target) || product(target) == count);
  n.result().shape = target;
}

/// Takes the marked axes out.
inline numbers without(const numbers& shape, const std::vector<bool>& marked) {
  numbers rest;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (!marked[i]) rest.push_back(shape[i]);
  }
  return rest;
}

inline std::vector<bool> mark_axes(const numbers& axes, std::size_t rank) {
  std::vector<bool> marked(rank);
  for (const number axis : axes) marked[position(axis.get(), rank)] = true;
  return marked;
}

inline void squeeze(node& n) {
  const numbers axes = n.list("axes", 1);
  std::vector<bool> marked = mark_axes(axes, n.rank(0));
  for (std::size_t i = 0; axes.empty() && i < marked.size(); ++i) marked[i] = n.shape(0)[i].get() == 1;
  n.result().shape = without(n.shape(0), marked);
}

inline void reduce_along(node& n, const numbers& axes) {
  const bool keeps = n.integer("keepdims", 1) != 0;
  const bool may_do_nothing = n.integer("noop_with_empty_axes", 0) != 0;
  // On an empty tensor, onnxruntime ignores negative axes and `noop_with_empty_axes`.
  if (is_empty(n.in(0))) require(axes.empty() ? !may_do_nothing : std::ranges::min(axes).get() >= 0);
  if (axes.empty() && !may_do_nothing) {
    n.result().shape = numbers(keeps ? n.rank(0) : 0, 1);
    return;
  }
  numbers shape = n.shape(0);
  for (const number axis : axes) at(shape, axis.get()) = 1;
  n.result().shape = keeps ? shape : without(shape, mark_axes(axes, shape.size()));
}

inline void reduce(node& n) { reduce_along(n, n.list("axes", 1)); }

inline void reduce_to_index(node& n) {
  n.result().type = TensorProto::INT64;
  reduce_along(n, {n.integer("axis", 0)});
}

/// Along one axis.
struct stride {
  number first = 0;
  number step = 1;
  number count;
};

inline stride cut(number extent, number start, number end, number step) {
  if (!all_known(numbers{extent, start, end, step}) || step == 0) return {};
  const std::int64_t size = extent.get();
  if (size == 0) return {.count = 0};
  const std::int64_t back = step.get() < 0 ? 1 : 0;
  const auto from_front = [&](number index) { return index.get() < 0 ? index.get() + size : index.get(); };
  const std::int64_t first = std::clamp<std::int64_t>(from_front(start), 0, size - back);
  const std::int64_t last = std::clamp<std::int64_t>(from_front(end), -back, size - back);
  // Going backwards, onnxruntime takes the largest integer for "to the front", and the standard does not.
  if (back == 1 && (end == INT64_MAX || end == INT32_MAX)) return {};
  const std::int64_t span = back == 1 ? first - last : last - first;
  return {first, step, span <= 0 ? 0 : 1 + std::abs((span - 1) / step.get())};
}

/// For each axis of a Slice's input.
inline std::vector<stride> strides_of_slice(const node& n) {
  const numbers starts = n.list("starts", 1);
  const numbers ends = n.list("ends", 2);
  const numbers axes = n.list("axes", 3, all_axes(starts.size()));
  const numbers steps = n.list("steps", 4, numbers(starts.size(), 1));
  std::vector<stride> strides;
  for (const number extent : n.shape(0)) strides.push_back({.count = extent});
  for (std::int64_t i = 0; i < std::ssize(starts); ++i) {
    const std::size_t axis = position(at(axes, i).get(), strides.size());
    strides[axis] = cut(n.shape(0)[axis], at(starts, i), at(ends, i), at(steps, i));
  }
  return strides;
}

inline void slice(node& n) {
  numbers shape;
  for (const stride& each : strides_of_slice(n)) shape.push_back(each.count);
  n.result().shape = shape;
}

inline void split(node& n) {
  const std::int64_t axis = n.integer("axis", 0);
  numbers shape = n.shape(0);
  const std::int64_t count = std::ssize(n.outputs);
  const number chunk = divide_up(at(shape, axis), count);
  numbers even(n.outputs.size(), chunk);
  at(even, -1) = at(shape, axis) - (chunk * (count - 1));
  numbers parts = n.list("split", 1);
  if (parts.empty()) parts = even;
  require(parts.size() == n.outputs.size());
  for (std::size_t i = 0; i < parts.size(); ++i) {
    at(shape, axis) = parts[i];
    n.set(i, n.in(0).type, shape);
  }
}

inline void pad(node& n) {
  numbers shape = n.shape(0);
  const numbers pads = n.list(n.attribute("paddings") != nullptr ? "paddings" : "pads", 1);
  const numbers axes = n.list("axes", 3, all_axes(shape.size()));
  require(pads.size() == 2 * axes.size());
  for (std::size_t i = 0; i < axes.size(); ++i) {
    number& extent = at(shape, axes[i].get());
    extent = extent + pads[i] + pads[axes.size() + i];
  }
  n.result().shape = shape;
}

inline void center_crop_pad(node& n) {
  numbers shape = n.shape(0);
  const numbers axes = n.integers("axes", all_axes(shape.size()));
  for (std::int64_t i = 0; i < std::ssize(axes); ++i) at(shape, at(axes, i).get()) = at(n.elements(1), i);
  n.result().shape = shape;
}

inline void one_hot(node& n) {
  n.result().type = n.in(2).type;
  numbers shape = n.shape(0);
  const number depth = scalar_of(n.in(1));
  insert_at(shape, n.integer("axis", -1),
            is_real(n.in(1).type) && depth.is_known() ? truncated(to_real(depth)) : depth);
  n.result().shape = shape;
}

inline void range(node& n) {
  n.result().shape = numbers(1);
  const number start = scalar_of(n.in(0));
  const number limit = scalar_of(n.in(1));
  const number step = n.has(2) ? scalar_of(n.in(2)) : number{};
  number count;
  if (is_real(n.in(0).type)) {
    double span = to_real(limit) - to_real(start);
    if (n.in(0).type == TensorProto::FLOAT) span = static_cast<float>(span);
    count = truncated(std::ceil(span / to_real(step)));
  } else {
    require(fits_double(fitted(limit - start, n.in(0).type)));
    count = step.get() > 0 ? divide_up(limit - start, step) : divide_up(start - limit, 0 - step);
  }
  n.result().shape = {std::max<std::int64_t>(count.get(), 0)};
}

/// The extent of each label of an Einsum's inputs, and under '.' the shapes that an ellipsis stands for.
inline std::map<char, numbers> einsum_labels(const node& n, std::string_view terms) {
  std::map<char, numbers> labels;
  for (std::size_t input = 0; input < n.inputs.size(); ++input) {
    const std::string_view term = terms.substr(0, terms.find(','));
    terms.remove_prefix(std::min(term.size() + 1, terms.size()));
    const numbers& shape = n.shape(input);
    const std::ptrdiff_t spare = std::ssize(shape) - std::ssize(term);
    const auto ellipses = std::ranges::count(term, '.');
    require(ellipses == 1 ? spare >= -1 : ellipses == 0 && spare == 0);
    auto next = shape.begin();
    for (const char label : term) {
      const auto first = std::exchange(next, next + (label == '.' ? spare + 1 : 1));
      labels[label] = broadcast(labels[label], numbers(first, next));
    }
  }
  return labels;
}

inline void einsum(node& n) {
  std::string equation{n.text("equation", "")};
  std::erase(equation, ' ');
  for (std::size_t dots = 0; (dots = equation.find("...", dots)) != std::string::npos;)
    equation.erase(dots, 2);
  const std::size_t arrow = equation.find("->");
  const std::string terms = equation.substr(0, arrow);
  std::map<char, numbers> labels = einsum_labels(n, terms);
  std::string output = arrow != std::string::npos ? equation.substr(arrow + 2) : "";
  for (const auto& each : labels) {
    if (arrow == std::string::npos && (each.first == '.' || std::ranges::count(terms, each.first) == 1))
      output += each.first;
  }
  numbers shape;
  for (const char label : output) shape.insert(shape.end(), labels[label].begin(), labels[label].end());
  n.result().shape = shape;
}

}  // namespace regraft::onnx_tool::shapes
