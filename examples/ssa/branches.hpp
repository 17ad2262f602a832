// The members that let regraft edit the SSA IR's control flow, outline sets of its blocks, and inline.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <regraft/ir/cfg.hpp>
#include <regraft/ir/inlining.hpp>

#include "adapter.hpp"

namespace ssa {

struct branching_adapter : adapter {
  using values = std::span<const value>;

  static bool can_add_blocks(region) { return true; }
  static bool can_retarget(block, block) { return true; }

  block create_block(block near, values like) const {
    block made = code.add_block(near->parent, code.unused_label());
    while (made->phis.size() < like.size()) made->phis.push_back(code.make(opcode::phi, {}, made));
    return made;
  }

  block split_block(regraft::position<op, block> where, values like) const {
    block tail = create_block(where.block, like);
    for (node* phi : fed_phis(where.block)) std::ranges::replace(phi->labels, where.block, tail);
    while (where.before) {
      op moved = *std::exchange(where.before, next_op(*where.before));
      move(moved, {tail, std::nullopt});
    }
    return tail;
  }

  void add_jump(block from, block to, values passed) const {
    move(code.make(opcode::jump), {from, std::nullopt});
    retarget(from, {&to, 1}, passed);
  }

  static void retarget(block from, std::span<const block> targets, values outputs) {
    for (node* phi : fed_phis(from)) {
      const auto index = static_cast<std::ptrdiff_t>(incoming(phi, from));
      std::vector<node*> inputs = phi->inputs;
      inputs.erase(inputs.begin() + index);
      phi->labels.erase(phi->labels.begin() + index);
      set_inputs(phi, inputs);
    }
    from->code.back().labels.assign(targets.begin(), targets.end());
    auto output = outputs.begin();
    for (node* phi : fed_phis(from)) {
      phi->labels.push_back(from);
      phi->inputs.push_back(nullptr);
      set_input(phi, phi->inputs.size() - 1, *output++);
    }
  }

  value add_selector(block, std::size_t number) const { return code.immediate(std::to_string(number)); }

  void add_dispatch(block from, value selector, std::span<const block> targets) const {
    move(code.make(opcode::dispatch, {selector}), {from, std::nullopt});
    retarget(from, targets, {});
  }

  static bool can_add_placeholder(value) { return true; }
  value add_placeholder(block, value) const { return code.immediate("0"); }

  static void move_block(block b, region to) {
    std::erase(b->parent->blocks, b);
    to->blocks.push_back(b);
    b->parent = to;
  }

  static bool can_inline(op) { return true; }
};

static_assert(regraft::block_outlinable_ir<branching_adapter> && regraft::inlinable_ir<branching_adapter>);

}  // namespace ssa
