// Sorts a program's private functions into classes of structurally equal ones.
#pragma once

#include <algorithm>
#include <regraft/analysis/call_graph.hpp>
#include <regraft/analysis/detail/sort_by_number.hpp>

#include <cstddef>
#include <cstdint>
#include <numeric>
#include <unordered_map>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/components.hpp>
#include <regraft/analysis/structure.hpp>
#include <regraft/ir/equivalence.hpp>
#include <regraft/ir/hashing.hpp>

namespace regraft::detail {

/// Callees are sorted before their callers, so calls of twins count as equal. Within a recursion two callees
/// are assumed equal, and the assumption is then checked in turn.
template <mergeable_ir Ir>
class twin_finder {
  using vertex = digraph::vertex;

 public:
  twin_finder(Ir& ir, const call_graph<Ir>& graph)
      : ir_(ir),
        graph_(graph),
        reader_(ir),
        components_(graph.size()),
        leaders_(graph.size()),
        shapes_(graph.size()) {
    std::iota(leaders_.begin(), leaders_.end(), 0);
    std::vector<vertex> order = leaders_;
    if (graph.edge_count() > 0) {
      components_ = detail::components_of(graph);
      detail::sort_by_number(order, [&](vertex f) { return components_[f]; });
    }
    for (const vertex f : order) {
      if (ir.is_private(graph.function(f))) classify(f);
    }
  }

  /// The same for exactly the members of one class.
  vertex leader(vertex f) {
    while (leaders_[f] != f) f = leaders_[f] = leaders_[leaders_[f]];
    return f;
  }

 private:
  using shape = code_structure<Ir>;

  struct pair_hash {
    std::size_t operator()(std::pair<vertex, vertex> pair) const {
      return (std::uint64_t{pair.first} << 32U) | pair.second;
    }
  };

  /// Only the shapes of functions that found no twin are stored; most of the rest are read just once.
  const shape& shape_of(vertex f, shape& scratch) {
    if (shapes_[f].is_comparable()) return shapes_[f];
    reader_.read_region(graph_.function(f), scratch);
    return scratch;
  }

  vertex callee(const shape& body, std::size_t call) const {
    return graph_.vertex_of(body.callees()[call]).value_or(no_index);
  }

  /// Callees in the component `unsettled` have no final class yet, and so are left out.
  std::uint64_t hash_of(const shape& body, vertex unsettled) {
    std::uint64_t hash = body.hash();
    for (std::size_t call = 0; call < body.callees().size(); ++call) {
      const vertex f = callee(body, call);
      hash = mix_hash(hash, f == no_index || components_[f] == unsettled ? no_index : leader(f));
    }
    return hash;
  }

  void classify(vertex f) {
    if (leader(f) != f) return;  // Its whole recursion had a twin.
    const shape& body = shape_of(f, current_);
    if (!body.is_comparable()) return;
    const std::uint64_t hash = hash_of(body, components_[f]);
    auto& bucket = buckets_[hash];
    for (const vertex other : bucket) {
      if (merge(f, body, other)) return;
    }
    bucket.push_back(f);
    // A later function may be a copy of this one that calls into its recursion from outside.
    if (const std::uint64_t settled = hash_of(body, no_index); settled != hash)
      buckets_[settled].push_back(f);
    shapes_[f] = body;
  }

  /// Joins the classes of `f` and `other`, and of every pair that their being equal rests on; or of none.
  bool merge(vertex f, const shape& body, vertex other) {
    assumed_.clear();
    assumed_.insert({f, other});
    for (std::uint32_t next = 0; next < assumed_.size(); ++next) {
      const auto [a, b] = assumed_[next];
      const shape& left = next == 0 ? body : shape_of(a, left_);
      const shape& right = shape_of(b, right_);
      if (!ir_.same_header(graph_.function(a), graph_.function(b)) || !left.matches(ir_, right) ||
          !assume_callees(left, right, components_[f])) {
        return false;
      }
    }
    for (const auto& [a, b] : assumed_.keys()) {
      const vertex joining = leader(a);
      leaders_[joining] = leader(b);
    }
    return true;
  }

  bool assume_callees(const shape& left, const shape& right, vertex unsettled) {
    for (std::size_t call = 0; call < left.callees().size(); ++call) {
      if (left.callees()[call] == right.callees()[call]) continue;
      const vertex a = callee(left, call);
      const vertex b = callee(right, call);
      if (a == no_index || b == no_index) return false;
      if (leader(a) == leader(b)) continue;
      if (components_[a] != unsettled || !ir_.is_private(graph_.function(a)) ||
          !ir_.is_private(graph_.function(b))) {
        return false;
      }
      assumed_.insert({a, b});
    }
    return true;
  }

  Ir& ir_;
  const call_graph<Ir>& graph_;
  structure_reader<Ir> reader_;
  std::vector<vertex> components_;
  std::vector<vertex> leaders_;
  std::vector<shape> shapes_;
  shape current_;
  shape left_;
  shape right_;
  std::unordered_map<std::uint64_t, std::vector<vertex>>
      buckets_;  // Only looked up, so its order never shows.
  handle_set<std::pair<vertex, vertex>, pair_hash> assumed_;
};

}  // namespace regraft::detail
