// Orders the calls and the other nodes of the main graph, and hands them to the builder of steps.
#include "onnx-tool/export/steps.hpp"

#include <algorithm>
#include <optional>

#include <regraft/adapters/onnx/adapter.hpp>
#include <regraft/analysis/captures.hpp>
#include <regraft/analysis/plan_steps.hpp>
#include <regraft/ir/indexed.hpp>

#include "onnx-tool/export/inliner.hpp"
#include "onnx-tool/export/step_builder.hpp"
#include "onnx-tool/value_sizes.hpp"

namespace regraft::onnx_tool {
namespace {

class model_splitter {
  using ir = onnx_adapter;

 public:
  model_splitter(ir& adapter, const onnx::ModelProto& model, const model_origin& origin, split_model& split)
      : view_(adapter),
        model_(model),
        origin_(origin),
        split_(split),
        builder_(model.graph(), origin.ir_version < 4 && model.ir_version() >= 4, split) {}

  failure run(const std::string& default_backend) {
    if (failure fault = find_backends(default_backend)) return fault;
    const ir::block graph = view_.base().main_graph();
    const partition_plan_t<ir> plan = plan_for(graph);
    const auto order = plan_steps(view_, plan);
    if (!order.refusals.empty()) return "the steps have no order: " + describe(view_, order.refusals.front());

    read_values(graph);
    for (const auto& each : order.blocks.front().steps) {
      if (const ir::block callee = each.group ? assigned_callee(each.ops.front()) : nullptr) {
        add_call(each.ops.front(), callee);
        continue;
      }
      builder_.start(std::string{host_backend}, nullptr);
      for (const ir::op node : each.ops) add_node(node);
    }
    builder_.finish(names_);
    return std::nullopt;
  }

 private:
  failure find_backends(const std::string& default_backend) {
    for (const ir::block body : view_.base().roots().subspan(1)) {
      const function_name name =
          name_of_function(ir::function_of(body)->domain(), ir::function_of(body)->name());
      std::optional<std::string> backend = ir::backend_of(body);
      if (!backend && !origin_.functions.contains(name)) {
        if (default_backend == host_backend)
          return "option 'name' names the back end, and 'host' stands for what no back end takes";
        backend = default_backend;
      }
      if (!backend) continue;
      backends_[body] = std::move(*backend);
      split_.assigned.insert(name);
    }
    return std::nullopt;
  }

  /// Null unless the node is sure to call a function that has a back end.
  [[nodiscard]] ir::block assigned_callee(ir::op node) const {
    const auto site = ir::call_of(node);
    return site && backends_.contains(site->callee) ? site->callee : nullptr;
  }

  /// A constant is a group too. As a left-out op it would ask for a step on the host before its users.
  [[nodiscard]] partition_plan_t<ir> plan_for(ir::block graph) const {
    partition_plan_t<ir> plan{.scopes = {graph}, .target = {.in_place = true}};
    for (const ir::op node : ir::ops(graph)) {
      if (assigned_callee(node) != nullptr || builder_.makes_constant(ir::node_of(node)))
        plan.groups.push_back({.ops = {node}});
    }
    return plan;
  }

  void read_values(ir::block graph) {
    for (const ir::value argument : ir::arguments(graph)) names_.keep(std::string{ir::name_of(argument)});
    for (const onnx::NodeProto& node : model_.graph().node()) {
      for (const std::string& result : node.output()) names_.keep(result);
    }
    for (const auto& info : model_.graph().value_info()) split_.value_info[info.name()] = info;
    split_.types = origin_.types;
    // A later step may read an output, and a runtime holds it to its shape there. So what is inferred comes
    // before what is declared, which may have held only for an exporter's sample.
    for (const onnx::ValueInfoProto& output : model_.graph().output()) {
      onnx::TypeProto& type = split_.types[output.name()];
      if (!type.tensor_type().has_shape() && output.has_type()) type = output.type();
      split_.value_info[output.name()] = output;
    }
    for (const onnx::ValueInfoProto& input : model_.graph().input()) {
      split_.types[input.name()] = input.type();
      split_.value_info[input.name()] = input;
    }
  }

  void add_node(ir::op node) {
    std::vector<std::string> uses;
    const auto note = [&](ir::value value) {
      if (!ir::is_ambient(value)) uses.emplace_back(ir::name_of(value));
    };
    std::ranges::for_each(ir::operands(node), note);
    for (const ir::block inner : ir::regions(node)) std::ranges::for_each(captures(view_, inner), note);
    builder_.add(ir::node_of(node), uses);
  }

  void add_call(ir::op call, ir::block callee) {
    const onnx::FunctionProto& function = *ir::function_of(callee);
    builder_.start(backends_.at(callee), &function);
    if (!can_inline(ir::node_of(call), function)) return add_node(call);
    inlined_body body = inline_call(ir::node_of(call), function, names_);
    for (inlined_node& node : body.nodes)
      builder_.add(split_.made_nodes.emplace_back(std::move(node.proto)), node.uses);
    for (const onnx::ValueInfoProto& info : body.value_info) split_.value_info.try_emplace(info.name(), info);
  }

  indexed<ir> view_;
  const onnx::ModelProto& model_;
  const model_origin& origin_;
  split_model& split_;
  step_builder builder_;
  onnx_name_pool names_;
  std::unordered_map<ir::block, std::string> backends_;
};

/// Each of these names values in a way that a cut could break unseen.
failure why_indivisible(const onnx_adapter& adapter, const onnx::ModelProto& model) {
  if (adapter.error()) return adapter.error();
  if (adapter.unknown_field())
    return *adapter.unknown_field() + " is unknown to regraft, and may refer to any value or function";
  if (model.training_info_size() > 0) return "the model has training graphs, which need the whole main graph";
  for (const onnx_adapter::op node : onnx_adapter::ops(adapter.main_graph())) {
    if (onnx_adapter::op_name(node) == "ai.onnx.preview.training.Gradient")
      return "the model has a Gradient node, which needs the whole main graph";
  }
  return std::nullopt;
}

}  // namespace

model_origin read_origin(onnx::ModelProto& model) {
  model_origin origin{model.ir_version()};
  for (const onnx::FunctionProto& function : model.functions())
    origin.functions.insert(name_of_function(function.domain(), function.name()));
  const onnx_adapter adapter{model};
  if (adapter.error()) return origin;
  for (auto& [value, type] : infer_types(adapter, model, {}))
    origin.types[std::string{onnx_adapter::name_of(value)}] = std::move(type);
  return origin;
}

failure split_into_steps(onnx::ModelProto& model, const model_origin& origin,
                         const std::string& default_backend, split_model& split) {
  onnx_adapter adapter{model};
  if (failure fault = why_indivisible(adapter, model)) return fault;
  // Before version 4 every weight would have to be an input.
  split.plain_ir_version = std::min(model.ir_version(), std::max<std::int64_t>(origin.ir_version, 4));
  return model_splitter{adapter, model, origin, split}.run(default_backend);
}

}  // namespace regraft::onnx_tool
