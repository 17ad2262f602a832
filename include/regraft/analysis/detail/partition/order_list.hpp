// A sequence of vertices that can be rearranged, and still says in constant time which comes first.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <regraft/analysis/digraph.hpp>

namespace regraft::detail {

/// Each vertex has a label, and labels grow along a circular list. An insertion that finds no free label
/// spreads out its neighbours, by Dietz and Sleator's rule, at an amortised logarithmic cost.
class order_list {
  using vertex = digraph::vertex;

 public:
  /// The sequence 0, 1, ..., `size` - 1.
  void reset(vertex size) {
    head_ = size;
    nodes_.resize(size + 1);
    const std::uint64_t gap = whole_circle / (size + 1);
    for (vertex v = 0; v <= size; ++v) {
      nodes_[v] = {.label = v == head_ ? 0 : gap * (v + 1),
                   .previous = v == 0 ? head_ : v - 1,
                   .next = v == head_ ? 0 : v + 1};
    }
  }

  /// The sequence `order`, which has each of 0, 1, ... once.
  void reset(std::span<const vertex> order) {
    head_ = static_cast<vertex>(order.size());
    nodes_.assign(order.size() + 1, {});
    const std::uint64_t gap = whole_circle / nodes_.size();
    vertex last = head_;
    for (const vertex v : order) {
      nodes_[v] = {.label = nodes_[last].label + gap, .previous = last};
      nodes_[last].next = v;
      last = v;
    }
    nodes_[last].next = head_;
    nodes_[head_].previous = last;
  }

  /// Smaller for an earlier vertex. Good until the next move.
  [[nodiscard]] std::uint64_t rank(vertex v) const { return distance(head_, v); }

  [[nodiscard]] bool are_adjacent(vertex first, vertex second) const { return nodes_[first].next == second; }

  void remove(vertex v) {
    nodes_[nodes_[v].previous].next = nodes_[v].next;
    nodes_[nodes_[v].next].previous = nodes_[v].previous;
  }

  /// `v` leaves its own place and takes that of `old`, which leaves the sequence.
  void replace(vertex old, vertex v) {
    remove(v);
    nodes_[v] = nodes_[old];
    link(v);
  }

  void move_after(vertex v, vertex anchor) {
    remove(v);
    insert_after(v, anchor);
  }

  void move_before(vertex v, vertex anchor) {
    remove(v);
    insert_after(v, nodes_[anchor].previous);
  }

 private:
  static constexpr std::uint64_t whole_circle = std::numeric_limits<std::uint64_t>::max();

  struct node {
    std::uint64_t label = 0;
    vertex previous = 0;
    vertex next = 0;
  };

  [[nodiscard]] std::uint64_t distance(vertex from, vertex to) const {
    return nodes_[to].label - nodes_[from].label;
  }
  [[nodiscard]] std::uint64_t room(vertex from, vertex to) const {
    return from == to ? whole_circle : distance(from, to);
  }

  void link(vertex v) {
    nodes_[nodes_[v].previous].next = v;
    nodes_[nodes_[v].next].previous = v;
  }

  void insert_after(vertex v, vertex anchor) {
    make_room_after(anchor);
    const vertex next = nodes_[anchor].next;
    nodes_[v] = {.label = nodes_[anchor].label + (room(anchor, next) / 2), .previous = anchor, .next = next};
    link(v);
  }

  void make_room_after(vertex anchor) {
    std::uint64_t count = 1;
    vertex end = nodes_[anchor].next;
    for (; room(anchor, end) <= count * count; ++count) end = nodes_[end].next;
    const std::uint64_t gap = room(anchor, end) / count;
    std::uint64_t label = nodes_[anchor].label;
    for (vertex v = nodes_[anchor].next; v != end; v = nodes_[v].next) nodes_[v].label = label += gap;
  }

  std::vector<node> nodes_;
  vertex head_ = 0;
};

}  // namespace regraft::detail
