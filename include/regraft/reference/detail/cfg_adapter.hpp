// The reference adapter's members that make blocks and change branches, with the ops of `cf`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/reference/detail/list_adapter.hpp>

namespace regraft::reference::detail {

class cfg_adapter : public list_adapter {
  using values = std::span<const value>;

 public:
  using list_adapter::list_adapter;

  static bool can_add_blocks(region body) {
    return rules::has_word("func.func scf.execute_region", body->parent->name);
  }
  bool can_retarget(block from, block /*to*/) {
    return from->last != nullptr && row(from->last).shape == op_shape::branch;
  }

  /// It comes last in the region.
  block create_block(block near, values like) {
    block made = program_->add_block(near->parent);
    for (value model : like) copy_argument(model, made);
    return made;
  }

  block split_block(regraft::position<op, block> where, values like) {
    block tail = create_block(where.block, like);
    for (op next = where.before.value_or(nullptr); next != nullptr;)
      module::move(std::exchange(next, next->next), tail);
    return tail;
  }

  void add_jump(block from, block to, values passed) {
    op jump = append(from, "cf.br");
    for (value each : passed) module::add_operand(jump, each);
    module::add_successor(jump, to);
  }

  static void retarget(block from, std::span<const block> targets, values /*outputs*/) {
    for (std::size_t i = 0; i < targets.size(); ++i) module::set_successor(from->last, i, targets[i]);
  }

  /// Reads the shorter of two lists: the branch's edges, or those that lead to `old`.
  void redirect_edges(block from, block old, block now) {
    op branch = from->last;
    if (branch->successors.size() <= old->predecessors.size()) {
      for (std::size_t i = 0; i < branch->successors.size(); ++i) {
        if (branch->successors[i] == old) module::set_successor(branch, i, now);
      }
      return;
    }
    for (const reference::use edge : std::vector{old->predecessors}) {
      if (edge.user == branch) module::set_successor(branch, edge.index, now);
    }
  }

  value add_selector(block owner, std::size_t number) {
    return add_constant(owner, std::to_string(number), "i32");
  }

  /// The last target is the default.
  void add_dispatch(block from, value selector, std::span<const block> targets) {
    op dispatch = append(from, "cf.switch");
    module::add_operand(dispatch, selector);
    module::add_successor(dispatch, targets.back());
    const std::vector<std::int64_t> sizes(targets.size() - 1);
    std::string cases;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      cases.append(i == 0 ? "" : ", ").append(std::to_string(i));
      module::add_successor(dispatch, targets[i]);
    }
    program_->set_attribute(dispatch->properties, case_segments, spell_integer_array(sizes));
    program_->set_attribute(dispatch->properties, "case_values",
                            "dense<[" + cases + "]> : vector<" + std::to_string(sizes.size()) + "xi32>");
    program_->set_attribute(dispatch->properties, operand_segments, "array<i32: 1, 0, 0>");
  }

  bool can_add_placeholder(value like) const {
    const std::string_view type = program_->resolve(like->type);
    return type == "index" || is_float(type) || (type.starts_with('i') && integer_of(type.substr(1)));
  }

  value add_placeholder(block owner, value like) {
    const std::string_view type = program_->resolve(like->type);
    return add_constant(owner, is_float(type) ? "0.000000e+00" : "0", type);
  }

  static bool is_cold(op subject) {
    return subject->name == "ub.unreachable" || subject->name == "llvm.unreachable";
  }

  void mark_cold(region function) { program_->set_attribute(function->parent->properties, "no_inline", ""); }

 private:
  static bool is_float(std::string_view type) { return rules::has_word("bf16 f16 f32 f64", type); }

  op append(block owner, std::string_view name) {
    op made = create_like(owner->parent->parent, name);
    module::move(made, owner);
    return made;
  }

  value add_constant(block owner, const std::string& number, std::string_view type) {
    op constant = append(owner, "arith.constant");
    constant->source = {};
    program_->set_attribute(constant->properties, "value", number + " : " + std::string{type});
    return program_->add_result(constant, type);
  }
};

}  // namespace regraft::reference::detail
