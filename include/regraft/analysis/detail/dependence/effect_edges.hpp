// The edges that keep a sequence of ops in effect order, linear in number.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/dependence/effect_model.hpp>
#include <regraft/analysis/digraph.hpp>

namespace regraft::detail {

/// `conflicts(earlier, later)`: the last of the three tests of `effect_model`.
template <class Conflicts>
concept conflict_test = std::predicate<Conflicts&, digraph::vertex, digraph::vertex>;

/// Takes ops in order, and gives each an edge from the earlier ops that it must follow and does not follow
/// yet.
///
/// Resource classes that every op so far has treated alike share a *lane*. A lane keeps a *history* of recent
/// accesses for each object, and one for the ops that may touch any object. An op is compared only with the
/// histories that it overlaps, so ops on different objects are never compared. When a history grows too long,
/// a writer becomes a *barrier*: it follows every op of that history and replaces it, and later ops follow
/// the barrier without a test.
class effect_edges {
  using vertex = digraph::vertex;
  static constexpr vertex none = digraph::null_vertex();

 public:
  /// Such an op need not be added.
  static bool ignores(const op_effects& effects) {
    const footprint touched{effects};
    return (touched.reads | touched.writes) == 0;
  }

  /// Edges are appended to `edges`.
  void start(std::size_t vertex_count, std::vector<digraph::edge>& edges) {
    lanes_.resize(1);
    lanes_[0].classes = (footprint::running << 1U) - 1;
    lanes_[0].clear();
    marks_.assign(vertex_count, {});
    edges_ = &edges;
    may_repeat_ = false;
  }

  /// Says that `v`, the op to be added next, has an edge from `from` already.
  void note_edge(vertex from, vertex v) { marks_[from].linked_to = v; }

  template <conflict_test Conflicts>
  void add(vertex v, const op_effects& effects, const touched_objects& objects, Conflicts conflicts) {
    const footprint touched{effects};
    split(touched.reads);
    split(touched.writes);
    for (lane& each : lanes_) {
      const bool writes = (each.classes & touched.writes) != 0;
      if (!writes && (each.classes & touched.reads) == 0) continue;
      if (objects.is_everything() || each.holds_exits()) {
        add_unconfined(each, {v, writes}, conflicts);
      } else {
        add_confined(each, {v, writes}, objects, conflicts);
      }
    }
  }

  /// A short cut for an op that may do anything, after another such. False if `add` is needed.
  bool try_continue_chain(vertex v) {
    history& past = lanes_.front().unconfined;
    if (lanes_.size() != 1 || past.all.size() != 1 || past.writers.empty()) return false;
    const vertex last = std::exchange(past.all.front().at, v);
    if (marks_[last].linked_to != v) edges_->push_back({last, v});
    return true;
  }

  /// Whether an edge may have been added twice.
  [[nodiscard]] bool may_repeat() const { return may_repeat_; }

 private:
  struct access {
    vertex at;
    bool writes;
    bool is_barrier = false;
    vertex follower = none;  // A later op with a path from this one. Whatever follows that needs no edge.
  };

  struct history {
    std::vector<access> all;
    std::vector<std::uint32_t> writers;  // Indices into `all`.

    [[nodiscard]] bool is_full() const { return all.size() >= conflict_questions; }
    void clear() {
      all.clear();
      writers.clear();
    }
    void push(access next) {
      if (next.writes) writers.push_back(static_cast<std::uint32_t>(all.size()));
      all.push_back(next);
    }
  };

  struct lane {
    std::uint64_t classes = 0;
    history unconfined;
    history confined;  // Those of all objects together, for the unconfined ops to compare with.
    handle_map<std::uint32_t, std::hash<std::uint32_t>, history> by_object;

    /// Whether this lane tracks exits, which order ops even if their memory is disjoint.
    [[nodiscard]] bool holds_exits() const { return (classes & footprint::running) != 0; }
    void clear() {
      unconfined.clear();
      confined.clear();
      by_object.clear();
    }
  };

  /// The last op that an earlier one was found to have a path to, an edge to, and no conflict with.
  struct mark {
    vertex reaches = none;
    vertex linked_to = none;
    vertex denied_by = none;
  };

  void split(std::uint64_t classes) {
    for (std::size_t i = 0, count = lanes_.size(); i < count; ++i) {
      const auto inside = lanes_[i].classes & classes;
      if (inside == 0 || inside == lanes_[i].classes) continue;
      lanes_.push_back(lanes_[i]);
      lanes_.back().classes = inside;
      lanes_[i].classes &= ~inside;
    }
  }

  template <conflict_test Conflicts>
  void add_unconfined(lane& into, access now, Conflicts& conflicts) {
    now.is_barrier =
        now.writes && (into.holds_exits() || into.unconfined.is_full() || into.confined.is_full());
    if (!now.writes && into.confined.writers.size() > conflict_questions) join_writers(into.confined);
    follow(into.unconfined, now, conflicts);
    if (!into.confined.all.empty()) follow(into.confined, now, conflicts);
    if (now.is_barrier) into.clear();
    into.unconfined.push(now);
  }

  template <conflict_test Conflicts>
  void add_confined(lane& into, access now, const touched_objects& objects, Conflicts& conflicts) {
    if (follow_or_replace(into.unconfined, now, conflicts)) into.unconfined.push({now.at, true, true});
    for (const auto [object, writes] : objects.entries()) {
      history& past = into.by_object[object];
      const access part{now.at, now.writes && writes};
      past.push({part.at, part.writes, follow_or_replace(past, part, conflicts)});
    }
    into.confined.push(now);
  }

  /// True if the op has become the history's barrier, and emptied it.
  template <conflict_test Conflicts>
  bool follow_or_replace(history& past, access now, Conflicts& conflicts) {
    now.is_barrier = now.writes && past.is_full();
    follow(past, now, conflicts);
    if (now.is_barrier) past.clear();
    return now.is_barrier;
  }

  /// The latest first, since an edge from that often makes the others needless.
  template <conflict_test Conflicts>
  void follow(history& past, const access& now, Conflicts& conflicts) {
    const auto first_edge = static_cast<std::ptrdiff_t>(edges_->size());
    for (auto i = now.writes ? past.all.size() : past.writers.size(); i-- > 0;) {
      access& earlier = past.all[now.writes ? i : past.writers[i]];
      mark& known = marks_[earlier.at];
      const bool is_implied =
          known.reaches == now.at || (earlier.follower != none && marks_[earlier.follower].reaches == now.at);
      if (!is_implied && known.linked_to != now.at) {
        if (!now.is_barrier && !earlier.is_barrier &&
            (known.denied_by == now.at || !conflicts(earlier.at, now.at))) {
          known.denied_by = now.at;
          continue;
        }
        edges_->push_back({earlier.at, now.at});
      }
      known.reaches = now.at;
      if (now.writes || earlier.follower == none) earlier.follower = now.at;
    }
    std::reverse(edges_->begin() + first_edge, edges_->end());
  }

  /// Many readers after many writers would need an edge for each pair. So the last writer becomes a barrier,
  /// and the readers stay free of each other.
  void join_writers(history& past) {
    const auto last = past.all.begin() + past.writers.back();
    for (auto each = past.all.begin(); each != last; ++each) edges_->push_back({each->at, last->at});
    last->is_barrier = true;
    past.all.erase(past.all.begin(), last);
    past.writers.assign(1, 0);
    may_repeat_ = true;
  }

  std::vector<lane> lanes_;
  std::vector<mark> marks_;
  std::vector<digraph::edge>* edges_ = nullptr;
  bool may_repeat_ = false;
};

}  // namespace regraft::detail
