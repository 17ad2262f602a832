// The optional members that release 0.1 did not have, and the answer without each.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/ir/detail/inherited_members.hpp>
#include <regraft/ir/supplies.hpp>

namespace regraft {

template <readable_ir Ir>
struct ir_traits;

namespace detail {

/// Part of `ir_traits`.
template <readable_ir Ir>
struct optional_traits {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using block = block_t<Ir>;

  // For speed alone

  /// A hint that the block's ops are about to be read in turn, forwards or backwards.
  static void prefetch_ops(Ir& ir, block b) {
    if constexpr (supplies::prefetch_ops<Ir>) ir.prefetch_ops(b);
  }

  /// Asked of a call that inlining has copied. True if a bare adapter can answer `can_inline` for it before
  /// its block is written back, because `adapt_inlined` has noted where it went.
  static bool knows_place_of(Ir& ir, op copied_call) {
    if constexpr (supplies::knows_place_of<Ir>) {
      return ir.knows_place_of(copied_call);
    } else {
      return false;
    }
  }

  /// The op's `effects`, except that `may_trap` may be true where it need not be. Algorithms that ignore that
  /// field ask this instead, for every op, so supply it if proving that an op cannot trap is slow.
  static op_effects effects_but_traps(Ir& ir, op o) {
    if constexpr (restates_effects<Ir>) {
      return ir.effects_but_traps(o);
    } else {
      return ir_traits<Ir>::effects(ir, o);
    }
  }

  // Storage and explicit order

  /// Where the memory behind the value comes from. May be asked of an ambient value.
  static value_storage_t<Ir> storage_of(Ir& ir, value v) {
    if constexpr (supplies::storage_of<Ir>) {
      return ir.storage_of(v);
    } else {
      return {};
    }
  }

  /// Appends the memory that the op's own `reads` and `writes` touch: all of it, or nothing. An op for which
  /// nothing is appended may touch anything in its resource classes, and so must one that orders other
  /// accesses, as an atomic op does.
  static void storage_accesses(Ir& ir, op o, std::vector<storage_access_t<Ir>>& accesses) {
    if constexpr (supplies::storage_accesses<Ir>) ir.storage_accesses(o, accesses);
  }

  /// False if `reader`, whenever it runs after `writer`, is known not to see what that wrote. The two may
  /// still conflict: the write may replace what an earlier run of the reader needs.
  static bool may_read_from(Ir& ir, op reader, op writer) {
    if constexpr (supplies::may_read_from<Ir>) {
      return ir.may_read_from(reader, writer);
    } else {
      return ir_traits<Ir>::conflicts(ir, reader, writer);
    }
  }

  /// Appends every must-follow edge that has the op at either end.
  static void order_edges(Ir& ir, op o, std::vector<order_edge_t<Ir>>& edges) {
    if constexpr (supplies::order_edges<Ir>) ir.order_edges(o, edges);
  }

  // Lifetimes and recomputation

  /// Asked of an op's operand, and not of a block's output. A buffer that has an `unknown` use lives until
  /// its own block releases it, or else to the end. So say `access` of a plain value. Without this member, a
  /// use is assumed to keep a reference only if the value is an allocation.
  static storage_use storage_use_of(Ir& ir, const use_t<Ir>& site) {
    if constexpr (supplies::storage_use_of<Ir>) {
      return ir.storage_use_of(site);
    } else {
      return storage_use::unknown;
    }
  }

  /// Empty for a value that needs no memory of its own: a number in a register, a pointer into other memory.
  static std::optional<buffer_facts> buffer_info(Ir& ir, value v) {
    if constexpr (supplies::buffer_info<Ir>) {
      return ir.buffer_info(v);
    } else {
      return buffer_facts{};
    }
  }

  /// True if each trip of the loop ends before the next starts, so that all can use one buffer.
  static bool is_sequential_loop(Ir& ir, op loop) {
    if constexpr (supplies::is_sequential_loop<Ir>) {
      return ir.is_sequential_loop(loop);
    } else {
      return false;
    }
  }

  /// False if the op's users must all see one run of it, though its effects and `can_clone` allow a second:
  /// it may read a clock, or its result has an identity that no effect shows.
  static bool can_recompute(Ir& ir, op o) {
    if constexpr (supplies::can_recompute<Ir>) {
      return ir.can_recompute(o);
    } else {
      return true;
    }
  }

  // Attributes and value flow

  /// Sets an integer attribute on the op, replacing any of that name. The op's definition gives the name no
  /// meaning.
  /// `attribute_value` reads it back. False if the adapter cannot.
  static bool set_integer_attribute(Ir& ir, op o, std::string_view name, std::int64_t number) {
    if constexpr (supplies::set_integer_attribute<Ir>) ir.set_integer_attribute(o, name, number);
    return supplies::set_integer_attribute<Ir>;
  }

  /// The value of an attribute of any kind, as text that no other value has. Empty if the op has no such
  /// attribute, or no text tells its value from others.
  static std::optional<std::string> printed_attribute(Ir& ir, op o, std::string_view name) {
    if constexpr (supplies::printed_attribute<Ir>) {
      return ir.printed_attribute(o, name);
    } else {
      return std::nullopt;
    }
  }

  /// Appends a `result_part` for each result that has one. Asked of an op with regions.
  static void result_parts(Ir& ir, op o, std::vector<result_part_t<Ir>>& parts) {
    if constexpr (supplies::result_parts<Ir>) ir.result_parts(o, parts);
  }

  // Hashes. Each should cover all that its comparison does: code that differs only in what is left out is
  // compared pair by pair. Something that equals only itself may hash its own handle.

  /// Equal for functions that have the `same_header`.
  static std::size_t header_hash(Ir& ir, region_t<Ir> function) {
    if constexpr (hashes_headers<Ir>) {
      return ir.header_hash(function);
    } else {
      return 0;
    }
  }

  /// Equal for block arguments that are the `same_argument`.
  static std::size_t argument_hash(Ir& ir, value argument) {
    if constexpr (hashes_arguments<Ir>) {
      return ir.argument_hash(argument);
    } else {
      return 0;
    }
  }

  /// Equal for two calls that are the `same_call`, and for two other ops that are the `same_operation`. It
  /// covers what `operation_hash` cannot, since that is not asked of calls, and leaves out whatever
  /// `same_when_merged` ignores.
  static std::size_t exact_hash(Ir& ir, op o) {
    if constexpr (hashes_exactly<Ir>) {
      return ir.exact_hash(o);
    } else {
      return 0;
    }
  }

  // Merging equal ops

  /// Two operands that may swap places without changing what the op means. Equal ops give one
  /// answer.
  static std::optional<operand_pair> commutative_operands(Ir& ir, op o) {
    if constexpr (supplies::commutative_operands<Ir>) {
      return ir.commutative_operands(o);
    } else {
      return std::nullopt;
    }
  }

  /// Like `same_operation`, but flags that `merge` reconciles do not count. `operation_hash` must be equal
  /// for such ops too. It counts only if the adapter also has `merge`; otherwise the kept op could keep a
  /// flag that does not hold for the duplicate's users.
  static bool same_when_merged(Ir& ir, op_merge_t<Ir> ops) {
    if constexpr (supplies::same_when_merged<Ir> && supplies::merge<Ir>) {
      return ir.same_when_merged(ops);
    } else {
      return ir_traits<Ir>::same_operation(ir, ops.kept, ops.duplicate);
    }
  }

  /// False if two equal ops must stay separate, though their effects allow one to serve for both.
  static bool can_merge(Ir& ir, op_merge_t<Ir> ops) {
    if constexpr (supplies::can_merge<Ir>) {
      return ir.can_merge(ops);
    } else {
      return true;
    }
  }

  /// `kept` is about to replace `duplicate`. The adapter drops from it each flag or promise that `duplicate`
  /// lacks.
  static void merge(Ir& ir, op_merge_t<Ir> ops) {
    if constexpr (supplies::merge<Ir>) ir.merge(ops);
  }

  // Sizes

  /// The memory that the value holds while it lives. Empty if that is not known; never a guess. Take
  /// `dimensions` by const reference.
  static std::optional<std::uint64_t> size_in_bytes(Ir& ir, value v, const dimension_values& dimensions) {
    if constexpr (supplies::size_in_bytes<Ir>) {
      return ir.size_in_bytes(v, dimensions);
    } else {
      return std::nullopt;
    }
  }

  // Ops that nothing describes

  /// False if the op's effects are unknown only because nothing describes it. A call of a function that can
  /// be read is described, and so is an op that says it has side effects.
  static bool is_described(Ir& ir, op o) {
    if constexpr (supplies::is_described<Ir> || is_indexed_view<Ir>) {
      return ir.is_described(o);
    } else {
      if (ir_traits<Ir>::effects(ir, o) != unknown_effects) return true;
      if constexpr (call_ir<Ir>) return ir.call_of(o).has_value();
      return false;
    }
  }

  /// The name by which a `purity_claim` knows the op. It differs from `op_name` where one kind of op stands
  /// for many operations, as a call of a declared function does.
  static std::string_view purity_name(Ir& ir, op o) {
    if constexpr (supplies::purity_name<Ir>) {
      return ir.purity_name(o);
    } else {
      return ir_traits<Ir>::op_name(ir, o);
    }
  }

  /// From now on, each op that `claim` accepts has no effects of its own, and is treated in every respect as
  /// a known pure op is. A claim replaces the one before, and an empty one ends it.
  ///
  /// An `indexed` view does this itself for an adapter that does not. False if neither can.
  static bool assume_pure(Ir& ir, const purity_claim& claim) {
    if constexpr (supplies::assume_pure<Ir> || is_indexed_view<Ir>) ir.assume_pure(claim);
    return supplies::assume_pure<Ir> || is_indexed_view<Ir>;
  }

  // Back ends

  /// The type of the value's elements, or of a scalar, as the IR spells it. Nothing if that is not known, and
  /// empty text for a result that the op leaves out.
  static std::optional<std::string> element_type_of(Ir& ir, value v) {
    if constexpr (supplies::element_type_of<Ir>) {
      return ir.element_type_of(v);
    } else {
      return std::nullopt;
    }
  }

  /// Empty if the op has no such attribute, or one that is no number, string or list.
  static std::optional<attribute_contents> attribute_value(Ir& ir, op o, std::string_view name) {
    if constexpr (supplies::attribute_value<Ir>) {
      return ir.attribute_value(o, name);
    } else {
      auto text = ir_traits<Ir>::attribute_text(ir, o, name);
      return text ? std::optional{attribute_contents{{std::move(*text)}}} : std::nullopt;
    }
  }

  /// Whether a value that no op makes is known before the program runs, as a weight is. May be asked of an
  /// ambient value.
  static bool holds_constant(Ir& ir, value v) {
    if constexpr (supplies::holds_constant<Ir>) {
      return ir.holds_constant(v);
    } else {
      return false;
    }
  }

  /// The name that `set_backend` gave the region. May be asked of any region.
  static std::optional<std::string> backend_of(Ir& ir, region_t<Ir> body) {
    if constexpr (supplies::backend_of<Ir>) {
      return ir.backend_of(body);
    } else {
      return std::nullopt;
    }
  }

  /// Records in the program that the body of a function or of a wrapper is for this back end.
  static void set_backend(Ir& ir, region_t<Ir> body, std::string_view name) {
    if constexpr (supplies::set_backend<Ir>) ir.set_backend(body, name);
  }

  // Sets of blocks, and inlining

  /// False if the block must stay in its function whatever its ops are, as one whose address is taken must.
  static bool can_move_block(Ir& ir, block b) {
    if constexpr (supplies::can_move_block<Ir>) {
      return ir.can_move_block(b);
    } else {
      return true;
    }
  }

  /// True if the op may go to a new function together with its whole block, though `can_outline` or
  /// `is_frame_bound` keeps it from going alone: a branch, a landing pad.
  static bool can_move_with_block(Ir& ir, op o) {
    if constexpr (supplies::can_move_with_block<Ir>) {
      return ir.can_move_with_block(o);
    } else {
      return false;
    }
  }

  /// Appends the ops that must be erased if this one moves with its block: for a lifetime marker, all those
  /// of its stack cell. They have no results, and the program does the same without them.
  static void markers_to_drop(Ir& ir, op o, std::vector<op>& markers) {
    if constexpr (supplies::markers_to_drop<Ir>) ir.markers_to_drop(o, markers);
  }

  /// Whether `add_placeholder` can make a value of this one's type.
  static bool can_add_placeholder(Ir& ir, value like) {
    if constexpr (supplies::can_add_placeholder<Ir> && supplies::add_placeholder<Ir>) {
      return ir.can_add_placeholder(like);
    } else {
      return false;
    }
  }

  /// The op is expected to run seldom or never: `unreachable`, a call of a cold function.
  static bool is_cold(Ir& ir, op o) {
    if constexpr (supplies::is_cold<Ir>) {
      return ir.is_cold(o);
    } else {
      return false;
    }
  }

  /// The new function holds a cold path. The adapter tells later stages not to inline it again.
  static void mark_cold(Ir& ir, region_t<Ir> function) {
    if constexpr (supplies::mark_cold<Ir>) ir.mark_cold(function);
  }

  /// True if an op that only runs its one region means nothing more, so that the region's ops can take its
  /// place. It has no attribute that would be lost, and bounds no lifetime.
  static bool can_dissolve(Ir& ir, op o) {
    if constexpr (supplies::can_dissolve<Ir>) {
      return ir.can_dissolve(o);
    } else {
      return false;
    }
  }

  /// True for an op of a function's entry block whose inlined copy must go to the start of the caller: a
  /// stack cell of fixed size. Its operands are ambient.
  static bool belongs_at_entry(Ir& ir, op o) {
    if constexpr (supplies::belongs_at_entry<Ir>) {
      return ir.belongs_at_entry(o);
    } else {
      return false;
    }
  }

  /// The body has been copied to the call's place, and the call is about to be erased. The adapter rewrites
  /// what the copies say of their old function: locations, metadata, references to the call's attributes. It
  /// neither moves ops nor changes their operands. On a bare IR the copies may be in no list yet.
  static void adapt_inlined(Ir& ir, const inlined_call_t<Ir>& done) {
    if constexpr (supplies::adapt_inlined<Ir>) ir.adapt_inlined(done);
  }

  /// The function's name, for messages and for options that list functions.
  static std::string function_name(Ir& ir, region_t<Ir> function) {
    if constexpr (supplies::function_name<Ir>) {
      return ir.function_name(function);
    } else {
      return {};
    }
  }

  // Vetoes and limits

  /// Whether this use of a constant, be it ambient or made by an op, may take a parameter instead. Without
  /// it, no ambient one may. For one that an op makes, `can_pass` and `accepts_passed` are asked as well.
  static bool can_vary(Ir& ir, const use_t<Ir>& site) {
    if constexpr (supplies::can_vary<Ir>) {
      return ir.can_vary(site);
    } else {
      return false;
    }
  }

  /// False if the uses of `old` cannot take `now` instead, though the two are equal and of one type.
  static bool can_replace(Ir& ir, value old, value now) {
    if constexpr (supplies::can_replace<Ir>) {
      return ir.can_replace(old, now);
    } else {
      return true;
    }
  }

  /// True if a wrapper may yield the value even where `can_pass` refuses it as a function's result.
  static bool can_yield(Ir& ir, value v) {
    if constexpr (supplies::can_yield<Ir>) {
      return ir.can_yield(v);
    } else {
      return false;
    }
  }

  /// True if one call may pass the value for two parameters, which the callee cannot know to be the same.
  static bool can_pass_twice(Ir& ir, value v) {
    if constexpr (supplies::can_pass_twice<Ir>) {
      return ir.can_pass_twice(v);
    } else {
      return false;
    }
  }

  /// A hash of what a new function inherits from the one around this block, such as its target. Code in
  /// blocks with different hashes is never outlined into one shared function.
  static std::uint64_t settings_hash(Ir& ir, block b) {
    if constexpr (supplies::settings_hash<Ir>) {
      return ir.settings_hash(b);
    } else {
      return 0;
    }
  }

  /// The most parameters and results of a new function that is called from this block.
  static call_limits call_limits_in(Ir& ir, block b) {
    if constexpr (supplies::call_limits_in<Ir>) {
      return ir.call_limits_in(b);
    } else {
      return {};
    }
  }
};

}  // namespace detail
}  // namespace regraft
