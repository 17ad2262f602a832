// The conformance kit: checks an adapter against the laws, on a sample of its IR. It needs no test framework.
#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/testing/detail/begun_concepts.hpp>
#include <regraft/testing/detail/description_laws.hpp>
#include <regraft/testing/detail/flow_laws.hpp>
#include <regraft/testing/detail/function_laws.hpp>
#include <regraft/testing/detail/list_laws.hpp>
#include <regraft/testing/detail/loop_laws.hpp>
#include <regraft/testing/detail/storage_laws.hpp>
#include <regraft/testing/laws.hpp>

namespace regraft::testing {

struct conformance_options {
  /// How many ops to edit. Zero checks the reading laws alone, and leaves the sample untouched.
  std::size_t max_trials = 16;
  /// The kind of op for `create_wrapper`. If empty, wrapping is not checked.
  std::string_view wrapper_kind{};
};

namespace detail {

/// The ops to try edits on, ordered for variety: the first op of each name, then the second, and so on.
/// Within each round, ops with regions come first.
template <movable_ir Ir>
std::vector<op_t<Ir>> trial_ops(checked_editor<Ir>& edit) {
  std::map<std::pair<std::string_view, bool>, std::size_t> met;
  std::multimap<std::pair<std::size_t, bool>, op_t<Ir>> ranked;
  for (const auto o : edit.all.ops.keys().keys()) {
    const bool plain = edit.all.ops.find(o)->regions.empty();
    if (!regraft::is_pinned(edit.ir, o) && detail::edges_at(edit.ir, o).empty())
      ranked.emplace(std::pair{met[{ir_traits<Ir>::op_name(edit.ir, o), plain}]++, plain}, o);
  }
  std::vector<op_t<Ir>> ops;
  ops.reserve(ranked.size());
  for (const auto& entry : ranked) ops.push_back(entry.second);
  return ops;
}

template <movable_ir Ir>
void check_edits(verdict<Ir>& judge, Ir& ir, const conformance_options& options) {
  checked_editor<Ir> edit{judge, ir};
  const std::vector<op_t<Ir>> ops = detail::trial_ops(edit);
  const auto on_first = [&](std::size_t limit, auto suits, auto trial) {
    for (const auto o : ops) {
      if (limit == 0 || !judge.clean()) return;
      if (!suits(o)) continue;
      trial(o);
      --limit;
    }
  };
  // The op itself is moved to another block only if the adapter cannot make a copy to move instead.
  on_first(
      options.max_trials, [](auto) { return true; },
      [&](auto o) { detail::try_moves(edit, o, !rewritable_ir<Ir>); });
  if constexpr (rewritable_ir<Ir>) {
    on_first(
        options.max_trials, [&](auto o) { return detail::is_copyable(edit, o); },
        [&](auto o) { detail::try_rewrites(edit, o); });
  }
  const std::size_t few = std::min<std::size_t>(options.max_trials, 2);
  if constexpr (outlinable_ir<Ir>) {
    on_first(
        few, [&](auto o) { return detail::is_outlinable(edit, o); },
        [&](auto o) { detail::try_outlining(edit, o); });
  }
  if constexpr (rewritable_ir<Ir> && mergeable_ir<Ir>) {
    on_first(
        few, [&](auto o) { return detail::has_plain_copy(edit, o); },
        [&](auto o) { detail::try_sameness(edit, o); });
  }
  if constexpr (wrappable_ir<Ir>) {
    const auto wraps = [&](auto o) {
      const auto& results = edit.all.ops.find(o)->results;
      const auto passes = [&](auto v) {
        return edit.all.values.contains(v) && ir.can_pass(v, crossing::out);
      };
      return !options.wrapper_kind.empty() && !results.empty() && std::ranges::all_of(results, passes) &&
             ir.can_wrap(o, options.wrapper_kind);
    };
    on_first(few, wraps, [&](auto o) { detail::try_wrapper(edit, o, options.wrapper_kind); });
  }
  if constexpr (isolatable_ir<Ir>) {
    on_first(
        few, [&](auto o) { return !edit.all.ops.find(o)->regions.empty() && ir.can_isolate(o); },
        [&](auto o) { detail::try_input(edit, o); });
  }
  // Last, since these may replace ops.
  if constexpr (list_editable_ir<Ir> && flow_ir<Ir>) {
    detail::try_unused_arguments(edit, few);
    if (few != 0 && judge.clean()) detail::try_dead_carried_value(edit);
  }
}

}  // namespace detail

/// Checks every law that applies to the concepts which `ir` models, on the valid program that it holds.
///
/// It does not compile if the adapter has some members of a concept but does not satisfy it. The error names
/// the member at fault.
///
/// Give it a sample that can be thrown away: it moves, copies and erases ops, erases up to two unused block
/// arguments and one dead loop-carried value, and leaves behind up to two uncalled functions and two unused
/// region inputs. After a violation the sample may be in any state. It reads the whole sample after each
/// edit, some 200 times by default. It ends any claim of purity.
template <readable_ir Ir>
conformance_report<Ir> check_adapter(Ir& ir, const conformance_options& options = {}) {
  detail::assert_begun_concepts<Ir>();
  detail::verdict<Ir> judge{ir};
  const detail::snapshot<Ir> all{ir};
  detail::check_contents(judge, ir, all);
  if constexpr (navigable_ir<Ir>) {
    if (judge.clean()) detail::check_navigation(judge, ir, all);
  }
  if (judge.clean()) detail::check_indexed(judge, ir, all);
  if (judge.clean()) detail::check_storage(judge, ir, all);
  if constexpr (supplies::size_in_bytes<Ir>) {
    if (judge.clean()) detail::check_sizes(judge, ir, all);
  }
  if constexpr (supplies::assume_pure<Ir>) {
    if (judge.clean()) detail::check_claims(judge, ir, all);
  }
  if constexpr (flow_ir<Ir>) {
    if (judge.clean()) detail::check_links(judge, ir, all);
    if (judge.clean()) detail::check_carried_values(judge, ir, all);
  }
  if constexpr (call_ir<Ir>) {
    if (judge.clean()) detail::check_calls(judge, ir, all);
  }
  if constexpr (mergeable_ir<Ir>) {
    if (judge.clean()) detail::check_sameness(judge, ir, all);
  }
  if constexpr (movable_ir<Ir>) {
    if (judge.clean()) detail::check_edits(judge, ir, options);
  }
  return judge.report;
}

}  // namespace regraft::testing
