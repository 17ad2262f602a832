// Moves a function's asserts to the end of its entry block, so that other work no longer waits on them.
#pragma once

#include <array>
#include <concepts>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/transform/defer.hpp>

namespace regraft {

/// For a conditional whose branches are functions, gives the attributes that name them; for other ops, none.
template <class Branches, class Ir>
concept branch_attributes = requires(Branches& branches, op_t<Ir> op) {
  { branches(op) } -> range_of<std::string_view>;
};

namespace detail {

/// Picks asserts, and the conditionals that do nothing else.
template <navigable_ir Ir, op_predicate<Ir> IsAssert, branch_attributes<Ir> Branches>
class assert_picker {
  using traits = ir_traits<Ir>;
  using op = op_t<Ir>;

 public:
  assert_picker(Ir& ir, IsAssert& is_assert, Branches& branches)
      : ir_(ir), is_assert_(is_assert), branches_(branches), walker_(ir) {}

  bool operator()(op o) {
    return is_assert_(o) ||
           (regraft::is_unused(ir_, o) && (regions_only_assert(o) || functions_only_assert(o)));
  }

  /// A call has effects, so it is never followed, and recursion needs no care.
  bool enter_op(op o) {
    if (!clean_ || is_assert_(o)) return false;
    const op_effects own = traits::effects(ir_, o);
    const bool only_yields = traits::is_yield(ir_, o) && !regraft::has_regions(ir_, o);
    clean_ = only_yields || (is_effect_free(own) && !own.convergent);
    return clean_ && own.includes_regions;
  }

 private:
  bool only_asserts(region_t<Ir> branch) {
    clean_ = true;
    walker_.walk_region(branch, *this);
    return clean_;
  }

  bool regions_only_assert(op o) {
    if (!regraft::has_regions(ir_, o) || regraft::is_pinned(ir_, o) ||
        !is_effect_free(traits::effects(ir_, o)))
      return false;
    for (const region_t<Ir> branch : ir_.regions(o)) {
      if (traits::region_info(ir_, branch).runs != frequency::at_most_once || !only_asserts(branch))
        return false;
    }
    return true;
  }

  bool functions_only_assert(op o) {
    bool any = false;
    for (const std::string_view attribute : branches_(o)) {
      const auto body = traits::function_named(ir_, o, attribute);
      if (!body || !regraft::entry_block(ir_, *body)) return false;
      auto& verdict = verdicts_[*body];
      if (!verdict) verdict = only_asserts(*body);
      if (!*verdict) return false;
      any = true;
    }
    return any;
  }

  Ir& ir_;
  IsAssert& is_assert_;
  Branches& branches_;
  walker<Ir> walker_;
  bool clean_ = true;
  map_of<Ir, region_t<Ir>, std::optional<bool>> verdicts_;
};

}  // namespace detail

/// Applies `defer` to the asserts in the entry block of each function under `scope`. The scope may itself be
/// a function.
///
/// A conditional counts as an assert if its results are unused and its branches hold only asserts and
/// effect-free ops. Its branches are its regions, or the functions that `branches` names. If one of those is
/// only a declaration, the conditional stays. Linear in the ops and operands under `scope` and in those
/// functions.
template <movable_ir Ir, op_predicate<Ir> IsAssert, branch_attributes<Ir> Branches>
defer_report<Ir> defer_asserts(Ir& ir, scope_t<Ir> scope, IsAssert is_assert, const defer_options& options,
                               Branches branches) {
  program_model<Ir> model{ir};
  auto& view = model.ir();
  std::vector<block_t<Ir>> entries;
  regraft::walk_regions(view, scope, [&](region_t<Ir> region) {
    if (!ir_traits<view_t<Ir>>::region_info(view, region).is_function) return;
    if (const auto entry = regraft::entry_block(view, region)) entries.push_back(*entry);
  });
  detail::assert_picker<view_t<Ir>, IsAssert, Branches> pick{view, is_assert, branches};
  detail::deferrer<Ir> deferrer{model, options};
  for (const block_t<Ir> entry : entries) deferrer.run(entry, pick);
  return std::move(deferrer.report);
}

template <movable_ir Ir, op_predicate<Ir> IsAssert>
defer_report<Ir> defer_asserts(Ir& ir, scope_t<Ir> scope, IsAssert is_assert,
                               const defer_options& options = {}) {
  return regraft::defer_asserts(ir, scope, is_assert, options,
                                [](op_t<Ir> /*op*/) { return std::array<std::string_view, 0>{}; });
}

}  // namespace regraft
