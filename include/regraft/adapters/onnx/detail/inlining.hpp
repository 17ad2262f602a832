// Which ONNX calls may be inlined, and how the copied nodes are adjusted.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <unordered_set>
#include <vector>

#include <range/v3/view/zip.hpp>

#include <regraft/adapters/onnx/detail/fields.hpp>
#include <regraft/adapters/onnx/detail/functions.hpp>
#include <regraft/adapters/onnx/detail/operators.hpp>
#include <regraft/adapters/onnx/detail/rare_types.hpp>
#include <regraft/adapters/onnx/detail/tables.hpp>
#include <regraft/ir/handles.hpp>

namespace regraft::detail::onnx_ir {

/// What the references to attributes in a function's body stand for at one call.
class attribute_bindings {
 public:
  explicit attribute_bindings(const node& call)
      : call_(call), defaults_(default_attributes(*call.callee->function)) {}

  /// The call may forward an attribute of its own function. If that function's caller omits it, the callee's
  /// default applies, which an attribute reference in the inlined node cannot express.
  [[nodiscard]] bool can_resolve(const pb::AttributeProto& attribute) const {
    if (attribute.ref_attr_name().empty()) return true;
    const pb::AttributeProto* given = find_attribute(call_, attribute.ref_attr_name());
    return !holds_graphs(attribute) &&
           (given == nullptr || given->ref_attr_name().empty() || default_of(attribute) == nullptr);
  }

  /// An attribute that is neither given nor has a default is left out.
  void resolve(pb::NodeProto& proto) const {
    erase_messages(*proto.mutable_attribute(), [&](const pb::AttributeProto& each) {
      return !each.ref_attr_name().empty() && meaning_of(each) == nullptr;
    });
    for (pb::AttributeProto& each : *proto.mutable_attribute()) {
      if (each.ref_attr_name().empty()) continue;
      const std::string name = each.name();
      each = *meaning_of(each);
      each.set_name(name);
    }
  }

 private:
  [[nodiscard]] const pb::AttributeProto* default_of(const pb::AttributeProto& reference) const {
    const auto found = std::ranges::find_if(
        defaults_, [&](const auto& each) { return each.name() == reference.ref_attr_name(); });
    return found != defaults_.end() ? &*found : nullptr;
  }

  [[nodiscard]] const pb::AttributeProto* meaning_of(const pb::AttributeProto& reference) const {
    const pb::AttributeProto* given = find_attribute(call_, reference.ref_attr_name());
    return given != nullptr ? given : default_of(reference);
  }

  const node& call_;
  std::vector<pb::AttributeProto> defaults_;
};

/// The node must mean the same under the opsets of `root`, which may gain one that the model agrees with.
inline bool keeps_meaning_in(const tables& in, const node& op, const graph& root) {
  if (op.callee != nullptr) return true;
  const std::string& domain = op.proto->domain();
  const auto own = version_of(opsets_of(in, *op.origin), domain);
  const auto there = version_of(opsets_of(in, root), domain);
  return own && own == (there ? there : version_of(in.model->opset_import(), domain).value_or(*own));
}

inline graph& root_of(const node& call) {
  return *(call.inlined_into != nullptr ? call.inlined_into : call.origin);
}

inline bool can_inline(const tables& in, const node& call) {
  graph& callee = *call.callee;
  const graph& root = root_of(call);
  if (root.frozen || callee.frozen || callee.awaits_nodes || needs_declared_results(call) ||
      !entries_of(*call.proto, node_devices).empty())
    return false;
  // A graph cannot output an absent value, and a value of a rare type may need the operator in the callee
  // that it passes through.
  for (const auto [parameter, argument] : ranges::views::zip(callee.arguments, call.operands)) {
    if (argument == nullptr ? parameter->is_yielded
                            : root.function != nullptr && must_not_skip_level(parameter))
      return false;
    if (parameter->is_annotated || (argument != nullptr && in.fixed_input_names.contains(argument->name)))
      return false;
  }
  const attribute_bindings bindings{call};
  bool is_allowed = true;
  for_each_graph(callee, [&](const graph& body) {
    is_allowed = is_allowed && std::ranges::all_of(body.nodes, [&](const node* op) {
                   return keeps_meaning_in(in, *op, root) &&
                          std::ranges::all_of(op->proto->attribute(),
                                              [&](const auto& each) { return bindings.can_resolve(each); });
                 });
  });
  return is_allowed;
}

/// The copies get fresh names, so none of the caller's values is renamed. The call's results keep their names
/// and declared types.
inline void adapt_inlined(tables& in, const inlined_call<node*, value*, graph*>& done) {
  graph& root = root_of(*done.call);
  const attribute_bindings bindings{*done.call};
  const auto adapt = [&](node* op) {
    op->inlined_into = &root;
    if (refers_to_caller(*op)) bindings.resolve(*op->proto);
    if (op->callee != nullptr) return;
    const std::string& domain = op->proto->domain();
    const std::int64_t version = *version_of(opsets_of(in, *done.callee), domain);
    if (root.function != nullptr) add_opset(*root.function->mutable_opset_import(), domain, version);
    add_opset(*in.model->mutable_opset_import(), domain, version);
  };
  std::unordered_set<const value*> made;
  for (node* copy : done.copies) {
    adapt(copy);
    for (graph* inner : copy->regions)
      for_each_graph(*inner, [&](const graph& body) { std::ranges::for_each(body.nodes, adapt); });
    if (!copy->proto->name().empty()) copy->proto->set_name(in.node_names.fresh(copy->proto->name()));
    for (value* result : copy->results) {
      if (!result->name.empty()) result->name = in.value_names.fresh(result->name);
      // The names of a function's dimensions are its own, unless it was made from its callers.
      if (!done.callee->is_outlined) result->info.reset();
      made.insert(result);
    }
  }
  for (const auto [old, now] : ranges::views::zip(done.call->results, done.results)) {
    if (old->name.empty() || made.erase(now) == 0) continue;
    now->name = old->name;
    now->declared = old->declared;
    if (old->info || old->declared) now->info = old->info;
  }
}

}  // namespace regraft::detail::onnx_ir
