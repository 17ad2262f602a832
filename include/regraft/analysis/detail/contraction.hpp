// Merges the vertices of an acyclic graph into groups, and keeps the graph of the groups acyclic.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <range/v3/algorithm/sort.hpp>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/order_list.hpp>
#include <regraft/analysis/digraph.hpp>
#include <regraft/ir/detail/handle_map.hpp>

namespace regraft::detail {

/// Two groups can merge unless a path leads from one to the other through a third.
///
/// The groups are kept in a topological order, so such a path lies between the two. One search runs forwards
/// from the earlier group and one backwards from the later, an edge each in turn, until they meet or one has
/// seen all that it can reach. So a question costs the smaller side, and a large group takes in one more
/// vertex at that vertex's price. What the finished side saw is then moved out of the way.
///
/// A group is named by one of its vertices, which `find` gives.
class contraction {
  using vertex = digraph::vertex;

 public:
  /// Every vertex becomes a group of its own. Every edge must point forwards.
  void reset(const digraph& graph) {
    const vertex size = graph.size();
    order_.reset(size);
    parents_.resize(size);
    ranks_.resize(size);
    marks_.assign(size, {});
    clock_ = 0;
    for (vertex v = 0; v < size; ++v) sets().make_set(v);
    sides_[forwards].load(graph, forwards);
    sides_[backwards].load(graph, backwards);
  }

  vertex find(vertex v) { return sets().find_set(v); }

  /// Smaller for a group that comes earlier in the current topological order.
  [[nodiscard]] std::uint64_t rank(vertex group) const { return order_.rank(group); }

  bool can_merge(vertex a, vertex b) {
    if (rank(b) < rank(a)) std::swap(a, b);
    start_search(a, b);
    if (order_.are_adjacent(a, b)) return true;
    for (way_ = backwards;; way_ = opposite(way_)) {
      const progress made = step();
      if (made != progress::going) return made == progress::exhausted;
    }
  }

  /// Merges the two groups that `can_merge` has just agreed to. Gives the new group's name: one of theirs.
  vertex merge() {
    const vertex place = sides_[opposite(way_)].origin();
    const vertex other = sides_[way_].origin();
    move_aside(place);
    sets().link(place, other);
    const vertex group = find(place);
    if (group == place) {
      order_.remove(other);
    } else {
      order_.replace(place, group);
    }
    for (side& each : sides_) each.splice(group, group == place ? other : place);
    return group;
  }

 private:
  enum class progress : std::uint8_t { going, exhausted, met };

  static constexpr std::size_t forwards = 0;
  static constexpr std::size_t backwards = 1;
  static constexpr std::size_t opposite(std::size_t way) { return 1 - way; }

  /// The edges in one direction, and the search along them. A group's edges form a ring, so that two rings
  /// join in constant time. Edges that merging made useless are dropped when a search comes by.
  struct side {
    struct link {
      vertex target;
      std::uint32_t next;
    };
    struct visit {
      vertex group;
      std::uint32_t from;  // The visit that led here.
    };

    std::vector<link> links;
    std::vector<std::uint32_t> last;  // Of each group's ring.
    std::vector<visit> visits;
    std::uint32_t current = 0;        // The visit whose ring is being read.
    std::uint32_t cursor = no_index;  // The link before the next one to read; none once the ring is done.

    void load(const digraph& graph, std::size_t way) {
      links.resize(graph.edge_count());
      last.assign(graph.size(), no_index);
      for (std::uint32_t v = 0, at = 0; v < graph.size(); ++v) {
        const auto first = at;
        for (const vertex target : way == forwards ? graph.successors(v) : graph.predecessors(v)) {
          links[at] = {target, at + 1};
          ++at;
        }
        if (at == first) continue;
        links[at - 1].next = first;
        last[v] = at - 1;
      }
    }

    [[nodiscard]] vertex origin() const { return visits.front().group; }

    void start(vertex group) {
      visits.clear();
      visits.push_back({group, no_index});
      current = 0;
      cursor = last[group];
    }

    /// Goes on to a visit that has edges left, if there is one.
    bool has_edge() {
      while (cursor == no_index) {
        if (++current == visits.size()) return false;
        cursor = last[visits[current].group];
      }
      return true;
    }

    [[nodiscard]] vertex target() const { return links[links[cursor].next].target; }

    void keep_edge() {
      cursor = links[cursor].next;
      if (cursor == last[visits[current].group]) cursor = no_index;
    }

    void drop_edge() {
      const auto dropped = links[cursor].next;
      links[cursor].next = links[dropped].next;
      if (auto& end = last[visits[current].group]; dropped == end) {
        end = dropped == cursor ? no_index : cursor;
        cursor = no_index;
      }
    }

    void splice(vertex group, vertex absorbed) {
      if (last[absorbed] == no_index) return;
      if (last[group] != no_index) std::swap(links[last[group]].next, links[last[absorbed]].next);
      last[group] = last[absorbed];
    }
  };

  struct mark {
    std::uint32_t time = 0;  // The clock of the last search to visit the group, plus its direction.
    std::uint32_t visit = 0;
    /// A vertex whose group is known to reach this one. Merging never undoes that, so a long detour is
    /// followed once and not for every op beside it.
    vertex ancestor = no_index;
  };

  boost::disjoint_sets<std::uint8_t*, vertex*> sets() { return {ranks_.data(), parents_.data()}; }

  void start_search(vertex earlier, vertex later) {
    if (clock_ >= no_index - 4) {
      for (mark& each : marks_) each.time = 0;
      clock_ = 0;
    }
    clock_ += 2;
    sides_[forwards].start(earlier);
    sides_[backwards].start(later);
  }

  [[nodiscard]] bool is_seen(vertex group, std::size_t way) const {
    return marks_[group].time == clock_ + way;
  }

  progress step() {
    side& own = sides_[way_];
    if (!own.has_edge()) return progress::exhausted;
    const vertex next = find(own.target());
    const bool seen = is_seen(next, way_);
    if (next == own.visits[own.current].group ||
        (seen && own.visits[marks_[next].visit].from == own.current)) {
      own.drop_edge();
      return progress::going;
    }
    own.keep_edge();
    const vertex goal = sides_[opposite(way_)].origin();
    if (next == goal) return own.current == 0 ? progress::going : meet(0);
    if (seen || (way_ == forwards ? rank(goal) < rank(next) : rank(next) < rank(goal)))
      return progress::going;
    mark& state = marks_[next];
    if (is_seen(next, opposite(way_))) return meet(state.visit);
    if (way_ == backwards && state.ancestor != no_index && find(state.ancestor) == goal) return meet(0);
    state.time = clock_ + static_cast<std::uint32_t>(way_);
    state.visit = static_cast<std::uint32_t>(own.visits.size());
    own.visits.push_back({next, own.current});
    return progress::going;
  }

  /// The current visit has met the other side's visit `other`. Notes what that says of the path's later half.
  progress meet(std::uint32_t other) {
    const side& back = sides_[backwards];
    for (auto at = way_ == backwards ? back.current : other; at != no_index; at = back.visits[at].from) {
      marks_[back.visits[at].group].ancestor = sides_[forwards].origin();
    }
    return progress::met;
  }

  /// Moves what the exhausted search visited to the far side of `place`, in the same order.
  void move_aside(vertex place) {
    auto& visits = sides_[way_].visits;
    if (visits.size() == 1) return;
    ranges::sort(visits.begin() + 1, visits.end(), {}, [&](const side::visit& at) { return rank(at.group); });
    if (way_ == forwards) {
      for (auto i = visits.size() - 1; i > 0; --i) order_.move_after(visits[i].group, place);
    } else {
      for (std::size_t i = 1; i < visits.size(); ++i) order_.move_before(visits[i].group, place);
    }
  }

  order_list order_;
  std::vector<vertex> parents_;
  std::vector<std::uint8_t> ranks_;
  std::array<side, 2> sides_;
  std::vector<mark> marks_;
  std::uint32_t clock_ = 0;
  std::size_t way_ = forwards;  // Whose turn it is; after a search, the side that ended it.
};

}  // namespace regraft::detail
