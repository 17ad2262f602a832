// Adapts the reference IR to every concept of the contract.
#pragma once

#include <utility>

#include <regraft/ir/attributes.hpp>
#include <regraft/ir/cfg.hpp>
#include <regraft/ir/editable.hpp>
#include <regraft/ir/equivalence.hpp>
#include <regraft/ir/inlining.hpp>
#include <regraft/ir/signatures.hpp>
#include <regraft/reference/detail/inlining_adapter.hpp>
#include <regraft/reference/ir.hpp>
#include <regraft/reference/op_table.hpp>

namespace regraft::reference {

/// The handles are pointers to the module's parts, and the one root is the body of `program.root`.
///
/// The program must pass `verify` with the same table. Making an adapter takes one walk; it then remembers
/// symbols, terminators and must-follow edges, so make a new one after changing those other than through it.
class adapter : public detail::inlining_adapter {
 public:
  explicit adapter(module& program, op_table table = {}) : inlining_adapter(program, std::move(table)) {}
};

static_assert(navigable_ir<adapter> && outlinable_ir<adapter> && wrappable_ir<adapter> &&
              isolatable_ir<adapter>);
static_assert(flow_ir<adapter> && signature_ir<adapter> && mergeable_ir<adapter> && attribute_ir<adapter>);
static_assert(block_outlinable_ir<adapter> && inlinable_ir<adapter>);

}  // namespace regraft::reference
