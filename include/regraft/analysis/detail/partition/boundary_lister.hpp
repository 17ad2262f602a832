// Turns the touches of a group's members back into its inputs and outputs.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <regraft/analysis/detail/partition/boundary_counts.hpp>
#include <regraft/analysis/partition_plan.hpp>
#include <regraft/ir/detail/roomy_vector.hpp>

namespace regraft::detail {

/// It gives meaning to the `site` of each touch, and serves one block between two calls of `clear`.
template <names_handles Ir>
class boundary_lister {
  using op = op_t<Ir>;
  using vertex = digraph::vertex;

 public:
  void clear() {
    nested_sites_.clear();
    tallies_.clear();
  }

  /// The site of a use that is not an operand of the op that touches the value.
  std::uint32_t add_nested_site(const use_t<Ir>& site) {
    nested_sites_.push_back(site);
    return nested + static_cast<std::uint32_t>(nested_sites_.size() - 1);
  }

  /// Once for each group. `members` are in order.
  void list(const value_table& table, std::span<const op> ops, std::span<const vertex> members,
            op_group_t<Ir>& group) {
    const vertex name = members.front();
    tallies_.resize(table.values.size());
    firsts_.clear();
    for (const vertex v : members) {
      tallies_[v] = {name, value_table::defines};
      for (const auto& each : table.touches_of(v)) {
        tally& sum = tallies_[each.value];
        if (sum.group == name) {
          sum.uses = value_table::add(sum.uses, each.uses);
          continue;
        }
        sum = {name, each.uses};
        firsts_.emplace_back() = {v, each.value, each.site};
      }
    }
    inputs_.clear();
    outputs_.clear();
    auto first = firsts_.begin();
    for (const vertex v : members) {
      if (table.is_output(v, tallies_[v].uses)) outputs_.push_back({ops[v], 0});
      for (; first != firsts_.end() && first->member == v; ++first) {
        const auto uses = tallies_[first->value].uses;
        const auto site = first->site;
        if (table.is_output(first->value, uses)) outputs_.push_back({ops[v], site});
        if (!value_table::is_input(uses)) continue;
        inputs_.push_back(site < nested ? use_t<Ir>::operand(ops[v], site) : nested_sites_[site - nested]);
      }
    }
    group.inputs = inputs_;
    group.outputs = outputs_;
  }

 private:
  /// A touch's site is the index of an operand or result, or this plus an index into `nested_sites_`.
  static constexpr std::uint32_t nested = std::uint32_t{1} << 31U;

  /// A group's touches of one value, summed.
  struct tally {
    vertex group = no_index;
    std::uint32_t uses = 0;
  };

  /// Where a group first meets a value.
  struct first_touch {
    vertex member;
    std::uint32_t value;
    std::uint32_t site;
  };

  roomy_vector<use_t<Ir>> nested_sites_;
  roomy_vector<tally> tallies_;
  roomy_vector<first_touch> firsts_;
  std::vector<use_t<Ir>> inputs_;
  std::vector<op_result<op>> outputs_;
};

}  // namespace regraft::detail
