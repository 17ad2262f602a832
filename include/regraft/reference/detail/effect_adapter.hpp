// The reference adapter's members that say what running an op may do.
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

#include <regraft/adapters/detail/mlir_rules/stablehlo.hpp>
#include <regraft/ir/effects.hpp>
#include <regraft/reference/detail/reading_adapter.hpp>

namespace regraft::reference::detail {

class effect_adapter : public reading_adapter {
 public:
  using reading_adapter::reading_adapter;

  op_effects effects(op subject) {
    op_effects found = is_claimed(subject) ? op_effects{} : effects_by_row(subject, row(subject));
    // A tensor that shares memory is read where it is used, not where it is made.
    if (has_shared_tensors_ &&
        std::ranges::any_of(subject->operands, [&](value each) { return is_tensor(each); })) {
      found |= {.reads = all_resources, .may_trap = true};
      if (has_writable_tensors_ && writes_destination(subject)) found.writes = all_resources;
    }
    return found;
  }

  bool is_described(op subject) { return is_claimed(subject) || has_description(subject); }

  void assume_pure(purity_claim claim) {
    claim_ = std::move(claim);
    claimed_.clear();
  }

 protected:
  [[nodiscard]] bool has_claim() const { return static_cast<bool>(claim_); }

  bool is_claimed(op subject) {
    if (!claim_) return false;
    const auto [entry, is_new] = claimed_.try_emplace(subject->name.data());
    if (is_new) entry->second = claim_(subject->name, has_description(subject));
    return entry->second;
  }

  /// Whether the op's tensors are pure values, which its compiler copies wherever that is needed. MLIR's
  /// bufferization misses some such copies.
  bool has_value_semantics(op subject) {
    return is_hlo(row(subject)) ||
           (is_claimed(subject) && !rules::is_upstream(rules::dialect_of(subject->name)));
  }

  /// The body that a call runs. Empty for a declaration, and for another kind of op.
  std::optional<region> callee_of(op subject) {
    const op_row& kind = row(subject);
    return kind.shape == op_shape::call ? function_named(subject, kind.symbols[0]) : std::nullopt;
  }

 private:
  struct hlo_reader {
    effect_adapter* ir;
    op subject;

    [[nodiscard]] bool has_static_shapes() const { return ir->has_static_shapes(subject, UINT64_MAX); }

    [[nodiscard]] bool gives_floats() const {
      return std::ranges::all_of(subject->results, [&](value result) {
        const auto& found = ir->shape_of_value(result);
        return found && (found->element_type.starts_with('f') || found->element_type == "bf16");
      });
    }

    [[nodiscard]] bool maps_tensors_to_tensors() const {
      const auto is_tensor = [&](value each) { return ir->is_tensor(each); };
      return !subject->results.empty() && std::ranges::all_of(subject->operands, is_tensor) &&
             std::ranges::all_of(subject->results, is_tensor);
    }

    [[nodiscard]] bool is_set(std::string_view name) const {
      const attribute* const found = find_attribute(*subject, name);
      return found != nullptr && !rules::has_word("false []", canonical(*ir->program_, found->value));
    }

    [[nodiscard]] op_effects decomposition_effects() const {
      const auto body = ir->function_run_by(subject);
      if (!body) return unknown_effects;
      return rules::effects_of_decomposition(*ir, *body,
                                             [&](op inner) { return ir->function_run_by(inner); });
    }
  };

  std::optional<region> function_run_by(op subject) {
    const op_row& kind = row(subject);
    const bool is_composite = is_hlo(kind) &&
                              description_of(kind)->hlo->effects == rules::hlo_effects::composite &&
                              has_standard_effects(kind);
    return is_composite ? function_named(subject, rules::decomposition) : callee_of(subject);
  }

  /// A stock op with no row may write or trap, so a pattern must not claim it unless it is listed as
  /// harmless.
  bool has_description(op subject) {
    const op_row& kind = row(subject);
    if (kind.shape != op_shape::unknown || kind.effects != unknown_effects || kind.bound_in_place)
      return true;
    if (description_of(kind) != nullptr || !rules::is_upstream(rules::dialect_of(subject->name)))
      return false;
    const rules::known_ops* const known = rules::find_known_op(subject->name);
    return known == nullptr || known->traps != rules::trap_rule::never;
  }

  op_effects effects_by_row(op subject, const op_row& kind) {
    if (description_of(kind) != nullptr)
      return has_standard_effects(kind) ? described_effects(subject, kind) : kind.effects;
    op_effects found = kind.effects;
    if (kind.divides) {
      found.may_trap = subject->operands.empty() || !is_positive(subject->operands.back());
    } else if (kind.shape == op_shape::for_loop && kind.control_operands == 3) {
      // The upper bound is the likeliest to be no constant.
      found.may_trap =
          natural_number_in(subject->operands[1]).value_or(INT64_MAX) > std::int64_t{rules::modest} ||
          !is_positive(subject->operands[2]) || !natural_number_in(subject->operands[0]) ||
          holds_loop(subject);
    } else if (kind.shape == op_shape::scope) {
      // Branches may form a loop that never ends.
      const auto has_branches = [](region body) { return body->blocks.size() > 1; };
      found.may_trap = found.may_trap || std::ranges::any_of(subject->regions, has_branches) ||
                       (kind.control_operands > 0 && subject->name.starts_with("scf.") &&
                        !is_well_defined(subject->operands[0]));
    }
    if (kind.needs_static_shapes && !found.may_trap) found.may_trap = !has_modest_shapes(subject);
    return found;
  }

  op_effects described_effects(op subject, const op_row& kind) {
    if (is_hlo(kind)) return rules::effects_of(description_of(kind)->hlo->effects, hlo_reader{this, subject});
    const bool takes_memory =
        std::ranges::any_of(subject->operands, [&](value each) { return is_memref(each); });
    if (takes_memory || kind.effects.allocates) return kind.effects;
    return {.may_trap = may_trap_on_tensors(subject, *description_of(kind))};
  }

  bool may_trap_on_tensors(op subject, const op_description& description) {
    using enum rules::trap_rule;
    const std::span<const value> operands = subject->operands;
    switch (description.traps) {
      case never:
        return false;
      case static_shapes:
        return !has_static_shapes(subject, rules::modest) || has_dynamic_positions(subject) ||
               rules::has_word("linalg.pack linalg.unpack", subject->name);
      case cast:
        return !std::ranges::all_of(operands, [&](value each) { return has_static_shape(each); });
      case declared:
        return !is_axis_in_bounds(operands);
      case element_read:
        return !is_in_bounds(operands);
      case element_write:
        return operands.empty() || !is_in_bounds(operands.subspan(1));
      default:
        return true;
    }
  }

  bool has_static_shapes(op subject, std::uint64_t most_elements) {
    const auto fits = [&](value each) {
      const auto& found = shape_of_value(each);
      return !found || (found->is_static && found->elements <= most_elements);
    };
    return std::ranges::all_of(subject->operands, fits) && std::ranges::all_of(subject->results, fits);
  }

  /// Whether an operand is an index into a tensor. On a `linalg` op with a body, an `index` operand is data.
  bool has_dynamic_positions(op subject) const {
    return (subject->regions.empty() || subject->name == "tensor.pad") &&
           std::ranges::any_of(subject->operands,
                               [&](value each) { return program_->resolve(each->type) == "index"; });
  }

  /// For a tensor, and then an index for each of its axes.
  bool is_in_bounds(std::span<const value> access) {
    if (access.empty()) return false;
    const auto& found = shape_of_value(access.front());
    if (!found || !found->is_static || found->elements > rules::modest ||
        access.size() != found->extents.size() + 1)
      return false;
    return std::ranges::equal(access.subspan(1), found->extents, [&](value index, std::int64_t extent) {
      return natural_number_in(index).value_or(extent) < extent;
    });
  }

  /// For the operands of a `tensor.dim`.
  bool is_axis_in_bounds(std::span<const value> operands) {
    if (operands.size() != 2) return false;
    const auto& found = shape_of_value(operands[0]);
    const auto axis = natural_number_in(operands[1]);
    return found && found->has_rank && axis && std::cmp_less(*axis, found->extents.size());
  }

  /// Each type's text is read once.
  const std::optional<shape>& shape_of_value(value subject) {
    const auto [entry, is_new] = shapes_.try_emplace(subject->type);
    if (is_new) entry->second = shape_of(*program_, subject->type);
    return entry->second;
  }

  /// Whether the loop's body may hold another loop. An op on tensors counts as one.
  bool holds_loop(op loop) const {
    for (op inner = loop->regions.front()->blocks.front()->first; inner != nullptr; inner = inner->next) {
      if (!inner->regions.empty() || (!inner->results.empty() && is_tensor(inner->results[0]))) return true;
    }
    return false;
  }

  bool is_positive(value subject) { return natural_number_in(subject).value_or(0) > 0; }

  /// Whether the op has no shaped result, or the verifier can have checked all of its sizes and positions.
  bool has_modest_shapes(op subject) const {
    if (subject->results.empty() || (!is_tensor(subject->results[0]) && !is_memref(subject->results[0])))
      return true;
    return std::ranges::all_of(subject->operands, [&](value operand) {
      const std::string_view type = program_->resolve(operand->type);
      const auto found = shape_of(*program_, type);
      return found ? found->is_static && (found->elements <= rules::modest || is_memref(operand)) &&
                         type.find('?') == std::string_view::npos
                   : type != "index";
    });
  }

  /// Whether the value is neither poison nor undefined, on which a branch is undefined behaviour. A private
  /// function may have been outlined from the code that computes its parameters.
  bool is_well_defined(value start) {
    constexpr std::size_t most_sources = 32;
    std::vector<value> sources{start};
    for (std::size_t next = 0; next < sources.size(); ++next) {
      value source = sources[next];
      if (source->producer == nullptr) {
        if (!is_public_parameter_or_counter(source)) return false;
        continue;
      }
      const auto makes_poison = [](const attribute& entry) {
        return (entry.name == "overflowFlags" || entry.name == "fastmath") &&
               !entry.value.ends_with("<none>");
      };
      if (next >= most_sources || !rules::has_word(rules::poison_free_ops, source->producer->name) ||
          std::ranges::any_of(source->producer->properties, makes_poison)) {
        return false;
      }
      sources.insert(sources.end(), source->producer->operands.begin(), source->producer->operands.end());
    }
    return true;
  }

  bool is_public_parameter_or_counter(value argument) {
    block home = argument->owner;
    if (home == nullptr || home != home->parent->blocks.front()) return false;
    op owner = home->parent->parent;
    const op_shape shape = row(owner).shape;
    return shape == op_shape::function ? !detail::is_private(*program_, *owner)
                                       : shape == op_shape::for_loop && argument == home->arguments.front();
  }

  purity_claim claim_;
  std::unordered_map<const void*, bool> claimed_;  // By the address of a name.
  std::unordered_map<std::string_view, std::optional<shape>> shapes_;
};

}  // namespace regraft::reference::detail
