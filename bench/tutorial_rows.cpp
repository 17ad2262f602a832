// The bare tutorial adapter: what its `indexed` view costs, and what keeping one saves.

#include <malloc.h>

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include <regraft/transform/hoist.hpp>
#include <regraft/transform/outline.hpp>
#include <regraft/transform/sink.hpp>
#include <regraft/transform/sink_constants.hpp>

#include "../examples/tutorial/adapter.hpp"
#include "table.hpp"

namespace regraft::bench {
namespace tutorial_rows {
namespace {

using toy::opcode;
using toy_view = indexed<toy::adapter>;

constexpr std::size_t size = 100'000;

/// Functions of 100 units. Each has a loop with an invariant, and then a conditional, one arm of which uses a
/// constant and a value from outside.
toy::program typical() {
  toy::program code;
  const auto emit = [&](int body, opcode kind, const toy::ids& inputs, const toy::ids& bodies = {}) {
    const toy::ids outputs = code.new_values(1);
    code.bodies[body].instructions.push_back(code.add(toy::instruction{kind, inputs, outputs, bodies}));
    return outputs.front();
  };
  const auto chain_in = [&](int body, int last, int other) {
    for (int i = 0; i < 10; ++i) last = emit(body, opcode::add, {last, other});
    code.bodies[body].results = {last};
  };
  while (code.instructions.size() < size) {
    const int function =
        code.functions.emplace_back(code.add(toy::body{toy::role::function, code.new_values(1)}));
    const int x = code.bodies[function].parameters.front();
    int last = x;
    for (int unit = 0; unit < 100; ++unit) {
      const int loop = code.add(toy::body{toy::role::loop, code.new_values(1)});
      const int invariant = emit(loop, opcode::multiply, {x, x});
      chain_in(loop, code.bodies[loop].parameters.front(), invariant);
      last = emit(function, opcode::repeat, {x, last}, {loop});

      const int taken = code.add(toy::body{toy::role::branch});
      const int constant = emit(function, opcode::constant, {});
      chain_in(taken, emit(function, opcode::multiply, {last, last}), constant);
      last = emit(function, opcode::choose, {x},
                  {taken, code.add(toy::body{toy::role::branch, {}, {}, {last}})});
    }
    code.bodies[function].results = {last};
  }
  return code;
}

std::size_t uses_in(const toy::program& code) {
  std::size_t uses = 0;
  for (const toy::instruction& each : code.instructions) uses += each.inputs.size();
  for (const toy::body& each : code.bodies) uses += each.results.size();
  return uses;
}

std::string digest_of(const toy::program& code) {
  std::string text;
  const auto add = [&](const toy::ids& list) {
    for (const int id : list) text.append(std::to_string(id)).push_back(' ');
    text.push_back(';');
  };
  for (const toy::instruction& each : code.instructions) add(each.inputs);
  for (const toy::body& each : code.bodies) add(each.instructions);
  return std::to_string(std::hash<std::string>{}(text));
}

/// Asks the allocator, since replacing `operator new` would slow every other row.
std::size_t heap_in_use() {
  const auto heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

sample build_view() {
  toy::program code = typical();
  toy::adapter ir{{{{code}}}};
  const std::size_t ops = code.instructions.size();
  const std::size_t before = heap_in_use();
  std::optional<toy_view> view;
  const double seconds = cpu_seconds([&] { view.emplace(ir); });
  const std::size_t bytes = heap_in_use() - before;
  const std::size_t bound = (64 * ops) + (24 * uses_in(code));
  return {seconds,
          ops,
          {},
          std::to_string(bytes / ops) + " bytes an op; 64 an op and 24 a use allow " +
              std::to_string(bound / ops)};
}

/// `transform(ir)` gives the work that it did. The peer is the same transform, left to build its own view.
template <std::invocable<toy::adapter&> Transform>
row kept_and_bare(std::string work, Transform transform) {
  const auto run = [transform](bool keeps_view) -> sample {
    toy::program code = typical();
    toy::adapter ir{{{{code}}}};
    const std::size_t ops = code.instructions.size();
    std::optional<toy_view> view;
    if (keeps_view) view.emplace(ir);
    std::size_t done = 0;
    const double seconds = cpu_seconds([&] { done = view ? transform(*view) : transform(ir); });
    return {seconds, ops, digest_of(code), keeps_view ? std::to_string(done) + " edits" : ""};
  };
  return {std::move(work),
          "tutorial IR, kept view",
          "the bare adapter",
          0,
          [run] { return run(true); },
          [run] { return run(false); }};
}

}  // namespace
}  // namespace tutorial_rows

void add_tutorial_rows(row_list& rows) {
  using tutorial_rows::kept_and_bare;
  rows.push_back({"build the view", "tutorial IR", "", 0, tutorial_rows::build_view, {}});
  rows.push_back(kept_and_bare("outline", [](auto& ir) {
    const auto is_conditional = [&](int op) { return ir.op_name(op) == "choose"; };
    return outline_ops_if(ir, whole_program, is_conditional).functions.size();
  }));
  rows.push_back(kept_and_bare("sink constants", [](auto& ir) { return sink_constants(ir).copies.size(); }));
  rows.push_back(kept_and_bare("sink", [](auto& ir) { return sink(ir).moved.size(); }));
  rows.push_back(kept_and_bare("hoist", [](auto& ir) { return hoist(ir).moved.size(); }));
}

}  // namespace regraft::bench
