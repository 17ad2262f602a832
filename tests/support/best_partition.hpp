// Finds the best partition of a small block by trying every one. It shares no code with the planner.
#pragma once

#include <algorithm>
#include <bit>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/plan_checker.hpp"

namespace regraft::test {

/// Fewer groups are better, and then fewer bytes.
struct partition_cost {
  std::size_t groups = 0;
  std::uint64_t bytes = 0;  ///< Of every group's inputs and outputs.

  friend auto operator<=>(const partition_cost&, const partition_cost&) = default;
};

/// Knows the keys, the ties, and the budgets on ops, inputs and outputs. It counts groups right with a plan's
/// copies, but not their boundaries. For at most 32 ops.
class best_partition {
  using op = reference::op*;
  using op_mask = std::uint32_t;

 public:
  using size_source = std::function<std::uint64_t(reference::value*)>;

  best_partition(reference::module& program, reference::block* block, const reference_options& options,
                 const size_source& size_of)
      : options_(options) {
    reference::adapter ir{program};
    program_model<reference::adapter> model{ir};
    for (op each = block->first; each != nullptr; each = each->next) {
      const op_mask own = op_mask{1} << ops_.size();
      op_mask& before = before_.emplace_back();
      for (const op earlier : ops_) {
        if (uses_result_of(each, earlier) || model.dependences().must_keep_order(earlier, each))
          before |= mask_of({earlier});
      }
      ops_.push_back(each);
      keys_.push_back(options.key ? options.key(each) : "");
      for (const op inner : reference::ops_under(*each)) {
        for (auto* v : inner->operands) {
          if (v->producer == nullptr || v->producer->parent == block) fact_for(v, size_of).users |= own;
        }
      }
    }
    for (const op each : ops_) {
      op_list tied{each};
      if (options.tied_ops) options.tied_ops(each, tied);
      if (tied.size() > 1) ties_.push_back(mask_of(tied));
    }
  }

  [[nodiscard]] partition_cost cost_of(const reference_plan& plan) const {
    partition_cost cost{.groups = plan.groups.size()};
    for (const auto& group : plan.groups) {
      const auto bytes = bytes_of(mask_of(group.ops));
      REQUIRE(bytes);
      cost.bytes += *bytes;
    }
    return cost;
  }

  /// Among the partitions of the plan's members. Each state is a set of ops that can run before the rest.
  [[nodiscard]] partition_cost best_for(const reference_plan& plan) const {
    op_mask members = 0;
    for (const auto& group : plan.groups) members |= mask_of(group.ops);
    const std::vector<op_mask> before = before_with_copies(plan);
    std::map<op_mask, partition_cost> costs{{0, {}}};
    const auto reach = [&](op_mask done, partition_cost cost) {
      partition_cost& known = costs.try_emplace(done, cost).first->second;
      known = std::min(known, cost);
    };
    for (const auto& [done, cost] : costs) {  // A larger set comes later, so the loop sees what it adds.
      std::vector<op_mask> groups{0};
      for (std::size_t i = 0; i < ops_.size(); ++i) {
        const op_mask own = op_mask{1} << i;
        if ((done & own) != 0) continue;
        if ((members & own) == 0 && (before[i] & ~done) == 0) reach(done | own, cost);
        for (std::size_t g = 0, count = groups.size(); g < count && (members & own) != 0; ++g) {
          const op_mask group = groups[g];
          if ((before[i] & ~(done | group)) != 0) continue;
          if (group != 0 && keys_[static_cast<std::size_t>(std::countr_zero(group))] != keys_[i]) continue;
          groups.push_back(group | own);
          if (const auto bytes = bytes_of(group | own))
            reach(done | group | own, {cost.groups + 1, cost.bytes + *bytes});
        }
      }
    }
    REQUIRE(static_cast<std::size_t>(std::popcount(costs.rbegin()->first)) == ops_.size());
    return costs.rbegin()->second;
  }

 private:
  struct value_fact {
    reference::value* value;
    op_mask producer;
    op_mask users;
    std::uint64_t bytes;
  };

  value_fact& fact_for(reference::value* v, const size_source& size_of) {
    const auto found = std::ranges::find(values_, v, &value_fact::value);
    if (found != values_.end()) return *found;
    return values_.emplace_back(
        value_fact{v, v->producer != nullptr ? mask_of({v->producer}) : 0, 0, size_of(v)});
  }

  /// A member waits for what its copies wait for, and not for their originals.
  [[nodiscard]] std::vector<op_mask> before_with_copies(const reference_plan& plan) const {
    std::vector<op_mask> before = before_;
    for (const auto& group : plan.groups) {
      const op_mask copies = mask_of(group.copies);
      for (const op member : group.ops) {
        op_mask& own = before[static_cast<std::size_t>(std::countr_zero(mask_of({member})))];
        for (std::size_t i = ops_.size(); i-- > 0;) {
          if (const op_mask copy = op_mask{1} << i; (own & copies & copy) != 0)
            own = (own & ~copy) | before_[i];
        }
      }
    }
    return before;
  }

  [[nodiscard]] op_mask mask_of(const op_list& ops) const {
    op_mask mask = 0;
    for (const op each : ops) mask |= op_mask{1} << (std::ranges::find(ops_, each) - ops_.begin());
    return mask;
  }

  /// None if the group is over a budget, or splits a unit.
  [[nodiscard]] std::optional<std::uint64_t> bytes_of(op_mask group) const {
    if (static_cast<std::size_t>(std::popcount(group)) > options_.max_ops) return std::nullopt;
    for (const op_mask tie : ties_) {
      if ((tie & group) != 0 && (tie & ~group) != 0) return std::nullopt;
    }
    std::size_t inputs = 0;
    std::size_t outputs = 0;
    std::uint64_t bytes = 0;
    for (const value_fact& each : values_) {
      const bool is_own = (each.producer & group) != 0;
      if ((each.users & (is_own ? ~group : group)) == 0) continue;
      ++(is_own ? outputs : inputs);
      bytes += each.bytes;
    }
    if (inputs > options_.max_inputs || outputs > options_.max_outputs) return std::nullopt;
    return bytes;
  }

  const reference_options& options_;
  op_list ops_;
  std::vector<op_mask> before_;
  std::vector<std::string> keys_;
  std::vector<op_mask> ties_;
  std::vector<value_fact> values_;
};

}  // namespace regraft::test
