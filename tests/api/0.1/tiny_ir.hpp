// A user's IR: numbered nodes in nested bodies, a sample program, and its evaluator.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace api_0_1 {

using ids = std::vector<int>;
using numbers = std::vector<std::uint64_t>;

/// `if (c)` has two bodies. `repeat (n, inits...)` and `scope (inputs...)` have one, which takes the rest.
struct node {
  std::string name;
  ids operands{};
  ids results{};
  ids bodies{};
  int immediate = 0;  // A constant's value, or a call's function.
  std::map<std::string, std::string> attributes{};
};

struct body {
  std::string owner;  // The name of its node, or "function".
  ids arguments{};
  ids nodes{};
  ids outputs{};
};

struct program {
  std::deque<node> nodes;
  std::deque<body> bodies;
  ids functions;  // The first is the entry, and the others are private.
  int value_count = 0;

  ids new_values(std::size_t count) {
    ids made(count);
    for (int& v : made) v = value_count++;
    return made;
  }
  int add_node(node made) {
    nodes.push_back(std::move(made));
    return static_cast<int>(nodes.size()) - 1;
  }
  int add_body(std::string owner, std::size_t arguments) {
    bodies.push_back({std::move(owner), new_values(arguments)});
    return static_cast<int>(bodies.size()) - 1;
  }
  int emit(int home, std::string name, ids operands, ids inner = {}, int immediate = 0) {
    const ids results = new_values(name == "print" || name == "check" ? 0 : 1);
    return bodies[home].nodes.emplace_back(
        add_node({std::move(name), std::move(operands), results, std::move(inner), immediate}));
  }
  [[nodiscard]] int result(int of) const { return nodes[of].results.front(); }

  /// What the entry prints, and then what it returns.
  [[nodiscard]] numbers run(const numbers& inputs) const {
    numbers trace;
    std::map<int, std::uint64_t> known;
    const numbers returned = run_body(functions.front(), inputs, known, trace);
    trace.insert(trace.end(), returned.begin(), returned.end());
    return trace;
  }

 private:
  numbers run_body(int b, const numbers& inputs, std::map<int, std::uint64_t>& known, numbers& trace) const {
    const auto read = [&](const ids& values) {
      numbers found;
      for (const int v : values) found.push_back(known.at(v));
      return found;
    };
    for (std::size_t i = 0; i < bodies[b].arguments.size(); ++i) known[bodies[b].arguments[i]] = inputs.at(i);
    for (const int n : bodies[b].nodes) {
      const node& now = nodes[n];
      const numbers in = read(now.operands);
      numbers out;
      if (now.name == "const") out = {static_cast<std::uint64_t>(now.immediate)};
      if (now.name == "add") out = {in.at(0) + in.at(1)};
      if (now.name == "mul") out = {in.at(0) * in.at(1)};
      if (now.name == "print") trace.push_back(in.at(0));
      if (now.name == "call") out = run_body(now.immediate, in, known, trace);
      if (now.name == "scope") out = run_body(now.bodies[0], in, known, trace);
      if (now.name == "if") out = run_body(now.bodies[in.at(0) != 0 ? 0 : 1], {}, known, trace);
      if (now.name == "repeat") {
        out.assign(in.begin() + 1, in.end());
        for (std::uint64_t i = 0; i < in[0]; ++i) out = run_body(now.bodies[0], out, known, trace);
      }
      for (std::size_t i = 0; i < now.results.size(); ++i) known[now.results[i]] = out.at(i);
    }
    return read(bodies[b].outputs);
  }
};

/// A program on which every transform has something to do. The members name its parts.
struct sample : program {
  int main = add_body("function", 2);
  int x = bodies[main].arguments[0];
  int p = bodies[main].arguments[1];
  int first = add_body("function", 2);  // These two are alike, and ignore their second parameter.
  int second = add_body("function", 2);
  int yes = add_body("if", 0);
  int no = add_body("if", 0);
  int turn = add_body("repeat", 1);
  int inside = add_body("scope", 0);

  int two = emit(main, "const", {}, {}, 2);
  int square = emit(main, "mul", {x, x});
  int check = emit(main, "check", {x});
  int dead = emit(main, "add", {x, result(two)});
  int choice = emit(main, "if", {p}, {yes, no});
  int loop = emit(main, "repeat", {result(two), result(choice)}, {turn});
  int scope = emit(main, "scope", {}, {inside});
  int call = emit(main, "call", {result(scope), x}, {}, first);
  int last_call = emit(main, "call", {result(call), x}, {}, second);
  int print = emit(main, "print", {result(last_call)});
  int invariant = emit(turn, "mul", {x, result(two)});

  sample() {
    functions = {main, first, second};
    bodies[main].outputs = {result(last_call)};
    bodies[yes].outputs = {result(emit(yes, "add", {result(square), result(two)}))};
    bodies[no].outputs = {x};
    bodies[turn].outputs = {result(emit(turn, "add", {bodies[turn].arguments[0], result(invariant)}))};
    bodies[inside].outputs = {result(emit(inside, "add", {result(loop), x}))};
    for (const int f : {first, second}) {
      bodies[f].outputs = {result(emit(f, "mul", {bodies[f].arguments[0], bodies[f].arguments[0]}))};
    }
  }

  /// It still does what it did when it was built.
  [[nodiscard]] bool is_faithful() const {
    return run({3, 0}) == sample{}.run({3, 0}) && run({5, 1}) == sample{}.run({5, 1});
  }
};

}  // namespace api_0_1
