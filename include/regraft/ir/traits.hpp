// The optional members of an adapter, and the default for each. docs/adapter-members.md lists them all, and
// marks the defaults that are assumptions about the IR.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/ir/detail/compiler.hpp>
#include <regraft/ir/effects.hpp>
#include <regraft/ir/flow.hpp>
#include <regraft/ir/optional_members.hpp>
#include <regraft/ir/readable.hpp>
#include <regraft/ir/region_facts.hpp>

namespace regraft {

namespace supplies {

/// Whether the adapter has a member named `conflicts`. If not, an algorithm can skip asking it.
template <class Ir>
concept conflicts = requires { &detail::adapter_of<Ir>::conflicts; } ||
                    requires(detail::adapter_of<Ir>& ir, op_t<Ir> op) { ir.conflicts(op, op); };

}  // namespace supplies

/// Calls an adapter's optional members: `ir_traits<Ir>::effects(ir, op)` is `ir.effects(op)` if that exists.
///
/// A member listed here counts as present by its name alone, so one with the wrong signature is a compile
/// error and not a silent fallback. This list is closed: those added since release 0.1 are in
/// optional_members.hpp.
template <readable_ir Ir>
struct ir_traits : detail::optional_traits<Ir> {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using block = block_t<Ir>;
  using region = region_t<Ir>;

  // Values

  /// Usable everywhere and defined nowhere: an LLVM constant, an absent ONNX operand.
  static bool is_ambient(Ir& ir, value v) {
    if constexpr (requires { &Ir::is_ambient; } || requires { ir.is_ambient(v); }) {
      return ir.is_ambient(v);
    } else {
      return false;
    }
  }

  /// Whether two values have the same type. An IR without types can leave this out.
  static bool same_type(Ir& ir, value a, value b) {
    if constexpr (requires { &Ir::same_type; } || requires { ir.same_type(a, b); }) {
      return ir.same_type(a, b);
    } else {
      return true;
    }
  }

  /// The value's type fixes its number of dimensions.
  static bool has_rank(Ir& ir, value v) {
    if constexpr (requires { &Ir::has_rank; } || requires { ir.has_rank(v); }) {
      return ir.has_rank(v);
    } else {
      return false;
    }
  }

  /// The value's type fixes every dimension.
  static bool has_static_shape(Ir& ir, value v) {
    if constexpr (requires { &Ir::has_static_shape; } || requires { ir.has_static_shape(v); }) {
      return ir.has_static_shape(v);
    } else {
      return false;
    }
  }

  // Ops

  /// The op's own effects. The library adds those of its regions.
  static op_effects effects(Ir& ir, op o) {
    if constexpr (requires { &Ir::effects; } || requires { ir.effects(o); }) {
      return ir.effects(o);
    } else {
      return unknown_effects;
    }
  }

  /// False if two ops whose resource classes clash are known to touch different state. Either may
  /// have regions.
  static bool conflicts(Ir& ir, op a, op b) {
    if constexpr (supplies::conflicts<Ir>) {
      return ir.conflicts(a, b);
    } else {
      return true;
    }
  }

  /// It has no operands or effects, and a copy costs nothing.
  static bool is_constant(Ir& ir, op o) {
    if constexpr (requires { &Ir::is_constant; } || requires { ir.is_constant(o); }) {
      return ir.is_constant(o);
    } else {
      return false;
    }
  }

  /// It must stay at the end of its block: a terminator, or a tail call that is tied to one.
  static bool is_terminator(Ir& ir, op o) {
    if constexpr (requires { &Ir::is_terminator; } || requires { ir.is_terminator(o); }) {
      return ir.is_terminator(o);
    } else {
      return false;
    }
  }

  /// It must stay at the start of its block, as a landing pad must.
  static bool is_prologue(Ir& ir, op o) {
    if constexpr (requires { &Ir::is_prologue; } || requires { ir.is_prologue(o); }) {
      return ir.is_prologue(o);
    } else {
      return false;
    }
  }

  /// A terminator that leaves its region and hands its operands to the region's op, or to the caller.
  static bool is_yield(Ir& ir, op o) {
    if constexpr (requires { &Ir::is_yield; } || requires { ir.is_yield(o); }) {
      return ir.is_yield(o);
    } else {
      return false;
    }
  }

  /// Same kind, attributes and result types. Operands, regions, successors and locations do not count.
  static bool same_operation(Ir& ir, op a, op b) {
    if constexpr (requires { &Ir::same_operation; } || requires { ir.same_operation(a, b); }) {
      return ir.same_operation(a, b);
    } else {
      return a == b;
    }
  }

  /// For messages and for callers' policies. The text outlives the op.
  static std::string_view op_name(Ir& ir, op o) {
    if constexpr (requires { &Ir::op_name; } || requires { ir.op_name(o); }) {
      return ir.op_name(o);
    } else {
      return {};
    }
  }

  // Attributes

  /// The contents of a string attribute.
  static std::optional<std::string> attribute_text(Ir& ir, op o, std::string_view name) {
    if constexpr (requires { &Ir::attribute_text; } || requires { ir.attribute_text(o, name); }) {
      return ir.attribute_text(o, name);
    } else {
      return std::nullopt;
    }
  }

  /// The contents of a string attribute on a function's result.
  static std::optional<std::string> result_attribute_text(Ir& ir, region function, std::size_t index,
                                                          std::string_view name) {
    if constexpr (
        requires { &Ir::result_attribute_text; } ||
        requires { ir.result_attribute_text(function, index, name); }) {
      return ir.result_attribute_text(function, index, name);
    } else {
      return std::nullopt;
    }
  }

  /// The body of the function that an attribute names, resolved in the op's scope. Empty for a declaration.
  static std::optional<region> function_named(Ir& ir, op o, std::string_view attribute) {
    if constexpr (requires { &Ir::function_named; } || requires { ir.function_named(o, attribute); }) {
      return ir.function_named(o, attribute);
    } else {
      return std::nullopt;
    }
  }

  // Regions and blocks

  /// How the region runs, and what it may hold.
  static region_facts region_info(Ir& ir, region r) {
    if constexpr (requires { &Ir::region_info; } || requires { ir.region_info(r); }) {
      return ir.region_info(r);
    } else {
      return {};
    }
  }

  /// The entry block comes first, and nothing branches to it. A declaration has no blocks.
  static decltype(auto) blocks(Ir& ir, region r) {
    if constexpr (requires { &Ir::blocks; } || requires { ir.blocks(r); }) {
      return ir.blocks(r);
    } else {
      return std::array<block, 1>{r};
    }
  }

  /// The blocks that control may go to next, in the terminator's order.
  static decltype(auto) successors(Ir& ir, block b) {
    if constexpr (requires { &Ir::successors; } || requires { ir.successors(b); }) {
      return ir.successors(b);
    } else {
      return std::array<block, 0>{};
    }
  }

  /// All that is used at the block's end by something that is not an op: a graph's outputs, the inputs of
  /// phis on outgoing edges.
  static decltype(auto) outputs(Ir& ir, block b) {
    if constexpr (requires { &Ir::outputs; } || requires { ir.outputs(b); }) {
      return ir.outputs(b);
    } else {
      return std::array<value, 0>{};
    }
  }

  // Value flow and calls

  /// See `flow_ir`.
  static void region_links(Ir& ir, op o, std::vector<link_t<Ir>>& links) {
    if constexpr (requires { &Ir::region_links; } || requires { ir.region_links(o, links); }) {
      ir.region_links(o, links);
    }
  }

  /// See `flow_ir`.
  static void branch_links(Ir& ir, block b, std::vector<link_t<Ir>>& links) {
    if constexpr (requires { &Ir::branch_links; } || requires { ir.branch_links(b, links); }) {
      ir.branch_links(b, links);
    }
  }

  /// Appends each function that the op itself mentions, or may mention, other than as the callee that
  /// `call_of` gives. Asked of every op. It can be left out if `is_private` is false for every function that
  /// is mentioned that way.
  static void references(Ir& ir, op o, std::vector<region>& functions) {
    if constexpr (requires { &Ir::references; } || requires { ir.references(o, functions); }) {
      ir.references(o, functions);
    }
  }

  /// A yield in a function's own block whose operands are exactly the function's results. If a function has
  /// any other yield, its results are unknown.
  static bool is_return(Ir& ir, op o) {
    if constexpr (requires { &Ir::is_return; } || requires { ir.is_return(o); }) {
      return ir.is_return(o);
    } else {
      return is_yield(ir, o);
    }
  }

  /// The index of the argument that is added and erased together with this one, as a control token is with
  /// its data. Empty for the companion itself.
  static std::optional<std::size_t> companion(Ir& ir, block b, std::size_t index) {
    if constexpr (requires { &Ir::companion; } || requires { ir.companion(b, index); }) {
      return ir.companion(b, index);
    } else {
      return std::nullopt;
    }
  }

  // Equivalence

  /// Like `same_operation`, for two ops that `call_of` knows, but ignoring the callee.
  static bool same_call(Ir& ir, op a, op b) {
    if constexpr (requires { &Ir::same_call; } || requires { ir.same_call(a, b); }) {
      return ir.same_call(a, b);
    } else {
      return same_operation(ir, a, b);
    }
  }

  /// Two block arguments have the same type, and whatever else they carry: flags, the contents of an
  /// initializer.
  static bool same_argument(Ir& ir, value a, value b) {
    if constexpr (requires { &Ir::same_argument; } || requires { ir.same_argument(a, b); }) {
      return ir.same_argument(a, b);
    } else {
      return same_type(ir, a, b);
    }
  }

  /// Equal for ops that are `same_operation`. Never asked of a call. It should cover the attributes, or
  /// functions that differ only in a constant are compared pair by pair.
  static std::size_t operation_hash(Ir& ir, op o) {
    if constexpr (requires { &Ir::operation_hash; } || requires { ir.operation_hash(o); }) {
      return ir.operation_hash(o);
    } else {
      return std::hash<std::string_view>{}(op_name(ir, o));
    }
  }

  // Notifications

  /// The op has moved to where it may run though it did not before. The adapter drops any flag or metadata of
  /// the op that held only under the old condition.
  static void speculate(Ir& ir, op o) {
    if constexpr (requires { &Ir::speculate; } || requires { ir.speculate(o); }) ir.speculate(o);
  }

  // Vetoes

  /// False for an op that must stay though it is unused and its effects can be skipped: a symbol.
  static bool can_erase(Ir& ir, op o) {
    if constexpr (requires { &Ir::can_erase; } || requires { ir.can_erase(o); }) {
      return ir.can_erase(o);
    } else {
      return true;
    }
  }

  /// False for an op that must exist only once, though its effects allow a copy.
  static bool can_clone(Ir& ir, op o) {
    if constexpr (requires { &Ir::can_clone; } || requires { ir.can_clone(o); }) {
      return ir.can_clone(o);
    } else {
      return true;
    }
  }

  /// It must stay in its function, so no op around it can be outlined either: a stack cell that may
  /// escape, a read of the variadic arguments.
  static bool is_frame_bound(Ir& ir, op o) {
    if constexpr (requires { &Ir::is_frame_bound; } || requires { ir.is_frame_bound(o); }) {
      return ir.is_frame_bound(o);
    } else {
      return false;
    }
  }

  /// Whether this operand may be a parameter (`in`), or the result of a call or wrapper (`out`).
  REGRAFT_ALWAYS_INLINE static bool accepts_passed(Ir& ir, op user, std::size_t index, crossing way) {
    if constexpr (requires { &Ir::accepts_passed; } || requires { ir.accepts_passed(user, index, way); }) {
      return ir.accepts_passed(user, index, way);
    } else {
      return true;
    }
  }

  /// Whether a new function can be made for a call in this block. The region's `takes_ops` is checked
  /// separately.
  static bool can_call_from(Ir& ir, block b) {
    if constexpr (requires { &Ir::can_call_from; } || requires { ir.can_call_from(b); }) {
      return ir.can_call_from(b);
    } else {
      return true;
    }
  }

  /// Whether a call can inherit the op's attributes. False if one has the same name as an attribute of the
  /// call's own.
  static bool can_become_call(Ir& ir, op o) {
    if constexpr (requires { &Ir::can_become_call; } || requires { ir.can_become_call(o); }) {
      return ir.can_become_call(o);
    } else {
      return true;
    }
  }
};

}  // namespace regraft
