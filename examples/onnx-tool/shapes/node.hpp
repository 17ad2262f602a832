// A node as a shape rule sees it: facts about its inputs, its attributes, and room for its outputs.
#pragma once

#include <onnx/onnx_pb.h>

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "onnx-tool/shapes/facts.hpp"

namespace regraft::onnx_tool::shapes {

using attribute_map = std::map<std::string_view, const onnx::AttributeProto*>;

/// A member that is asked for what is not there throws `not_known`.
struct node {
  /// Without its domain.
  std::string_view name;
  /// The version of its domain.
  std::int64_t opset = 0;
  /// Null where absent.
  std::vector<const facts*> inputs{};
  /// References to the attributes of a call are resolved.
  attribute_map attributes{};
  std::vector<facts> outputs{};

  [[nodiscard]] bool has(std::size_t input) const {
    return input < inputs.size() && inputs[input] != nullptr;
  }

  [[nodiscard]] const facts& in(std::size_t input) const {
    require(has(input));
    return *inputs[input];
  }

  [[nodiscard]] const numbers& shape(std::size_t input) const {
    require(in(input).shape.has_value());
    return *in(input).shape;
  }

  [[nodiscard]] std::size_t rank(std::size_t input) const { return shape(input).size(); }
  [[nodiscard]] number extent(std::size_t input, std::int64_t axis) const { return at(shape(input), axis); }

  /// At least their number must be known.
  [[nodiscard]] numbers elements(std::size_t input) const {
    if (in(input).elements) return *in(input).elements;
    require(is_small(in(input)));
    return numbers(static_cast<std::size_t>(product(shape(input)).get()));
  }

  [[nodiscard]] const onnx::AttributeProto* attribute(std::string_view key) const {
    const auto found = attributes.find(key);
    return found != attributes.end() ? found->second : nullptr;
  }

  [[nodiscard]] std::int64_t integer(std::string_view key, number fallback = {}) const {
    return attribute(key) != nullptr ? attribute(key)->i() : fallback.get();
  }

  [[nodiscard]] std::string_view text(std::string_view key, std::string_view fallback) const {
    return attribute(key) != nullptr ? attribute(key)->s() : fallback;
  }

  [[nodiscard]] numbers integers(std::string_view key, const numbers& fallback = {}) const {
    const onnx::AttributeProto* found = attribute(key);
    return found != nullptr ? numbers(found->ints().begin(), found->ints().end()) : fallback;
  }

  /// A list that is an attribute in early opsets, and an input in later ones.
  [[nodiscard]] numbers list(std::string_view key, std::size_t input, const numbers& fallback = {}) const {
    return has(input) ? elements(input) : integers(key, fallback);
  }

  facts& result() {
    require(!outputs.empty());
    return outputs.front();
  }

  /// Does nothing if the node leaves that output out.
  void set(std::size_t output, int type, std::optional<numbers> extents) {
    if (output < outputs.size()) outputs[output] = tensor(type, std::move(extents));
  }

  /// A node of a standard operator with the same attributes, one output, and no inputs yet.
  [[nodiscard]] node as(std::string_view other) const {
    constexpr std::int64_t newest_of_every_library = 17;
    return {other, newest_of_every_library, {}, attributes, std::vector<facts>(1)};
  }
};

using rule = void (*)(node&);

/// Rules by the names of their operators.
class rule_table {
 public:
  struct row {
    std::initializer_list<std::string_view> names;
    rule apply;
  };

  rule_table(std::initializer_list<row> rows) {
    for (const row& each : rows) {
      for (const std::string_view name : each.names) rules_[name] = each.apply;
    }
  }

  [[nodiscard]] rule find(std::string_view name) const {
    const auto found = rules_.find(name);
    return found != rules_.end() ? found->second : nullptr;
  }

 private:
  std::unordered_map<std::string_view, rule> rules_;
};

/// 0, 1, and so on.
inline numbers all_axes(std::size_t rank) {
  numbers axes;
  while (axes.size() < rank) axes.emplace_back(std::ssize(axes));
  return axes;
}

/// NumPy's rule.
inline numbers broadcast(numbers a, numbers b) {
  if (a.size() < b.size()) a.swap(b);
  for (std::int64_t axis = -std::ssize(b); axis < 0; ++axis) {
    number& extent = at(a, axis);
    const number other = at(b, axis);
    if (extent == 1 || (!extent.is_known() && other != 1)) extent = other;
    require(other == extent || other == 1 || !other.is_known());
  }
  return a;
}

}  // namespace regraft::onnx_tool::shapes
