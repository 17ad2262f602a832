// One walk that lists the ops in loops, with the writes and exits around each.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <regraft/analysis/detail/jump_tree.hpp>
#include <regraft/analysis/detail/region_flow.hpp>
#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/refusal.hpp>

namespace regraft::detail {

/// Treats the regions of structured loops and the loops of a control-flow graph alike.
///
/// A block's depth is that in the dominator tree of the whole nest. So a value is ready before a loop if its
/// block is no deeper than the block before the loop. Blocks are walked after their dominators and loop by
/// loop, which makes the writes of a loop one stretch of a list.
template <navigable_ir Ir>
class loop_survey {
  using op = op_t<Ir>;
  using block = block_t<Ir>;
  using vertex = digraph::vertex;

 public:
  /// Blocks, loops, writes and nests are each numbered from 1.
  using id = std::uint32_t;
  static constexpr id none = 0;

  struct block_facts {
    block self{};
    std::uint32_t depth = 0;
    /// Unless an op exits, it is sure to run after each of its dominators of at least this depth.
    std::uint32_t sure_from = 0;
    id loop = none;  ///< The innermost one that its ops could be put before.
    id nest = none;  ///< The innermost op around it whose captures are wanted.
    /// The depth above a loop further in than `loop` that has no place before it; 0 if there is none.
    std::uint32_t blocked_depth = 0;
    refusal_kind obstacle{};
  };

  struct loop_facts {
    id home = none;                           ///< The block before it.
    std::optional<op> holder = std::nullopt;  ///< Empty if `home` is a preheader.
    id writes_before = none;
    id last_write = none;
    std::uint32_t exits_before = 0;
  };

  /// An op comes after the ops inside it, and after the producers of its operands.
  struct entry {
    std::optional<op> self;  ///< Empty for the outputs of the block.
    id home;
    std::uint32_t exits_before;
    id nest;         ///< The op's own.
    bool may_stall;  ///< Control may not come out of it.
  };

  explicit loop_survey(Ir& ir) : ir_(ir) {}

  /// Calls `deliver(entries)` at the end of each outermost loop. It may move those ops out of their loops.
  template <std::invocable<std::span<const entry>> Deliver>
  void run(region_t<Ir> scope, Deliver deliver) {
    open_region(scope, std::nullopt, none, none);
    std::reverse(tasks_.begin(), tasks_.end());
    while (!tasks_.empty()) {
      const task now = tasks_.back();
      tasks_.pop_back();
      perform(now);
      if (open_loops_ != 0 || entries_.empty()) continue;
      deliver(std::span<const entry>{entries_});
      entries_.clear();
    }
  }

  [[nodiscard]] const block_facts& block_at(id b) const { return blocks_[b]; }
  [[nodiscard]] const loop_facts& loop_at(id loop) const { return loops_[loop]; }
  [[nodiscard]] const jump_tree<>& loop_tree() const { return loop_tree_; }
  [[nodiscard]] id nest_count() const { return nest_count_; }

  /// 0 outside the scope.
  [[nodiscard]] std::uint32_t depth_of(block b) {
    if (recent_ == none || blocks_[recent_].self != b) {
      const auto index = numbers_.find(b);
      recent_ = index == no_index ? none : index + 1;
    }
    return blocks_[recent_].depth;
  }

  /// The last write up to `from` that touches one of the classes.
  [[nodiscard]] id last_write_to(resource_set classes, id from) const {
    return writes_.nearest(from, [classes](resource_set writes) { return (writes & classes) != 0; });
  }
  [[nodiscard]] op writer(id write) const { return writers_[write - 1]; }

 private:
  enum class step : std::uint8_t { enter_block, resume_block, leave_op, open_loop, close_loop, count_cycle };

  struct task {
    step action;
    id subject = none;  // A block, or a loop.
    std::optional<op> at = std::nullopt;
    std::uint32_t exits_before = 0;
    id nest = none;
  };

  void perform(const task& now) {
    switch (now.action) {
      case step::enter_block:
        return walk_ops(now.subject, ir_.first_op(blocks_[now.subject].self));
      case step::resume_block:
        return walk_ops(now.subject, now.at);
      case step::leave_op:
        entries_.push_back({now.at, now.subject, now.exits_before, now.nest, exits_ != now.exits_before});
        return;
      case step::open_loop:
        return open_loop(now.subject);
      case step::close_loop:
        loops_[now.subject].last_write = writes_.last();
        --open_loops_;
        return;
      case step::count_cycle:
        ++exits_;
        return;
    }
  }

  void open_loop(id loop) {
    loops_[loop].writes_before = writes_.last();
    loops_[loop].exits_before = exits_;
    ++open_loops_;
  }

  [[nodiscard]] bool is_listed(id home) const {
    const block_facts& facts = blocks_[home];
    return facts.loop != none || facts.nest != none || facts.blocked_depth != 0;
  }

  void walk_ops(id home, std::optional<op> next) {
    const bool listed = is_listed(home);
    while (next) {
      const op o = *next;
      next = ir_.next_op(o);
      if (regraft::has_regions(ir_, o)) {
        tasks_.push_back({step::resume_block, home, next});
        return open_holder(o, home);
      }
      if (listed) entries_.push_back({o, home, exits_, none, false});
      if (open_loops_ != 0) note_effects(o);
    }
    if (blocks_[home].nest != none) entries_.push_back({std::nullopt, home, exits_, none, false});
  }

  void note_effects(op o) {
    const op_effects own = ir_traits<Ir>::effects(ir_, o);
    if (interfere(own, {.may_trap = true})) ++exits_;
    if (own.writes == 0) return;
    writes_.add(writes_.last(), own.writes);
    writers_.push_back(o);
  }

  /// A region's loop spans its whole op, since the other regions may run between two of its trips.
  void open_holder(op holder, id home) {
    id nest = none;
    if (is_listed(home)) {
      nest = ++nest_count_;
      tasks_.push_back({step::leave_op, home, holder, exits_, nest});
    }
    const auto mark = static_cast<std::ptrdiff_t>(tasks_.size());
    own_loops_.clear();
    for (const region_t<Ir> region : ir_.regions(holder)) open_region(region, holder, home, nest);
    for (const id loop : own_loops_) {
      open_loop(loop);
      tasks_.push_back({step::close_loop, loop});
    }
    std::reverse(tasks_.begin() + mark, tasks_.end());
    if (open_loops_ != 0) note_effects(holder);
  }

  /// Appends the region's tasks in the order in which they are to run.
  void open_region(region_t<Ir> region, std::optional<op> holder, id home, id nest) {
    const auto entry_block = regraft::entry_block(ir_, region);
    if (!entry_block) return;
    const region_facts facts = ir_traits<Ir>::region_info(ir_, region);
    block_facts first = blocks_[home];
    first.self = *entry_block;
    first.nest = nest;
    ++first.depth;
    const bool runs = facts.runs == frequency::exactly_once || facts.runs == frequency::at_least_once;
    if (!runs || !holder || !detail::runs_first(ir_, *holder, facts)) first.sure_from = first.depth;
    if (!holder || !facts.ordered || facts.isolated ||
        !(is_loop(facts.runs) || runs_at_most_once(facts.runs))) {
      first.loop = none;
      first.blocked_depth = 0;
    } else if (is_loop(facts.runs)) {
      const bool open = takes_ops(home) && !is_pinned_in_a_row(*holder);
      if (enter_loop(first, home, holder, open, refusal_kind::region_takes_no_ops))
        own_loops_.push_back(first.loop);
    }
    const id entry_id = add_block(first, facts.takes_ops);
    if (detail::has_several_blocks(ir_, region)) add_other_blocks({ir_, region}, entry_id, facts);
  }

  /// No op may stand just before it.
  bool is_pinned_in_a_row(op holder) {
    const auto previous = ir_.previous_op(holder);
    return ir_traits<Ir>::is_prologue(ir_, holder) ||
           (previous && ir_traits<Ir>::is_terminator(ir_, *previous));
  }

  bool enter_loop(block_facts& facts, id home, std::optional<op> holder, bool open, refusal_kind otherwise) {
    facts.blocked_depth = open ? 0 : blocks_[home].depth;
    facts.obstacle = otherwise;
    if (!open) return false;
    loops_.push_back({home, holder});
    facts.loop = loop_tree_.add(facts.loop);
    return true;
  }

  [[nodiscard]] bool takes_ops(id b) const { return takes_ops_[b]; }

  id add_block(const block_facts& facts, bool open) {
    const auto made = static_cast<id>(blocks_.size());
    numbers_.insert(facts.self);
    blocks_.push_back(facts);
    takes_ops_.push_back(open);
    tasks_.push_back({step::enter_block, made});
    return made;
  }

  void add_other_blocks(const region_flow<Ir>& flow, id entry_id, const region_facts& region) {
    const auto& [graph, dominators, loops] = flow;
    const auto id_of = [&](vertex v) { return entry_id + flow.loops.position(v); };
    std::vector<vertex> open;  // Headers.
    bool cyclic = false;
    for (const vertex v : loops.order().subspan(1)) {
      const vertex around = loops.is_header(v) ? loops.parent(v) : loops.loop_of(v);
      const vertex dominator = dominators.immediate_dominator(v);
      const id above = id_of(dominator);
      block_facts next = blocks_[around == digraph::null_vertex() ? entry_id : id_of(around)];
      next.self = graph.block(v);
      next.depth = blocks_[above].depth + 1;
      next.sure_from = always_reaches(flow, dominator, v) ? blocks_[above].sure_from : next.depth;
      cyclic = cyclic || loops.is_header(v);
      if (loops.is_header(v) && region.ordered) {
        const bool usable =
            loops.preheader(v) == dominator && region.takes_ops && only_branches(graph.block(dominator));
        if (enter_loop(next, above, std::nullopt, usable, refusal_kind::no_preheader)) {
          open.push_back(v);
          tasks_.push_back({step::open_loop, next.loop});
        }
      }
      add_block(next, region.takes_ops);
      for (; !open.empty() && loops.members(open.back()).back() == v; open.pop_back()) {
        tasks_.push_back({step::close_loop, blocks_[id_of(open.back())].loop});
      }
    }
    // Nothing says that such a cycle ends, so what follows the region is not sure to run.
    if (cyclic) tasks_.push_back({step::count_cycle});
    const auto depth = blocks_[entry_id].depth + 1;
    for (vertex v = 0; v < graph.size(); ++v) {
      if (dominators.is_reachable(v)) continue;
      add_block({.self = graph.block(v), .depth = depth, .sure_from = depth, .nest = blocks_[entry_id].nest},
                false);
    }
  }

  /// Whether an op put before the block's terminators sees all that the next block does.
  bool only_branches(block b) {
    for (auto o = regraft::block_end(ir_, b).before; o; o = ir_.next_op(*o)) {
      const bool plain = detail::is_empty(ir_.results(*o)) && !regraft::has_regions(ir_, *o);
      if (!plain || !is_skippable(ir_traits<Ir>::effects(ir_, *o))) return false;
    }
    return true;
  }

  /// Whether every path from `from` comes to `to` without a cycle. False if they are far apart, which keeps
  /// the walk linear.
  static bool always_reaches(const region_flow<Ir>& flow, vertex from, vertex to) {
    constexpr vertex farthest = 64;
    const vertex first = flow.loops.position(from);
    const vertex last = flow.loops.position(to);
    if (last - first > farthest) return false;
    for (vertex at = first; at < last; ++at) {
      const auto successors = flow.graph.successors(flow.loops.order()[at]);
      const auto strays = [&](vertex v) {
        return flow.loops.position(v) <= at || flow.loops.position(v) > last;
      };
      if (successors.empty() || std::any_of(successors.begin(), successors.end(), strays)) return false;
    }
    return true;
  }

  Ir& ir_;
  std::vector<task> tasks_;
  std::vector<entry> entries_;
  std::vector<block_facts> blocks_{block_facts{}};
  std::vector<bool> takes_ops_{false};
  set_of<Ir, block> numbers_;
  std::vector<loop_facts> loops_{loop_facts{}};
  jump_tree<> loop_tree_;
  std::vector<id> own_loops_;  // Of the op being opened.
  jump_tree<resource_set> writes_;
  std::vector<op> writers_;
  std::uint32_t exits_ = 0;
  std::uint32_t open_loops_ = 0;
  id nest_count_ = 0;
  id recent_ = none;
};

}  // namespace regraft::detail
