// Merges the vertices of an acyclic graph into groups, and keeps the graph of the groups acyclic.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/partition/long_paths.hpp>
#include <regraft/analysis/detail/partition/order_list.hpp>
#include <regraft/analysis/detail/union_find.hpp>
#include <regraft/analysis/digraph.hpp>
#include <regraft/ir/detail/compiler.hpp>
#include <regraft/ir/handle_map.hpp>

namespace regraft::detail {

/// Two groups can merge unless a path leads from one to the other through a third.
///
/// The groups are kept in a topological order, so such a path lies between the two. One search runs forwards
/// from the earlier group and one backwards from the later, an edge each in turn, until they meet or one has
/// seen all that it can reach. So a query costs only the smaller side, and adding a vertex to a large group
/// costs only that vertex's edges. The groups that the finished side visited are then moved, to keep the
/// order valid.
///
/// A long search also asks `long_paths` whether its two sides are connected. So many queries across the same
/// long part of the block do not each walk it.
///
/// Boost has no search that runs from both ends, or on a graph that changes.
///
/// A group is named by one of its vertices, which `find` gives.
class contraction {
  using vertex = digraph::vertex;

 public:
  /// Every vertex becomes a group of its own. Every edge must point forwards, and the graph must live on.
  /// If a topological `order` is given, the groups start in that one.
  void reset(const digraph& graph, std::span<const vertex> order = {}) {
    const vertex size = graph.size();
    order.empty() ? order_.reset(size) : order_.reset(order);
    sets_.reset(size);
    graph_ = &graph;
    is_loaded_ = false;
    long_paths_.reset();
    unspliced_.clear();
    unspliced_.reserve(size);
  }

  vertex find(vertex v) { return sets_.find(v); }

  /// Smaller for a group that comes earlier in the current topological order.
  [[nodiscard]] std::uint64_t rank(vertex group) const { return order_.rank(group); }

  /// How many steps all searches so far have taken.
  [[nodiscard]] std::size_t steps() const { return steps_; }

  bool can_merge(vertex a, vertex b) {
    if (rank(b) < rank(a)) std::swap(a, b);
    sides_[forwards].origin = a;
    sides_[backwards].origin = b;
    are_adjacent_ = order_.are_adjacent(a, b);
    return are_adjacent_ || search();
  }

  /// Merges the two groups that `can_merge` has just agreed to. Gives the new group's name: one of theirs.
  REGRAFT_ALWAYS_INLINE vertex merge() {
    const vertex place = sides_[opposite(way_)].origin;
    const vertex other = sides_[way_].origin;
    if (!are_adjacent_) move_aside(place);
    const vertex group = sets_.link(place, other);
    const vertex absorbed = group == place ? other : place;
    if (group == place || are_adjacent_) {
      order_.remove(absorbed);
    } else {
      order_.replace(place, group);
    }
    if (is_loaded_) {
      for (side& each : sides_) each.splice(group, absorbed);
    } else {
      unspliced_.emplace_back() = {group, absorbed};
    }
    return group;
  }

 private:
  enum class progress : std::uint8_t { going, exhausted, met };

  static constexpr std::size_t short_search = 64;  // Steps.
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
    std::vector<vertex> entries;  // Where the search entered each group that it has visited, but the origin.
    vertex origin = 0;
    std::uint32_t current = 0;        // The visit whose ring is being read.
    std::uint32_t cursor = no_index;  // The link before the next one to read; none once the ring is done.

    void load(const digraph& graph, std::size_t way) {
      links.resize(graph.edge_count());
      last.assign(graph.size(), no_index);
      if (links.empty()) return;
      const auto list = [&](vertex v) {
        return way == forwards ? graph.successors(v) : graph.predecessors(v);
      };
      const vertex* const targets = list(0).data();  // Each vertex's list follows the last one's.
      for (std::size_t at = 0; at < links.size(); ++at)
        links[at] = {targets[at], static_cast<vertex>(at + 1)};
      for (std::uint32_t v = 0, first = 0, size = graph.size(); v < size; ++v) {
        const auto end = static_cast<std::uint32_t>(std::to_address(list(v).end()) - targets);
        if (end == first) continue;
        links[end - 1].next = std::exchange(first, end);
        last[v] = end - 1;
      }
    }

    void start() {
      visits.clear();
      entries.clear();
      visits.push_back({origin, no_index});
      current = 0;
      cursor = last[origin];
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

  /// Builds the edge lists, at the first search. If ops merge only with their neighbours in the order, it
  /// never runs.
  void load() {
    for (const std::size_t way : {forwards, backwards}) {
      sides_[way].load(*graph_, way);
      for (const auto [group, absorbed] : unspliced_) sides_[way].splice(group, absorbed);
    }
    unspliced_ = std::vector<digraph::edge>{};
    marks_.assign(graph_->size(), {});
    clock_ = 0;
    is_loaded_ = true;
  }

  /// True if no path leads from one origin to the other through a third group.
  REGRAFT_NOINLINE bool search() {
    if (!is_loaded_) load();
    if (clock_ >= no_index - 4) {
      for (mark& each : marks_) each.time = 0;
      clock_ = 0;
    }
    clock_ += 2;
    for (side& each : sides_) each.start();
    way_ = backwards;
    for (std::size_t allowed = short_search;; allowed *= 2) {
      for (const std::size_t end = steps_ + allowed; steps_ < end; way_ = opposite(way_)) {
        ++steps_;
        const progress made = step();
        if (made != progress::going) return made == progress::exhausted;
      }
      if (!long_paths_) long_paths_.emplace(*graph_);
      if (long_paths_->connect(sides_[forwards].entries, sides_[backwards].entries)) return false;
    }
  }

  [[nodiscard]] bool is_seen(vertex group, std::size_t way) const {
    return marks_[group].time == clock_ + way;
  }

  progress step() {
    side& own = sides_[way_];
    if (!own.has_edge()) return progress::exhausted;
    const vertex entry = own.target();
    const vertex next = find(entry);
    const bool seen = is_seen(next, way_);
    if (next == own.visits[own.current].group ||
        (seen && own.visits[marks_[next].visit].from == own.current)) {
      own.drop_edge();
      return progress::going;
    }
    own.keep_edge();
    const vertex goal = sides_[opposite(way_)].origin;
    if (next == goal) return own.current == 0 ? progress::going : meet(0);
    if (seen || (way_ == forwards ? rank(goal) < rank(next) : rank(next) < rank(goal)))
      return progress::going;
    mark& state = marks_[next];
    if (is_seen(next, opposite(way_))) return meet(state.visit);
    if (way_ == backwards && state.ancestor != no_index && find(state.ancestor) == goal) return meet(0);
    state.time = clock_ + static_cast<std::uint32_t>(way_);
    state.visit = static_cast<std::uint32_t>(own.visits.size());
    own.visits.push_back({next, own.current});
    own.entries.push_back(entry);
    return progress::going;
  }

  /// The current visit has met the other side's visit `other`. Notes what that says of the path's later half.
  progress meet(std::uint32_t other) {
    const side& back = sides_[backwards];
    for (auto at = way_ == backwards ? back.current : other; at != no_index; at = back.visits[at].from) {
      marks_[back.visits[at].group].ancestor = sides_[forwards].origin;
    }
    return progress::met;
  }

  /// Moves what the exhausted search visited to the far side of `place`, in the same order.
  REGRAFT_NOINLINE void move_aside(vertex place) {
    auto& visits = sides_[way_].visits;
    if (visits.size() == 1) return;
    std::ranges::sort(std::span{visits}.subspan(1), {},
                      [&](const side::visit& each) { return rank(each.group); });
    if (way_ == forwards) {
      for (auto i = visits.size() - 1; i > 0; --i) order_.move_after(visits[i].group, place);
    } else {
      for (std::size_t i = 1; i < visits.size(); ++i) order_.move_before(visits[i].group, place);
    }
  }

  const digraph* graph_ = nullptr;
  bool is_loaded_ = false;
  std::vector<digraph::edge> unspliced_;  // The merges made before `load`.
  order_list order_;
  union_find sets_;
  std::array<side, 2> sides_;
  std::vector<mark> marks_;
  std::optional<long_paths> long_paths_;  // Waits for the first long search.
  std::uint32_t clock_ = 0;
  std::size_t steps_ = 0;
  bool are_adjacent_ = false;   // The two origins are, so there was no search.
  std::size_t way_ = forwards;  // Whose turn it is; after a search, the side that ended it.
};

}  // namespace regraft::detail
