// Plans with the fewest groups, against an exhaustive search.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include <regraft/transform/partition.hpp>

#include "support/best_partition.hpp"
#include "support/differential.hpp"
#include "support/programs.hpp"
#include "support/random_graph.hpp"

namespace regraft::test::fewest_tests {
namespace {

using op = reference::op*;
using value_options = boundary_options_t<reference::adapter>;
using predicate = std::function<bool(op)>;

// Random blocks

struct family {
  std::uint32_t keys = 1;
  reference_options options{};
  bool leaves_ops_out = true;
  bool ties = false;
  bool constants = false;  ///< Accepted, and judged as if they were in no group.
  bool bars = false;
  bool copies = false;
};

struct figures {
  double excess = 0;         ///< Groups beyond the minimum, on average.
  double greedy_excess = 0;  ///< The same without `merge_unrelated`.
  double bound_gap = 0;      ///< The minimum less the lower bound, on average.
  double bytes = 0;          ///< Over the least, in all the plans that are minimal.
};

bool is_constant(op each) { return each->name == "arith.constant"; }

/// Blocks of about 16 ops, with loads, stores and uses inside conditionals.
figures measure(const std::string& name, const family& kind) {
  const auto programs = static_cast<std::uint32_t>(from_environment("REGRAFT_PROGRAMS", 40));
  figures sums;
  double least_bytes = 0;
  for (std::uint32_t seed = 0; seed < programs; ++seed) {
    CAPTURE(name);
    CAPTURE(seed);
    auto program = parsed_unverified(graphs::random_graph(seed, 12 + (seed % 4), seed % 3 != 0));
    reference::adapter ir{program};
    reference::block* const block = body_of(program, "main")->blocks[0];
    std::mt19937 random{seed};
    std::map<op, std::string> keys;
    std::map<op, op> ties;
    op_list accepted;
    for (op each = block->first; each->next != nullptr; each = each->next) {
      if ((is_constant(each) && !kind.constants) || (kind.leaves_ops_out && random() % 4 == 0)) continue;
      keys[each] = std::to_string(random() % kind.keys);
      if (kind.ties && !accepted.empty() && random() % 5 == 0)
        ties[each] = accepted[random() % accepted.size()];
      accepted.push_back(each);
    }
    reference_options options = kind.options;
    options.key = [&](op each) { return keys.contains(each) ? keys[each] : ""; };
    if (kind.ties) {
      options.tied_ops = [&](op each, op_list& tied) {
        if (ties.contains(each)) tied.push_back(ties[each]);
      };
    }
    const predicate accepts = [&](op each) { return keys.contains(each); };
    const auto size_of = [&](reference::value* v) -> std::uint64_t {
      return 1U << (v->producer != nullptr ? graphs::lot(v->producer, seed) % 8 : 3);
    };
    options.merge_unrelated = true;
    if (kind.copies) options.copy = [&](op each) { return graphs::lot(each, seed + 1) % 3 == 0; };
    value_options values{.size_of = size_of};
    reference_options rules = options;
    if (kind.bars) {
      values.is_barred = [&](reference::value* v) {
        return v->producer != nullptr && !is_constant(v->producer) &&
               graphs::lot(v->producer, seed + 2) % 5 == 0;
      };
      // To the judge, the two ends of a barred value are a unit.
      rules.tied_ops = [&](op each, op_list& tied) {
        if (!std::ranges::any_of(each->results, values.is_barred)) return;
        for (op later = each->next; later != nullptr; later = later->next) {
          if (uses_result_of(later, each)) tied.push_back(later);
        }
      };
    }
    const auto plan_without_constants = [&] {
      auto made = plan_partition(ir, top_of(program), accepts, options, values);
      reference_plan checked = made;
      REQUIRE(recheck(ir, checked).empty());
      for (auto& group : made.groups) std::erase_if(group.ops, is_constant);
      return made;
    };
    const auto plan = plan_without_constants();
    const best_partition judge{program, block, rules, size_of};
    const partition_cost found = judge.cost_of(plan);
    const partition_cost best = judge.best_for(plan);
    REQUIRE(found >= best);
    REQUIRE(*plan.lower_bound <= best.groups);
    sums.excess += static_cast<double>(found.groups - best.groups);
    sums.bound_gap += static_cast<double>(best.groups - *plan.lower_bound);
    if (found.groups == best.groups) {
      sums.bytes += static_cast<double>(found.bytes);
      least_bytes += static_cast<double>(best.bytes);
    }
    options.merge_unrelated = false;
    const auto greedy = plan_without_constants();
    sums.greedy_excess += static_cast<double>(greedy.groups.size() - judge.best_for(greedy).groups);
  }
  const figures means{sums.excess / programs, sums.greedy_excess / programs, sums.bound_gap / programs,
                      sums.bytes / least_bytes};
  MESSAGE(name << ": excess " << means.excess << " (by default " << means.greedy_excess
               << "), bound short by " << means.bound_gap << ", bytes " << means.bytes);
  return means;
}

TEST_CASE("with no budgets a small block gets the minimum, and a proof of it, and few bytes cross") {
  const std::map<std::string, family> families{
      {"one key", {}},           {"two keys, none left out", {.keys = 2, .leaves_ops_out = false}},
      {"two keys", {.keys = 2}}, {"three keys", {.keys = 3}},
      {"six keys", {.keys = 6}}, {"two keys and units", {.keys = 2, .ties = true}}};
  for (const auto& [name, kind] : families) {
    const figures found = measure(name, kind);
    CHECK(found.excess == 0);
    CHECK(found.bound_gap == 0);
    CHECK(found.bytes < 1.03);
  }
}

TEST_CASE("so it does with constants, barred values and copies") {
  const std::map<std::string, family> families{
      {"constants", {.keys = 2, .constants = true}},
      {"barred values", {.keys = 2, .constants = true, .bars = true}},
      {"copies", {.keys = 2, .copies = true}},
      {"copies and units", {.keys = 3, .ties = true, .copies = true}}};
  for (const auto& [name, kind] : families) {
    const figures found = measure(name, kind);
    CHECK(found.excess == 0);
    CHECK(found.bound_gap == 0);
  }
}

TEST_CASE("under budgets the count is close to the minimum, and the bound is true") {
  const std::map<std::string, family> families{
      {"at most 3 ops", {.options = {.max_ops = 3}}},
      {"at most 3 ops, two keys", {.keys = 2, .options = {.max_ops = 3}}},
      {"at most 3 ops, with constants", {.options = {.max_ops = 3}, .constants = true}},
      {"at most 4 ops, with barred values", {.options = {.max_ops = 4}, .bars = true}},
      {"at most 3 ops, with copies", {.options = {.max_ops = 3}, .copies = true}},
      {"at most 3 inputs", {.options = {.max_inputs = 3}}},
      {"at most 2 outputs", {.options = {.max_outputs = 2}}},
      {"all three, and units", {.options = {.max_ops = 5, .max_inputs = 4, .max_outputs = 2}, .ties = true}}};
  for (const auto& [name, kind] : families) {
    const figures found = measure(name, kind);
    CHECK(found.excess < 0.1);
    CHECK(found.excess < found.greedy_excess);
  }
}

// Worked examples

/// A block of pure ops. Each is written `name:key:bytes(operand,operand)`, and all but the name is optional.
/// Key `-` is declined, key `c` is a constant of the default key, and an unknown operand is a parameter.
class example {
 public:
  explicit example(const std::string& text)
      : program_(parsed(function("f", "() -> ()", R"("func.return"() : () -> ())"))), ir_(program_) {
    reference::block* const home = body_of(program_, "f")->blocks[0];
    std::istringstream words{text};
    for (std::string word; words >> word;) {
      const auto open = std::min(word.find('('), word.size());
      auto head = split(word.substr(0, open), ':');
      head.resize(3);
      const op made = program_.create_op(head[1] == "c" ? "arith.constant" : "arith.addi");
      for (const auto& operand :
           split(open < word.size() ? word.substr(open + 1, word.size() - open - 2) : "", ',')) {
        if (!values_.contains(operand)) values_[operand] = program_.add_argument(home, "i32");
        reference::module::add_operand(made, values_[operand]);
      }
      values_[head[0]] = program_.add_result(made, "i32");
      facts_[made] = {head[0], head[1] == "c" ? "" : head[1], head[2].empty() ? 1 : std::stoull(head[2])};
      reference::module::move(made, home, home->last);
    }
  }

  reference::value* value(const std::string& name) { return values_.at(name); }

  /// Each list of names becomes a unit.
  auto units(const std::vector<std::string>& lists) {
    return [this, lists](op each, op_list& tied) {
      for (const auto& list : lists) {
        const auto names = split(list, ',');
        if (value(names[0])->producer != each) continue;
        for (const auto& name : names) tied.push_back(value(name)->producer);
      }
    };
  }

  reference_plan plan(reference_options options = {.merge_unrelated = true}, value_options values = {}) {
    options.key = [&](op each) { return facts_.at(each).key; };
    values.size_of = [&](reference::value* v) -> std::uint64_t {
      ++sizes_asked;
      return v->producer != nullptr ? facts_.at(v->producer).bytes : 1;
    };
    const predicate accepts = [&](op each) { return facts_.contains(each) && facts_[each].key != "-"; };
    return plan_partition(ir_, top_of(program_), accepts, options, values);
  }

  /// As in `a b | c`.
  std::string groups(const reference_options& options = {.merge_unrelated = true},
                     const value_options& values = {}) {
    std::string text;
    for (const auto& group : plan(options, values).groups) {
      text += text.empty() ? "" : " |";
      for (const op member : group.ops) text.append(text.empty() ? "" : " ").append(facts_[member].name);
    }
    return text;
  }

  int sizes_asked = 0;

 private:
  struct fact {
    std::string name;
    std::string key;
    std::uint64_t bytes = 1;
  };

  static std::vector<std::string> split(const std::string& text, char separator) {
    std::vector<std::string> parts;
    std::istringstream stream{text};
    for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
    return parts;
  }

  reference::module program_;
  reference::adapter ir_;
  std::map<std::string, reference::value*> values_;
  std::map<op, fact> facts_;
};

/// A chain for each word, with an op for each letter, which is its key.
std::string chains(const std::vector<std::string>& words) {
  std::ostringstream text;
  int number = 0;
  for (const auto& word : words) {
    ++number;  // No op has this one, so the chain starts from a parameter of its own.
    for (const char key : word) {
      text << 'v' << number + 1 << ':' << key << "(v" << number << ") ";
      ++number;
    }
  }
  return text.str();
}

TEST_CASE("sixteen chains that alternate five times give five groups") {
  const auto plan = example{chains(std::vector<std::string>(16, "ABABA"))}.plan();
  CHECK(plan.groups.size() == 5);
  CHECK(plan.lower_bound == 5);
}

TEST_CASE("two keys with left-out ops between give the shortest common supersequence") {
  // Only AABBAA and BBAABB hold the first two in six letters, and neither holds the third.
  const auto plan = example{chains({"A-A-B-B", "B-B-A-A", "A-B-A-B"})}.plan();
  CHECK(plan.groups.size() == 7);
  CHECK(plan.lower_bound == 7);
}

TEST_CASE("where the search gives up, the bound is below the count, and not above a word that is known") {
  std::mt19937 random{1};  // NOLINT(bugprone-random-generator-seed)
  std::string hidden;
  for (int i = 0; i < 90; ++i) hidden += static_cast<char>('A' + (random() % 4));
  std::vector<std::string> words(24);
  for (auto& word : words) {
    for (const char key : hidden) word.append(random() % 3 == 0 ? std::string{key, '-'} : "");
  }
  const auto plan = example{chains(words)}.plan();
  CHECK(*plan.lower_bound < plan.groups.size());
  CHECK(*plan.lower_bound <= hidden.size());
  CHECK(plan.groups.size() <= hidden.size());
}

TEST_CASE("what is computed from a weight lands with its user, and a reduction with its producer") {
  // `t` is smaller than `d`, so neither would move alone.
  CHECK(example{"d::64(w) t::16(d) a::32(x) s(a) h:-(a) m(h,t,s)"}.groups() == "d t m | a s");
  CHECK(example{"a(x) wide::64(a) h:-(a) m(h,wide)"}.groups() == "a | wide m");
}

TEST_CASE("no size is asked for where no op has a choice") {
  example tight{"a(x) b(a) h:-(b) m(h,a)"};
  CHECK(tight.groups() == "a b | m");
  CHECK(tight.sizes_asked == 0);
}

TEST_CASE("a constant goes with a user or is left out") {
  example text{"k:c unused:c other:c h:-(other) a(h,k)"};
  for (const bool unrelated : {false, true}) {
    CHECK(text.groups({.merge_unrelated = unrelated}) == "k a");
    CHECK(std::ranges::count(kinds_of(text.plan({.merge_unrelated = unrelated}).refusals),
                             refusal_kind::only_constants) == 2);
  }
  CHECK(text.plan().lower_bound == 1);
  CHECK(example{"k:c h:-(k) a(h,k)"}.groups() == "a");
  CHECK(example{"k:c a(k)"}.groups({.max_inputs = 0, .merge_unrelated = true}) == "k a");
  CHECK(example{"k:c"}.plan().lower_bound == 0);
}

TEST_CASE("a constant does not take the room that would save a group") {
  CHECK(example{"k:c a(k) b(a)"}.groups({.max_ops = 2, .merge_unrelated = true}) == "a b");
  // With `k` there are five members, but the bound must not make three groups look minimal.
  const auto plan = example{"k:c a(k) h:-(a) b(x) c(b) m(h)"}.plan({.max_ops = 2, .merge_unrelated = true});
  CHECK(plan.groups.size() == 2);
  CHECK(plan.lower_bound == 2);
}

TEST_CASE("a plan is made even if `admit` changes its answers") {
  example text{"a(x) h:-(a) b(x) c(b) m(h) d(y) e(d)"};
  for (int patience = 0; patience < 60; ++patience) {
    int asked = 0;
    const auto plan = text.plan({.max_ops = 2,
                                 .max_inputs = 1,
                                 .admit = [&](const group_summary&) { return asked++ < patience; },
                                 .merge_unrelated = true});
    std::size_t members = 0;
    for (const auto& group : plan.groups) members += group.ops.size();
    CHECK(members + plan.refusals.size() == 8);
  }
}

TEST_CASE("an unordered block with a cycle, and blocks with nothing to group, have a true bound") {
  auto program = parsed_unverified(function("f", "() -> ()", R"(
    "t.graph"() ({
      %m = "arith.addi"(%q, %k) : (i32, i32) -> i32
      %p = "arith.addi"(%q, %a) : (i32, i32) -> i32
      %q = "arith.addi"(%p, %p) : (i32, i32) -> i32
      %a = "arith.addi"(%k, %k) : (i32, i32) -> i32
      %z = "arith.muli"(%k, %k) : (i32, i32) -> i32
      %k = "arith.constant"() <{value = 1 : i32}> : () -> i32
      "t.end"() : () -> ()
    }, { ^bb0: }, {
      %alone = "arith.constant"() <{value = 1 : i32}> : () -> i32
      "t.end"() : () -> ()
    }) : () -> ()
    "func.return"() : () -> ())"));
  reference::adapter ir{program};
  const predicate accepts = [](op each) { return each->name.starts_with("arith."); };
  for (const std::size_t max_ops : {unlimited, std::size_t{1}}) {
    auto plan = plan_partition(ir, top_of(program), accepts,
                               {.max_ops = max_ops, .merge_unrelated = true, .target = {.in_place = true}});
    CHECK(plan.groups.size() == (max_ops == 1 ? 3 : 2));
    CHECK(plan.lower_bound == plan.groups.size());
    CHECK(std::ranges::count(kinds_of(plan.refusals), refusal_kind::cycle) == 2);
  }
}

TEST_CASE("the bound counts each budget") {
  example text{"a(x) b(y) c(z) d(w) h:-(a,b,c,d)"};
  CHECK(text.plan({.max_ops = 3, .merge_unrelated = true}).lower_bound == 2);
  CHECK(text.plan({.max_inputs = 2, .merge_unrelated = true}).lower_bound == 2);
  CHECK(text.plan({.max_outputs = 1, .merge_unrelated = true}).lower_bound == 4);
  CHECK(text.plan({.max_weight = 7, .weight = [](op) { return 3U; }, .merge_unrelated = true}).lower_bound ==
        2);
  const value_options weights{.is_free_input = [&](auto* v) { return v != text.value("x"); }};
  CHECK(text.plan({.max_inputs = 1, .merge_unrelated = true}, weights).lower_bound == 1);
  CHECK(text.groups({.max_inputs = 1, .merge_unrelated = true}, weights) == "a b c d");
}

TEST_CASE("a unit is judged as a whole, with all that lies between its ops") {
  for (const bool unrelated : {false, true}) {
    // No two of these ops have only one output, or only one input.
    example diamond{"a(x) b(a) c(a) d(b,c) h:-(d)"};
    reference_options options{.max_inputs = 1, .max_outputs = 1, .merge_unrelated = unrelated};
    options.tied_ops = diamond.units({"a,d"});
    CHECK(diamond.groups(options) == "a b c d");

    // The tie from `first` to `last` cannot hold, and that must not cost the unit between them.
    example spanned{"first(x) a(first) b(a) c(a) d(b,c) h:-(d) last(h)"};
    options.tied_ops = spanned.units({"a,b,c,d", "first,last"});
    CHECK(spanned.groups(options) == "a b c d");

    // Each unit needs the other.
    example crossed{"a(x) b(y) c(a) d(b)"};
    options = {.merge_unrelated = unrelated, .tied_ops = crossed.units({"a,d", "b,c"})};
    CHECK(crossed.groups(options) == "a b c d");
    options.max_ops = 3;
    CHECK(crossed.groups(options) == "b c");
  }
}

// A planner that was quadratic on this would take minutes.
TEST_CASE("an op with very many operands is not moved once for each") {
  std::string text = "large::1000000000(x) h:-(large) m(h) ";
  std::string operands = "large";
  for (int i = 0; i < 20'000; ++i) {
    const std::string name = "v" + std::to_string(i);
    text.append(name).append(" ");
    operands.append(",").append(name);
  }
  const auto plan = example{text + "all(" + operands + ")"}.plan();
  REQUIRE(plan.groups.size() == 2);
  CHECK(plan.groups[1].ops.size() == 1);
}

TEST_CASE("a list schedule that tries a large unit for each small group runs out of steps") {
  constexpr std::uint32_t size = 1000;  // Of the unit, and of a chain beside it.
  constexpr std::size_t ops = 2 * std::size_t{size};
  detail::cluster_problem problem;
  problem.keys.resize(ops);
  problem.key_names.resize(1);
  problem.values.values.resize(ops);
  problem.values.starts.resize(ops + 1);
  std::vector<digraph::edge> edges;
  for (std::uint32_t v = 1; v < size; ++v) edges.push_back({size + v - 1, size + v});
  const digraph graph{ops, edges};
  const reference_options options{
      .admit = [](const group_summary& group) { return group.ops == 1 || group.ops == size; }};
  const auto finishes = [&] {
    detail::budgets<op> budgets{options, {}};
    const detail::task_graph tasks{graph, problem};
    return detail::list_scheduler<op>{tasks, problem, budgets, {}}.steps().has_value();
  };
  CHECK(finishes());
  for (std::uint32_t v = 0; v < size; ++v) problem.required.push_back({v, (v + 1) % size});
  CHECK_FALSE(finishes());
}

}  // namespace
}  // namespace regraft::test::fewest_tests
