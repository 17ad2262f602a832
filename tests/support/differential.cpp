// Judges a transform by running programs before and after it.
#include "support/differential.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>
#include <ostream>

#include <doctest/doctest.h>

#include <regraft/reference/interpreter.hpp>
#include <regraft/reference/parser.hpp>

#include "support/programs.hpp"

namespace regraft::test {
namespace {

using reference::event;
using reference::execution;
using reference::outcome;

// Cells are numbered as events first name them, so without the stores the numbers mean little; the programs
// here pass no cells to declarations.
std::vector<event> effects_but_stores(const execution& run) {
  std::vector<event> effects = run.effects;
  std::erase_if(effects, [](const event& e) { return e.kind == reference::event_kind::store; });
  return effects;
}

// For each cell and each store to it: how many other effects came first, the offset and the value. Sorted,
// since a swap may change the numbers of the cells.
std::vector<std::vector<std::int64_t>> stores_by_cell(const execution& run) {
  std::vector<std::vector<std::int64_t>> cells;
  std::int64_t others = 0;
  for (const event& effect : run.effects) {
    if (effect.kind != reference::event_kind::store) {
      ++others;
      continue;
    }
    const auto cell = static_cast<std::size_t>(effect.values[0]);
    cells.resize(std::max(cells.size(), cell + 1));
    cells[cell].push_back(others);
    cells[cell].insert(cells[cell].end(), effect.values.begin() + 1, effect.values.end());
  }
  std::ranges::sort(cells);
  return cells;
}

template <class Element>
bool starts_with(const std::vector<Element>& whole, const std::vector<Element>& start) {
  return std::ranges::mismatch(start, whole).in1 == start.end();
}

bool keeps_earlier_stores(const execution& before, const execution& after) {
  const auto longer = stores_by_cell(after);
  return std::ranges::all_of(stores_by_cell(before), [&](const auto& cell) {
    return std::ranges::any_of(longer, [&](const auto& other) { return starts_with(other, cell); });
  });
}

// Zero, one and negative numbers come up in every position, so that guards go both ways.
std::vector<std::vector<std::int64_t>> inputs_for(std::size_t parameters) {
  static constexpr std::array<std::array<std::int64_t, 4>, 6> rows{
      {{0, 0, 0, 0}, {1, 1, 1, 1}, {1, 2, 3, 0}, {-3, 0, 7, 2}, {2, 5, -1, 3}, {0, -7, 12, 1}}};
  std::vector<std::vector<std::int64_t>> inputs(parameters == 0 ? 1 : rows.size());
  for (std::size_t row = 0; row < inputs.size(); ++row) {
    for (std::size_t i = 0; i < parameters; ++i) inputs[row].push_back(rows[row][i % 4]);
  }
  return inputs;
}

bool is_entry_point(const reference::op& function) {
  const reference::attribute* visibility = find_attribute(function, "sym_visibility");
  if (function.name != "func.func" || function.regions[0]->blocks.empty()) return false;
  if (visibility != nullptr && visibility->value != "\"public\"") return false;
  return std::ranges::none_of(function.regions[0]->blocks[0]->arguments,
                              [](const reference::value* v) { return v->type.starts_with("memref"); });
}

std::string fault_in_runs(const reference::module& before, const reference::module& after,
                          tolerance allowed) {
  for (const reference::op* function : reference::ops_under(*before.root)) {
    if (parent_op(*function) != before.root || !is_entry_point(*function)) continue;
    const std::string_view quoted = find_attribute(*function, "sym_name")->value;
    const std::string name{quoted.substr(1, quoted.size() - 2)};
    for (const auto& input : inputs_for(function->regions[0]->blocks[0]->arguments.size())) {
      const execution old_run = interpret(before, name, input);
      const bool conclusive = old_run.end != outcome::cannot_run && old_run.end != outcome::out_of_steps;
      if (!conclusive && name != "main") continue;
      const execution new_run = interpret(after, name, input, (10 * old_run.steps) + 10'000);
      const std::string why = disagreement(old_run, new_run, allowed);
      if (why.empty()) continue;
      return std::string{"@"}
          .append(to_string(event{{}, name, input}))
          .append(": ")
          .append(why)
          .append("\nbefore: ")
          .append(to_string(old_run))
          .append("\nafter:  ")
          .append(to_string(new_run));
    }
  }
  return {};
}

}  // namespace

std::string disagreement(const execution& before, const execution& after, tolerance allowed) {
  if (before.end == outcome::cannot_run || before.end == outcome::out_of_steps) {
    return "the original does not run to an end";
  }
  if (after.end == outcome::cannot_run) return "the program can no longer run";
  const bool undefined = before.end == outcome::trapped;
  const std::vector<event> old_effects = effects_but_stores(before);
  const std::vector<event> new_effects = effects_but_stores(after);
  if (undefined) return starts_with(new_effects, old_effects) ? "" : "the effects before the trap differ";

  if (before.end == outcome::failed_assert && allowed.later_asserts) {
    if (after.end == outcome::returned) return "a failed assert is lost";
    return starts_with(new_effects, old_effects) && keeps_earlier_stores(before, after)
               ? ""
               : "the effects before the failed assert differ";
  }
  if (before.end != after.end || before.cause != after.cause) return "the run ends otherwise";
  if (before.results != after.results) return "the results differ";
  if (old_effects != new_effects) return "the effects differ";
  return stores_by_cell(before) == stores_by_cell(after) ? "" : "the stores to a cell differ";
}

std::string fault_in_transformed(const reference::module& before, const reference::module& after,
                                 tolerance allowed) {
  if (const std::string faults = faults_of(after); !faults.empty()) return "it does not verify: " + faults;
  const std::string text = text_of(after);
  const auto reread = reference::parse(text);
  if (!reread.program) return "its text does not parse: " + to_string(reread.error);
  if (text_of(*reread.program) != text) return "it prints otherwise once parsed again";
  return fault_in_runs(before, *reread.program, allowed);
}

std::vector<execution> runs_of(const reference::module& program,
                               const std::vector<std::vector<std::int64_t>>& inputs) {
  std::vector<execution> runs;
  runs.reserve(inputs.size());
  for (const auto& input : inputs) runs.push_back(interpret(program, "main", input));
  return runs;
}

std::uint64_t digest_of(std::string_view text, std::uint64_t earlier) {
  for (const char letter : text) earlier = (earlier ^ static_cast<unsigned char>(letter)) * 0x100000001B3;
  return earlier;
}

std::uint64_t from_environment(const char* name, std::uint64_t fallback) {
  const char* const text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : fallback;
}

std::string check_behaviour(std::string_view text, const std::vector<module_transform>& transforms,
                            tolerance allowed) {
  const reference::module before = parsed(text);
  std::optional<std::string> agreed;
  for (std::size_t way = 0; way < transforms.size(); ++way) {
    reference::module after = parsed_unverified(text);
    transforms[way](after);
    // Equal text has been run already, but the links behind it may still be broken.
    std::string fault = agreed ? faults_of(after) : fault_in_transformed(before, after, allowed);
    if (fault.empty() && agreed && text_of(after) != *agreed)
      fault = "it differs from way 0, which gave\n" + *agreed;
    CHECK_MESSAGE(fault.empty(), "way ", way, ": ", fault, "\n--- before\n", text_of(before), "--- after\n",
                  text_of(after));
    if (!fault.empty()) return {};
    if (!agreed) agreed = text_of(after);
  }
  return agreed.value_or("");
}

double check_campaign(const campaign& plan, const std::vector<module_transform>& transforms) {
  const std::uint64_t first = from_environment("REGRAFT_SEED", plan.first_seed);
  const std::uint64_t count = from_environment("REGRAFT_PROGRAMS", static_cast<std::uint64_t>(plan.programs));
  double changed = 0;
  for (std::uint64_t seed = first; seed < first + count; ++seed) {
    INFO("REGRAFT_SEED=", seed);
    const std::string text = generate_program(seed, plan.shape);
    const std::string result = check_behaviour(text, transforms, plan.allowed);
    if (result.empty()) break;
    if (result != normalized(text)) ++changed;
  }
  return changed / static_cast<double>(count);
}

}  // namespace regraft::test
