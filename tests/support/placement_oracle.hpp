// Random costs for a program, and the price of a placement or a plan, from the reference IR's own fields.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <random>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include <regraft/analysis/placement_report.hpp>

#include "support/partitions.hpp"

namespace regraft::test {

using reference_costs = placement_options_t<reference::adapter>;

class placement_oracle {
  using op = reference::op*;
  using value = reference::value*;

 public:
  using labels = std::map<op, std::size_t>;

  /// With `is_uniform`, a value costs the same between any two back ends. Small costs make many ties.
  placement_oracle(reference::module& program, std::uint32_t seed, std::size_t backends, bool is_uniform)
      : all_(reference::ops_under(*program.root)) {
    std::mt19937 random{seed};
    const std::uint32_t range = seed % 3 == 0 ? 3 : 20;
    for (std::size_t i = 0; i < backends; ++i) {
      costs.backends.push_back(std::to_string(i));
      launches_.push_back(random() % range);
    }
    costs.host = random() % backends;
    for (const op each : all_) {
      if (is_placeable(each)) placeable_.push_back(each);
      for (std::size_t at = 0; at < backends; ++at) {
        const bool is_host = at == costs.host;
        auto& cost = runs_[each].emplace_back();
        if (!is_placeable(each)) {
          if (is_host) cost = 0;
        } else if (is_host || random() % 5 != 0) {
          cost = random() % (is_host ? 3 * range : range);
        }
      }
      for (const value v : values_of(each)) {
        const std::uint64_t size = random() % range;
        for (std::size_t i = 0; i < backends * backends; ++i)
          moves_[v].push_back(is_uniform ? size : random() % range);
      }
    }
    costs.op_cost = [this](op o, std::size_t at) { return runs_.at(o).at(at); };
    costs.move_cost = [this, backends](value v, std::size_t from, std::size_t to) {
      return moves_.at(v).at((from * backends) + to);
    };
    costs.launch_cost = [this](std::size_t at) { return launches_.at(at); };
  }
  placement_oracle(const placement_oracle&) = delete;
  placement_oracle& operator=(const placement_oracle&) = delete;

  reference_costs costs;

  /// Ties some neighbours, and keeps some ops that have another back end off the host.
  void add_constraints(std::uint32_t seed) {
    std::mt19937 random{seed};
    for (const op each : placeable_) {
      if (random() % 5 == 0 && each->next != nullptr && is_placeable(each->next)) ties_[each] = each->next;
    }
    for (const op each : placeable_) {
      const bool is_tied = ties_.contains(each) || ties_.contains(each->previous);
      if (!is_tied && random() % 8 == 0 &&
          std::ranges::count(runs_[each], std::optional<std::uint64_t>{}) == 0)
        runs_[each][costs.host].reset();
    }
    costs.tied_ops = [this](op o, std::vector<op>& tied) {
      if (ties_.contains(o)) tied.push_back(ties_.at(o));
    };
  }

  [[nodiscard]] const std::vector<op>& placeable() const { return placeable_; }

  /// Empty if the placement is not allowed. An op with no label is where the op around it is.
  [[nodiscard]] std::optional<std::uint64_t> price(labels at) const {
    std::uint64_t total = 0;
    for (const op each : all_) {
      const std::size_t around = each->parent == nullptr ? costs.host : at.at(each->parent->parent->parent);
      const std::size_t here = at.try_emplace(each, around).first->second;
      if (around != costs.host ? here != around : !runs_.at(each)[here]) return std::nullopt;
      if (around == costs.host) total += *runs_.at(each)[here];
    }
    for (const auto& [a, b] : ties_) {
      if (at.at(a) != at.at(b)) return std::nullopt;
    }
    demand_set needed;
    for (const op each : all_) {
      for (const value v : each->operands) needed.emplace(v, at.at(each));
    }
    return total + price_of_moves(needed, at);
  }

  /// Calls `visit` with each allowed placement and its price.
  void for_each_placement(const std::function<void(const labels&, std::uint64_t)>& visit) const {
    labels at;
    for (const op each : placeable_) at[each] = 0;
    for (bool has_more = true; has_more;) {
      if (const auto total = price(at)) visit(at, *total);
      has_more = std::ranges::any_of(
          placeable_, [&](op each) { return (at[each] = (at[each] + 1) % costs.backends.size()) != 0; });
    }
  }

  /// The price of running these groups, launches and copies included, and all else on the host.
  [[nodiscard]] std::uint64_t price(const std::vector<op_group_t<reference::adapter>>& groups,
                                    const std::set<op>& originals) const {
    std::uint64_t total = 0;
    labels at;
    demand_set needed;
    std::set<op> used;  // The producers whose own results somebody needs.
    const auto need = [&](op user, std::size_t where, const std::vector<op>& copies) {
      for (const value v : user->operands) {
        if (std::ranges::count(copies, v->producer) > 0) continue;
        needed.emplace(v, where);
        used.insert(v->producer);
      }
    };
    for (const auto& group : groups) {
      const std::size_t where = std::stoul(group.key);
      total += launches_[where];
      for (const op copied : group.copies) {
        total += runs_.at(copied)[where].value_or(0);
        need(copied, where, group.copies);
      }
      for (const op member : group.ops) {
        total += *runs_.at(member)[where];
        for (const op inner : reference::ops_under(*member)) need(inner, at[inner] = where, group.copies);
      }
    }
    for (std::size_t i = all_.size(); i-- > 0;) {
      const op each = all_[i];
      if (!at.try_emplace(each, costs.host).second || (originals.contains(each) && !used.contains(each)))
        continue;
      total += *runs_.at(each)[costs.host];
      need(each, costs.host, {});
    }
    return total + price_of_moves(needed, at);
  }

 private:
  using demand_set = std::set<std::pair<value, std::size_t>>;

  static bool is_placeable(op each) {
    constexpr std::array names{"arith.addi", "arith.muli", "arith.subi", "scf.if", "scf.for"};
    return std::ranges::find(names, each->name) != names.end();
  }

  static std::vector<value> values_of(op each) {
    std::vector<value> made{each->results.begin(), each->results.end()};
    for (const auto* region : each->regions) {
      for (const auto* block : region->blocks)
        made.insert(made.end(), block->arguments.begin(), block->arguments.end());
    }
    return made;
  }

  [[nodiscard]] std::uint64_t price_of_moves(const demand_set& needed, const labels& at) const {
    std::uint64_t total = 0;
    for (const auto& [v, to] : needed) {
      const op maker = v->producer != nullptr ? v->producer : v->owner->parent->parent;
      if (at.at(maker) != to && maker->name != "arith.constant")
        total += costs.move_cost(v, at.at(maker), to);
    }
    return total;
  }

  std::vector<op> all_;  // Each before those inside it.
  std::vector<op> placeable_;
  std::map<op, std::vector<std::optional<std::uint64_t>>> runs_;
  std::map<value, std::vector<std::uint64_t>> moves_;
  std::vector<std::uint64_t> launches_;
  std::map<op, op> ties_;
};

}  // namespace regraft::test
