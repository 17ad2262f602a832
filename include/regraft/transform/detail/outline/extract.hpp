// Moves a list of ops of one block into a new function or a wrapper op.
//
// These classes check the boundary. Their callers see to the dependences: the list is in a valid order, and
// the position given for the call is after all that the ops need and before all that needs them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <regraft/ir/detail/short_list.hpp>
#include <regraft/transform/detail/outline/function_inputs.hpp>

namespace regraft::detail {

/// Refuses the first member that may not go into the new body.
template <navigable_ir Ir>
std::optional<refusal_t<Ir>> check_members(const boundary_rules<Ir>& rules,
                                           std::span<const op_t<Ir>> members) {
  for (const op_t<Ir> member : members) {
    const auto kind = rules.why_not_member(member);
    if (kind == refusal_kind::cannot_outline) return refusal_t<Ir>{*kind, members.front(), member};
    if (kind) return refusal_t<Ir>{*kind, member};
  }
  return std::nullopt;
}

/// The results of a list of ops that something outside it uses: once each, in the order of definition.
template <rewritable_ir Ir>
  requires navigable_ir<Ir>
class escaping_results {
  using value = value_t<Ir>;

 public:
  explicit escaping_results(Ir& ir) : ir_(ir) {}

  /// For the members that `finder` has just scanned.
  std::optional<refusal_t<Ir>> find(const capture_finder<Ir>& finder, const boundary_rules<Ir>& rules) {
    const auto unit = finder.members().front();
    if (finder.early_user()) return refusal_t<Ir>{refusal_kind::cycle, unit, finder.early_user()};
    values_.clear();
    sites_.clear();
    for (const op_t<Ir> member : finder.members()) {
      std::size_t index = 0;
      for (const value result : ir_.results(member)) {
        const auto before = sites_.size();
        if (const auto site = add(result, finder, rules))
          return refusal_t<Ir>{refusal_kind::cannot_pass_out, unit, site->op, site->index};
        if (sites_.size() != before && !rules.can_pass(result, crossing::out))
          return refusal_t<Ir>{refusal_kind::cannot_pass_out, unit, member, index};
        ++index;
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::span<const value> values() const { return detail::as_span(values_); }

  void replace_with(std::span<const value> results) {
    for (const auto& [site, number] : sites_) regraft::set_use(ir_, site, results[number]);
  }

 private:
  /// Gives the first use that cannot take the result from a call.
  std::optional<use_t<Ir>> add(value result, const capture_finder<Ir>& finder,
                               const boundary_rules<Ir>& rules) {
    const auto before = sites_.size();
    for (const use_t<Ir> site : ir_.uses(result)) {
      if (finder.is_inside(site)) continue;
      if (!rules.accepts_passed(site, crossing::out)) return site;
      sites_.push_back({site, static_cast<std::uint32_t>(values_.size())});
    }
    if (sites_.size() != before) values_.push_back(result);
    return std::nullopt;
  }

  Ir& ir_;
  short_list<value> values_;
  short_list<numbered_use<Ir>> sites_;
};

/// `check` a list that is not empty; if that refuses nothing, `outline` it before any other edit.
template <outlinable_ir Ir>
  requires navigable_ir<Ir>
class op_outliner {
  using op = op_t<Ir>;

 public:
  op_outliner(Ir& ir, bool clone_constants) : ir_(ir), inputs_(ir, clone_constants), outputs_(ir) {}

  /// A refusal names the first member as its op, unless another must stay in its block.
  std::optional<refusal_t<Ir>> check(std::span<const op> members) {
    if (auto refused = detail::check_members(inputs_.rules(), members)) return refused;
    return check_call(members, false);
  }

  /// The same for all but the pinned ops of a region that the user has named. Must-follow edges between them
  /// move along; the caller sees to those of the pinned ops.
  std::optional<refusal_t<Ir>> check_body(std::span<const op> members) {
    for (const op member : members) {
      if (!inputs_.rules().can_hold(member))
        return refusal_t<Ir>{refusal_kind::cannot_outline, members.front(), member};
    }
    return check_call(members, true);
  }

  /// For a caller that takes inner ops first: the op, or a region of it, has just been refused.
  void remember_refused(op refused) { inputs_.finder().remember_refused(refused); }

  /// `where` may be before a member.
  outlined_function_t<Ir> outline(const position_t<Ir>& where, std::string_view name) {
    const auto members = inputs_.finder().members();
    const boundary_t<Ir> edge{members.front(), inputs_.passed(), outputs_.values(), name};
    const new_function_t<Ir> function = ir_.create_function(edge);
    const new_call_t<Ir> call = ir_.create_call(function.body, edge);
    detail::move_all<Ir>(ir_, call.ops, where);
    outputs_.replace_with(call.results);

    const position_t<Ir> end{*regraft::entry_block(ir_, function.body), std::nullopt};
    inputs_.bind(end.block);
    detail::move_all<Ir>(ir_, members, end);
    detail::move_all<Ir>(ir_, ir_.set_returns(end.block, outputs_.values()), end);
    return {function.body, call.ops.front()};
  }

  /// What `check` found.
  [[nodiscard]] std::span<const value_t<Ir>> inputs() const { return inputs_.passed(); }
  [[nodiscard]] std::span<const value_t<Ir>> outputs() const { return outputs_.values(); }

  /// Once, after the last `outline`.
  void finish(std::vector<refusal_t<Ir>>& refusals) { inputs_.erase_unused_constants(refusals); }

  /// For an outliner that shares its constants and its memory with this one.
  function_inputs<Ir>& shared_inputs() { return inputs_; }

 private:
  std::optional<refusal_t<Ir>> check_call(std::span<const op> members, bool is_named) {
    const op unit = members.front();
    const block_t<Ir> place = ir_.parent_block(unit);
    if (const auto kind = inputs_.rules().why_not_insert(place, is_named)) return refusal_t<Ir>{*kind, unit};
    if (auto refused = inputs_.finder().check_past_refused([&] { return check_boundary(members); }))
      return refused;
    if (const auto kind = inputs_.rules().why_too_wide(place, inputs().size(), outputs().size()))
      return refusal_t<Ir>{*kind, unit};
    return std::nullopt;
  }

  std::optional<refusal_t<Ir>> check_boundary(std::span<const op> members) {
    const op unit = members.front();
    const bool is_alone = members.size() == 1;
    inputs_.scan_ops(members);
    // What is learnt of a frame-bound op is kept for the unit, which is right only if it holds that op.
    if (auto refused = inputs_.choose(is_alone ? std::optional{unit} : std::nullopt, {})) {
      refused->op = unit;
      return refused;
    }
    // A use in a part that was left out would pass for one outside.
    if (!is_alone && inputs_.finder().is_partial()) return std::nullopt;
    return outputs_.find(inputs_.finder(), inputs_.rules());
  }

  Ir& ir_;
  function_inputs<Ir> inputs_;
  escaping_results<Ir> outputs_;
};

/// The same two steps for a region op. The ops go on capturing what they use.
template <wrappable_ir Ir>
  requires navigable_ir<Ir>
class op_wrapper {
  using op = op_t<Ir>;

 public:
  op_wrapper(Ir& ir, const group_target& target) : ir_(ir), rules_(ir, target), finder_(ir), outputs_(ir) {}

  std::optional<refusal_t<Ir>> check(std::span<const op> members) {
    const op unit = members.front();
    if (auto refused = detail::check_members(rules_, members)) return refused;
    if (const auto kind = rules_.why_not_insert(ir_.parent_block(unit))) return refusal_t<Ir>{*kind, unit};
    finder_.scan_ops(members, [](op /*op*/) { return true; });
    return outputs_.find(finder_, rules_);
  }

  op wrap(const position_t<Ir>& where) {
    const std::string_view kind = rules_.target().wrap_in;
    const auto members = finder_.members();
    const op wrapper =
        ir_.create_wrapper(boundary_t<Ir>{members.front(), finder_.values(), outputs_.values(), kind});
    ir_.move(wrapper, where);
    outputs_.replace_with(regraft::to_vector<value_t<Ir>>(ir_.results(wrapper)));

    const auto body = detail::element_at<region_t<Ir>>(ir_.regions(wrapper), 0);
    const position_t<Ir> end{*regraft::entry_block(ir_, body), std::nullopt};
    detail::move_all<Ir>(ir_, members, end);
    detail::move_all<Ir>(ir_, ir_.set_yields(end.block, outputs_.values()), end);
    return wrapper;
  }

 private:
  Ir& ir_;
  boundary_rules<Ir> rules_;
  capture_finder<Ir> finder_;
  escaping_results<Ir> outputs_;
};

}  // namespace regraft::detail
