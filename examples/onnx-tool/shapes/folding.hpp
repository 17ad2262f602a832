// Computes the elements of small tensors, since exporters build shapes with ordinary operators.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "onnx-tool/shapes/arithmetic.hpp"
#include "onnx-tool/shapes/layout_rules.hpp"
#include "onnx-tool/shapes/node.hpp"
#include "onnx-tool/shapes/tensors.hpp"

namespace regraft::onnx_tool::shapes {

/// Sets each element of a result, whose shape is whole and small, from its index.
template <std::invocable<const numbers&> Element>
void fill(facts& result, Element element) {
  const numbers& shape = *result.shape;
  numbers elements;
  numbers index(shape.size(), 0);
  for (std::int64_t left = product(shape).get(); left > 0; --left) {
    elements.push_back(element(index));
    for (std::size_t axis = shape.size(); axis-- > 0;) {
      index[axis] = index[axis] + 1;
      if (index[axis] != shape[axis]) break;
      index[axis] = 0;
    }
  }
  result.elements = std::move(elements);
}

/// The last entries of `index` count, and each wraps around. That broadcasts and tiles.
inline number element_at(const facts& source, const numbers& index) {
  if (!source.elements || source.elements->empty()) return {};
  std::int64_t offset = 0;
  for (std::int64_t axis = -std::ssize(*source.shape); axis < 0; ++axis) {
    const std::int64_t extent = at(*source.shape, axis).get();
    offset = (offset * extent) + (at(index, axis).get() % extent);
  }
  return at(*source.elements, offset);
}

/// An index that an operator was given, counted from the front.
inline number checked(number index, number extent) {
  return static_cast<std::int64_t>(position(index.get(), static_cast<std::size_t>(extent.get())));
}

inline void fold_copy(node& n) { n.result().elements = n.in(0).elements; }

inline void fold_repeat(node& n) {
  fill(n.result(), [&](const numbers& index) { return element_at(n.in(0), index); });
}

inline void fold_constant_of_shape(node& n) {
  const onnx::AttributeProto* given = n.attribute("value");
  const number value = given != nullptr ? scalar_of(facts_of(given->t())) : from_real(0);
  fill(n.result(), [&](const numbers& /*index*/) { return value; });
}

inline void fold_range(node& n) {
  require(!is_real(n.result().type));
  fill(n.result(),
       [&](const numbers& index) { return scalar_of(n.in(0)) + (at(index, 0) * scalar_of(n.in(2))); });
}

inline void fold_gather(node& n) {
  const auto axis = static_cast<std::ptrdiff_t>(position(n.integer("axis", 0), n.rank(0)));
  fill(n.result(), [&](numbers index) {
    const auto first = index.begin() + axis;
    const auto last = first + std::ssize(n.shape(1));
    const number chosen = element_at(n.in(1), numbers(first, last));
    index.insert(index.erase(first, last), checked(chosen, n.extent(0, axis)));
    return element_at(n.in(0), index);
  });
}

inline void fold_gather_elements(node& n) {
  const std::int64_t axis = n.integer("axis", 0);
  fill(n.result(), [&](numbers index) {
    at(index, axis) = checked(element_at(n.in(1), index), n.extent(0, axis));
    return element_at(n.in(0), index);
  });
}

/// Of a list.
inline void fold_scatter(node& n) {
  require(n.rank(0) == 1 && n.text("reduction", "none") == "none");
  numbers list = n.elements(0);
  const numbers places = n.elements(1);
  const numbers updates = n.elements(2);
  for (std::int64_t i = 0; i < std::ssize(places); ++i) at(list, at(places, i).get()) = at(updates, i);
  n.result().elements = list;
}

inline void fold_slice(node& n) {
  const std::vector<stride> strides = strides_of_slice(n);
  fill(n.result(), [&](numbers index) {
    for (std::size_t i = 0; i < index.size(); ++i) index[i] = strides[i].first + (index[i] * strides[i].step);
    return element_at(n.in(0), index);
  });
}

inline void fold_concat(node& n) {
  const std::int64_t axis = n.integer("axis", 1);
  fill(n.result(), [&](numbers index) {
    std::size_t part = 0;
    for (number& along = at(index, axis); along.get() >= n.extent(part, axis).get(); ++part)
      along = along - n.extent(part, axis);
    return element_at(n.in(part), index);
  });
}

inline void fold_split(node& n) {
  const std::int64_t axis = n.integer("axis", 0);
  number start = 0;
  for (facts& part : n.outputs) {
    require(is_small(part) && n.in(0).elements);
    fill(part, [&](numbers index) {
      at(index, axis) = at(index, axis) + start;
      return element_at(n.in(0), index);
    });
    start = start + at(*part.shape, axis);
  }
}

inline void fold_transpose(node& n) {
  numbers reversed = all_axes(n.rank(0));
  std::ranges::reverse(reversed);
  const numbers order = n.integers("perm", reversed);
  fill(n.result(), [&](const numbers& index) {
    numbers source(index.size());
    for (std::int64_t i = 0; i < std::ssize(index); ++i) at(source, at(order, i).get()) = at(index, i);
    return element_at(n.in(0), source);
  });
}

inline void fold_pad(node& n) {
  require(n.rank(0) == 1 && n.opset >= 11 && n.text("mode", "constant") == "constant");
  fill(n.result(), [&](const numbers& index) {
    const std::int64_t source = (at(index, 0) - at(n.elements(1), 0)).get();
    if (0 <= source && source < n.extent(0, 0).get()) return element_at(n.in(0), {source});
    return n.has(2) ? scalar_of(n.in(2)) : 0;
  });
}

inline void fold_where(node& n) {
  fill(n.result(), [&](const numbers& index) {
    const number condition = element_at(n.in(0), index);
    return condition.is_known() ? element_at(n.in(condition != 0 ? 1 : 2), index) : number{};
  });
}

inline void fold_cast(node& n) {
  fill(n.result(),
       [&](const numbers& index) { return cast(element_at(n.in(0), index), n.in(0).type, n.result().type); });
}

inline void fold_unary(node& n) {
  fill(n.result(),
       [&](const numbers& index) { return unary(n.name, n.in(0).type, element_at(n.in(0), index)); });
}

/// From left to right, over any number of inputs. Before opset 7, broadcasting had other rules.
inline void fold_binary(node& n) {
  require(n.opset >= 7);
  const int type = n.in(0).type;
  const std::string_view name = n.name == "Mod" && n.integer("fmod", 0) != 0 ? "FMod" : n.name;
  fill(n.result(), [&](const numbers& index) {
    number value = element_at(n.in(0), index);
    for (std::size_t i = 1; i < n.inputs.size(); ++i) {
      const number other = element_at(n.in(i), index);
      // Only an exponent may be of another type. An integer's must be whole.
      const number converted = cast(other, n.in(i).type, type);
      value = cast(converted, type, n.in(i).type) == other ? binary(name, type, value, converted) : number{};
    }
    return value;
  });
}

inline void fold_clip(node& n) {
  require(n.opset >= 11);
  fill(n.result(), [&](const numbers& index) {
    number value = element_at(n.in(0), index);
    if (n.has(1)) value = binary("Max", n.in(0).type, value, scalar_of(n.in(1)));
    return n.has(2) ? binary("Min", n.in(0).type, value, scalar_of(n.in(2))) : value;
  });
}

/// To a single element. A runtime may add or multiply reals in any order, so those are left.
inline void fold_reduce(node& n) {
  const std::string_view step =
      n.name == "ReduceProd" ? "Mul" : n.name.substr(std::string_view{"Reduce"}.size());
  require(product(*n.result().shape) == 1 && (!is_real(n.in(0).type) || step == "Min" || step == "Max"));
  const numbers elements = n.elements(0);
  number value = elements.empty() && step == "Mul" ? 1 : at(elements, 0);
  for (std::size_t i = 1; i < elements.size(); ++i) value = binary(step, n.in(0).type, value, elements[i]);
  n.result().elements = {value};
}

inline void fold_cumulative_sum(node& n) {
  require(n.rank(0) == 1 && !is_real(n.in(0).type) && n.integer("exclusive", 0) == 0 &&
          n.integer("reverse", 0) == 0);
  number sum = 0;
  fill(n.result(), [&](const numbers& index) {
    return sum = binary("Add", n.in(0).type, sum, element_at(n.in(0), index));
  });
}

/// The node is a standard one, and its outputs have their shapes.
inline void fold(node& n) {
  static const rule_table rules{
      {{"Flatten", "Reshape", "Squeeze", "Unsqueeze"}, fold_copy},
      {{"Expand", "Tile"}, fold_repeat},
      {{"ConstantOfShape"}, fold_constant_of_shape},
      {{"Range"}, fold_range},
      {{"Gather"}, fold_gather},
      {{"GatherElements"}, fold_gather_elements},
      {{"ScatterElements", "ScatterND"}, fold_scatter},
      {{"Slice"}, fold_slice},
      {{"Concat"}, fold_concat},
      {{"Split"}, fold_split},
      {{"Transpose"}, fold_transpose},
      {{"Pad"}, fold_pad},
      {{"Where"}, fold_where},
      {{"Cast", "CastLike"}, fold_cast},
      {{"Abs", "Ceil", "Floor", "Neg", "Not", "Reciprocal", "Relu", "Round", "Sign", "Sqrt"}, fold_unary},
      {{"Add", "And", "Div", "Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual", "Max", "Min", "Mod",
        "Mul", "Or", "Pow", "Sub", "Sum", "Xor"},
       fold_binary},
      {{"Clip"}, fold_clip},
      {{"ReduceMax", "ReduceMin", "ReduceProd", "ReduceSum"}, fold_reduce},
      {{"CumSum"}, fold_cumulative_sum}};
  const rule apply = rules.find(n.name);
  const auto has_elements = [](const facts* input) { return input != nullptr && input->elements; };
  if (apply == nullptr || std::ranges::none_of(n.inputs, has_elements)) return;
  for (facts& output : n.outputs) forget_nonsense(output);
  if (!is_small(n.result()) || !is_followed(n.result().type)) return;
  apply(n);
  for (facts& output : n.outputs) {
    if (output.elements && !output.elements->empty() &&
        std::ranges::none_of(*output.elements, &number::is_known))
      output.elements.reset();
  }
}

}  // namespace regraft::onnx_tool::shapes
