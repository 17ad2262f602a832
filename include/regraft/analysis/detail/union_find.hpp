// Disjoint sets of the numbers 0, 1, 2, ...
#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include <boost/pending/disjoint_sets.hpp>

#include <regraft/analysis/detail/graph_search.hpp>

namespace regraft::detail {

/// Owns the tables of a `boost::disjoint_sets`. Each number starts in a set of its own.
class union_find {
 public:
  using element = std::uint32_t;

  explicit union_find(element size = 0) { reset(size); }

  /// Starts again with `size` sets of one element, and reuses the memory.
  void reset(element size) {
    ranks_.assign(size, 0);
    parents_.resize(size);
    std::iota(parents_.begin(), parents_.end(), element{0});
  }

  /// One member of the set, and the same for all of them until the set grows.
  element find(element member) { return sets().find_set(member); }

  /// Joins the sets that `find` names `a` and `b`, and gives the one of the two that names the union.
  element link(element a, element b) {
    sets().link(a, b);
    return parents_[a];
  }

 private:
  using rank = std::uint16_t;  // A byte would do, but its stores may alias all else.

  boost::disjoint_sets<array_map<rank>, array_map<element>, boost::find_with_path_halving> sets() {
    return {detail::as_map(ranks_), detail::as_map(parents_)};
  }

  std::vector<rank> ranks_;
  std::vector<element> parents_;
};

/// Disjoint sets in which the caller chooses the member that stands for each: its *leader*.
class leader_sets {
  using element = union_find::element;

 public:
  explicit leader_sets(element size) : sets_(size), leaders_(size) {
    std::iota(leaders_.begin(), leaders_.end(), element{0});
  }

  element leader(element member) { return leaders_[sets_.find(member)]; }

  /// Adds the set of `member` to that of `target`, which keeps its leader.
  void merge_into(element member, element target) {
    const element kept = sets_.find(target);
    leaders_[sets_.link(sets_.find(member), kept)] = leaders_[kept];
  }

 private:
  union_find sets_;
  std::vector<element> leaders_;  // By what `find` gives.
};

}  // namespace regraft::detail
