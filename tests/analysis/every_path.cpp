// Holds the answers of `program_model` against searches of every path, on generated programs.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <random>
#include <set>
#include <tuple>
#include <utility>
#include <vector>

#include <regraft/analysis/program_model.hpp>

#include "support/generator.hpp"
#include "transform/motion_fixture.hpp"

namespace regraft::test::every_path_tests {
namespace {

using reference::adapter;
using op = op_t<adapter>;
using block = block_t<adapter>;
using region = region_t<adapter>;

/// Keeps nothing, and shares no code with the model.
struct path_search {
  adapter& ir;

  bool is_reached(block target, block avoided) {
    std::vector<block> open{*entry_block(ir, ir.parent_region(target))};
    std::set<block> seen{avoided};
    while (!open.empty()) {
      const block at = open.back();
      open.pop_back();
      if (!seen.insert(at).second) continue;
      if (at == target) return true;
      for (const block next : ir.successors(at)) open.push_back(next);
    }
    return false;
  }

  /// Whether `a` dominates `b`, and whether `b` may use its results. Both are in one function.
  std::pair<bool, bool> relate(op a, op b) {
    std::optional<op> at = b;
    for (; region_of_op(ir, *at) != region_of_op(ir, a); at = ir.parent_op(region_of_op(ir, *at))) {
      if (ir.region_info(region_of_op(ir, *at)).is_function) return {false, false};
    }
    if (a->parent != (*at)->parent) {
      if (!is_reached((*at)->parent, nullptr)) return {false, true};
      const bool guards = !is_reached((*at)->parent, a->parent);
      return {guards, guards};
    }
    for (at = ir.previous_op(*at); at && at != a;) at = ir.previous_op(*at);
    return {at.has_value(), at.has_value()};
  }

  /// The ops that may start after a write to what `reader` reads, with no run of `reader` in between.
  template <class Clobbers>
  std::set<op> stale_after(op reader, Clobbers clobbers) {
    using point = std::tuple<op, bool, bool>;  // An op, whether it has ended, and whether the read is stale.
    std::vector<point> open{{reader, true, false}};
    std::set<point> seen;
    std::set<op> found;
    while (!open.empty()) {
      auto [at, has_ended, is_stale] = open.back();
      open.pop_back();
      if (!seen.emplace(at, has_ended, is_stale).second) continue;
      if (!has_ended && is_stale) found.insert(at);
      if (!has_ended && at == reader) continue;
      const bool now_stale = is_stale || (!has_ended && clobbers(at));
      for (const auto& [next, ends] : has_ended ? steps_after(at) : steps_into(at))
        open.emplace_back(next, ends, now_stale);
    }
    return found;
  }

  using steps = std::vector<std::pair<op, bool>>;

  steps steps_into(op o) {
    steps next{{o, true}};
    for (const region each : ir.regions(o)) {
      if (const auto entry = entry_block(ir, each)) next.emplace_back(*ir.first_op(*entry), false);
    }
    return next;
  }

  steps steps_after(op o) {
    if (const auto following = ir.next_op(o)) return {{*following, false}};
    steps next;
    for (const block each : ir.successors(o->parent)) next.emplace_back(*ir.first_op(each), false);
    const region_facts facts = ir.region_info(region_of_op(ir, o));
    if (!next.empty() || facts.is_function) return next;
    const op parent = *ir.parent_op(region_of_op(ir, o));
    return is_loop(facts.runs) ? steps_into(parent) : steps{{parent, true}};
  }
};

struct tally {
  int wrong_positions = 0;
  int missed_clobbers = 0;
  int clobbered = 0;
  int safe = 0;
  int needless_clobbers = 0;
};

void ask_about(op a, const std::vector<op>& ops, adapter& ir, program_model<adapter>& model, tally& counts) {
  path_search paths{ir};
  const bool is_load = a->name == "memref.load";
  const auto clobbers = [&](op o) {
    return (ir.effects(o).writes & ir.effects(a).reads) != 0 && model.dependences().must_keep_order(a, o);
  };
  const auto stale = is_load ? paths.stale_after(a, clobbers) : std::set<op>{};
  // This lists the writes of one loop alone, which later answers must not take for the whole.
  const auto home = model.positions().node_of(a->parent);
  if (const auto loop = model.positions().blocks()[home].loop; loop != 0)
    std::ignore = model.dependences().clobber_in_loop(a, loop);
  for (const op b : ops) {
    const auto [dominates, is_visible] = paths.relate(a, b);
    if (model.positions().dominates(a, b) != dominates) ++counts.wrong_positions;
    if (!a->results.empty() && model.positions().is_visible(a->results[0], {b->parent, b}) != is_visible)
      ++counts.wrong_positions;
    if (!is_load || !dominates) continue;
    const bool answer = model.dependences().is_clobbered_between(a, a, b);
    ++(stale.contains(b) ? counts.clobbered : counts.safe);
    if (answer != stale.contains(b)) ++(answer ? counts.needless_clobbers : counts.missed_clobbers);
  }
}

TEST_CASE("dominance, visibility and clobbers agree with a search of every path, in any order of asking") {
  tally counts;
  for (std::uint32_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    reference::module program = parsed(generate_program(seed, {.views = true, .risky = true}));
    adapter ir{program};
    std::vector<op> ops;
    walk_post_order(ir, body_of(program, "main"), [&](op o) { ops.push_back(o); });
    std::ranges::shuffle(ops, std::mt19937{seed});
    program_model model{ir};
    if (seed % 2 == 0) model.focus(body_of(program, "main"));
    for (std::size_t i = 0; i < ops.size(); ++i) {
      if (i % 8 == 0 || ops[i]->name == "memref.load") ask_about(ops[i], ops, ir, model, counts);
    }
    REQUIRE(counts.wrong_positions == 0);
    REQUIRE(counts.missed_clobbers == 0);
  }
  CHECK(counts.clobbered > 1000);
  CHECK(counts.needless_clobbers < counts.safe / 10);
}

}  // namespace
}  // namespace regraft::test::every_path_tests
