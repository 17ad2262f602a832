// A view that gives parents, use lists and cheap moves to an IR that has none.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/ir/attributes.hpp>
#include <regraft/ir/detail/index.hpp>
#include <regraft/ir/editable.hpp>
#include <regraft/ir/equivalence.hpp>
#include <regraft/ir/signatures.hpp>

namespace regraft {

/// Makes any readable IR navigable, with the same handles, and models every other concept that the IR does.
///
/// It is built from `roots`, in linear time, since a smaller scope would miss outside uses. Transforms build
/// one for a bare adapter by themselves; keep your own, and pass it instead, to pay for it once. While it
/// lives, every edit must go through it.
///
/// The view owns the order of ops, because moving them one by one in a vector is quadratic. `flush` writes
/// each changed block back; every transform calls it before it returns, and so does the destructor.
template <readable_ir Ir>
class indexed : public detail::ir_index<Ir> {
  using traits = ir_traits<Ir>;

 public:
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using block = block_t<Ir>;
  using region = region_t<Ir>;
  using hash = typename decltype(detail::pick_hash<Ir>())::type;
  using detail::ir_index<Ir>::base;

  explicit indexed(Ir& ir) : detail::ir_index<Ir>(ir) {}
  indexed(const indexed&) = delete;
  indexed& operator=(const indexed&) = delete;
  ~indexed() { flush(); }

  void flush() {
    write_ops();
    this->refresh_edges();
    // An adapter that batches its own writes, as one that must choose scoped names does, finishes them here.
    if constexpr (requires { base().flush(); }) base().flush();
  }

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
  op_effects effects(op o) { return traits::effects(base(), o); }
  bool conflicts(op a, op b) { return traits::conflicts(base(), a, b); }
  value_storage_t<Ir> storage_of(value v) { return traits::storage_of(base(), v); }
  void storage_accesses(op o, std::vector<storage_access_t<Ir>>& accesses) {
    traits::storage_accesses(base(), o, accesses);
  }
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
  bool can_become_call(op o) { return traits::can_become_call(base(), o); }
  decltype(auto) blocks(region r) { return traits::blocks(base(), r); }
  decltype(auto) successors(block b) { return traits::successors(base(), b); }

  // Moving and rewriting

  bool can_place(op o, block b)
    requires movable_ir<Ir>
  {
    return base().can_place(o, b);
  }
  void move(op o, const position_t<Ir>& where)
    requires movable_ir<Ir>
  {
    this->place(o, where);
  }

  bool can_materialize(value v)
    requires detail::has_materialize<Ir>
  {
    return base().can_materialize(v);
  }
  op materialize(value v)
    requires detail::has_materialize<Ir>
  {
    return added(base().materialize(v));
  }

  void set_operand(op o, std::size_t index, value v)
    requires rewritable_ir<Ir>
  {
    base().set_operand(o, index, v);
    this->note_use(use_t<Ir>::operand(o, index), v);
  }

  void set_output(block b, std::size_t index, value v)
    requires rewritable_ir<Ir>
  {
    if constexpr (detail::has_outputs<Ir>) base().set_output(b, index, v);
    this->note_use(use_t<Ir>::output(b, index), v);
  }

  op clone(op o)
    requires rewritable_ir<Ir>
  {
    this->write_back_inside(o, writer());
    return added(base().clone(o));
  }

  void erase(op o)
    requires rewritable_ir<Ir>
  {
    this->refresh_edges();
    this->remove(o);
    erased_.push_back(o);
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

  new_function_t<Ir> create_function(const boundary_t<Ir>& edge)
    requires outlinable_ir<Ir>
  {
    const new_function_t<Ir> made = base().create_function(edge);
    if (made.definition) {
      this->place(added(*made.definition), made.where, true);
    } else {
      this->add_root(made.body);
    }
    return made;
  }

  std::vector<op> set_returns(block b, std::span<const value> values)
    requires outlinable_ir<Ir>
  {
    return ended(b, base().set_returns(b, values));
  }

  new_call_t<Ir> create_call(region function, const boundary_t<Ir>& edge)
    requires outlinable_ir<Ir>
  {
    new_call_t<Ir> made = base().create_call(function, edge);
    for (const op o : made.ops) this->add_op(o);
    return made;
  }

  void move_block(block b, region r)
    requires detail::has_move_block<Ir>
  {
    base().move_block(b, r);
    this->note_parent(b, r);
  }

  bool can_wrap(op o, std::string_view kind)
    requires wrappable_ir<Ir>
  {
    return base().can_wrap(o, kind);
  }
  op create_wrapper(const boundary_t<Ir>& edge)
    requires wrappable_ir<Ir>
  {
    return added(base().create_wrapper(edge));
  }
  std::vector<op> set_yields(block b, std::span<const value> values)
    requires wrappable_ir<Ir>
  {
    return ended(b, base().set_yields(b, values));
  }

  bool can_isolate(op o)
    requires isolatable_ir<Ir>
  {
    return base().can_isolate(o);
  }
  void add_inputs(op o, std::span<const value> values)
    requires isolatable_ir<Ir>
  {
    base().add_inputs(o, values);
    this->refresh_op(o);
    for (const region r : regions(o)) {
      if (const auto entry = regraft::entry_block(base(), r)) this->refresh_block(*entry);
    }
  }

  // Value flow, calls and equivalence

  // The adapter looks for terminators in its own lists, which must be current.
  void region_links(op o, std::vector<link_t<Ir>>& links)
    requires flow_ir<Ir>
  {
    write_ops();
    traits::region_links(base(), o, links);
  }
  void result_parts(op o, std::vector<result_part_t<Ir>>& parts) {
    if constexpr (requires { base().result_parts(o, parts); }) write_ops();
    traits::result_parts(base(), o, parts);
  }
  void branch_links(block b, std::vector<link_t<Ir>>& links)
    requires flow_ir<Ir>
  {
    write_ops();
    traits::branch_links(base(), b, links);
  }
  void references(op o, std::vector<region>& functions) { traits::references(base(), o, functions); }
  bool is_return(op o) { return traits::is_return(base(), o); }
  bool same_call(op a, op b) { return traits::same_call(base(), a, b); }
  bool same_argument(value a, value b) { return traits::same_argument(base(), a, b); }
  auto regions_to_compare(op o)
    requires detail::has_regions_to_compare<Ir>
  {
    return base().regions_to_compare(o);
  }
  std::size_t operation_hash(op o) { return traits::operation_hash(base(), o); }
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

  void set_callee(op call, region function)
    requires mergeable_ir<Ir>
  {
    base().set_callee(call, function);
    this->refresh_op(call);
  }

  void erase_functions(std::span<const region> functions)
    requires mergeable_ir<Ir>
  {
    flush();
    for (const region function : functions) this->remove_function(function);
    base().erase_functions(functions);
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

  op edit_operands(op o, slots_t<Ir> slots)
    requires list_editable_ir<Ir>
  {
    const auto old_results = begin_edit(results(o));
    const op now = edited(o, base().edit_operands(o, slots));
    follow_values(old_results, results(now), [](std::size_t index) { return std::optional{index}; });
    return now;
  }
  op edit_results(op o, slots_t<Ir> slots)
    requires list_editable_ir<Ir>
  {
    const auto old_results = begin_edit(results(o));
    const op now = edited(o, base().edit_results(o, slots));
    follow_values(old_results, results(now), [&](std::size_t index) { return slots[index].old; });
    return now;
  }
  /// Where branches pass values as outputs, the adapter changes those too. The view sees that at `flush`.
  void edit_arguments(block b, slots_t<Ir> slots)
    requires list_editable_ir<Ir>
  {
    write_ops();
    base().edit_arguments(b, slots);
    this->refresh_block(b);
    if constexpr (detail::has_outputs<Ir>) this->note_edges_to(b);
  }
  void edit_outputs(block b, slots_t<Ir> slots)
    requires list_editable_ir<Ir>
  {
    if constexpr (detail::has_outputs<Ir>) {
      write_ops();
      base().edit_outputs(b, slots);
      this->refresh_block(b);
    }
  }
  region edit_signature(region function, slots_t<Ir> parameters, slots_t<Ir> results)
    requires signature_ir<Ir>
  {
    const block entry = *regraft::entry_block(base(), function);
    const auto old_parameters = begin_edit(arguments(entry));
    const region now = base().edit_signature(function, parameters, results);
    if constexpr (navigable_ir<Ir>) {
      if (const auto definition = this->parent_op(function)) {
        edited(*definition, *base().parent_op(now));
      } else if (!(now == function)) {
        this->adopt_blocks(now);
      }
    }
    this->refresh_block(entry);
    follow_values(old_parameters, arguments(entry), [&](std::size_t index) { return parameters[index].old; });
    return now;
  }

 private:
  /// Brings the adapter's lists of ops up to date.
  void write_ops() {
    if constexpr (movable_ir<Ir>) this->write_back(writer());
    if constexpr (rewritable_ir<Ir>) {
      for (const op o : erased_) base().erase(o);
      erased_.clear();
    }
  }

  /// Gives the values that the edit may replace. Only a navigable IR may.
  template <range_of<value> Values>
  std::vector<value> begin_edit([[maybe_unused]] Values&& values) {
    std::vector<value> old;
    if constexpr (navigable_ir<Ir>) detail::assign(old, values);
    write_ops();  // An erased op must not be left using a value that goes.
    return old;
  }

  op edited(op before, op after) {
    if (after == before) {
      this->refresh_op(after);
    } else {
      this->replace_op(before, after);
    }
    return after;
  }

  /// `origin(index)` is where an entry of `now` stood in `old`, if it did.
  template <range_of<value> Values, std::invocable<std::size_t> Origin>
  void follow_values(const std::vector<value>& old, Values&& now, Origin origin) {
    if (old.empty()) return;
    std::size_t index = 0;
    for (const value v : now) {
      if (const std::optional<std::size_t> from = origin(index++)) this->move_uses(old[*from], v);
    }
  }

  auto writer()
    requires movable_ir<Ir>
  {
    return [this](block b, const std::vector<op>& order) {
      if constexpr (navigable_ir<Ir>) {
        for (const op o : order) base().move(o, position_t<Ir>{b, std::nullopt});
      } else {
        base().set_ops(b, std::span<const op>{order});
      }
    };
  }

  op added(op o) {
    this->add_op(o);
    return o;
  }

  std::vector<op> ended(block b, std::vector<op> made) {
    for (const op o : made) this->add_op(o);
    this->refresh_block(b);
    return made;
  }

  std::vector<op> erased_;
};

}  // namespace regraft
