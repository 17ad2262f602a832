// Recomputing values to fit a budget.
#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <regraft/transform/cse.hpp>
#include <regraft/transform/rematerialize.hpp>

#include "support/both_ways.hpp"
#include "support/shorthand.hpp"

namespace regraft::test::recomputation {
namespace {

using reference::op;
using reference::value;

/// `t.nN` makes N bytes, and a product, a load and a conditional make 10. Nothing else makes any.
std::size_t size_by_name(value* v) {
  const std::string name{v->producer != nullptr ? v->producer->name : ""};
  if (name == "arith.muli" || name == "memref.load" || name == "scf.if") return 10;
  return name.starts_with("t.n") ? std::stoul(name.substr(3)) : 0;
}

/// `t.nN_C` costs C.
std::uint64_t cost_by_name(op* o) {
  const std::size_t mark = o->name.find('_');
  return o->name.starts_with("t.n") && mark != std::string_view::npos
             ? std::stoul(std::string{o->name.substr(mark + 1)})
             : 1;
}

template <class Ir>
auto fit(Ir& ir, std::size_t budget, bool accept_best = false, std::uint64_t effort = 40'000) {
  return rematerialize(ir, whole_program, size_by_name, cost_by_name,
                       {.budget = budget, .accept_best = accept_best, .effort = effort});
}

/// `%a` is printed first and last, and `%b` between: 20 bytes, or 10 if `%a` is made again.
std::string around(const std::string& a, const std::string& between = "") {
  return "%m = alloc; %mm = alloc; store %x %m; %a = " + a + "; print %a; %b = muli %y %y; print %b; " +
         between + "; print %a";
}

/// How many copies fit the program into the budget, or -1. It must behave as before, both ways.
int copies_for(const std::string& body, std::size_t budget = 10) {
  int copies = 0;
  const std::string result =
      check_behaviour(expand(body), both_ways([&](auto& ir, reference::module& program) {
                        const auto report = fit(ir, budget);
                        copies = report.fits ? static_cast<int>(report.copies.size()) : -1;
                        CHECK(report.refusals.empty() == report.fits);
                        if (report.fits)
                          CHECK(lifetimes(ir, body_of(program, "f"), size_by_name).peak <= budget);
                      }));
  if (copies < 0) CHECK(result == normalized(expand(body)));
  return copies;
}

TEST_CASE("a value is made again for its late use, and a function that fits stays as it is") {
  const std::string before = "%a = muli %x %x; print %a; %b = muli %y %y; print %b; print %a";
  const auto within = [](std::size_t budget) {
    return [budget](auto& ir, reference::module&) { fit(ir, budget); };
  };
  check_untouched(expand(before), within(20));
  CHECK(copies_for(before) == 1);
}

TEST_CASE("a read is made again only up to a write over it") {
  CHECK(copies_for(
            "%m = alloc; %mm = alloc; store %x %m; %a = load %m; store %a %mm; %b = load %mm; store %b %mm;"
            "store %a %mm; %c = load %mm; print %c") == 1);
  CHECK(copies_for(
            "%m = alloc; %mm = alloc; store %x %m; %a = load %m; store %a %mm; %b = load %mm; store %b %m;"
            "store %a %m; %c = load %m; print %c") == -1);
  CHECK(copies_for("%m = alloc; %mm = alloc; store %x %m; %a = load %m; store %a %mm; %b = load %mm;"
                   "for %i { store %b %m }; store %a %m") == -1);
  CHECK(copies_for(around("load %m")) == -1);
}

TEST_CASE("an op with regions is copied whole, unless something inside it has effects") {
  CHECK(copies_for(around("if %p { %t = addi %x %y; yield %t } else { yield %x }")) == 1);
  CHECK(copies_for(around("if %p { print %x; yield %y } else { yield %x }")) == -1);
}

TEST_CASE("uses in regions take the copy, and inner blocks fit into the room that outer values leave") {
  CHECK(copies_for("%a = muli %x %x; print %a; %b = muli %y %y; print %b; for %i { print %a }") == 1);
  const std::string nest = "%c = muli %k %k; for %i { " + around("muli %i %x") + "; print %c }";
  CHECK(copies_for(nest, 30) == 0);
  CHECK(copies_for(nest, 20) == 1);
  CHECK(copies_for(nest, 19) == -1);
}

TEST_CASE("what other blocks keep alive counts, and is not copied") {
  const std::string blocks =
      "%c = muli %k %k; br ^next\n^next:; " + around("muli %x %x") + "; br ^last\n^last:; print %c";
  CHECK(copies_for(blocks, 20) == 1);
  CHECK(copies_for(blocks, 19) == -1);
}

/// The `t.` ops are pure, `t.view` is a view, and `t.bump` works in place.
class tensor_adapter : public reference::adapter {
 public:
  explicit tensor_adapter(reference::module& program) : adapter(program) {
    assume_pure([](std::string_view name, bool /*is_described*/) { return name.starts_with("t."); });
  }

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): the library calls it by name.
  value_storage<value> storage_of(value v) {
    const std::string_view name = v->producer != nullptr ? v->producer->name : "";
    if (name != "t.view" && name != "t.bump") return adapter::storage_of(v);
    return {name == "t.view" ? storage_kind::view : storage_kind::in_place, v->producer->operands[0]};
  }
};

TEST_CASE("views follow their base to its copy, and a buffer that is overwritten in place has none") {
  const auto text_with = [](const std::string& alias) {
    return expand("%a = t.n10 %x; %v = t.view %a; %w = " + alias +
                  " %v; print %w; %b = t.n10 %y; print %b; print %w");
  };
  reference::module viewed = parsed(text_with("t.view"));
  tensor_adapter ir{viewed};
  CHECK(fit(ir, 10).copies.size() == 3);
  CHECK(faults_of(viewed) == "");
  CHECK(lifetimes(ir, body_of(viewed, "f"), size_by_name).peak == 10);

  reference::module overwritten = parsed(text_with("t.bump"));
  tensor_adapter other{overwritten};
  CHECK(!fit(other, 10).fits);
}

TEST_CASE(
    "a budget out of reach gives the best peak, its values and their obstacles, and edits only on request") {
  const std::string text = expand(
      "%m = alloc; %a = t.n10 %x; print %a; %l = load %m; print %x; %b = t.n30 %y; print %b;"
      "print %a; print %l");
  reference::module program = parsed(text);
  tensor_adapter ir{program};
  const auto refused = fit(ir, 35);
  CHECK(text_of(program) == normalized(text));
  REQUIRE(refused.functions.size() == 1);
  CHECK(refused.functions.front().peak_before == 50);
  CHECK(refused.functions.front().peak == 40);
  op* const load = op_named(program, "memref.load");
  op* const large = op_named(program, "t.n30");
  CHECK(refused.functions.front().at_peak == std::vector{large->results[0], load->results[0]});
  REQUIRE(refused.refusals.size() == 2);
  CHECK(refused.refusals[0].kind == refusal_kind::over_budget);
  CHECK((refused.refusals[0].op == large || refused.refusals[0].op == load));
  CHECK(refused.refusals[1] == refusal<op*>{refusal_kind::effect_dependence, load});

  const auto best = fit(ir, 35, true);
  CHECK((!best.fits && best.copies.size() == 1));
  CHECK(lifetimes(ir, body_of(program, "f"), size_by_name).peak == 40);
}

TEST_CASE("cse undoes the copies unless they are marked") {
  for (const bool marks : {false, true}) {
    reference::module program = parsed(expand(around("muli %x %x", "print %a; %c = muli %k %k; print %c")));
    reference::adapter ir{program};
    const auto report = fit(ir, 10);
    REQUIRE(report.copies.size() == 2);
    if (marks) CHECK(mark_copies(ir, report));
    cse(ir);
    CHECK(ops_named(program, "arith.muli").size() == (marks ? 5 : 3));
  }
}

TEST_CASE("sizes and costs at the end of their range wrap nothing round") {
  reference::module program = parsed(expand(around("muli %x %x")));
  reference::adapter ir{program};
  const auto report = rematerialize(
      ir, whole_program, [](value* v) { return size_by_name(v) == 0 ? 0 : SIZE_MAX / 3; },
      [](op*) { return UINT64_MAX; }, {.budget = SIZE_MAX / 2, .effort = 40'000});
  CHECK(report.fits);
  CHECK(report.functions.front().extra_cost == UINT64_MAX);
}

/// A forward chain with some skips, and a backward one that reads it. The last op is the result.
struct small_graph {
  explicit small_graph(std::uint32_t seed) {
    std::mt19937 random{seed};
    const std::size_t count = 7 + (seed % 4);
    for (std::size_t i = 0; i < count; ++i) {
      sizes.push_back(1 + (random() % 9));
      costs.push_back(1 + (random() % 9));
      inputs.push_back(i == 0 ? 0 : 1U << (i - 1));
      if (2 * i >= count) inputs.back() |= 1U << (count - 1 - i);
      if (i > 1 && random() % 4 == 0)
        inputs.back() = (random() % 2 == 0 ? inputs.back() : 0) | 1U << (random() % i);
    }
  }

  [[nodiscard]] std::string text() const {
    std::string body;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      body += "%v" + std::to_string(i) + " = t.n" + std::to_string(sizes[i]) + "_" + std::to_string(costs[i]);
      for (std::size_t j = 0; j < i; ++j) body += (inputs[i] >> j & 1U) != 0 ? " %v" + std::to_string(j) : "";
      body += "\n";
    }
    return expand(body);
  }

  /// Dijkstra's search over which values are held and which ops have run. Empty if nothing fits.
  [[nodiscard]] std::optional<std::uint64_t> least_extra_cost(std::size_t budget) const {
    using state = std::pair<unsigned, unsigned>;
    std::set<std::pair<std::uint64_t, state>> open{{0, {0, 0}}};
    std::set<state> seen;
    while (!open.empty()) {
      const auto [cost, at] = open.extract(open.begin()).value();
      const auto [held, done] = at;
      if (done + 1 == 1U << sizes.size()) return cost;
      if (!seen.insert(at).second) continue;
      std::size_t load = 0;
      for (std::size_t i = 0; i < sizes.size(); ++i) load += (held >> i & 1U) * sizes[i];
      for (std::size_t i = 0; i < sizes.size(); ++i) {
        const unsigned bit = 1U << i;
        if ((held & bit) != 0) {
          open.insert({cost, {held & ~bit, done}});
        } else if ((inputs[i] & ~held) == 0 && load + sizes[i] <= budget) {
          open.insert({cost + ((done & bit) != 0 ? costs[i] : 0), {held | bit, done | bit}});
        }
      }
    }
    return std::nullopt;
  }

  std::vector<std::size_t> sizes;
  std::vector<std::uint64_t> costs;
  std::vector<unsigned> inputs;  // A bit for each op.
};

TEST_CASE("on small graphs the cost is close to what an exhaustive search finds") {
  const std::uint64_t wanted = from_environment("REGRAFT_PROGRAMS", 40);
  const std::uint64_t effort = from_environment("REGRAFT_EFFORT", 400'000);
  std::uint64_t compared = 0;
  std::uint64_t optimal = 0;
  std::uint64_t refused = 0;
  double sum = 0;
  double worst = 0;
  for (std::uint32_t seed = 0; compared + refused < wanted; ++seed) {
    CAPTURE(seed);
    const small_graph graph{seed};
    reference::module program = parsed(graph.text());
    tensor_adapter ir{program};
    const std::size_t budget =
        lifetimes(ir, body_of(program, "f"), size_by_name).peak * (70 + (seed % 25)) / 100;
    const std::optional<std::uint64_t> least = graph.least_extra_cost(budget);
    if (least.value_or(0) == 0) continue;
    const auto report = fit(ir, budget, false, effort);
    refused += report.fits ? 0 : 1;
    if (!report.fits) continue;
    CHECK(lifetimes(ir, body_of(program, "f"), size_by_name).peak <= budget);
    const std::uint64_t ours = report.functions.front().extra_cost;
    REQUIRE(ours >= *least);
    const double distance = (static_cast<double>(ours) / static_cast<double>(*least)) - 1;
    ++compared;
    optimal += ours == *least ? 1 : 0;
    sum += distance;
    worst = std::max(worst, distance);
  }
  MESSAGE(optimal, " of ", compared, " are optimal, and ", refused,
          " more were refused; the extra cost is above the least by a share of ",
          sum / static_cast<double>(compared), " on average, and ", worst, " at worst");
  CHECK(optimal * 10 >= wanted * 9);
}

}  // namespace
}  // namespace regraft::test::recomputation
