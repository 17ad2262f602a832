// The writes and exits of a nest as one list, in which each block, op and loop is a contiguous range.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <regraft/analysis/detail/dependence/effect_model.hpp>
#include <regraft/analysis/detail/jump_tree.hpp>
#include <regraft/analysis/positions.hpp>
#include <regraft/ir/detail/roomy_vector.hpp>

namespace regraft::detail {

/// Writes are numbered from 1, so a number is also the point just after that write.
struct write_span {
  std::uint32_t from = 0;
  std::uint32_t to = 0;

  [[nodiscard]] bool empty() const { return from >= to; }
};

/// An op's own write comes before those inside it, and blocks are in the order of `block_tree`. An exit is a
/// write to `footprint::running`, and so is a cycle of blocks, since nothing says that it ends.
///
/// No transform moves a write out of its block. So the list stays right while other ops move or go, or while
/// copies of them are made.
template <navigable_ir Ir>
class write_list {
  using op = op_t<Ir>;
  using block = block_t<Ir>;
  using described_op = typename effect_model<Ir>::described_op;

 public:
  /// The state of the question "what may change what this op reads?"
  struct search {
    described_op reader;
    bool reads_first = false;  ///< The read is to be put off until after the writes.
    bool wants_earliest = false;
    int questions_left = conflict_questions;

    [[nodiscard]] bool gave_up() const { return questions_left < 0; }
  };

  struct block_writes {
    write_span all;
    std::uint32_t after_prologue = 0;
    std::uint32_t listing = 0;  ///< Which call of `add_` listed it.
  };

  write_list(Ir& ir, position_analysis<Ir>& positions, effect_model<Ir>& effects)
      : ir_(ir), positions_(positions), effects_(effects) {}

  [[nodiscard]] bool contains(block b) const { return blocks_.contains(b); }

  // What is added again gets a new stretch, so a caller adds outer things first.

  void add_region(region_t<Ir> region) {
    push_region(region);
    run();
  }
  void add_op(op o) {
    open(o, std::nullopt);
    run();
  }
  /// The blocks of one loop, in their order.
  void add_loop(const region_flow<Ir>& flow, digraph::vertex header) {
    for (const digraph::vertex v : flow.loops.members(header)) tasks_.push_back({.b = flow.graph.block(v)});
    run();
  }

  [[nodiscard]] block_writes of_block(block b) const { return *blocks_.find(b); }

  /// The entry block of the innermost listed region around `b` whose op only holds code to run later. The
  /// writes of such a region are in no enclosing span.
  [[nodiscard]] std::optional<block> held_entry(block b) const {
    const block* entry = held_entries_.find(b);
    return entry != nullptr ? std::optional{*entry} : std::nullopt;
  }

  /// With all inside it. An op that writes nothing has an empty span, at its place in the list.
  write_span of_op(op o) {
    const block home = ir_.parent_block(o);
    const block_writes around = of_block(home);
    if (around.all.empty()) return around.all;
    if (const op_writes* known = find(o, home, around.listing)) return known->all;
    const std::uint32_t at = point_before(o, home, around);
    return {at, at};
  }

  /// The same for a listed op with regions whose own block need not be listed.
  [[nodiscard]] write_span of_regions(op o) const {
    const op_writes* known = ops_.find(o);
    return known != nullptr ? known->all : write_span{};
  }

  [[nodiscard]] write_span of_loop(const region_flow<Ir>& flow, digraph::vertex header) const {
    const digraph::vertex last = flow.loops.members(header).back();
    return {of_block(flow.graph.block(header)).all.from, of_block(flow.graph.block(last)).all.to};
  }

  /// The end of the op's own write, which is where its first region starts.
  std::uint32_t after_own_write(op o) {
    const write_span all = of_op(o);
    return !all.empty() && writes_[all.from].self == o ? all.from + 1 : all.from;
  }

  [[nodiscard]] resource_set classes_in(write_span span) const {
    return span.empty() ? 0 : static_cast<resource_set>(classes_.sum(span.to, span.from));
  }
  [[nodiscard]] bool has_exit(write_span span) const { return last_in(span, footprint::running) != 0; }

  /// A write in the span that may change what is read. Once the search gives up, any of the right class will
  /// do.
  std::optional<op> find_clobber(search& state, write_span span) {
    std::optional<op> found;
    while (const std::uint32_t at = last_in(span, state.reader.effects.reads)) {
      const op writer = *writes_[at - 1].self;
      if (--state.questions_left < 0) return writer;
      if (state.reads_first ? effects_.may_share_state(state.reader, described(at))
                            : effects_.may_read_from(state.reader, described(at)))
        found = writer;
      if (found && !state.wants_earliest) break;
      span.to = at - 1;
    }
    return found;
  }

  /// The first write in the span to one of the classes.
  [[nodiscard]] std::optional<op> first_of_class(write_span span, resource_set classes) const {
    const std::uint32_t last = last_in(span, classes);
    if (last == 0) return std::nullopt;
    return writes_[classes_.farthest(last, span.from, touching{classes}) - 1].self;
  }

  void clear() {
    classes_.clear();
    writes_.clear();
    described_.clear();
    blocks_.clear();
    ops_.clear();
    held_entries_.clear();
  }

 private:
  /// A search back from an op leaves a note at one in so many of those that it passes.
  static constexpr std::size_t note_interval = 16;

  struct write {
    std::optional<op> self;  // Empty for a cycle.
    std::uint32_t description = no_index;
  };

  struct op_writes {
    block home{};  // If the op has left it, or that was listed again, the entry is stale.
    std::uint32_t listing = 0;
    write_span all;
  };

  enum class step : std::uint8_t { enter_block, resume_block, leave_op, add_cycle };
  struct task {
    step action = step::enter_block;
    block b{};
    std::optional<op> o = std::nullopt;
    std::uint32_t from = 0;
  };

  struct touching {
    std::uint64_t classes;
    bool operator()(std::uint64_t written) const { return (written & classes) != 0; }
  };

  [[nodiscard]] std::uint32_t now() const { return classes_.last(); }

  /// 0 if there is none.
  [[nodiscard]] std::uint32_t last_in(write_span span, std::uint64_t classes) const {
    const std::uint32_t at = span.empty() ? 0 : classes_.nearest(span.to, touching{classes});
    return at > span.from ? at : 0;
  }

  const described_op& described(std::uint32_t at) {
    write& each = writes_[at - 1];
    if (each.description == no_index) {
      each.description = static_cast<std::uint32_t>(described_.size());
      described_.push_back(effects_.describe(*each.self, effects_.effects(*each.self)));
    }
    return described_[each.description];
  }

  const op_writes* find(op o, block home, std::uint32_t listing) const {
    const op_writes* known = ops_.find(o);
    return known != nullptr && known->home == home && known->listing == listing ? known : nullptr;
  }

  std::uint32_t point_before(op o, block home, const block_writes& around) {
    std::uint32_t point = around.all.from;
    std::size_t distance = 0;
    passed_.clear();
    for (auto at = ir_.previous_op(o); at; at = ir_.previous_op(*at)) {
      if (const op_writes* known = find(*at, home, around.listing)) {
        point = known->all.to;
        break;
      }
      if (++distance % note_interval == 0) passed_.push_back(*at);
    }
    for (const op each : passed_) ops_[each] = {home, around.listing, {point, point}};
    return point;
  }

  void append(std::optional<op> o, std::uint64_t classes) {
    classes_.add(now(), classes);
    writes_.push_back({o});
  }

  /// In the order in which they are to run.
  void push_region(region_t<Ir> region) {
    if (!regraft::has_several_blocks(ir_, region)) {
      if (const auto entry = regraft::entry_block(ir_, region)) tasks_.push_back({.b = *entry});
      return;
    }
    const auto& [graph, dominators, loops] = positions_.flow(region);
    bool has_cycle = false;
    for (const digraph::vertex v : loops.order()) {
      tasks_.push_back({.b = graph.block(v)});
      has_cycle = has_cycle || loops.is_header(v);
    }
    if (has_cycle) tasks_.push_back({.action = step::add_cycle});
    for (digraph::vertex v = 0; v < graph.size(); ++v) {
      if (!dominators.is_reachable(v)) tasks_.push_back({.b = graph.block(v)});
    }
  }

  /// Lists the op's own write. True if it has regions: those are then scheduled, with `later` after them.
  bool open(op o, const std::optional<task>& later) {
    const std::uint32_t from = now();
    const op_effects own = ir_traits<Ir>::effects_but_traps(ir_, o);
    if (const auto classes = footprint{own}.writes; classes != 0) append(o, classes);
    if (!own.includes_regions || !regraft::has_regions(ir_, o)) {
      for (const region_t<Ir> region : ir_.regions(o)) held_code_.push_back(region);
      close(o, from);
      return false;
    }
    for (const region_t<Ir> region : ir_.regions(o)) push_region(region);
    tasks_.push_back({.action = step::leave_op, .o = o, .from = from});
    if (later) tasks_.push_back(*later);
    return true;
  }

  void close(op o, std::uint32_t from) {
    if (from != now()) ops_[o] = {ir_.parent_block(o), listing_, {from, now()}};
  }

  void run() {
    run_tasks();
    while (!held_code_.empty()) {
      open_held_entry_ = regraft::entry_block(ir_, held_code_.back());
      push_region(held_code_.back());
      held_code_.pop_back();
      run_tasks();
    }
    open_held_entry_.reset();
    ++listing_;
  }

  /// Tasks are pushed in their order, and turned round before the next is taken.
  void run_tasks() {
    for (std::size_t kept = 0; !tasks_.empty();) {
      std::reverse(tasks_.begin() + static_cast<std::ptrdiff_t>(kept), tasks_.end());
      const task next = tasks_.back();
      tasks_.pop_back();
      kept = tasks_.size();
      switch (next.action) {
        case step::enter_block:
          walk_ops(next.b, ir_.first_op(next.b), now());
          break;
        case step::resume_block:
          walk_ops(next.b, next.o, next.from);
          break;
        case step::leave_op:
          close(*next.o, next.from);
          break;
        case step::add_cycle:
          append(std::nullopt, footprint::running);
          break;
      }
    }
  }

  void walk_ops(block b, std::optional<op> next, std::uint32_t from) {
    while (next) {
      const op o = *next;
      next = ir_.next_op(o);
      if (open(o, task{step::resume_block, b, next, from})) return;
    }
    block_writes made{{from, now()}, from, listing_};
    for (auto o = ir_.first_op(b); from != now() && o && ir_traits<Ir>::is_prologue(ir_, *o);
         o = ir_.next_op(*o)) {
      if (const op_writes* known = find(*o, b, listing_)) made.after_prologue = known->all.to;
    }
    blocks_[b] = made;
    if (open_held_entry_) held_entries_[b] = *open_held_entry_;
  }

  Ir& ir_;
  position_analysis<Ir>& positions_;
  effect_model<Ir>& effects_;
  jump_tree<std::uint64_t> classes_;  // A single path, for its searches.
  roomy_vector<write> writes_;
  std::vector<described_op> described_;
  map_of<Ir, block, block_writes> blocks_;
  map_of<Ir, op, op_writes> ops_;  // Those that write, and the notes of `point_before`.
  roomy_vector<task> tasks_;
  std::vector<region_t<Ir>> held_code_;   // Regions that do not run with their op, and so are listed apart.
  std::optional<block> open_held_entry_;  // Of the one being listed.
  map_of<Ir, block, block> held_entries_;
  std::vector<op> passed_;
  std::uint32_t listing_ = 0;
};

}  // namespace regraft::detail
