// Moves one copy of a repeated subgraph into a function that has the signature of its whole family.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <regraft/analysis/detail/repeats/layout.hpp>
#include <regraft/transform/detail/outline/extract.hpp>

namespace regraft::detail {

/// Call `check` on a copy whose ops are adjacent. If it refuses nothing, call `outline` before any other
/// edit.
///
/// Unlike `op_outliner`, it may pass one value twice, and return one that this copy does not need.
template <outlinable_ir Ir>
  requires navigable_ir<Ir>
class copy_outliner {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using origin = family_layout::origin;

 public:
  explicit copy_outliner(Ir& ir) : ir_(ir), checker_(ir, false), finder_(ir) {}

  std::optional<refusal_t<Ir>> check(std::span<const op> members, const family_layout& layout) {
    // The witness may be a user in another copy, which is about to be erased.
    if (const auto refused = checker_.check(members)) return refusal_t<Ir>{refused->kind, refused->op};
    outputs_.clear();
    for (const auto& [column, result] : layout.outputs) {
      outputs_.push_back(detail::element_at<value>(ir_.results(members[column]), result));
      if (!checker_.shared_inputs().rules().can_pass(outputs_.back(), crossing::out))
        return refusal_t<Ir>{refusal_kind::cannot_pass_out, members.front(), members[column], result};
    }
    return std::nullopt;
  }

  outlined_function_t<Ir> outline(std::span<const op> members, const family_layout& layout,
                                  std::string_view name) {
    read_uses(members, layout);
    const boundary_t<Ir> edge{members.front(), inputs_, outputs_, name};
    const new_function_t<Ir> function = ir_.create_function(edge);
    const new_call_t<Ir> call = ir_.create_call(function.body, edge);
    detail::move_all<Ir>(ir_, call.ops, {ir_.parent_block(members.front()), members.front()});
    for (const auto& [site, number] : outer_uses_) regraft::set_use(ir_, site, call.results[number]);

    const position_t<Ir> end{*regraft::entry_block(ir_, function.body), std::nullopt};
    const std::vector<value> parameters = regraft::to_vector<value>(ir_.arguments(end.block));
    copy_constants(end);
    for (const auto& [site, number] : inner_uses_) {
      const family_layout::source& source = layout.sources[number];
      regraft::set_use(ir_, site,
                       (source.from == origin::parameter ? parameters : constants_)[source.number]);
    }
    detail::move_all<Ir>(ir_, members, end);
    detail::move_all<Ir>(ir_, ir_.set_returns(end.block, outputs_), end);
    return {function.body, call.ops.front()};
  }

  /// Once, after the last `outline`.
  void erase_unused_constants() {
    for (const op original : copied_.keys()) {
      if (regraft::is_trivially_dead(ir_, original)) ir_.erase(original);
    }
  }

 private:
  /// Read only now, since the calls of earlier copies have replaced values.
  void read_uses(std::span<const op> members, const family_layout& layout) {
    inputs_.clear();
    constants_.clear();
    inner_uses_.clear();
    std::uint32_t slot = 0;
    for (const op& member : members) {
      finder_.scan_ops({&member, 1}, [](op /*inner*/) { return true; });
      for (const auto& [site, number] : finder_.sites()) {
        if (layout.sources[slot + number].from != origin::member)
          inner_uses_.push_back({site, slot + number});
      }
      for (const value used : finder_.values()) {
        const family_layout::source& source = layout.sources[slot++];
        std::vector<value>& list = source.from == origin::parameter ? inputs_ : constants_;
        if (source.from != origin::member && source.number == list.size()) list.push_back(used);
      }
    }
    outer_uses_.clear();
    for (std::uint32_t number = 0; number < outputs_.size(); ++number) {
      for (const use_t<Ir> site : ir_.uses(outputs_[number])) {
        if (!checker_.shared_inputs().finder().is_inside(site)) outer_uses_.push_back({site, number});
      }
    }
  }

  void copy_constants(const position_t<Ir>& where) {
    constant_copies<Ir> copies{where};
    for (value& constant : constants_) {
      const op original = *ir_.defining_op(constant);
      copied_.insert(original);
      constant = regraft::matching_result(ir_, original, constant, copies.add(ir_, original));
    }
  }

  Ir& ir_;
  op_outliner<Ir> checker_;
  capture_finder<Ir> finder_;
  std::vector<value> inputs_;
  std::vector<value> constants_;
  std::vector<value> outputs_;
  std::vector<numbered_use<Ir>> inner_uses_;  // Of values from outside, with the number of the slot.
  std::vector<numbered_use<Ir>> outer_uses_;  // Of outputs, with the number of the output.
  set_of<Ir, op> copied_;
};

}  // namespace regraft::detail
