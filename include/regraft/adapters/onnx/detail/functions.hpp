// A model's local functions: which one a node names, and the order in which the model must list them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <regraft/adapters/onnx/detail/fields.hpp>
#include <regraft/adapters/onnx/detail/operators.hpp>
#include <regraft/adapters/onnx/detail/tables.hpp>
#include <regraft/analysis/detail/stable_order.hpp>
#include <regraft/analysis/digraph.hpp>

namespace regraft::detail::onnx_ir {

inline std::vector<pb::AttributeProto> default_attributes(const pb::FunctionProto& function) {
  return messages_of<pb::AttributeProto>(function, function_defaults);
}

/// Finds functions by domain, name and overload.
class function_table {
 public:
  struct entry {
    graph* body = nullptr;
    /// A call is sure to run this body.
    bool is_exact = false;
  };

  /// Functions that share a name are never exact: onnxruntime 1.26 runs the last of them for every overload.
  /// Nor is one that may have a kernel, which a runtime prefers to a function.
  void declare(graph& body) {
    const pb::FunctionProto& function = *body.function;
    overloads& known = names_[key_of(function.domain(), function.name())];
    known.bodies.try_emplace(text_of(function, function_overload), &body);
    if (known.last != nullptr) known.last->shares_name = body.shares_name = true;
    known.last = &body;
    if (may_have_kernel(function.domain(), function.name())) body.is_public = true;
  }

  /// Unless the call is exact, each function that it may reach becomes public.
  entry find(const pb::NodeProto& call) {
    const auto named = names_.empty() ? names_.end() : names_.find(key_of(call.domain(), call.op_type()));
    if (named == names_.end()) return {};
    const overloads& known = named->second;
    const auto found = known.bodies.find(text_of(call, node_overload));
    graph* body = found != known.bodies.end() ? found->second : nullptr;
    if (body != nullptr && !body->shares_name && !may_have_kernel(call.domain(), call.op_type()))
      return {body, true};
    known.last->is_public = true;
    if (body != nullptr) body->is_public = true;
    return {body};
  }

 private:
  using key = std::pair<std::string, std::string>;

  struct overloads {
    std::map<std::string, graph*> bodies;
    graph* last = nullptr;
  };

  static key key_of(const std::string& domain, const std::string& name) {
    return {is_default_domain(domain) ? std::string{} : domain, name};
  }

  std::map<key, overloads> names_;
};

inline bool precedes_a_callee(const graph* root) {
  return root->function != nullptr &&
         std::ranges::any_of(root->callees, [&](const graph* callee) { return callee->rank > root->rank; });
}

/// ONNX's reference evaluator, for one, loads functions in order and must know each callee by then. Functions
/// of one name keep their order, since onnxruntime 1.26 runs the last. If no order allows both, nothing
/// moves.
inline void list_callees_first(tables& in) {
  std::unordered_map<const pb::FunctionProto*, graph*> bodies;
  for (graph* root : in.roots) bodies[root->function] = root;
  auto& listed = *in.model->mutable_functions();
  std::vector<graph*> before;
  for (const pb::FunctionProto& function : listed) {
    bodies[&function]->rank = before.size();
    before.push_back(bodies[&function]);
  }
  const auto vertex_of = [](const graph* body) { return static_cast<digraph::vertex>(body->rank); };
  std::vector<digraph::edge> edges;
  std::unordered_map<std::string, const graph*> last_of_name;
  for (const graph* body : before) {
    const graph* earlier =
        std::exchange(last_of_name[qualified(body->function->domain(), body->function->name())], body);
    if (earlier != nullptr) edges.push_back({vertex_of(earlier), vertex_of(body)});
    for (const graph* callee : body->callees) {
      if (callee->function != nullptr && callee != body)
        edges.push_back({vertex_of(callee), vertex_of(body)});
    }
  }
  const vertex_order sorted = stable_order(digraph{before.size(), edges});
  if (!sorted.cycle.empty()) return;
  for (std::size_t i = 0; i < before.size(); ++i) {
    graph& body = *before[sorted.order[i]];
    body.rank = i;
    listed.pointer_begin()[static_cast<std::ptrdiff_t>(i)] = body.function;
  }
}

}  // namespace regraft::detail::onnx_ir
