// The adapter for an ONNX model, on its protobuf.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <utility>
#include <vector>

#include <regraft/adapters/onnx/detail/builder.hpp>
#include <regraft/adapters/onnx/detail/contents.hpp>
#include <regraft/adapters/onnx/detail/effects.hpp>
#include <regraft/adapters/onnx/detail/equivalence.hpp>
#include <regraft/adapters/onnx/detail/flow.hpp>
#include <regraft/adapters/onnx/detail/forwarding.hpp>
#include <regraft/adapters/onnx/detail/function_types.hpp>
#include <regraft/adapters/onnx/detail/inlining.hpp>
#include <regraft/adapters/onnx/detail/merging.hpp>
#include <regraft/adapters/onnx/detail/operators.hpp>
#include <regraft/adapters/onnx/detail/rare_types.hpp>
#include <regraft/adapters/onnx/detail/reader.hpp>
#include <regraft/adapters/onnx/detail/sharding.hpp>
#include <regraft/adapters/onnx/detail/sizes.hpp>
#include <regraft/adapters/onnx/detail/tables.hpp>
#include <regraft/adapters/onnx/detail/writer.hpp>
#include <regraft/ir/equivalence.hpp>
#include <regraft/ir/merging.hpp>
#include <regraft/ir/signatures.hpp>

namespace regraft {

/// The adapter has no use lists or parent links, so each transform builds an index of the model. To pay for
/// that only once, keep an `indexed` view of the adapter and pass that instead.
///
/// The roots are the main graph and the model's local functions. Handles are opaque. Edits reach the protobuf
/// on `flush`, which every transform and the destructor call; nothing else may edit the model meanwhile.
class onnx_adapter {
 public:
  using op = detail::onnx_ir::node*;
  using value = detail::onnx_ir::value*;
  using block = detail::onnx_ir::graph*;

 private:
  using slots = detail::onnx_ir::slot_span;

 public:
  /// New functions go into `function_domain`, which must not be one of ONNX's own or `com.microsoft`. Linear
  /// in the model, which it does not change.
  explicit onnx_adapter(ONNX_NAMESPACE::ModelProto& model, std::string function_domain = "regraft")
      : tables_{.model = &model},
        domain_(std::move(function_domain)),
        error_(detail::onnx_ir::reader{tables_, domain_}.read()) {
    // In a reserved domain, a runtime would run its own kernel if one has the name of a new function.
    if (!error_ && detail::onnx_ir::is_reserved_domain(domain_))
      error_ = "new functions cannot go into the reserved domain '" + domain_ + "'";
    if (error_) tables_.roots.clear();
  }
  onnx_adapter(const onnx_adapter&) = delete;
  onnx_adapter& operator=(const onnx_adapter&) = delete;
  ~onnx_adapter() {
    flush();
    for (const auto& each : tables_.nodes) {
      if (!each.adopted) tables_.free_proto(each.proto);
    }
  }

  /// Why the model cannot be read, such as a name that nothing defines. The adapter then has no roots.
  [[nodiscard]] const std::optional<std::string>& error() const { return error_; }

  /// A field of the model that the adapter has no rule for, such as "field 27 of ModelProto". It might name
  /// any value or function, so transforms then refuse every edit.
  [[nodiscard]] const std::optional<std::string>& unknown_field() const { return tables_.unknown_field; }

  /// Chooses names and writes the edits to the protobuf. Linear in the size of the edited functions or main
  /// graph.
  void flush() { detail::onnx_ir::write_changes(tables_); }

  // From handles to the protobuf. The results are up to date only after `flush`.

  /// Null if there is an `error`.
  [[nodiscard]] block main_graph() const { return error_ ? nullptr : tables_.roots.front(); }
  static const ONNX_NAMESPACE::NodeProto& node_of(op o) { return *o->proto; }
  /// Null unless the block is the body of a local function.
  static const ONNX_NAMESPACE::FunctionProto* function_of(block b) { return b->function; }
  /// Empty for an absent operand or result.
  static std::string_view name_of(value v) { return v != nullptr ? v->name : std::string_view{}; }
  /// Null where the model does not say. Run ONNX's shape inference first to have more.
  static const ONNX_NAMESPACE::TypeProto* type_of(value v) {
    return v != nullptr ? detail::onnx_ir::declared_type(*v) : nullptr;
  }

  // Reading

  [[nodiscard]] std::span<const block> roots() const { return tables_.roots; }
  static std::span<const op> ops(block b) { return b->nodes; }
  static std::span<const value> arguments(block b) { return b->arguments; }
  static std::span<const value> outputs(block b) { return b->outputs; }
  static std::span<const value> operands(op o) { return o->operands; }
  static std::span<const value> results(op o) { return o->results; }
  static std::span<const block> regions(op o) { return o->regions; }
  static std::string_view op_name(op o) { return o->name; }
  static region_facts region_info(block b) { return detail::onnx_ir::facts_of(*b); }
  static bool is_sequential_loop(op o) { return o->name == "Loop" || o->name == "Scan"; }
  static bool is_ambient(value v) { return v == nullptr; }
  static bool is_constant(op o) {
    return o->name == "Constant" && !detail::onnx_ir::refers_to_caller(*o) && !is_frozen(*o);
  }

  static bool has_rank(value v) { return type_of(v) != nullptr && type_of(v)->tensor_type().has_shape(); }
  /// Some exporters write -1 for a dimension that they do not know.
  static bool has_static_shape(value v) {
    if (!has_rank(v)) return false;
    const auto& dimensions = type_of(v)->tensor_type().shape().dim();
    return std::ranges::all_of(
        dimensions, [](const auto& each) { return each.has_dim_value() && each.dim_value() >= 0; });
  }

  /// Computed from the type that the model declares. `onnx_dimensions` says how `dimensions` applies.
  [[nodiscard]] std::optional<std::uint64_t> size_in_bytes(value v,
                                                           const dimension_values& dimensions) const {
    return sizes_.of(v, dimensions);
  }

  [[nodiscard]] op_effects effects(op o) const { return detail::onnx_ir::effects_of(tables_, *o); }
  /// True for the operators of ONNX and of onnxruntime, and for calls of local functions.
  [[nodiscard]] bool is_described(op o) const { return detail::onnx_ir::is_described(tables_, *o); }
  /// The claim is asked with each node's `op_name`. It has no effect in a function or main graph that must be
  /// left unchanged, as when there is an `unknown_field`.
  void assume_pure(purity_claim claim) {
    tables_.claim = std::move(claim);
    for (const block root : tables_.roots) root->summary.reset();
  }

  static std::optional<std::string> attribute_text(op o, std::string_view name) {
    const auto* attribute = detail::onnx_ir::find_attribute(*o, name);
    return attribute != nullptr && attribute->has_s() ? std::optional{attribute->s()} : std::nullopt;
  }

  static std::optional<std::string> printed_attribute(op o, std::string_view name) {
    const auto* attribute = detail::onnx_ir::find_attribute(*o, name);
    if (attribute == nullptr) return std::nullopt;
    ONNX_NAMESPACE::AttributeProto bare = detail::onnx_ir::meaning_of(*attribute);
    bare.clear_name();
    bare.clear_type();
    return "{" + bare.ShortDebugString() + "}";
  }

  // Back ends

  /// The element type that the model declares for a tensor.
  static std::optional<std::string> element_type_of(value v) {
    if (name_of(v).empty()) return std::string{};
    const auto name = onnx_element_name(type_of(v) != nullptr ? type_of(v)->tensor_type().elem_type() : 0);
    return name ? std::optional{std::string{*name}} : std::nullopt;
  }

  /// Looks in the node's attributes, and then in its `metadata_props`. An operator's default values are not
  /// known here.
  static std::optional<attribute_contents> attribute_value(op o, std::string_view name) {
    const auto* attribute = detail::onnx_ir::find_attribute(*o, name);
    return attribute != nullptr ? detail::onnx_ir::contents_of(*attribute)
                                : detail::onnx_ir::noted_number(*o, name);
  }
  static void set_integer_attribute(op o, std::string_view name, std::int64_t number) {
    detail::onnx_ir::set_note(*o->proto, detail::onnx_ir::node_metadata, name, std::to_string(number));
  }

  /// True for an initializer that no caller can override, and for an absent operand.
  static bool holds_constant(value v) { return v == nullptr || v->is_constant || is_sparse_weight(*v); }

  /// The entry `regraft.backend` of the function's `metadata_props`.
  static std::optional<std::string> backend_of(block body) {
    return body->function != nullptr ? detail::onnx_ir::backend_of(*body->function) : std::nullopt;
  }
  static void set_backend(block body, std::string_view name) {
    if (body->function != nullptr) detail::onnx_ir::set_backend(*body->function, name);
  }

  // Moving and rewriting

  [[nodiscard]] bool can_place(op o, block b) const {
    const block root = detail::onnx_ir::origin_of(*b);
    if (root != o->origin) {
      const auto version = [&](block in) {
        return detail::onnx_ir::version_of(detail::onnx_ir::opsets_of(tables_, *in), o->proto->domain());
      };
      if (is_frame_bound(o) || version(root) != version(o->origin)) return false;
    }
    if (o->name == detail::onnx_ir::gradient || is_frozen(*o) || has_annotated_result(*o))
      return b == o->parent;
    if (detail::onnx_ir::can_be_forwarded(tables_, *o)) return true;
    while (b != nullptr && b != o->parent) b = detail::onnx_ir::parent_of(*b);
    return b != nullptr;
  }

  void set_ops(block b, std::span<const op> order) {
    tables_.unlink(*b);
    b->nodes = std::vector<op>(order.begin(), order.end());
    b->awaits_nodes = false;
    for (const op o : b->nodes) o->parent = b;
  }

  /// Refuses in three cases. A graph that outputs `old` would need an Identity node that does not accept its
  /// type; a quantization annotation would pass to the wrong value; or a subgraph's input may shadow the name
  /// of `now`.
  [[nodiscard]] bool can_replace(value old, value now) const {
    return old != nullptr && now != nullptr && !old->is_annotated &&
           detail::onnx_ir::can_serve_any_use(*now) && !tables_.fixed_input_names.contains(now->name) &&
           (!old->is_yielded || detail::onnx_ir::can_stand_in(tables_, *old, *now));
  }

  void set_operand(op o, std::size_t index, value v) {
    detail::onnx_ir::replace_operand(*o, index, v);
    tables_.touch(o->parent);
  }

  void set_output(block b, std::size_t index, value v) {
    b->outputs[index] = detail::onnx_ir::mark_yielded(v);
    tables_.touch(b);
  }

  /// A copy would lack the original's quantization annotation.
  static bool can_clone(op o) { return !has_annotated_result(*o); }
  /// A runtime keeps every Constant in memory for the whole run, so copying a weight would only enlarge the
  /// file.
  static bool can_recompute(op o) { return o->name != "Constant" || o->proto->ByteSizeLong() <= 1024; }
  op clone(op o) { return detail::onnx_ir::node_copier{tables_}.copy(*o); }
  void erase(op o) { tables_.erase(*o); }

  /// Drops the declared shapes of the results, which may have held only under the op's guard.
  static void speculate(op o) {
    for (const value result : o->results) {
      const bool keeps_type = detail::onnx_ir::needs_declared_results(*o) && type_of(result) != nullptr;
      result->info = keeps_type ? std::optional{detail::onnx_ir::declaration_like(result)} : std::nullopt;
      result->declared = std::nullopt;
    }
    if (o->callee != nullptr) detail::onnx_ir::forget_types(*o->callee);
  }

  /// True for most initializers of subgraphs. Such a one becomes a Constant node when a user is hoisted.
  [[nodiscard]] bool can_materialize(value v) const {
    return v != nullptr && detail::onnx_ir::can_become_constant(tables_, *v);
  }
  op materialize(value v) { return detail::onnx_ir::turn_into_constant(tables_, *v); }

  // Outlining

  [[nodiscard]] bool is_frame_bound(op o) const {
    return is_frozen(*o) || detail::onnx_ir::refers_to_caller(*o) || detail::onnx_ir::names_overload(*o) ||
           detail::onnx_ir::needs_declared_results(*o) || detail::onnx_ir::fails_in_function(*o) ||
           detail::onnx_ir::is_forgiven_constant(tables_, *o);
  }
  [[nodiscard]] bool can_outline(op o) const {
    return o->name != detail::onnx_ir::gradient && !is_frozen(*o) &&
           !detail::onnx_ir::is_forgiven_constant(tables_, *o);
  }
  /// False only where a value of a type such as int4 or a map would go straight from a parameter into a call,
  /// or from a call to an output. onnxruntime cannot load that: see detail/rare_types.hpp.
  static bool can_pass(value v, crossing way) {
    return way == crossing::in ? detail::onnx_ir::can_enter_function(v)
                               : detail::onnx_ir::can_leave_function(v);
  }
  static bool can_pass_twice(value /*v*/) { return true; }
  /// No standard operator needs a constant operand. Any other may, so its Constant nodes are copied along
  /// instead of passed.
  [[nodiscard]] bool accepts_passed(op user, std::size_t index, crossing way) const {
    if (way == crossing::in && user->definition != nullptr &&
        detail::onnx_ir::must_not_skip_level(user->operands[index]))
      return false;
    const op producer = user->operands[index] != nullptr ? user->operands[index]->producer : nullptr;
    return producer == nullptr || !is_constant(producer) || user->callee != nullptr ||
           detail::onnx_ir::is_known_operator(*user) || !can_outline(producer);
  }
  /// A subgraph is an attribute, which a call cannot inherit.
  static bool can_become_call(op /*o*/) { return false; }
  /// False for IR version 1, whose attributes lack the `type` that version 8 requires. Also false in a
  /// function that reaches a call with an overload: onnxruntime infers no types after such a call, and one
  /// untyped operand would leave all results of a new call untyped.
  [[nodiscard]] bool can_call_from(block b) const {
    return tables_.model->ir_version() >= 2 && !origin_of(*b)->frozen && !origin_of(*b)->reaches_overload;
  }

  /// Raises the model's IR version to 8, if it is lower. From version 10 the function has the `value_info` of
  /// its parameters and results.
  block create_function(const boundary<op, value>& edge) {
    return detail::onnx_ir::add_function(tables_, domain_, edge.name, *edge.anchor, edge.inputs);
  }

  std::vector<op> set_returns(block b, std::span<const value> values) {
    return detail::onnx_ir::set_function_outputs(tables_, *b, values);
  }

  new_call<op, value> create_call(block function, const boundary<op, value>& edge) {
    const op call = detail::onnx_ir::add_call(tables_, *function, *edge.anchor, edge.inputs, edge.outputs);
    const auto given = results(call).first(edge.outputs.size());
    return {{call}, {given.begin(), given.end()}};
  }

  // Inlining

  [[nodiscard]] bool can_inline(op call) const { return detail::onnx_ir::can_inline(tables_, *call); }
  static bool knows_place_of(op o) { return o->inlined_into != nullptr; }
  void adapt_inlined(const inlined_call<op, value, block>& done) {
    detail::onnx_ir::adapt_inlined(tables_, done);
  }
  /// The name that `op_name` returns for a call of this function.
  static std::string function_name(block body) {
    return body->function != nullptr
               ? detail::onnx_ir::qualified(body->function->domain(), body->function->name())
               : std::string{};
  }

  // Value flow and calls

  void region_links(op o, std::vector<value_link<op, block, value>>& links) const {
    detail::onnx_ir::add_links(tables_, *o, links);
  }

  static std::optional<call_site<block>> call_of(op o) {
    if (o->callee == nullptr) return std::nullopt;
    return call_site<block>{o->callee, 0, o->operands.size()};
  }
  static bool is_private(block function) { return function->function != nullptr && !function->is_public; }
  static std::size_t result_count(block function) { return function->outputs.size(); }

  // Lists and signatures. Every node and function keeps at least one output.

  [[nodiscard]] bool can_edit_operands(op o, slots edit) const {
    const auto layout = detail::onnx_ir::carried_values(tables_, *o);
    return (o->callee != nullptr && !is_frozen(*o)) ||
           (layout && edits_only_carried(*layout, layout->first_operand, o->operands.size(), edit));
  }

  [[nodiscard]] bool can_edit_results(op o, slots edit) const {
    if (edit.empty() || is_frozen(*o)) return false;
    const auto layout = detail::onnx_ir::carried_values(tables_, *o);
    return o->callee != nullptr || detail::onnx_ir::is_conditional(*o) ||
           (layout && edits_only_carried(*layout, 0, o->results.size(), edit));
  }

  [[nodiscard]] bool can_edit_arguments(block b, slots edit) const {
    const auto layout =
        b->holder != nullptr ? detail::onnx_ir::carried_values(tables_, *b->holder) : std::nullopt;
    return layout && edits_only_carried(*layout, layout->first_operand, b->arguments.size(), edit);
  }

  static bool can_edit_signature(block function, slots /*parameters*/, slots returned) {
    return is_private(function) && !function->frozen && !returned.empty();
  }

  op edit_operands(op o, slots edit) {
    detail::onnx_ir::apply_slots(o->operands, edit, [](value added) { return added; });
    tables_.touch(o->parent);
    return o;
  }

  op edit_results(op o, slots edit) {
    detail::onnx_ir::edit_results(tables_, *o, edit);
    return o;
  }

  void edit_arguments(block b, slots edit) { detail::onnx_ir::edit_arguments(tables_, *b, edit); }
  void edit_outputs(block b, slots edit) { detail::onnx_ir::edit_outputs(tables_, *b, edit); }

  /// A function declares no results apart from its outputs.
  block edit_signature(block function, slots parameters, slots /*returned*/) {
    edit_arguments(function, parameters);
    return function;
  }

  /// Erases the initializers of a graph that `unused` accepts and that are not also inputs, and returns how
  /// many. No transform calls this: to a transform, an initializer is a block argument with no source.
  template <std::predicate<value> Unused>
  std::size_t erase_initializers(block b, Unused unused) {
    return detail::onnx_ir::erase_initializers(tables_, *b, unused);
  }

  // Equivalence

  static bool same_call(op a, op b) { return fingerprint_of(*a) == fingerprint_of(*b); }
  static bool same_operation(op a, op b) { return same_operator(*a, *b) && same_call(a, b); }
  static bool same_argument(value a, value b) { return fingerprint_of(*a) == fingerprint_of(*b); }
  static std::vector<block> regions_to_compare(op o) { return detail::onnx_ir::regions_by_name(*o); }
  /// Whether a parameter may replace this constant. Not if it is a graph's output or has a rare type, since
  /// either would need an Identity node, and not in a sharded node.
  static bool can_vary(const use<op, block>& site) {
    const value constant = site.op ? (*site.op)->operands[site.index] : nullptr;
    return constant != nullptr && constant->rarity.opset == 0 && (*site.op)->sharded.empty();
  }
  static bool same_header(block a, block b) { return detail::onnx_ir::same_header(*a, *b); }
  static std::size_t operation_hash(op o) {
    return std::hash<std::string>{}(std::string{o->name} + computation_of(*o).bytes());
  }
  // Not static, so that they are ignored if a derived adapter replaces the matching comparison.
  [[nodiscard]] std::size_t exact_hash(op o) const { return detail::onnx_ir::exact_hash(*o); }
  [[nodiscard]] std::size_t argument_hash(value v) const { return fingerprint_of(*v).hash(); }
  [[nodiscard]] std::size_t header_hash(block body) const { return detail::onnx_ir::header_hash(*body); }

  [[nodiscard]] std::optional<operand_pair> commutative_operands(op o) const {
    return detail::onnx_ir::is_commutative(tables_, *o) ? std::optional{operand_pair{}} : std::nullopt;
  }
  /// Ignores declared shapes, since shape inference invents new names for each result's unknown dimensions.
  /// The shapes of the node that stays hold for both.
  static bool same_when_merged(op_merge<op> ops) {
    return same_operator(*ops.kept, *ops.duplicate) &&
           computation_of(*ops.kept) == computation_of(*ops.duplicate);
  }
  [[nodiscard]] bool can_merge(op_merge<op> ops) const {
    return detail::onnx_ir::can_merge(tables_, *ops.kept, *ops.duplicate);
  }
  static void merge(op_merge<op> ops) { detail::onnx_ir::merge(*ops.kept, *ops.duplicate); }

  void set_callee(op call, block function) { detail::onnx_ir::set_callee(tables_, *call, *function); }

  void erase_functions(std::span<const block> functions) {
    const std::unordered_set<block> gone{functions.begin(), functions.end()};
    for (const block function : functions) tables_.clear(*tables_.dropped.emplace_back(function));
    std::erase_if(tables_.roots, [&](block root) { return gone.contains(root); });
    flush();
  }

 private:
  detail::onnx_ir::tables tables_;
  std::string domain_;
  std::optional<std::string> error_;
  detail::onnx_ir::declared_sizes sizes_{tables_};
};

}  // namespace regraft
