// Turns the ties that a caller names into units, and each unit into a ring of required merges.
#pragma once

#include <algorithm>
#include <concepts>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include <range/v3/view/enumerate.hpp>

#include <regraft/analysis/detail/sort_by_number.hpp>
#include <regraft/analysis/detail/union_find.hpp>
#include <regraft/analysis/op_order.hpp>

namespace regraft::detail {

/// The units of one block.
template <names_handles Ir>
class block_units {
  using op = op_t<Ir>;
  using vertex = digraph::vertex;

 public:
  block_units(std::span<const op> ops, const std::function<void(op, std::vector<op>&)>& tied_ops)
      : ops_(ops), sets_(static_cast<vertex>(ops.size())), is_tied_(ops.size()) {
    const op_order<Ir> order{ops};
    std::vector<op> partners;
    for (vertex v = 0; v < ops.size(); ++v) {
      partners.clear();
      tied_ops(ops[v], partners);
      for (const op partner : partners) tie(v, partner, order.find(partner, v));
    }
  }

  [[nodiscard]] bool is_tied(vertex v) const { return is_tied_[v]; }

  /// Drops this member from its unit. The other members stay one unit.
  void excuse(vertex v) { is_tied_[v] = false; }

  /// Calls `require(member, partner, witness)` for each member that has a key. The partner is the next
  /// member, or `no_index` if the unit cannot be whole; the witness is then the op that is at fault.
  template <std::invocable<vertex, vertex, op> Require>
  void for_each_requirement(std::span<const std::uint32_t> keys, Require require) {
    handle_map<vertex, std::hash<vertex>, op> elsewhere;
    for (const auto& [v, partner] : elsewhere_) elsewhere[sets_.find(v)] = partner;
    std::vector<vertex> members;
    for (vertex v = 0; v < ops_.size(); ++v) {
      if (is_tied_[v]) members.push_back(v);
    }
    detail::sort_by_number(members, [&](vertex v) { return sets_.find(v); });
    for (auto first = members.begin(); first != members.end();) {
      const vertex name = sets_.find(*first);
      const auto last = std::find_if(first, members.end(), [&](vertex v) { return sets_.find(v) != name; });
      require_unit({first, last}, elsewhere.find(name), keys, require);
      first = last;
    }
  }

 private:
  void tie(vertex v, op partner, vertex other) {
    if (other == v) return;
    is_tied_[v] = true;
    if (other == no_index) {
      elsewhere_.emplace_back(v, partner);
      return;
    }
    is_tied_[other] = true;
    if (sets_.find(v) != sets_.find(other)) sets_.link(sets_.find(v), sets_.find(other));
  }

  template <std::invocable<vertex, vertex, op> Require>
  void require_unit(std::span<const vertex> unit, const op* elsewhere, std::span<const std::uint32_t> keys,
                    Require& require) const {
    const vertex first = unit.front();
    auto odd = std::ranges::find_if(unit, [&](vertex v) { return keys[v] == no_index; });
    if (odd == unit.end()) odd = std::ranges::find_if(unit, [&](vertex v) { return keys[v] != keys[first]; });
    for (const auto [i, v] : ranges::views::enumerate(unit)) {
      if (keys[v] == no_index) continue;
      if (elsewhere != nullptr) {
        require(v, no_index, *elsewhere);
      } else if (odd != unit.end()) {
        require(v, no_index, ops_[keys[v] == keys[*odd] ? first : *odd]);
      } else if (const vertex next = unit[(i + 1) % unit.size()]; next != v) {
        require(v, next, ops_[next]);
      }
    }
  }

  std::span<const op> ops_;
  union_find sets_;
  std::vector<bool> is_tied_;
  std::vector<std::pair<vertex, op>> elsewhere_;  // Ties to ops of other blocks.
};

}  // namespace regraft::detail
