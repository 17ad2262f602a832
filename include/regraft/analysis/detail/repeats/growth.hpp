// Grows all copies of a family in step, along the edges of the dependence graph.
#pragma once

#include <algorithm>
#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/repeats/repeat_graph.hpp>
#include <regraft/analysis/detail/repeats/seeds.hpp>

namespace regraft::detail {

/// A column is added when every copy has a free neighbour of one label, wired to its members in the same way.
/// The result need not be convex: `family_trimmer` sees to that.
///
/// Producers come first, the nearest of them first. So where layers follow each other, an op goes to the
/// first seed that needs it, and not to a later one that a residual connection leads to.
class family_grower {
  using vertex = digraph::vertex;

 public:
  family_grower(const repeat_graph& graph, step_budget& budget)
      : graph_(graph),
        budget_(budget),
        index_(graph),
        user_hashes_(detail::user_hashes(graph, 4)),
        stamps_(graph.ops.size()) {}

  /// Adds to the table all that its copies have in common.
  const family_table& grow(family_table seed) {
    table_ = std::move(seed);
    index_.assign(table_);
    offers_ = {};
    offered_.clear();
    ambiguous_.clear();
    for (std::uint32_t c = 0; c < table_.columns(); ++c) offer({c, side::before});
    for (std::uint32_t next = 0; !budget_.is_spent();) {
      if (!offers_.empty()) {
        take_offer();
      } else if (next < table_.columns()) {
        offer({next++, side::after});
      } else if (!ambiguous_.empty()) {
        guess();
      } else {
        break;
      }
    }
    return table_;
  }

  /// The most copies of the grown table that could go on without the others. Empty if no two could.
  std::vector<std::uint32_t> copies_that_could_go_on() {
    std::vector<std::uint32_t> best;
    for (std::uint32_t c = 0; c < table_.columns(); ++c) {
      for (const side way : {side::before, side::after}) {
        for_each_match({c, way}, lookahead::none, [&](std::size_t /*count*/) {
          if (matched_copies_.size() > best.size() && matched_copies_.size() < table_.copies)
            best = matched_copies_;
        });
      }
    }
    if (best.size() < 2) best.clear();
    return best;
  }

 private:
  static constexpr std::size_t many_edges = 32;

  enum class side : std::uint8_t { before, after };

  /// What two neighbours must share beside their keys: all that follows them for a few steps, or one user.
  enum class lookahead : std::uint8_t { all_users, one_user, none };

  /// The ops that those of one column wait for, or that wait for them.
  struct neighbourhood {
    std::uint32_t column;
    side way;
  };

  struct neighbour {
    std::uint64_t key;
    std::uint32_t copy;
    std::uint32_t depth;  // Of two that look alike, the deeper is the likelier to need a path from outside.
    vertex self;
    friend std::strong_ordering operator<=>(const neighbour&, const neighbour&) = default;
  };

  /// A rank, and where the offer's ops start in `offered_`.
  using ranked_offer = std::pair<std::uint32_t, std::size_t>;

  /// Equal for two ops of one label that would be wired to their copies alike.
  std::uint64_t key_of(vertex v, std::uint32_t copy) {
    std::uint64_t key = summand_hash(graph_.ops[v].label);
    for (const repeat_graph::slot& used : graph_.slots_of(v)) {
      const std::uint32_t from = index_.column_in(copy, graph_.producer(used));
      key = mix_hash(mix_hash(key, from), from == no_index ? 0 : graph_.result_index(used));
    }
    budget_.spend(1 + graph_.ops[v].slot_count + graph_.dependences.successors(v).size());
    for (const vertex user : graph_.dependences.successors(v)) {
      std::uint64_t place = std::uint64_t{index_.column_in(copy, user)} << 32U;
      if (place >> 32U == no_index) continue;
      for (const repeat_graph::slot& used : graph_.slots_of(user)) {
        if (graph_.producer(used) == v) key += summand_hash(summand_hash(place) + graph_.result_index(used));
        ++place;
      }
      budget_.spend(graph_.ops[user].slot_count);
    }
    return key;
  }

  void list(neighbour found, lookahead ahead) {
    if (ahead == lookahead::all_users) found.key += user_hashes_[found.self];
    if (ahead != lookahead::one_user) return neighbours_.push_back(found);
    for (const vertex user : graph_.dependences.successors(found.self)) {
      if (index_.contains(user) || graph_.ops[user].label == no_index) continue;
      std::uint64_t key = mix_hash(found.key, key_of(user, found.copy));
      for (const repeat_graph::slot& used : graph_.slots_of(user))
        key = mix_hash(key, graph_.producer(used) == found.self ? 1 : 0);
      neighbours_.push_back({key, found.copy, found.depth, found.self});
    }
  }

  /// The key of an op that many copies share is costly to compute, so such an op is listed only for the first
  /// copy.
  void list_neighbours(const neighbourhood& where, lookahead ahead) {
    neighbours_.clear();
    ++stamp_;
    for (std::uint32_t copy = 0; copy < table_.copies; ++copy) {
      const vertex member = table_.at(where.column, copy);
      const std::span<const vertex> beside = where.way == side::before
                                                 ? graph_.dependences.predecessors(member)
                                                 : graph_.dependences.successors(member);
      budget_.spend(1 + beside.size());
      for (const vertex v : beside) {
        if (index_.contains(v) || graph_.ops[v].label == no_index || budget_.is_spent()) continue;
        const bool is_busy = graph_.ops[v].slot_count + graph_.dependences.successors(v).size() > many_edges;
        if (is_busy && std::exchange(stamps_[v], stamp_) == stamp_) continue;
        list({key_of(v, copy), copy, graph_.ops[v].depth, v}, ahead);
      }
    }
    std::ranges::sort(neighbours_, std::less{});
  }

  /// Calls `visit` with the number of neighbours of each key. The first of them in each copy, unless an
  /// earlier copy has it, is then in `matched_`, and that copy in `matched_copies_`.
  template <std::invocable<std::size_t> Visit>
  void for_each_match(const neighbourhood& where, lookahead ahead, Visit visit) {
    list_neighbours(where, ahead);
    for (std::size_t first = 0, end = 0; first < neighbours_.size(); first = end) {
      matched_.clear();
      matched_copies_.clear();
      ++stamp_;
      for (; end < neighbours_.size() && neighbours_[end].key == neighbours_[first].key; ++end) {
        if (end != first && neighbours_[end].copy == matched_copies_.back()) continue;
        if (std::exchange(stamps_[neighbours_[end].self], stamp_) == stamp_) continue;
        matched_.push_back(neighbours_[end].self);
        matched_copies_.push_back(neighbours_[end].copy);
      }
      visit(end - first);
    }
  }

  void offer(const neighbourhood& where) {
    bool is_ambiguous = false;
    for_each_match(where, lookahead::none, [&](std::size_t count) {
      if (matched_.size() < table_.copies) return;
      is_ambiguous = is_ambiguous || count > table_.copies;
      if (count == table_.copies) offer_matched(where.way);
    });
    if (is_ambiguous) ambiguous_.push_back(where);
  }

  void offer_matched(side way) {
    const std::uint32_t height = graph_.ops[matched_.front()].height;
    offers_.emplace(way == side::before ? height : ~height, offered_.size());
    offered_.insert(offered_.end(), matched_.begin(), matched_.end());
  }

  /// Other columns have come since the offer, so it is checked again.
  void take_offer() {
    const std::span<const vertex> ops{offered_.data() + offers_.top().second, table_.copies};
    offers_.pop();
    std::uint64_t wanted = 0;
    for (std::uint32_t copy = 0; copy < table_.copies; ++copy) {
      if (index_.contains(ops[copy])) return;
      const std::uint64_t key = key_of(ops[copy], copy);
      if (std::exchange(wanted, key) != key && copy > 0) return;
    }
    table_.cells.insert(table_.cells.end(), ops.begin(), ops.end());
    index_.add_column(table_, table_.columns() - 1);
    offer({table_.columns() - 1, side::before});
  }

  /// Pairs up one set of neighbours that look alike, as the three projections of attention do: by what
  /// follows them, or else by depth. This is the last resort, since by then most have been reached from their
  /// users.
  void guess() {
    const neighbourhood where = ambiguous_.back();
    for (const lookahead ahead : {lookahead::all_users, lookahead::one_user, lookahead::none}) {
      for_each_match(where, ahead, [&](std::size_t /*count*/) {
        if (offers_.empty() && matched_.size() == table_.copies) offer_matched(where.way);
      });
      if (!offers_.empty()) return;
    }
    ambiguous_.pop_back();
  }

  const repeat_graph& graph_;
  step_budget& budget_;
  family_table table_;
  table_index index_;
  std::vector<std::uint64_t> user_hashes_;
  std::priority_queue<ranked_offer, std::vector<ranked_offer>, std::greater<>> offers_;
  std::vector<vertex> offered_;
  std::vector<neighbourhood> ambiguous_;
  std::vector<neighbour> neighbours_;
  std::vector<std::uint64_t> stamps_;  // By op: the last list or match that had it.
  std::uint64_t stamp_ = 0;
  std::vector<vertex> matched_;
  std::vector<std::uint32_t> matched_copies_;
};

}  // namespace regraft::detail
