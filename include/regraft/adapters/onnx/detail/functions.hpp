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

  /// Functions that share a name are public and never exact: onnxruntime 1.26 runs the last of them for every
  /// overload. So is one in a domain with kernels, which a runtime prefers to a function.
  void declare(graph& body) {
    const pb::FunctionProto& function = *body.function;
    overloads& known = names_[key_of(function.domain(), function.name())];
    known.bodies.try_emplace(text_of(function, function_overload), &body);
    if (known.first == nullptr) known.first = &body;
    known.is_exact = known.first == &body && !has_kernels(function.domain());
    if (!known.is_exact) known.first->is_public = body.is_public = true;
  }

  /// A call of an overload that the model lacks may reach another function of that name, which becomes
  /// public.
  entry find(const pb::NodeProto& call) {
    const auto named = names_.empty() ? names_.end() : names_.find(key_of(call.domain(), call.op_type()));
    if (named == names_.end()) return {};
    const overloads& known = named->second;
    const auto found = known.bodies.find(text_of(call, node_overload));
    if (found != known.bodies.end()) return {found->second, known.is_exact};
    known.first->is_public = true;
    return {};
  }

 private:
  using key = std::pair<std::string, std::string>;

  struct overloads {
    std::map<std::string, graph*> bodies;
    graph* first = nullptr;
    bool is_exact = false;
  };

  static key key_of(const std::string& domain, const std::string& name) {
    return {is_default_domain(domain) ? std::string{} : domain, name};
  }

  std::map<key, overloads> names_;
};

/// The functions with each before its callers, and otherwise as the model lists them; or a recursion.
struct function_order {
  std::vector<const pb::FunctionProto*> order;
  std::vector<const pb::FunctionProto*> cycle;

  explicit function_order(const tables& in) {
    const auto& listed = in.model->functions();
    std::unordered_map<const pb::FunctionProto*, digraph::vertex> numbers;
    for (int i = 0; i < listed.size(); ++i) numbers[&listed.Get(i)] = static_cast<digraph::vertex>(i);
    std::vector<digraph::edge> edges;
    for (const graph* root : in.roots) {
      if (root->function == nullptr) continue;
      for (const graph* callee : root->callees) {
        if (callee->function == nullptr) continue;
        if (callee == root) cycle = {root->function};
        edges.push_back({numbers[callee->function], numbers[root->function]});
      }
    }
    const vertex_order sorted = stable_order(digraph{numbers.size(), edges});
    for (const auto each : sorted.order) order.push_back(&listed.Get(static_cast<int>(each)));
    if (!cycle.empty()) return;
    for (const auto each : sorted.cycle) cycle.push_back(&listed.Get(static_cast<int>(each)));
  }
};

/// ONNX's reference evaluator, for one, loads functions in order and must know each callee by then.
inline void list_callees_first(tables& in) {
  std::unordered_map<const pb::FunctionProto*, std::size_t> ranks;
  for (const pb::FunctionProto* function : function_order{in}.order) ranks.emplace(function, ranks.size());
  auto& listed = *in.model->mutable_functions();
  std::sort(listed.pointer_begin(), listed.pointer_end(),
            [&](const pb::FunctionProto* a, const pb::FunctionProto* b) { return ranks[a] < ranks[b]; });
}

}  // namespace regraft::detail::onnx_ir
