// Applies the rule of a conditional or a loop: when its conditions and trip counts must be known.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include <regraft/analysis/detail/constraints/plain_rules.hpp>
#include <regraft/analysis/detail/constraints/region_exits.hpp>
#include <regraft/analysis/detail/constraints/shape_sources.hpp>

namespace regraft::detail {

/// Links carry constraints from results to the values that may become them. This adds control dependence: the
/// conditions and trip counts that decide which of those values does.
///
/// `known` has the op's results and then its regions' arguments. `derived` has the values of `lists_used_by`.
template <navigable_ir Ir>
class control_rule {
  using value = value_t<Ir>;
  using indices = std::vector<std::size_t>;

 public:
  control_rule(Ir& ir, op_t<Ir> op, const shape_sources<Ir>& shapes, std::span<const constraint> known,
               std::span<constraint> derived, bool trusts_types)
      : ir_(ir),
        shapes_(shapes),
        results_(known.first(detail::count(ir.results(op)))),
        arguments_(known.subspan(results_.size())),
        derived_(derived),
        operands_(derived.first(detail::count(ir.operands(op)))),
        exits_(derived.subspan(operands_.size())),
        senders_(known.size()),
        receivers_(derived.size()),
        trusts_types_(trusts_types) {
    detail::for_each_made(ir, op, [&](value v, bool /*is_result*/) { made_.insert(v); });
    if (made_.size() == known.size()) read_links(op);
  }

  /// False, with nothing derived, if the op's lists do not fit the form.
  bool apply(rule_form form) {
    if (made_.size() != senders_.size()) return false;
    if (form == rule_form::stacking_loop) return stack();
    if (form == rule_form::slicing_loop) return slice();
    const bool loops = form == rule_form::loop;
    if (!control_matters(loops) && !(loops && counter_matters())) return true;
    // On an adapter that gives no links this is every operand and yield, which is safe.
    for (std::size_t use = 0; use < derived_.size(); ++use) {
      if (receivers_[use].empty()) derived_[use] = constraint::value;
    }
    return true;
  }

 private:
  static void raise(constraint& level, constraint wanted) { level = std::max(level, wanted); }

  void read_links(op_t<Ir> op) {
    map_of<Ir, op_t<Ir>, std::size_t> op_starts;
    map_of<Ir, block_t<Ir>, std::size_t> block_starts;
    for (const use_t<Ir>& list : detail::lists_used_by(ir_, op)) {
      (list.op ? op_starts[*list.op] : block_starts[list.block]) = used_.size();
      for (const value v : detail::values_at(ir_, list)) used_.push_back(v);
    }
    std::vector<link_t<Ir>> links;
    ir_traits<Ir>::region_links(ir_, op, links);
    const auto start_of = [&](const link_t<Ir>& link) {
      return link.from.op ? op_starts.find(*link.from.op) : block_starts.find(link.from.block);
    };
    if (!std::ranges::all_of(links, [&](const link_t<Ir>& link) { return start_of(link) != nullptr; }))
      return;
    has_links_ = !links.empty();
    for (const link_t<Ir>& link : links) {
      const std::size_t use = *start_of(link) + link.from.index;
      const std::size_t to = made_.find(link.to);
      senders_[to].push_back(use);
      receivers_[use].push_back(to);
    }
  }

  bool stack() {
    constexpr std::size_t controls = 2;  // The trip count and the condition.
    if (operands_.size() < controls || arguments_.size() < operands_.size() ||
        results_.size() + controls < operands_.size() || exits_.size() <= results_.size())
      return false;
    std::ranges::copy(results_, exits_.begin() + 1);
    for (std::size_t i = 1; i < operands_.size(); ++i) {
      raise(exits_[i - 1], arguments_[i]);
      operands_[i] = exits_[i - 1];
    }
    if (control_matters(true)) operands_[0] = operands_[1] = exits_[0] = constraint::value;
    return true;
  }

  bool slice() {
    if (exits_.size() < results_.size() || (has_links_ && arguments_.size() < operands_.size())) return false;
    std::ranges::copy(results_, exits_.begin());
    const constraint for_trips = control_matters(true) ? constraint::shape : constraint::none;
    if (has_links_) {
      for (std::size_t i = 0; i < operands_.size(); ++i) {
        if (receivers_[i].empty()) operands_[i] = std::max(arguments_[i], for_trips);
      }
      return true;
    }
    // Any operand may then be carried, by any yield.
    const constraint inside = highest(arguments_.first(std::min(arguments_.size(), operands_.size())));
    std::ranges::fill(operands_, std::max({inside, highest(results_), for_trips}));
    for (constraint& level : exits_) raise(level, inside);
    return true;
  }

  [[nodiscard]] bool counter_matters() const {
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      if (arguments_[i] == constraint::value && senders_[results_.size() + i].empty()) return true;
    }
    return false;
  }

  [[nodiscard]] bool control_matters(bool loops) const {
    for (std::size_t i = 0; i < results_.size(); ++i) {
      if (results_[i] == constraint::none) continue;
      if (trusts_types_ && detail::type_meets(ir_, made_.keys()[i], results_[i])) continue;
      if (!is_same_every_way(i, loops)) return true;
    }
    return false;
  }

  /// Whether the result has one shape, or one value, whichever arm runs and however often the body does.
  ///
  /// The proof is by induction. Assume that the result, and the block arguments that receive the same values,
  /// have the shape of the first value that flows to them. That holds if every other value that flows to them
  /// then has that shape too.
  [[nodiscard]] bool is_same_every_way(std::size_t result, bool loops) const {
    set_of<Ir, value> carriers;
    indices sent;
    for (const std::size_t use : senders_[result]) {
      for (const std::size_t to : receivers_[use]) {
        if (carriers.insert(made_.keys()[to]).second)
          sent.insert(sent.end(), senders_[to].begin(), senders_[to].end());
      }
    }
    std::ranges::sort(sent);
    sent.erase(std::ranges::unique(sent).begin(), sent.end());
    // In a loop only an operand is sure to be the same on every trip.
    if (sent.empty() || (loops && sent.front() >= operands_.size())) return false;
    const auto sources_of = [&](std::size_t use) {
      return results_[result] == constraint::value ? std::vector{used_[use]} : shapes_.of(used_[use]);
    };
    set_of<Ir, value> first;
    for (const value source : sources_of(sent.front())) first.insert(source);
    return std::ranges::all_of(sent, [&](std::size_t use) {
      std::vector<value> sources = sources_of(use);
      const bool is_carried = std::erase_if(sources, [&](value v) { return carriers.contains(v); }) > 0;
      return (is_carried || sources.size() == first.size()) &&
             std::ranges::all_of(sources, [&](value v) { return first.contains(v); });
    });
  }

  Ir& ir_;
  const shape_sources<Ir>& shapes_;
  std::span<const constraint> results_;
  std::span<const constraint> arguments_;
  std::span<constraint> derived_;
  std::span<constraint> operands_;
  std::span<constraint> exits_;
  set_of<Ir, value> made_;          // In the order of `known`.
  std::vector<value> used_;         // In the order of `derived`.
  std::vector<indices> senders_;    // For each of `made_`, the uses that are linked to it.
  std::vector<indices> receivers_;  // The other way round.
  bool trusts_types_;
  bool has_links_ = false;
};

}  // namespace regraft::detail
