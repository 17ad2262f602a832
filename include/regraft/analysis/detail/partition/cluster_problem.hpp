// The input and the output of clustering for one block. Ops and values are numbers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <regraft/analysis/detail/partition/boundary_counts.hpp>
#include <regraft/analysis/digraph.hpp>
#include <regraft/ir/refusal.hpp>

namespace regraft::detail {

/// A block as clustering sees it, beside its graph.
struct cluster_problem {
  using vertex = digraph::vertex;

  /// A value between the two cannot cross a boundary, so `op` can be in a group only with `partner`.
  struct required_merge {
    vertex op;
    vertex partner;  ///< None if it is in another block.
  };

  std::vector<std::uint32_t> keys;  ///< Indices into `key_names`; none for a vertex that may join no group.
  std::vector<std::string> key_names;
  std::vector<std::uint64_t> weights;  ///< Empty if each is 1.
  value_table values;
  std::vector<required_merge> required;
  std::vector<vertex> constants;  ///< The candidates that are constants, in order.
  /// The size of a value, by its number. It may be slow. Set only with `merge_unrelated`.
  std::function<std::uint64_t(std::uint32_t)> bytes_of;

  [[nodiscard]] bool is_candidate(vertex v) const { return v != no_index && keys[v] != no_index; }
};

struct cluster_solution {
  using vertex = digraph::vertex;

  struct dropped_op {
    vertex op;
    refusal_kind kind;
  };
  struct refused_pair {
    vertex first;
    vertex second;
    std::uint32_t time;  ///< How many merges there had been; none if no further merge can change the answer.
    refusal_kind kind;
  };

  std::vector<vertex> members;           ///< Group by group; both are in order.
  std::vector<std::uint32_t> starts{0};  ///< Of each group's members.
  std::vector<std::uint32_t> unmet;      ///< The required merges that failed, each of which left its op out.
  std::vector<dropped_op> dropped;       ///< Left out with their whole group.
  std::vector<refused_pair> refused;
  std::size_t lower_bound = 0;  ///< On the number of groups. Set only with `merge_unrelated`.
};

}  // namespace regraft::detail
