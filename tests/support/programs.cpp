// Reading, finding things in, and comparing programs of the reference IR.
#include "support/programs.hpp"

#include <ostream>
#include <utility>

#include <doctest/doctest.h>

#include <regraft/reference/interpreter.hpp>
#include <regraft/reference/parser.hpp>
#include <regraft/reference/printer.hpp>
#include <regraft/reference/verifier.hpp>

namespace regraft::test {

reference::module parsed_unverified(std::string_view text) {
  auto result = reference::parse(text);
  if (!result.program) FAIL("the program does not parse: ", to_string(result.error), "\n", text);
  return std::move(*result.program);
}

reference::module parsed(std::string_view text) {
  reference::module program = parsed_unverified(text);
  const std::string faults = faults_of(program);
  if (!faults.empty()) FAIL("the program does not verify: ", faults, text);
  return program;
}

std::string text_of(const reference::module& program) { return reference::print(program); }

std::string normalized(std::string_view text) { return text_of(parsed_unverified(text)); }

std::string faults_of(const reference::module& program) {
  std::string lines;
  for (const auto& fault : reference::verify(program)) lines.append(to_string(fault)).append("\n");
  return lines;
}

void check_program(const reference::module& program, std::string_view expected) {
  CHECK(faults_of(program) == std::string{});
  CHECK("\n" + text_of(program) == "\n" + normalized(expected));
}

reference::region* top_of(const reference::module& program) { return program.root->regions.front(); }

reference::region* body_of(const reference::module& program, std::string_view function) {
  const std::string quoted = std::string{"\""}.append(function).append("\"");
  for (const reference::op* candidate : reference::ops_under(*program.root)) {
    const reference::attribute* name = find_attribute(*candidate, "sym_name");
    if (name != nullptr && name->value == quoted && !candidate->regions.empty()) return candidate->regions[0];
  }
  FAIL("no function is named ", quoted);
  return nullptr;
}

std::vector<reference::op*> ops_named(const reference::module& program, std::string_view name) {
  std::vector<reference::op*> found = reference::ops_under(*program.root);
  std::erase_if(found, [&](const reference::op* candidate) { return candidate->name != name; });
  return found;
}

reference::op* op_named(const reference::module& program, std::string_view name, std::size_t index) {
  const std::vector<reference::op*> found = ops_named(program, name);
  REQUIRE_MESSAGE(index < found.size(), "too few ops are named ", name);
  return found[index];
}

std::string run_of(const reference::module& program, std::string_view function,
                   const std::vector<std::int64_t>& arguments) {
  return to_string(reference::interpret(program, function, arguments));
}

}  // namespace regraft::test
