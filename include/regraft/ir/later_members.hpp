// The optional members that release 0.1 did not have: how each is recognised, and the answer without it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/ir/attribute_contents.hpp>
#include <regraft/ir/detail/member_signature.hpp>
#include <regraft/ir/effects.hpp>
#include <regraft/ir/flow.hpp>
#include <regraft/ir/merging.hpp>
#include <regraft/ir/readable.hpp>
#include <regraft/ir/sizes.hpp>
#include <regraft/ir/storage.hpp>

/// An older adapter may use one of these names for something else. So a member counts only if it is one
/// public function, neither overloaded nor a template, with the signature shown. It may be static, const or
/// noexcept, and take a const reference in place of a value. Anything else is ignored, so assert what you
/// mean to supply:
///
///     static_assert(regraft::supplies::can_replace<my_adapter>);
///
/// An `indexed` view supplies what its adapter does.
namespace regraft::supplies {

template <class Ir>
concept storage_of = detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::storage_of),
                                           value_storage_t<Ir>(value_t<Ir>)>;

template <class Ir>
concept storage_accesses = detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::storage_accesses),
                                                 void(op_t<Ir>, std::vector<storage_access_t<Ir>>&)>;

template <class Ir>
concept may_read_from =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::may_read_from), bool(op_t<Ir>, op_t<Ir>)>;

template <class Ir>
concept order_edges = detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::order_edges),
                                            void(op_t<Ir>, std::vector<order_edge_t<Ir>>&)>;

template <class Ir>
concept printed_attribute = detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::printed_attribute),
                                                  std::optional<std::string>(op_t<Ir>, std::string_view)>;

template <class Ir>
concept result_parts = detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::result_parts),
                                             void(op_t<Ir>, std::vector<result_part_t<Ir>>&)>;

template <class Ir>
concept commutative_operands =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::commutative_operands),
                          std::optional<operand_pair>(op_t<Ir>)>;

template <class Ir>
concept same_when_merged =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::same_when_merged), bool(op_merge_t<Ir>)>;

template <class Ir>
concept can_merge =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::can_merge), bool(op_merge_t<Ir>)>;

template <class Ir>
concept merge = detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::merge), void(op_merge_t<Ir>)>;

template <class Ir>
concept can_replace =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::can_replace), bool(value_t<Ir>, value_t<Ir>)>;

template <class Ir>
concept can_yield =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::can_yield), bool(value_t<Ir>)>;

template <class Ir>
concept call_limits_in =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::call_limits_in), call_limits(block_t<Ir>)>;

template <class Ir>
concept can_pass_twice =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::can_pass_twice), bool(value_t<Ir>)>;

template <class Ir>
concept settings_hash =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::settings_hash), std::uint64_t(block_t<Ir>)>;

template <class Ir>
concept size_in_bytes = detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::size_in_bytes),
                                              std::optional<std::uint64_t>(value_t<Ir>, dimension_values)>;

template <class Ir>
concept is_described =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::is_described), bool(op_t<Ir>)>;

template <class Ir>
concept purity_name =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::purity_name), std::string_view(op_t<Ir>)>;

template <class Ir>
concept assume_pure =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::assume_pure), void(purity_claim)>;

template <class Ir>
concept element_type_of = detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::element_type_of),
                                                std::optional<std::string>(value_t<Ir>)>;

template <class Ir>
concept attribute_value =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::attribute_value),
                          std::optional<attribute_contents>(op_t<Ir>, std::string_view)>;

template <class Ir>
concept holds_constant =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::holds_constant), bool(value_t<Ir>)>;

template <class Ir>
concept backend_of = detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::backend_of),
                                           std::optional<std::string>(region_t<Ir>)>;

template <class Ir>
concept set_backend = detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::set_backend),
                                            void(region_t<Ir>, std::string_view)>;

/// See `mergeable_ir`.
template <class Ir>
concept regions_to_compare = detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::regions_to_compare),
                                                   std::vector<region_t<Ir>>(op_t<Ir>)>;

/// This and the next count only together. See `movable_ir`.
template <class Ir>
concept can_materialize =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::can_materialize), bool(value_t<Ir>)>;

template <class Ir>
concept materialize =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::materialize), op_t<Ir>(value_t<Ir>)>;

}  // namespace regraft::supplies

namespace regraft {

template <readable_ir Ir>
struct ir_traits;

namespace detail {

/// Part of `ir_traits`.
template <readable_ir Ir>
struct later_traits {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using block = block_t<Ir>;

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

  // Attributes and value flow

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
  /// for such ops too. It counts only beside `merge`, without which a flag would outlive its reason.
  static bool same_when_merged(Ir& ir, op_merge_t<Ir> ops) {
    if constexpr (supplies::same_when_merged<Ir> && supplies::merge<Ir>) {
      return ir.same_when_merged(ops);
    } else {
      return ir_traits<Ir>::same_operation(ir, ops.kept, ops.duplicate);
    }
  }

  /// False if two equal ops must stay two, though their effects allow one to serve for both.
  static bool can_merge(Ir& ir, op_merge_t<Ir> ops) {
    if constexpr (supplies::can_merge<Ir>) {
      return ir.can_merge(ops);
    } else {
      return true;
    }
  }

  /// One op is about to serve for both. The adapter drops from it each promise that the other does not make.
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

  // Vetoes and limits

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
  /// blocks with different hashes gets no function in common.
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
