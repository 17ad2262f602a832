// Turns a set of blocks of a flat control-flow graph into a private function and a call, as LLVM's
// CodeExtractor does.
//
// The blocks move, and keep their handles. A return among them stays in the original function. Each set is
// fully checked before it is edited, so a refusal leaves it unchanged. A refusal names the first op of the
// set's entry block.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/analysis/region_flow.hpp>
#include <regraft/ir/cfg.hpp>
#include <regraft/ir/view.hpp>
#include <regraft/transform/detail/outline/block_sets.hpp>
#include <regraft/transform/detail/outline/extract_blocks.hpp>
#include <regraft/transform/outline.hpp>

namespace regraft {

namespace detail {

/// Outlines sets of one region after another, and keeps the report.
template <block_outlinable_ir Ir>
class block_set_runner {
  using view = view_t<Ir>;

 public:
  block_set_runner(view& ir, const outline_options& options)
      : ir_(ir), name_(options.name), outliner_(ir, options.clone_constants) {}

  /// Calls `choose(flow)` for each region under `scope` that has several blocks, inner ones first.
  template <std::invocable<const region_flow<view>&> Choose>
  outline_report<Ir> run(scope_t<Ir> scope, Choose choose) {
    std::vector<region_t<Ir>> regions;
    regraft::walk_regions(ir_, scope, [&](region_t<Ir> region) {
      if (regraft::has_several_blocks(ir_, region)) regions.push_back(region);
    });
    for (; !regions.empty(); regions.pop_back()) run_in(regions.back(), choose);
    return finish();
  }

  template <std::invocable<const region_flow<view>&> Choose>
  void run_in(region_t<Ir> region, Choose& choose) {
    const region_flow<view> flow{ir_, region};
    outliner_.enter(region, flow);
    choose(flow);
  }

  /// False if the set was refused.
  bool outline(std::span<const digraph::vertex> set) {
    const auto refused = outliner_.check(set);
    if (refused) {
      report_.refusals.push_back(*refused);
    } else {
      report_.functions.push_back(outliner_.outline(name_));
    }
    return !refused;
  }

  bool can_be_member(block_t<Ir> block) { return outliner_.can_be_member(block); }

  outline_report<Ir> finish() {
    outliner_.finish(report_.refusals);
    return std::move(report_);
  }

 private:
  view& ir_;
  std::string_view name_;
  block_outliner<view> outliner_;
  outline_report<Ir> report_;
};

/// After this many nested loops are refused, the loops inside them are not tried. Each try reads the loop's
/// blocks again.
inline constexpr std::size_t most_refused_loops = 8;

}  // namespace detail

/// Outlines blocks of one region. Control may enter them only through the first, which must not be the
/// region's entry block, and may leave them by any number of exits.
///
/// The arguments of the first block and the captures become parameters. O(edges log blocks) for the region,
/// and linear in the set's ops, the uses of their results, and its exits times the values that leave.
template <block_outlinable_ir Ir>
outline_report<Ir> outline_blocks(Ir& ir, std::span<const block_t<Ir>> blocks,
                                  const outline_options& options = {}) {
  if (blocks.empty()) return {};
  scoped_view<Ir> scoped{ir};
  auto& view = *scoped;
  const region_t<Ir> region = view.parent_region(blocks.front());
  for (const block_t<Ir> block : blocks) {
    if (!(view.parent_region(block) == region))
      return {{}, {{refusal_kind::side_entry, view.first_op(blocks.front()), view.first_op(block)}}};
  }
  detail::block_set_runner<Ir> runner{view, options};
  const auto given = [&](const region_flow<view_t<Ir>>& flow) {
    detail::block_set set;
    for (const block_t<Ir> block : blocks) set.push_back(flow.graph.vertex_of(block));
    runner.outline(set);
  };
  runner.run_in(region, given);
  return runner.finish();
}

/// Outlines each outermost loop of the control-flow graphs under `scope`. Where one is refused, or is
/// irreducible, the loops inside it are tried.
template <block_outlinable_ir Ir>
outline_report<Ir> outline_loops(Ir& ir, scope_t<Ir> scope = whole_program,
                                 const outline_options& options = {}) {
  scoped_view<Ir> view{ir};
  detail::block_set_runner<Ir> runner{*view, options};
  return runner.run(scope, [&](const region_flow<view_t<Ir>>& flow) {
    const auto order = flow.loops.order();
    std::vector<std::size_t> refused_until;  // Where each refused loop around this place ends.
    for (std::size_t place = 0; place < order.size(); ++place) {
      if (!flow.loops.is_header(order[place])) continue;
      while (!refused_until.empty() && refused_until.back() <= place) refused_until.pop_back();
      const auto members = flow.loops.members(order[place]);
      if (refused_until.size() == detail::most_refused_loops || runner.outline(members)) {
        place += members.size() - 1;
      } else {
        refused_until.push_back(place + members.size());
      }
    }
  });
}

/// Hot/cold splitting: outlines the paths under `scope` that lead only to a cold op, or follow one. The
/// adapter's `is_cold` says which ops are cold. A region whose entry is cold is left alone, and so is a path
/// with just one op besides its terminators.
template <block_outlinable_ir Ir>
outline_report<Ir> outline_cold_paths(Ir& ir, scope_t<Ir> scope = whole_program,
                                      const outline_options& options = {}) {
  using traits = ir_traits<view_t<Ir>>;
  scoped_view<Ir> scoped{ir};
  auto& view = *scoped;
  detail::block_set_runner<Ir> runner{view, options};
  outline_report<Ir> report = runner.run(scope, [&](const region_flow<view_t<Ir>>& flow) {
    std::vector<std::size_t> work(flow.graph.size());
    std::vector<bool> cold = detail::cold_blocks(flow, [&](digraph::vertex v) {
      bool is_marked = false;
      for (const op_t<Ir> op : view.ops(flow.graph.block(v))) {
        is_marked = is_marked || traits::is_cold(view, op);
        work[v] += regraft::is_pinned(view, op) ? 0 : 1;
      }
      return is_marked;
    });
    if (cold[0]) return;
    for (const digraph::vertex v : flow.loops.order()) {
      // A block with a prologue, such as a landing pad, is entered in a special way that a call cannot
      // replace.
      const block_t<Ir> block = flow.graph.block(v);
      cold[v] = cold[v] && regraft::block_start(view, block).before == view.first_op(block) &&
                runner.can_be_member(block);
    }
    for (const detail::block_set& set : detail::single_entry_sets(flow, cold)) {
      std::size_t total = 0;
      for (const digraph::vertex v : set) total += work[v];
      if (total > 1) runner.outline(set);
    }
  });
  for (const auto& made : report.functions) traits::mark_cold(view, made.body);
  return report;
}

/// Outlines random sets of up to eight blocks under `scope`, for testing an adapter. The same `seed` picks
/// the same sets.
template <block_outlinable_ir Ir>
outline_report<Ir> outline_random_blocks(Ir& ir, scope_t<Ir> scope, std::uint64_t seed,
                                         const outline_options& options = {}) {
  scoped_view<Ir> view{ir};
  detail::block_set_runner<Ir> runner{*view, options};
  return runner.run(scope, [&](const region_flow<view_t<Ir>>& flow) {
    for (const detail::block_set& set : detail::random_sets(flow, seed)) runner.outline(set);
  });
}

}  // namespace regraft
