// A view that gives parents, use lists and cheap moves to an IR that has none.
#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <regraft/ir/cfg.hpp>
#include <regraft/ir/detail/forwarding_index.hpp>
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
///
/// This class has the members that update the view's tables. Its base class forwards the others to the
/// adapter.
template <readable_ir Ir>
class indexed : public detail::forwarding_index<Ir> {
  using traits = ir_traits<Ir>;

 public:
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using block = block_t<Ir>;
  using region = region_t<Ir>;
  using hash = typename decltype(detail::pick_hash<Ir>())::type;
  using detail::forwarding_index<Ir>::base;

  explicit indexed(Ir& ir) : detail::forwarding_index<Ir>(ir) {}
  indexed(const indexed&) = delete;
  indexed& operator=(const indexed&) = delete;
  ~indexed() { flush(); }

  void flush() {
    write_ops();
    this->refresh_edges();
    // An adapter that batches its own writes, as one that must choose scoped names does, finishes them here.
    if constexpr (requires { base().flush(); }) base().flush();
  }

  // Moving and rewriting

  /// There is no `move_ops`. Each moved op needs a new parent in the view's tables, so moving them one by one
  /// costs the same, and the adapter's own `move_ops` would leave those tables stale.
  void move(op o, const position_t<Ir>& where)
    requires movable_ir<Ir>
  {
    this->place(o, where);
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
    // A navigable IR keeps an erased op in its block until it is told, and would copy it.
    if (navigable_ir<Ir> && !erased_.empty() && !detail::is_empty(base().regions(o))) write_ops();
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

  void add_inputs(op o, std::span<const value> values)
    requires isolatable_ir<Ir>
  {
    base().add_inputs(o, values);
    this->refresh_op(o);
    for (const region r : this->regions(o)) {
      if (const auto entry = regraft::entry_block(base(), r)) this->refresh_block(*entry);
    }
  }

  // Control flow. The adapter finds terminators, and adds ops, in its own lists, which must be current.

  bool can_retarget(block from, block to)
    requires cfg_ir<Ir>
  {
    write_ops();
    return base().can_retarget(from, to);
  }

  block create_block(block near, std::span<const value> like)
    requires cfg_ir<Ir>
  {
    const block made = base().create_block(near, like);
    this->add_block(made, this->parent_region(near));
    return made;
  }

  block split_block(const position_t<Ir>& where, std::span<const value> like)
    requires cfg_ir<Ir>
  {
    write_ops();
    const block tail = base().split_block(where, like);
    this->add_block(tail, this->parent_region(where.block));
    this->follow_ops(tail);
    this->refresh_block(where.block);
    return tail;
  }

  void add_jump(block from, block to, std::span<const value> values)
    requires cfg_ir<Ir>
  {
    write_ops();
    base().add_jump(from, to, values);
    this->add_appended(from);
  }

  void retarget(block from, std::span<const block> targets, std::span<const value> outputs)
    requires cfg_ir<Ir>
  {
    write_ops();
    base().retarget(from, targets, outputs);
    this->refresh_block(from);
  }

  void redirect_edges(block from, block old, block now)
    requires supplies::redirect_edges<Ir>
  {
    write_ops();
    base().redirect_edges(from, old, now);
    this->refresh_block(from);
  }

  value add_selector(block b, std::size_t number)
    requires supplies::add_selector<Ir>
  {
    write_ops();
    const value made = base().add_selector(b, number);
    this->add_appended(b);
    return made;
  }

  void add_dispatch(block from, value selector, std::span<const block> targets)
    requires supplies::add_dispatch<Ir>
  {
    write_ops();
    base().add_dispatch(from, selector, targets);
    this->add_appended(from);
  }

  value add_placeholder(block b, value like)
    requires supplies::add_placeholder<Ir>
  {
    write_ops();
    const value made = base().add_placeholder(b, like);
    this->add_appended(b);
    return made;
  }

  void move_blocks(std::span<const block> moved, region r)
    requires supplies::move_blocks<Ir>
  {
    write_ops();
    base().move_blocks(moved, r);
    for (const block b : moved) this->note_parent(b, r);
  }

  // Value flow and calls

  void adapt_inlined(const inlined_call_t<Ir>& done) {
    if constexpr (navigable_ir<Ir>) write_ops();
    traits::adapt_inlined(base(), done);
  }

  new_value_t<Ir> create_callee_address(op call)
    requires supplies::create_callee_address<Ir>
  {
    new_value_t<Ir> made = base().create_callee_address(call);
    for (const op o : made.ops) this->add_op(o);
    return made;
  }

  op make_indirect(op call, value address)
    requires supplies::make_indirect<Ir>
  {
    const auto old_results = begin_edit(this->results(call));
    const op now = edited(call, base().make_indirect(call, address));
    follow_values(old_results, this->results(now), [](std::size_t index) { return std::optional{index}; });
    return now;
  }

  // The adapter looks for terminators in its own lists, which must be current.
  void region_links(op o, std::vector<link_t<Ir>>& links)
    requires flow_ir<Ir>
  {
    write_ops();
    traits::region_links(base(), o, links);
  }
  void result_parts(op o, std::vector<result_part_t<Ir>>& parts) {
    if constexpr (supplies::result_parts<Ir>) write_ops();
    traits::result_parts(base(), o, parts);
  }
  void branch_links(block b, std::vector<link_t<Ir>>& links)
    requires flow_ir<Ir>
  {
    write_ops();
    traits::branch_links(base(), b, links);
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

  // Lists and signatures

  op edit_operands(op o, slots_t<Ir> slots)
    requires list_editable_ir<Ir>
  {
    const auto old_results = begin_edit(this->results(o));
    const op now = edited(o, base().edit_operands(o, slots));
    follow_values(old_results, this->results(now), [](std::size_t index) { return std::optional{index}; });
    return now;
  }
  op edit_results(op o, slots_t<Ir> slots)
    requires list_editable_ir<Ir>
  {
    const auto old_results = begin_edit(this->results(o));
    const op now = edited(o, base().edit_results(o, slots));
    follow_values(old_results, this->results(now), [&](std::size_t index) { return slots[index].old; });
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
    const auto old_parameters = begin_edit(this->arguments(entry));
    const region now = base().edit_signature(function, parameters, results);
    if constexpr (navigable_ir<Ir>) {
      if (const auto definition = this->parent_op(function)) {
        edited(*definition, *base().parent_op(now));
      } else if (!(now == function)) {
        this->adopt_blocks(now);
      }
    }
    this->refresh_block(entry);
    follow_values(old_parameters, this->arguments(entry),
                  [&](std::size_t index) { return parameters[index].old; });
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

  /// Flushes the ops, and gives the values that the edit may replace. Only a navigable IR replaces any.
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
