// Edits of control flow: splits a block or its edges, copies blocks, and makes preheaders.
//
// Each edit is fully checked before it changes anything. After any of them, call `clear` on a `program_model`
// that you keep.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include <range/v3/view/zip.hpp>

#include <regraft/analysis/legality.hpp>
#include <regraft/analysis/region_flow.hpp>
#include <regraft/ir/cfg.hpp>
#include <regraft/ir/refusal.hpp>
#include <regraft/ir/view.hpp>
#include <regraft/transform/detail/code_copier.hpp>
#include <regraft/transform/detail/redirect.hpp>

namespace regraft {

template <names_handles Ir>
struct block_edit_report {
  /// The new blocks. Each edit's comment says which they are.
  std::vector<block_t<Ir>> blocks{};
  std::vector<refusal_t<Ir>> refusals{};
};

/// Maps original values and blocks to their replacements in a copy. Anything that it does not list is used
/// unchanged.
template <names_handles Ir>
struct clone_map {
  map_of<Ir, value_t<Ir>, value_t<Ir>> values{};
  map_of<Ir, block_t<Ir>, block_t<Ir>> blocks{};
};

namespace detail {

/// Both ends of a must-follow edge must be in one block, so a split may not separate them.
template <cfg_ir Ir>
  requires navigable_ir<Ir>
std::optional<refusal_t<Ir>> why_not_split(Ir& ir, const position_t<Ir>& where) {
  if (!ir.can_add_blocks(ir.parent_region(where.block))) return {{refusal_kind::cannot_branch, where.before}};
  const auto earlier = where.before ? ir.previous_op(*where.before) : ir.last_op(where.block);
  if ((where.before && ir_traits<Ir>::is_prologue(ir, *where.before)) ||
      (earlier && ir_traits<Ir>::is_terminator(ir, *earlier)))
    return {{refusal_kind::pinned, where.before}};
  if constexpr (supplies::order_edges<Ir>) {
    for (auto op = where.before; op; op = ir.next_op(*op)) {
      if (regraft::has_order_edges(ir, *op)) return {{refusal_kind::explicit_order, where.before, op}};
    }
  }
  return std::nullopt;
}

template <cfg_ir Ir>
  requires navigable_ir<Ir>
std::optional<refusal_t<Ir>> why_not_intercept(Ir& ir, std::span<const block_t<Ir>> sources,
                                               block_t<Ir> target) {
  if (!ir.can_add_blocks(ir.parent_region(target)))
    return {{refusal_kind::cannot_branch, ir.first_op(target)}};
  for (const block_t<Ir> from : sources) {
    if (!ir.can_retarget(from, target))
      return {{refusal_kind::cannot_branch, ir.first_op(target), ir.last_op(from)}};
  }
  return std::nullopt;
}

template <cfg_ir Ir>
  requires navigable_ir<Ir>
std::optional<refusal_t<Ir>> why_not_clone(Ir& ir, block_t<Ir> original) {
  using traits = ir_traits<Ir>;
  struct {
    Ir& ir;
    std::optional<refusal_t<Ir>> found{};
    bool enter_op(op_t<Ir> op) {
      if (found) return false;
      if (regraft::has_order_edges(ir, op)) found = {refusal_kind::explicit_order, op};
      // An adapter may forbid cloning a terminator alone. Here the check of its edges, below, decides.
      if (!traits::is_terminator(ir, op) && !traits::can_clone(ir, op))
        found = {refusal_kind::cannot_clone, op};
      return true;
    }
  } search{ir};
  walker<Ir>{ir}.walk_block(original, search);
  for (const block_t<Ir> next : regraft::to_vector<block_t<Ir>>(traits::successors(ir, original))) {
    if (!ir.can_retarget(original, next)) return {{refusal_kind::cannot_branch, ir.last_op(original)}};
  }
  return search.found;
}

}  // namespace detail

/// Moves the ops from `where` on into a new block, to which the old one then jumps. Reports that block.
template <cfg_ir Ir>
block_edit_report<Ir> split_block(Ir& ir, const position_t<Ir>& where) {
  scoped_view<Ir> view{ir};
  if (const auto refused = detail::why_not_split(*view, where)) return {.refusals = {*refused}};
  const std::span<const value_t<Ir>> nothing;
  const block_t<Ir> tail = (*view).split_block(where, nothing);
  (*view).add_jump(where.block, tail, nothing);
  return {.blocks = {tail}};
}

/// Routes the edges from `sources` to `target` through one new block, and reports that block. With one
/// source, this splits a critical edge.
template <cfg_ir Ir>
block_edit_report<Ir> split_edges(Ir& ir, std::span<const block_t<Ir>> sources, block_t<Ir> target) {
  scoped_view<Ir> scoped{ir};
  auto& view = *scoped;
  set_of<Ir, block_t<Ir>> distinct;
  for (const block_t<Ir> from : sources) {
    const auto next = regraft::to_vector<block_t<Ir>>(ir_traits<view_t<Ir>>::successors(view, from));
    if (std::ranges::find(next, target) == next.end())
      return {.refusals = {{refusal_kind::cannot_branch, view.first_op(target), view.last_op(from)}}};
    distinct.insert(from);
  }
  if (distinct.empty()) return {};
  if (const auto refused = detail::why_not_intercept(view, distinct.keys(), target))
    return {.refusals = {*refused}};
  const block_t<Ir> made = detail::intercept(view, distinct.keys(), target, sources.back());
  detail::forward_to(view, made, target);
  return {.blocks = {made}};
}

/// Copies blocks of one region into that region, and reports the copies in the same order.
///
/// The copies' operands and successors are remapped through `map`, which gains an entry for each copied block
/// and for each value that such a block defines directly. An edge to a block that was not copied keeps its
/// target, unless the map names another. No edge leads to the copies yet. The caller must repair any uses of
/// the blocks' values outside them.
template <cfg_ir Ir>
block_edit_report<Ir> clone_blocks(Ir& ir, std::span<const block_t<Ir>> blocks, clone_map<Ir>& map) {
  scoped_view<Ir> scoped{ir};
  auto& view = *scoped;
  set_of<Ir, block_t<Ir>> distinct;
  for (const block_t<Ir> original : blocks) {
    const auto refuse = [&](refusal_kind kind) {
      return block_edit_report<Ir>{.refusals = {{kind, view.first_op(original)}}};
    };
    const region_t<Ir> home = view.parent_region(original);
    if (!distinct.insert(original).second) return refuse(refusal_kind::listed_twice);
    if (!(home == view.parent_region(blocks.front()))) return refuse(refusal_kind::different_blocks);
    if (!view.can_add_blocks(home)) return refuse(refusal_kind::cannot_branch);
    if (const auto refused = detail::why_not_clone(view, original)) return {.refusals = {*refused}};
  }
  block_edit_report<Ir> report;
  detail::code_copier<view_t<Ir>> copier{view, map.values, map.blocks};
  for (const block_t<Ir> original : blocks) {
    const block_t<Ir> near = report.blocks.empty() ? blocks.back() : report.blocks.back();
    const block_t<Ir> copy = report.blocks.emplace_back(copier.copy_header(original, near));
    for (auto op = view.first_op(original); op; op = view.next_op(*op))
      copier.copy_op(*op, {copy, std::nullopt});
  }
  copier.connect();
  for (const auto [original, copy] : ranges::views::zip(blocks, report.blocks))
    copier.connect_edges(original, copy);
  return report;
}

/// Gives a preheader to each natural loop under `scope` that has none, so that `hoist` has a place for its
/// invariant ops. Reports the new blocks. O(edges log blocks).
template <cfg_ir Ir>
block_edit_report<Ir> make_preheaders(Ir& ir, scope_t<Ir> scope = whole_program) {
  scoped_view<Ir> scoped{ir};
  auto& view = *scoped;
  std::vector<region_t<Ir>> regions;
  regraft::walk_regions(view, scope, [&](region_t<Ir> region) {
    if (regraft::has_several_blocks(view, region)) regions.push_back(region);
  });
  block_edit_report<Ir> report;
  for (const region_t<Ir> region : regions) {
    // A new preheader only takes over edges to its own header, so the graph stays valid for the other
    // headers.
    const auto [graph, dominators, loops] = region_flow<view_t<Ir>>{view, region};
    for (const digraph::vertex header : loops.order()) {
      if (!loops.is_header(header) || !loops.is_natural(header) ||
          loops.preheader(header) != digraph::null_vertex())
        continue;
      set_of<Ir, block_t<Ir>> sources;
      for (const digraph::vertex from : graph.predecessors(header)) {
        if (dominators.is_reachable(from) && !loops.contains(header, from)) sources.insert(graph.block(from));
      }
      if (sources.empty()) continue;
      if (const auto refused = detail::why_not_intercept(view, sources.keys(), graph.block(header))) {
        report.refusals.push_back(*refused);
        continue;
      }
      report.blocks.push_back(
          detail::intercept(view, sources.keys(), graph.block(header), sources.keys().back()));
      detail::forward_to(view, report.blocks.back(), graph.block(header));
    }
  }
  return report;
}

}  // namespace regraft
