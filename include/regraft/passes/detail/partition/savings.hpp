// Finds the kinds of op whose support would save groups, by planning again with them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/printing/boundary_values.hpp>
#include <regraft/analysis/detail/sort_by_number.hpp>
#include <regraft/passes/detail/partition/plan_context.hpp>
#include <regraft/passes/detail/partition/plan_summary.hpp>

namespace regraft::passes::detail {

template <host Host>
class saving_search {
  using ir_type = ir_t<Host>;
  using op = op_t<ir_type>;
  using name_tally = regraft::detail::name_tally;

 public:
  saving_search(ir_type& ir, const partition_plan_t<ir_type>& plan, const plan_context<Host>& context)
      : ir_(ir), plan_(plan), context_(context), backends_(context.backends) {
    if (backends_.empty()) backends_.emplace_back();
  }

  /// Fills `savings`, `tried` and `untried`. The search for one kind makes at most `plans` plans, and that
  /// for a set as many again.
  void run(std::size_t plans, plan_summary& summary) {
    if (plan_.groups.size() < 2) return;
    const std::vector<saving> all = candidates();
    summary.tried = std::min(all.size(), plans);
    summary.untried = all.size() - summary.tried;
    for (saving each : std::span{all}.first(summary.tried)) {
      if (saves(each)) summary.savings.push_back(std::move(each));
    }
    std::ranges::sort(summary.savings, [](const saving& a, const saving& b) {
      return std::tie(b.groups_saved, a.ops, a.op_names, a.backend) <
             std::tie(a.groups_saved, b.ops, b.op_names, b.backend);
    });
    if (summary.savings.empty()) find_set(all, plans, summary.savings);
  }

 private:
  [[nodiscard]] std::string_view name_of(op o) const { return ir_traits<ir_type>::op_name(ir_, o); }

  /// What each back end lacks: the ops that all declined, and those that a later one has. The likeliest come
  /// first, which are those that most often feed a group.
  std::vector<saving> candidates() {
    name_tally lacking;
    for (const auto& refused : plan_.refusals) {
      if (refused.op && refused.kind == refusal_kind::declined) lacking.add(name_of(*refused.op));
    }
    std::vector<saving> all;
    for (const std::string& backend : std::views::reverse(backends_)) {
      std::vector<saving> own;
      for (const auto& [name, count] : lacking.commonest_first()) {
        if (!name.empty()) own.push_back({{name}, backend, count});
      }
      all.insert(all.begin(), own.begin(), own.end());
      for (const auto& group : plan_.groups) {
        if (group.key != backend) continue;
        for (const op member : group.ops) lacking.add(name_of(member));
      }
    }
    const name_tally feeding = producers_of_inputs();
    regraft::detail::sort_by_number(all, [&](const saving& each) {
      return no_index - static_cast<std::uint32_t>(feeding.count(each.op_names.front()));
    });
    return all;
  }

  name_tally producers_of_inputs() {
    name_tally names;
    regraft::detail::boundary_values<ir_type> values{ir_};
    for (const auto& group : plan_.groups) {
      for (const auto& site : group.inputs) {
        const auto producer = ir_.defining_op(values.of(site));
        if (producer && !ir_traits<ir_type>::is_constant(ir_, *producer)) names.add(name_of(*producer));
      }
    }
    return names;
  }

  /// Sets `groups_saved`. A plan that has fewer groups because it leaves more ops out saves nothing.
  bool saves(saving& trial) const {
    const auto plan = context_.plan_with({.op_names = trial.op_names, .backend = trial.backend});
    if (plan.groups.size() >= plan_.groups.size() || plan.refusals.size() > plan_.refusals.size())
      return false;
    trial.groups_saved = plan_.groups.size() - plan.groups.size();
    return true;
  }

  /// Gives one back end all that it lacks, and takes kinds away again, the least likely first, while some
  /// saving remains. Adding kinds would not do: none shows a gain until the set is whole.
  void find_set(std::span<const saving> all, std::size_t plans, std::vector<saving>& found) const {
    for (const std::string& backend : backends_) {
      std::vector<saving> kinds;
      std::ranges::copy_if(all, std::back_inserter(kinds),
                           [&](const saving& each) { return each.backend == backend; });
      if (kinds.size() < 2 || plans == 0) continue;
      saving best{.backend = backend};
      for (const saving& kind : kinds) {
        best.op_names.push_back(kind.op_names.front());
        best.ops += kind.ops;
      }
      --plans;
      if (!saves(best)) continue;
      for (std::size_t i = kinds.size(); i-- > 0 && plans > 0 && best.op_names.size() > 1; --plans) {
        saving fewer = best;
        fewer.op_names.erase(fewer.op_names.begin() + static_cast<std::ptrdiff_t>(i));
        fewer.ops -= kinds[i].ops;
        if (saves(fewer)) best = std::move(fewer);
      }
      std::ranges::sort(best.op_names);
      found.push_back(std::move(best));
      return;
    }
  }

  ir_type& ir_;
  const partition_plan_t<ir_type>& plan_;
  const plan_context<Host>& context_;
  std::vector<std::string> backends_;  // One with no name stands for the option `ops`.
};

}  // namespace regraft::passes::detail
