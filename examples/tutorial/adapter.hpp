// Adapts the toy IR in four steps, each a struct that adds to the one before. docs/adapters.md explains them.
#pragma once

#include <map>
#include <span>

#include <regraft/ir/editable.hpp>
#include <regraft/ir/traits.hpp>

#include "toy.hpp"

namespace toy {

struct reader {
  using op = int;
  using value = int;
  using block = int;
  program& code;

  const ids& roots() const { return code.functions; }
  const ids& ops(block b) const { return code.bodies[b].instructions; }
  const ids& arguments(block b) const { return code.bodies[b].parameters; }
  const ids& outputs(block b) const { return code.bodies[b].results; }
  const ids& operands(op o) const { return code.instructions[o].inputs; }
  const ids& results(op o) const { return code.instructions[o].outputs; }
  const ids& regions(op o) const { return code.instructions[o].bodies; }
};

struct mover : reader {
  opcode kind(op o) const { return code.instructions[o].code; }
  std::string_view op_name(op o) const { return opcode_names[static_cast<int>(kind(o))]; }
  regraft::op_effects effects(op o) const {
    if (kind(o) == opcode::call) return regraft::unknown_effects;
    return {.writes = kind(o) == opcode::print ? 1U : 0U};
  }
  regraft::region_facts region_info(block b) const {
    using enum regraft::frequency;
    const role is = code.bodies[b].kind;
    if (is == role::function) return {unknown, true, true, /*isolated=*/true, /*is_function=*/true};
    return {.runs = is == role::loop ? repeatedly : at_most_once, .ordered = true, .takes_ops = true};
  }
  static bool can_place(op, block) { return true; }
  void set_ops(block b, std::span<const op> all) { code.bodies[b].instructions = {all.begin(), all.end()}; }
};

struct rewriter : mover {
  bool is_constant(op o) const { return kind(o) == opcode::constant; }
  void set_operand(op o, std::size_t index, value v) { code.instructions[o].inputs[index] = v; }
  void set_output(block b, std::size_t index, value v) { code.bodies[b].results[index] = v; }
  void erase(op o) { code.instructions[o] = {}; }
  op clone(op original) {
    std::map<value, value> copies;
    const auto define = [&](ids& values) {
      for (value& v : values) v = copies[v] = code.value_count++;
    };
    const auto rewire = [&](ids& values) {
      for (value& v : values) v = copies.contains(v) ? copies[v] : v;
    };
    const block first_body = static_cast<block>(code.bodies.size());
    const op copy = code.add(code.instructions[original]);
    for (op o = copy; o < std::ssize(code.instructions); ++o) {  // Inner copies join the end of the queue.
      rewire(code.instructions[o].inputs);
      define(code.instructions[o].outputs);
      for (std::size_t i = 0; i < regions(o).size(); ++i) {
        const block b = code.instructions[o].bodies[i] = code.add(code.bodies[regions(o)[i]]);
        define(code.bodies[b].parameters);
        for (op& inner : code.bodies[b].instructions) inner = code.add(code.instructions[inner]);
      }
    }
    for (block b = first_body; b < std::ssize(code.bodies); ++b) rewire(code.bodies[b].results);
    return copy;
  }
};

struct adapter : rewriter {
  static bool can_outline(op) { return true; }
  static bool can_pass(value, regraft::crossing) { return true; }
  block create_function(const regraft::boundary<op, value>& edge) {
    return code.functions.emplace_back(code.add(body{role::function, code.new_values(edge.inputs.size())}));
  }
  std::vector<op> set_returns(block b, std::span<const value> values) {
    code.bodies[b].results = {values.begin(), values.end()};
    return {};
  }
  regraft::new_call<op, value> create_call(block function, const regraft::boundary<op, value>& edge) {
    const ids inputs{edge.inputs.begin(), edge.inputs.end()};
    const ids outputs = code.new_values(edge.outputs.size());
    return {{code.add(instruction{opcode::call, inputs, outputs, {}, function})}, outputs};
  }
};

}  // namespace toy
