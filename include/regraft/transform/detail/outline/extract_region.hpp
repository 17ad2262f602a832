// Moves the blocks of a region into a new function.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <range/v3/view/enumerate.hpp>
#include <range/v3/view/zip.hpp>

#include <regraft/analysis/dependences.hpp>
#include <regraft/transform/detail/outline/extract.hpp>

namespace regraft::detail {

/// If a region `has_work`, call `check`. If that refuses nothing, call `outline` before any other edit.
template <outlinable_ir Ir>
  requires navigable_ir<Ir>
class region_outliner {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using block = block_t<Ir>;
  using traits = ir_traits<Ir>;
  using verdict = std::optional<refusal_t<Ir>>;

 public:
  region_outliner(Ir& ir, bool clone_constants)
      : ir_(ir), ops_(ir, clone_constants), inputs_(ops_.shared_inputs()), rules_(inputs_.rules()) {}

  /// Reads the region's shape, and says whether there is anything to move.
  bool has_work(region_t<Ir> region, bool keep_op) {
    region_ = region;
    parent_op_ = ir_.parent_op(region);
    facts_ = traits::region_info(ir_, region);
    detail::assign(blocks_, traits::blocks(ir_, region));
    if (blocks_.empty()) return false;
    const bool plain = find_exits();
    if (plain && !keep_op && parent_acts_as_call()) {
      route_ = route::replace_parent;
      return true;
    }
    route_ = plain ? route::keep_parent : route::ops_only;
    return blocks_.size() > 1 ||
           regraft::block_start(ir_, blocks_[0]).before != regraft::block_end(ir_, blocks_[0]).before;
  }

  /// `is_outer_named`: the user has also named the region that the parent op stands in.
  verdict check(bool is_outer_named) {
    if (blocks_.size() > 1 && (!has_move_block<Ir> || route_ == route::ops_only))
      return refuse(refusal_kind::unsupported_region);
    if (auto refused = find_order()) return refused;
    if (route_ == route::ops_only) return check_ops();
    if (auto refused =
            route_ == route::replace_parent ? check_replacement(is_outer_named) : check_kept_exit())
      return refused;
    if (auto refused = check_contents()) return refused;
    const verdict refused = inputs_.finder().check_past_refused([&] {
      inputs_.scan_region(region_, route_ == route::keep_parent);
      return inputs_.choose(parent_op_, leading_);
    });
    if (refused) return refused;
    const block call_site = route_ == route::replace_parent ? ir_.parent_block(*parent_op_) : blocks_.front();
    const auto kind = rules_.why_too_wide(call_site, inputs_.passed().size(), outputs_.size());
    return kind ? refuse(*kind) : std::nullopt;
  }

  void remember_refused(op refused) { ops_.remember_refused(refused); }

  outlined_function_t<Ir> outline(std::string_view name) {
    const block old_entry = blocks_.front();
    for (const op o : sorted_) ir_.move(o, position_t<Ir>{ir_.parent_block(o), std::nullopt});
    if (route_ == route::ops_only) return ops_.outline(regraft::block_end(ir_, old_entry), name);

    const bool replaces = route_ == route::replace_parent;
    const op anchor = replaces ? *parent_op_ : *ir_.first_op(old_entry);
    const boundary_t<Ir> edge{anchor, inputs_.passed(), outputs_, name, replaces};
    const new_function_t<Ir> function = ir_.create_function(edge);
    const new_call_t<Ir> call = ir_.create_call(function.body, edge);
    const block entry = *regraft::entry_block(ir_, function.body);
    const auto parameters = inputs_.bind(entry);
    if (replaces) {
      detail::assign(values_, ir_.arguments(old_entry));
      for (const auto [argument, parameter] : ranges::views::zip(values_, parameters))
        regraft::replace_uses(ir_, argument, parameter);
    }
    move_body(entry, function.body);
    if (replaces) {
      replace_parent(call);
    } else {
      refill_entry(call);
    }
    return {function.body, call.ops.front()};
  }

  void finish(std::vector<refusal_t<Ir>>& refusals) { ops_.finish(refusals); }

 private:
  enum class route : std::uint8_t {
    replace_parent,  // The call takes the place of the region's op.
    keep_parent,     // The region is left with the call and one exit.
    ops_only,        // As before, but the terminators do more than yield, so only the other ops move.
  };

  /// A block that leaves the region, by a terminator or by its outputs.
  struct exit {
    block from;
    std::optional<op> yield;
  };

  verdict refuse(refusal_kind kind, std::optional<op> witness = {},
                 std::optional<std::size_t> index = {}) const {
    // Made in place: g++ 12 takes the copy of a temporary's empty optionals for a read of uninitialised
    // memory.
    verdict refused{std::in_place};
    refused->kind = kind;
    refused->op = parent_op_;
    if (witness) refused->witness = *witness;  // NOLINT(bugprone-optional-value-conversion)
    if (index) refused->index = *index;        // NOLINT(bugprone-optional-value-conversion)
    return refused;
  }

  void read_yielded(const exit& way_out, std::vector<value>& out) {
    if (way_out.yield) {
      detail::assign(out, ir_.operands(*way_out.yield));
    } else {
      detail::assign(out, traits::outputs(ir_, way_out.from));
    }
  }

  bool same_types(std::span<const value> a, std::span<const value> b) {
    return std::ranges::equal(a, b, [&](value x, value y) { return traits::same_type(ir_, x, y); });
  }

  /// False if the region starts or ends in a way that a function cannot.
  bool find_exits() {
    exits_.clear();
    for (const block b : blocks_) {
      const auto tail = regraft::block_end(ir_, b).before;
      if (!tail) {
        if (detail::is_empty(traits::successors(ir_, b))) exits_.push_back({b, std::nullopt});
      } else if (traits::is_yield(ir_, *ir_.last_op(b))) {
        const bool only_yields = tail == ir_.last_op(b) && !regraft::has_regions(ir_, *tail) &&
                                 detail::is_empty(ir_.results(*tail));
        if (!only_yields) return false;
        exits_.emplace_back() = {b, tail};
      } else if (blocks_.size() == 1) {
        return false;
      }
    }
    return regraft::block_start(ir_, blocks_[0]).before == ir_.first_op(blocks_[0]);
  }

  /// Whether the parent op does nothing but run the region once on its operands.
  bool parent_acts_as_call() {
    if (!parent_op_ || detail::count(ir_.regions(*parent_op_)) != 1 || regraft::is_pinned(ir_, *parent_op_))
      return false;
    if (facts_.runs != frequency::undescribed) {
      op_effects own = traits::effects(ir_, *parent_op_);
      // An op with several blocks may be marked `may_exit` only because they may loop for ever, and they will
      // do the same in the function.
      own.may_exit = own.may_exit && blocks_.size() == 1;
      if (facts_.runs != frequency::exactly_once || !is_effect_free(own) || own.convergent) return false;
    }
    detail::assign(leading_, ir_.operands(*parent_op_));
    detail::assign(values_, ir_.arguments(blocks_.front()));
    detail::assign(outputs_, ir_.results(*parent_op_));
    return same_types(leading_, values_) && std::ranges::all_of(exits_, [&](const exit& way_out) {
             read_yielded(way_out, values_);
             return same_types(outputs_, values_);
           });
  }

  /// A function's ops are ordered, so those of an unordered region must be sorted first.
  verdict find_order() {
    sorted_.clear();
    if (facts_.ordered) return std::nullopt;
    for (const block b : blocks_) {
      if (value_graphs_.build(b).is_sorted()) continue;
      const auto graph = regraft::dependences(ir_, b);
      const auto [order, cycle] = stable_order(graph);
      if (!cycle.empty()) return refuse(refusal_kind::cycle, graph.op(cycle.front()));
      for (digraph::vertex i = 0; i < graph.size(); ++i) {
        const bool is_fixed = i < graph.first_movable() || i >= graph.end_movable();
        if (is_fixed && order[i] != i) return refuse(refusal_kind::pinned, graph.op(i));
        sorted_.push_back(graph.op(order[i]));
      }
    }
    return std::nullopt;
  }

  verdict check_ops() {
    std::vector<op> members = sorted_.empty() ? regraft::to_vector<op>(ir_.ops(blocks_.front())) : sorted_;
    for (const op o : members) {
      if (regraft::is_pinned(ir_, o) && regraft::has_order_edges(ir_, o))
        return refuse(refusal_kind::explicit_order, o);
    }
    std::erase_if(members, [&](op o) { return regraft::is_pinned(ir_, o); });
    auto refused = ops_.check_body(members);
    if (refused) refused->op = parent_op_;
    return refused;
  }

  verdict check_replacement(bool is_outer_named) {
    if (const auto kind = rules_.why_not_insert(ir_.parent_block(*parent_op_), is_outer_named))
      return refuse(*kind);
    if (const auto kind = rules_.why_not_become_call(*parent_op_)) return refuse(*kind);
    for (const auto [i, operand] : ranges::views::enumerate(leading_)) {
      if (!passes(operand, crossing::in)) return refuse(refusal_kind::cannot_pass_in, {}, i);
    }
    for (const value result : outputs_) {
      for (const use_t<Ir> site : ir_.uses(result)) {
        if (!rules_.accepts_passed(site, crossing::out))
          return refuse(refusal_kind::cannot_pass_out, site.op, site.index);
      }
    }
    return std::nullopt;
  }

  /// The first exit's terminator stays and replaces them all, so they must be alike.
  verdict check_kept_exit() {
    if (const auto kind = rules_.why_not_insert(blocks_.front(), true)) return refuse(*kind);
    if (exits_.empty() || !ir_.first_op(blocks_.front())) return refuse(refusal_kind::unsupported_region);
    const auto kept = exits_.front().yield;
    leading_.clear();
    read_yielded(exits_.front(), outputs_);
    for (const exit& other : std::span{exits_}.subspan(1)) {
      read_yielded(other, values_);
      const bool alike =
          kept && other.yield ? traits::same_operation(ir_, *kept, *other.yield) : kept == other.yield;
      if (!alike || !same_types(outputs_, values_))
        return refuse(refusal_kind::signature_mismatch, other.yield);
    }
    for (std::size_t i = 0; kept && i < outputs_.size(); ++i) {
      if (!rules_.accepts_passed(use_t<Ir>::operand(*kept, i), crossing::out))
        return refuse(refusal_kind::cannot_pass_out, kept, i);
    }
    return std::nullopt;
  }

  verdict check_contents() {
    for (const block b : blocks_) {
      for (const op o : ir_.ops(b)) {
        if (!rules_.can_hold(o) && !(o == ir_.last_op(b) && traits::is_yield(ir_, o)))
          return refuse(refusal_kind::cannot_outline, o);
      }
    }
    for (const exit& way_out : exits_) {
      // A yield stays behind or becomes a return, so the other end of an edge would move without it.
      if (way_out.yield && regraft::has_order_edges(ir_, *way_out.yield))
        return refuse(refusal_kind::explicit_order, way_out.yield);
      read_yielded(way_out, values_);
      for (const auto [i, yielded] : ranges::views::enumerate(values_)) {
        if (!passes(yielded, crossing::out)) return refuse(refusal_kind::cannot_pass_out, way_out.yield, i);
      }
    }
    return std::nullopt;
  }

  bool passes(value v, crossing way) { return traits::is_ambient(ir_, v) || rules_.can_pass(v, way); }

  /// Leaves the old entry block with nothing but the exit that is kept, if one is.
  void move_body(block entry, region_t<Ir> body) {
    const block old_entry = blocks_.front();
    const bool yields = !exits_.empty() && exits_.front().from == old_entry && exits_.front().yield;
    if (const auto last = yields ? ir_.previous_op(*exits_.front().yield) : ir_.last_op(old_entry)) {
      detail::move_run(ir_, *ir_.first_op(old_entry), *last, {entry, std::nullopt});
    }
    if constexpr (has_move_block<Ir>) {
      for (const block b : std::span{blocks_}.subspan(1)) ir_.move_block(b, body);
    }
    for (const exit& way_out : exits_) {
      read_yielded(way_out, values_);
      const position_t<Ir> end{way_out.from == old_entry ? entry : way_out.from, std::nullopt};
      if (way_out.yield && way_out.from != old_entry) {
        if (route_ == route::keep_parent && &way_out == exits_.data()) {
          ir_.move(*way_out.yield, position_t<Ir>{old_entry, std::nullopt});
        } else {
          ir_.erase(*way_out.yield);
        }
      }
      detail::move_all<Ir>(ir_, ir_.set_returns(end.block, values_), end);
    }
  }

  void replace_parent(const new_call_t<Ir>& call) {
    detail::move_all<Ir>(ir_, call.ops, {ir_.parent_block(*parent_op_), parent_op_});
    for (const auto [old, result] : ranges::views::zip(outputs_, call.results))
      regraft::replace_uses(ir_, old, result);
    ir_.erase(*parent_op_);
  }

  void refill_entry(const new_call_t<Ir>& call) {
    const auto kept = exits_.front().yield;
    detail::move_all<Ir>(ir_, call.ops, {blocks_.front(), kept});
    for (const auto [i, result] : ranges::views::enumerate(call.results)) {
      regraft::set_use(ir_, kept ? use_t<Ir>::operand(*kept, i) : use_t<Ir>::output(blocks_.front(), i),
                       result);
    }
  }

  Ir& ir_;
  op_outliner<Ir> ops_;
  function_inputs<Ir>& inputs_;
  const boundary_rules<Ir>& rules_;
  dependence_builder<Ir> value_graphs_{ir_};

  region_t<Ir> region_{};
  std::optional<op> parent_op_;
  region_facts facts_;
  route route_{};
  std::vector<block> blocks_;
  std::vector<exit> exits_;
  std::vector<op> sorted_;      // The new order of each block that needs one.
  std::vector<value> leading_;  // The parent op's operands, if the call takes them over.
  std::vector<value> outputs_;
  std::vector<value> values_;
};

}  // namespace regraft::detail
