// One walk that lists the ops in loops, and the loops out of which ops can be hoisted.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <regraft/analysis/detail/jump_tree.hpp>
#include <regraft/analysis/positions.hpp>
#include <regraft/ir/detail/roomy_vector.hpp>
#include <regraft/ir/refusal.hpp>
#include <regraft/transform/detail/motion_queries.hpp>

namespace regraft::detail {

/// Treats the regions of structured loops and the loops of a control-flow graph alike. Blocks are walked in
/// the order of the block tree, which the walk grows.
///
/// A *target* is a loop that ops can be put before. The targets around a block form a path in a tree, which
/// ends at the nearest closed region.
template <navigable_ir Ir>
class loop_survey {
  using op = op_t<Ir>;
  using vertex = digraph::vertex;
  using node = typename block_tree<Ir>::node;

 public:
  /// Targets and nests are each numbered from 1.
  using id = std::uint32_t;
  static constexpr id none = 0;

  struct block_facts {
    id target = none;  ///< The innermost one around it.
    id nest = none;    ///< The innermost op around it whose captures are wanted.
    /// If a loop inside `target` is not itself a target, the depth of the block before that loop; else 0.
    std::uint32_t blocked_depth = 0;
    refusal_kind obstacle{};
  };

  /// An op comes after the ops inside it, and after the producers of its operands.
  struct entry {
    std::optional<op> self;  ///< Empty for the outputs of the block.
    node home;
    id nest;  ///< The op's own nest number.
  };

  loop_survey(Ir& ir, position_analysis<Ir>& positions)
      : ir_(ir), positions_(positions), tree_(positions.blocks()) {}

  /// Calls `deliver(entries)` at the end of each outermost loop, which may move those ops out of their loops.
  /// The block tree must be empty at the start. Returns the isolated regions outside loops, each of which
  /// needs a run of its own.
  template <std::invocable<std::span<const entry>> Deliver>
  std::vector<region_t<Ir>> run(region_t<Ir> scope, Deliver deliver) {
    blocks_.resize(1);
    targets_.clear();
    loops_.resize(1);
    open_region(scope, std::nullopt, none, none);
    std::ranges::reverse(tasks_);
    while (!tasks_.empty()) {
      const task now = tasks_.back();
      tasks_.pop_back();
      perform(now);
      if (open_loops_ != 0 || entries_.empty()) continue;
      deliver(std::span<const entry>{entries_});
      entries_.clear();
    }
    return std::exchange(isolated_, {});
  }

  [[nodiscard]] const block_facts& block_at(node v) const { return blocks_[v]; }
  /// The target's loop in the block tree.
  [[nodiscard]] node loop_of(id target) const { return loops_[target]; }
  [[nodiscard]] const jump_tree<>& targets() const { return targets_; }
  [[nodiscard]] id nest_count() const { return nest_count_; }

 private:
  enum class step : std::uint8_t { enter_block, resume_block, leave_op, open_loop, close_loop };

  struct task {
    step action;
    node block = none;
    std::optional<op> at = std::nullopt;
    id nest = none;
  };

  void perform(const task& now) {
    switch (now.action) {
      case step::enter_block:
        ir_traits<Ir>::prefetch_ops(ir_, tree_.block(now.block));
        return walk_ops(now.block, ir_.first_op(tree_.block(now.block)));
      case step::resume_block:
        return walk_ops(now.block, now.at);
      case step::leave_op:
        return entries_.push_back({now.at, now.block, now.nest});
      case step::open_loop:
        ++open_loops_;
        return;
      case step::close_loop:
        --open_loops_;
        return;
    }
  }

  [[nodiscard]] bool is_listed(node home) const {
    const block_facts& facts = blocks_[home];
    return facts.target != none || facts.nest != none || facts.blocked_depth != 0;
  }

  void walk_ops(node home, std::optional<op> next) {
    const bool listed = is_listed(home);
    while (next) {
      const op o = *next;
      next = ir_.next_op(o);
      if (regraft::has_regions(ir_, o)) {
        tasks_.push_back({step::resume_block, home, next});
        return open_op(o, home);
      }
      if (listed) entries_.push_back({o, home, none});
    }
    if (blocks_[home].nest != none) entries_.push_back({std::nullopt, home, none});
  }

  /// A region's loop spans its whole op, since the other regions may run between two of its trips.
  void open_op(op parent, node home) {
    id nest = none;
    if (is_listed(home)) {
      nest = ++nest_count_;
      tasks_.push_back({step::leave_op, home, parent, nest});
    }
    const auto mark = static_cast<std::ptrdiff_t>(tasks_.size());
    bool is_target = false;
    for (const region_t<Ir> region : ir_.regions(parent))
      is_target = open_region(region, parent, home, nest) || is_target;
    if (is_target) {
      ++open_loops_;
      tasks_.push_back({step::close_loop});
    }
    std::reverse(tasks_.begin() + mark, tasks_.end());
  }

  /// Appends the region's tasks in the order in which they are to run. True if the region is a target.
  bool open_region(region_t<Ir> region, std::optional<op> parent, node home, id nest) {
    const region_facts facts = ir_traits<Ir>::region_info(ir_, region);
    // No op moves in or out of an isolated region. Handling it separately keeps the tables small enough for
    // the cache.
    if (parent && facts.isolated && nest == none && tree_[home].loop == none) {
      isolated_.push_back(region);
      return false;
    }
    const node entry_node = motion_queries<Ir>::add_region(positions_, region, facts, parent, home);
    if (entry_node == none) return false;
    block_facts first = tree_[entry_node].is_open ? blocks_[home] : block_facts{};
    first.nest = nest;
    bool is_target = false;
    if (tree_[entry_node].is_open && is_loop(facts.runs)) {
      is_target = tree_[home].region.takes_ops && !is_pinned_in_a_row(*parent);
      enter_loop(first, entry_node, is_target, refusal_kind::region_takes_no_ops);
    }
    add_block(first);
    if (tree_[entry_node].flow != nullptr) add_other_blocks(*tree_[entry_node].flow, entry_node, facts);
    return is_target;
  }

  /// Whether no op may be inserted just before this one.
  bool is_pinned_in_a_row(op o) {
    const auto previous = ir_.previous_op(o);
    return ir_traits<Ir>::is_prologue(ir_, o) || (previous && ir_traits<Ir>::is_terminator(ir_, *previous));
  }

  void enter_loop(block_facts& facts, node loop, bool is_target, refusal_kind otherwise) {
    facts.blocked_depth = is_target ? 0 : tree_.depth(loop) - 1;
    facts.obstacle = otherwise;
    if (!is_target) return;
    loops_.push_back(loop);
    facts.target = targets_.add(facts.target);
  }

  /// For the next node of the block tree.
  void add_block(const block_facts& facts) {
    tasks_.push_back({step::enter_block, static_cast<node>(blocks_.size())});
    blocks_.push_back(facts);
  }

  void add_other_blocks(const region_flow<Ir>& flow, node entry_node, const region_facts& region) {
    const auto& [graph, dominators, loops] = flow;
    std::vector<vertex> open;  // Headers.
    for (const vertex v : loops.order().subspan(1)) {
      const vertex around = loops.is_header(v) ? loops.parent(v) : loops.loop_of(v);
      block_facts next =
          blocks_[entry_node + (around == digraph::null_vertex() ? 0 : loops.position(around))];
      if (loops.is_header(v) && region.ordered) {
        const vertex preheader = loops.preheader(v);
        const bool is_target =
            preheader != digraph::null_vertex() && region.takes_ops && only_branches(graph.block(preheader));
        enter_loop(next, entry_node + loops.position(v), is_target, refusal_kind::no_preheader);
        if (is_target) {
          open.push_back(v);
          tasks_.push_back({step::open_loop});
        }
      }
      add_block(next);
      for (; !open.empty() && loops.members(open.back()).back() == v; open.pop_back())
        tasks_.push_back({step::close_loop});
    }
    const block_facts unreachable{.nest = blocks_[entry_node].nest};
    while (blocks_.size() <= tree_.last()) add_block(unreachable);
  }

  /// Whether an op that is inserted before the block's terminators sees the same values and state as the next
  /// block does.
  bool only_branches(block_t<Ir> b) {
    for (auto o = regraft::block_end(ir_, b).before; o; o = ir_.next_op(*o)) {
      const bool plain = detail::is_empty(ir_.results(*o)) && !regraft::has_regions(ir_, *o);
      if (!plain || !is_skippable(ir_traits<Ir>::effects(ir_, *o))) return false;
    }
    return true;
  }

  Ir& ir_;
  position_analysis<Ir>& positions_;
  const block_tree<Ir>& tree_;
  roomy_vector<task> tasks_;
  roomy_vector<entry> entries_;
  roomy_vector<block_facts> blocks_{block_facts{}};  // By node.
  jump_tree<> targets_;
  roomy_vector<node> loops_{none};  // By target.
  std::vector<region_t<Ir>> isolated_;
  std::uint32_t open_loops_ = 0;
  id nest_count_ = 0;
};

}  // namespace regraft::detail
