// The steps of a random pipeline that move ops.
#include <algorithm>
#include <span>

#include <regraft/transform/defer.hpp>
#include <regraft/transform/defer_asserts.hpp>
#include <regraft/transform/hoist.hpp>
#include <regraft/transform/move_before.hpp>
#include <regraft/transform/rematerialize.hpp>
#include <regraft/transform/schedule.hpp>
#include <regraft/transform/sink.hpp>
#include <regraft/transform/sink_constants.hpp>

#include "hardening/pipelines_steps.hpp"

namespace regraft::test::pipelines::motion {
namespace {

using op = turn::op;
using block = turn::block;

bool is_assert(op subject) { return subject->name == "cf.assert" || subject->name == "tf.Assert"; }

bool is_long(block subject) {
  return subject->first != subject->last && subject->first->next != subject->last;
}

void conclude_motion(turn& now, const auto& report) {
  for (const auto* list : {&report.moved, &report.copies}) {
    for (const auto& move : *list) {
      now.note(move.op);
      now.note(move.from);
      now.note(move.to);
      now.expect(move.op->parent == move.to, "an op is not where the report says");
    }
  }
  now.conclude(report.moved.size() + report.copies.size(), report.refusals);
}

constexpr auto use_sink = [](auto& ir, turn& now) {
  const auto scope = now.scope();
  const sink_options options{.clone = now.flag("clone"), .max_copies = now.number("max_copies", 5)};
  conclude_motion(now, sink(ir, scope, options, now.placement()));
};

constexpr auto use_hoist = [](auto& ir, turn& now) {
  const auto scope = now.scope();
  conclude_motion(now, hoist(ir, scope, now.placement()));
};

constexpr auto use_sink_constants = [](auto& ir, turn& now) {
  const auto report = sink_constants(ir, now.scope());
  now.note(report.copies);
  now.conclude(report.copies.size() + report.erased, report.refusals);
};

/// Calls `run(order, policy)` with a random one of each.
void with_order(turn& now, const auto& run) {
  const std::function<bool(block, std::span<const op>)> policy = [accepts = now.placement()](
                                                                     block target, std::span<const op> ops) {
    return accepts(ops.front(), target);
  };
  const auto conclude = [&](const auto& report) {
    now.note(report.reordered);
    now.note(report.cycles);
    now.conclude(report.reordered.size(), report.refusals);
  };
  const auto rank = now.ranks();
  const std::string_view kind = now.word("order", {"topological", "random", "random", "priority", "memory"});
  if (kind == "topological") return conclude(run(topological_order{}, policy));
  if (kind == "random") return conclude(run(random_order{now.next()}, policy));
  if (kind == "priority") return conclude(run(priority_order{rank}, policy));
  const std::function<std::size_t(turn::value)> size_of = [&](turn::value subject) {
    return subject->producer != nullptr ? rank(subject->producer) % 64 : 1;
  };
  conclude(run(low_memory_order{size_of}, policy));
}

constexpr auto use_schedule = [](auto& ir, turn& now) {
  const auto scope = now.scope();
  with_order(now, [&](const auto& order, const auto& policy) { return schedule(ir, scope, order, policy); });
};

constexpr auto use_schedule_block = [](auto& ir, turn& now) {
  block target = now.some_block(is_long);
  with_order(
      now, [&](const auto& order, const auto& policy) { return schedule_block(ir, target, order, policy); });
};

// A copy and what is inside it have no rank, so sizes go by names.
constexpr auto use_rematerialize = [](auto& ir, turn& now) {
  const auto body =
      now.function([](turn::region each) { return reference::ops_under(*each->parent).size() > 20; });
  const std::function<std::size_t(turn::value)> size_of = [salt = now.next()](turn::value subject) {
    return subject->producer != nullptr ? scramble(digest_of(subject->producer->name, salt)) % 64 : 0;
  };
  const std::function<std::uint64_t(op)> cost_of = [rank = now.ranks()](op each) { return rank(each) % 8; };
  scoped_view view{ir};
  const std::size_t before = lifetimes(*view, body, std::ref(size_of)).peak;
  const rematerialize_options options{.budget = before * (50 + now.number("share", 50)) / 100,
                                      .accept_best = !now.flag("refuses", 4),
                                      .effort = 30'000};
  const auto report = rematerialize(*view, body, size_of, cost_of, options);
  if (now.flag("marks")) mark_copies(*view, report);
  for (const auto& each : report.copies) now.note(each.original);
  now.note(report.reordered);
  now.expect(report.fits || options.accept_best || report.reordered.empty(), "it edited and refused");
  now.expect(!report.fits || lifetimes(*view, body, std::ref(size_of)).peak <= options.budget,
             "it is over the budget");
  now.conclude(report.reordered.size(), report.refusals);
};

constexpr auto use_move_before = [](auto& ir, turn& now) {
  const bool nests = now.one_in(3);
  op subject = now.some_op("op", [&](op each) {
    return each->previous != nullptr && each->next != nullptr && (!nests || !each->regions.empty());
  });
  std::vector<op> earlier;
  for (op each = subject->previous; each != nullptr && earlier.size() < 8; each = each->previous) {
    earlier.push_back(each);
  }
  op anchor =
      now.some_op("anchor", [&](op each) { return std::count(earlier.begin(), earlier.end(), each) > 0; });
  const auto report = move_before(ir, subject, anchor, now.pick("policy"));
  now.note(report.moved);
  now.note(report.path);
  now.expect(report.refusals.empty() || report.moved.empty(), "it moved ops and refused");
  now.conclude(report.moved.size(), report.refusals);
};

void conclude_deferral(turn& now, const auto& report, const defer_options& options) {
  now.note(report.moved);
  now.conclude(report.moved.size(), report.refusals);
  now.record.allowed.later_asserts = options.cross_effects;
}

// Only an assert may cross effects without changing what a good run does.
constexpr auto use_defer = [](auto& ir, turn& now) {
  block target = now.some_block(is_long);
  const defer_options options{.cross_effects = now.flag("cross_effects", 4)};
  const turn::op_filter pick = options.cross_effects ? is_assert : now.pick("pick");
  conclude_deferral(now, defer(ir, target, pick, options), options);
};

constexpr auto use_defer_asserts = [](auto& ir, turn& now) {
  const auto scope = now.scope();
  const defer_options options{.cross_effects = now.flag("cross_effects")};
  const auto branches = [](op subject) {
    return subject->name == "tf.If" ? std::vector<std::string_view>{"then_branch", "else_branch"}
                                    : std::vector<std::string_view>{};
  };
  conclude_deferral(now, defer_asserts(ir, scope, is_assert, options, branches), options);
};

}  // namespace

std::vector<step> steps() {
  return {step_of("sink", 4, use_sink),
          step_of("hoist", 4, use_hoist),
          step_of("sink_constants", 2, use_sink_constants),
          step_of("schedule", 3, use_schedule),
          step_of("schedule_block", 2, use_schedule_block),
          step_of("rematerialize", 4, use_rematerialize),
          step_of("move_before", 3, use_move_before),
          step_of("defer", 2, use_defer),
          step_of("defer_asserts", 2, use_defer_asserts)};
}

}  // namespace regraft::test::pipelines::motion
