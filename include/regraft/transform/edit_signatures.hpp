// Adds, erases and permutes a function's parameters and results, with all its calls and returns.
//
// Each is refused for a declaration, and for a function that is public or mentioned other than by a call.
// Each costs one walk of the program, to find the calls; `prune` erases from many functions in one.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/call_graph.hpp>
#include <regraft/analysis/positions.hpp>
#include <regraft/ir/detail/exits.hpp>
#include <regraft/ir/view.hpp>
#include <regraft/transform/detail/list_edits.hpp>

namespace regraft {

namespace detail {

enum class side : std::uint8_t { parameters, results };

/// Changes one side of a signature. `Host` is the caller's adapter.
template <signature_ir Host>
class signature_change {
  using ir_type = view_t<Host>;
  using value = value_t<Host>;
  using outcome = edit_report<Host>;

 public:
  signature_change(Host& host, region_t<Host> function, side which)
      : view_(host),
        ir_(*view_),
        function_(function),
        which_(which),
        unit_(ir_.parent_op(function)),
        whole_(ir_) {
    const call_graph<ir_type> graph{ir_};
    const auto vertex = graph.vertex_of(function);
    if (!vertex || graph.has_unknown_callers(*vertex)) return;
    entry_ = regraft::entry_block(ir_, function);
    calls_.assign(graph.calls_to(*vertex).begin(), graph.calls_to(*vertex).end());
    parameters_ = detail::count(ir_.arguments(*entry_));
    results_ = ir_.result_count(function);
  }

  /// `source` gives the value for a call, or for a returning block.
  template <std::invocable<position_t<Host>> Source>
  outcome add(value like, Source source) {
    if (!entry_) return refuse(refusal_kind::unknown_callers);
    outcome report = apply(detail::slots_with<Host>(size(), size(), like), source);
    if (report.function && which_ == side::parameters) {
      report.added.push_back(detail::element_at<value>(ir_.arguments(*entry_), size()));
    } else if (report.function) {
      for (const auto call : calls_) {
        report.added.push_back(detail::element_at<value>(ir_.results(whole_.current(call)), size()));
      }
    }
    return report;
  }

  outcome erase(std::span<const std::size_t> indices) {
    if (!entry_) return refuse(refusal_kind::unknown_callers);
    std::vector<bool> mask(size());
    if (const auto stray = detail::mark_indices(indices, mask))
      return refuse(refusal_kind::index_out_of_range, stray);
    return apply(detail::slots_where<Host>(size(), [&](std::size_t index) { return !mask[index]; }), nothing);
  }

  outcome permute(std::span<const std::size_t> order) {
    if (!entry_) return refuse(refusal_kind::unknown_callers);
    if (order.size() != size()) return refuse(refusal_kind::wrong_length);
    std::vector<bool> seen(size());
    slot_list<Host> slots;
    for (const std::size_t index : order) {
      if (index >= size()) return refuse(refusal_kind::index_out_of_range, index);
      if (seen[index]) return refuse(refusal_kind::repeated_index, index);
      seen[index] = true;
      slots.push_back(slot_t<Host>::kept(index));
    }
    return apply(slots, nothing);
  }

 private:
  static value nothing(position_t<Host> /*where*/) { return {}; }

  [[nodiscard]] std::size_t size() const { return which_ == side::parameters ? parameters_ : results_; }

  [[nodiscard]] outcome refuse(refusal_kind kind, std::optional<std::size_t> index = std::nullopt) const {
    return detail::refused<Host>({kind, unit_, std::nullopt, index});
  }

  template <std::invocable<position_t<Host>> Source>
  outcome apply(const slot_list<Host>& slots, Source& source) {
    const auto all = [](std::size_t /*index*/) { return true; };
    const bool of_parameters = which_ == side::parameters;
    whole_.edits.push_back(
        {.kind = list_kind::signature,
         .block = *entry_,
         .slots = of_parameters ? slots : detail::slots_where<Host>(parameters_, all),
         .result_slots = of_parameters ? detail::slots_where<Host>(results_, all) : slots});
    for (const auto call : calls_) {
      if (of_parameters) {
        const position_t<Host> where{ir_.parent_block(call), call};
        pass(use_t<Host>::operand(call, ir_.call_of(call)->first_argument), where, slots, source);
      } else {
        whole_.edits.push_back({.kind = list_kind::results, .op = call, .slots = slots});
      }
    }
    if (!of_parameters) pass_at_returns(slots, source);
    if (!why_) why_ = whole_.check(unit_);
    if (why_) return detail::refused<Host>(*why_);
    whole_.make_all();
    outcome report;
    report.function = ir_.parent_region(*entry_);
    report.op = ir_.parent_op(*report.function);
    return report;
  }

  template <std::invocable<position_t<Host>> Source>
  void pass_at_returns(const slot_list<Host>& slots, Source& source) {
    for (const auto block : regraft::to_vector<block_t<Host>>(ir_traits<ir_type>::blocks(ir_, function_))) {
      const auto exit = detail::exit_of(ir_, block);
      if (!exit) continue;
      if ((exit->op && !ir_traits<ir_type>::is_return(ir_, *exit->op)) ||
          detail::values_at(ir_, *exit).size() != results_) {
        why_ = {refusal_kind::unsupported_region, unit_, exit->op};
        return;
      }
      pass(*exit, {block, exit->op}, slots, source);
    }
  }

  /// Edits the part of a list that starts at `first`.
  template <std::invocable<position_t<Host>> Source>
  void pass(const use_t<Host>& first, position_t<Host> where, const slot_list<Host>& slots, Source& source) {
    auto passed = detail::slots_where<Host>(first.index, [](std::size_t /*index*/) { return true; });
    for (const auto& slot : slots) {
      passed.push_back(slot.old ? slot_t<Host>::kept(first.index + *slot.old)
                                : slot_t<Host>::added(source(where)));
      if (slot.old || why_) continue;
      if (!ir_traits<ir_type>::same_type(ir_, slot.value, passed.back().value)) {
        why_ = {refusal_kind::signature_mismatch, unit_, where.before};
      } else if (!positions_.is_visible(passed.back().value, where)) {
        why_ = {refusal_kind::not_visible, unit_, where.before};
      }
    }
    const std::size_t total = detail::values_at(ir_, first).size();
    for (std::size_t index = first.index + size(); index < total; ++index)
      passed.push_back(slot_t<Host>::kept(index));
    whole_.edits.push_back(list_edit<ir_type>::of_uses(first, std::move(passed)));
  }

  scoped_view<Host> view_;
  ir_type& ir_;
  region_t<Host> function_;
  side which_;
  std::optional<op_t<Host>> unit_;
  edit_set<ir_type> whole_;
  position_analysis<ir_type> positions_{ir_};
  std::optional<block_t<Host>> entry_;  // Empty if some callers are unknown.
  std::vector<op_t<Host>> calls_;
  std::size_t parameters_ = 0;
  std::size_t results_ = 0;
  std::optional<refusal_t<Host>> why_;
};

}  // namespace detail

/// Appends a parameter of the same type as `like`, and reports it in `added`. `argument(call)` returns the
/// value that a call is to pass, which must dominate the call. It must not edit the IR.
template <signature_ir Ir, std::invocable<op_t<Ir>> Argument>
edit_report<Ir> add_parameter(Ir& ir, region_t<Ir> function, value_t<Ir> like, Argument argument) {
  return detail::signature_change<Ir>{ir, function, detail::side::parameters}.add(
      like, [&](position_t<Ir> call) -> value_t<Ir> { return argument(*call.before); });
}

/// Erases the parameters at `indices`, which may repeat and come in any order. Refused if one is used, other
/// than as the argument for an erased parameter.
template <signature_ir Ir>
edit_report<Ir> erase_parameters(Ir& ir, region_t<Ir> function, std::span<const std::size_t> indices) {
  return detail::signature_change<Ir>{ir, function, detail::side::parameters}.erase(indices);
}

/// Parameter `i` becomes the one that stood at `order[i]`.
template <signature_ir Ir>
edit_report<Ir> permute_parameters(Ir& ir, region_t<Ir> function, std::span<const std::size_t> order) {
  return detail::signature_change<Ir>{ir, function, detail::side::parameters}.permute(order);
}

/// Appends a result of the same type as `like`. `returned(block)` gives the value that a block is to return,
/// which must dominate the block's end. It must not edit the IR. The report's `added` holds the new result of
/// each call, in program order.
template <signature_ir Ir, std::invocable<block_t<Ir>> Returned>
edit_report<Ir> add_function_result(Ir& ir, region_t<Ir> function, value_t<Ir> like, Returned returned) {
  return detail::signature_change<Ir>{ir, function, detail::side::results}.add(
      like, [&](position_t<Ir> exit) -> value_t<Ir> { return returned(exit.block); });
}

/// Erases the results at `indices`. Refused if a call's result is used, other than to be returned as an
/// erased result.
template <signature_ir Ir>
edit_report<Ir> erase_function_results(Ir& ir, region_t<Ir> function, std::span<const std::size_t> indices) {
  return detail::signature_change<Ir>{ir, function, detail::side::results}.erase(indices);
}

/// Result `i` becomes the one that stood at `order[i]`.
template <signature_ir Ir>
edit_report<Ir> permute_function_results(Ir& ir, region_t<Ir> function, std::span<const std::size_t> order) {
  return detail::signature_change<Ir>{ir, function, detail::side::results}.permute(order);
}

}  // namespace regraft
