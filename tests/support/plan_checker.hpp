// Judges a partition plan by brute force. It reads the reference IR's own fields, and of the library uses
// only what the adapter says and the rule for the effects of two ops.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include "support/partitions.hpp"

#include <regraft/analysis/program_model.hpp>

namespace regraft::test {

using op_list = std::vector<reference::op*>;

/// A predicate is a policy that derives nothing.
using reference_policy = policy_set<reference::op*, constraint>;

/// At any depth.
inline bool uses_result_of(reference::op* user, reference::op* producer) {
  return std::ranges::any_of(reference::ops_under(*user), [&](reference::op* inner) {
    return std::ranges::any_of(inner->operands, [&](auto* v) { return v->producer == producer; });
  });
}

class plan_checker {
  using op = reference::op*;
  using value = reference::value*;
  using op_set = std::set<op>;

 public:
  using path_source = std::function<op_list(op, op)>;

  plan_checker(reference::module& program, const reference_plan& plan, const reference_options& options,
               const reference_policy& policy)
      : program_(program), ir_(program), plan_(plan), options_(options), policy_(policy) {
    for (const auto& group : plan.groups) {
      for (const op member : group.ops)
        REQUIRE(groups_.emplace(member, op_set{group.ops.begin(), group.ops.end()}).second);
    }
  }

  void check(const path_source& path_of) {
    for (const auto& group : plan_.groups) check_group(group);
    for (const auto& refused : plan_.refused_merges) check_refused_merge(refused, path_of);
    check_every_op_is_accounted_for();
    check_maximal();
    CHECK(plan_.lower_bound.has_value() == options_.merge_unrelated);
    CHECK(plan_.lower_bound.value_or(0) <= plan_.groups.size());
  }

 private:
  static op_list ops_beside(op member) {
    op_list all;
    for (op each = member->parent->first; each != nullptr; each = each->next) all.push_back(each);
    return all;
  }

  /// The later ops of the block that must follow this one, found pair by pair.
  const op_set& followers(op first) {
    const auto [entry, added] = followers_.try_emplace(first);
    for (op later = first->next; added && later != nullptr; later = later->next) {
      if (uses_result_of(later, first) || model_.dependences().must_keep_order(first, later))
        entry->second.insert(later);
    }
    return entry->second;
  }

  op_set unit_of(op member) { return groups_.contains(member) ? groups_[member] : op_set{member}; }

  /// Whether a path leaves the set and comes back, with every other group taken as one.
  bool is_on_cycle(const op_set& members) {
    op_set outside;
    op_list open{members.begin(), members.end()};
    while (!open.empty()) {
      const op from = open.back();
      open.pop_back();
      for (const op to : followers(from)) {
        if (members.contains(to)) {
          if (!members.contains(from)) return true;
        } else if (!outside.contains(to)) {
          for (const op mate : unit_of(to)) open.push_back(*outside.insert(mate).first);
        }
      }
    }
    return false;
  }

  std::pair<std::set<value>, std::set<value>> boundary_of(const op_set& members) {
    op_set inside;
    for (const op member : members)
      std::ranges::copy(reference::ops_under(*member), std::inserter(inside, inside.end()));
    std::set<value> inputs;
    std::set<value> outputs;
    for (const op each : inside) {
      for (const value v : each->operands) {
        const bool copied = options_.target.clone_constants && v->producer != nullptr &&
                            v->producer->name == "arith.constant";
        if (!copied && !inside.contains(v->producer != nullptr ? v->producer : v->owner->parent->parent))
          inputs.insert(v);
      }
      for (const value v : each->results) {
        if (std::ranges::any_of(v->uses, [&](auto site) { return !inside.contains(site.user); }))
          outputs.insert(v);
      }
    }
    return {inputs, outputs};
  }

  /// What the members need of each value, or nothing if the policy declines one of them.
  std::optional<std::map<value, constraint>> constraints_of(const op_set& members) {
    std::map<value, constraint> levels;
    for (op each = (*members.begin())->parent->last; each != nullptr; each = each->previous) {
      if (!members.contains(each)) continue;
      std::vector<constraint> known;
      known.reserve(each->results.size());
      for (const value result : each->results) known.push_back(levels[result]);
      std::vector<constraint> derived(each->operands.size());
      if (!policy_(each, known, derived)) return std::nullopt;
      for (std::size_t i = 0; i < derived.size(); ++i) {
        levels[each->operands[i]] = std::max(levels[each->operands[i]], derived[i]);
      }
    }
    return levels;
  }

  /// All that is wrong with the set as a group.
  std::set<refusal_kind> objections_to(const op_set& members) {
    const auto [inputs, outputs] = boundary_of(members);
    std::set<std::string> keys;
    group_summary summary{
        .ops = members.size(), .inputs = inputs.size(), .outputs = outputs.size(), .key = {}};
    for (const op member : members) {
      summary.weight += options_.weight ? options_.weight(member) : 1;
      summary.key = *keys.insert(options_.key ? options_.key(member) : "").first;
    }
    std::set<refusal_kind> kinds;
    if (keys.size() > 1) kinds.insert(refusal_kind::different_keys);
    if (summary.ops > options_.max_ops) kinds.insert(refusal_kind::too_many_ops);
    if (summary.inputs > options_.max_inputs) kinds.insert(refusal_kind::too_many_inputs);
    if (summary.outputs > options_.max_outputs) kinds.insert(refusal_kind::too_many_outputs);
    if (summary.weight > options_.max_weight) kinds.insert(refusal_kind::too_heavy);
    if (options_.admit && !options_.admit(summary)) kinds.insert(refusal_kind::declined);
    if (!constraints_of(members)) kinds.insert(refusal_kind::constraint_blocked);
    if (is_on_cycle(members)) kinds.insert(refusal_kind::path_between);
    return kinds;
  }

  op_set union_of(op a, op b) {
    op_set both = unit_of(a);
    both.merge(unit_of(b));
    return both;
  }

  void check_group(const op_group_t<reference::adapter>& group) {
    const op_set members = unit_of(group.ops.front());
    CHECK(members.size() >= options_.min_ops);
    CHECK(!std::ranges::all_of(members, [](op member) { return member->name == "arith.constant"; }));
    REQUIRE(objections_to(members).empty());
    const auto [inputs, outputs] = boundary_of(members);
    auto levels = *constraints_of(members);
    std::multiset<value> listed;
    for (std::size_t i = 0; i < group.inputs.size(); ++i) {
      const value input = *listed.insert((*group.inputs[i].op)->operands[group.inputs[i].index]);
      CHECK((group.constraints.empty() ? constraint::none : group.constraints[i]) == levels[input]);
    }
    CHECK(std::ranges::equal(listed, inputs));
    listed.clear();
    for (const auto& [producer, index] : group.outputs) listed.insert(producer->results[index]);
    CHECK(std::ranges::equal(listed, outputs));
  }

  void check_refused_merge(const refused_merge<op>& refused, const path_source& path_of) {
    REQUIRE((groups_.contains(refused.first) && groups_.contains(refused.second)));
    REQUIRE(!unit_of(refused.first).contains(refused.second));
    const op_set both = union_of(refused.first, refused.second);
    CHECK(objections_to(both).contains(refused.kind));
    CHECK(explained_.insert(both).second);
    if (refused.kind != refusal_kind::path_between) return;
    const op_list path = path_of(refused.first, refused.second);
    REQUIRE(path.size() >= 3);
    CHECK(union_of(path.front(), path.back()) == both);
    for (std::size_t i = 1; i < path.size(); ++i) {
      CHECK((followers(path[i - 1]).contains(path[i]) || unit_of(path[i - 1]).contains(path[i])));
      CHECK(both.contains(path[i]) == (i + 1 == path.size()));
    }
  }

  void check_every_op_is_accounted_for() {
    std::map<op, int> mentions;
    for (const auto& refused : plan_.refusals) {
      ++mentions[*refused.op];
      CHECK_MESSAGE(is_true(refused), describe(ir_, refused));
    }
    for (const auto& group : plan_.groups) {
      for (const op member : group.ops) {
        for (const op inner : reference::ops_under(*member)) ++mentions[inner];
      }
    }
    for (const op each : reference::ops_under(*program_.root)) {
      CHECK(mentions[each] == (each == program_.root || each->name == "func.func" ? 0 : 1));
    }
  }

  bool is_true(const refusal<op>& refused) {
    const op subject = *refused.op;
    switch (refused.kind) {
      case refusal_kind::pinned:
        return subject->next == nullptr;
      case refusal_kind::declined:
        return !constraints_of({subject}) || objections_to({subject}).contains(refused.kind);
      case refusal_kind::too_few_ops:
        return options_.min_ops > 1;
      case refusal_kind::copied_instead:
        return options_.target.clone_constants && subject->name == "arith.constant";
      case refusal_kind::only_constants:
        return subject->name == "arith.constant";
      case refusal_kind::frame_bound:
        return std::ranges::count(reference::ops_under(*subject), *refused.witness) == 1 &&
               ir_.is_frame_bound(*refused.witness);
      case refusal_kind::cannot_outline:
        return !ir_.can_outline(subject);
      case refusal_kind::cannot_pass_out:
        if (refused.witness) return !ir_.accepts_passed(*refused.witness, *refused.index, crossing::out);
        return !ir_.can_pass(subject->results[*refused.index], crossing::out);
      default:
        return objections_to({subject}).contains(refused.kind);
    }
  }

  void check_maximal() {
    for (const auto& [user, members] : groups_) {
      for (const op producer : ops_beside(user)) {
        if (!groups_.contains(producer) || members.contains(producer) || !uses_result_of(user, producer))
          continue;
        CHECK(explained_.contains(union_of(producer, user)));  // And that reason has been found true.
      }
    }
  }

  reference::module& program_;
  reference::adapter ir_;
  program_model<reference::adapter> model_{ir_};
  const reference_plan& plan_;
  const reference_options& options_;
  const reference_policy& policy_;
  std::map<op, op_set> groups_;
  std::map<op, op_set> followers_;
  std::set<op_set> explained_;
};

}  // namespace regraft::test
