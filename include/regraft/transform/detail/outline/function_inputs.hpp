// The way into a new function: which captures become parameters, and which are copied.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/captures.hpp>
#include <regraft/ir/refusal.hpp>
#include <regraft/transform/outline_report.hpp>

namespace regraft::detail {

/// Serves one function after another: scan, `choose`, and if nothing was refused, `bind`.
template <outlinable_ir Ir>
  requires navigable_ir<Ir>
class function_inputs {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using traits = ir_traits<Ir>;

 public:
  explicit function_inputs(Ir& ir) : ir_(ir), finder_(ir) {}

  void scan_ops(std::span<const op> members) {
    bound_.reset();
    finder_.scan_ops(members, entering{*this});
  }

  void scan_region(region_t<Ir> region, bool capture_arguments) {
    bound_.reset();
    finder_.clear();
    finder_.scan_region(region, entering{*this}, capture_arguments);
  }

  /// Decides for each capture. `leading` values are passed first. A constant that cannot be passed is copied
  /// whatever `clone_constants` says.
  std::optional<refusal_t<Ir>> choose(std::optional<op> unit, bool clone_constants,
                                      std::span<const value> leading) {
    if (bound_) {
      if (unit) known_bound_[*unit] = *bound_;
      return refusal_t<Ir>{refusal_kind::frame_bound, unit, bound_};
    }
    const auto values = finder_.values();
    ways_.assign(values.size(), way::undecided);
    for (const auto& [site, number] : finder_.sites()) {
      way& chosen = ways_[number];
      if (chosen == way::copy) continue;
      const bool first = chosen == way::undecided;
      const bool passes = (!first || ir_.can_pass(values[number], crossing::in)) &&
                          (!site.op || traits::accepts_passed(ir_, *site.op, site.index, crossing::in));
      const bool copies = (!passes || (first && clone_constants)) && can_copy(values[number]);
      if (!passes && !copies) {
        finder_.blame(site);
        return refusal_t<Ir>{refusal_kind::cannot_pass_in, unit, site.op, site.index};
      }
      chosen = copies ? way::copy : way::pass;
    }
    passed_.assign(leading.begin(), leading.end());
    leading_count_ = leading.size();
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (ways_[i] == way::pass) passed_.push_back(values[i]);
    }
    return std::nullopt;
  }

  [[nodiscard]] capture_finder<Ir>& finder() { return finder_; }
  [[nodiscard]] std::span<const value> passed() const { return passed_; }

  /// Points each capture at its parameter, or at a copy made in the still empty `entry`. Gives the
  /// parameters.
  std::span<const value> bind(block_t<Ir> entry) {
    detail::assign(parameters_, ir_.arguments(entry));
    const auto values = finder_.values();
    replacements_.clear();
    copies_.clear();
    for (std::size_t i = 0, next = leading_count_; i < values.size(); ++i) {
      replacements_.push_back(ways_[i] == way::pass ? parameters_[next++] : copy(values[i], entry));
    }
    for (const auto& [site, number] : finder_.sites()) regraft::set_use(ir_, site, replacements_[number]);
    for (const op original : copies_.keys().keys()) copied_.insert(original);
    return parameters_;
  }

  /// Erases the constants that copying left unused, and drops the refusals that name them. It comes last
  /// because a caller's list of work may name them too.
  void erase_unused_constants(std::vector<refusal_t<Ir>>& refusals) {
    if (copied_.empty()) return;
    const auto dies = [&](std::optional<op> o) {
      return o && copied_.contains(*o) && regraft::is_unused(ir_, *o);
    };
    std::erase_if(refusals,
                  [&](const refusal_t<Ir>& refused) { return dies(refused.op) || dies(refused.witness); });
    for (const op original : copied_.keys()) {
      if (regraft::is_unused(ir_, original)) ir_.erase(original);
    }
    copied_.clear();
  }

 private:
  enum class way : std::uint8_t { undecided, pass, copy };

  struct entering {
    function_inputs& self;
    [[gnu::always_inline]] bool operator()(op o) const { return self.enter(o); }
  };

  [[gnu::always_inline]] bool enter(op o) {
    if (bound_) return false;
    if (const op* inner = known_bound_.empty() ? nullptr : known_bound_.find(o)) {
      bound_ = *inner;
    } else if (traits::is_frame_bound(ir_, o)) {
      bound_ = o;
    }
    return !bound_;
  }

  bool can_copy(value v) {
    const auto producer = ir_.defining_op(v);
    return producer && traits::is_constant(ir_, *producer) && traits::can_clone(ir_, *producer) &&
           ir_.can_outline(*producer);
  }

  value copy(value v, block_t<Ir> entry) {
    const op original = *ir_.defining_op(v);
    auto& made = copies_[original];
    if (!made) {
      made = ir_.clone(original);
      ir_.move(*made, position_t<Ir>{entry, std::nullopt});
    }
    return regraft::matching_result(ir_, original, v, *made);
  }

  Ir& ir_;
  capture_finder<Ir> finder_;
  std::optional<op> bound_;
  map_of<Ir, op, op> known_bound_;  // Spares each enclosing unit the walk down to the same culprit.
  std::vector<way> ways_;
  std::vector<value> passed_;
  std::size_t leading_count_ = 0;
  std::vector<value> parameters_;
  std::vector<value> replacements_;
  map_of<Ir, op, std::optional<op>> copies_;
  set_of<Ir, op> copied_;
};

/// Why no call can be added to the block, if none can. `vouched`: the caller named its region as a body.
template <navigable_ir Ir>
std::optional<refusal_kind> check_call_site(Ir& ir, block_t<Ir> block, bool vouched = false) {
  const region_facts facts = ir_traits<Ir>::region_info(ir, ir.parent_region(block));
  if (!facts.takes_ops && !(vouched && facts.runs == frequency::undescribed))
    return refusal_kind::region_takes_no_ops;
  if (!ir_traits<Ir>::can_call_from(ir, block)) return refusal_kind::cannot_call;
  return std::nullopt;
}

/// Why a call in the block cannot pass so many values, if it cannot.
template <navigable_ir Ir>
std::optional<refusal_kind> check_call_size(Ir& ir, block_t<Ir> block, std::size_t inputs,
                                            std::size_t outputs) {
  const call_limits limits = ir_traits<Ir>::call_limits_in(ir, block);
  if (inputs > limits.max_inputs) return refusal_kind::too_many_inputs;
  if (outputs > limits.max_outputs) return refusal_kind::too_many_outputs;
  return std::nullopt;
}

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
