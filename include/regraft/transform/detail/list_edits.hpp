// A transaction on lists of values: all its changes are checked first, and then all are made.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/navigation.hpp>
#include <regraft/ir/refusal.hpp>
#include <regraft/ir/signatures.hpp>
#include <regraft/transform/edit_report.hpp>

namespace regraft::detail {

template <names_handles Ir>
using slot_list = std::vector<slot_t<Ir>>;

template <names_handles Ir>
edit_report<Ir> refused(const refusal_t<Ir>& why) {
  return {.op = std::nullopt, .function = std::nullopt, .added = {}, .refusals = {why}};
}

template <names_handles Ir, std::predicate<std::size_t> Keep>
slot_list<Ir> slots_where(std::size_t size, Keep keep) {
  slot_list<Ir> slots;
  for (std::size_t index = 0; index < size; ++index) {
    if (keep(index)) slots.push_back(slot_t<Ir>::kept(index));
  }
  return slots;
}

/// The slots of an edit that keeps all `size` entries, and inserts a new one at `index`.
template <names_handles Ir>
slot_list<Ir> slots_with(std::size_t size, std::size_t index, value_t<Ir> value) {
  auto slots = detail::slots_where<Ir>(size, [](std::size_t /*index*/) { return true; });
  slots.insert(slots.begin() + static_cast<std::ptrdiff_t>(index), slot_t<Ir>::added(value));
  return slots;
}

/// Sets the bits of `mask` that `indices` name. Returns the first index that is out of range, if any.
inline std::optional<std::size_t> mark_indices(std::span<const std::size_t> indices,
                                               std::vector<bool>& mask) {
  for (const std::size_t index : indices) {
    if (index >= mask.size()) return index;
    mask[index] = true;
  }
  return std::nullopt;
}

/// The indices of the block's data arguments, without their control tokens. An edit's slots count only these.
template <readable_ir Ir>
std::vector<std::size_t> primary_arguments(Ir& ir, block_t<Ir> block) {
  std::vector<bool> follows(detail::count(ir.arguments(block)));
  for (std::size_t index = 0; index < follows.size(); ++index) {
    if (const auto other = ir_traits<Ir>::companion(ir, block, index)) follows[*other] = true;
  }
  std::vector<std::size_t> primary;
  for (std::size_t index = 0; index < follows.size(); ++index) {
    if (!follows[index]) primary.push_back(index);
  }
  return primary;
}

/// In the order in which a set of edits is made: uses go before the values that they may hold.
enum class list_kind : std::uint8_t { operands, outputs, arguments, results, signature };

template <names_handles Ir>
struct list_edit {
  list_kind kind{};
  op_t<Ir> op{};        // Of operands and results.
  block_t<Ir> block{};  // Of outputs and arguments; a function's entry block.
  slot_list<Ir> slots{};
  slot_list<Ir> result_slots{};  // Of a function; `slots` are its parameters.

  /// An edit of the list that the use is part of.
  static list_edit of_uses(const use_t<Ir>& list, slot_list<Ir> slots) {
    return {list.op ? list_kind::operands : list_kind::outputs, list.op.value_or(op_t<Ir>{}), list.block,
            std::move(slots)};
  }
};

/// The op to name in a refusal.
template <navigable_ir Ir>
std::optional<op_t<Ir>> subject_of(Ir& ir, const list_edit<Ir>& edit) {
  if (edit.kind == list_kind::operands || edit.kind == list_kind::results) return edit.op;
  return ir.parent_op(ir.parent_region(edit.block));
}

/// Whether the adapter allows the edit.
template <navigable_ir Ir>
bool host_allows(Ir& ir, const list_edit<Ir>& edit) {
  const slots_t<Ir> slots{edit.slots};
  if constexpr (list_editable_ir<Ir>) {
    if (edit.kind == list_kind::operands) return ir.can_edit_operands(edit.op, slots);
    if (edit.kind == list_kind::results) return ir.can_edit_results(edit.op, slots);
    if (edit.kind == list_kind::arguments) return ir.can_edit_arguments(edit.block, slots);
    if (edit.kind == list_kind::outputs) return true;
  }
  if constexpr (signature_ir<Ir>) {
    return ir.can_edit_signature(ir.parent_region(edit.block), slots, slots_t<Ir>{edit.result_slots});
  } else {
    return false;
  }
}

/// Applies edits that were planned earlier, although the adapter may since have replaced the ops and results
/// that they name.
template <navigable_ir Ir>
class list_editor {
  using op = op_t<Ir>;
  using value = value_t<Ir>;

 public:
  explicit list_editor(Ir& ir) : ir_(ir) {}

  [[nodiscard]] op current(op original) const {
    const op* replacement = ops_.find(original);
    return replacement != nullptr ? *replacement : original;
  }

  void make(list_edit<Ir>& edit) {
    for (auto* list : {&edit.slots, &edit.result_slots}) {
      for (auto& slot : *list) {
        if (const value* replacement = slot.old ? nullptr : values_.find(slot.value))
          slot.value = *replacement;
      }
    }
    const slots_t<Ir> slots{edit.slots};
    if constexpr (list_editable_ir<Ir>) {
      if (edit.kind == list_kind::operands || edit.kind == list_kind::results) make_on_op(edit);
      if (edit.kind == list_kind::arguments) ir_.edit_arguments(edit.block, slots);
      if constexpr (has_outputs<Ir>) {
        if (edit.kind == list_kind::outputs) ir_.edit_outputs(edit.block, slots);
      }
    }
    if constexpr (signature_ir<Ir>) {
      if (edit.kind == list_kind::signature) {
        ir_.edit_signature(ir_.parent_region(edit.block), slots, slots_t<Ir>{edit.result_slots});
      }
    }
  }

 private:
  void make_on_op(const list_edit<Ir>& edit)
    requires list_editable_ir<Ir>
  {
    const op before = current(edit.op);
    const slots_t<Ir> slots{edit.slots};
    const bool of_operands = edit.kind == list_kind::operands;
    detail::assign(old_results_, ir_.results(before));
    const op after = of_operands ? op{ir_.edit_operands(before, slots)} : op{ir_.edit_results(before, slots)};
    if (after == before) return;
    // Only original handles may be keys: the host can give a freed one out again.
    if (!ops_.contains(edit.op)) {
      std::size_t index = 0;
      for (const value result : ir_.results(after)) {
        if (const auto old = of_operands ? std::optional{index} : slots[index].old)
          values_[old_results_[*old]] = result;
        ++index;
      }
    }
    ops_[edit.op] = after;
  }

  Ir& ir_;
  map_of<Ir, op, op> ops_;
  map_of<Ir, value, value> values_;
  std::vector<value> old_results_;
};

/// Edits that are made together or not at all. Each list may be edited only once.
template <navigable_ir Ir>
class edit_set {
  using value = value_t<Ir>;

 public:
  std::vector<list_edit<Ir>> edits;

  explicit edit_set(Ir& ir) : ir_(ir), editor_(ir) {}

  /// Why the edits cannot be made, if so. A value may go only if all its uses do.
  std::optional<refusal_t<Ir>> check(std::optional<op_t<Ir>> unit) {
    for (const auto& edit : edits) {
      if (edit.kind == list_kind::operands)
        kept_operands_[edit.op] = survivors(edit.slots, ir_.operands(edit.op));
      if (edit.kind == list_kind::outputs) {
        kept_outputs_[edit.block] = survivors(edit.slots, ir_traits<Ir>::outputs(ir_, edit.block));
      }
    }
    for (const auto& edit : edits) {
      const auto index = first_in_use(edit);
      if (!index && detail::host_allows(ir_, edit)) continue;
      const auto subject = detail::subject_of(ir_, edit);
      return refusal_t<Ir>{index ? refusal_kind::still_in_use : refusal_kind::cannot_edit, unit,
                           subject == unit ? std::nullopt : subject, index};
    }
    return std::nullopt;
  }

  void make(list_kind kind) {
    for (auto& edit : edits) {
      if (edit.kind == kind) editor_.make(edit);
    }
  }

  void make_all() {
    using enum list_kind;
    for (const list_kind kind : {operands, outputs, arguments, results, signature}) make(kind);
  }

  [[nodiscard]] op_t<Ir> current(op_t<Ir> original) const { return editor_.current(original); }

 private:
  template <range_of<value> Values>
  static std::vector<bool> survivors(const slot_list<Ir>& slots, Values&& list) {
    std::vector<bool> kept(detail::count(list));
    for (const auto& slot : slots) {
      if (slot.old) kept[*slot.old] = true;
    }
    return kept;
  }

  std::optional<std::size_t> first_in_use(const list_edit<Ir>& edit) {
    if (edit.kind == list_kind::operands || edit.kind == list_kind::outputs) return std::nullopt;
    const auto values = edit.kind == list_kind::results
                            ? regraft::to_vector<value>(ir_.results(edit.op))
                            : regraft::to_vector<value>(ir_.arguments(edit.block));
    auto kept = survivors(edit.slots, values);
    if (edit.kind == list_kind::arguments) {
      const auto primary = detail::primary_arguments(ir_, edit.block);
      const auto kept_primary = std::exchange(kept, std::vector<bool>(values.size()));
      for (std::size_t i = 0; i < primary.size(); ++i) {
        kept[primary[i]] = kept_primary[i];
        if (const auto other = ir_traits<Ir>::companion(ir_, edit.block, primary[i]))
          kept[*other] = kept_primary[i];
      }
    }
    for (std::size_t index = 0; index < values.size(); ++index) {
      if (!kept[index] && keeps_a_use(values[index])) return index;
    }
    return std::nullopt;
  }

  bool keeps_a_use(value v) {
    if (ir_traits<Ir>::is_ambient(ir_, v)) return false;
    for (const use_t<Ir> site : ir_.uses(v)) {
      const auto* kept = site.op ? kept_operands_.find(*site.op) : kept_outputs_.find(site.block);
      if (kept == nullptr || (*kept)[site.index]) return true;
    }
    return false;
  }

  Ir& ir_;
  list_editor<Ir> editor_;
  map_of<Ir, op_t<Ir>, std::vector<bool>> kept_operands_;
  map_of<Ir, block_t<Ir>, std::vector<bool>> kept_outputs_;
};

}  // namespace regraft::detail
