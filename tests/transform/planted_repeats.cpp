// How many of the families that were planted among random ops the search finds.
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include <regraft/transform/outline_repeats.hpp>

#include "hardening/pipelines_turn.hpp"
#include "support/both_ways.hpp"
#include "support/shorthand.hpp"

namespace regraft::test::planted_repeats_tests {
namespace {

constexpr std::array names{"addi", "subi", "muli", "xori", "andi", "ori", "maxsi", "minsi"};

/// Three families of 8 to 24 ops and 2 to 6 copies, among as many other ops of the same kinds. Any op may use
/// any earlier one, and the whole is then put in a random order that keeps definitions before uses.
class planted_program {
 public:
  using copy = std::vector<std::size_t>;

  explicit planted_program(std::uint64_t seed) : random_(seed), ops_(parameters.size()) {
    std::vector<pattern> patterns;
    std::vector<std::size_t> turns;
    for (std::size_t family = 0; family < families.size(); ++family) {
      patterns.push_back(some_pattern());
      turns.insert(turns.end(), 2 + random_.below(5), family);
    }
    for (; !turns.empty(); turns.pop_back()) {
      std::swap(turns.back(), turns[random_.below(turns.size())]);
      for (std::size_t i = 0; i < patterns[turns.back()].size(); ++i)
        ops_.push_back({random_.below(names.size()), {some_value(), some_value()}});
      plant(patterns[turns.back()], families[turns.back()].emplace_back());
    }
    shuffle();
  }

  std::array<std::vector<copy>, 3> families;
  std::vector<std::size_t> order;  ///< The ops, as the text has them.

  /// It prints every value that nothing uses.
  [[nodiscard]] std::string text() const {
    std::string body;
    std::set<std::size_t> unused{order.begin(), order.end()};
    for (const std::size_t op : order) {
      body += name_of(op) + " = " + names[ops_[op].kind];
      for (const std::size_t operand : ops_[op].operands) {
        body += " " + name_of(operand);
        unused.erase(operand);
      }
      body += '\n';
    }
    body += "print";
    for (const std::size_t op : unused) body += " " + name_of(op);
    return expand(body);
  }

 private:
  static constexpr std::array parameters{"%x", "%y", "%n", "%k"};
  static constexpr std::size_t inputs = 4;

  struct operation {
    std::size_t kind = 0;
    std::array<std::size_t, 2> operands{};
  };
  /// Operands count its inputs first, and then its ops.
  using pattern = std::vector<operation>;

  static std::string name_of(std::size_t op) {
    return op < parameters.size() ? parameters[op] : "%v" + std::to_string(op);
  }

  /// Each op but the first uses an earlier one, so the pattern is connected.
  pattern some_pattern() {
    pattern made;
    for (const std::size_t size = 8 + random_.below(17); made.size() < size;) {
      const std::size_t first = made.empty() ? 0 : inputs + random_.below(made.size());
      operation next{random_.below(names.size()), {first, random_.below(inputs + made.size())}};
      if (random_.one_in(2)) std::swap(next.operands[0], next.operands[1]);
      made.push_back(next);
    }
    return made;
  }

  std::size_t some_value() { return random_.below(ops_.size()); }

  void plant(const pattern& planted, copy& members) {
    std::vector<std::size_t> values;
    while (values.size() < inputs) {
      if (const std::size_t next = some_value(); std::ranges::count(values, next) == 0)
        values.push_back(next);
    }
    for (const operation& each : planted) {
      members.push_back(values.emplace_back(ops_.size()));
      ops_.push_back({each.kind, {values[each.operands[0]], values[each.operands[1]]}});
    }
  }

  void shuffle() {
    std::vector<std::size_t> waiting;
    for (std::size_t op = parameters.size(); op < ops_.size(); ++op) waiting.push_back(op);
    std::set<std::size_t> done{0, 1, 2, 3};
    while (!waiting.empty()) {
      std::swap(waiting.back(), waiting[random_.below(waiting.size())]);
      const auto [left, right] = ops_[waiting.back()].operands;
      if (!done.contains(left) || !done.contains(right)) continue;
      done.insert(order.emplace_back(waiting.back()));
      waiting.pop_back();
    }
  }

  pipelines::dice random_;
  std::vector<operation> ops_;
};

/// A family is found if the first plan has one with at least as many ops, and a copy for each planted copy
/// that has over three quarters of it. Not all, since another op is often equal to a planted one in every
/// way.
std::size_t families_found(const planted_program& planted) {
  reference::module program = parsed(planted.text());
  reference::adapter ir{program};
  std::map<std::size_t, reference::op*> ops;
  reference::op* next = op_named(program, "test.print")->next;
  for (const std::size_t op : planted.order) ops[op] = std::exchange(next, next->next);

  const auto plan = plan_repeats(ir);
  const auto holds = [&](const repeat_family<reference::op*>& family,
                         const std::vector<planted_program::copy>& copies) {
    std::set<std::size_t> rows;
    for (const planted_program::copy& copy : copies) {
      for (std::size_t row = 0; row < family.copies.size(); ++row) {
        const std::set<reference::op*> members{family.copies[row].begin(), family.copies[row].end()};
        const auto shared =
            std::ranges::count_if(copy, [&](std::size_t op) { return members.contains(ops[op]); });
        if (members.size() >= copy.size() && 4 * shared > 3 * std::ssize(copy)) rows.insert(row);
      }
    }
    return rows.size() == copies.size();
  };
  std::size_t found = 0;
  for (const auto& copies : planted.families) {
    for (const auto& family : plan.families) found += holds(family, copies) ? 1 : 0;
  }
  return found;
}

TEST_CASE("at least 95% of planted families are found, though shuffled among other ops") {
  const std::uint64_t programs = from_environment("REGRAFT_PROGRAMS", 40);
  std::size_t found = 0;
  for (std::uint64_t seed = 0; seed < programs; ++seed) found += families_found(planted_program{seed});
  MESSAGE("found ", found, " of ", 3 * programs);
  CHECK(100 * found >= std::uint64_t{95} * 3 * programs);
}

TEST_CASE("programs with planted families do the same once those are outlined") {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    check_behaviour(planted_program{seed}.text(), both_ways([](auto& ir, reference::module& /*program*/) {
                      CHECK(outline_repeats(ir).functions.size() >= 3);
                    }));
  }
}

}  // namespace
}  // namespace regraft::test::planted_repeats_tests
