// An adapter that models every concept but `navigable_ir`, with the required members and few others.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/regraft.hpp>

#include "tiny_ir.hpp"

namespace api_0_1 {

struct adapter {
  using op = int;
  using value = int;
  using block = int;
  using edge = regraft::boundary<op, value>;
  using slots = std::span<const regraft::slot<value>>;
  using site = regraft::use<op, block>;
  program& code;

  // readable_ir
  const ids& roots() const { return code.functions; }
  const ids& ops(block b) const { return code.bodies[b].nodes; }
  const ids& arguments(block b) const { return code.bodies[b].arguments; }
  const ids& operands(op o) const { return code.nodes[o].operands; }
  const ids& results(op o) const { return code.nodes[o].results; }
  const ids& regions(op o) const { return code.nodes[o].bodies; }

  // Optional
  const ids& outputs(block b) const { return code.bodies[b].outputs; }
  std::string_view op_name(op o) const { return code.nodes[o].name; }
  bool is_constant(op o) const { return op_name(o) == "const"; }
  regraft::op_effects effects(op o) const {
    if (op_name(o) == "call") return regraft::unknown_effects;
    return {.writes = op_name(o) == "print" ? 1U : 0U, .may_exit = op_name(o) == "check"};
  }
  regraft::region_facts region_info(block b) const {
    using enum regraft::frequency;
    const std::string& owner = code.bodies[b].owner;
    if (owner == "function") return {unknown, true, true, true, true};
    return {owner == "if" ? at_most_once : owner == "repeat" ? repeatedly : exactly_once, true, true};
  }
  bool same_operation(op a, op b) const {
    return op_name(a) == op_name(b) && code.nodes[a].immediate == code.nodes[b].immediate;
  }
  std::optional<std::string> attribute_text(op o, std::string_view name) const {
    const auto& all = code.nodes[o].attributes;
    const auto found = all.find(std::string{name});
    return found == all.end() ? std::nullopt : std::optional{found->second};
  }

  // movable_ir and rewritable_ir
  static bool can_place(op, block) { return true; }
  void set_ops(block b, std::span<const op> all) { code.bodies[b].nodes = list(all); }
  void set_operand(op o, std::size_t index, value v) { code.nodes[o].operands[index] = v; }
  void set_output(block b, std::size_t index, value v) { code.bodies[b].outputs[index] = v; }
  void erase(op o) { code.nodes[o].operands.clear(); }
  op clone(op o) {
    std::map<value, value> copies;
    return copy(o, copies);
  }

  // outlinable_ir, wrappable_ir and isolatable_ir
  static bool can_outline(op) { return true; }
  static bool can_pass(value, regraft::crossing) { return true; }
  block create_function(const edge& around) {
    return code.functions.emplace_back(code.add_body("function", around.inputs.size()));
  }
  std::vector<op> set_returns(block b, std::span<const value> values) {
    code.bodies[b].outputs = list(values);
    return {};
  }
  regraft::new_call<op, value> create_call(block function, const edge& around) {
    const ids made = code.new_values(around.outputs.size());
    return {{code.add_node({"call", list(around.inputs), made, {}, function})}, made};
  }
  static bool can_wrap(op, std::string_view kind) { return kind == "scope"; }
  op create_wrapper(const edge& around) {
    return code.add_node({"scope", {}, code.new_values(around.outputs.size()), {code.add_body("scope", 0)}});
  }
  std::vector<op> set_yields(block b, std::span<const value> values) { return set_returns(b, values); }
  bool can_isolate(op o) const { return op_name(o) == "scope"; }
  void add_inputs(op o, std::span<const value> values) {
    for (const value v : values) {
      code.nodes[o].operands.push_back(v);
      code.bodies[regions(o)[0]].arguments.push_back(code.value_count++);
    }
  }

  // flow_ir and call_ir
  void region_links(op o, std::vector<regraft::value_link<op, block, value>>& links) const {
    const bool loops = op_name(o) == "repeat";
    for (const block b : regions(o)) {
      for (std::size_t i = 0; i < results(o).size(); ++i)
        links.push_back({site::output(b, i), results(o)[i]});
      for (std::size_t i = 0; i < arguments(b).size(); ++i) {
        links.push_back({site::operand(o, loops ? i + 1 : i), arguments(b)[i]});
        if (!loops) continue;
        links.push_back({site::operand(o, i + 1), results(o)[i]});
        links.push_back({site::output(b, i), arguments(b)[i]});
      }
    }
  }
  std::optional<regraft::call_site<block>> call_of(op o) const {
    if (op_name(o) != "call") return std::nullopt;
    return {{.callee = code.nodes[o].immediate, .first_argument = 0, .argument_count = operands(o).size()}};
  }
  bool is_private(block function) const { return function != code.functions.front(); }
  std::size_t result_count(block function) const { return outputs(function).size(); }

  // list_editable_ir and signature_ir
  static bool can_edit_operands(op, slots) { return true; }
  static bool can_edit_results(op, slots) { return true; }
  static bool can_edit_arguments(block, slots) { return true; }
  static bool can_edit_signature(block, slots, slots) { return true; }
  op edit_operands(op o, slots wanted) { return edit(o, code.nodes[o].operands, wanted, false); }
  op edit_results(op o, slots wanted) { return edit(o, code.nodes[o].results, wanted, true); }
  void edit_arguments(block b, slots wanted) { edit(b, code.bodies[b].arguments, wanted, true); }
  void edit_outputs(block b, slots wanted) { edit(b, code.bodies[b].outputs, wanted, false); }
  block edit_signature(block function, slots parameters, slots) {
    return edit(function, code.bodies[function].arguments, parameters, true);
  }

  // mergeable_ir
  bool same_header(block a, block b) const {
    return arguments(a).size() == arguments(b).size() && outputs(a).size() == outputs(b).size();
  }
  void set_callee(op call, block function) { code.nodes[call].immediate = function; }
  void erase_functions(std::span<const block> functions) {
    for (const block f : functions) std::erase(code.functions, f);
  }

  // attribute_ir
  std::vector<std::string> attribute_names(op o) const {
    std::vector<std::string> names;
    for (const auto& entry : code.nodes[o].attributes) names.push_back(entry.first);
    return names;
  }
  static bool declares_attribute(op, std::string_view) { return false; }
  void copy_attribute(op source, op target, std::string_view name) {
    code.nodes[target].attributes[std::string{name}] = code.nodes[source].attributes.at(std::string{name});
  }
  void remove_attribute(op o, std::string_view name) { code.nodes[o].attributes.erase(std::string{name}); }

 private:
  static ids list(std::span<const int> all) { return {all.begin(), all.end()}; }

  int edit(int owner, ids& values, slots wanted, bool defines) {
    ids next;
    for (const auto& slot : wanted) {
      next.push_back(slot.old ? values[*slot.old] : defines ? code.value_count++ : slot.value);
    }
    values = next;
    return owner;
  }

  op copy(op o, std::map<value, value>& copies) {
    node made = code.nodes[o];
    for (value& v : made.operands) v = copies.contains(v) ? copies[v] : v;
    for (value& v : made.results) v = copies[v] = code.value_count++;
    for (block& b : made.bodies) {
      body inner = code.bodies[b];
      for (value& v : inner.arguments) v = copies[v] = code.value_count++;
      for (op& each : inner.nodes) each = copy(each, copies);
      for (value& v : inner.outputs) v = copies.contains(v) ? copies[v] : v;
      b = code.add_body("", 0);
      code.bodies[b] = inner;
    }
    return code.add_node(made);
  }
};

/// A sample, and an adapter for it.
struct fixture : sample {
  adapter ir{*this};
};

}  // namespace api_0_1
