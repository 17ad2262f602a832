// Inlines the region of a wrapper op, which only runs that region once. This is the inverse of `wrap_group`.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include <range/v3/view/zip.hpp>

#include <regraft/ir/view.hpp>
#include <regraft/ir/walk.hpp>
#include <regraft/transform/detail/inline/body_shape.hpp>
#include <regraft/transform/inline_options.hpp>

namespace regraft {

namespace detail {

template <rewritable_ir Ir>
  requires navigable_ir<Ir>
class dissolver {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using block = block_t<Ir>;
  using traits = ir_traits<Ir>;
  using values = std::span<const value>;

 public:
  explicit dissolver(Ir& ir) : ir_(ir) {}

  /// Nothing is edited if it gives a refusal.
  std::optional<refusal_t<Ir>> dissolve(op wrapper) {
    if (const auto refused = check(wrapper)) return refused;
    for (const auto [argument, operand] : ranges::views::zip(body_.parameters, operands_))
      regraft::replace_uses(ir_, argument, operand);
    const auto old_results = regraft::to_vector<value>(ir_.results(wrapper));
    std::vector<value> results;
    if (body_.is_straight()) {
      move_entry_ops(body_.exits.front().yield, {ir_.parent_block(wrapper), wrapper});
      results = yielded(body_.exits.front());
    } else if constexpr (cfg_ir<Ir> && has_move_block<Ir>) {
      results = move_blocks(wrapper, old_results);
    }
    for (const auto [old, now] : ranges::views::zip(old_results, results))
      regraft::replace_uses(ir_, old, now);
    ir_.erase(wrapper);
    return std::nullopt;
  }

 private:
  std::optional<refusal_t<Ir>> check(op wrapper) {
    if (detail::count(ir_.regions(wrapper)) != 1) return {{refusal_kind::not_a_call, wrapper}};
    const auto region = detail::element_at<region_t<Ir>>(ir_.regions(wrapper), 0);
    if (traits::region_info(ir_, region).runs != frequency::exactly_once)
      return {{refusal_kind::not_a_call, wrapper}};
    if (!traits::can_dissolve(ir_, wrapper)) return {{refusal_kind::cannot_inline, wrapper}};
    body_.read(ir_, region);
    detail::assign(operands_, ir_.operands(wrapper));
    if (const auto kind = body_.why_not_replace(ir_, wrapper, operands_)) return {{*kind, wrapper}};
    // The entry block's terminator moves as an op, so its outputs would stay behind.
    if (!body_.is_straight() &&
        (!has_move_block<Ir> || !is_empty(traits::outputs(ir_, body_.blocks.front())) ||
         regraft::block_end(ir_, body_.blocks.front()).before == std::nullopt))
      return {{refusal_kind::unsupported_region, wrapper}};
    const block home = ir_.parent_block(wrapper);
    for (const block b : body_.blocks) {
      for (const op o : regraft::to_vector<op>(ir_.ops(b))) {
        if (!traits::is_terminator(ir_, o) && !ir_.can_place(o, home))
          return {{refusal_kind::cannot_place, wrapper, o}};
        if (b == body_.blocks.front() && regraft::has_order_edges(ir_, o))
          return {{refusal_kind::explicit_order, wrapper, o}};
      }
    }
    return std::nullopt;
  }

  /// Read afresh, since the arguments have been replaced.
  std::vector<value> yielded(const typename body_shape<Ir>::way_out& way) {
    return detail::values_at(ir_,
                             way.yield ? use_t<Ir>::operand(*way.yield, 0) : use_t<Ir>::output(way.from, 0));
  }

  void move_entry_ops(std::optional<op> end, const position_t<Ir>& where) {
    for (auto o = ir_.first_op(body_.blocks.front()); o != end; o = ir_.first_op(body_.blocks.front()))
      ir_.move(*o, where);
  }

  /// Splits the wrapper's block. The ops of the region's entry block join the first half, and each yield
  /// becomes a jump to the second.
  std::vector<value> move_blocks(op wrapper, values old_results)
    requires cfg_ir<Ir> && has_move_block<Ir>
  {
    const block head = ir_.parent_block(wrapper);
    const block rest = ir_.split_block({head, ir_.next_op(wrapper)}, old_results);
    move_entry_ops(std::nullopt, {head, std::nullopt});
    for (const block b : std::span{body_.blocks}.subspan(1)) ir_.move_block(b, ir_.parent_region(head));
    for (const auto& way : body_.exits) {
      const std::vector<value> passed = yielded(way);
      if (way.yield) ir_.erase(*way.yield);
      ir_.add_jump(way.from == body_.blocks.front() ? head : way.from, rest, values{passed});
    }
    return regraft::to_vector<value>(ir_.arguments(rest));
  }

  Ir& ir_;
  body_shape<Ir> body_;
  std::vector<value> operands_;
};

}  // namespace detail

/// Replaces an op that does nothing but run its one region once by the ops of that region. The op's operands
/// replace the region's arguments. The adapter's `can_dissolve` must accept the op, and its `can_place` each
/// op of the region.
///
/// The ops move, and keep their handles. A region of several blocks needs a `cfg_ir` with `move_block`.
template <rewritable_ir Ir>
inline_report<Ir> dissolve(Ir& ir, op_t<Ir> wrapper) {
  scoped_view<Ir> view{ir};
  if (const auto refused = detail::dissolver<view_t<Ir>>{*view}.dissolve(wrapper))
    return {.refusals = {*refused}};
  return {.inlined = 1};
}

/// `dissolve` for each op with regions under `scope` that `pick` accepts. Outer ones go first, so that no op
/// moves twice.
template <rewritable_ir Ir, op_predicate<Ir> Pick>
inline_report<Ir> dissolve_if(Ir& ir, scope_t<Ir> scope, Pick pick) {
  scoped_view<Ir> view{ir};
  const auto is_wanted = [&](op_t<Ir> op) { return regraft::has_regions(*view, op) && pick(op); };
  std::vector<op_t<Ir>> wrappers = detail::picked_inner_first(*view, scope, is_wanted);
  detail::dissolver<view_t<Ir>> dissolver{*view};
  inline_report<Ir> report;
  for (; !wrappers.empty(); wrappers.pop_back()) {
    auto refused = dissolver.dissolve(wrappers.back());
    if (!refused) {
      ++report.inlined;
      continue;
    }
    // The witness may be a wrapper that is about to be dissolved.
    if (refused->witness && regraft::has_regions(*view, *refused->witness)) refused->witness.reset();
    report.refusals.push_back(*refused);
  }
  return report;
}

}  // namespace regraft
