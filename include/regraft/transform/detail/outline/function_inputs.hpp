// The inputs of a new function: which captures become parameters, and which are copied.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <range/v3/view/zip.hpp>

#include <regraft/analysis/boundary_rules.hpp>
#include <regraft/analysis/captures.hpp>
#include <regraft/ir/detail/compiler.hpp>
#include <regraft/ir/detail/short_list.hpp>
#include <regraft/ir/refusal.hpp>
#include <regraft/transform/detail/constant_copies.hpp>
#include <regraft/transform/outline_report.hpp>

namespace regraft::detail {

/// Reused for one function after another: scan, `choose`, and if nothing was refused, `bind`.
template <outlinable_ir Ir>
  requires navigable_ir<Ir>
class function_inputs {
  using op = op_t<Ir>;
  using value = value_t<Ir>;

 public:
  function_inputs(Ir& ir, bool clone_constants)
      : ir_(ir), rules_(ir, {.clone_constants = clone_constants}), finder_(ir) {}

  void scan_ops(std::span<const op> members) {
    frame_bound_op_.reset();
    finder_.scan_ops(members, entering{*this});
  }

  void scan_region(region_t<Ir> region, bool capture_arguments) {
    frame_bound_op_.reset();
    finder_.clear();
    finder_.scan_region(region, entering{*this}, capture_arguments);
  }

  /// See `capture_finder::scan_blocks`.
  void scan_blocks(std::span<const block_t<Ir>> blocks, const set_of<Ir, block_t<Ir>>& open_ended) {
    frame_bound_op_.reset();
    finder_.scan_blocks(blocks, open_ended,
                        [&](op o) { return ir_traits<Ir>::can_move_with_block(ir_, o) || enter(o); });
  }

  /// Decides for each capture. `leading` values are passed first. A constant that cannot be passed is copied
  /// whatever `clone_constants` says.
  std::optional<refusal_t<Ir>> choose(std::optional<op> unit, std::span<const value> leading) {
    if (frame_bound_op_) {
      if (unit) frame_bound_inside_[*unit] = *frame_bound_op_;
      return refusal_t<Ir>{refusal_kind::frame_bound, unit, frame_bound_op_};
    }
    const auto values = finder_.values();
    ways_.assign(values.size(), way::undecided);
    for (const auto& [site, number] : finder_.sites()) {
      way& chosen = ways_[number];
      if (chosen == way::copy) continue;
      const bool first = chosen == way::undecided;
      const bool passes = (!first || rules_.can_pass(values[number], crossing::in)) &&
                          rules_.accepts_passed(site, crossing::in);
      const bool copies =
          (!passes || (first && rules_.target().clone_constants)) && rules_.can_copy_constant(values[number]);
      if (!passes && !copies) {
        finder_.note_cause(site);
        return refusal_t<Ir>{refusal_kind::cannot_pass_in, unit, site.op, site.index};
      }
      chosen = copies ? way::copy : way::pass;
    }
    passed_.assign(leading.begin(), leading.end());
    leading_count_ = leading.size();
    for (const auto [captured, chosen] : ranges::views::zip(values, detail::as_span(ways_))) {
      if (chosen == way::pass) passed_.push_back(captured);
    }
    return std::nullopt;
  }

  [[nodiscard]] const boundary_rules<Ir>& rules() const { return rules_; }
  [[nodiscard]] capture_finder<Ir>& finder() { return finder_; }
  [[nodiscard]] std::span<const value> passed() const { return detail::as_span(passed_); }

  /// Points each capture at its parameter, or at a copy made in the still empty `entry`. Gives the
  /// parameters.
  std::span<const value> bind(block_t<Ir> entry) {
    parameters_.clear();
    for (const value parameter : ir_.arguments(entry)) parameters_.push_back(parameter);
    const auto values = finder_.values();
    replacements_.clear();
    copies_.clear();
    constant_copies<Ir> start{{entry, std::nullopt}};
    std::size_t next = leading_count_;
    for (const auto [captured, chosen] : ranges::views::zip(values, detail::as_span(ways_))) {
      replacements_.push_back(chosen == way::pass ? parameters_[next++] : copy(captured, start));
    }
    for (const auto& [site, number] : finder_.sites()) regraft::set_use(ir_, site, replacements_[number]);
    for (const op original : copies_.keys().keys()) copied_.insert(original);
    return detail::as_span(parameters_);
  }

  /// Erases the constants that copying left unused, and drops the refusals that name them. It comes last
  /// because a caller's list of work may name them too.
  void erase_unused_constants(std::vector<refusal_t<Ir>>& refusals) {
    if (copied_.empty()) return;
    const auto is_erased = [&](std::optional<op> o) {
      return o && copied_.contains(*o) && regraft::is_trivially_dead(ir_, *o);
    };
    std::erase_if(refusals, [&](const refusal_t<Ir>& refused) {
      return is_erased(refused.op) || is_erased(refused.witness);
    });
    for (const op original : copied_.keys()) {
      if (regraft::is_trivially_dead(ir_, original)) ir_.erase(original);
    }
    copied_.clear();
  }

 private:
  enum class way : std::uint8_t { undecided, pass, copy };

  struct entering {
    function_inputs& self;
    REGRAFT_ALWAYS_INLINE bool operator()(op o) const { return self.enter(o); }
  };

  REGRAFT_ALWAYS_INLINE bool enter(op o) {
    if (frame_bound_op_) return false;
    if (const op* inner = frame_bound_inside_.empty() ? nullptr : frame_bound_inside_.find(o)) {
      frame_bound_op_ = *inner;
    } else if (rules_.is_frame_bound(o)) {
      frame_bound_op_ = o;
    }
    return !frame_bound_op_;
  }

  value copy(value v, constant_copies<Ir>& start) {
    const op original = *ir_.defining_op(v);
    auto& made = copies_[original];
    if (!made) made = start.add(ir_, original);
    return regraft::matching_result(ir_, original, v, *made);
  }

  Ir& ir_;
  boundary_rules<Ir> rules_;
  capture_finder<Ir> finder_;
  std::optional<op> frame_bound_op_;
  map_of<Ir, op, op> frame_bound_inside_;  // Saves each enclosing op from searching for the same op again.
  short_list<way> ways_;
  short_list<value> passed_;
  std::size_t leading_count_ = 0;
  short_list<value> parameters_;
  short_list<value> replacements_;
  map_of<Ir, op, std::optional<op>> copies_;
  set_of<Ir, op> copied_;
};

template <movable_ir Ir>
  requires navigable_ir<Ir>
void move_all(Ir& ir, std::span<const op_t<Ir>> ops, const position_t<Ir>& where) {
  for (const op_t<Ir> op : ops) ir.move(op, where);
}

/// Moves the ops from `first` to `last` of one block, both included, to another block.
template <movable_ir Ir>
  requires navigable_ir<Ir>
void move_run(Ir& ir, op_t<Ir> first, op_t<Ir> last, const position_t<Ir>& where) {
  if constexpr (requires { &Ir::move_ops; } || requires { ir.move_ops(first, last, where); }) {
    ir.move_ops(first, last, where);
  } else {
    while (first != last) ir.move(std::exchange(first, *ir.next_op(first)), where);
    ir.move(last, where);
  }
}

}  // namespace regraft::detail
