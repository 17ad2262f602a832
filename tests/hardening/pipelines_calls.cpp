// The steps of a random pipeline that edit control flow, outline blocks, inline and merge near twins.
#include <algorithm>
#include <cstddef>
#include <string_view>
#include <type_traits>
#include <vector>

#include <regraft/transform/deduplicate.hpp>
#include <regraft/transform/dissolve.hpp>
#include <regraft/transform/edit_blocks.hpp>
#include <regraft/transform/inline.hpp>
#include <regraft/transform/outline_blocks.hpp>

#include "hardening/pipelines_steps.hpp"

namespace regraft::test::pipelines::calls {
namespace {

using op = turn::op;
using block = turn::block;

bool is_inner_block(block subject) { return subject != subject->parent->blocks.front(); }

void conclude_outlining(turn& now, const auto& report) {
  for (const auto& made : report.functions) {
    now.note(made.body);
    now.note(made.call);
  }
  now.conclude(report.functions.size(), report.refusals);
}

void conclude_edit(turn& now, const auto& report) {
  now.note(report.blocks);
  now.conclude(report.blocks.size(), report.refusals);
}

void conclude_inlining(turn& now, const auto& report) {
  now.note(report.erased_functions);
  now.conclude(report.inlined, report.refusals);
}

/// A block and some that it leads to, whether or not they have one entry.
std::vector<block> some_blocks(turn& now) {
  std::vector<block> chosen{now.some_block(is_inner_block)};
  for (std::size_t next = 0; next < chosen.size(); ++next) {
    if (chosen[next]->last == nullptr) continue;
    for (block target : chosen[next]->last->successors) {
      if (std::ranges::count(chosen, target) == 0 && now.one_in(2)) chosen.push_back(target);
    }
  }
  return chosen;
}

constexpr auto use_outline_blocks = [](auto& ir, turn& now) {
  const outline_options options{.clone_constants = now.flag("clone_constants")};
  const std::string_view kind = now.word("sets", {"given", "loops", "random", "random"});
  if (kind == "given") return conclude_outlining(now, outline_blocks(ir, some_blocks(now), options));
  const auto scope = now.scope();
  if (kind == "loops") return conclude_outlining(now, outline_loops(ir, scope, options));
  conclude_outlining(now, outline_random_blocks(ir, scope, now.number("seed", 1000), options));
};

constexpr auto use_edit_blocks = [](auto& ir, turn& now) {
  const std::string_view kind = now.word("edit", {"preheaders", "split_block", "split_edges", "clone"});
  if (kind == "preheaders") return conclude_edit(now, make_preheaders(ir, now.scope()));
  if (kind == "split_block") {
    op first = now.some_op("op");
    return conclude_edit(now, split_block(ir, {first->parent, first}));
  }
  block target = now.some_block([](block each) { return !each->predecessors.empty(); });
  if (kind == "clone") {
    clone_map<std::remove_cvref_t<decltype(ir)>> map;
    return conclude_edit(now, clone_blocks(ir, {&target, 1}, map));
  }
  std::vector<block> sources;
  for (block each : target->parent->blocks) {
    if (each->last != nullptr && std::ranges::count(each->last->successors, target) != 0 && !now.one_in(4))
      sources.push_back(each);
  }
  conclude_edit(now, split_edges(ir, sources, target));
};

constexpr auto use_inline_call = [](auto& ir, turn& now) {
  conclude_inlining(now,
                    inline_call(ir, now.some_op("op", [](op each) { return each->name == "func.call"; })));
};

constexpr auto use_inline_calls = [](auto& ir, turn& now) {
  inline_options<op, turn::region> options{.erase_callees = !now.flag("keep_callees", 4)};
  if (now.flag("budget", 4)) options.max_growth = now.number("max_growth", 60);
  if (now.flag("choosy", 3))
    options.pick = [pick = now.pick("pick")](const auto& each) { return pick(each.call); };
  conclude_inlining(now, inline_calls(ir, options));
};

constexpr auto use_dissolve_if = [](auto& ir, turn& now) {
  const auto scope = now.scope();
  // Few programs have a wrapper, so most calls are offered every op.
  const turn::op_filter pick = now.flag("all") ? [](op /*subject*/) { return true; } : now.pick("pick");
  conclude_inlining(now, dissolve_if(ir, scope, pick));
};

std::string_view name_after(op subject) { return subject->name; }

/// Each function gets its own constants, so those for ops of one kind are near twins.
auto outline_many(auto& ir, turn& now) {
  const turn::op_filter pick = now.pick("pick");
  return outline_ops_if(ir, whole_program, pick, {.clone_constants = true}, name_after);
}

constexpr auto use_there_and_back = [](auto& ir, turn& now) {
  std::size_t made = outline_random_blocks(ir, whole_program, now.number("seed", 1000)).functions.size();
  made += outline_many(ir, now).functions.size();
  const auto report = inline_calls(ir, inline_options<op, turn::region>{});
  now.note(report.inlined);
  now.conclude(made + report.inlined, report.refusals);
};

constexpr auto use_near_twins = [](auto& ir, turn& now) {
  const std::size_t made = outline_many(ir, now).functions.size();
  const auto report =
      deduplicate(ir, {.similar = true, .costs = {.argument_cost = now.flag("free") ? 0 : 0.5}});
  for (const auto& survivor : report.survivors) {
    now.note(survivor.function);
    now.note(survivor.twins);
  }
  now.conclude(made + report.survivors.size(), report.refusals);
};

}  // namespace

std::vector<step> steps() {
  return {step_of("outline_blocks", 4, use_outline_blocks),
          step_of("edit_blocks", 2, use_edit_blocks),
          step_of("inline_call", 1, use_inline_call),
          step_of("inline_calls", 3, use_inline_calls),
          step_of("dissolve_if", 2, use_dissolve_if),
          step_of("outline_blocks,inline", 1, use_there_and_back),
          step_of("outline,deduplicate", 1, use_near_twins, false)};
}

}  // namespace regraft::test::pipelines::calls
