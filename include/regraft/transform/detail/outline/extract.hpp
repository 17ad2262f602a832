// Moves a list of ops of one block into a new function or a wrapper op.
//
// These classes check only what crosses the boundary. Their callers check dependences: the list must be in a
// valid order, and the position given for the call must be after the ops' inputs and before their users.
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

/// Call `check` on a list that is not empty. If it refuses nothing, call `outline` before any other edit.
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

  /// The same for the body of a region that the user has named, without its prologue and terminators.
  /// Must-follow edges within the body move along; the caller checks those of the ops that stay.
  std::optional<refusal_t<Ir>> check_body(std::span<const op> members) {
    for (const op member : members) {
      if (!inputs_.rules().can_hold(member))
        return refusal_t<Ir>{refusal_kind::cannot_outline, members.front(), member};
    }
    return check_call(members, true);
  }

  /// Tells the outliner that this op, or a region of it, has just been refused. For a caller that visits
  /// inner ops first.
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

  /// For another outliner that shares this one's copied constants and scratch storage.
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
    // A frame-bound op that is found is cached under `unit`. That is right only if `unit` contains it, so
    // only for a single member.
    if (auto refused = inputs_.choose(is_alone ? std::optional{unit} : std::nullopt, {})) {
      refused->op = unit;
      return refused;
    }
    // If the scan skipped some ops, a use inside them would look like a use outside the group.
    if (!is_alone && inputs_.finder().is_partial()) return std::nullopt;
    return outputs_.find(inputs_.finder(), inputs_.rules());
  }

  Ir& ir_;
  function_inputs<Ir> inputs_;
  escaping_results<Ir> outputs_;
};

/// The same two steps, for wrapping the ops in a region op. Their inputs become captures, not parameters.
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
