// Goes through a model as a run would, with facts in place of tensors.
#include "onnx-tool/value_sizes.hpp"

#include <algorithm>
#include <cstddef>
#include <deque>
#include <exception>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_set>
#include <utility>
#include <vector>

#include <regraft/adapters/onnx/dimensions.hpp>
#include <regraft/adapters/onnx/protos.hpp>

#include "onnx-tool/shapes/control_flow.hpp"
#include "onnx-tool/shapes/runtime_rules.hpp"
#include "onnx-tool/shapes/standard_rules.hpp"

namespace regraft::onnx_tool::shapes {
namespace {

using ir = onnx_adapter;

std::string_view plain_domain(std::string_view domain) { return domain == "ai.onnx" ? "" : domain; }

void apply_rule(node& n, std::string_view domain) {
  if (domain.empty()) return apply_standard_rule(n);
  if (domain != "com.microsoft" && domain != "com.microsoft.nchwc") return apply_library_rule(n, domain);
  const rule own = (domain == "com.microsoft" ? runtime_rules() : blocked_layout_rules()).find(n.name);
  if (own != nullptr) apply_own_rule(own, n);
}

/// In the order of the node's regions.
std::vector<const onnx::GraphProto*> subgraphs(ir::op op) {
  std::vector<const onnx::GraphProto*> found;
  for (const onnx::AttributeProto& attribute : ir::node_of(op).attribute()) {
    if (attribute.has_g()) found.push_back(&attribute.g());
    for (const onnx::GraphProto& each : attribute.graphs()) found.push_back(&each);
  }
  return found;
}

class size_inference {
 public:
  /// If there is a `record`, it gets the facts of each value that has an entry among the sizes.
  size_inference(const ir& adapter, const onnx::ModelProto& model, const dimension_values& bound,
                 fact_table* record)
      : ir_(adapter), model_(model), dimensions_(model), bound_(bound), record_(record) {
    for (const onnx::FunctionProto& function : model.functions()) {
      defaults_[&function] = onnx_default_attributes(function);
      local_names_.emplace(plain_domain(function.domain()), function.name());
    }
    for (const ir::block root : ir_.roots()) {
      for (const ir::block graph : nest_of(root)) budget_ += work_per_node * ir::ops(graph).size();
    }
  }

  /// Empty if it took numbers from the declarations, and the main graph shows those to be stale.
  std::optional<size_table> run(bool trusts_numbers) && {
    const bool has_whole_inputs = read_inputs();
    frames_.push_back({.graph = ir_.main_graph(),
                       .opsets = &model_.opset_import(),
                       .trusts_numbers = trusts_numbers && has_whole_inputs});
    while (!frames_.empty()) {
      frame& top = frames_.back();
      top.next < ir::ops(top.graph).size() ? start_node(top) : leave();
    }
    if (is_stale_ && has_taken_numbers_) {
      if (record_ != nullptr) record_->clear();
      return std::nullopt;
    }
    forget_skipped();
    if (record_ != nullptr)
      std::erase_if(*record_, [&](const auto& each) { return !sizes_.contains(each.first); });
    return std::move(sizes_);
  }

 private:
  using opset_list = google::protobuf::RepeatedPtrField<onnx::OperatorSetIdProto>;
  /// All that a call's results depend on.
  using call_key = std::tuple<ir::block, std::vector<std::optional<facts>>, attribute_map, bool>;

  /// Work is counted in nodes, and this many elements count as one more.
  static constexpr std::size_t elements_per_node = 16;
  static constexpr std::size_t work_per_node = 200;
  static constexpr std::size_t least_work = 20'000;

  /// A graph that is being gone through.
  struct frame {
    ir::block graph;
    const opset_list* opsets;
    /// Of the call that it is in.
    const attribute_map* attributes = nullptr;
    /// Whether an extent that is declared as a number is believed. It may have held only for an exporter's
    /// sample inputs, or on a loop's first trip, so it is not where the graph's arguments may vary.
    bool trusts_numbers = false;
    std::size_t next = 0;
    /// The node at `next`, while one of its subgraphs or its callee is above this frame.
    node waiting{};
    std::unique_ptr<subgraph_rule> rule{};
    call_key call{};
  };

  static std::vector<ir::block> nest_of(ir::block top) {
    std::vector<ir::block> graphs{top};
    for (std::size_t i = 0; i < graphs.size(); ++i) {
      for (const ir::op op : ir::ops(graphs[i]))
        graphs.insert(graphs.end(), ir::regions(op).begin(), ir::regions(op).end());
    }
    return graphs;
  }

  // Values

  [[nodiscard]] facts declared(ir::value value, bool is_input) const {
    const onnx::TypeProto* type = ir::type_of(value);
    if (type == nullptr) return {};
    facts known = facts_of(*type);
    for (std::size_t i = 0; known.shape && i < known.shape->size(); ++i) {
      const auto extent =
          dimensions_.extent(type->tensor_type().shape().dim(static_cast<int>(i)), is_input, bound_);
      if (extent && std::in_range<std::int64_t>(*extent))
        (*known.shape)[i] = static_cast<std::int64_t>(*extent);
    }
    return known;
  }

  /// A declaration only fills gaps. One that was wrong on an earlier trip or call does not even that.
  void complete(facts& known, ir::value value, const frame& in) {
    const onnx::TypeProto* type = ir::type_of(value);
    if (type == nullptr || known.items || refuted_.contains(value)) return;
    const std::optional<numbers> literal = facts_of(*type).shape;
    const bool runs_once = frames_.size() == 1;
    if (runs_once && known.shape && literal && !meet(*known.shape, *literal)) is_stale_ = true;
    if (runs_once && bytes_of(known)) return;
    facts claimed = declared(value, false);
    if (known.type == 0) known.type = claimed.type;
    if (!claimed.shape || !literal) return;
    if (!known.shape) known.shape = numbers(claimed.shape->size());
    if (!meet(*known.shape, *claimed.shape)) return void(refuted_.insert(value));
    for (std::size_t i = 0; i < known.shape->size(); ++i) {
      const bool is_number = (*literal)[i].is_known();
      if ((*known.shape)[i].is_known() || (is_number && !in.trusts_numbers)) continue;
      (*known.shape)[i] = (*claimed.shape)[i];
      has_taken_numbers_ = has_taken_numbers_ || is_number;
    }
  }

  void define(ir::value value, facts known) {
    if (ir::name_of(value).empty()) return void(sizes_[value] = 0);  // An output that is left out.
    forget_nonsense(known);
    spend_on(known);
    const std::optional<std::uint64_t> bytes = bytes_of(known);
    const auto [size, is_first] = sizes_.try_emplace(value, bytes);
    if (size->second != bytes) size->second.reset();
    if (record_ != nullptr) {
      facts& recorded = (*record_)[value];
      recorded = is_first ? known : join(recorded, known);
      recorded.elements.reset();
    }
    current_[value] = std::move(known);
  }

  void spend_on(const facts& known) {
    work_ += (known.elements ? known.elements->size() / elements_per_node : 0) +
             (known.items ? known.items->size() : 0);
  }

  /// Null for an absent operand, and for a parameter that the call leaves out.
  const facts* find(ir::value value) {
    if (value == nullptr) return nullptr;
    const std::optional<facts>& known = current_.try_emplace(value, facts{}).first->second;
    return known ? &*known : nullptr;
  }

  /// Defines a graph's initializers, and gives its other arguments.
  const std::vector<ir::value>& parameters(ir::block graph, const onnx::GraphProto& proto) {
    const auto [entry, is_new] = parameters_.try_emplace(graph);
    if (!is_new) return entry->second;
    std::unordered_map<std::string_view, facts> stored;
    for (const TensorProto& each : proto.initializer()) stored[each.name()] = facts_of(each);
    for (const onnx::SparseTensorProto& each : proto.sparse_initializer())
      stored[each.values().name()] =
          tensor(each.values().data_type(), numbers(each.dims().begin(), each.dims().end()));
    for (const ir::value argument : ir::arguments(graph)) {
      const auto found = stored.find(ir::name_of(argument));
      found != stored.end() ? define(argument, found->second) : void(entry->second.push_back(argument));
    }
    return entry->second;
  }

  /// Says whether all their shapes are whole. From IR version 4, a caller may replace an input's initializer.
  bool read_inputs() {
    for (const ir::value input : parameters(ir_.main_graph(), model_.graph()))
      define(input, declared(input, true));
    bool are_whole = true;
    for (const ir::value input :
         ir::arguments(ir_.main_graph()).first(static_cast<std::size_t>(model_.graph().input_size()))) {
      if (model_.ir_version() >= 4) {
        sizes_.erase(input);
        define(input, declared(input, true));
      }
      are_whole = are_whole && has_whole_shape(*find(input));
    }
    return are_whole;
  }

  // Nodes

  node read_node(const frame& in, ir::op op) {
    const onnx::NodeProto& proto = ir::node_of(op);
    node n{.name = proto.op_type(), .outputs = std::vector<facts>(ir::results(op).size())};
    for (const auto& opset : *in.opsets) {
      if (plain_domain(opset.domain()) == plain_domain(proto.domain())) n.opset = opset.version();
    }
    for (const ir::value operand : ir::operands(op)) n.inputs.push_back(find(operand));
    for (const onnx::AttributeProto& attribute : proto.attribute()) {
      if (attribute.ref_attr_name().empty()) {
        n.attributes[attribute.name()] = &attribute;
      } else if (in.attributes != nullptr && in.attributes->contains(attribute.ref_attr_name())) {
        n.attributes[attribute.name()] = in.attributes->at(attribute.ref_attr_name());
      }
    }
    work_ += 1 + (n.inputs.size() + n.outputs.size() + n.attributes.size()) / elements_per_node;
    return n;
  }

  void start_node(frame& in) {
    const ir::op op = ir::ops(in.graph)[in.next];
    in.waiting = read_node(in, op);
    if (const auto site = ir::call_of(op); site && ir::regions(op).empty())
      return start_call(in, site->callee);
    const std::string_view domain = plain_domain(ir::node_of(op).domain());
    // A runtime may run either a function or its own operator of that name, or another overload.
    const bool is_clear = !local_names_.contains({domain, in.waiting.name});
    if (!is_clear) unclear_names_.emplace(domain, in.waiting.name);
    in.rule = is_clear && domain.empty() ? subgraph_rule_of(in.waiting.name) : nullptr;
    attempt(in, [&]() -> std::optional<visit> {
      if (in.rule) return in.rule->first(in.waiting);
      require(is_clear && ir::regions(op).empty());
      apply_rule(in.waiting, domain);
      return std::nullopt;
    });
  }

  /// Takes a step of a rule, and then the visit that it asks for. If there is none, the node is finished.
  template <std::invocable Step>
  void attempt(frame& in, Step step) {
    const ir::op op = ir::ops(in.graph)[in.next];
    try {
      if (std::optional<visit> wish = step()) return enter_subgraph(in, op, std::move(*wish));
    } catch (const std::exception&) {  // Ours is `not_known`. The library throws several kinds.
      skipped_.insert(ir::regions(op).begin(), ir::regions(op).end());
    }
    finish_node(in);
  }

  void finish_node(frame& in) {
    const auto results = ir::results(ir::ops(in.graph)[in.next++]);
    for (std::size_t i = 0; i < results.size(); ++i) {
      forget_nonsense(in.waiting.outputs[i]);
      complete(in.waiting.outputs[i], results[i], in);
      define(results[i], std::move(in.waiting.outputs[i]));
    }
    in.rule.reset();
  }

  // Subgraphs and calls

  void enter_subgraph(frame& in, ir::op op, visit wish) {
    const std::vector<const onnx::GraphProto*> own = subgraphs(op);
    const auto index = static_cast<std::size_t>(std::ranges::find(own, wish.graph) - own.begin());
    require(index < own.size() && work_ < budget_);
    const ir::block graph = ir::regions(op)[index];
    const std::vector<ir::value>& arguments = parameters(graph, *wish.graph);
    require(arguments.size() == wish.arguments.size());
    const bool trusts_numbers = in.trusts_numbers && in.waiting.name != "Loop" &&
                                std::ranges::all_of(wish.arguments, has_whole_shape);
    for (std::size_t i = 0; i < arguments.size(); ++i) define(arguments[i], std::move(wish.arguments[i]));
    work_ += 1 + arguments.size();
    frames_.push_back(
        {.graph = graph, .opsets = in.opsets, .attributes = in.attributes, .trusts_numbers = trusts_numbers});
  }

  void start_call(frame& in, ir::block callee) {
    const onnx::FunctionProto& function = *ir::function_of(callee);
    auto& [key_callee, arguments, attributes, trusts_numbers] =
        in.call = {callee, {}, in.waiting.attributes, in.trusts_numbers};
    for (const onnx::AttributeProto& each : defaults_[&function]) attributes.try_emplace(each.name(), &each);
    for (const facts* input : in.waiting.inputs) {
      arguments.push_back(input != nullptr ? std::optional{*input} : std::nullopt);
      if (input == nullptr) continue;
      spend_on(*input);
      trusts_numbers = trusts_numbers && has_whole_shape(*input);
    }
    if (const auto done = calls_.find(in.call); done != calls_.end()) {
      in.waiting.outputs = done->second;
      return finish_node(in);
    }
    if (work_ >= budget_ || !active_.insert(callee).second) {
      skipped_.insert(callee);
      return finish_node(in);
    }
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      const ir::value parameter = ir::arguments(callee)[i];
      arguments[i] ? define(parameter, *arguments[i]) : current_[parameter].reset();
    }
    frames_.push_back({.graph = callee,
                       .opsets = &function.opset_import(),
                       .attributes = &attributes,
                       .trusts_numbers = trusts_numbers});
  }

  void leave() {
    const ir::block graph = frames_.back().graph;
    frames_.pop_back();
    if (frames_.empty()) return;
    frame& in = frames_.back();
    std::vector<facts> yielded;
    for (const ir::value output : ir::outputs(graph))
      yielded.push_back(find(output) != nullptr ? *find(output) : facts{});
    for (const facts& each : yielded) spend_on(each);
    if (in.rule) {
      // Quantization annotations come after the outputs proper.
      const ir::op op = ir::ops(in.graph)[in.next];
      const auto index = std::ranges::find(ir::regions(op), graph) - ir::regions(op).begin();
      yielded.resize(static_cast<std::size_t>(subgraphs(op)[static_cast<std::size_t>(index)]->output_size()));
      // Half of the work is kept for the rest of the model.
      return attempt(in, [&] { return in.rule->next(in.waiting, std::move(yielded), work_ < budget_ / 2); });
    }
    active_.erase(graph);
    yielded.resize(in.waiting.outputs.size());
    in.waiting.outputs = calls_[std::move(in.call)] = std::move(yielded);
    finish_node(in);
  }

  /// A graph that may run with facts that it was not gone through with has no certain sizes, and neither
  /// have the functions that it calls.
  void forget_skipped() {
    for (const ir::block root : ir_.roots().subspan(1)) {
      const onnx::FunctionProto& function = *ir::function_of(root);
      if (unclear_names_.contains({plain_domain(function.domain()), function.name()})) skipped_.insert(root);
    }
    for (std::vector<ir::block> open(skipped_.begin(), skipped_.end()); !open.empty();) {
      const ir::block graph = open.back();
      open.pop_back();
      const auto add = [&](ir::block inner) {
        if (skipped_.insert(inner).second) open.push_back(inner);
      };
      for (const ir::value argument : ir::arguments(graph)) sizes_.erase(argument);
      for (const ir::op op : ir::ops(graph)) {
        for (const ir::value result : ir::results(op)) sizes_.erase(result);
        std::ranges::for_each(ir::regions(op), add);
        if (const auto site = ir::call_of(op)) add(site->callee);
      }
    }
  }

  const ir& ir_;
  const onnx::ModelProto& model_;
  onnx_dimensions dimensions_;
  const dimension_values& bound_;
  fact_table* record_;
  std::unordered_map<const onnx::FunctionProto*, std::vector<onnx::AttributeProto>> defaults_;
  std::set<std::pair<std::string_view, std::string_view>> local_names_;
  /// Those of `local_names_` that a node has without being sure to call the function.
  std::set<std::pair<std::string_view, std::string_view>> unclear_names_;

  std::deque<frame> frames_;
  /// No function is entered twice at a time, so each value needs one entry.
  std::unordered_map<ir::value, std::optional<facts>> current_;
  std::unordered_set<ir::block> active_;
  std::unordered_set<ir::value> refuted_;
  /// A number or a rank that the main graph declares is wrong.
  bool is_stale_ = false;
  bool has_taken_numbers_ = false;
  std::unordered_map<ir::block, std::vector<ir::value>> parameters_;
  std::map<call_key, std::vector<facts>> calls_;
  std::unordered_set<ir::block> skipped_;
  std::size_t work_ = 0;
  std::size_t budget_ = least_work;
  size_table sizes_;
};

size_table infer(const ir& adapter, const onnx::ModelProto& model, const dimension_values& bound,
                 fact_table* record) {
  if (auto sizes = size_inference{adapter, model, bound, record}.run(/*trusts_numbers=*/true))
    return std::move(*sizes);
  return size_inference{adapter, model, bound, record}.run(/*trusts_numbers=*/false).value_or(size_table{});
}

}  // namespace
}  // namespace regraft::onnx_tool::shapes

namespace regraft::onnx_tool {

size_table infer_sizes(const onnx_adapter& ir, const onnx::ModelProto& model, const dimension_values& bound) {
  return shapes::infer(ir, model, bound, nullptr);
}

fact_table infer_facts(const onnx_adapter& ir, const onnx::ModelProto& model, const dimension_values& bound) {
  fact_table known;
  shapes::infer(ir, model, bound, &known);
  return known;
}

}  // namespace regraft::onnx_tool
