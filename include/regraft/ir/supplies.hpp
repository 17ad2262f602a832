// A concept for each adapter member that is newer than release 0.1, which detects it by its signature.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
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
concept effects_but_traps =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::effects_but_traps), op_effects(op_t<Ir>)>;

template <class Ir>
concept prefetch_ops =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::prefetch_ops), void(block_t<Ir>)>;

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
concept header_hash =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::header_hash), std::size_t(region_t<Ir>)>;

template <class Ir>
concept argument_hash =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::argument_hash), std::size_t(value_t<Ir>)>;

template <class Ir>
concept exact_hash =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::exact_hash), std::size_t(op_t<Ir>)>;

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

// Lifetimes and recomputation: see ir/storage.hpp.

template <class Ir>
concept storage_use_of =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::storage_use_of), storage_use(use_t<Ir>)>;

template <class Ir>
concept buffer_info = detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::buffer_info),
                                            std::optional<buffer_facts>(value_t<Ir>)>;

template <class Ir>
concept is_sequential_loop =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::is_sequential_loop), bool(op_t<Ir>)>;

template <class Ir>
concept can_recompute =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::can_recompute), bool(op_t<Ir>)>;

template <class Ir>
concept set_integer_attribute =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::set_integer_attribute),
                          void(op_t<Ir>, std::string_view, std::int64_t)>;

// Control flow: see ir/cfg.hpp.

template <class Ir>
concept can_add_blocks =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::can_add_blocks), bool(region_t<Ir>)>;

template <class Ir>
concept can_retarget = detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::can_retarget),
                                             bool(block_t<Ir>, block_t<Ir>)>;

template <class Ir>
concept create_block = detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::create_block),
                                             block_t<Ir>(block_t<Ir>, std::span<const value_t<Ir>>)>;

template <class Ir>
concept split_block = detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::split_block),
                                            block_t<Ir>(position_t<Ir>, std::span<const value_t<Ir>>)>;

template <class Ir>
concept add_jump = detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::add_jump),
                                         void(block_t<Ir>, block_t<Ir>, std::span<const value_t<Ir>>)>;

template <class Ir>
concept retarget =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::retarget),
                          void(block_t<Ir>, std::span<const block_t<Ir>>, std::span<const value_t<Ir>>)>;

template <class Ir>
concept redirect_edges = detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::redirect_edges),
                                               void(block_t<Ir>, block_t<Ir>, block_t<Ir>)>;

template <class Ir>
concept add_selector = detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::add_selector),
                                             value_t<Ir>(block_t<Ir>, std::size_t)>;

template <class Ir>
concept add_dispatch = detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::add_dispatch),
                                             void(block_t<Ir>, value_t<Ir>, std::span<const block_t<Ir>>)>;

template <class Ir>
concept can_add_placeholder =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::can_add_placeholder), bool(value_t<Ir>)>;

template <class Ir>
concept add_placeholder = detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::add_placeholder),
                                                value_t<Ir>(block_t<Ir>, value_t<Ir>)>;

template <class Ir>
concept move_blocks = detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::move_blocks),
                                            void(std::span<const block_t<Ir>>, region_t<Ir>)>;

template <class Ir>
concept can_move_block =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::can_move_block), bool(block_t<Ir>)>;

template <class Ir>
concept mark_cold =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::mark_cold), void(region_t<Ir>)>;

template <class Ir>
concept can_move_with_block =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::can_move_with_block), bool(op_t<Ir>)>;

template <class Ir>
concept markers_to_drop = detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::markers_to_drop),
                                                void(op_t<Ir>, std::vector<op_t<Ir>>&)>;

template <class Ir>
concept is_cold = detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::is_cold), bool(op_t<Ir>)>;

// Inlining: see ir/inlining.hpp.

template <class Ir>
concept can_inline = detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::can_inline), bool(op_t<Ir>)>;

template <class Ir>
concept can_dissolve =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::can_dissolve), bool(op_t<Ir>)>;

template <class Ir>
concept belongs_at_entry =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::belongs_at_entry), bool(op_t<Ir>)>;

template <class Ir>
concept knows_place_of =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::knows_place_of), bool(op_t<Ir>)>;

template <class Ir>
concept adapt_inlined =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::adapt_inlined), void(inlined_call_t<Ir>)>;

template <class Ir>
concept function_name =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::function_name), std::string(region_t<Ir>)>;

// Near twins: see ir/equivalence.hpp.

template <class Ir>
concept can_vary = detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::can_vary), bool(use_t<Ir>)>;

template <class Ir>
concept can_vary_callee =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::can_vary_callee), bool(op_t<Ir>)>;

template <class Ir>
concept create_callee_address =
    detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::create_callee_address),
                          new_value_t<Ir>(op_t<Ir>)>;

template <class Ir>
concept make_indirect = detail::has_signature<Ir, decltype(&detail::adapter_of<Ir>::make_indirect),
                                              op_t<Ir>(op_t<Ir>, value_t<Ir>)>;

}  // namespace regraft::supplies
