// The members of the `indexed` view that only pass a call on to the adapter.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/ir/attributes.hpp>
#include <regraft/ir/detail/compiler.hpp>
#include <regraft/ir/detail/index.hpp>
#include <regraft/ir/editable.hpp>
#include <regraft/ir/equivalence.hpp>
#include <regraft/ir/signatures.hpp>
#include <regraft/ir/traits.hpp>

namespace regraft::detail {

/// tests/contract/members.sh fails if the view lacks a member that the library looks for.
template <readable_ir Ir>
class forwarding_index : public ir_index<Ir> {
  using traits = ir_traits<Ir>;

 public:
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using block = block_t<Ir>;
  using region = region_t<Ir>;
  using ir_index<Ir>::base;
  using ir_index<Ir>::ir_index;

  // Reading

  decltype(auto) roots() { return base().roots(); }
  decltype(auto) arguments(block b) { return base().arguments(b); }
  decltype(auto) operands(op o) { return base().operands(o); }
  decltype(auto) results(op o) { return base().results(o); }
  decltype(auto) regions(op o) { return base().regions(o); }
  decltype(auto) outputs(block b) { return traits::outputs(base(), b); }
  /// Also true of a value that the IR uses and never defines, so that transforms leave it alone.
  bool is_ambient(value v) { return traits::is_ambient(base(), v) || this->is_undefined(v); }
  bool same_type(value a, value b) { return traits::same_type(base(), a, b); }
  bool has_rank(value v) { return traits::has_rank(base(), v); }
  bool has_static_shape(value v) { return traits::has_static_shape(base(), v); }
  std::optional<std::uint64_t> size_in_bytes(value v, const dimension_values& dimensions) {
    return traits::size_in_bytes(base(), v, dimensions);
  }
  bool conflicts(op a, op b) { return traits::conflicts(base(), a, b); }
  bool may_read_from(op reader, op writer) { return traits::may_read_from(base(), reader, writer); }
  value_storage_t<Ir> storage_of(value v) { return traits::storage_of(base(), v); }
  void order_edges(op o, std::vector<order_edge_t<Ir>>& edges) { traits::order_edges(base(), o, edges); }
  bool is_constant(op o) { return traits::is_constant(base(), o); }
  bool is_terminator(op o) { return traits::is_terminator(base(), o); }
  bool is_prologue(op o) { return traits::is_prologue(base(), o); }
  bool is_yield(op o) { return traits::is_yield(base(), o); }
  bool same_operation(op a, op b) { return traits::same_operation(base(), a, b); }
  std::string_view op_name(op o) { return traits::op_name(base(), o); }
  std::optional<std::string> attribute_text(op o, std::string_view name) {
    return traits::attribute_text(base(), o, name);
  }
  std::optional<std::string> printed_attribute(op o, std::string_view name) {
    return traits::printed_attribute(base(), o, name);
  }
  std::optional<std::string> result_attribute_text(region function, std::size_t index,
                                                   std::string_view name) {
    return traits::result_attribute_text(base(), function, index, name);
  }
  std::optional<region> function_named(op o, std::string_view attribute) {
    return traits::function_named(base(), o, attribute);
  }
  region_facts region_info(region r) { return traits::region_info(base(), r); }
  bool knows_place_of(op o) { return traits::knows_place_of(base(), o); }
  void prefetch_ops(block b) { traits::prefetch_ops(base(), b); }
  void speculate(op o) { traits::speculate(base(), o); }
  bool can_replace(value old, value now) { return traits::can_replace(base(), old, now); }
  std::optional<operand_pair> commutative_operands(op o) { return traits::commutative_operands(base(), o); }
  bool same_when_merged(op_merge_t<Ir> ops) { return traits::same_when_merged(base(), ops); }
  bool can_merge(op_merge_t<Ir> ops) { return traits::can_merge(base(), ops); }
  void merge(op_merge_t<Ir> ops) { traits::merge(base(), ops); }
  bool can_yield(value v) { return traits::can_yield(base(), v); }
  bool can_clone(op o) { return traits::can_clone(base(), o); }
  bool is_frame_bound(op o) { return traits::is_frame_bound(base(), o); }
  bool accepts_passed(op user, std::size_t index, crossing way) {
    return traits::accepts_passed(base(), user, index, way);
  }
  bool can_call_from(block b) { return traits::can_call_from(base(), b); }
  call_limits call_limits_in(block b) { return traits::call_limits_in(base(), b); }
  bool can_pass_twice(value v) { return traits::can_pass_twice(base(), v); }
  std::uint64_t settings_hash(block b) { return traits::settings_hash(base(), b); }
  bool can_become_call(op o) { return traits::can_become_call(base(), o); }
  decltype(auto) blocks(region r) { return traits::blocks(base(), r); }
  decltype(auto) successors(block b) { return traits::successors(base(), b); }

  // Effects. For an adapter that takes no claim of purity, the view keeps it.

  op_effects effects(op o) {
    if (is_claimed(o)) [[unlikely]]
      return {.includes_regions = traits::effects(base(), o).includes_regions};
    return traits::effects(base(), o);
  }
  op_effects effects_but_traps(op o) {
    return is_claimed(o) ? effects(o) : traits::effects_but_traps(base(), o);
  }
  void storage_accesses(op o, std::vector<storage_access_t<Ir>>& accesses) {
    if (!is_claimed(o)) traits::storage_accesses(base(), o, accesses);
  }
  bool is_described(op o) { return traits::is_described(base(), o); }
  std::string_view purity_name(op o) { return traits::purity_name(base(), o); }
  void assume_pure(const purity_claim& claim) {
    if (!traits::assume_pure(base(), claim)) claim_ = claim;
  }

  // Lifetimes and recomputation

  storage_use storage_use_of(const use_t<Ir>& site) { return traits::storage_use_of(base(), site); }
  std::optional<buffer_facts> buffer_info(value v) { return traits::buffer_info(base(), v); }
  bool is_sequential_loop(op loop) { return traits::is_sequential_loop(base(), loop); }
  bool can_recompute(op o) { return traits::can_recompute(base(), o); }
  void set_integer_attribute(op o, std::string_view name, std::int64_t number) {
    traits::set_integer_attribute(base(), o, name, number);
  }

  // Back ends

  std::optional<std::string> element_type_of(value v) { return traits::element_type_of(base(), v); }
  std::optional<attribute_contents> attribute_value(op o, std::string_view name) {
    return traits::attribute_value(base(), o, name);
  }
  bool holds_constant(value v) { return traits::holds_constant(base(), v); }
  std::optional<std::string> backend_of(region body) { return traits::backend_of(base(), body); }
  void set_backend(region body, std::string_view name) { traits::set_backend(base(), body, name); }

  // Moving and rewriting

  bool can_place(op o, block b)
    requires movable_ir<Ir>
  {
    return base().can_place(o, b);
  }
  bool can_materialize(value v)
    requires detail::has_materialize<Ir>
  {
    return base().can_materialize(v);
  }

  // Outlining, wrapping and isolating

  bool can_outline(op o)
    requires outlinable_ir<Ir>
  {
    return base().can_outline(o);
  }
  bool can_pass(value v, crossing way)
    requires outlinable_ir<Ir> || wrappable_ir<Ir> || isolatable_ir<Ir>
  {
    return base().can_pass(v, way);
  }
  bool can_wrap(op o, std::string_view kind)
    requires wrappable_ir<Ir>
  {
    return base().can_wrap(o, kind);
  }
  bool can_isolate(op o)
    requires isolatable_ir<Ir>
  {
    return base().can_isolate(o);
  }

  // Control flow and inlining

  bool can_add_blocks(region r)
    requires supplies::can_add_blocks<Ir>
  {
    return base().can_add_blocks(r);
  }
  bool can_add_placeholder(value like) { return traits::can_add_placeholder(base(), like); }
  bool can_move_with_block(op o) { return traits::can_move_with_block(base(), o); }
  void markers_to_drop(op o, std::vector<op>& markers) { traits::markers_to_drop(base(), o, markers); }
  bool can_move_block(block b) { return traits::can_move_block(base(), b); }
  void mark_cold(region function) { traits::mark_cold(base(), function); }
  bool is_cold(op o) { return traits::is_cold(base(), o); }
  bool can_inline(op call)
    requires supplies::can_inline<Ir>
  {
    return base().can_inline(call);
  }
  bool can_dissolve(op o) { return traits::can_dissolve(base(), o); }
  bool belongs_at_entry(op o) { return traits::belongs_at_entry(base(), o); }
  std::string function_name(region function) { return traits::function_name(base(), function); }

  // Value flow, calls and equivalence

  bool can_vary(const use_t<Ir>& site)
    requires supplies::can_vary<Ir>
  {
    return base().can_vary(site);
  }
  bool can_vary_callee(op call)
    requires supplies::can_vary_callee<Ir>
  {
    return base().can_vary_callee(call);
  }

  void references(op o, std::vector<region>& functions) { traits::references(base(), o, functions); }
  bool is_return(op o) { return traits::is_return(base(), o); }
  bool same_call(op a, op b) { return traits::same_call(base(), a, b); }
  bool same_argument(value a, value b) { return traits::same_argument(base(), a, b); }
  std::vector<region> regions_to_compare(op o)
    requires supplies::regions_to_compare<Ir>
  {
    return base().regions_to_compare(o);
  }
  std::size_t operation_hash(op o) { return traits::operation_hash(base(), o); }
  std::size_t exact_hash(op o) { return traits::exact_hash(base(), o); }
  std::size_t argument_hash(value v) { return traits::argument_hash(base(), v); }
  std::size_t header_hash(region function) { return traits::header_hash(base(), function); }
  std::optional<call_site_t<Ir>> call_of(op o)
    requires call_ir<Ir>
  {
    return base().call_of(o);
  }
  bool is_private(region function)
    requires call_ir<Ir>
  {
    return base().is_private(function);
  }
  std::size_t result_count(region function)
    requires call_ir<Ir>
  {
    return base().result_count(function);
  }
  bool same_header(region a, region b)
    requires mergeable_ir<Ir>
  {
    return base().same_header(a, b);
  }

  // Attributes

  std::vector<std::string> attribute_names(op o)
    requires attribute_ir<Ir>
  {
    return base().attribute_names(o);
  }
  bool declares_attribute(op o, std::string_view name)
    requires attribute_ir<Ir>
  {
    return base().declares_attribute(o, name);
  }
  void copy_attribute(op source, op target, std::string_view name)
    requires attribute_ir<Ir>
  {
    base().copy_attribute(source, target, name);
  }
  void remove_attribute(op o, std::string_view name)
    requires attribute_ir<Ir>
  {
    base().remove_attribute(o, name);
  }

  // Lists and signatures

  bool can_erase(op o) { return traits::can_erase(base(), o); }
  std::optional<std::size_t> companion(block b, std::size_t index) {
    return traits::companion(base(), b, index);
  }
  bool can_edit_operands(op o, slots_t<Ir> slots)
    requires list_editable_ir<Ir>
  {
    return base().can_edit_operands(o, slots);
  }
  bool can_edit_results(op o, slots_t<Ir> slots)
    requires list_editable_ir<Ir>
  {
    return base().can_edit_results(o, slots);
  }
  bool can_edit_arguments(block b, slots_t<Ir> slots)
    requires list_editable_ir<Ir>
  {
    return base().can_edit_arguments(b, slots);
  }
  bool can_edit_signature(region function, slots_t<Ir> parameters, slots_t<Ir> results)
    requires signature_ir<Ir>
  {
    return base().can_edit_signature(function, parameters, results);
  }

 private:
  bool is_claimed(op o) { return !supplies::assume_pure<Ir> && claim_ && ask_claim(o); }
  REGRAFT_NOINLINE bool ask_claim(op o) { return claim_(purity_name(o), is_described(o)); }

  purity_claim claim_;
};

}  // namespace regraft::detail
