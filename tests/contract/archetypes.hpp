// Adapters that offer one concept and nothing more. Their members are only declared: nothing here is linked.
//
// missing_member.sh deletes members by name, so each has one line.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/ir/attributes.hpp>
#include <regraft/ir/editable.hpp>
#include <regraft/ir/equivalence.hpp>
#include <regraft/ir/signatures.hpp>

namespace archetype {

/// Has no order and no `std::hash`, and converts to nothing.
template <int Kind>
struct handle {
  bool operator==(const handle&) const;
};

/// Works in a range-for, and in no other way.
template <class Element>
struct range {
  struct sentinel {};
  struct iterator {
    Element operator*();
    void operator++();
    bool operator!=(sentinel);
  };
  range(const range&) = delete;
  iterator begin();
  sentinel end();
};

using op = handle<0>;
using value = handle<1>;
using block = handle<2>;
using region = handle<3>;
using boundary = regraft::boundary<op, value>;
using values = std::span<const value>;
using slots = std::span<const regraft::slot<value>>;

struct readable {
  using op = archetype::op;
  using value = archetype::value;
  using block = archetype::block;
  using region = archetype::region;
  struct hash {
    template <int Kind>
    std::size_t operator()(handle<Kind>) const;
  };

  readable(const readable&) = delete;
  range<region> roots();
  range<block> blocks(region);
  range<block> successors(block);
  range<op> ops(block);
  range<value> arguments(block);
  range<value> operands(op);
  range<value> results(op);
  range<region> regions(op);
};

struct navigable : readable {
  std::optional<op> defining_op(value);
  block defining_block(value);
  range<regraft::use<op, block>> uses(value);
  block parent_block(op);
  region parent_region(block);
  std::optional<op> parent_op(region);
  std::optional<op> first_op(block);
  std::optional<op> last_op(block);
  std::optional<op> next_op(op);
  std::optional<op> previous_op(op);
};

// Each of the rest extends `readable` or `navigable`.

template <class Base>
struct movable : Base {
  bool can_place(op, block);
  void set_ops(block, std::span<const op>);
};

template <>
struct movable<navigable> : navigable {
  bool can_place(op, block);
  void move(op, regraft::position<op, block>);
};

template <class Base>
struct rewritable : movable<Base> {
  void set_operand(op, std::size_t, value);
  op clone(op);
  void erase(op);
};

template <class Base>
struct outlinable : rewritable<Base> {
  bool can_outline(op);
  bool can_pass(value, regraft::crossing);
  region create_function(const boundary&);
  std::vector<op> set_returns(block, values);
  regraft::new_call<op, value> create_call(region, const boundary&);
};

template <class Base>
struct wrappable : rewritable<Base> {
  bool can_wrap(op, std::string_view);
  bool can_pass(value, regraft::crossing);
  op create_wrapper(const boundary&);
  std::vector<op> set_yields(block, values);
};

template <class Base>
struct isolatable : rewritable<Base> {
  bool can_isolate(op);
  bool can_pass(value, regraft::crossing);
  void add_inputs(op, values);
};

template <class Base>
struct list_editable : rewritable<Base> {
  bool can_edit_operands(op, slots);
  op edit_operands(op, slots);
  bool can_edit_results(op, slots);
  op edit_results(op, slots);
  bool can_edit_arguments(block, slots);
  void edit_arguments(block, slots);
};

// These extend any of the above.

template <class Base>
struct with_flow : Base {
  void region_links(op, std::vector<regraft::value_link<op, block, value>>&);
};

template <class Base>
struct with_calls : Base {
  std::optional<regraft::call_site<region>> call_of(op);
  bool is_private(region);
  std::size_t result_count(region);
};

template <class Base>
struct with_signatures : with_calls<Base> {
  bool can_edit_signature(region, slots, slots);
  region edit_signature(region, slots, slots);
};

template <class Base>
struct with_merging : with_calls<Base> {
  bool same_header(region, region);
  void set_callee(op, region);
  void erase_functions(std::span<const region>);
};

template <class Base>
struct with_branches : Base {
  bool can_add_blocks(region);
  bool can_retarget(block, block);
  block create_block(block, values);
  block split_block(regraft::position<op, block>, values);
  void add_jump(block, block, values);
  void retarget(block, std::span<const block>, values);
};

template <class Base>
struct with_dispatch : with_branches<Base> {
  void move_block(block, region);
  value add_selector(block, std::size_t);
  void add_dispatch(block, value, std::span<const block>);
};

template <class Base>
struct with_inlining : with_calls<Base> {
  bool can_inline(op);
};

template <class Base>
struct with_attributes : Base {
  std::vector<std::string> attribute_names(op);
  bool declares_attribute(op, std::string_view);
  void copy_attribute(op, op, std::string_view);
  void remove_attribute(op, std::string_view);
};

/// Something of any type, to pass to an algorithm.
template <class Type>
Type& any();

}  // namespace archetype
