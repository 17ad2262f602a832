#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/transform/outline_repeats.hpp>

#include "support/both_ways.hpp"
#include "support/refusals.hpp"
#include "support/shorthand.hpp"

namespace regraft::test::outline_repeats_tests {
namespace {

using plan_type = repeat_plan_t<reference::adapter>;
using options_type = repeat_options_t<reference::adapter>;

/// `text` once for each of 1 to `count`, with that number for `#` and the one before it for `<`.
std::string unrolled(int count, std::string_view text) {
  std::string all;
  for (int i = 1; i <= count; ++i) {
    for (const char letter : text) {
      all += letter == '#' ? std::to_string(i) : letter == '<' ? std::to_string(i - 1) : std::string{letter};
    }
    all += '\n';
  }
  return all;
}

constexpr std::string_view layer = R"(
  %a# = muli %v< %y; %b# = xori %a# %n; %c# = subi %b# %a#; %d# = maxsi %c# %k; %v# = addi %d# %v<)";

std::string network(int layers, std::string_view each = layer) {
  return "%v0 = ori %x %y\n" + unrolled(layers, each) + "print %v" + std::to_string(layers);
}

/// Each new function as `COPIES x OPS (INPUTS -> OUTPUTS)`, once it is shown to do what the program did.
std::string folded(const std::string& body, const options_type& options = {}) {
  std::string found;
  check_behaviour(expand(body), both_ways([&](auto& ir, reference::module& /*program*/) {
                    found.clear();
                    const auto report = outline_repeats(ir, whole_program, options);
                    CHECK(report.refusals.empty());
                    CHECK(report.is_complete);
                    for (const auto& [function, copies] : report.functions) {
                      std::size_t ops = 0;
                      walk(ir, function, [&](reference::op* /*op*/) { ++ops; });
                      const reference::block& entry = *function->blocks.front();
                      found += (found.empty() ? "" : ", ") + std::to_string(copies) + " x " +
                               std::to_string(ops - 1) + " (" + std::to_string(entry.arguments.size()) +
                               " -> " + std::to_string(entry.last->operands.size()) + ")";
                    }
                  }));
  return found;
}

struct planned {
  explicit planned(const std::string& body, const options_type& options = {})
      : program(parsed(expand(body))), plan(plan_repeats(ir, whole_program, options)) {}

  [[nodiscard]] bool passes_over(refusal_kind why) const {
    return std::ranges::any_of(plan.passed_over, [&](const auto& each) { return each.cause.kind == why; });
  }

  /// The plan must be refused, with no edit.
  std::vector<refusal_kind> refusals() {
    const std::string before = text_of(program);
    const auto report = outline_repeats(ir, plan);
    CHECK(text_of(program) == before);
    return kinds_of(report.refusals);
  }

  reference::module program;
  reference::adapter ir{program};
  plan_type plan;
};

TEST_CASE("layers that follow each other become one function, cut where a layer ends") {
  CHECK(folded(network(4)) == "4 x 5 (4 -> 1)");
}

TEST_CASE("copies may be interleaved, and in different orders") {
  CHECK(folded(R"(
    %a1 = muli %x %y; %b2 = xori %n %k; %b1 = xori %x %k; print %x; %a2 = muli %n %y; %c2 = subi %a2 %b2
    %c1 = subi %a1 %b1; %d1 = maxsi %c1 %a1; %d2 = maxsi %c2 %a2; %e2 = andi %d2 %b2; %e1 = andi %d1 %b1
    %f1 = minsi %e1 %c1; %f2 = minsi %e2 %c2; print %f1 %f2)") == "2 x 6 (3 -> 1)");
}

TEST_CASE("constants that differ are passed, and equal ones go inside") {
  const std::string body = network(3, R"(%w# = const #; %s# = const 7
    %a# = muli %v< %w#; %b# = xori %a# %s#; %c# = subi %b# %one; %v# = addi %c# %v<)");
  CHECK(folded(body) == "3 x 6 (2 -> 1)");
  planned found{body};
  const repeat_summary& summary = found.plan.families.at(0).summary;
  CHECK(summary.constants == 2);
  CHECK(summary.freed_constants == 3);
  outline_repeats(found.ir, found.plan);
  CHECK(ops_named(found.program, "arith.constant").size() == 3 + 3 + 2);
}

TEST_CASE("a copy may pass one value twice, and ignore a result that another needs") {
  const std::string body = R"(
    %a1 = muli %x %y; %b1 = xori %a1 %x; %c1 = subi %b1 %a1; %d1 = maxsi %c1 %y; %e1 = andi %d1 %b1; %f1 = ori %e1 %c1
    %a2 = muli %n %y; %b2 = xori %a2 %k; %c2 = subi %b2 %a2; %d2 = maxsi %c2 %y; %e2 = andi %d2 %b2; %f2 = ori %e2 %c2
    print %f1 %f2 %b2)";
  CHECK(folded(body) == "2 x 6 (3 -> 2)");
}

TEST_CASE("a first layer that differs does not spoil the rest") {
  const std::string first = "%a0 = muli %x %y; %b0 = xori %a0 %n; %c0 = andi %b0 %a0; %d0 = maxsi %c0 %k\n";
  CHECK(folded(first + "%v0 = addi %d0 %x\n" + unrolled(5, layer) + "print %v5") == "5 x 5 (4 -> 1)");
}

TEST_CASE("the next round looks inside the new function") {
  const auto norm = [](const std::string& in, const std::string& out) {
    return "%g" + out + " = muli %" + in + " %y; %h" + out + " = xori %g" + out + " %n; %i" + out +
           " = ori %h" + out + " %k; %j" + out + " = andi %i" + out + " %g" + out + "; %l" + out +
           " = minsi %j" + out + " %" + in + "; %" + out + " = maxsi %l" + out + " %x\n";
  };
  const std::string each =
      norm("v<", "r#") + "%s# = subi %r# %v<\n" + norm("s#", "t#") + "%v# = addi %t# %s#";
  CHECK(folded(network(6, each)) == "6 x 4 (5 -> 1), 2 x 6 (5 -> 1)");
}

TEST_CASE("neighbours that look alike are paired by what follows them") {
  CHECK(folded(R"(
    %s1 = muli %x %y; %a1 = addi %s1 %n; %b1 = addi %s1 %k; %c1 = xori %a1 %y; %d1 = subi %b1 %y; %e1 = ori %d1 %y
    %s2 = muli %y %x; %b2 = addi %s2 %k; %a2 = addi %s2 %n; %c2 = xori %a2 %y; %d2 = subi %b2 %y; %e2 = ori %d2 %y
    print %c1 %e1 %e2 %c2)")
            .starts_with("2 x 6 "));
}

TEST_CASE("ops with regions are members, with what they capture") {
  CHECK(folded(network(3, R"(%w# = const #; %a# = muli %v< %y
    %v# = if %p { %t# = subi %a# %w#; yield %t# } else { %u# = xori %a# %v<; yield %u# })")) ==
        "3 x 6 (4 -> 1)");
}

TEST_CASE("copies may lie in different blocks") {
  const std::string steps = "%a = muli %x %y; %b = xori %a %n; %c = subi %b %a; %d = maxsi %c %k; print %d";
  CHECK(folded("if %p { " + steps + " }; for %i { " + steps + " }; scope { " + steps + " }") ==
        "3 x 5 (4 -> 0)");
}

TEST_CASE("an op that differs in the middle of each copy cuts the family in two") {
  const auto copy = [](const std::string& in, const std::string& middle, const std::string& i) {
    return "%a" + i + " = muli " + in + " %y; %b" + i + " = xori %a" + i + " %n; %c" + i + " = subi %b" + i +
           " %k; %d" + i + " = ori %c" + i + " %y; %gap" + i + " = " + middle + " %d" + i + " %k; %e" + i +
           " = addi %gap" + i + " %a" + i + "; %f" + i + " = muli %e" + i + " %e" + i + "; %g" + i +
           " = subi %f" + i + " %e" + i + "; print %g" + i + "\n";
  };
  const std::string body = copy("%x", "andi", "1") + copy("%n", "maxsi", "2") + copy("%k", "minsi", "3");
  CHECK(planned{body}.passes_over(refusal_kind::path_between));
  CHECK(folded(body).starts_with("3 x 4 "));
  CHECK(planned{body}.plan.families.size() == 2);
}

TEST_CASE("the function takes an order that suits the effects of every copy") {
  // Only in the second copy do the two stores reach one cell.
  const std::string body = R"(%m = alloc; %m2 = alloc; %m3 = alloc
    %a1 = muli %x %y; %b1 = xori %a1 %n; %c1 = subi %b1 %k; %d1 = ori %c1 %y; store %d1 %m; store %a1 %m2
    %a2 = muli %y %n; %b2 = xori %a2 %n; %c2 = subi %b2 %k; %d2 = ori %c2 %y; store %a2 %m3; store %d2 %m3
    %r = load %m; %s = load %m2; %t = load %m3; print %r %s %t)";
  CHECK(folded(body).starts_with("2 x 6 "));
}

TEST_CASE("copies whose effects come in opposite orders share no function") {
  const std::string body = R"(%m = alloc; %m2 = alloc
    %a1 = muli %x %y; %b1 = xori %a1 %n; %c1 = subi %b1 %k; %d1 = ori %c1 %y; store %d1 %m; store %a1 %m
    %a2 = muli %y %n; %b2 = xori %a2 %n; %c2 = subi %b2 %k; %d2 = ori %c2 %y; store %a2 %m2; store %d2 %m2
    %r = load %m; %s = load %m2; print %r %s)";
  CHECK(planned{body}.passes_over(refusal_kind::effect_dependence));
  CHECK(folded(body).empty());
}

TEST_CASE("two copies that would wait for each other are not both taken") {
  const std::string body = R"(
    %a1 = muli %x %y; %b1 = xori %a1 %n; %c1 = subi %b1 %k; %a2 = muli %y %n; %b2 = xori %a2 %n; %c2 = subi %b2 %k
    %d1 = ori %c1 %a2; %e1 = andi %d1 %y; %f1 = maxsi %e1 %k; %d2 = ori %c2 %a1; %e2 = andi %d2 %y; %f2 = maxsi %e2 %k
    print %f1 %f2)";
  CHECK(planned{body}.passes_over(refusal_kind::cycle));
  CHECK(folded(body).empty());
}

TEST_CASE("the caller's benefit, least size and choice of ops decide") {
  CHECK(folded(network(4), {.min_ops = 6}).empty());
  const options_type never{.benefit = [](const repeat_summary& /*family*/) { return 0.0; }};
  CHECK(planned{network(4), never}.passes_over(refusal_kind::saves_nothing));
  CHECK(folded(network(4), never).empty());
  const auto is_no_sum = [](reference::op* op) { return op->name != "arith.addi"; };
  CHECK(folded(network(4), {.pick = is_no_sum}) == "4 x 4 (4 -> 1)");
}

TEST_CASE("a scope's new functions are searched too, and nothing else outside it") {
  reference::module program = parsed(expand("scope { " + network(4) + " }; " + network(4)));
  reference::adapter ir{program};
  const auto report = outline_repeats(ir, op_named(program, "scf.execute_region")->regions.front());
  CHECK(report.functions.at(0).copies == 4);
  CHECK(ops_named(program, "arith.muli").size() == 5);
  CHECK(faults_of(program).empty());
}

TEST_CASE("a plan that does not fit the program edits nothing") {
  using enum refusal_kind;
  planned found{network(4)};
  auto& copies = found.plan.families.at(0).copies;
  SUBCASE("ops that do not correspond") {
    std::swap(copies[1][1], copies[1][2]);
    CHECK(found.refusals() == std::vector{copies_differ});
  }
  SUBCASE("copies of different lengths") {
    copies[2].pop_back();
    CHECK(found.refusals() == std::vector{copies_differ});
  }
  SUBCASE("an operand that has changed") {
    found.ir.set_operand(copies[1][2], 0, copies[0][1]->results.front());
    CHECK(found.refusals() == std::vector{copies_differ});
  }
  SUBCASE("a user before its producer") {
    for (auto& copy : copies) std::swap(copy[0], copy[1]);
    CHECK(found.refusals() == std::vector{effect_dependence});
  }
  SUBCASE("a gap") {
    for (auto& copy : copies) copy.erase(copy.begin() + 2);
    CHECK(found.refusals().at(0) == path_between);
  }
  SUBCASE("a copy that is listed twice") {
    copies.push_back(copies.front());
    CHECK(found.refusals() == std::vector{listed_twice});
  }
  SUBCASE("an op outside the scopes") {
    found.plan.scopes.clear();
    CHECK(found.refusals() == std::vector{stale_plan});
  }
  SUBCASE("no copies") {
    copies.clear();
    CHECK(found.refusals() == std::vector{too_few_ops});
  }
}

TEST_CASE("functions that the adapter tells apart are not merged, and the rounds end") {
  struct wary_adapter : reference::adapter {
    using adapter::adapter;
    // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the library calls it by name.
    static bool same_header(region a, region b) { return a == b; }
  };
  std::vector<std::size_t> counts;
  check_behaviour(expand(network(3)), {[&](reference::module& program) {
                    wary_adapter ir{program};
                    for (const auto& made : outline_repeats(ir).functions) counts.push_back(made.copies);
                  }});
  CHECK(counts == std::vector<std::size_t>{1, 1, 1});
}

TEST_CASE("generated programs do the same with every repeat outlined, however small") {
  const auto fold = [](auto& ir, reference::module& /*program*/) {
    const auto all = [](const repeat_summary& family) { return static_cast<double>(family.ops); };
    CHECK(outline_repeats(ir, whole_program, {.min_ops = 2, .benefit = all}).refusals.empty());
  };
  CHECK(check_generated({.programs = 30, .shape = {.views = true, .buffers = true}}, fold) > 0.8);
}

TEST_CASE("the rounds go on while they are cheap, or save enough to pay for reading the program again") {
  const auto rounds_of = [](std::size_t ops, std::size_t saved_in_each) {
    detail::round_budget budget;
    int rounds = 0;
    for (; rounds < detail::most_repeat_rounds && ops > saved_in_each && budget.allows(ops);
         ops -= saved_in_each)
      ++rounds;
    return rounds;
  };
  CHECK(rounds_of(1000, 1) == detail::most_repeat_rounds);
  CHECK(rounds_of(100'000, 100) == 1);
  CHECK(rounds_of(100'000, 5000) == 1);
  CHECK(rounds_of(20'000, 1500) == 2);
  CHECK(rounds_of(10'000, 1000) == 3);

  detail::round_budget after_a_large_saving;
  CHECK((after_a_large_saving.allows(170'000) && after_a_large_saving.allows(90'000)));
  CHECK_FALSE(after_a_large_saving.allows(89'900));
}

}  // namespace
}  // namespace regraft::test::outline_repeats_tests
