// Renames a function's values scope by scope. After `deduplicate` a body and its call share no name, and the
// same name may mean one value in each.
#include "onnx-tool/export/inliner.hpp"

#include <algorithm>
#include <deque>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "onnx-tool/model_contents.hpp"

namespace regraft::onnx_tool {
namespace {

class call_inliner {
 public:
  explicit call_inliner(onnx_name_pool& names) : names_(names) {}

  inlined_body run(const onnx::NodeProto& call, const onnx::FunctionProto& function) && {
    name_body(call, function);
    inlined_body body;
    for (const onnx::NodeProto& node : function.node())
      rename_nest(body.nodes.emplace_back(inlined_node{node}));
    for (int i = 0; i < std::min(call.output_size(), function.output_size()); ++i) {
      // A function may return a parameter, or one value twice.
      const std::string source = new_name(function.output(i), top_);
      if (call.output(i).empty() || source == call.output(i)) continue;
      inlined_node& identity = body.nodes.emplace_back(inlined_node{{}, {source}});
      identity.proto.set_op_type("Identity");
      identity.proto.add_input(source);
      identity.proto.add_output(call.output(i));
    }
    body.value_info = onnx_value_info(function);
    std::erase_if(body.value_info, [&](const auto& info) { return !top_.names.contains(info.name()); });
    for (onnx::ValueInfoProto& info : body.value_info) info.set_name(top_.names.at(info.name()));
    return body;
  }

 private:
  struct scope {
    const scope* outer = nullptr;
    std::unordered_map<std::string, std::string> names{};
  };

  void name_body(const onnx::NodeProto& call, const onnx::FunctionProto& function) {
    top_.names[""] = "";
    for (int i = 0; i < function.input_size(); ++i)
      top_.names.try_emplace(function.input(i), i < call.input_size() ? call.input(i) : std::string{});
    for (int i = 0; i < std::min(call.output_size(), function.output_size()); ++i) {
      if (!call.output(i).empty()) top_.names.try_emplace(function.output(i), call.output(i));
    }
    for (const onnx::NodeProto& node : function.node()) {
      for (const std::string& result : node.output()) {
        if (!top_.names.contains(result)) top_.names[result] = names_.fresh(result);
      }
    }
    for (const auto& [old, now] : top_.names) introduced_.insert(now);
    introduced_.insert(call.output().begin(), call.output().end());
  }

  /// Protobuf's parser limits the depth of a nest, and so the length of this search.
  [[nodiscard]] static const scope* home_of(const std::string& name, const scope& from) {
    const scope* at = &from;
    while (at != nullptr && !at->names.contains(name)) at = at->outer;
    return at;
  }

  /// Annotations and sharding specs may name what is not in sight. Such a name stays.
  [[nodiscard]] static std::string new_name(const std::string& name, const scope& from) {
    const scope* home = home_of(name, from);
    return home != nullptr ? home->names.at(name) : name;
  }

  void rename_use(std::string& name, const scope& from, inlined_node& user) const {
    const bool is_outermost = home_of(name, from) == &top_;
    name = new_name(name, from);
    if (is_outermost && !name.empty()) user.uses.push_back(name);
  }

  void rename_nest(inlined_node& outermost) {
    std::deque<scope> scopes;
    std::vector<std::pair<onnx::NodeProto*, const scope*>> nodes{{&outermost.proto, &top_}};
    for (std::size_t next = 0; next < nodes.size(); ++next) {
      const auto [node, around] = nodes[next];
      rename_node(*node, *around, outermost);
      for (onnx::GraphProto* graph : onnx_subgraphs(*node)) {
        scope& inner = scopes.emplace_back(scope{around});
        name_subgraph(*graph, inner);
        for (onnx::ValueInfoProto& output : *graph->mutable_output())
          rename_use(*output.mutable_name(), inner, outermost);
        for (std::string* name : onnx_annotated_names(*graph)) rename_use(*name, inner, outermost);
        for (onnx::ValueInfoProto& info : *graph->mutable_value_info())
          info.set_name(new_name(info.name(), inner));
        for (onnx::NodeProto& each : *graph->mutable_node()) nodes.emplace_back(&each, &inner);
      }
    }
  }

  void rename_node(onnx::NodeProto& node, const scope& around, inlined_node& outermost) const {
    for (std::string& operand : *node.mutable_input()) rename_use(operand, around, outermost);
    for (std::string& result : *node.mutable_output()) result = new_name(result, around);
    onnx_rename_sharded(node, [&](const std::string& name) { return new_name(name, around); });
  }

  /// A subgraph's value keeps its name unless that would hide one that inlining has brought in.
  void name_subgraph(onnx::GraphProto& graph, scope& inner) {
    std::vector<std::string*> arguments;
    for (auto& input : *graph.mutable_input()) arguments.push_back(input.mutable_name());
    for (auto& dense : *graph.mutable_initializer()) arguments.push_back(dense.mutable_name());
    for (auto& sparse : *graph.mutable_sparse_initializer())
      arguments.push_back(sparse.mutable_values()->mutable_name());

    std::vector<std::string> defined;
    defined.reserve(arguments.size());
    for (const std::string* name : arguments) defined.push_back(*name);
    for (const onnx::NodeProto& node : graph.node())
      defined.insert(defined.end(), node.output().begin(), node.output().end());
    for (const std::string& name : defined) names_.keep(name);
    for (const std::string& name : defined) {
      if (name.empty() || inner.names.contains(name)) continue;
      inner.names[name] = introduced_.contains(name) ? *introduced_.insert(names_.fresh(name)).first : name;
    }
    for (std::string* name : arguments) *name = new_name(*name, inner);
  }

  onnx_name_pool& names_;
  scope top_;
  std::unordered_set<std::string> introduced_;
};

}  // namespace

bool can_inline(const onnx::NodeProto& call, const onnx::FunctionProto& function) {
  const auto refers_to_call = [](const onnx::NodeProto* node) {
    return std::ranges::any_of(node->attribute(),
                               [](const auto& each) { return !each.ref_attr_name().empty(); });
  };
  return !onnx_has_devices(call) && std::ranges::none_of(model_contents{function}.nodes, refers_to_call);
}

inlined_body inline_call(const onnx::NodeProto& call, const onnx::FunctionProto& function,
                         onnx_name_pool& names) {
  return call_inliner{names}.run(call, function);
}

}  // namespace regraft::onnx_tool
