// Finds the names of dynamic dimensions by trying several extents for them.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "onnx-tool/shapes/tensors.hpp"
#include "onnx-tool/value_sizes.hpp"

namespace regraft::onnx_tool {
namespace {

using ir = onnx_adapter;
using shapes::numbers;

/// The facts of a model when each named dimension of its inputs has one extent.
struct trial {
  std::map<std::int64_t, std::string> names;
  dimension_values bound;
  fact_table known;

  [[nodiscard]] const numbers* shape_of(ir::value value) const {
    const auto found = known.find(value);
    return found != known.end() && found->second.shape ? &*found->second.shape : nullptr;
  }
};

class type_inference {
 public:
  type_inference(const ir& adapter, const onnx::ModelProto& model, const dimension_values& bound)
      : graph_(adapter.main_graph()) {
    std::vector<std::string> open;
    dimension_values observed = bound;
    observed.observe([&](std::string_view name) {
      if (!name.empty() && !bound.find(name) && std::ranges::count(open, name) == 0) open.emplace_back(name);
    });
    known_ = infer_facts(adapter, model, observed);
    if (open.empty()) return;
    // The first two trials order the names both ways, which tells one from a minimum or a maximum. The others
    // show a limit that clips it, and a rank that depends on an extent of 1.
    for (const auto& [first, step] : {std::pair{7, 4}, {16, 6}, {1 << 20, 1}, {1, 0}}) {
      trial& next = trials_.emplace_back(trial{{}, bound, {}});
      for (std::int64_t extent = first; const std::string& name : open) {
        next.bound.bind(name, static_cast<std::uint64_t>(extent));
        next.names[std::exchange(extent, extent + step)] = name;
      }
      next.known = infer_facts(adapter, model, next.bound);
      std::ranges::reverse(open);
    }
  }

  type_table run() && {
    for (const ir::value argument : ir::arguments(graph_)) add(argument, type_of(argument));
    for (const ir::op op : ir::ops(graph_)) {
      for (std::size_t i = 0; i < ir::results(op).size(); ++i) add(ir::results(op)[i], type_of(op, i));
    }
    return std::move(types_);
  }

 private:
  static bool is_other_than_tensor(const onnx::TypeProto* type) {
    return type != nullptr && !type->has_tensor_type() &&
           type->value_case() != onnx::TypeProto::VALUE_NOT_SET;
  }

  void add(ir::value value, onnx::TypeProto type) {
    const bool is_known = is_other_than_tensor(&type) || type.tensor_type().elem_type() != 0;
    if (is_known && !ir::name_of(value).empty()) types_[value] = std::move(type);
  }

  [[nodiscard]] const onnx::TypeProto* first_operand_type(ir::op op) const {
    const auto found = ir::operands(op).empty() ? types_.end() : types_.find(ir::operands(op).front());
    return found != types_.end() ? &found->second : nullptr;
  }

  /// The facts do not tell an optional value from its content, nor the type of a sequence of unknown length.
  [[nodiscard]] onnx::TypeProto type_of(ir::op op, std::size_t index) const {
    const ir::value result = ir::results(op)[index];
    if (is_other_than_tensor(ir::type_of(result))) return *ir::type_of(result);
    const std::string_view name = ir::op_name(op);
    const onnx::TypeProto* operand = first_operand_type(op);
    onnx::TypeProto type;
    if (name == "SequenceEmpty") {
      type.mutable_tensor_type()->set_elem_type(onnx::TensorProto::FLOAT);
      for (const onnx::AttributeProto& each : ir::node_of(op).attribute()) {
        if (each.name() == "dtype") type.mutable_tensor_type()->set_elem_type(static_cast<int>(each.i()));
      }
      return sequence_of(type);
    }
    if (name == "Optional") {
      for (const onnx::AttributeProto& each : ir::node_of(op).attribute()) {
        if (each.has_tp()) operand = &each.tp();
      }
      if (operand != nullptr) *type.mutable_optional_type()->mutable_elem_type() = *operand;
      return type;
    }
    if (operand != nullptr && name == "OptionalGetElement" && operand->has_optional_type())
      return operand->optional_type().elem_type();
    if (is_other_than_tensor(operand) && (name == "Identity" || name == "SequenceErase")) return *operand;
    if (operand != nullptr && (name == "SplitToSequence" || name == "SequenceInsert"))
      return sequence_of(name == "SequenceInsert" ? operand->sequence_type().elem_type() : *operand);
    if (name == "If" && !ir::regions(op).empty() && index < ir::outputs(ir::regions(op).front()).size()) {
      const onnx::TypeProto* yielded = ir::type_of(ir::outputs(ir::regions(op).front())[index]);
      if (is_other_than_tensor(yielded)) return *yielded;
    }
    return type_of(result);
  }

  static onnx::TypeProto sequence_of(const onnx::TypeProto& item) {
    onnx::TypeProto type;
    if (const int element = item.tensor_type().elem_type(); element != 0)
      type.mutable_sequence_type()->mutable_elem_type()->mutable_tensor_type()->set_elem_type(element);
    return type;
  }

  [[nodiscard]] onnx::TypeProto type_of(ir::value value) const {
    const onnx::TypeProto* declared = ir::type_of(value);
    const auto found = known_.find(value);
    if (found == known_.end() || is_other_than_tensor(declared))
      return declared != nullptr ? *declared : onnx::TypeProto{};
    shapes::facts known = found->second;
    if (known.items)
      return sequence_of(
          shapes::type_proto(known.items->empty() ? known : shapes::facts{known.items->front()}));
    if (!trials_.empty()) fill_from_trials(value, known);
    onnx::TypeProto type = shapes::type_proto(known);
    for (int axis = 0; axis < type.tensor_type().shape().dim_size(); ++axis) {
      if (type.tensor_type().shape().dim(axis).has_dim_value()) continue;
      const std::string name = name_of(value, static_cast<std::size_t>(axis), known.shape->size());
      if (!name.empty()) type.mutable_tensor_type()->mutable_shape()->mutable_dim(axis)->set_dim_param(name);
    }
    return type;
  }

  /// A rule may need extents even to give a type or a rank.
  void fill_from_trials(ir::value value, shapes::facts& known) const {
    const auto first = trials_.front().known.find(value);
    if (first == trials_.front().known.end()) return;
    if (known.type == 0) known.type = first->second.type;
    if (known.shape || !first->second.shape) return;
    const std::size_t rank = first->second.shape->size();
    const auto agrees = [&](const trial& each) {
      return each.shape_of(value) == nullptr || each.shape_of(value)->size() == rank;
    };
    if (std::ranges::all_of(trials_, agrees)) known.shape = numbers(rank);
  }

  /// The input's dimension that the axis equals in the first two trials, and differs from in none. Failing
  /// that, the name that the model declares.
  [[nodiscard]] std::string name_of(ir::value value, std::size_t axis, std::size_t rank) const {
    const auto extent_in = [&](const trial& each) {
      const numbers* shape = each.shape_of(value);
      return shape != nullptr && shape->size() == rank ? (*shape)[axis] : shapes::number{};
    };
    if (!trials_.empty() && extent_in(trials_[0]).is_known() && extent_in(trials_[1]).is_known()) {
      const auto named = trials_[0].names.find(extent_in(trials_[0]).get());
      const auto agrees = [&](const trial& each) {
        return !extent_in(each).is_known() ||
               each.bound.find(named->second) == static_cast<std::uint64_t>(extent_in(each).get());
      };
      if (named != trials_[0].names.end() && std::ranges::all_of(trials_, agrees)) return named->second;
    }
    const onnx::TypeProto* declared = ir::type_of(value);
    if (declared == nullptr || std::cmp_not_equal(declared->tensor_type().shape().dim_size(), rank))
      return {};
    return declared->tensor_type().shape().dim(static_cast<int>(axis)).dim_param();
  }

  ir::block graph_;
  fact_table known_;
  std::vector<trial> trials_;  // None if the inputs have no named dimension that is unbound.
  type_table types_;
};

}  // namespace

type_table infer_types(const onnx_adapter& ir, const onnx::ModelProto& model, const dimension_values& bound) {
  return type_inference{ir, model, bound}.run();
}

}  // namespace regraft::onnx_tool
