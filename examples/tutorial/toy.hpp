// A small IR that knows nothing of regraft: structs in vectors, integer ids, no parents and no use lists.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace toy {

using ids = std::vector<int>;

enum class opcode : std::uint8_t {
  constant,  ///< Yields `immediate`.
  add,
  multiply,
  print,
  choose,  ///< Runs its first body unless its input is zero, and otherwise its second.
  repeat,  ///< Inputs: a count and a start value. Its body maps the value to the next.
  call,    ///< Runs the body `immediate`, which is a function.
};

inline constexpr std::array<std::string_view, 7> opcode_names{"constant", "add",    "multiply", "print",
                                                              "choose",   "repeat", "call"};

struct instruction {
  opcode code{};
  ids inputs{};
  ids outputs{};
  ids bodies{};
  int immediate = 0;
};

enum class role : std::uint8_t { function, branch, loop };

/// A branch or a loop may use the values around it.
struct body {
  role kind{};
  ids parameters{};
  ids instructions{};
  ids results{};
};

struct program {
  std::vector<instruction> instructions;
  std::vector<body> bodies;
  ids functions;  ///< The first is the entry point.
  int value_count = 0;

  ids new_values(std::size_t count) {
    ids values(count);
    for (int& value : values) value = value_count++;
    return values;
  }

  int add(instruction added) {
    instructions.push_back(std::move(added));
    return static_cast<int>(instructions.size()) - 1;
  }

  int add(body added) {
    bodies.push_back(std::move(added));
    return static_cast<int>(bodies.size()) - 1;
  }
};

/// What the entry point prints, followed by its results.
std::vector<long> evaluate(const program& code, const std::vector<long>& arguments);

std::string to_string(const program& code);

/// A function of `x` and `n` with a constant, a loop invariant, a value that one branch needs, and a print.
program sample();

}  // namespace toy
