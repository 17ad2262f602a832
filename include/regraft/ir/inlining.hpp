// The concept for putting a copy of a function's body in the place of a call.
#pragma once

#include <regraft/ir/editable.hpp>
#include <regraft/ir/flow.hpp>
#include <regraft/ir/supplies.hpp>

namespace regraft {

/// `can_inline(call)` is asked of a call that `call_of` knows, and is the adapter's only chance to refuse. It
/// must be true only if the call's attributes and operands, the callee's header and every op in it are known
/// to allow it. Each op but the returns is then given to `clone`, terminators included.
///
/// A callee of several blocks needs a `cfg_ir`, and one that is left unused is erased only in a
/// `mergeable_ir`. Optional, in optional_members.hpp: `adapt_inlined`, `belongs_at_entry` and
/// `function_name`.
template <class Ir>
concept inlinable_ir = rewritable_ir<Ir> && call_ir<Ir> && supplies::can_inline<Ir>;

}  // namespace regraft
