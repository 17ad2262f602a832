// The loops of a flow graph, natural and irreducible, and how they nest.
#pragma once

#include <algorithm>
#include <cstdint>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/jump_tree.hpp>
#include <regraft/analysis/detail/search_tree.hpp>
#include <regraft/analysis/detail/union_find.hpp>
#include <regraft/analysis/digraph.hpp>
#include <regraft/analysis/dominance.hpp>
#include <regraft/ir/detail/roomy_vector.hpp>

namespace regraft {

namespace detail {

/// Collapses loops from the inside out. It works in preorder numbers.
///
/// An edge that is no back edge comes into play only at the common ancestor of its ends, and then points to
/// the outermost loop found around its target. So a side entry is not handed up a nest loop by loop, which
/// would be quadratic.
class loop_search {
  using vertex = digraph::vertex;

 public:
  loop_search(const digraph& graph, const search_tree& tree)
      : enclosing_(tree.size(), none),
        is_header_(tree.size()),
        outermost_(tree.size()),

        entries_(tree.size(), none) {
    const std::vector<vertex> waiting = edges_by_common_ancestor(graph, tree);
    for (vertex at = tree.size(); at-- > 0;) {
      for (vertex e = waiting[at]; e != none;) {
        const listed_edge edge = edges_[e];
        if (edge.to == at) {
          is_header_[at] = true;
          pending_.push_back(edge.from);
        } else {
          edges_[e].next = std::exchange(entries_[outermost_.leader(edge.to)], e);
        }
        e = edge.next;
      }
      collapse(at);
    }
  }

  [[nodiscard]] bool is_header(vertex number) const { return is_header_[number]; }
  /// The header of the innermost loop around the vertex, other than its own.
  [[nodiscard]] vertex enclosing(vertex number) const { return enclosing_[number]; }

 private:
  static constexpr vertex none = digraph::null_vertex();

  /// An edge is in one list at a time: first its common ancestor's, then that of the loop that it enters.
  struct listed_edge {
    vertex from;
    vertex to;
    vertex next;
  };

  /// Gives the first edge of each vertex's list.
  std::vector<vertex> edges_by_common_ancestor(const digraph& graph, const search_tree& tree) {
    jump_tree<> ancestry;
    ancestry.reserve(tree.size());
    for (const vertex up : tree.parent) ancestry.add(up == search_tree::unreached ? 0 : up + 1);
    std::vector<vertex> firsts(tree.size(), none);
    edges_.reserve(graph.edge_count());
    for (vertex from = 0; from < tree.size(); ++from) {
      for (const vertex next : graph.successors(tree.vertex_at[from])) {
        const vertex to = tree.number_of[next];
        const vertex common =
            tree.is_ancestor(from, to) ? from : ancestry.common_ancestor(from + 1, to + 1) - 1;
        edges_.push_back({from, to, std::exchange(firsts[common], static_cast<vertex>(edges_.size()))});
      }
    }
    return firsts;
  }

  /// Adds to the loop all that reaches the pending latches without passing the header.
  void collapse(vertex header) {
    while (!pending_.empty()) {
      const vertex member = outermost_.leader(pending_.back());
      pending_.pop_back();
      if (member == header) continue;
      enclosing_[member] = header;
      outermost_.merge_into(member, header);
      for (vertex e = entries_[member]; e != none; e = edges_[e].next) pending_.push_back(edges_[e].from);
    }
  }

  std::vector<vertex> enclosing_;
  std::vector<bool> is_header_;
  leader_sets outermost_;  // Each loop found so far, led by its header.
  detail::roomy_vector<listed_edge> edges_;
  std::vector<vertex> entries_;  // The first edge into each vertex, or into the loop that it heads.
  detail::roomy_vector<vertex> pending_;
};

}  // namespace detail

/// The loop nesting forest. A loop is a maximal strongly connected set of reachable vertices. Its header is
/// the vertex that a depth-first search meets first, and its inner loops are those that remain without the
/// header. So every reachable cycle passes the header of a loop that contains it. A loop is named by its
/// header.
class loop_forest {
 public:
  using vertex = digraph::vertex;

  /// `dominators` are those of `graph`. O(edges log vertices), for irreducible graphs too.
  loop_forest(const digraph& graph, const dominator_tree& dominators) : facts_(graph.size()) {
    const detail::search_tree& tree = dominators.search_;
    const detail::loop_search found{graph, tree};
    for (vertex number = tree.size(); number-- > 0;) {
      vertex_facts& facts = facts_[tree.vertex_at[number]];
      facts.is_header = found.is_header(number);
      if (found.enclosing(number) == digraph::null_vertex()) continue;
      facts.enclosing = tree.vertex_at[found.enclosing(number)];
      facts_[facts.enclosing].size += facts.size;
    }
    lay_out(tree);
    for (const vertex v : order_) {
      if (is_header(v)) classify(v, graph, dominators);
    }
  }

  /// The reachable vertices. Each comes after its dominators, each loop is one stretch that starts with its
  /// header, and only edges to a header point backwards.
  [[nodiscard]] std::span<const vertex> order() const { return order_; }
  /// The vertex's place in `order`; `null_vertex()` if it is unreachable.
  [[nodiscard]] vertex position(vertex v) const { return facts_[v].position; }

  [[nodiscard]] bool is_header(vertex v) const { return facts_[v].is_header; }
  /// The innermost loop that holds the vertex, or `null_vertex()`.
  [[nodiscard]] vertex loop_of(vertex v) const { return is_header(v) ? v : facts_[v].enclosing; }
  /// The next loop out, or `null_vertex()`.
  [[nodiscard]] vertex parent(vertex loop) const { return facts_[loop].enclosing; }

  /// The loop's vertices, including those of its inner loops.
  [[nodiscard]] std::span<const vertex> members(vertex loop) const {
    return order().subspan(position(loop), facts_[loop].size);
  }
  [[nodiscard]] bool contains(vertex loop, vertex v) const {
    return position(loop) <= position(v) && position(v) < position(loop) + facts_[loop].size;
  }

  /// Whether the loop is entered only through its header. Otherwise it is irreducible.
  [[nodiscard]] bool is_natural(vertex loop) const { return facts_[loop].is_natural; }
  /// The one vertex that enters a natural loop and leads nowhere else, or `null_vertex()`.
  [[nodiscard]] vertex preheader(vertex loop) const { return facts_[loop].preheader; }

 private:
  struct vertex_facts {
    vertex enclosing = digraph::null_vertex();
    vertex position = digraph::null_vertex();
    vertex preheader = digraph::null_vertex();
    std::uint32_t size = 1;
    bool is_header = false;
    bool is_natural = false;
  };

  /// In reverse postorder, each vertex takes the next free stretch of the loop around it.
  void lay_out(const detail::search_tree& tree) {
    order_.resize(tree.size());
    std::vector<vertex> next_free(facts_.size());
    vertex next_outermost = 0;
    for (const vertex number : std::views::reverse(tree.postorder)) {
      const vertex v = tree.vertex_at[number];
      vertex_facts& facts = facts_[v];
      vertex& next = facts.enclosing == digraph::null_vertex() ? next_outermost : next_free[facts.enclosing];
      facts.position = next;
      next += facts.size;
      next_free[v] = facts.position + 1;
      order_[facts.position] = v;
    }
  }

  /// A side entry would give a path to some latch that avoids the header.
  void classify(vertex loop, const digraph& graph, const dominator_tree& dominators) {
    const vertex above = dominators.immediate_dominator(loop);
    bool only_way_in = above != digraph::null_vertex();
    for (const vertex from : graph.predecessors(loop)) {
      if (contains(loop, from)) {
        if (!dominators.dominates(loop, from)) return;
      } else if (dominators.is_reachable(from) && from != above) {
        only_way_in = false;
      }
    }
    facts_[loop].is_natural = true;
    if (only_way_in &&
        std::ranges::all_of(graph.successors(above), [&](vertex next) { return next == loop; }))
      facts_[loop].preheader = above;
  }

  std::vector<vertex_facts> facts_;
  std::vector<vertex> order_;
};

}  // namespace regraft
