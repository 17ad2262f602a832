// Reads, prints and runs programs of the SSA IR. The reader trusts its input.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "ir.hpp"

namespace ssa {

inline std::vector<std::vector<std::string>> words_by_line(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c == ',' || c == '(' || c == ')'; }, ' ');
  std::vector<std::vector<std::string>> lines;
  std::istringstream all{text};
  for (std::string line; std::getline(all, line);) {
    std::istringstream words{line};
    lines.emplace_back(std::istream_iterator<std::string>{words}, std::istream_iterator<std::string>{});
    if (lines.back().empty()) lines.pop_back();
  }
  return lines;
}

/// Lines are `function NAME(PARAMETERS) -> COUNT`, `LABEL:` and `[NAME =] OPCODE WORDS`. Values and labels
/// are local to their function.
inline void parse(program& code, const std::string& text) {
  std::map<std::pair<function*, std::string>, node*> values;
  std::map<std::pair<function*, std::string>, block*> labels;
  std::map<std::string, function*> functions;
  std::vector<std::pair<node*, std::vector<std::string>>> unresolved;
  block* here = nullptr;
  const auto define = [&](node* n, const std::string& name) { values[{here->parent, n->name = name}] = n; };
  for (auto& words : words_by_line(text)) {
    if (words[0] == "function") {
      here = code.add_block(functions[words[1]] = code.add_function(words[1], std::stoul(words.back())),
                            "entry");
      labels[{here->parent, "entry"}] = here;
      for (std::size_t i = 2; i + 2 < words.size(); ++i) {
        define(here->phis.emplace_back(code.make(opcode::parameter, {}, here)), words[i]);
      }
    } else if (words[0].ends_with(':')) {
      here = code.add_block(here->parent, words[0].substr(0, words[0].size() - 1));
      labels[{here->parent, here->name}] = here;
    } else {
      const auto kind = words.begin() + (words.size() > 1 && words[1] == "=" ? 2 : 0);
      node* made = code.make(
          static_cast<opcode>(std::ranges::find(opcode_names, *kind) - opcode_names.begin()), {}, here);
      made->has_result = kind != words.begin();
      if (made->has_result) define(made, words[0]);
      made->code == opcode::phi ? here->phis.push_back(made) : here->code.push_back(*made);
      unresolved.emplace_back(made, std::vector(kind + 1, words.end()));
    }
  }
  for (const auto& [user, words] : unresolved) {
    std::vector<node*> inputs;
    for (const std::string& word : words) {
      const std::pair local{user->parent->parent, word};
      if (labels.contains(local)) {
        user->labels.push_back(labels[local]);
      } else if (functions.contains(word)) {
        user->callee = functions[word];
      } else {
        inputs.push_back(values.contains(local) ? values[local] : code.immediate(word));
      }
    }
    set_inputs(user, inputs);
  }
}

inline std::string print(const node& n) {
  std::string line = "  " + (n.has_result ? n.name + " = " : "");
  line += opcode_names[static_cast<std::size_t>(n.code)];
  const char* gap = " ";
  const auto add = [&](const std::string& word) { line += std::exchange(gap, ", ") + word; };
  if (n.callee != nullptr) add(n.callee->name);
  for (const node* input : n.inputs) add(input->name);
  for (const block* label : n.labels) add(label->name);
  return line + '\n';
}

inline std::string print(const program& code) {
  std::string text;
  for (const function* f : code.functions) {
    text += "function " + f->name + "(";
    const char* gap = "";
    for (const node* parameter : f->blocks[0]->phis) text += std::exchange(gap, ", ") + parameter->name;
    text += ") -> " + std::to_string(f->result_count) + '\n';
    for (const block* b : f->blocks) {
      if (b != f->blocks[0]) {
        text += b->name + ":\n";
        for (const node* phi : b->phis) text += print(*phi);
      }
      for (const node& n : b->code) text += print(n);
    }
  }
  return text;
}

/// Throws if a value is used before it is defined, or a call does not fit its function.
class interpreter {
 public:
  using numbers = std::vector<std::uint32_t>;
  numbers printed;

  numbers run(const function* f, const numbers& arguments) {
    frame values;
    const block* here = f->blocks[0];
    if (arguments.size() != here->phis.size()) throw std::logic_error{"wrong number of arguments"};
    for (std::size_t i = 0; i < arguments.size(); ++i) values[here->phis[i]] = {arguments[i]};
    for (;;) {
      numbers in;
      for (const node& n : here->code) {
        in.clear();
        for (const node* input : n.inputs) std::ranges::copy(read(values, input), std::back_inserter(in));
        values[&n] = compute(n, in);
      }
      const node& last = here->code.back();
      if (last.code == opcode::ret) {
        if (in.size() != f->result_count) throw std::logic_error{"wrong number of results"};
        return in;
      }
      std::size_t taken = last.code == opcode::dispatch ? in.at(0) : 0;
      if (last.code == opcode::branch && in.at(0) == 0) taken = 1;
      const block* next = last.labels.at(taken);
      const frame before = values;
      for (const node* phi : next->phis) values[phi] = read(before, phi->inputs.at(incoming(phi, here)));
      here = next;
    }
  }

 private:
  using frame = std::map<const node*, numbers>;
  std::map<std::uint32_t, std::uint32_t> memory_;

  static numbers read(const frame& values, const node* n) {
    return n->code == opcode::immediate ? numbers{static_cast<std::uint32_t>(std::stoul(n->name))}
                                        : values.at(n);
  }
  numbers compute(const node& n, const numbers& in) {
    switch (n.code) {
      case opcode::add:
        return {in.at(0) + in.at(1)};
      case opcode::sub:
        return {in.at(0) - in.at(1)};
      case opcode::mul:
        return {in.at(0) * in.at(1)};
      case opcode::div:
        return in.at(1) != 0 ? numbers{in[0] / in[1]} : throw std::domain_error{"division by zero"};
      case opcode::less:
        return {in.at(0) < in.at(1) ? 1U : 0U};
      case opcode::pick:
        return {in.at(in.back())};
      case opcode::load:
        return {memory_[in.at(0)]};
      case opcode::store:
        memory_[in.at(0)] = in.at(1);
        return {};
      case opcode::print:
        printed.push_back(in.at(0));
        return {};
      case opcode::call:
        return run(n.callee, in);
      default:
        return {};
    }
  }
};

}  // namespace ssa
