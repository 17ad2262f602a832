// Sorts a program's private functions into classes of structurally equal ones.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <utility>
#include <vector>

#include <range/v3/range/conversion.hpp>
#include <range/v3/view/indices.hpp>
#include <range/v3/view/zip.hpp>

#include <regraft/analysis/call_graph.hpp>
#include <regraft/analysis/detail/components.hpp>
#include <regraft/analysis/detail/sort_by_number.hpp>
#include <regraft/analysis/detail/union_find.hpp>
#include <regraft/analysis/structure.hpp>
#include <regraft/ir/equivalence.hpp>
#include <regraft/ir/hashing.hpp>
#include <regraft/transform/detail/deduplicate/call_types.hpp>
#include <regraft/transform/detail/deduplicate/headers.hpp>

namespace regraft::detail {

/// Callees are sorted before their callers, so calls of twins count as equal. Within a recursion two callees
/// are assumed equal, and the assumption is then checked in turn.
template <mergeable_ir Ir>
class twin_finder {
  using vertex = digraph::vertex;

 public:
  twin_finder(Ir& ir, const call_graph<Ir>& graph, call_types types)
      : ir_(ir),
        graph_(graph),
        types_(std::move(types)),
        reader_(ir),
        components_(graph.size()),
        classes_(graph.size()),
        shapes_(graph.size()) {
    auto order = ranges::to<std::vector>(ranges::views::indices(graph.size()));
    if (graph.edge_count() > 0) {
      components_ = detail::components_of(graph);
      detail::sort_by_number(order, [&](vertex f) { return components_[f]; });
    }
    for (const vertex f : order) {
      if (ir.is_private(graph.function(f))) classify(f);
    }
  }

  /// The representative of the function's equivalence class.
  vertex leader(vertex f) { return classes_.leader(f); }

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

  vertex vertex_of(region_t<Ir> callee) const { return graph_.vertex_of(callee).value_or(no_index); }

  /// Callees in the component `unsettled` have no final class yet, and so are left out.
  std::uint64_t hash_of(std::uint64_t header, const shape& body, vertex unsettled) {
    std::uint64_t hash = mix_hash(header, body.hash());
    for (const region_t<Ir> callee : body.callees()) {
      const vertex f = vertex_of(callee);
      hash = mix_hash(hash, f == no_index || components_[f] == unsettled ? no_index : leader(f));
    }
    return hash;
  }

  void classify(vertex f) {
    if (leader(f) != f) return;  // It was merged along with its whole recursive cycle.
    const shape& body = shape_of(f, current_);
    if (!body.is_comparable()) return;
    const std::uint64_t header = detail::hash_of_header(ir_, graph_.function(f));
    const std::uint64_t hash = hash_of(header, body, components_[f]);
    auto& bucket = buckets_[hash];
    for (const vertex other : bucket) {
      if (merge(f, body, other)) return;
    }
    bucket.push_back(f);
    // A later function may be a copy of this one that calls into its recursion from outside.
    if (const std::uint64_t settled = hash_of(header, body, no_index); settled != hash)
      buckets_[settled].push_back(f);
    shapes_[f] = body;
  }

  /// If `f` equals `other`, joins their classes, and those of every pair of callees that was assumed equal on
  /// the way. Otherwise joins none.
  bool merge(vertex f, const shape& body, vertex other) {
    assumed_.clear();
    assumed_.insert({f, other});
    for (std::uint32_t next = 0; next < assumed_.size(); ++next) {
      const auto [a, b] = assumed_[next];
      const shape& left = next == 0 ? body : shape_of(a, left_);
      const shape& right = shape_of(b, right_);
      if (!detail::have_same_header(ir_, graph_.function(a), graph_.function(b)) ||
          !left.matches(ir_, right) || !types_.agree(leader(a), leader(b)) ||
          !assume_callees(left, right, components_[f])) {
        return false;
      }
    }
    for (const auto& [a, b] : assumed_.keys()) {
      types_.join(leader(a), leader(b));
      classes_.merge_into(a, b);
    }
    return true;
  }

  bool assume_callees(const shape& left, const shape& right, vertex unsettled) {
    for (const auto [left_callee, right_callee] : ranges::views::zip(left.callees(), right.callees())) {
      if (left_callee == right_callee) continue;
      const vertex a = vertex_of(left_callee);
      const vertex b = vertex_of(right_callee);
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
  call_types types_;
  structure_reader<Ir> reader_;
  std::vector<vertex> components_;
  leader_sets classes_;
  std::vector<shape> shapes_;
  shape current_;
  shape left_;
  shape right_;
  std::unordered_map<std::uint64_t, std::vector<vertex>>
      buckets_;  // Only looked up, so its order never shows.
  handle_set<std::pair<vertex, vertex>, pair_hash> assumed_;
};

}  // namespace regraft::detail
