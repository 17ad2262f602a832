// Creates a function, and checks the laws on calling it, merging it with an equal one, and editing it.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include <regraft/ir/equivalence.hpp>
#include <regraft/testing/detail/boundary_laws.hpp>
#include <regraft/testing/detail/list_laws.hpp>

namespace regraft::testing::detail {

/// Whether the op is plain enough that any adapter should find its copy the same.
template <rewritable_ir Ir>
  requires mergeable_ir<Ir>
bool has_plain_copy(checked_editor<Ir>& edit, op_t<Ir> o) {
  return edit.all.ops.find(o)->regions.empty() && !edit.ir.call_of(o) && detail::is_copyable(edit, o) &&
         is_effect_free(ir_traits<Ir>::effects(edit.ir, o));
}

template <rewritable_ir Ir>
bool try_sameness(checked_editor<Ir>& edit, op_t<Ir> o) {
  using traits = ir_traits<Ir>;
  const auto copy = detail::try_clone(edit, o, edit.after(o));
  return copy &&
         edit.judge.expect(traits::same_operation(edit.ir, o, *copy), law::sameness_holds, "same_operation",
                           o, "a copy differs, so no function has a twin") &&
         edit.judge.expect(traits::operation_hash(edit.ir, o) == traits::operation_hash(edit.ir, *copy),
                           law::sameness_holds, "operation_hash", o, "a copy has another hash") &&
         edit.judge.expect(traits::exact_hash(edit.ir, o) == traits::exact_hash(edit.ir, *copy),
                           law::sameness_holds, "exact_hash", o, "a copy has another hash") &&
         edit.erase(*copy);
}

/// Makes a twin, redirects the call to it, and erases the first function.
template <outlinable_ir Ir>
  requires mergeable_ir<Ir>
bool try_merging(checked_editor<Ir>& edit, const op_boundary<Ir>& shape, called_function<Ir>& made) {
  const auto expect = [&](bool holds, std::string_view member, std::string_view seen) {
    return edit.judge.expect(holds, law::functions_merge, member, made.call, seen);
  };
  const auto twin = detail::try_function(edit, shape);
  if (!twin ||
      !expect(edit.ir.same_header(made.function, *twin), "same_header", "two functions made alike differ") ||
      !expect(
          ir_traits<Ir>::header_hash(edit.ir, made.function) == ir_traits<Ir>::header_hash(edit.ir, *twin),
          "header_hash", "two functions made alike have different hashes")) {
    return false;
  }
  edit.ir.set_callee(made.call, *twin);
  const auto site = edit.ir.call_of(made.call);
  if (!expect(site && site->callee == *twin, "set_callee", "the call does not name the twin")) return false;

  const region_t<Ir> first = made.function;
  const auto regions = edit.all.regions.size();
  made.function = *twin;
  edit.ir.erase_functions(std::span<const region_t<Ir>>{&first, 1});
  return edit.reread("erase_functions") &&
         expect(!edit.all.regions.contains(first) && edit.all.regions.size() + 1 == regions,
                "erase_functions", "the function is still there, or another is not");
}

/// Makes a function that does what the op does, calls it, and tries the adapter's other edits on both.
/// The call is erased again; one function stays.
template <outlinable_ir Ir>
bool try_outlining(checked_editor<Ir>& edit, op_t<Ir> o) {
  const op_boundary<Ir> shape{edit, o};
  const auto function = detail::try_function(edit, shape);
  const auto ops = function ? detail::try_call(edit, shape, *function) : std::vector<op_t<Ir>>{};
  // What unpacks the results goes first, which leaves them unused.
  if (ops.empty() ||
      !std::all_of(ops.rbegin(), ops.rend() - 1, [&](op_t<Ir> part) { return edit.erase(part); })) {
    return false;
  }
  called_function<Ir> made{*function, ops.front()};
  if constexpr (call_ir<Ir>) {
    // An adapter may outline to a kind of call that it does not describe.
    if (const auto site = edit.ir.call_of(made.call)) {
      edit.judge.expect(site->callee == made.function, law::calls_fit, "call_of", made.call,
                        "a new call names another function");
      detail::check_call(edit.judge, edit.ir, edit.all, made.call, *site);
      if (!edit.judge.clean()) return false;
      [[maybe_unused]] const bool is_private = edit.ir.is_private(made.function);
      if constexpr (mergeable_ir<Ir>) {
        if (is_private && !detail::try_merging(edit, shape, made)) return false;
      }
      if constexpr (signature_ir<Ir>) {
        if (is_private && !(detail::try_parameters(edit, made) && detail::try_results(edit, made)))
          return false;
      }
    }
  }
  return edit.erase(made.call);
}

}  // namespace regraft::testing::detail
