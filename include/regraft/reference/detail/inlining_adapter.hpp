// The reference adapter's members for inlining. They follow MLIR's rules, since MLIR reads the output.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>

#include <regraft/adapters/detail/mlir_rules/inlining.hpp>
#include <regraft/reference/detail/cfg_adapter.hpp>

namespace regraft::reference::detail {

class inlining_adapter : public cfg_adapter {
 public:
  using cfg_adapter::cfg_adapter;

  bool can_inline(op call) {
    if (call->name != "func.call" || call->properties.size() + call->attributes.size() != 1) return false;
    op caller = function_that_holds_any_code(call->parent);
    op callee = call_of(call)->callee->parent;
    // Functions in the same block see the same symbols.
    if (caller == nullptr || caller->parent != callee->parent || has_llvm_demands(caller) ||
        !has_settings_of(caller, callee) || !has_settings_of(callee, caller))
      return false;
    const body_needs needs = needs_of(callee);
    const auto tensor = [&](value each) { return is_tensor(each); };
    if (has_shared_tensors_ &&
        (std::ranges::any_of(call->operands, tensor) || std::ranges::any_of(call->results, tensor)))
      return false;
    // After inlining and folding, the caller might return a constant, or one tensor twice.
    if (std::ranges::any_of(call->results, tensor) && returns_tensor(caller) &&
        std::ranges::any_of(call->operands, [&](value each) { return may_fold(each, true); }))
      return false;
    // Stack allocations would pile up in a loop, and only at a function's top level is every value a valid
    // affine symbol.
    return needs.can_be_inlined &&
           (!needs.has_stack_cells || call->parent == caller->regions.front()->blocks.front()) &&
           (!needs.has_affine_ops || is_function_level(call->parent));
  }

  /// A location becomes that of a call site.
  void adapt_inlined(const inlined_call<op, value, region>& done) {
    const std::string_view site = done.call->location;
    for (op copy : site.empty() ? std::span<const op>{} : done.copies) {
      for (op each : ops_under(*copy)) {
        const std::string_view own = each->location.empty() ? "unknown" : each->location;
        each->location =
            program_->intern(std::string{"callsite("}.append(own).append(" at ").append(site).append(")"));
      }
    }
    const body_needs added = needs_of(done.callee->parent);
    if (const auto known = needs_.find(function_that_holds_any_code(done.call->parent));
        known != needs_.end()) {
      known->second.has_stack_cells = known->second.has_stack_cells || added.has_stack_cells;
      known->second.has_affine_ops = known->second.has_affine_ops || added.has_affine_ops;
    }
    has_unseen_writes_.reset();
    has_write_in_unseen_loop_.reset();
    has_unseen_aliases_.reset();
  }

  bool can_dissolve(op subject) {
    if (row(subject).shape != op_shape::scope || !subject->properties.empty() || !subject->attributes.empty())
      return false;
    return subject->name != "memref.alloca_scope" ||
           std::ranges::none_of(ops_under(*subject), [&](op inner) { return may_use_stack(inner); });
  }

  std::string function_name(region function) const {
    return attribute_text(function->parent, "sym_name").value_or("");
  }

 private:
  struct body_needs {
    bool can_be_inlined = true;
    bool has_stack_cells = false;
    bool has_affine_ops = false;
  };

  /// Null unless the block, and each around it in its function, may hold whatever a function may.
  static op function_that_holds_any_code(block place) {
    for (std::size_t depth = 0; place != nullptr && depth <= rules::deepest_inlining; ++depth) {
      op owner = place->parent->parent;
      if (owner->name == "func.func") return owner;
      if (!rules::has_word(rules::ops_that_hold_any_code, owner->name)) break;
      place = owner->parent;
    }
    return nullptr;
  }

  bool returns_tensor(op function) const {
    return std::ranges::any_of(function->regions.front()->blocks, [&](block each) {
      return each->last != nullptr && each->last->name == "func.return" &&
             std::ranges::any_of(each->last->operands, [&](value returned) { return is_tensor(returned); });
    });
  }

  bool has_settings_of(op function, op other) const {
    return std::ranges::all_of(other->attributes, [&](const attribute& entry) {
      const attribute* const own = find_attribute(*function, entry.name);
      return !rules::has_word(rules::inherited_attributes, entry.name) ||
             (own != nullptr && same_text(*program_, own->value, entry.value));
    });
  }

  /// An unranked result counts, since lowering puts its descriptor on the stack.
  bool may_use_stack(op subject) {
    const auto is_unranked = [&](value result) {
      const std::string_view type = program_->resolve(result->type);
      return type.starts_with("memref<*") || type.starts_with("tensor<*");
    };
    return row(subject).memory == memory_role::stack_cell ||
           std::ranges::any_of(subject->results, is_unranked) || rules::is_lowered_with_cell(subject->name);
  }

  bool may_be_lost(const attribute& entry) const {
    if (entry.name != "arg_attrs" && entry.name != "res_attrs")
      return rules::may_be_lost_with_function(entry.name);
    const auto entries = array_items(program_->resolve(entry.value));
    return entries && std::ranges::all_of(*entries, [&](std::string_view each) {
             return std::ranges::all_of(
                 dictionary_entries(program_->resolve(each)),
                 [](const attribute& inner) { return rules::may_be_lost_with_parameter(inner.name); });
           });
  }

  /// Reads the function once.
  body_needs needs_of(op function) {
    const auto [entry, is_new] = needs_.try_emplace(function);
    body_needs& needs = entry->second;
    if (!is_new) return needs;
    const auto is_plain = [&](const attribute& each) { return may_be_lost(each); };
    needs.can_be_inlined = function->name == "func.func" &&
                           std::ranges::all_of(function->properties, is_plain) &&
                           std::ranges::all_of(function->attributes, is_plain);
    for (op each : ops_under(*function)) {
      if (each == function) continue;
      needs.has_stack_cells = needs.has_stack_cells || may_use_stack(each);
      needs.has_affine_ops = needs.has_affine_ops || is_affine(each);
      if (row(each).bound_in_place || is_tensor_bridge(each) || is_symbol(each)) needs.can_be_inlined = false;
    }
    return needs;
  }

  std::unordered_map<op, body_needs> needs_;
};

}  // namespace regraft::reference::detail
