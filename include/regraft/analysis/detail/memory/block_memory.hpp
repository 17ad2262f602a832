// The buffers of one block and the ops that keep each alive, for any order of those ops.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <regraft/analysis/arena_plan.hpp>
#include <regraft/analysis/digraph.hpp>

namespace regraft::detail {

/// Sizes come from the input, so their sums may not fit.
constexpr std::size_t saturating_add(std::size_t a, std::size_t b) {
  return std::min(a, std::numeric_limits<std::size_t>::max() - b) + b;
}

/// Ops and buffers are each numbered from 0. While an op runs, its operands, its results and its *scratch*
/// are all alive. The scratch is what the code in its regions needs.
class block_memory {
 public:
  using vertex = digraph::vertex;
  static constexpr vertex none = digraph::null_vertex();

  struct buffer {
    vertex producer = none;  // None for an argument of the block.
    std::size_t size = 0;
    bool stays = false;  // It is alive at the block's end.
    bool is_first_result = false;
  };

  /// The first and last position at which a buffer is alive. One that `inherits` the memory of another starts
  /// where that one ends.
  struct lifespan {
    vertex first = 0;
    vertex last = 0;
    vertex inherits = none;
  };

  block_memory() = default;
  explicit block_memory(std::size_t op_count) : ops_(op_count) {}

  /// Arguments come first, and then results in the order of their ops. `users` is distinct.
  void add(const buffer& made, std::span<const vertex> users) {
    const vertex number = buffer_count();
    buffers_.push_back(made);
    for (const vertex user : users) edges_.push_back({number, user});
    if (made.producer == none) return;
    op_entry& producer = ops_[made.producer];
    if (producer.first_buffer == producer.end_buffer) producer.first_buffer = number;
    producer.end_buffer = number + 1;
    producer.made = saturating_add(producer.made, made.size);
    if (made.stays || !users.empty()) producer.kept = saturating_add(producer.kept, made.size);
  }

  /// The first result of `user` may take over the memory of `donor`, if that is then used no more.
  void allow_reuse(vertex donor, vertex user) { donations_.push_back({donor, user}); }

  /// After the last `add`.
  void finish() {
    const std::size_t count = std::max(op_count(), buffer_count());
    uses_ = digraph{count, edges_};
    edges_ = {};
    std::erase_if(donations_, [&](digraph::edge each) {
      const op_entry& user = ops_[each.to];
      return user.first_buffer == user.end_buffer || !buffers_[user.first_buffer].is_first_result ||
             buffers_[each.from].stays || buffers_[each.from].size != buffers_[user.first_buffer].size;
    });
    if (!donations_.empty()) donors_ = digraph{count, donations_};
  }

  void set_scratch(vertex op, std::size_t bytes) { ops_[op].scratch = bytes; }

  [[nodiscard]] vertex op_count() const { return static_cast<vertex>(ops_.size()); }
  [[nodiscard]] vertex buffer_count() const { return static_cast<vertex>(buffers_.size()); }
  [[nodiscard]] const buffer& operator[](vertex number) const { return buffers_[number]; }
  [[nodiscard]] std::span<const vertex> inputs(vertex op) const { return uses_.predecessors(op); }
  [[nodiscard]] std::span<const vertex> users(vertex number) const { return uses_.successors(number); }
  /// The inputs whose memory the op's first buffer may take over.
  [[nodiscard]] std::span<const vertex> donors(vertex op) const {
    return donations_.empty() ? std::span<const vertex>{} : donors_.predecessors(op);
  }
  /// The op makes the buffers [`first_buffer`, `end_buffer`).
  [[nodiscard]] vertex first_buffer(vertex op) const { return ops_[op].first_buffer; }
  [[nodiscard]] vertex end_buffer(vertex op) const { return ops_[op].end_buffer; }
  [[nodiscard]] std::size_t scratch(vertex op) const { return ops_[op].scratch; }
  /// Its results and its scratch.
  [[nodiscard]] std::size_t made(vertex op) const { return saturating_add(ops_[op].made, ops_[op].scratch); }
  /// What is left of the op's results once it has run.
  [[nodiscard]] std::size_t kept(vertex op) const { return ops_[op].kept; }

  [[nodiscard]] std::size_t peak(std::span<const vertex> order) const {
    std::vector<std::uint32_t> served(buffer_count());
    const auto is_spent = [&](vertex number) { return served[number] == users(number).size(); };
    std::size_t alive = 0;
    for (vertex number = 0; number < buffer_count() && buffers_[number].producer == none; ++number) {
      if (buffers_[number].stays || !is_spent(number)) alive = saturating_add(alive, buffers_[number].size);
    }
    std::size_t most = alive;
    for (const vertex op : order) {
      std::size_t freed = 0;
      for (const vertex input : inputs(op)) {
        ++served[input];
        if (is_spent(input) && !buffers_[input].stays) freed = saturating_add(freed, buffers_[input].size);
      }
      const std::size_t reused =
          std::ranges::any_of(donors(op), is_spent) ? buffers_[first_buffer(op)].size : 0;
      most = std::max(most, saturating_add(alive, made(op) - reused));
      alive = saturating_add(alive - std::min(alive, freed), kept(op));
    }
    return most;
  }

  /// By buffer. One that stays has `op_count` as its last place.
  [[nodiscard]] std::vector<lifespan> lifespans(std::span<const vertex> order) const {
    std::vector<lifespan> spans(buffer_count());
    for (vertex place = 0; place < order.size(); ++place) {
      for (vertex number = first_buffer(order[place]); number < end_buffer(order[place]); ++number) {
        spans[number].first = place;
        spans[number].last = std::max(spans[number].last, place);
      }
      for (const vertex input : inputs(order[place])) spans[input].last = place;
    }
    for (vertex number = 0; number < buffer_count(); ++number) {
      if (buffers_[number].stays) spans[number].last = op_count();
    }
    for (vertex place = 0; place < order.size(); ++place) {
      const auto offered = donors(order[place]);
      const auto spent = std::ranges::find(offered, place, [&](vertex donor) { return spans[donor].last; });
      if (spent != offered.end()) spans[first_buffer(order[place])].inherits = *spent;
    }
    return spans;
  }

  /// What an arena must hold under this order. Buffers that hand their memory on are one interval.
  [[nodiscard]] std::vector<buffer_interval> intervals(std::span<const vertex> order) const {
    const std::vector<lifespan> spans = lifespans(order);
    std::vector<buffer_interval> all;
    std::vector<std::size_t> interval_of(buffer_count());
    const auto add_interval = [&](vertex number) {
      const auto [first, last, inherits] = spans[number];
      interval_of[number] = inherits == none ? all.size() : interval_of[inherits];
      if (inherits == none) all.push_back({first, first, buffers_[number].size});
      all[interval_of[number]].end = last + std::uint64_t{1};
    };
    for (vertex number = 0; number < buffer_count() && buffers_[number].producer == none; ++number)
      add_interval(number);
    for (vertex place = 0; place < order.size(); ++place) {
      const vertex op = order[place];
      for (vertex number = first_buffer(op); number < end_buffer(op); ++number) add_interval(number);
      if (scratch(op) != 0) all.push_back({place, place + std::uint64_t{1}, scratch(op)});
    }
    return all;
  }

 private:
  struct op_entry {
    std::size_t made = 0;
    std::size_t kept = 0;
    std::size_t scratch = 0;
    vertex first_buffer = 0;
    vertex end_buffer = 0;
  };

  std::vector<op_entry> ops_;
  std::vector<buffer> buffers_;
  // In these, each edge runs from a buffer's number to an op's.
  std::vector<digraph::edge> edges_;
  std::vector<digraph::edge> donations_;
  digraph uses_;
  digraph donors_;
};

}  // namespace regraft::detail
