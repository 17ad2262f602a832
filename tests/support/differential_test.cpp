// The generator reaches what it promises, and the differential check catches wrong transforms.
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <regraft/reference/interpreter.hpp>

#include "support/differential.hpp"
#include "support/programs.hpp"

namespace differential_tests {
namespace {

namespace reference = regraft::reference;
using namespace regraft::test;
using reference::outcome;

constexpr std::uint64_t seeds = 40;

/// In how many of the generated programs the check finds a fault after `damage`.
int caught(const module_transform& damage) {
  int count = 0;
  for (std::uint64_t seed = 0; seed < seeds; ++seed) {
    const std::string text = generate_program(seed);
    reference::module damaged = parsed_unverified(text);
    damage(damaged);
    REQUIRE(faults_of(damaged) == "");
    if (!fault_in_transformed(parsed_unverified(text), damaged).empty()) ++count;
  }
  return count;
}

TEST_CASE("generated programs verify and terminate, and most runs return") {
  std::map<outcome, int> ends;
  for (std::uint64_t seed = 0; seed < 2 * seeds; ++seed) {
    const auto program = parsed(generate_program(seed, {.tensorflow = seed % 2 == 1}));
    for (const std::int64_t x : {0, 1, 6})
      ++ends[interpret(program, "main", std::vector{x, 2 - x, x * x}).end];
  }
  CHECK(ends[outcome::cannot_run] == 0);
  CHECK(ends[outcome::out_of_steps] == 0);
  CHECK(ends[outcome::trapped] > 0);
  CHECK(ends[outcome::failed_assert] > 0);
  CHECK(ends[outcome::returned] > ends[outcome::trapped] + ends[outcome::failed_assert]);
}

TEST_CASE("a shape leaves out what it switches off") {
  const std::map<std::string, program_shape> shapes{
      {"scf.for", {.loops = false}},     {"scf.while", {.whiles = false}},
      {"cf.cond_br", {.cfgs = false}},   {"_twin", {.twins = false}},
      {"@f0", {.calls = false}},         {"test.effect", {.effects = false}},
      {"memref", {.cells = false}},      {"arith.divsi", {.traps = false}},
      {"cf.assert", {.asserts = false}}, {"scf.execute_region", {.regions = false}}};
  for (const auto& [word, shape] : shapes) {
    std::string with;
    std::string without;
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
      with += generate_program(seed);
      without += generate_program(seed, shape);
    }
    CHECK(with.find(word) != std::string::npos);
    CHECK(without.find(word) == std::string::npos);
  }
}

TEST_CASE("doing nothing is faithful, and changes no program") {
  CHECK(check_campaign({.programs = 10}, {[](reference::module&) {}}) == 0);
}

TEST_CASE("the check catches a dropped assert") {
  CHECK(caught([](reference::module& program) {
          for (reference::op* check : ops_named(program, "cf.assert")) reference::module::erase(check);
        }) > 0);
}

TEST_CASE("the check catches a load that is moved above a store") {
  CHECK(caught([](reference::module& program) {
          for (reference::op* load : ops_named(program, "memref.load")) {
            const auto feeds = [&](const reference::op* above) {
              return above == load->operands[0]->producer || above == load->operands[1]->producer;
            };
            while (load->previous != nullptr && !feeds(load->previous) &&
                   load->previous->name != "cf.assert") {
              reference::module::move(load, load->parent, load->previous);
            }
          }
        }) > 0);
}

TEST_CASE("the check catches a division that is hoisted out of its guard") {
  CHECK(caught([](reference::module& program) {
          for (reference::op* division : ops_named(program, "arith.divsi")) {
            reference::op* const guard = parent_op(*division);
            if (division->previous != nullptr || guard->name != "scf.if") continue;
            reference::module::move(division, guard->parent, guard);
          }
        }) > 0);
}

TEST_CASE("a trap excuses only what comes after it, and a failed assert nothing") {
  const reference::event print{reference::event_kind::call, "print", {1}};
  const reference::event store{reference::event_kind::store, "store", {0, 0, 1}};
  const auto run = [](outcome end, const std::vector<reference::event>& effects) {
    reference::execution made;
    made.end = end;
    made.effects = effects;
    return made;
  };
  const auto trapped = run(outcome::trapped, {print, store});
  CHECK(disagreement(trapped, run(outcome::returned, {print, store, print})) == "");
  CHECK(disagreement(trapped, run(outcome::trapped, {print})) == "");
  CHECK(disagreement(trapped, run(outcome::trapped, {})) == "the effects before the trap differ");
  CHECK(disagreement(run(outcome::returned, {print, store}), trapped) == "the run ends otherwise");

  const auto failed = run(outcome::failed_assert, {print});
  const auto failed_later = run(outcome::failed_assert, {print, store});
  CHECK(disagreement(failed, run(outcome::failed_assert, {print, print})) == "the effects differ");
  CHECK(disagreement(failed_later, run(outcome::failed_assert, {store, print})) ==
        "the stores to a cell differ");
  CHECK(disagreement(failed_later, failed, {.later_asserts = true}) ==
        "the effects before the failed assert differ");
  CHECK(disagreement(failed, failed_later, {.later_asserts = true}) == "");
  CHECK(disagreement(failed, failed_later) == "the stores to a cell differ");
  CHECK(disagreement(failed, run(outcome::returned, {print}), {.later_asserts = true}) ==
        "a failed assert is lost");
}

TEST_CASE("stores may swap only if their cells differ") {
  const auto storing = [](const std::vector<std::int64_t>& first, const std::vector<std::int64_t>& second) {
    reference::execution made;
    made.effects = {{reference::event_kind::store, "store", first},
                    {reference::event_kind::store, "store", second}};
    return made;
  };
  CHECK(disagreement(storing({0, 0, 7}, {1, 0, 8}), storing({0, 0, 8}, {1, 0, 7})) == "");
  CHECK(disagreement(storing({0, 0, 7}, {0, 0, 8}), storing({0, 0, 8}, {0, 0, 7})) ==
        "the stores to a cell differ");
}

}  // namespace

}  // namespace differential_tests
