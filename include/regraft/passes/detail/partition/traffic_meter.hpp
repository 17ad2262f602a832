// Measures what crosses the boundaries of groups.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include <regraft/analysis/detail/printing/boundary_values.hpp>
#include <regraft/passes/detail/partition/plan_context.hpp>
#include <regraft/passes/detail/partition/plan_summary.hpp>

namespace regraft::passes::detail {

template <host Host>
class traffic_meter {
  using ir_type = ir_t<Host>;
  using value = value_t<ir_type>;

 public:
  traffic_meter(ir_type& ir, const plan_context<Host>& context) : ir_(ir), context_(context), values_(ir) {}

  /// Empty where a pass would guess.
  [[nodiscard]] std::optional<std::uint64_t> size_of(value v) const {
    const value_sizes<Host>& sizes = context_.sizes();
    return sizes.is_guessed(v) ? std::nullopt : std::optional<std::uint64_t>{sizes(v)};
  }

  [[nodiscard]] bool is_weight(value v) const {
    const auto producer = ir_.defining_op(v);
    if (producer && ir_traits<ir_type>::is_constant(ir_, *producer)) return true;
    return context_.is_weight && context_.is_weight(v);
  }

  void add(const op_group_t<ir_type>& group, traffic& total) {
    for (const auto& site : group.inputs) {
      const value input = values_.of(site);
      add(input, is_weight(input) ? total.weights : total.in);
    }
    for (const auto& result : group.outputs) add(values_.of(result), total.out);
  }

  /// Those of unknown size among all that were added.
  [[nodiscard]] std::span<const value> unsized() const { return unsized_.keys(); }

 private:
  void add(value v, byte_tally& tally) {
    const std::optional<std::uint64_t> size = size_of(v);
    tally.add(size);
    if (!size) unsized_.insert(v);
  }

  ir_type& ir_;
  const plan_context<Host>& context_;
  regraft::detail::boundary_values<ir_type> values_;
  set_of<ir_type, value> unsized_;
};

}  // namespace regraft::passes::detail
