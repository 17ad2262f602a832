// Which results are alive at each step of an order of a block's ops, and the memory that they take.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include <range/v3/range/conversion.hpp>
#include <range/v3/view/indices.hpp>

#include <regraft/analysis/digraph.hpp>
#include <regraft/analysis/op_order.hpp>
#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/view.hpp>
#include <regraft/ir/walk.hpp>

namespace regraft {

/// `size_of(value)`, in any one unit.
template <class SizeOf, class Ir>
concept value_measure = std::is_invocable_r_v<std::size_t, SizeOf&, value_t<Ir>>;

namespace detail {

/// Sizes come from the input, so their sums may not fit.
constexpr std::size_t saturating_add(std::size_t a, std::size_t b) {
  return std::min(a, std::numeric_limits<std::size_t>::max() - b) + b;
}

/// The results of one block's ops, and the ops that keep each alive.
class lifetimes {
 public:
  using vertex = digraph::vertex;

  explicit lifetimes(std::size_t op_count) : made_(op_count), unused_(op_count) {}

  /// `users` is sorted and distinct. A value that `escapes` lives to the end.
  void add(vertex producer, std::size_t size, std::span<const vertex> users, bool escapes) {
    made_[producer] = saturating_add(made_[producer], size);
    if (escapes) return;
    if (users.empty()) {
      unused_[producer] = saturating_add(unused_[producer], size);
      return;
    }
    const auto value = static_cast<vertex>(made_.size() + sizes_.size());
    for (const vertex user : users) edges_.push_back({value, user});
    sizes_.push_back(size);
  }

  /// After the last `add`.
  void finish() { uses_ = digraph{made_.size() + sizes_.size(), edges_}; }

  /// Ops are the vertices below `op_count`, and values that die in the block are the rest.
  [[nodiscard]] vertex op_count() const { return static_cast<vertex>(made_.size()); }
  [[nodiscard]] vertex vertex_count() const { return uses_.size(); }
  [[nodiscard]] std::span<const vertex> inputs(vertex op) const { return uses_.predecessors(op); }
  [[nodiscard]] std::span<const vertex> users(vertex value) const { return uses_.successors(value); }
  [[nodiscard]] std::size_t size(vertex value) const { return sizes_[value - op_count()]; }
  [[nodiscard]] std::size_t made(vertex op) const { return made_[op]; }
  /// What is left of the op's results once it has run.
  [[nodiscard]] std::size_t kept(vertex op) const { return made_[op] - unused_[op]; }

  /// While an op runs, its operands and its results are both alive.
  [[nodiscard]] std::size_t peak(std::span<const vertex> order) const {
    std::vector<std::uint32_t> served(vertex_count());
    std::size_t alive = 0;
    std::size_t most = 0;
    for (const vertex op : order) {
      most = std::max(most, saturating_add(alive, made(op)));
      alive = saturating_add(alive, kept(op));
      for (const vertex value : inputs(op)) {
        if (++served[value] == users(value).size()) alive -= std::min(alive, size(value));
      }
    }
    return most;
  }

 private:
  std::vector<std::size_t> made_;
  std::vector<std::size_t> unused_;
  std::vector<std::size_t> sizes_;
  std::vector<digraph::edge> edges_;
  digraph uses_;
};

/// Orders the ops of a nest in one walk, so that a use at any depth finds the op of a block that it is in.
///
/// The numbers serve for a block until its own ops are reordered, whatever happens inside them.
template <navigable_ir Ir>
class use_locator {
  using op = op_t<Ir>;
  using block = block_t<Ir>;
  using vertex = digraph::vertex;

 public:
  explicit use_locator(Ir& ir) : ir_(ir) {}

  bool enter_op(op o) {
    order_.add(o);
    return true;
  }
  void leave_block(block b) { ends_[b] = order_.size(); }

  /// The block has been walked, and `ops` are its ops.
  template <value_measure<Ir> SizeOf>
  lifetimes values_of(block b, std::span<const op> ops, SizeOf& size_of) {
    starts_.clear();
    for (const op o : ops) starts_.push_back(order_.find(o, starts_.empty() ? no_index : starts_.back() + 2));
    starts_.push_back(*ends_.find(b));
    lifetimes values{ops.size()};
    for (vertex producer = 0; producer < ops.size(); ++producer) {
      for (const value_t<Ir> result : ir_.results(ops[producer])) {
        const std::size_t size = size_of(result);
        if (size == 0) continue;
        const bool escapes = !find_users(result, starts_[producer]);
        values.add(producer, size, users_, escapes);
      }
    }
    values.finish();
    return values;
  }

 private:
  /// How far past a producer the search for a user starts.
  static constexpr std::uint32_t nearby = 16;

  /// False if the value is used at the block's end, or outside it.
  bool find_users(value_t<Ir> value, std::uint32_t defined_at) {
    users_.clear();
    for (const use_t<Ir> site : ir_.uses(value)) {
      const std::optional<op> user = site.op ? site.op : ir_.parent_op(ir_.parent_region(site.block));
      const std::uint32_t number = user ? order_.find(*user, defined_at + nearby) : no_index;
      if (number < starts_.front() || number >= starts_.back()) return false;
      const auto after = std::ranges::upper_bound(starts_, number);
      users_.push_back(static_cast<vertex>(after - starts_.begin() - 1));
    }
    std::ranges::sort(users_);
    users_.erase(std::ranges::unique(users_).begin(), users_.end());
    return true;
  }

  Ir& ir_;
  op_order<Ir> order_;
  map_of<Ir, block, std::uint32_t> ends_;  // The number after the last op under each.
  std::vector<std::uint32_t> starts_;
  std::vector<vertex> users_;
};

/// The block has been walked.
template <navigable_ir Ir, value_measure<Ir> SizeOf>
std::size_t present_peak(Ir& ir, use_locator<Ir>& locator, block_t<Ir> block, SizeOf& size_of) {
  const auto ops = regraft::to_vector<op_t<Ir>>(ir.ops(block));
  const auto order =
      ranges::to<std::vector>(ranges::views::indices(static_cast<digraph::vertex>(ops.size())));
  return locator.values_of(block, ops, size_of).peak(order);
}

/// `peak_memory` of every block of the program, in linear time at any depth.
template <navigable_ir Ir, value_measure<Ir> SizeOf>
map_of<Ir, block_t<Ir>, std::size_t> peak_of_each_block(Ir& ir, const SizeOf& size_of) {
  use_locator<Ir> locator{ir};
  walker<Ir>{ir}.walk_scope(whole_program, locator);
  map_of<Ir, block_t<Ir>, std::size_t> peaks;
  regraft::walk_regions(ir, whole_program, [&](region_t<Ir> region) {
    for (const block_t<Ir> block : ir_traits<Ir>::blocks(ir, region))
      peaks[block] = detail::present_peak(ir, locator, block, size_of);
  });
  return peaks;
}

}  // namespace detail

/// The most that the results of the block's ops take at one time, in their present order.
///
/// A result lives from its op to the last op that uses it at any depth, and to the end if the block outputs
/// it or another block uses it. Arguments, and values made inside the ops' regions, do not count.
template <readable_ir Ir, value_measure<Ir> SizeOf>
std::size_t peak_memory(Ir& ir, block_t<Ir> block, SizeOf size_of) {
  using view_type = view_t<Ir>;
  scoped_view<Ir> view{ir};
  detail::use_locator<view_type> locator{*view};
  walker<view_type>{*view}.walk_block(block, locator);
  return detail::present_peak(*view, locator, block, size_of);
}

}  // namespace regraft
