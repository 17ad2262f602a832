// Reading, finding things in, and comparing programs of the reference IR. A fault fails the running test.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/reference/ir.hpp>

namespace regraft::test {

/// The program in `text`, which must parse and verify.
reference::module parsed(std::string_view text);

/// The program in `text`, which must parse.
reference::module parsed_unverified(std::string_view text);

std::string text_of(const reference::module& program);

/// `text` as the printer writes it, so that names of values and layout do not matter.
std::string normalized(std::string_view text);

/// What the verifier finds, a line each. Empty for a valid program.
std::string faults_of(const reference::module& program);

/// Checks that the program verifies, and prints as `expected` does.
void check_program(const reference::module& program, std::string_view expected);

/// The region of the outermost module.
reference::region* top_of(const reference::module& program);

/// The body of the function of this name, given without `@`, which must exist.
reference::region* body_of(const reference::module& program, std::string_view function);

/// The ops of this name, in source order.
std::vector<reference::op*> ops_named(const reference::module& program, std::string_view name);

/// The op at `index` among those of this name, which must exist.
reference::op* op_named(const reference::module& program, std::string_view name, std::size_t index = 0);

/// What the interpreter makes of one call: `print(7); returned (1, 2)`.
std::string run_of(const reference::module& program, std::string_view function = "main",
                   const std::vector<std::int64_t>& arguments = {});

}  // namespace regraft::test
