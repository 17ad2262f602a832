// Moves a set of blocks with one entry into a new function.
//
// Each block outside that the set leads to is an exit. The function returns the number of the exit that was
// taken, if there are several; then the arguments of each exit; then each value that is used outside. Where a
// path does not define one of those, it returns a placeholder, which nothing reads.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <range/v3/view/enumerate.hpp>

#include <regraft/analysis/region_flow.hpp>
#include <regraft/ir/cfg.hpp>
#include <regraft/transform/detail/outline/function_inputs.hpp>
#include <regraft/transform/detail/redirect.hpp>
#include <regraft/transform/outline_report.hpp>

namespace regraft::detail {

/// Call `enter` for a region, and `check` for a set of its blocks. If that refuses nothing, call `outline`
/// before any other edit. Further sets of the region may follow, if they share no block with those that were
/// outlined.
template <block_outlinable_ir Ir>
  requires navigable_ir<Ir>
class block_outliner {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using block = block_t<Ir>;
  using traits = ir_traits<Ir>;
  using vertex = digraph::vertex;
  using verdict = std::optional<refusal_t<Ir>>;
  using values = std::span<const value>;

 public:
  block_outliner(Ir& ir, bool clone_constants)
      : ir_(ir), inputs_(ir, clone_constants), rules_(inputs_.rules()) {}

  /// `flow` describes the region before the first edit, and must outlive all the edits.
  void enter(region_t<Ir> region, const region_flow<Ir>& flow) {
    region_ = region;
    flow_ = &flow;
    later_sources_.clear();
  }

  /// Whether the block's own ops allow it to be a member. What is inside them is left to `check`.
  bool can_be_member(block b) { return traits::can_move_block(ir_, b) && !first_fixed_op(b); }

  /// The first vertex is the entry. A refusal names the first op of that block.
  verdict check(std::span<const vertex> set) {
    members_.clear();
    for (const vertex v : set) members_.insert(flow_->graph.block(v));
    unit_ = ir_.first_op(members_[0]);
    if (members_.size() != set.size()) return refuse(refusal_kind::listed_twice);
    if (!unit_ || set.front() == 0) return refuse(refusal_kind::unsupported_region);
    if (!ir_.can_add_blocks(region_)) return refuse(refusal_kind::cannot_branch);
    if (const auto kind = rules_.why_not_insert(members_[0])) return refuse(*kind);
    if (auto refused = find_entries(set)) return refused;
    if (auto refused = find_exits(set)) return refused;
    if (auto refused = find_inputs()) return refused;
    if (auto refused = find_outputs(set)) return refused;
    std::size_t results = (exits_.size() > 1 ? 1 : 0) + live_outs_.size();
    for (const exit& each : exits_) results += each.arguments.size();
    const auto kind = rules_.why_too_wide(members_[0], inputs_.passed().size(), results);
    return kind ? refuse(*kind) : std::nullopt;
  }

  outlined_function_t<Ir> outline(std::string_view name) {
    if constexpr (supplies::markers_to_drop<Ir>) note_markers();
    leave_terminators();
    const std::vector<numbered_use<Ir>> outer_uses = uses_outside();
    const block entry = members_[0];
    const block home = detail::intercept(ir_, sources_.keys(), entry, entry);
    cut_dead_entries();
    make_return_blocks();

    std::vector<value> passed = regraft::to_vector<value>(ir_.arguments(home));
    const std::size_t entry_arguments = passed.size();
    passed.insert(passed.end(), inputs_.passed().begin() + static_cast<std::ptrdiff_t>(entry_arguments),
                  inputs_.passed().end());
    const std::vector<value> examples = result_examples();
    const boundary_t<Ir> edge{*unit_, passed, examples, name};
    const new_function_t<Ir> function = ir_.create_function(edge);
    const new_call_t<Ir> call = ir_.create_call(function.body, edge);
    detail::move_all<Ir>(ir_, call.ops, {home, std::nullopt});
    const values outer_values = values{call.results}.last(live_outs_.size());
    for (const auto& [site, number] : outer_uses) regraft::set_use(ir_, site, outer_values[number]);

    const block start = *regraft::entry_block(ir_, function.body);
    const values parameters = inputs_.bind(start);
    move_members(function.body);
    add_returns(start, examples);
    ir_.add_jump(start, entry, parameters.first(entry_arguments));
    continue_after(home, call.results);
    return {function.body, call.ops.front()};
  }

  /// Once, after the last `outline`.
  void finish(std::vector<refusal_t<Ir>>& refusals) {
    for (refusal_t<Ir>& refused : refusals) {
      while (refused.op && markers_.contains(*refused.op)) refused.op = ir_.next_op(*refused.op);
      if (refused.witness && markers_.contains(*refused.witness)) refused.witness.reset();
    }
    for (const op marker : markers_.keys()) ir_.erase(marker);
    inputs_.erase_unused_constants(refusals);
  }

 private:
  struct exit {
    /// For an exit by which a member leaves the region, this is empty until `leave_terminators` has run.
    std::optional<block> target{};
    std::vector<value> arguments{};
    std::vector<block> sources{};
    /// The nearest member that dominates the exit.
    vertex last_sure = 0;
    block returning{};
    value selector{};
  };

  struct live_out {
    value defined;
    vertex home;
  };

  verdict refuse(refusal_kind kind, std::optional<op> witness = {},
                 std::optional<std::size_t> index = {}) const {
    return refusal_t<Ir>{kind, unit_, witness, index};
  }

  /// Whether the block ends in a way that means the same in any function, and goes nowhere: `unreachable`.
  bool is_dead_end(block b) {
    const auto last = regraft::block_end(ir_, b).before;
    return last && last == ir_.last_op(b) && !traits::is_yield(ir_, *last) && can_go(*last) &&
           traits::is_cold(ir_, *last);
  }

  bool leaves_region(block b) { return detail::is_empty(traits::successors(ir_, b)); }

  bool can_go(op o) {
    return traits::can_move_with_block(ir_, o) || (rules_.can_hold(o) && !rules_.is_frame_bound(o));
  }

  /// The terminators of a block that leaves the region do not count, since they can stay behind.
  std::optional<op> first_fixed_op(block b) {
    const bool keeps_terminators = leaves_region(b);
    for (const op o : ir_.ops(b)) {
      if (keeps_terminators && ir_traits<Ir>::is_terminator(ir_, o)) break;
      if (!can_go(o)) return o;
    }
    return std::nullopt;
  }

  /// Visits the block's present predecessors. Those in a set that was outlined earlier have been replaced by
  /// the blocks that follow its call.
  template <std::invocable<block, bool> Visit>
  void for_each_source(vertex v, Visit visit) {
    for (const vertex from : flow_->graph.predecessors(v)) {
      const block source = flow_->graph.block(from);
      if (ir_.parent_region(source) == region_) visit(source, flow_->dominators.is_reachable(from));
    }
    if (const auto* later = later_sources_.find(flow_->graph.block(v))) {
      for (const block source : *later) visit(source, true);
    }
  }

  verdict find_entries(std::span<const vertex> set) {
    sources_.clear();
    dead_entries_.clear();
    verdict found;
    for (const vertex v : set) {
      const block member = flow_->graph.block(v);
      if (!flow_->dominators.dominates(set.front(), v))
        return refuse(refusal_kind::side_entry, ir_.first_op(member));
      for_each_source(v, [&](block source, bool is_reachable) {
        if (found || members_.contains(source)) return;
        if (v != set.front() && is_reachable) found = refuse(refusal_kind::side_entry, ir_.last_op(source));
        if (!ir_.can_retarget(source, member))
          found = refuse(refusal_kind::cannot_branch, ir_.last_op(source));
        (v == set.front() ? sources_ : dead_entries_[member]).insert(source);
      });
      if (found) return found;
      if (!traits::can_move_block(ir_, member))
        return refuse(refusal_kind::cannot_outline, ir_.first_op(member));
      if (const auto fixed = first_fixed_op(member))
        return refuse(
            rules_.is_frame_bound(*fixed) ? refusal_kind::frame_bound : refusal_kind::cannot_outline, fixed);
    }
    return std::nullopt;
  }

  verdict find_exits(std::span<const vertex> set) {
    exits_.clear();
    exit_numbers_.clear();
    leaving_.clear();
    std::optional<vertex> dead_end;
    for (const vertex v : set) {
      const block member = flow_->graph.block(v);
      if (leaves_region(member) && is_dead_end(member)) {
        dead_end = v;
      } else if (leaves_region(member)) {
        add_exit_from_region(v);
      }
      for (const block next : regraft::to_vector<block>(traits::successors(ir_, member))) {
        if (members_.contains(next)) continue;
        if (!ir_.can_retarget(member, next)) return refuse(refusal_kind::cannot_branch, ir_.last_op(member));
        add_exit(v, next);
      }
    }
    // The block that holds the call needs a terminator too.
    if (exits_.empty() && dead_end) add_exit_from_region(*dead_end);
    for (const block member : leaving_.keys()) {
      for (auto o = regraft::block_end(ir_, member).before; o; o = ir_.next_op(*o)) {
        if (regraft::has_regions(ir_, *o)) return refuse(refusal_kind::unsupported_region, o);
        if (regraft::has_order_edges(ir_, *o)) return refuse(refusal_kind::explicit_order, o);
      }
    }
    return std::nullopt;
  }

  void add_exit_from_region(vertex v) {
    leaving_.insert(flow_->graph.block(v));
    exits_.push_back({.sources = {flow_->graph.block(v)}, .last_sure = v});
  }

  void add_exit(vertex from, block target) {
    if (!exit_numbers_.contains(target)) {
      exit_numbers_[target] = exits_.size();
      exits_.push_back({.target = target,
                        .arguments = regraft::to_vector<value>(ir_.arguments(target)),
                        .last_sure = from});
    }
    exit& way = exits_[exit_numbers_[target]];
    way.last_sure = flow_->dominators.nearest_common_dominator(way.last_sure, from);
    const block source = flow_->graph.block(from);
    if (way.sources.empty() || !(way.sources.back() == source)) way.sources.push_back(source);
  }

  /// A branch may pass a value that also crosses the boundary directly.
  bool can_pass_argument(value argument, crossing way) {
    return rules_.can_pass(argument, way) &&
           (!supplies::can_pass_twice<Ir> || traits::can_pass_twice(ir_, argument));
  }

  verdict find_inputs() {
    const std::vector<value> arguments = regraft::to_vector<value>(ir_.arguments(members_[0]));
    for (const auto [index, argument] : ranges::views::enumerate(arguments)) {
      if (!can_pass_argument(argument, crossing::in)) return refuse(refusal_kind::cannot_pass_in, {}, index);
    }
    inputs_.scan_blocks(members_.keys(), leaving_);
    auto refused = inputs_.choose(std::nullopt, arguments);
    if (refused) refused->op = unit_;
    return refused;
  }

  bool is_outside(const use_t<Ir>& site) {
    if (!inputs_.finder().is_inside(site)) return true;
    return !leaving_.empty() && leaving_.contains(regraft::block_of_use(ir_, site)) &&
           (!site.op || traits::is_terminator(ir_, *site.op));
  }

  verdict find_outputs(std::span<const vertex> set) {
    for (const exit& way : exits_) {
      for (const auto [index, argument] : ranges::views::enumerate(way.arguments)) {
        if (!can_pass_argument(argument, crossing::out) ||
            (exits_.size() > 1 && !traits::can_add_placeholder(ir_, argument)))
          return refuse(refusal_kind::cannot_pass_out, ir_.last_op(way.sources.front()));
      }
    }
    live_outs_.clear();
    for (const vertex v : set) {
      const block member = flow_->graph.block(v);
      for (const value argument : ir_.arguments(member)) {
        if (auto refused = note_if_used_outside({argument, v})) return refused;
      }
      const bool keeps_terminators = leaving_.contains(member);
      for (const op o : ir_.ops(member)) {
        if (keeps_terminators && ir_traits<Ir>::is_terminator(ir_, o)) break;
        for (const value result : ir_.results(o)) {
          if (auto refused = note_if_used_outside({result, v})) return refused;
        }
      }
    }
    return std::nullopt;
  }

  verdict note_if_used_outside(const live_out& candidate) {
    if (traits::is_ambient(ir_, candidate.defined)) return std::nullopt;
    bool is_used = false;
    bool is_used_by_live_code = false;
    for (const use_t<Ir> site : ir_.uses(candidate.defined)) {
      if (!is_outside(site)) continue;
      if (!rules_.accepts_passed(site, crossing::out))
        return refuse(refusal_kind::cannot_pass_out, site.op, site.index);
      is_used = true;
      const vertex user = flow_->graph.vertex_of(regraft::block_of_use(ir_, site));
      is_used_by_live_code =
          is_used_by_live_code || (user != no_index && flow_->dominators.is_reachable(user));
    }
    if (!is_used) return std::nullopt;
    const auto producer = ir_.defining_op(candidate.defined);
    // A terminator's result exists on only some of its edges, so dominance does not tell at which exits.
    const bool is_unclear =
        producer && traits::is_terminator(ir_, *producer) && (exits_.size() > 1 || !is_used_by_live_code);
    const bool reaches_all =
        std::ranges::all_of(exits_, [&](const exit& way) { return reaches(candidate, way); });
    if (is_unclear || !rules_.can_pass(candidate.defined, crossing::out) ||
        (!reaches_all && !traits::can_add_placeholder(ir_, candidate.defined)))
      return refuse(refusal_kind::cannot_pass_out, producer);
    live_outs_.push_back(candidate);
    return std::nullopt;
  }

  [[nodiscard]] bool reaches(const live_out& each, const exit& way) const {
    return flow_->dominators.dominates(each.home, way.last_sure);
  }

  void note_markers() {
    std::vector<op> found;
    for (const block member : members_.keys()) {
      for (const op o : ir_.ops(member)) {
        if (markers_.contains(o)) continue;
        found.clear();
        traits::markers_to_drop(ir_, o, found);
        for (const op marker : found) markers_.insert(marker);
      }
    }
  }

  /// A return cannot move to another function, so it gets a block of its own, which is one more exit.
  void leave_terminators() {
    for (exit& way : exits_) {
      if (way.target) continue;
      way.target = ir_.split_block(regraft::block_end(ir_, way.sources.front()), values{});
      ir_.add_jump(way.sources.front(), *way.target, values{});
      exit_numbers_[*way.target] = static_cast<std::size_t>(&way - exits_.data());
    }
  }

  std::vector<numbered_use<Ir>> uses_outside() {
    std::vector<numbered_use<Ir>> found;
    for (std::uint32_t number = 0; number < live_outs_.size(); ++number) {
      for (const use_t<Ir> site : ir_.uses(live_outs_[number].defined)) {
        if (!inputs_.finder().is_inside(site)) found.push_back({site, number});
      }
    }
    return found;
  }

  /// An unreachable block may branch into the middle of the set. Such an edge is redirected to an endless
  /// loop.
  void cut_dead_entries() {
    for (const block member : dead_entries_.keys().keys()) {
      const auto sources = dead_entries_[member].keys();
      const block nowhere = detail::intercept(ir_, sources, member, sources.back());
      detail::forward_to(ir_, nowhere, nowhere);
    }
  }

  void make_return_blocks() {
    set_of<Ir, block> sources;
    for (const auto [number, way] : ranges::views::enumerate(exits_)) {
      way.returning = ir_.create_block(way.sources.back(), values{way.arguments});
      if (exits_.size() > 1) way.selector = ir_.add_selector(way.returning, number);
      for (const block source : way.sources) sources.insert(source);
    }
    for (const block source : sources.keys()) {
      detail::redirect(ir_, source, [&](block target) {
        return members_.contains(target) ? target : exits_[exit_numbers_[target]].returning;
      });
    }
  }

  /// A value for each result, from the first path that has one.
  std::vector<value> result_examples() {
    std::vector<value> examples;
    if (exits_.size() > 1) examples.push_back(exits_.front().selector);
    for (const exit& way : exits_) {
      for (const value argument : ir_.arguments(way.returning)) examples.push_back(argument);
    }
    for (const live_out& each : live_outs_) examples.push_back(each.defined);
    return examples;
  }

  void move_members(region_t<Ir> body) {
    std::vector<block> moved{members_.keys().begin(), members_.keys().end()};
    for (const exit& way : exits_) moved.push_back(way.returning);
    if constexpr (supplies::move_blocks<Ir>) {
      ir_.move_blocks(std::span<const block>{moved}, body);
    } else {
      for (const block b : moved) ir_.move_block(b, body);
    }
  }

  /// The placeholders go into the function's `start`, once for all exits.
  void add_returns(block start, values examples) {
    std::vector<std::optional<value>> placeholders(examples.size());
    std::vector<value> returned;
    const auto add = [&](bool is_defined) {
      const std::size_t index = returned.size();
      if constexpr (supplies::add_placeholder<Ir>) {
        if (!is_defined && !placeholders[index])
          placeholders[index] = ir_.add_placeholder(start, examples[index]);
      }
      returned.push_back(is_defined ? examples[index] : *placeholders[index]);
    };
    for (const exit& taken : exits_) {
      returned.clear();
      if (exits_.size() > 1) returned.push_back(taken.selector);
      for (const exit& way : exits_) {
        for (std::size_t i = 0; i < way.arguments.size(); ++i) add(&way == &taken);
      }
      for (const live_out& each : live_outs_) add(reaches(each, taken));
      detail::move_all<Ir>(ir_, ir_.set_returns(taken.returning, returned), {taken.returning, std::nullopt});
    }
  }

  /// Ends the call's block with a branch to the exit that was taken.
  void continue_after(block home, values results) {
    const auto jump = [&](block from, const exit& way, values arguments) {
      ir_.add_jump(from, *way.target, arguments);
      later_sources_[*way.target].push_back(from);
    };
    if (exits_.size() == 1) return jump(home, exits_.front(), results.first(exits_.front().arguments.size()));
    if (exits_.empty()) {
      const block never = ir_.create_block(home, values{});
      ir_.add_jump(home, never, values{});
      return ir_.add_jump(never, never, values{});
    }
    std::vector<block> targets;
    std::size_t next = 1;
    for (const exit& way : exits_) {
      if (way.arguments.empty()) {
        targets.push_back(*way.target);
        later_sources_[*way.target].push_back(home);
      } else {
        jump(targets.emplace_back(ir_.create_block(home, values{})), way,
             results.subspan(next, way.arguments.size()));
        next += way.arguments.size();
      }
    }
    ir_.add_dispatch(home, results.front(), std::span<const block>{targets});
  }

  Ir& ir_;
  function_inputs<Ir> inputs_;
  const boundary_rules<Ir>& rules_;
  region_t<Ir> region_{};
  const region_flow<Ir>* flow_ = nullptr;
  map_of<Ir, block, std::vector<block>> later_sources_;
  set_of<Ir, op> markers_;  // They go last, since a refusal may name one.

  // The state of the current set.
  set_of<Ir, block> members_;
  std::optional<op> unit_;
  set_of<Ir, block> sources_;                          // Outside, and leading to the entry.
  map_of<Ir, block, set_of<Ir, block>> dead_entries_;  // Unreachable, and leading to another member.
  set_of<Ir, block> leaving_;                          // The members whose terminators stay behind.
  std::vector<exit> exits_;
  map_of<Ir, block, std::size_t> exit_numbers_;
  std::vector<live_out> live_outs_;
};

}  // namespace regraft::detail
