// Turns a concept that an adapter implements only in part into a compile error that names the member.
#pragma once

#include <regraft/ir/attributes.hpp>
#include <regraft/ir/equivalence.hpp>
#include <regraft/ir/signatures.hpp>

namespace regraft::testing::detail {

/// Otherwise the kit would skip that concept's laws, and `prune` would do less, both in silence. The intent
/// to model a concept is detected by two of its members, since either may be the one that is missing.
template <readable_ir Ir>
constexpr void assert_begun_concepts() {
  if constexpr (requires { &Ir::can_place; } || requires { &Ir::set_ops; }) static_assert(movable_ir<Ir>);
  if constexpr (requires { &Ir::set_operand; } || requires { &Ir::clone; }) static_assert(rewritable_ir<Ir>);
  if constexpr (requires { &Ir::create_function; } || requires { &Ir::create_call; })
    static_assert(outlinable_ir<Ir>);
  if constexpr (requires { &Ir::create_wrapper; } || requires { &Ir::set_yields; })
    static_assert(wrappable_ir<Ir>);
  if constexpr (requires { &Ir::can_isolate; } || requires { &Ir::add_inputs; })
    static_assert(isolatable_ir<Ir>);
  if constexpr (requires { &Ir::region_links; } || requires { &Ir::branch_links; })
    static_assert(flow_ir<Ir>);
  if constexpr (requires { &Ir::call_of; } || requires { &Ir::is_private; }) static_assert(call_ir<Ir>);
  if constexpr (requires { &Ir::edit_operands; } || requires { &Ir::edit_arguments; })
    static_assert(list_editable_ir<Ir>);
  if constexpr (requires { &Ir::can_edit_signature; } || requires { &Ir::edit_signature; })
    static_assert(signature_ir<Ir>);
  if constexpr (requires { &Ir::same_header; } || requires { &Ir::set_callee; })
    static_assert(mergeable_ir<Ir>);
  if constexpr (requires { &Ir::attribute_names; } || requires { &Ir::copy_attribute; })
    static_assert(attribute_ir<Ir>);
}

}  // namespace regraft::testing::detail
