// Reads a pass pipeline as mlir-opt spells it: `a,b{x=1 y=p,q}`.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace regraft::passes::detail {

struct written_step {
  std::string_view pass;
  std::vector<std::pair<std::string_view, std::string_view>> options;
};

/// Its steps refer to the text that it was read from.
class pipeline_reader {
 public:
  explicit pipeline_reader(std::string_view text) : rest_(text) {
    const bool wrapped = accept("builtin.module");
    if (wrapped && !accept("(")) fail("expected '(' after 'builtin.module'");
    skip_spaces();
    if (!rest_.empty() && !rest_.starts_with(')')) {
      do {
        read_step();
      } while (accept(","));
    }
    if (wrapped && !accept(")")) fail("expected ')' to close 'builtin.module('");
    skip_spaces();
    if (!rest_.empty()) fail("expected ',' between passes");
  }

  std::vector<written_step> steps;
  std::optional<std::string> error;

 private:
  static constexpr std::string_view spaces = " \t\r\n";

  void fail(const std::string& cause) {
    constexpr std::size_t most_shown = 60;
    const std::string place =
        std::string(rest_.substr(0, most_shown)) + (rest_.size() > most_shown ? "..." : "");
    if (!error) error = cause + (rest_.empty() ? ", at the end of the pipeline" : ", at '" + place + '\'');
    rest_ = {};
  }

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  void skip_spaces() { take(rest_.find_first_not_of(spaces)); }

  bool accept(std::string_view token) {
    skip_spaces();
    return rest_.starts_with(token) && !take(token.size()).empty();
  }

  std::string_view read_name(const std::string& what) {
    skip_spaces();
    const std::string_view name = take(rest_.find_first_of(" \t\r\n,{}()="));
    if (name.empty()) fail("expected the name of " + what);
    return name;
  }

  /// Quotes or braces let a value hold spaces.
  std::string_view read_value() {
    const std::size_t quote =
        rest_.empty() ? std::string_view::npos : std::string_view("\"'{").find(rest_.front());
    if (quote == std::string_view::npos) return take(rest_.find_first_of(" \t\r\n}"));
    const std::size_t end = rest_.find("\"'}"[quote], 1);
    if (end != std::string_view::npos) return take(end + 1).substr(1, end - 1);
    fail("this value is never closed");
    return {};
  }

  void read_step() {
    written_step& step = steps.emplace_back();
    step.pass = read_name("a pass");
    if (accept("("))
      fail("passes run on the whole module, so they cannot be nested in '" + std::string(step.pass) + '\'');
    if (!accept("{")) return;
    while (!error && !accept("}")) {
      if (rest_.empty()) return fail("expected '}' after the options of '" + std::string(step.pass) + '\'');
      const std::string_view name = read_name("an option");
      step.options.emplace_back(name, accept("=") ? read_value() : "");
    }
  }

  std::string_view rest_;
};

}  // namespace regraft::passes::detail
