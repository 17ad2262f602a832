// The toy IR's evaluator, printer and sample program.
#include "toy.hpp"

#include <map>

namespace toy {
namespace {

using numbers = std::vector<long>;
using frame = std::map<int, long>;

struct evaluator {
  const program& code;
  numbers printed{};

  numbers run(const body& block, const numbers& arguments, frame values) {
    const auto read = [&](const ids& names) {
      numbers found;
      for (const int name : names) found.push_back(values.at(name));
      return found;
    };
    const auto write = [&](const ids& names, const numbers& given) {
      for (std::size_t i = 0; i < names.size(); ++i) values[names[i]] = given.at(i);
    };
    write(block.parameters, arguments);
    for (const int id : block.instructions) {
      const instruction& step = code.instructions[id];
      write(step.outputs, run(step, read(step.inputs), values));
    }
    return read(block.results);
  }

  numbers run(const instruction& step, const numbers& in, const frame& around) {
    switch (step.code) {
      case opcode::constant:
        return {step.immediate};
      case opcode::add:
        return {in[0] + in[1]};
      case opcode::multiply:
        return {in[0] * in[1]};
      case opcode::print:
        printed.push_back(in[0]);
        return {};
      case opcode::choose:
        return run(code.bodies[step.bodies[in[0] != 0 ? 0 : 1]], {}, around);
      case opcode::repeat: {
        numbers carried{in[1]};
        for (long trip = 0; trip < in[0]; ++trip) carried = run(code.bodies[step.bodies[0]], carried, around);
        return carried;
      }
      case opcode::call:
        break;
    }
    return run(code.bodies[step.immediate], in, {});
  }
};

std::string names_of(const ids& values) {
  std::string text;
  for (const int value : values) text.append(text.empty() ? "v" : ", v").append(std::to_string(value));
  return text;
}

std::string text_of(const program& code, const body& block, const std::string& indent) {
  std::string text = "(" + names_of(block.parameters) + ") {\n";
  for (const int id : block.instructions) {
    const instruction& step = code.instructions[id];
    text.append(indent).append("  ").append(names_of(step.outputs)).append(step.outputs.empty() ? "" : " = ");
    text += opcode_names.at(static_cast<std::size_t>(step.code));
    if (step.code == opcode::constant) text += " " + std::to_string(step.immediate);
    if (step.code == opcode::call) text += " f" + std::to_string(step.immediate);
    if (!step.inputs.empty()) text += " " + names_of(step.inputs);
    for (const int inner : step.bodies) text += " " + text_of(code, code.bodies[inner], indent + "  ");
    text += '\n';
  }
  return text + indent + "  yield" + (block.results.empty() ? "" : " ") + names_of(block.results) + '\n' +
         indent + '}';
}

}  // namespace

numbers evaluate(const program& code, const numbers& arguments) {
  evaluator machine{code};
  const numbers results = machine.run(code.bodies[code.functions.front()], arguments, {});
  machine.printed.insert(machine.printed.end(), results.begin(), results.end());
  return machine.printed;
}

std::string to_string(const program& code) {
  std::string text;
  for (const int id : code.functions)
    text += "f" + std::to_string(id) + text_of(code, code.bodies[id], "") + '\n';
  return text;
}

program sample() {
  program code;
  const auto emit = [&](int block, opcode kind, const ids& inputs, const ids& bodies = {},
                        int immediate = 0) {
    const ids outputs = code.new_values(kind == opcode::print ? 0 : 1);
    const int id = code.add(instruction{kind, inputs, outputs, bodies, immediate});
    code.bodies[block].instructions.push_back(id);
    return outputs.empty() ? -1 : outputs.front();
  };
  const int entry = code.add(body{role::function, code.new_values(2)});
  const int x = 0;
  const int n = 1;
  code.functions = {entry};
  const int three = emit(entry, opcode::constant, {}, {}, 3);
  const int square = emit(entry, opcode::multiply, {x, x});
  emit(entry, opcode::print, {x});
  const int shifted = emit(entry, opcode::add, {square, n});

  const int loop = code.add(body{role::loop, code.new_values(1)});
  const int step = emit(loop, opcode::multiply, {x, three});
  code.bodies[loop].results = {emit(loop, opcode::add, {code.bodies[loop].parameters.front(), step})};
  const int sum = emit(entry, opcode::repeat, {n, x}, {loop});

  const int taken = code.add(body{role::branch});
  emit(taken, opcode::print, {shifted});
  code.bodies[taken].results = {emit(taken, opcode::add, {sum, three})};
  const int skipped = code.add(body{role::branch, {}, {}, {sum}});
  code.bodies[entry].results = {emit(entry, opcode::choose, {n}, {taken, skipped})};
  return code;
}

}  // namespace toy
