// What the ONNX adapter knows about a model: its graphs, nodes and values, with every name resolved.
#pragma once

#include <onnx/onnx_pb.h>
#include <range/v3/view/reverse.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include <regraft/adapters/onnx/detail/names.hpp>
#include <regraft/ir/effects.hpp>

namespace regraft::detail::onnx_ir {

namespace pb = ::ONNX_NAMESPACE;

struct node;
struct graph;

/// Whether a value's type may be rare: anything but a tensor of IR version 4 or a sequence of those. See
/// rare_types.hpp.
struct type_rarity {
  /// The first opset whose Identity takes every type that it may have, or 0 if none of them is rare.
  std::int64_t opset = 0;
  /// The model's opsets have no such Identity, or onnxruntime has none.
  bool lacks_identity = false;
  /// It is a parameter that some call leaves out.
  bool may_be_absent = false;

  friend bool operator==(const type_rarity&, const type_rarity&) = default;
};

/// An absent operand is a null `value*`. An absent result is a value with no name.
struct value {
  /// Only the preferred name until the root is written. A name that would clash with or shadow another is
  /// then replaced.
  std::string name{};
  node* producer = nullptr;
  /// Its entry in `value_info`.
  std::optional<pb::ValueInfoProto> info{};
  /// What a graph's inputs, initializers or outputs say about it.
  std::optional<pb::ValueInfoProto> declared{};
  /// The tensor that names its initializer: the initializer itself, or the values of `sparse`.
  pb::TensorProto* initializer = nullptr;
  const pb::SparseTensorProto* sparse = nullptr;
  /// The graph that holds its initializer.
  graph* home = nullptr;
  /// The function that takes it.
  const graph* parameter_of = nullptr;
  type_rarity rarity{};
  /// It always holds its dense initializer: no caller overrides it, and no training step updates it.
  bool is_constant = false;
  /// A quantization annotation names it.
  bool is_annotated = false;
  /// It is or was among the outputs of a graph.
  bool is_yielded = false;
};

/// Marks the value as a graph's output and returns it. It may be null.
inline value* mark_yielded(value* output) {
  if (output != nullptr) output->is_yielded = true;
  return output;
}

/// Null where the model does not say.
inline const pb::TypeProto* declared_type(const value& v) {
  const auto& known = v.info && v.info->has_type() ? v.info : v.declared;
  return known && known->has_type() ? &known->type() : nullptr;
}

struct node {
  /// Its input and output names are stale until the root is written. Null once erased.
  pb::NodeProto* proto = nullptr;
  std::vector<value*> operands{};
  std::vector<value*> results{};
  /// In the order of its attributes.
  std::vector<graph*> regions{};
  /// The value that each of its sharding specs names; null if that is none of its own.
  std::vector<value*> sharded{};
  /// The graph that listed it last.
  graph* parent = nullptr;
  /// The root that it was read or made in, whose opsets give it its meaning.
  graph* origin = nullptr;
  /// For a copy of a callee's node that has not been written yet: the root that it has gone to.
  graph* inlined_into = nullptr;
  /// The function that it is sure to run.
  graph* callee = nullptr;
  /// The function that it names, though a runtime may run something else.
  graph* definition = nullptr;
  std::string_view name{};
  /// A list in the protobuf owns `proto`. Otherwise the tables do.
  bool adopted = false;
};

/// How one output of a graph is declared.
struct port {
  pb::ValueInfoProto declared{};
  /// The Identity node that stood here, and its result's entry in `value_info`.
  std::optional<pb::NodeProto> forwarder{};
  std::optional<pb::ValueInfoProto> forwarder_info{};
  /// The argument that the model yielded here with no Identity node.
  value* direct = nullptr;
};

/// The main graph, a subgraph, or the body of a function.
struct graph {
  pb::GraphProto* proto = nullptr;
  pb::FunctionProto* function = nullptr;
  node* holder = nullptr;
  /// The inputs, then the initializers that are not inputs.
  std::vector<value*> arguments{};
  std::size_t input_count = 0;
  /// Subgraph initializers that are listed as inputs only because IR version 3 demands it.
  std::vector<value*> nominal_inputs{};
  std::vector<node*> nodes{};
  /// One for each port, and then one for each of `annotated_names`: an annotation is a use, so that no
  /// transform takes its value away. The main graph has a port for each value that training refers to, too.
  std::vector<value*> outputs{};
  std::vector<port> ports{};
  /// Identity nodes that only the protobuf has, because ONNX cannot yield their operands directly.
  std::vector<pb::NodeProto*> forwarders{};
  /// For a root, the functions that it names, as of the last read or write.
  std::vector<graph*> callees{};
  /// A key that increases along the model's list of functions.
  std::size_t rank = 0;
  /// The protobuf lists `nodes` and `forwarders`, and owns them. Otherwise its list is empty.
  bool linked = true;
  bool changed = false;
  bool sorted = true;
  /// A function that is called in ways that the adapter cannot see or cannot follow.
  bool is_public = false;
  /// Another function has its domain and name.
  bool shares_name = false;
  /// A root whose values may be named from where the adapter cannot follow. No transform may change it.
  bool frozen = false;
  /// A new function whose nodes an `indexed` view may not have written back yet.
  bool awaits_nodes = false;
  /// A function that has never been written.
  bool is_new = false;
  /// A function in the domain of new functions. Its `value_info` only records what its calls pass, so it may
  /// be widened.
  bool is_outlined = false;
  /// A function that a speculated call can reach.
  bool is_speculated = false;
  /// A function that holds a call with an overload, or can reach one that does.
  bool reaches_overload = false;
  /// The twin whose `value_info` was last widened to hold for this function's calls.
  const graph* widened = nullptr;
  std::optional<op_effects> summary{};
};

/// The name that ONNX's text syntax gives an operator: `Relu`, `com.microsoft.Gelu`.
inline std::string qualified(const std::string& domain, const std::string& name) {
  return domain.empty() || domain == "ai.onnx" ? name : domain + "." + name;
}

inline graph* parent_of(const graph& inner) {
  return inner.holder != nullptr ? inner.holder->parent : nullptr;
}

/// The root whose opsets hold in the graph.
inline graph* origin_of(graph& body) { return body.holder != nullptr ? body.holder->origin : &body; }

inline google::protobuf::RepeatedPtrField<pb::NodeProto>& node_list(graph& body) {
  return body.proto != nullptr ? *body.proto->mutable_node() : *body.function->mutable_node();
}

inline bool is_frozen(const node& op) { return op.origin->frozen; }

/// The outputs that the graph hands to its node or its caller.
inline std::span<value* const> yields_of(const graph& body) {
  return std::span{body.outputs}.first(body.ports.size());
}

inline bool holds_graphs(const pb::AttributeProto& attribute) {
  return attribute.has_g() || attribute.graphs_size() > 0;
}

inline void add_subgraphs(pb::AttributeProto& attribute, std::vector<pb::GraphProto*>& found) {
  if (attribute.has_g()) found.push_back(attribute.mutable_g());
  for (pb::GraphProto& each : *attribute.mutable_graphs()) found.push_back(&each);
}

inline std::vector<pb::GraphProto*> subgraphs(pb::NodeProto& proto) {
  std::vector<pb::GraphProto*> found;
  for (pb::AttributeProto& attribute : *proto.mutable_attribute()) add_subgraphs(attribute, found);
  return found;
}

/// Visits graphs that the tables do not hold, and all inside them.
template <std::invocable<pb::GraphProto&> Visit>
void for_each_proto(std::vector<pb::GraphProto*> open, Visit visit) {
  while (!open.empty()) {
    pb::GraphProto& next = *open.back();
    open.pop_back();
    visit(next);
    for (pb::NodeProto& proto : *next.mutable_node()) {
      for (pb::GraphProto* inner : subgraphs(proto)) open.push_back(inner);
    }
  }
}

/// Each place where the graph's quantization annotations name a tensor, a scale or a zero point.
inline std::vector<std::string*> annotated_names(pb::GraphProto& proto) {
  std::vector<std::string*> names;
  for (pb::TensorAnnotation& annotation : *proto.mutable_quantization_annotation()) {
    if (annotation.has_tensor_name()) names.push_back(annotation.mutable_tensor_name());
    for (auto& parameter : *annotation.mutable_quant_parameter_tensor_names()) {
      if (parameter.has_value()) names.push_back(parameter.mutable_value());
    }
  }
  return names;
}

/// Like `std::erase_if`, but the messages that stay keep their addresses.
template <std::derived_from<google::protobuf::MessageLite> Message, std::predicate<const Message&> Goes>
void erase_messages(google::protobuf::RepeatedPtrField<Message>& list, Goes goes) {
  int kept = 0;
  for (int i = 0; i < list.size(); ++i) {
    if (!goes(list.Get(i))) list.SwapElements(kept++, i);
  }
  list.DeleteSubrange(kept, list.size() - kept);
}

/// Finds pointers in lists without a search each time. It numbers a list anew when it finds it changed.
class position_cache {
 public:
  /// Swaps the entry, which the list must hold, with the last one.
  template <class Entry>
    requires std::is_class_v<Entry>
  void move_to_back(std::span<Entry*> list, const Entry* entry) {
    const auto known = positions_.find(entry);
    if (known == positions_.end() || known->second >= list.size() || list[known->second] != entry) {
      for (std::size_t i = 0; i < list.size(); ++i) positions_[list[i]] = i;
    }
    const std::size_t position = positions_[entry];
    std::swap(list[position], list.back());
    positions_[list[position]] = position;
  }

 private:
  std::unordered_map<const void*, std::size_t> positions_;
};

/// Visits a nest in source order. `enter` may fill in the graph's nodes and their regions.
template <std::invocable<graph&> Enter, std::invocable<graph&> Leave>
void for_each_graph(graph& top, Enter enter, Leave leave) {
  std::vector<std::pair<graph*, bool>> open{{&top, false}};
  while (!open.empty()) {
    const auto [current, entered] = open.back();
    if (entered) {
      open.pop_back();
      leave(*current);
      continue;
    }
    open.back().second = true;
    enter(*current);
    for (auto* const op : ranges::views::reverse(current->nodes)) {
      for (auto* const inner : ranges::views::reverse(op->regions)) open.emplace_back(inner, false);
    }
  }
}

template <std::invocable<graph&> Enter>
void for_each_graph(graph& top, Enter enter) {
  for_each_graph(top, enter, [](graph&) {});
}

/// Records are kept until the adapter is destroyed, so no handle is ever reused.
struct tables {
  pb::ModelProto* model = nullptr;
  std::deque<value> values{};
  std::deque<node> nodes{};
  std::deque<graph> graphs{};
  /// The main graph, then the functions.
  std::vector<graph*> roots{};
  /// Graphs that were edited since the last write.
  std::vector<graph*> changed{};
  /// Functions that the protobuf lists and `roots` no longer does.
  std::vector<graph*> dropped{};
  /// The names that training graphs define. Those graphs are run as one with the main graph, which must avoid
  /// these names.
  std::vector<std::string> training_names{};
  /// The input names of subgraphs whose inputs cannot be renamed. Inside such a subgraph they shadow outer
  /// values.
  std::unordered_set<std::string> fixed_input_names{};
  purity_claim claim{};
  /// The first field that the adapter has no rule for.
  std::optional<std::string> unknown_field{};
  /// The opset from which Identity takes every value of the model, and the oldest that a new one would have.
  std::int64_t opset_for_any_value = 1;
  std::int64_t oldest_identity = 1;
  /// For the lists that hoisting takes initializers out of, one at a time.
  position_cache argument_positions{};
  position_cache initializer_positions{};
  name_pool value_names{};
  name_pool node_names{};
  name_pool operator_names{};

  void touch(graph* body) {
    if (body != nullptr && !std::exchange(body->changed, true)) changed.push_back(body);
  }

  /// On the model's arena, if it has one, so that lists can adopt the node without a copy.
  [[nodiscard]] pb::NodeProto* new_proto() const {
    return pb::NodeProto::default_instance().New(model->GetArena());
  }

  void free_proto(pb::NodeProto* proto) const {
    if (model->GetArena() == nullptr) delete proto;
  }

  node& add_node(pb::NodeProto* proto, graph* origin) {
    const std::string_view name = operator_names.keep(qualified(proto->domain(), proto->op_type()));
    return nodes.emplace_back(node{.proto = proto, .origin = origin, .name = name});
  }

  value* add_value(std::string name, node* producer) {
    return &values.emplace_back(value{.name = std::move(name), .producer = producer});
  }

  /// With the name and the type of `example`.
  value* add_value_like(const value& example, node* producer) {
    value* added = add_value(example.name, producer);
    added->info = example.info;
    added->declared = example.declared;
    added->rarity = example.rarity;
    added->is_annotated = example.is_annotated;
    added->is_yielded = example.is_yielded;
    return added;
  }

  /// Takes a graph's nodes out of the protobuf, so that they can be listed elsewhere or freed.
  void unlink(graph& body) {
    touch(&body);
    if (!std::exchange(body.linked, false)) return;
    auto& list = node_list(body);
    list.UnsafeArenaExtractSubrange(0, list.size(), nullptr);
    for (node* op : body.nodes) op->adopted = false;
    for (pb::NodeProto* forwarder : body.forwarders) free_proto(forwarder);
    body.forwarders.clear();
  }

  /// Frees all that a graph holds, one node at a time: protobuf's own destructor would recurse.
  void clear(graph& top) {
    for_each_graph(
        top, [&](graph& body) { unlink(body); },
        [&](graph& body) {
          for (node* op : body.nodes) free_proto(std::exchange(op->proto, nullptr));
          body.nodes.clear();
        });
  }

  /// Frees a node that no graph lists.
  void erase(node& op) {
    for (graph* inner : op.regions) clear(*inner);
    free_proto(std::exchange(op.proto, nullptr));
    op.parent = nullptr;
  }
};

}  // namespace regraft::detail::onnx_ir
