// Fuzzes the reference IR's parser, and the verifier, printer and interpreter on all that it accepts.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <regraft/reference/interpreter.hpp>
#include <regraft/reference/parser.hpp>
#include <regraft/reference/printer.hpp>
#include <regraft/reference/verifier.hpp>

#include "require.hpp"

namespace {

using namespace regraft::reference;

void run_each_function(const module& program) {
  constexpr std::array<std::int64_t, 8> inputs{3, 1, 0, -1, 2, 7, INT64_MIN, INT64_MAX};
  constexpr std::size_t max_steps = 200;
  for (const op* const each : ops_under(*program.root)) {
    const attribute* const name = find_attribute(*each, "sym_name");
    if (name == nullptr || each->regions.empty() || each->regions[0]->blocks.empty()) continue;
    const std::size_t count = std::min(each->regions[0]->blocks[0]->arguments.size(), inputs.size());
    const execution run = interpret(program, detail::unquote(name->value), {inputs.data(), count}, max_steps);
    require(run.steps <= max_steps, "a run keeps to its steps", name->value);
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const op_table table;
  const parse_result first = parse({reinterpret_cast<const char*>(data), size});
  if (!first.program) {
    require(first.error.where.line > 0 && !first.error.message.empty(), "an error has a place and a cause");
    return 0;
  }
  const std::size_t faults = verify(*first.program, table).size();
  run_each_function(*first.program);

  const std::string printed = print(*first.program);
  const parse_result second = parse(printed);
  require(second.program.has_value(), "the printed program parses", printed + to_string(second.error));
  require(print(*second.program) == printed, "it prints the same again", printed);
  require(verify(*second.program, table).size() == faults, "it has the same faults", printed);
  return 0;
}
