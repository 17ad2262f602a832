// Turns a region, or one op, into a private function and a call.
//
// Each captured value (one that is used inside and defined outside) becomes one parameter, in order of first
// use. The ops move and keep their handles. A region or op is fully checked before it is edited, so a refusal
// leaves it unchanged.
#pragma once

#include <concepts>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/transform/detail/outline/extract.hpp>
#include <regraft/transform/detail/outline/extract_region.hpp>
#include <regraft/transform/outline_report.hpp>

namespace regraft {

struct outline_options {
  /// The preferred name of each function. The adapter makes it unique: `outlined`, `outlined_0`, ...
  std::string name = "outlined";
  /// Copy captured constants into the function, and erase the originals that this leaves unused.
  bool clone_constants = false;
  /// Never replace a region's op by the call; put the call inside the region.
  bool keep_op = false;
};

/// `namer(op)` returns the preferred name of the function that is made from an op, or from its region.
template <class Namer, class Ir>
concept function_namer = requires(Namer& namer, op_t<Ir> op) {
  { namer(op) } -> std::convertible_to<std::string_view>;
};

namespace detail {

template <outlinable_ir Ir, function_namer<Ir> Namer>
outline_report<Ir> outline_each(view_t<Ir>& ir, std::span<const op_t<Ir>> ops, const outline_options& options,
                                Namer& namer) {
  outline_report<Ir> report;
  op_outliner<view_t<Ir>> outliner{ir, options.clone_constants};
  for (const op_t<Ir>& op : ops) {
    if (const auto refused = outliner.check({&op, 1})) {
      report.refusals.push_back(*refused);
      outliner.remember_refused(op);
    } else {
      report.functions.push_back(outliner.outline({ir.parent_block(op), op}, namer(op)));
    }
  }
  outliner.finish(report.refusals);
  return report;
}

/// A namer that asks for the same name for every function.
struct same_name {
  std::string_view name;
  template <handle Op>
  std::string_view operator()(Op /*op*/) const {
    return name;
  }
};

}  // namespace detail

/// Moves `op`, with all inside it, into a function, and puts a call in its place.
///
/// The function returns the results that are in use. Linear in the ops and operands under `op`, and in the
/// uses of its results.
template <outlinable_ir Ir>
outline_report<Ir> outline_op(Ir& ir, op_t<Ir> op, const outline_options& options = {}) {
  scoped_view<Ir> view{ir};
  detail::same_name namer{options.name};
  return detail::outline_each<Ir>(*view, {&op, 1}, options, namer);
}

/// `outline_op` for each op under `scope` that `pick` accepts, inner ones first. Linear at any depth.
template <outlinable_ir Ir, op_predicate<Ir> Pick, function_namer<Ir> Namer>
outline_report<Ir> outline_ops_if(Ir& ir, scope_t<Ir> scope, Pick pick, const outline_options& options,
                                  Namer namer) {
  scoped_view<Ir> view{ir};
  return detail::outline_each<Ir>(*view, detail::picked_inner_first(*view, scope, pick), options, namer);
}

template <outlinable_ir Ir, op_predicate<Ir> Pick>
outline_report<Ir> outline_ops_if(Ir& ir, scope_t<Ir> scope, Pick pick, const outline_options& options = {}) {
  return regraft::outline_ops_if(ir, scope, std::move(pick), options, detail::same_name{options.name});
}

/// Moves the blocks of `region` into a function, in which each exit becomes a return.
///
/// If the op that owns the region does nothing but run it once on its own operands, the call replaces that op
/// and inherits its attributes. The op, its results and the entry block's arguments are then erased. An op
/// that the adapter does not describe is assumed to be of this sort if its operands and results match the
/// region's. Any other op stays, and its region then holds only the call and one terminator.
///
/// An unordered region is sorted first, or refused if it has a cycle. A region with nothing to move is
/// skipped. Linear in the ops and operands under `region`.
template <outlinable_ir Ir>
outline_report<Ir> outline_region(Ir& ir, region_t<Ir> region, const outline_options& options = {}) {
  scoped_view<Ir> view{ir};
  detail::region_outliner<view_t<Ir>> outliner{*view, options.clone_constants};
  outline_report<Ir> report;
  if (!outliner.has_work(region, options.keep_op)) return report;
  if (const auto refused = outliner.check(false)) {
    report.refusals.push_back(*refused);
  } else {
    report.functions.push_back(outliner.outline(options.name));
  }
  outliner.finish(report.refusals);
  return report;
}

/// `outline_region` for each region of each op under `scope` that `pick` accepts, inner ones first.
///
/// `pick` is asked only about ops with regions, maybe more than once, and maybe after edits to earlier ops.
/// Linear at any depth.
template <outlinable_ir Ir, op_predicate<Ir> Pick, function_namer<Ir> Namer>
outline_report<Ir> outline_regions_if(Ir& ir, scope_t<Ir> scope, Pick pick, const outline_options& options,
                                      Namer namer) {
  scoped_view<Ir> scoped{ir};
  auto& view = *scoped;
  detail::region_outliner<view_t<Ir>> outliner{view, options.clone_constants};
  outline_report<Ir> report;
  std::vector<region_t<Ir>> regions;
  detail::visit_picked_parents(view, scope, pick, [&](op_t<Ir> parent_op) {
    const auto outer = view.parent_op(regraft::region_of_op(view, parent_op));
    const bool is_outer_named = outer && pick(*outer);
    detail::assign(regions, view.regions(parent_op));
    for (const region_t<Ir> region : regions) {
      if (!outliner.has_work(region, options.keep_op)) continue;
      if (const auto refused = outliner.check(is_outer_named)) {
        report.refusals.push_back(*refused);
        outliner.remember_refused(parent_op);
      } else {
        report.functions.push_back(outliner.outline(namer(parent_op)));
      }
    }
  });
  outliner.finish(report.refusals);
  return report;
}

template <outlinable_ir Ir, op_predicate<Ir> Pick>
outline_report<Ir> outline_regions_if(Ir& ir, scope_t<Ir> scope, Pick pick,
                                      const outline_options& options = {}) {
  return regraft::outline_regions_if(ir, scope, std::move(pick), options, detail::same_name{options.name});
}

}  // namespace regraft
