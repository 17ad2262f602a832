// Makes an op isolated from above: each outside value that its regions use (a capture) is passed as an
// operand, or its producer is copied inside.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include <range/v3/view/enumerate.hpp>

#include <regraft/analysis/boundary_rules.hpp>
#include <regraft/analysis/captures.hpp>
#include <regraft/ir/detail/roomy_vector.hpp>
#include <regraft/ir/refusal.hpp>

namespace regraft {

template <names_handles Ir>
struct isolate_report {
  /// The ops whose regions captured something, and no longer do.
  std::vector<op_t<Ir>> isolated;
  std::vector<refusal_t<Ir>> refusals;
};

/// The default policy: every capture is passed, and none is recomputed.
struct clone_nothing {
  template <handle Op>
  bool operator()(Op /*op*/) const {
    return false;
  }
};

namespace detail {

template <isolatable_ir Ir, op_predicate<Ir> Clone>
class isolator {
  using view = view_t<Ir>;
  using traits = ir_traits<view>;
  using op = op_t<Ir>;
  using value = value_t<Ir>;

 public:
  isolator(view& ir, Clone& clone)
      : ir_(ir), clone_(clone), rules_(boundary_rules<view>::for_isolation(ir)), finder_(ir) {}

  void run(op parent_op) {
    const auto refused = finder_.check_past_refused([&] {
      scan(parent_op);
      return plan(parent_op);
    });
    if (refused) {
      report.refusals.push_back(*refused);
      finder_.remember_refused(parent_op);
      return;
    }
    if (!finder_.sites().empty()) {
      edit(parent_op);
      report.isolated.push_back(parent_op);
    }
    capture_free_.insert(parent_op);
  }

  isolate_report<Ir> report;

 private:
  /// A region with blocks. The two indices say where its entries end in the lists of uses and of producers to
  /// copy, which all regions share.
  struct part {
    block_t<Ir> entry;
    bool takes_copies;
    std::size_t sites_end;
    std::size_t producers_end = 0;
  };

  /// What is known of a captured value, by its number.
  struct capture {
    std::uint32_t input = no_index;      // Its place among the new operands.
    std::uint32_t copied_in = no_index;  // The last part that got a copy of it.
    value copy{};
  };

  struct visit {
    op producer;
    std::vector<value> operands;
    std::size_t next = 0;
  };

  void scan(op parent_op) {
    finder_.clear();
    parts_.clear();
    for (const region_t<Ir> region : ir_.regions(parent_op)) {
      const auto entry = regraft::entry_block(ir_, region);
      if (!entry) continue;
      finder_.scan_region(region,
                          [&](op o) { return !regraft::has_regions(ir_, o) || !capture_free_.contains(o); });
      parts_.push_back({*entry, !rules_.why_not_insert(*entry, true), finder_.sites().size()});
    }
  }

  std::optional<refusal_t<Ir>> plan(op parent_op) {
    captures_.clear();
    inputs_.clear();
    producers_.clear();
    std::size_t next = 0;
    for (part& each : parts_) {
      finished_.clear();
      for (; next < each.sites_end; ++next) {
        const auto [site, number] = finder_.sites()[next];
        const bool had_inputs = !inputs_.empty();
        std::optional<use_t<Ir>> unpassable = supply(each, number, site);
        while (!unpassable && !path_.empty()) unpassable = advance(each);
        path_.clear();
        if (unpassable || !had_inputs) finder_.note_cause(site);
        if (unpassable)
          return refusal_t<Ir>{refusal_kind::cannot_pass_in, parent_op, unpassable->op, unpassable->index};
      }
      each.producers_end = producers_.size();
    }
    if (!inputs_.empty() && !ir_.can_isolate(parent_op))
      return refusal_t<Ir>{refusal_kind::cannot_isolate, parent_op};
    return std::nullopt;
  }

  /// Plans to copy the value's producer, or else to pass the value as an input. Returns the use if neither is
  /// possible.
  std::optional<use_t<Ir>> supply(const part& target, std::uint32_t number, const use_t<Ir>& site) {
    const value v = finder_.values()[number];
    if (captures_.size() <= number) captures_.resize(finder_.values().size());
    if (const auto producer = ir_.defining_op(v); producer && target.takes_copies && clone_(*producer)) {
      // A producer that is still being visited is on a cycle, in an unordered region. Passing its value
      // breaks the cycle.
      const bool* finished = finished_.find(*producer);
      if (finished != nullptr && *finished) return std::nullopt;
      if (finished == nullptr && rules_.can_copy_into(*producer, target.entry)) {
        finished_[*producer] = false;
        path_.push_back({*producer, regraft::to_vector<value>(ir_.operands(*producer))});
        return std::nullopt;
      }
    }
    if (!rules_.accepts_passed(site, crossing::in)) return site;
    if (captures_[number].input != no_index) return std::nullopt;
    if (!rules_.can_pass(v, crossing::in)) return site;
    captures_[number].input = static_cast<std::uint32_t>(inputs_.size());
    inputs_.push_back(v);
    return std::nullopt;
  }

  /// One step of the depth-first search that lists each producer after those that feed it. The graph is
  /// discovered as the search goes, so Boost.Graph's search cannot be used.
  std::optional<use_t<Ir>> advance(const part& target) {
    visit& top = path_.back();
    if (top.next == top.operands.size()) {
      finished_[top.producer] = true;
      producers_.push_back(top.producer);
      path_.pop_back();
      return std::nullopt;
    }
    const auto site = use_t<Ir>::operand(top.producer, top.next);
    const value operand = top.operands[top.next++];
    return traits::is_ambient(ir_, operand) ? std::nullopt : supply(target, finder_.add_value(operand), site);
  }

  void edit(op parent_op) {
    if (!inputs_.empty()) ir_.add_inputs(parent_op, std::span<const value>{inputs_});
    std::size_t site = 0;
    std::size_t producer = 0;
    for (part_ = 0; part_ < parts_.size(); ++part_) {
      const part& each = parts_[part_];
      detail::assign(arguments_, ir_.arguments(each.entry));
      const auto start = regraft::block_start(ir_, each.entry);
      for (; producer < each.producers_end; ++producer) copy(producers_[producer], start);
      for (; site < each.sites_end; ++site) {
        regraft::set_use(ir_, finder_.sites()[site].site, replacement(finder_.sites()[site].number));
      }
    }
    erase_unused_producers();
  }

  value replacement(std::uint32_t number) const {
    const capture& known = captures_[number];
    return known.copied_in == part_ ? known.copy
                                    : arguments_[arguments_.size() - inputs_.size() + known.input];
  }

  void copy(op producer, const position_t<Ir>& where) {
    const op made = ir_.clone(producer);
    ir_.move(made, where);
    detail::assign(values_, ir_.operands(producer));
    for (const auto [i, operand] : ranges::views::enumerate(values_)) {
      if (!traits::is_ambient(ir_, operand))
        ir_.set_operand(made, i, replacement(finder_.add_value(operand)));
    }
    detail::assign(values_, ir_.results(made));
    std::size_t index = 0;
    for (const value result : ir_.results(producer)) {
      const auto number = finder_.add_value(result);
      captures_.resize(finder_.values().size());
      captures_[number].copied_in = part_;
      captures_[number].copy = values_[index++];
    }
  }

  /// Users before the producers that feed them. An op is listed first after all that feeds it.
  void erase_unused_producers() {
    finished_.clear();
    for (const op producer : producers_) finished_.intern(producer);
    for (const op producer : std::views::reverse(finished_.keys().keys())) {
      if (regraft::is_trivially_dead(ir_, producer)) ir_.erase(producer);
    }
  }

  view& ir_;
  Clone& clone_;
  boundary_rules<view> rules_;
  capture_finder<view> finder_;
  set_of<Ir, op> capture_free_;  // Known to capture nothing, so that no enclosing op walks them again.
  std::vector<part> parts_;
  std::uint32_t part_ = 0;
  std::vector<capture> captures_;
  roomy_vector<value> inputs_;
  std::vector<op> producers_;
  map_of<Ir, op, bool> finished_;
  std::vector<visit> path_;
  roomy_vector<value> arguments_;
  roomy_vector<value> values_;
};

}  // namespace detail

/// Makes the regions of `op` capture nothing.
///
/// If `clone` accepts the producer of a capture, the value is recomputed at the start of each region that
/// uses it, and the producer's operands become captures in turn. Only effect-free ops without regions are
/// copied, and originals left unused are erased where that is allowed. Every other capture is appended to the
/// operands of `op` and to the arguments of each region, in order of first use. Linear in the ops and
/// operands under `op` and in the copies.
template <isolatable_ir Ir, op_predicate<Ir> Clone = clone_nothing>
isolate_report<Ir> isolate(Ir& ir, op_t<Ir> op, Clone clone = {}) {
  scoped_view<Ir> view{ir};
  detail::isolator<Ir, Clone> isolator{*view, clone};
  isolator.run(op);
  return std::move(isolator.report);
}

/// `isolate` for each op with regions under `scope` that `pick` accepts, inner ones first.
///
/// `pick` may be asked after edits to earlier ops. Linear at any depth.
template <isolatable_ir Ir, op_predicate<Ir> Pick, op_predicate<Ir> Clone = clone_nothing>
isolate_report<Ir> isolate_if(Ir& ir, scope_t<Ir> scope, Pick pick, Clone clone = {}) {
  scoped_view<Ir> view{ir};
  detail::isolator<Ir, Clone> isolator{*view, clone};
  detail::visit_picked_parents(*view, scope, pick, [&](op_t<Ir> parent_op) { isolator.run(parent_op); });
  return std::move(isolator.report);
}

}  // namespace regraft
