// A tree that grows at its leaves, and answers questions about a path to its root in logarithmic time.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <regraft/ir/detail/roomy_vector.hpp>

namespace regraft::detail {

/// `a | b` combines the summaries of two parts of a path, in either order.
template <class Summary>
concept path_summary = std::semiregular<Summary> && requires(const Summary& a, const Summary& b) {
  { a | b } -> std::convertible_to<Summary>;
};

struct no_summary {
  friend no_summary operator|(no_summary /*a*/, no_summary /*b*/) { return {}; }
};

/// Each node has one shortcut upwards, of a length 2^k - 1 that depends on its depth alone. So a node costs
/// constant time and space, where a table of ancestors would cost a logarithm of each.
///
/// Nodes are numbered from 1 as they are added. `none` is the parent of every root, and has depth 0.
template <path_summary Summary = no_summary>
class jump_tree {
 public:
  using node = std::uint32_t;
  static constexpr node none = 0;

  node add(node parent, Summary own = {}) {
    const entry& up = nodes_[parent];
    const entry& far = nodes_[up.jump];
    entry made{parent, parent, up.depth + 1, own, own};
    if (parent != none && up.depth - far.depth == far.depth - depth(far.jump)) {
      made.jump = far.jump;
      made.skipped = own | up.skipped | far.skipped;
    }
    nodes_.push_back(made);
    return last();
  }

  void reserve(node count) { nodes_.reserve(std::size_t{count} + 1); }
  void clear() { nodes_.resize(1); }

  [[nodiscard]] node last() const { return static_cast<node>(nodes_.size() - 1); }
  [[nodiscard]] node parent(node v) const { return nodes_[v].parent; }
  [[nodiscard]] std::uint32_t depth(node v) const { return nodes_[v].depth; }

  /// The highest ancestor of `v` for which `holds` is true; it is assumed true of `v`. Once it is false for a
  /// node, it must be false for all nodes above.
  template <std::predicate<node> Holds>
  [[nodiscard]] node highest(node v, Holds holds) const {
    for (;;) {
      const entry& at = nodes_[v];
      if (at.jump != at.parent && at.jump != none && holds(at.jump)) {
        v = at.jump;
      } else if (at.parent != none && holds(at.parent)) {
        v = at.parent;
      } else {
        return v;
      }
    }
  }

  /// `v` itself if it is no deeper than that.
  [[nodiscard]] node ancestor_at(node v, std::uint32_t wanted) const {
    while (depth(v) > wanted) v = depth(nodes_[v].jump) >= wanted ? nodes_[v].jump : parent(v);
    return v;
  }

  [[nodiscard]] node common_ancestor(node a, node b) const {
    a = ancestor_at(a, depth(b));
    b = ancestor_at(b, depth(a));
    while (a != b) {
      const bool apart = nodes_[a].jump != nodes_[b].jump;
      a = apart ? nodes_[a].jump : parent(a);
      b = apart ? nodes_[b].jump : parent(b);
    }
    return a;
  }

  /// The first node from `v` upwards whose summary `matches`. A sum must match if and only if a part does.
  template <std::predicate<const Summary&> Matches>
  [[nodiscard]] node nearest(node v, Matches matches) const {
    while (v != none && !matches(nodes_[v].own)) v = matches(nodes_[v].skipped) ? parent(v) : nodes_[v].jump;
    return v;
  }

  /// The sum from `v` upwards and below its ancestor `stop`.
  [[nodiscard]] Summary sum(node v, node stop) const {
    Summary total{};
    while (v != stop) {
      const bool jumps = depth(nodes_[v].jump) >= depth(stop);
      total = total | (jumps ? nodes_[v].skipped : nodes_[v].own);
      v = jumps ? nodes_[v].jump : parent(v);
    }
    return total;
  }

  /// The last node that matches from `v` upwards and below `stop`. `v` must match.
  template <std::predicate<const Summary&> Matches>
  [[nodiscard]] node farthest(node v, node stop, Matches matches) const {
    const auto has_match = [&](node from) { return depth(nearest(from, matches)) > depth(stop); };
    return highest(v, has_match);
  }

 private:
  struct entry {
    node parent = none;
    node jump = none;
    std::uint32_t depth = 0;
    Summary own{};
    Summary skipped{};  // From this node up to its jump, which is left out.
  };

  roomy_vector<entry> nodes_{entry{}};
};

}  // namespace regraft::detail
