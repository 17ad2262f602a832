// The reference adapter's members for the memory behind values, its size, and for must-follow edges.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include <regraft/adapters/detail/mlir_rules/forms.hpp>
#include <regraft/adapters/detail/mlir_rules/sizes.hpp>
#include <regraft/adapters/detail/storage_overlap.hpp>
#include <regraft/ir/sizes.hpp>
#include <regraft/ir/storage.hpp>
#include <regraft/reference/detail/effect_adapter.hpp>

namespace regraft::reference::detail {

class storage_adapter : public effect_adapter {
 public:
  using effect_adapter::effect_adapter;

  value_storage<value> storage_of(value subject) {
    op producer = subject->producer;
    if (!may_name_memory(subject)) return {};
    if (producer == nullptr)
      return {.kind = is_parameter(subject) ? storage_kind::external : storage_kind::unknown};
    const op_row& kind = row(producer);
    if (kind.memory == memory_role::heap_cell || kind.memory == memory_role::stack_cell)
      return {.kind = subject->index == 0 ? storage_kind::allocation : storage_kind::unknown};
    if (producer->name == "memref.get_global") return {.kind = storage_kind::external};
    const bool has_base = kind.memory == memory_role::view || kind.memory == memory_role::in_place;
    if (!has_base || subject->index != 0 || producer->operands.empty()) return {};
    const bool overwrites = kind.memory == memory_role::in_place && kind.effects.writes != 0;
    return {.kind = overwrites ? storage_kind::in_place : storage_kind::view, .base = producer->operands[0]};
  }

  /// A view or a global holds no memory of its own. Whether a memref of unknown origin does is not known.
  std::optional<std::uint64_t> size_in_bytes(value subject, const dimension_values& dimensions) {
    const storage_kind kind = storage_of(subject).kind;
    if (kind == storage_kind::view || kind == storage_kind::in_place) return 0;
    if (is_memref(subject) && kind != storage_kind::allocation && !is_parameter(subject)) {
      if (kind == storage_kind::external) return 0;
      if (subject->producer == nullptr || row(subject->producer).shape != op_shape::call) return std::nullopt;
    }
    const auto read = [&](const dimension_values& bound) {
      return rules::size_of_type(canonical(*program_, subject->type), bound);
    };
    const auto [entry, is_new] = fixed_sizes_.try_emplace(subject->type);
    if (is_new) entry->second = read({});
    return entry->second ? entry->second : read(dimensions);
  }

  /// An atomic op orders all accesses, and a tensor that shares memory may lie in any.
  void storage_accesses(op subject, std::vector<storage_access<value>>& accesses) {
    const op_row& kind = row(subject);
    if (is_claimed(subject)) return;
    if (description_of(kind) != nullptr) {
      if (has_standard_effects(kind)) add_memref_accesses(subject, kind, accesses);
      return;
    }
    const bool is_access = kind.memory == memory_role::access && subject->name != "memref.atomic_rmw";
    if ((!is_access && kind.memory != memory_role::in_place) ||
        (kind.effects.reads | kind.effects.writes) == 0)
      return;
    std::span<const value> buffers = subject->operands;
    if (has_shared_tensors_ && std::ranges::any_of(buffers, [&](value each) { return is_tensor(each); }))
      return;
    // The first operand of these is only what they store.
    const bool is_copy = subject->name == "memref.copy";
    if ((is_copy || subject->name == "memref.store") && buffers.size() > 1) {
      if (is_copy) accesses.push_back({buffers[0], false});
      buffers = buffers.subspan(1);
    }
    if (!is_access && (buffers.empty() || !may_name_memory(buffers[0]))) return;
    for (value buffer : buffers) {
      if (may_name_memory(buffer))
        accesses.push_back({buffer, kind.effects.writes != 0 && (is_access || buffer == buffers[0])});
    }
  }

  storage_use storage_use_of(const regraft::use<op, block>& site) {
    op user = *site.op;
    const op_row& kind = row(user);
    if (value operand = user->operands[site.index]; !is_memref(operand)) {
      const bool exposes_memory = is_tensor(operand) && gives_memref(user);
      return exposes_memory ? storage_use::unknown : storage_use::access;
    }
    if (user->name == "memref.dealloc") return storage_use::release;
    const bool is_stored = user->name.ends_with(".store") && site.index == 0;
    constexpr std::string_view unlisted_accesses =
        "affine.load affine.store vector.load vector.store vector.transfer_read vector.transfer_write";
    const bool only_accesses = kind.memory == memory_role::access || kind.memory == memory_role::in_place ||
                               rules::has_word(unlisted_accesses, user->name) ||
                               (description_of(kind) != nullptr && user->results.empty() &&
                                rules::dialect_of(user->name) == "linalg" && user->name != "linalg.yield");
    return only_accesses && !is_stored ? storage_use::access : storage_use::unknown;
  }

  std::optional<buffer_facts> buffer_info(value subject) {
    if (is_tensor(subject)) return buffer_facts{};
    if (!is_memref(subject) || subject->producer == nullptr) return std::nullopt;
    const auto reallocates = [](const reference::use& site) { return site.user->name == "memref.realloc"; };
    if (row(subject->producer).shape == op_shape::call || subject->producer->name == "memref.realloc")
      return buffer_facts{.is_placeable = false};
    if (storage_of(subject).kind != storage_kind::allocation) return std::nullopt;
    if (std::ranges::any_of(subject->uses, reallocates)) return buffer_facts{.is_placeable = false};
    return rules::facts_of_allocation(canonical(*program_, subject->type),
                                      attribute_value(subject->producer, "alignment"));
  }

  static bool is_sequential_loop(op loop) { return rules::has_word(rules::sequential_loops, loop->name); }

  bool conflicts(op a, op b) {
    return !a->regions.empty() || !b->regions.empty() ||
           regraft::detail::accesses_may_overlap(*this, a, b, compared_accesses_);
  }

  void order_edges(op subject, std::vector<order_edge<op>>& edges) const {
    order_.append_edges(subject, edges);
  }

 private:
  /// This is asked for each of the op's operands, so the answer for a long list is kept.
  bool gives_memref(op subject) {
    constexpr std::size_t short_list = 8;
    const auto read = [&] {
      return std::ranges::any_of(subject->results, [&](value each) { return is_memref(each); });
    };
    if (subject->results.size() <= short_list) return read();
    const auto [entry, is_new] = gives_memref_.try_emplace(subject);
    if (is_new) entry->second = read();
    return entry->second;
  }

  /// If the op writes, and no attribute says which operands are only inputs, all count as written.
  void add_memref_accesses(op subject, const op_row& kind,
                           std::vector<storage_access<value>>& accesses) const {
    if ((kind.effects.reads | kind.effects.writes) != memory_resource) return;
    if (std::ranges::any_of(subject->operands, [&](value each) { return is_tensor(each); })) return;
    const auto segments = integer_array(detail::attribute_text(*program_, *subject, "operandSegmentSizes"));
    const std::int64_t inputs = segments && segments->size() == 2 ? segments->front() : 0;
    for (std::size_t i = 0; i < subject->operands.size(); ++i) {
      if (is_memref(subject->operands[i]))
        accesses.push_back(
            {subject->operands[i], kind.effects.writes != 0 && std::cmp_greater_equal(i, inputs)});
    }
  }

  /// Any dialect's type may refer to memory. Of MLIR's builtin types, only these three can.
  bool may_name_memory(value subject) const {
    const std::string_view type = program_->resolve(subject->type);
    return type.starts_with("memref") || type.starts_with("tensor") || type.starts_with("tuple") ||
           type.find('!') != std::string_view::npos;
  }

  /// A function that captures could be passed an allocation that it also names.
  bool is_parameter(value argument) {
    block home = argument->owner;
    if (home == nullptr || home->parent == nullptr || home != home->parent->blocks.front()) return false;
    const op_row& owner = row(home->parent->parent);
    return owner.shape == op_shape::function && owner.regions.isolated;
  }

  std::vector<storage_access<value>> compared_accesses_;
  std::unordered_map<std::string_view, std::optional<std::uint64_t>> fixed_sizes_;
};

}  // namespace regraft::reference::detail
