// How facts pass into and out of the subgraphs of If, Loop and Scan.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "onnx-tool/shapes/node.hpp"
#include "onnx-tool/shapes/tensors.hpp"

namespace regraft::onnx_tool::shapes {

/// A wish to go through one of a node's subgraphs.
struct visit {
  const onnx::GraphProto* graph;
  std::vector<facts> arguments{};
};

/// Asks for visits one at a time, so that its caller needs no recursion, and then sets the node's outputs.
///
/// Among the visits to a subgraph is one whose facts hold whenever the subgraph runs.
class subgraph_rule {
 public:
  virtual ~subgraph_rule() = default;
  virtual visit first(const node& n) = 0;
  /// `yielded` are the outputs of the last visit. Without `may_unroll`, a loop's trips are not followed.
  virtual std::optional<visit> next(node& n, std::vector<facts> yielded, bool may_unroll) = 0;

 protected:
  static const onnx::GraphProto* subgraph(const node& n, std::string_view key) {
    require(n.attribute(key) != nullptr);
    return &n.attribute(key)->g();
  }

  static std::vector<facts> inputs(const node& n, std::size_t first, std::size_t last) {
    std::vector<facts> list;
    for (std::size_t i = first; i < last; ++i) list.push_back(n.in(i));
    return list;
  }

  /// Makes `state` hold for `after` too, and says whether it did not before.
  static bool widen(std::vector<facts>& state, std::span<const facts> after) {
    const std::vector<facts> before = state;
    for (std::size_t i = 0; i < state.size(); ++i) state[i] = join(state[i], after[i]);
    return state != before;
  }

  static facts stacked(const facts& slice, std::int64_t axis, number count) {
    facts all = tensor(slice.type, slice.shape);
    if (all.shape) insert_at(*all.shape, axis, count);
    return all;
  }
};

class if_rule final : public subgraph_rule {
 public:
  visit first(const node& n) override { return {subgraph(n, "then_branch")}; }

  std::optional<visit> next(node& n, std::vector<facts> yielded, bool /*may_unroll*/) override {
    require(yielded.size() == n.outputs.size());
    if (!then_) {
      then_ = std::move(yielded);
      return visit{subgraph(n, "else_branch")};
    }
    const number condition = scalar_of(n.in(0));
    if (!condition.is_known()) widen(*then_, yielded);
    n.outputs = condition == 0 ? yielded : *then_;
    return std::nullopt;
  }

 private:
  std::optional<std::vector<facts>> then_;
};

/// Finds what holds on every trip. If that leaves a size open, it follows the trips one by one.
class loop_rule final : public subgraph_rule {
 public:
  visit first(const node& n) override {
    require(n.inputs.size() >= 2 && n.inputs.size() - 2 <= n.outputs.size());
    state_ = inputs(n, 2, n.inputs.size());
    limit_ = n.has(0) ? scalar_of(n.in(0)) : INT64_MAX;
    starts_ = n.has(1) ? scalar_of(n.in(1)) : 1;
    const onnx::GraphProto& body = *subgraph(n, "body");
    require(body.input_size() >= 2);
    counter_shape_ = single_shape(body.input(0)).value_or(numbers{});
    condition_shape_ = single_shape(body.input(1));
    if (!condition_shape_) condition_shape_ = n.has(1) ? n.in(1).shape : numbers{};
    return trip(n, {});
  }

  std::optional<visit> next(node& n, std::vector<facts> yielded, bool may_unroll) override {
    require(yielded.size() == n.outputs.size() + 1);
    number goes_on = scalar_of(yielded.front());
    // With no condition as input, the standard ignores the body's, and onnxruntime does not.
    if (!n.has(1) && goes_on == 0) goes_on = {};
    const bool reshapes_condition = condition_shape_ && condition_shape_ != yielded.front().shape;
    if (reshapes_condition) condition_shape_.reset();
    yielded.erase(yielded.begin());
    if (trips_ > 0) return after_one_trip(n, std::move(yielded), goes_on, may_unroll);
    if (widen(state_, yielded) || reshapes_condition) return trip(n, {});
    const bool is_skipped = starts_ == 0 || (limit_.is_known() && limit_.get() <= 0);
    const bool runs = !is_skipped && starts_.is_known() && limit_.is_known();
    if (!runs) {
      std::ranges::copy(is_skipped ? inputs(n, 2, n.inputs.size()) : state_, yielded.begin());
      keep_declared_slices(n, yielded);
    }
    set_outputs(n, yielded, is_skipped ? 0 : (runs && goes_on == 1 && n.has(0) ? limit_ : number{}));
    const auto has_size = [](const facts& each) { return bytes_of(each).has_value(); };
    if (!runs || !may_unroll || std::ranges::all_of(n.outputs, has_size)) return std::nullopt;
    state_ = inputs(n, 2, n.inputs.size());
    return trip(n, trips_++);
  }

 private:
  static constexpr std::int64_t most_trips = 4096;

  /// The counter and the condition are scalars, or lists of one if the body says so.
  static std::optional<numbers> single_shape(const onnx::ValueInfoProto& argument) {
    const std::optional<numbers> declared = facts_of(argument.type()).shape;
    return declared ? std::optional{numbers(declared->empty() ? 0 : 1, 1)} : std::nullopt;
  }

  /// After no trip, onnxruntime makes the slices of a scan output empty, unless their extents are fixed.
  void keep_declared_slices(const node& n, std::vector<facts>& yielded) const {
    for (std::size_t i = state_.size(); i < yielded.size(); ++i) {
      if (!yielded[i].shape) continue;
      const auto declared = facts_of(subgraph(n, "body")->output(static_cast<int>(i + 1)).type()).shape;
      const numbers fixed = declared.value_or(numbers(yielded[i].shape->size()));
      yielded[i] = join(yielded[i], tensor(yielded[i].type, fixed));
    }
  }

  [[nodiscard]] visit trip(const node& n, number counter) const {
    visit wish{subgraph(n, "body")};
    wish.arguments = {tensor(TensorProto::INT64, counter_shape_, numbers{counter}),
                      tensor(TensorProto::BOOL, condition_shape_, numbers{1})};
    wish.arguments.insert(wish.arguments.end(), state_.begin(), state_.end());
    return wish;
  }

  std::optional<visit> after_one_trip(node& n, std::vector<facts> yielded, number goes_on, bool may_unroll) {
    std::copy_n(yielded.begin(), state_.size(), state_.begin());
    if (trips_ == 1) seen_ = yielded;
    widen(seen_, yielded);
    if (limit_ == trips_ || goes_on == 0) {
      std::ranges::copy(state_, seen_.begin());
      set_outputs(n, seen_, trips_);
      return std::nullopt;
    }
    if (!goes_on.is_known() || !may_unroll || trips_ == most_trips) return std::nullopt;
    return trip(n, trips_++);
  }

  /// `last` holds the carried values, and then a slice of each scan output.
  void set_outputs(node& n, const std::vector<facts>& last, number count) const {
    for (std::size_t i = 0; i < last.size(); ++i)
      n.outputs[i] = i < state_.size() ? last[i] : stacked(last[i], 0, count);
  }

  std::vector<facts> state_;
  /// What has held on each trip that was followed.
  std::vector<facts> seen_;
  numbers counter_shape_;
  std::optional<numbers> condition_shape_;
  number limit_;
  number starts_;
  std::int64_t trips_ = 0;
};

/// From opset 9.
class scan_rule final : public subgraph_rule {
 public:
  visit first(const node& n) override {
    const std::int64_t scanned = n.integer("num_scan_inputs");
    require(n.opset >= 9 && 0 < scanned && scanned <= std::ssize(n.inputs));
    const std::size_t carried = n.inputs.size() - static_cast<std::size_t>(scanned);
    require(carried <= n.outputs.size());
    state_ = inputs(n, 0, carried);
    slices_ = inputs(n, carried, n.inputs.size());
    const numbers axes = n.integers("scan_input_axes", numbers(slices_.size(), 0));
    for (std::int64_t i = 0; facts& slice : slices_) {
      const std::int64_t axis = at(axes, i++).get();
      slice.elements.reset();
      if (!slice.shape) continue;
      if (!length_.is_known()) length_ = at(*slice.shape, axis);
      erase_at(*slice.shape, axis);
    }
    return step(n);
  }

  std::optional<visit> next(node& n, std::vector<facts> yielded, bool /*may_unroll*/) override {
    require(yielded.size() == n.outputs.size());
    if (widen(state_, yielded)) return step(n);
    std::ranges::copy(state_, n.outputs.begin());
    const numbers axes = n.integers("scan_output_axes", numbers(yielded.size(), 0));
    for (std::size_t i = state_.size(); i < yielded.size(); ++i)
      n.outputs[i] =
          stacked(yielded[i], at(axes, static_cast<std::int64_t>(i - state_.size())).get(), length_);
    return std::nullopt;
  }

 private:
  [[nodiscard]] visit step(const node& n) const {
    visit wish{subgraph(n, "body"), state_};
    wish.arguments.insert(wish.arguments.end(), slices_.begin(), slices_.end());
    return wish;
  }

  std::vector<facts> state_;
  std::vector<facts> slices_;
  number length_;
};

/// Null for any other standard operator.
inline std::unique_ptr<subgraph_rule> subgraph_rule_of(std::string_view name) {
  if (name == "If") return std::make_unique<if_rule>();
  if (name == "Loop") return std::make_unique<loop_rule>();
  if (name == "Scan") return std::make_unique<scan_rule>();
  return nullptr;
}

}  // namespace regraft::onnx_tool::shapes
