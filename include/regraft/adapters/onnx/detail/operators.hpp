// What ONNX's operators do, which their schemas do not say: effects, and how subgraphs run.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include <range/v3/view/reverse.hpp>

#include <regraft/adapters/onnx/detail/fields.hpp>
#include <regraft/adapters/onnx/detail/operator_names.hpp>
#include <regraft/adapters/onnx/detail/tables.hpp>
#include <regraft/ir/effects.hpp>
#include <regraft/ir/region_facts.hpp>

namespace regraft::detail::onnx_ir {

using opset_list = google::protobuf::RepeatedPtrField<pb::OperatorSetIdProto>;

inline constexpr std::string_view gradient = "ai.onnx.preview.training.Gradient";

inline bool is_standard_domain(std::string_view domain) {
  return is_default_domain(domain) || domain == "ai.onnx.ml" || domain == "ai.onnx.preview" ||
         domain == "ai.onnx.preview.training";
}

inline bool has_kernels(std::string_view domain) {
  return is_standard_domain(domain) || domain == "com.microsoft";
}

inline std::optional<std::int64_t> version_of(const opset_list& opsets, std::string_view domain) {
  for (const pb::OperatorSetIdProto& opset : opsets) {
    if (opset.domain() == domain || (is_default_domain(domain) && is_default_domain(opset.domain()))) {
      return opset.version();
    }
  }
  return std::nullopt;
}

inline void add_opset(opset_list& opsets, const std::string& domain, std::int64_t version) {
  if (version_of(opsets, domain)) return;
  pb::OperatorSetIdProto& opset = *opsets.Add();
  opset.set_domain(domain);
  opset.set_version(version);
}

inline const opset_list& opsets_of(const tables& in, const graph& root) {
  return root.function != nullptr ? root.function->opset_import() : in.model->opset_import();
}

inline std::int64_t default_opset(const tables& in, const node& op) {
  return version_of(opsets_of(in, *op.origin), "").value_or(1);
}

inline const pb::AttributeProto* find_attribute(const node& op, std::string_view name) {
  const auto& all = op.proto->attribute();
  const auto found = std::ranges::find_if(all, [&](const auto& each) { return each.name() == name; });
  return found != all.end() ? &*found : nullptr;
}

/// An attribute takes its value from the enclosing function's caller.
inline bool refers_to_caller(const node& op) {
  const auto& all = op.proto->attribute();
  return std::ranges::any_of(all, [](const auto& each) { return !each.ref_attr_name().empty(); });
}

/// onnxruntime 1.26 forgets the overload of a call that stands in a function.
inline bool names_overload(const node& op) { return !text_of(*op.proto, node_overload).empty(); }

inline bool has_annotated_result(const node& op) {
  return std::ranges::any_of(op.results, [](const value* each) { return each->is_annotated; });
}

inline bool is_classic_float(int type) {
  return type == pb::TensorProto::FLOAT || type == pb::TensorProto::FLOAT16 ||
         type == pb::TensorProto::DOUBLE;
}

/// Before opset 9 a Constant may only hold floats. Exporters broke that rule, and runtimes forgive it
/// anywhere but in a function.
inline bool is_forgiven_constant(const tables& in, const node& op) {
  if (op.name != "Constant" || default_opset(in, op) >= 9) return false;
  const auto* dense = find_attribute(op, "value");
  return dense == nullptr || !is_classic_float(dense->t().data_type());
}

/// In a function, ONNX infers this one operator by expanding its definition without its default attribute.
inline void spell_out_defaults(const tables& in, node& op) {
  if (op.name != "MeanVarianceNormalization" || default_opset(in, op) < 9) return;
  if (find_attribute(op, "axes") != nullptr) return;
  pb::AttributeProto& axes = *op.proto->add_attribute();
  axes.set_name("axes");
  axes.set_type(pb::AttributeProto::INTS);
  for (const int axis : {0, 2, 3}) axes.add_ints(axis);
}

/// If, Loop, Scan or SequenceMap, with all its subgraphs in sight.
inline bool is_control_flow(const node& op) {
  if (op.name == "If") return op.regions.size() == 2;
  return (op.name == "Loop" || op.name == "Scan" || op.name == "SequenceMap") && op.regions.size() == 1;
}

inline bool is_random(const tables& in, const node& op) {
  if (op.name == "Dropout") {  // Its mode is an operand since opset 12, and was an attribute until 7.
    return (op.operands.size() > 2 && op.operands[2] != nullptr) || default_opset(in, op) < 7;
  }
  return is_random_operator(op.name);
}

/// A standard operator of which the adapter knows all that it does.
inline bool is_known_operator(const node& op) {
  if (op.definition != nullptr || names_overload(op)) return false;
  if (!op.regions.empty()) return is_control_flow(op);
  return is_plain_operator(op.proto->domain(), op.proto->op_type()) || is_random_operator(op.name) ||
         op.name == "Dropout";
}

/// Defined for every operand of the right type. Any other operator can fail on a shape or an index.
inline bool is_total(const node& op) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"Abs",   "Acos",        "Acosh",     "Asin",     "Asinh",      "Atan",  "Atanh",     "Ceil",
       "Celu",  "Constant",    "Cos",       "Cosh",     "Elu",        "Erf",   "Exp",       "Floor",
       "Gelu",  "HardSigmoid", "HardSwish", "Identity", "IsInf",      "IsNaN", "LeakyRelu", "Log",
       "Mish",  "Neg",         "NonZero",   "Not",      "Reciprocal", "Relu",  "Round",     "Selu",
       "Shape", "Sigmoid",     "Sign",      "Sin",      "Sinh",       "Size",  "Softplus",  "Softsign",
       "Sqrt",  "Tan",         "Tanh"});
  return std::ranges::binary_search(names, op.name);
}

/// Of a node that is not a call. The one resource is the state of the random generators.
inline op_effects operator_effects(const tables& in, const node& op) {
  if (is_frozen(op) || !is_known_operator(op)) return unknown_effects;
  if (is_random(in, op)) return {.reads = 1, .writes = 1, .may_trap = true};
  return {.may_trap = !is_total(op) || default_opset(in, op) > newest_opset};
}

/// The shapes that a function declares may hold only for the calls that the model makes.
inline bool declares_shapes(const graph& function) {
  return !entries_of(*function.function, function_value_info).empty();
}

/// Of every node that a call of the function can reach.
inline op_effects function_effects(const tables& in, graph& function) {
  if (function.summary) return *function.summary;
  op_effects sum;
  std::vector<graph*> open{&function};
  std::unordered_set<const graph*> seen{&function};
  while (!open.empty()) {
    graph& next = *open.back();
    open.pop_back();
    if (next.awaits_nodes || next.frozen) return unknown_effects;
    if (next.summary) {
      sum |= *next.summary;
      continue;
    }
    sum.may_trap = sum.may_trap || declares_shapes(next);
    for_each_graph(next, [&](const graph& body) {
      for (const node* op : body.nodes) {
        if (op->callee == nullptr || !op->regions.empty()) {
          sum |= operator_effects(in, *op);
        } else if (seen.insert(op->callee).second) {
          open.push_back(op->callee);
        }
      }
    });
  }
  return function.summary.emplace(sum);
}

/// The value of an `int64` or `bool` of one element that no caller can change.
inline std::optional<std::int64_t> constant_scalar(const value& v) {
  const pb::TensorProto* tensor = v.is_constant ? v.initializer : nullptr;
  if (v.producer != nullptr && v.producer->name == "Constant" && !refers_to_caller(*v.producer)) {
    if (const auto* number = find_attribute(*v.producer, "value_int")) return number->i();
    if (const auto* dense = find_attribute(*v.producer, "value")) tensor = &dense->t();
  }
  if (tensor == nullptr) return std::nullopt;
  const bool is_bool = tensor->data_type() == pb::TensorProto::BOOL;
  if (!is_bool && tensor->data_type() != pb::TensorProto::INT64) return std::nullopt;
  if (is_bool && tensor->int32_data_size() == 1) return tensor->int32_data(0);
  if (!is_bool && tensor->int64_data_size() == 1) return tensor->int64_data(0);
  const std::string& bytes = tensor->raw_data();
  if (bytes.size() != (is_bool ? 1 : sizeof(std::int64_t))) return std::nullopt;
  std::uint64_t bits = 0;
  for (const char byte : ranges::views::reverse(bytes)) bits = bits << 8U | static_cast<std::uint8_t>(byte);
  return static_cast<std::int64_t>(bits);
}

/// The trip count and the first condition are each absent, or constant and positive.
inline bool is_sure_to_run(const node& loop) {
  const auto allows = [](const value* bound) {
    return bound == nullptr || constant_scalar(*bound).value_or(0) > 0;
  };
  return loop.name == "Loop" && loop.operands.size() >= 2 && allows(loop.operands[0]) &&
         allows(loop.operands[1]);
}

inline region_facts facts_of(const graph& body) {
  if (body.holder == nullptr) {
    return {.runs = frequency::unknown,
            .ordered = body.sorted,
            .takes_ops = true,
            .isolated = true,
            .is_function = true};
  }
  const node& holder = *body.holder;
  if (!is_control_flow(holder)) return {.ordered = body.sorted};
  frequency runs = is_sure_to_run(holder) ? frequency::at_least_once : frequency::repeatedly;
  if (holder.name == "If") runs = frequency::at_most_once;
  return {.runs = runs, .ordered = body.sorted, .takes_ops = true, .runs_first = true};
}

}  // namespace regraft::detail::onnx_ir
