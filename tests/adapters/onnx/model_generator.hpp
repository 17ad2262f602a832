// Seeded random models, with nested If, Loop and Scan, local functions, and names that siblings reuse.
#pragma once

#include <algorithm>
#include <cstddef>
#include <random>
#include <string>
#include <vector>

namespace regraft::test {

/// Every computed value is a `float[2]`. The inputs are `x`, `y`, the conditions `p` and `q`, and the count
/// `n`.
class model_generator {
 public:
  explicit model_generator(unsigned seed) : random_(seed) {}

  /// For `model_from`.
  std::string text() {
    std::string functions;
    for (; function_count_ < 3; ++function_count_) {
      if (function_count_ == 0 || below(2) == 0) last_function_ = body({"x", "y"}, 2, 1, false);
      functions += "\nfunction f" + std::to_string(function_count_) + " (x, y, p, q, n) => " + last_function_;
    }
    return "main (float[2] x, float[2] y, bool p, bool q, int64 n) => " + body({"x", "y"}, 2, 3, true) +
           functions;
  }

 private:
  using scope = std::vector<std::string>;

  std::size_t below(std::size_t bound) { return random_() % bound; }
  std::string any_of(const scope& names) { return names[below(names.size())]; }

  /// Mostly a recent one, so that chains form.
  std::string operand(const scope& visible) {
    return below(2) == 0 ? any_of(visible) : visible[visible.size() - 1 - below(2)];
  }

  /// The same in sibling graphs, and never the same as in a graph around them.
  static std::string tag_of(const scope& visible, int depth) {
    return std::to_string(visible.size()) + "_" + std::to_string(depth);
  }

  static std::string define(scope& visible, std::size_t count, int depth, const std::string& type = "") {
    std::string list;
    for (; count > 0; --count) {
      list += (list.empty() ? "" : ", ") + type + visible.emplace_back("v" + tag_of(visible, depth));
    }
    return list;
  }

  std::string operands(const scope& visible, std::size_t count) {
    std::string list;
    for (; count > 0; --count) list += (list.empty() ? "" : ", ") + operand(visible);
    return list;
  }

  std::string loop(const scope& visible, std::size_t carried, int depth) {
    const std::string tag = tag_of(visible, depth + 1);
    const std::string head = "Loop(" + any_of({"n", "two" + tag}) + ", _, ";
    const std::string inits = operands(visible, carried);
    scope inner = visible;
    const std::string arguments = define(inner, carried, depth, "float[2] ");
    std::string rest = body(inner, carried, depth, true);
    rest.insert(1, "bool again" + tag + ", ");
    rest.insert(rest.find('{') + 1, " again" + tag + " = Identity(go" + tag + ")");
    return head + inits + ") <body = g (int64 i" + tag + ", bool go" + tag + ", " + arguments + ") => " +
           rest + ">";
  }

  std::string scan(const scope& visible, std::size_t carried, int depth) {
    const std::string inits = operands(visible, carried);
    scope inner = visible;
    const std::string arguments = define(inner, carried + 1, depth, "float[2] ");
    return "Scan(" + inits + ", rows" + tag_of(visible, depth + 1) + ") <num_scan_inputs = 1, body = g (" +
           arguments + ") => " + body(inner, carried, depth, true) + ">";
  }

  std::string statement(scope& visible, int depth) {
    const std::string tag = tag_of(visible, depth);
    std::size_t results = 1;
    std::string before;
    std::string op;
    const std::size_t kind = below(depth > 0 ? 12 : 8);
    if (kind >= 8) results += below(3);
    if (kind == 0) {
      op = "Constant <value = float[2] {0.5, " + std::to_string(below(3)) + ".0}> ()";
    } else if (kind == 1 && function_count_ > 0) {
      results = 2;
      op = "local.f" + std::to_string(below(function_count_));
      op += "(" + operands(visible, 2) + ", q, p, n)";
    } else if (kind < 8) {
      op = kind < 5 ? any_of({"Tanh", "Neg", "Sin", "Identity"}) : any_of({"Add", "Sub", "Max"});
      op += "(" + operands(visible, kind < 5 ? 1 : 2) + ")";
    } else if (kind < 10) {
      op = "If(" + any_of({"p", "q"}) + ") <then_branch = g () => ";
      op += body(visible, results, depth - 1, true) + ", else_branch = g () => ";
      op += body(visible, results, depth - 1, true) + ">";
    } else if (kind == 10) {
      before = "two" + tag + " = Constant <value = int64 {2}> () ";
      op = loop(visible, results, depth - 1);
    } else {
      before = "rows" + tag + " = Constant <value = float[2, 2] {1.0, 2.0, 3.0, 4.0}> () ";
      op = scan(visible, results, depth - 1);
    }
    return before + define(visible, results, depth) + " = " + op + "\n";
  }

  /// `(outputs) { nodes }`
  std::string body(scope visible, std::size_t outputs, int depth, bool typed) {
    const std::size_t first_own = visible.size();
    std::string nodes;
    for (std::size_t count = below(5) + (2 * static_cast<std::size_t>(depth)); count > 0; --count) {
      nodes += statement(visible, depth);
    }
    scope yielded;
    std::string list;
    while (yielded.size() < outputs) {
      std::string name = operand(visible);
      const bool own =
          std::count(visible.begin() + static_cast<std::ptrdiff_t>(first_own), visible.end(), name) > 0;
      if (!own || std::count(yielded.begin(), yielded.end(), name) > 0) {
        nodes += define(visible, 1, depth) + " = Identity(" + name + ")\n";
        name = visible.back();
      }
      list += std::string{list.empty() ? "" : ", "} + (typed ? "float[2] " : "") + yielded.emplace_back(name);
    }
    return "(" + list + ") {\n" + nodes + "}";
  }

  std::mt19937 random_;
  std::size_t function_count_ = 0;
  std::string last_function_;
};

}  // namespace regraft::test
