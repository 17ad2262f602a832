// Moves the blocks of a region into a new function.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <range/v3/algorithm/all_of.hpp>
#include <range/v3/algorithm/equal.hpp>

#include <regraft/analysis/dependences.hpp>
#include <regraft/transform/detail/outline/extract.hpp>

namespace regraft::detail {

/// `check` a region that `has_work`; if that refuses nothing, `outline` it before any other edit.
template <outlinable_ir Ir>
  requires navigable_ir<Ir>
class region_outliner {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using block = block_t<Ir>;
  using traits = ir_traits<Ir>;
  using verdict = std::optional<refusal_t<Ir>>;

 public:
  explicit region_outliner(Ir& ir) : ir_(ir), ops_(ir), inputs_(ops_.shared_inputs()), dependences_(ir) {}

  /// Reads the region's shape, and says whether there is anything to move.
  bool has_work(region_t<Ir> region, bool keep_op) {
    region_ = region;
    holder_ = ir_.parent_op(region);
    facts_ = traits::region_info(ir_, region);
    detail::assign(blocks_, traits::blocks(ir_, region));
    if (blocks_.empty()) return false;
    const bool plain = find_exits();
    if (plain && !keep_op && holder_is_a_call()) {
      route_ = route::replace_holder;
      return true;
    }
    route_ = plain ? route::keep_holder : route::ops_only;
    return blocks_.size() > 1 ||
           regraft::block_start(ir_, blocks_[0]).before != regraft::block_end(ir_, blocks_[0]).before;
  }

  /// `vouched`: the caller also named the region that the holder stands in.
  verdict check(bool clone_constants, bool vouched) {
    if (blocks_.size() > 1 && (!has_move_block<Ir> || route_ == route::ops_only))
      return refuse(refusal_kind::unsupported_region);
    if (auto refused = find_order()) return refused;
    if (route_ == route::ops_only) return check_ops(clone_constants);
    if (auto refused = route_ == route::replace_holder ? check_holder(vouched) : check_kept_exit())
      return refused;
    if (auto refused = check_contents()) return refused;
    const verdict refused = inputs_.finder().check_past_refused([&] {
      inputs_.scan_region(region_, route_ == route::keep_holder);
      return inputs_.choose(holder_, clone_constants, leading_);
    });
    if (refused) return refused;
    const block call_site = route_ == route::replace_holder ? ir_.parent_block(*holder_) : blocks_.front();
    const auto kind = detail::check_call_size(ir_, call_site, inputs_.passed().size(), outputs_.size());
    return kind ? refuse(*kind) : std::nullopt;
  }

  void remember_refused(op holder) { ops_.remember_refused(holder); }

  outlined_function_t<Ir> outline(std::string_view name) {
    const block old_entry = blocks_.front();
    for (const op o : sorted_) ir_.move(o, position_t<Ir>{ir_.parent_block(o), std::nullopt});
    if (route_ == route::ops_only) return ops_.outline(regraft::block_end(ir_, old_entry), name);

    const bool replaces = route_ == route::replace_holder;
    const op anchor = replaces ? *holder_ : *ir_.first_op(old_entry);
    const boundary_t<Ir> edge{anchor, inputs_.passed(), outputs_, name, replaces};
    const new_function_t<Ir> function = ir_.create_function(edge);
    const new_call_t<Ir> call = ir_.create_call(function.body, edge);
    const block entry = *regraft::entry_block(ir_, function.body);
    const auto parameters = inputs_.bind(entry);
    if (replaces) {
      detail::assign(values_, ir_.arguments(old_entry));
      for (std::size_t i = 0; i < values_.size(); ++i) regraft::replace_uses(ir_, values_[i], parameters[i]);
    }
    move_body(entry, function.body);
    if (replaces) {
      replace_holder(call);
    } else {
      refill_entry(call);
    }
    return {function.body, call.ops.front()};
  }

  void finish(std::vector<refusal_t<Ir>>& refusals) { ops_.finish(refusals); }

 private:
  enum class route : std::uint8_t {
    replace_holder,  // The call takes the place of the region's op.
    keep_holder,     // The region is left with the call and one exit.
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
    refused->op = holder_;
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
    return ranges::equal(a, b, [&](value x, value y) { return traits::same_type(ir_, x, y); });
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

  /// Whether the holder does nothing but run the region once on its operands.
  bool holder_is_a_call() {
    if (!holder_ || detail::count(ir_.regions(*holder_)) != 1 || regraft::is_pinned(ir_, *holder_))
      return false;
    if (facts_.runs != frequency::undescribed) {
      const op_effects own = traits::effects(ir_, *holder_);
      if (facts_.runs != frequency::exactly_once || !is_effect_free(own) || own.convergent) return false;
    }
    detail::assign(leading_, ir_.operands(*holder_));
    detail::assign(values_, ir_.arguments(blocks_.front()));
    detail::assign(outputs_, ir_.results(*holder_));
    return same_types(leading_, values_) && ranges::all_of(exits_, [&](const exit& way_out) {
             read_yielded(way_out, values_);
             return same_types(outputs_, values_);
           });
  }

  /// A function's ops are ordered, so those of an unordered region must be sorted first.
  verdict find_order() {
    sorted_.clear();
    if (facts_.ordered) return std::nullopt;
    for (const block b : blocks_) {
      const auto graph = dependences_.build(b);
      if (graph.is_sorted()) continue;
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

  verdict check_ops(bool clone_constants) {
    std::vector<op> members = sorted_.empty() ? regraft::to_vector<op>(ir_.ops(blocks_.front())) : sorted_;
    std::erase_if(members, [&](op o) { return regraft::is_pinned(ir_, o); });
    auto refused = ops_.check(members, clone_constants, true);
    if (refused) refused->op = holder_;
    return refused;
  }

  verdict check_holder(bool vouched) {
    if (const auto kind = detail::check_call_site(ir_, ir_.parent_block(*holder_), vouched))
      return refuse(*kind);
    if (!traits::can_become_call(ir_, *holder_)) return refuse(refusal_kind::attribute_clash);
    for (std::size_t i = 0; i < leading_.size(); ++i) {
      if (!passes(leading_[i], crossing::in)) return refuse(refusal_kind::cannot_pass_in, {}, i);
    }
    for (std::size_t i = 0; i < outputs_.size(); ++i) {
      for (const use_t<Ir> site : ir_.uses(outputs_[i])) {
        if (site.op && !traits::accepts_passed(ir_, *site.op, site.index, crossing::out)) {
          return refuse(refusal_kind::cannot_pass_out, {}, i);
        }
      }
    }
    return std::nullopt;
  }

  /// The first exit stays behind and stands for them all, so they must be alike.
  verdict check_kept_exit() {
    if (const auto kind = detail::check_call_site(ir_, blocks_.front(), true)) return refuse(*kind);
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
      if (!traits::accepts_passed(ir_, *kept, i, crossing::out))
        return refuse(refusal_kind::cannot_pass_out, kept, i);
    }
    return std::nullopt;
  }

  verdict check_contents() {
    for (const block b : blocks_) {
      for (const op o : ir_.ops(b)) {
        if (!ir_.can_outline(o) && !(o == ir_.last_op(b) && traits::is_yield(ir_, o)))
          return refuse(refusal_kind::cannot_outline, o);
      }
    }
    for (const exit& way_out : exits_) {
      read_yielded(way_out, values_);
      for (std::size_t i = 0; i < values_.size(); ++i) {
        if (!passes(values_[i], crossing::out))
          return refuse(refusal_kind::cannot_pass_out, way_out.yield, i);
      }
    }
    return std::nullopt;
  }

  bool passes(value v, crossing way) { return traits::is_ambient(ir_, v) || ir_.can_pass(v, way); }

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
        if (route_ == route::keep_holder && &way_out == exits_.data()) {
          ir_.move(*way_out.yield, position_t<Ir>{old_entry, std::nullopt});
        } else {
          ir_.erase(*way_out.yield);
        }
      }
      detail::move_all<Ir>(ir_, ir_.set_returns(end.block, values_), end);
    }
  }

  void replace_holder(const new_call_t<Ir>& call) {
    detail::move_all<Ir>(ir_, call.ops, {ir_.parent_block(*holder_), holder_});
    for (std::size_t i = 0; i < outputs_.size(); ++i)
      regraft::replace_uses(ir_, outputs_[i], call.results[i]);
    ir_.erase(*holder_);
  }

  void refill_entry(const new_call_t<Ir>& call) {
    const auto kept = exits_.front().yield;
    detail::move_all<Ir>(ir_, call.ops, {blocks_.front(), kept});
    for (std::size_t i = 0; i < call.results.size(); ++i) {
      regraft::set_use(ir_, kept ? use_t<Ir>::operand(*kept, i) : use_t<Ir>::output(blocks_.front(), i),
                       call.results[i]);
    }
  }

  Ir& ir_;
  op_outliner<Ir> ops_;
  function_inputs<Ir>& inputs_;
  dependence_builder<Ir> dependences_;

  region_t<Ir> region_{};
  std::optional<op> holder_;
  region_facts facts_;
  route route_{};
  std::vector<block> blocks_;
  std::vector<exit> exits_;
  std::vector<op> sorted_;      // The new order of each block that needs one.
  std::vector<value> leading_;  // The holder's operands, if the call takes them over.
  std::vector<value> outputs_;
  std::vector<value> values_;
};

}  // namespace regraft::detail
