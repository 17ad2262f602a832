// What the ONNX adapter knows about a model: its graphs, nodes and values, with every name resolved.
#pragma once

#include <onnx/onnx_pb.h>
#include <range/v3/view/reverse.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/adapters/onnx/detail/names.hpp>
#include <regraft/ir/effects.hpp>

namespace regraft::detail::onnx_ir {

namespace pb = ::ONNX_NAMESPACE;

struct node;
struct graph;

/// An absent operand is a null `value*`. An absent result is a value with no name.
struct value {
  /// A wish until the root is written, when a name that would clash or shadow is replaced.
  std::string name{};
  node* producer = nullptr;
  /// Its entry in `value_info`.
  std::optional<pb::ValueInfoProto> info{};
  /// What a graph's inputs, initializers or outputs say about it.
  std::optional<pb::ValueInfoProto> declared{};
  /// The tensor that names its initializer: the initializer itself, or the values of `sparse`.
  pb::TensorProto* initializer = nullptr;
  const pb::SparseTensorProto* sparse = nullptr;
  /// It always holds its dense initializer: no caller overrides it, and no training step updates it.
  bool is_constant = false;
};

struct node {
  /// Its input and output names are stale until the root is written. Null once erased.
  pb::NodeProto* proto = nullptr;
  std::vector<value*> operands{};
  std::vector<value*> results{};
  /// In the order of its attributes.
  std::vector<graph*> regions{};
  /// The graph that listed it last.
  graph* parent = nullptr;
  /// The root that it was read or made in, whose opsets give it its meaning.
  graph* origin = nullptr;
  graph* callee = nullptr;
  std::string_view name{};
  /// A list in the protobuf owns `proto`. Otherwise the tables do.
  bool adopted = false;
};

/// How one output of a graph is declared.
struct port {
  pb::ValueInfoProto declared{};
  /// The name of the Identity node that stood here.
  std::string forwarder{};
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
  /// The main graph's go on with the values that the model refers to by name from outside its nodes.
  std::vector<value*> outputs{};
  std::vector<port> ports{};
  /// Identity nodes that only the protobuf has, because ONNX cannot yield their operands directly.
  std::vector<pb::NodeProto*> forwarders{};
  /// The protobuf lists `nodes` and `forwarders`, and owns them. Otherwise its list is empty.
  bool linked = true;
  bool changed = false;
  bool sorted = true;
  /// A function that is called in ways that the adapter cannot see or cannot follow.
  bool is_public = false;
  /// A new function whose nodes a view may still be holding back.
  bool awaits_nodes = false;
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

/// The subgraphs in a node's attributes, in order.
inline std::vector<pb::GraphProto*> subgraphs(pb::NodeProto& proto) {
  std::vector<pb::GraphProto*> found;
  for (pb::AttributeProto& attribute : *proto.mutable_attribute()) {
    if (attribute.has_g()) found.push_back(attribute.mutable_g());
    for (pb::GraphProto& each : *attribute.mutable_graphs()) found.push_back(&each);
  }
  return found;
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

/// Records stay until the adapter goes, so no handle is ever handed out twice.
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
