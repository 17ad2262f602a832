// Inlines the calls of a whole program: decides on them all, callees first, and then copies.
//
// Nothing is inlined into a function that will be erased. Its chosen calls are inlined in each copy of its
// body instead. So a chain of functions takes linear time, not quadratic.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <range/v3/range/conversion.hpp>
#include <range/v3/view/indices.hpp>
#include <range/v3/view/zip.hpp>

#include <regraft/analysis/call_graph.hpp>
#include <regraft/analysis/detail/components.hpp>
#include <regraft/analysis/detail/sort_by_number.hpp>
#include <regraft/ir/equivalence.hpp>
#include <regraft/ir/view.hpp>
#include <regraft/transform/detail/inline/expand_call.hpp>
#include <regraft/transform/inline_options.hpp>

namespace regraft::detail {

template <inlinable_ir Ir>
class inliner {
  using view = view_t<Ir>;
  using op = op_t<Ir>;
  using region = region_t<Ir>;
  using vertex = digraph::vertex;

 public:
  inliner(view& ir, const inline_options_t<Ir>& options)
      : ir_(ir), options_(options), expander_(ir), walker_(ir) {}

  inline_report<Ir> run() {
    read_program();
    for (const vertex f : order_) decide(f);
    for (const vertex f : order_) {
      if (!functions_[f].is_doomed) fill(f);
    }
    while (!spared_.empty()) {
      const vertex f = spared_.back();
      spared_.pop_back();
      fill(f);
    }
    erase_doomed();
    return std::move(report_);
  }

 private:
  struct chosen_call {
    op call;
    call_site_t<Ir> site;
    vertex callee;
  };

  /// The last one stands for the code that is in no function.
  struct function_state {
    std::vector<std::uint32_t> calls{};  // The calls in it, as indices into the table.
    std::vector<chosen_call> chosen{};   // Those that are still to be inlined.
    std::vector<refusal_t<Ir>> refusals{};
    std::size_t ops = 0;
    /// Like `ops`, but an inlined call still counts, so that inlining empty functions uses up the budget too.
    std::size_t cost = 0;
    std::size_t other_uses = 0;  // Its calls that have not been chosen.
    bool is_recursive = false;
    bool is_doomed = false;
  };

  void read_program() {
    struct {
      view& ir;
      call_table<view>& table;
      std::vector<std::size_t> sizes{};
      std::size_t total = 0;
      bool enter_region(region r) {
        if (table.enter_region(ir, r)) sizes.push_back(0);
        return true;
      }
      void leave_region(region r) { table.leave_region(r); }
      bool enter_op(op o) {
        table.visit(ir, o, 0);
        if (table.current() != no_index) ++sizes[table.current()];
        ++total;
        return true;
      }
    } reader{ir_, table_};
    walker_.walk_scope(whole_program, reader);
    table_.finish(ir_, true);
    budget_ = options_.max_growth.value_or(100'000 + (10 * reader.total));

    const vertex outside = table_.functions.size();
    functions_.resize(outside + std::size_t{1});
    for (vertex f = 0; f < outside; ++f) functions_[f].ops = functions_[f].cost = reader.sizes[f];
    std::vector<digraph::edge> edges;
    for (std::uint32_t index = 0; index < table_.calls.size(); ++index) {
      const auto& call = table_.calls[index];
      edges.push_back({std::min(call.caller, outside), call.callee});
      functions_[edges.back().from].calls.push_back(index);
      ++functions_[call.callee].other_uses;
    }
    const std::vector<vertex> components = detail::components_of(digraph{functions_.size(), edges});
    for (const auto [from, to] : edges) {
      if (components[from] == components[to]) functions_[to].is_recursive = true;
    }
    order_ = ranges::to<std::vector>(ranges::views::indices(static_cast<vertex>(functions_.size())));
    detail::sort_by_number(order_, [&](vertex f) { return components[f]; });
  }

  [[nodiscard]] std::optional<region> region_of(vertex f) const {
    return f < table_.functions.size() ? std::optional{table_.functions.keys()[f]} : std::nullopt;
  }

  bool can_erase(vertex f) {
    if (!mergeable_ir<view> || !options_.erase_callees || !table_.functions.at_index(f).closed) return false;
    const auto definition = ir_.parent_op(*region_of(f));
    return !definition || !regraft::has_order_edges(ir_, *definition);
  }

  void decide(vertex f) {
    function_state& caller = functions_[f];
    for (const std::uint32_t index : caller.calls) {
      const auto& each = table_.calls[index];
      function_state& callee = functions_[each.callee];
      const bool is_last = callee.other_uses == 1 && can_erase(each.callee);
      if (options_.pick && !options_.pick({each.op, each.site.callee, callee.ops, is_last})) continue;
      std::optional<refusal_kind> refused;
      if (callee.is_recursive) {
        refused = refusal_kind::recursive;
      } else if (!is_last && callee.cost > budget_) {
        refused = refusal_kind::too_much_growth;
      } else {
        refused = expander_.check(each.op, each.site, region_of(f));
      }
      if (refused) {
        caller.refusals.push_back({*refused, each.op});
        continue;
      }
      caller.chosen.push_back({each.op, each.site, each.callee});
      // The call goes, and so does a return, if the IR has ops for those.
      const auto last = ir_.last_op(*regraft::entry_block(ir_, each.site.callee));
      caller.ops += callee.ops - (last && ir_traits<view>::is_yield(ir_, *last) ? 1 : 0) - 1;
      caller.cost += callee.cost;
      budget_ -= is_last ? 0 : callee.cost;
      --callee.other_uses;
      callee.is_doomed = is_last;
    }
  }

  /// Inlines the function's chosen calls, and then those that came in with their bodies.
  void fill(vertex f) {
    std::vector<chosen_call> round = std::exchange(functions_[f].chosen, {});
    for (std::vector<chosen_call> next; !round.empty(); round = std::exchange(next, {})) {
      // Last call first, so that splitting a block moves few ops.
      for (std::size_t i = round.size(); i-- > 0;) {
        const auto& [call, site, callee] = round[i];
        // What the adapter allows may depend on the place, and on what has been inlined since.
        if (const auto refused = expander_.check(call, site, region_of(f))) {
          functions_[f].refusals.push_back({*refused, call});
          spare(callee);
          continue;
        }
        expander_.expand();
        ++report_.inlined;
        if (!functions_[callee].chosen.empty()) add_copied_calls(functions_[callee].chosen, next);
      }
      std::ranges::reverse(next);
      // The adapter must know where the copied calls stand. A flush tells it, but costs the whole caller.
      const auto is_known = [&](const chosen_call& each) {
        return ir_traits<view>::knows_place_of(ir_, each.call);
      };
      if (!std::ranges::all_of(next, is_known)) scoped_view<view>{ir_}.flush();
    }
  }

  /// Appends the copy of each of the calls, last first.
  void add_copied_calls(const std::vector<chosen_call>& calls, std::vector<chosen_call>& found) {
    indices_.clear();
    for (const chosen_call& each : calls) indices_.insert(each.call);
    const std::size_t before = found.size();
    list_nests(expander_.originals(), originals_);
    list_nests(expander_.copies(), copies_);
    for (const auto [original, copy] : ranges::views::zip(originals_, copies_)) {
      if (const auto index = indices_.find(original); index != no_index)
        found.push_back({copy, calls[index].site, calls[index].callee});
    }
    std::ranges::reverse(std::span{found}.subspan(before));
  }

  void list_nests(std::span<const op> tops, std::vector<op>& listed) {
    struct {
      std::vector<op>& listed;
      bool enter_op(op o) {
        listed.push_back(o);
        return true;
      }
    } lister{listed};
    listed.clear();
    for (const op top : tops) walker_.walk_op(top, lister);
  }

  /// Keeps a function that was to be erased, because a call of it could not be inlined after all.
  void spare(vertex f) {
    if (std::exchange(functions_[f].is_doomed, false)) spared_.push_back(f);
  }

  void erase_doomed() {
    std::vector<region> erased;
    for (vertex f = 0; f < functions_.size(); ++f) {
      const function_state& function = functions_[f];
      if (function.is_doomed) {
        erased.push_back(*region_of(f));
      } else {
        report_.refusals.insert(report_.refusals.end(), function.refusals.begin(), function.refusals.end());
      }
    }
    report_.erased_functions = erased.size();
    if constexpr (mergeable_ir<view>) {
      if (!erased.empty()) ir_.erase_functions(std::span<const region>{erased});
    }
  }

  view& ir_;
  const inline_options_t<Ir>& options_;
  call_expander<view> expander_;
  walker<view> walker_;
  call_table<view> table_;
  std::vector<function_state> functions_;
  std::vector<vertex> order_;  // Callees first.
  std::vector<vertex> spared_;
  std::size_t budget_ = 0;
  set_of<Ir, op> indices_;
  std::vector<op> originals_;
  std::vector<op> copies_;
  inline_report<Ir> report_;
};

}  // namespace regraft::detail
