// Adapts the SSA IR through its own parents and use lists. docs/ssa-adapters.md quotes it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <range/v3/view/transform.hpp>

#include <regraft/ir/equivalence.hpp>
#include <regraft/ir/signatures.hpp>
#include <regraft/ir/traits.hpp>

#include "ir.hpp"

namespace ssa {

struct reader {
  using op = node*;
  using value = node*;
  using block = ssa::block*;
  using region = function*;
  program& code;

  const auto& roots() const { return code.functions; }
  static const auto& blocks(region f) { return f->blocks; }
  static std::span<const block> successors(block b) {
    return b->code.empty() ? std::span<const block>{} : b->code.back().labels;
  }
  static auto ops(block b) {
    return ranges::views::transform(b->code, [](node& n) { return &n; });
  }
  static const auto& operands(op o) { return o->inputs; }
  static std::vector<value> results(op o) { return std::vector<value>(o->has_result ? 1 : 0, o); }
  static std::array<region, 0> regions(op) { return {}; }
  static bool is_ambient(value v) { return v->code == opcode::immediate; }
  static bool is_terminator(op o) { return o->code >= opcode::jump; }
  static bool is_yield(op o) { return o->code == opcode::ret; }
  static regraft::region_facts region_info(region) {
    return {.runs = regraft::frequency::unknown,
            .ordered = true,
            .takes_ops = true,
            .isolated = true,
            .is_function = true};
  }

  static std::vector<node*> fed_phis(block b) {
    std::vector<node*> phis;
    const auto all = successors(b);
    for (auto next = all.begin(); next != all.end(); ++next) {
      if (std::find(all.begin(), next, *next) != next) continue;  // A second edge to the same block.
      phis.insert(phis.end(), (*next)->phis.begin(), (*next)->phis.end());
    }
    return phis;
  }
  static const auto& arguments(block b) { return b->phis; }
  static std::vector<value> outputs(block b) {
    std::vector<value> inputs = fed_phis(b);
    for (value& phi : inputs) phi = phi->inputs[incoming(phi, b)];
    return inputs;
  }
  static void branch_links(block b, std::vector<regraft::value_link<op, block, value>>& links) {
    std::size_t index = 0;
    for (node* phi : fed_phis(b)) links.push_back({regraft::use<op, block>::output(b, index++), phi});
  }

  static std::string_view op_name(op o) { return opcode_names[static_cast<std::size_t>(o->code)]; }
  static regraft::op_effects effects(op o) {
    constexpr regraft::resource_set memory = 1;
    constexpr regraft::resource_set console = 2;
    if (o->code == opcode::call) return regraft::unknown_effects;
    if (o->code == opcode::load) return {.reads = memory};
    if (o->code == opcode::store) return {.writes = memory};
    if (o->code == opcode::print) return {.writes = console};
    return {.may_trap = o->code == opcode::div};
  }
};

struct navigator : reader {
  using use = regraft::use<op, block>;
  using maybe_op = std::optional<op>;

  static maybe_op defining_op(value v) {
    return v->code == opcode::phi || v->code == opcode::parameter ? maybe_op{} : v;
  }
  static block defining_block(value v) { return v->parent; }
  static auto uses(value v) {
    return ranges::views::transform(v->users, [](std::pair<node*, std::size_t> entry) {
      const auto [user, index] = entry;
      if (user->code != opcode::phi) return use::operand(user, index);
      const auto phis = fed_phis(user->labels[index]);
      return use::output(user->labels[index], std::ranges::find(phis, user) - phis.begin());
    });
  }
  static block parent_block(op o) { return o->parent; }
  static region parent_region(block b) { return b->parent; }
  static maybe_op parent_op(region) { return std::nullopt; }
  static maybe_op first_op(block b) { return b->code.empty() ? maybe_op{} : &b->code.front(); }
  static maybe_op last_op(block b) { return b->code.empty() ? maybe_op{} : &b->code.back(); }
  static maybe_op next_op(op o) { return o == last_op(o->parent) ? maybe_op{} : &*++place_of(o); }
  static maybe_op previous_op(op o) { return o == first_op(o->parent) ? maybe_op{} : &*--place_of(o); }
};

struct rewriter : navigator {
  static bool can_place(op, block) { return true; }
  static void move(op o, regraft::position<op, block> to) {
    detach(o);
    to.block->code.insert(to.before ? place_of(*to.before) : to.block->code.end(), *o);
    o->parent = to.block;
  }
  static void set_operand(op o, std::size_t index, value v) { set_input(o, index, v); }
  static void set_output(block b, std::size_t index, value v) {
    node* phi = fed_phis(b)[index];
    set_input(phi, incoming(phi, b), v);
  }
  op clone(op o) const {
    op copy = code.make(o->code, o->inputs);
    copy->callee = o->callee;
    copy->has_result = o->has_result;
    return copy;
  }
  static void erase(op o) {
    set_inputs(o, {});
    detach(o);
  }
};

struct outliner : rewriter {
  using boundary = regraft::boundary<op, value>;

  static bool can_outline(op) { return true; }
  static bool can_pass(value v, regraft::crossing) {
    return v->code != opcode::call || v->callee->result_count == 1;
  }
  region create_function(const boundary& edge) const {
    region made = code.add_function(code.unused_name(std::string{edge.name}), edge.outputs.size());
    block entry = code.add_block(made, "entry");
    while (entry->phis.size() < edge.inputs.size())
      entry->phis.push_back(code.make(opcode::parameter, {}, entry));
    return made;
  }
  std::vector<op> set_returns(block, std::span<const value> values) const {
    return {code.make(opcode::ret, {values.begin(), values.end()})};
  }
  regraft::new_call<op, value> create_call(region f, const boundary& edge) const {
    op call = code.make(opcode::call, {edge.inputs.begin(), edge.inputs.end()});
    call->callee = f;
    call->has_result = !edge.outputs.empty();
    if (edge.outputs.size() == 1) return {.ops = {call}, .results = {call}};
    regraft::new_call<op, value> made{.ops = {call}, .results = {}};
    for (std::size_t i = 0; i < edge.outputs.size(); ++i) {
      made.ops.push_back(code.make(opcode::pick, {call, code.immediate(std::to_string(i))}));
      made.results.push_back(made.ops.back());
    }
    return made;
  }
};

struct merger : outliner {
  static std::optional<regraft::call_site<region>> call_of(op o) {
    if (o->code != opcode::call) return std::nullopt;
    return {{.callee = o->callee, .first_argument = 0, .argument_count = o->inputs.size()}};
  }
  static bool is_private(region f) { return f->name != "main"; }
  static std::size_t result_count(region f) { return f->result_count; }

  static bool same_operation(op a, op b) { return a->code == b->code && a->callee == b->callee; }
  static bool same_call(op, op) { return true; }
  static bool same_header(region a, region b) { return a->result_count == b->result_count; }
  static void set_callee(op call, region f) { call->callee = f; }
  void erase_functions(std::span<const region> functions) const {
    for (region f : functions) std::erase(code.functions, f);
  }
};

struct adapter : merger {
  using slots = std::span<const regraft::slot<value>>;

  static bool can_edit_operands(op o, slots) { return o->code == opcode::call || o->code == opcode::ret; }
  static op edit_operands(op o, slots wanted) {
    std::vector<value> inputs;
    for (const auto& slot : wanted) inputs.push_back(slot.old ? o->inputs[*slot.old] : slot.value);
    set_inputs(o, inputs);
    return o;
  }
  static bool can_edit_results(op o, slots) { return o->code == opcode::call; }
  static op edit_results(op call, slots wanted) {
    call->has_result = !wanted.empty();
    return call;
  }

  static bool can_edit_arguments(block, slots wanted) {
    return std::ranges::all_of(wanted, [](const auto& slot) { return slot.old.has_value(); });
  }
  void edit_arguments(block b, slots wanted) const {
    std::vector<node*> phis;
    for (const auto& slot : wanted)
      phis.push_back(slot.old ? b->phis[*slot.old] : code.make(opcode::parameter, {}, b));
    for (node* old : std::exchange(b->phis, phis)) {
      if (std::ranges::count(phis, old) == 0) set_inputs(old, {});
    }
  }
  void edit_outputs(block b, slots wanted) const {
    for (std::size_t i = 0, size = fed_phis(b).size(); i < size; ++i) {
      const auto keeps = [&](const auto& slot) { return slot.old == i; };
      if (std::ranges::none_of(wanted, keeps)) set_output(b, i, code.immediate("0"));
    }
  }

  static bool can_edit_signature(region f, slots, slots results) {
    return f->result_count <= 1 && results.size() <= 1;
  }
  region edit_signature(region f, slots parameters, slots results) const {
    edit_arguments(f->blocks.front(), parameters);
    f->result_count = results.size();
    return f;
  }
};

static_assert(regraft::navigable_ir<adapter> && regraft::outlinable_ir<adapter> &&
              regraft::flow_ir<adapter> && regraft::signature_ir<adapter> && regraft::mergeable_ir<adapter>);

}  // namespace ssa
