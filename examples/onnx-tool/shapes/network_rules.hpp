// Shapes for the standard operators of images, signals and attention that ONNX 1.12 lacks or gets wrong.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "onnx-tool/shapes/node.hpp"
#include "onnx-tool/shapes/tensors.hpp"

namespace regraft::onnx_tool::shapes {

/// `shape` has its channels second.
inline numbers pooled(const node& n, numbers shape) {
  const numbers kernel = n.integers("kernel_shape");
  require(shape.size() == kernel.size() + 2);
  const numbers strides = n.integers("strides", numbers(kernel.size(), 1));
  const numbers dilations = n.integers("dilations", numbers(kernel.size(), 1));
  const numbers no_pads(2 * kernel.size(), 0);
  const numbers pads = n.text("auto_pad", "") == "VALID" ? no_pads : n.integers("pads", no_pads);
  for (std::int64_t i = 0; i < std::ssize(kernel); ++i) {
    number& extent = at(shape, i + 2);
    const number step = at(strides, i);
    require(step.get() > 0);
    if (n.text("auto_pad", "").starts_with("SAME")) {
      // With dilation, onnxruntime pads less than the standard does.
      extent = at(dilations, i) == 1 ? divide_up(extent, step) : number{};
      continue;
    }
    const number reach = extent + at(pads, i);
    const number room =
        reach + at(pads, std::ssize(kernel) + i) - (at(dilations, i) * (at(kernel, i) - 1)) - 1;
    if (!room.is_known() || room.get() < 0) {
      extent = {};
    } else if (n.integer("ceil_mode", 0) == 0) {
      extent = (room / step) + 1;
    } else {  // A last window that would start past the input does not count.
      const number last = divide_up(room, step);
      extent = (last * step).get() >= reach.get() ? last : last + 1;
    }
  }
  return shape;
}

inline void pool(node& n) {
  n.result().shape = pooled(n, n.shape(0));
  n.set(1, TensorProto::INT64, n.result().shape);
}

inline void max_unpool(node& n) {
  numbers shape = n.shape(0);
  const numbers kernel = n.integers("kernel_shape");
  const numbers strides = n.integers("strides", numbers(kernel.size(), 1));
  const numbers pads = n.integers("pads", numbers(2 * kernel.size(), 0));
  for (std::int64_t i = 0; i < std::ssize(kernel); ++i) {
    at(shape, i + 2) = ((at(shape, i + 2) - 1) * at(strides, i)) + at(kernel, i) - at(pads, i) -
                       at(pads, std::ssize(kernel) + i);
  }
  n.result().shape = n.has(2) ? n.elements(2) : shape;
}

inline void conv_transpose(node& n) {
  numbers shape = n.shape(0);
  require(shape.size() > 2 && shape.size() == n.rank(1));
  const std::size_t count = shape.size() - 2;
  const numbers strides = n.integers("strides", numbers(count, 1));
  const numbers dilations = n.integers("dilations", numbers(count, 1));
  const numbers pads = n.integers("pads", numbers(2 * count, 0));
  const numbers extra = n.integers("output_padding", numbers(count, 0));
  const numbers wanted = n.integers("output_shape");
  shape[1] = n.extent(1, 1) * n.integer("group", 1);
  for (std::int64_t axis = -static_cast<std::int64_t>(count); axis < 0; ++axis) {
    number& extent = at(shape, axis);
    const number whole = ((extent - 1) * at(strides, axis)) + at(extra, axis) +
                         ((n.extent(1, axis) - 1) * at(dilations, axis)) + 1;
    if (!wanted.empty()) {
      extent = at(wanted, axis);
    } else if (n.text("auto_pad", "").starts_with("SAME")) {
      extent = std::min(whole.get(), (extent * at(strides, axis)).get());  // Padding is never negative.
    } else {
      extent = whole - at(pads, axis) - at(pads, axis - static_cast<std::int64_t>(count));
    }
  }
  n.result().shape = shape;
}

inline float as_float(number extent) { return static_cast<float>(extent.get()); }

inline void resize_to(node& n, const numbers& axes, numbers sizes) {
  numbers shape = n.shape(0);
  require(sizes.size() == axes.size() && !axes.empty());
  if (const std::string_view policy = n.text("keep_aspect_ratio_policy", "stretch"); policy != "stretch") {
    std::vector<float> ratios;
    ratios.reserve(axes.size());
    for (std::size_t i = 0; i < axes.size(); ++i)
      ratios.push_back(as_float(sizes[i]) / as_float(at(shape, axes[i].get())));
    const float ratio = policy == "not_larger" ? std::ranges::min(ratios) : std::ranges::max(ratios);
    for (std::size_t i = 0; i < axes.size(); ++i)
      sizes[i] = truncated(std::round(ratio * as_float(at(shape, axes[i].get()))));
  }
  for (std::size_t i = 0; i < axes.size(); ++i) at(shape, axes[i].get()) = sizes[i];
  n.result().shape = shape;
}

/// Scales multiply in single precision, as in onnxruntime.
inline void resize(node& n) {
  const numbers axes = n.integers("axes", all_axes(n.rank(0)));
  if (n.has(3) && !n.elements(3).empty()) return resize_to(n, axes, n.elements(3));
  numbers scales;
  if (const onnx::AttributeProto* listed = n.attribute("scales")) {
    for (const float each : listed->floats()) scales.push_back(from_real(each));
  } else {
    scales = n.elements(n.name == "Resize" && n.opset >= 11 ? 2 : 1);
  }
  // The standard scales only the region of interest, and onnxruntime the whole input.
  require(scales.size() == axes.size() &&
          n.text("coordinate_transformation_mode", "") != "tf_crop_and_resize");
  numbers shape = n.shape(0);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    number& extent = at(shape, axes[i].get());
    const bool is_known = extent.is_known() && scales[i].is_known();
    extent = is_known ? truncated(as_float(extent) * static_cast<float>(to_real(scales[i]))) : number{};
  }
  n.result().shape = shape;
}

inline void grid_sample(node& n) {
  numbers shape = n.shape(1);
  erase_at(shape, -1);
  insert_at(shape, 1, n.extent(0, 1));
  n.result().shape = shape;
}

inline void affine_grid(node& n) {
  numbers shape = n.elements(1);
  erase_at(shape, 1);
  shape.emplace_back(std::ssize(shape) - 1);
  n.result().shape = shape;
}

inline void col2im(node& n) {
  numbers shape = n.elements(1);
  shape.insert(shape.begin(), {n.extent(0, 0), n.extent(0, 1) / product(n.elements(2))});
  n.result().shape = shape;
}

/// It has an offset for each place of its output.
inline void deform_conv(node& n) {
  numbers shape = n.shape(2);
  at(shape, 1) = n.extent(1, 0);
  n.result().shape = shape;
}

inline void dft(node& n) {
  const std::int64_t axis = n.opset < 20 ? n.integer("axis", 1) : (n.has(2) ? scalar_of(n.in(2)).get() : -2);
  const bool is_onesided = n.integer("onesided", 0) != 0;
  // The standard's inverse of one side gives reals, and onnxruntime's does not.
  require(!is_onesided || n.integer("inverse", 0) == 0);
  numbers shape = n.shape(0);
  number& length = at(shape, axis);
  if (n.has(1)) length = scalar_of(n.in(1));
  if (is_onesided) length = (length / 2) + 1;
  at(shape, -1) = 2;
  n.result().shape = shape;
}

inline void stft(node& n) {
  const number length = n.has(3) ? scalar_of(n.in(3)) : n.extent(2, 0);
  const number frames = ((n.extent(0, 1) - length) / scalar_of(n.in(1))) + 1;
  n.result().shape = {n.extent(0, 0), frames, n.integer("onesided", 1) != 0 ? (length / 2) + 1 : length, 2};
}

/// An input of attention as batch, heads, sequence and head size. One of rank 3 has its heads side by side.
inline numbers by_heads(const node& n, std::size_t input, std::string_view head_count) {
  if (n.rank(input) == 4) return n.shape(input);
  require(n.rank(input) == 3);
  const number heads = n.integer(head_count);
  return {n.extent(input, 0), heads, n.extent(input, 1), n.extent(input, 2) / heads};
}

inline void attention(node& n) {
  const numbers query = by_heads(n, 0, "q_num_heads");
  numbers key = by_heads(n, 1, "kv_num_heads");
  numbers value = by_heads(n, 2, "kv_num_heads");
  n.result().shape = n.rank(0) == 4 ? numbers{query[0], query[1], query[2], value[3]}
                                    : numbers{query[0], query[2], query[1] * value[3]};
  if (n.has(4)) key[2] = value[2] = key[2] + n.extent(4, 2);
  n.set(1, n.in(1).type, key);
  n.set(2, n.in(2).type, value);
  n.set(3, n.in(0).type, numbers{query[0], query[1], query[2], key[2]});
}

inline void linear_attention(node& n) {
  const numbers query = by_heads(n, 0, "q_num_heads");
  const numbers value = by_heads(n, 2, "kv_num_heads");
  n.result().shape = {query[0], query[2], std::max(query[1], value[1]) * value[3]};
  n.set(1, n.in(n.has(3) ? 3 : 0).type, numbers{query[0], value[1], query[3], value[3]});
}

inline void causal_conv(node& n) {
  numbers state = n.shape(0);
  n.result().shape = state;
  at(state, -1) = n.extent(1, -1) - 1;
  n.set(1, n.in(0).type, state);
}

/// The outputs after the first are statistics, with one entry for each slice that is normalised.
inline void layer_normalization(node& n) {
  if (n.name != "LayerNormalization") n.result().type = n.in(1).type;
  numbers shape = n.shape(0);
  n.result().shape = shape;
  for (std::size_t i = position(n.integer("axis", -1), shape.size()); i < shape.size(); ++i) shape[i] = 1;
  for (std::size_t i = 1; i < n.outputs.size(); ++i)
    n.set(i, static_cast<int>(n.integer("stash_type", TensorProto::FLOAT)), shape);
}

inline void quantize(node& n) {
  const auto named = static_cast<int>(n.integer("output_dtype", 0));
  n.set(0, n.has(2) ? n.in(2).type : (named != 0 ? named : TensorProto::UINT8), n.in(0).shape);
}

inline void dequantize(node& n) {
  const auto named = static_cast<int>(n.integer("output_dtype", 0));
  n.set(0, named != 0 ? named : n.in(1).type, n.in(0).shape);
}

}  // namespace regraft::onnx_tool::shapes
