// The reference adapter's members that edit lists: operands, results, arguments, signatures and attributes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/ir/signatures.hpp>
#include <regraft/reference/detail/flow_adapter.hpp>
#include <regraft/reference/detail/text.hpp>
#include <regraft/reference/detail/wiring.hpp>
#include <regraft/reference/ir.hpp>
#include <regraft/reference/op_table.hpp>

namespace regraft::reference::detail {

class list_adapter : public flow_adapter {
  using slots = std::span<const slot<value>>;

 public:
  using flow_adapter::flow_adapter;

  // Operands

  bool can_edit_operands(op subject, slots wanted) {
    const op_row& kind = row(subject);
    if (!keeps_prefix(wanted, kind.binary ? 2 : kind.control_operands) ||
        !keeps_tokens_last(kind, subject->operands, wanted))
      return false;
    if (rules::passes_values(form_of(kind))) return can_drop_passed(subject, wanted);
    // With fewer operands, all of a loop's may be symbols, and then so are its results.
    if (only_erases(wanted))
      return kind.shape != op_shape::for_loop || !must_stay_below_function_level(subject);
    if (kind.shape == op_shape::branch) return subject->successors.size() == 1 && kind.control_operands == 0;
    return has_wired_results(kind) ? kind.shape != op_shape::scope || !kind.fixed_operands
                                   : kind.shape == op_shape::yield || kind.shape == op_shape::condition;
  }

  op edit_operands(op subject, slots wanted) {
    const op_row& kind = row(subject);
    if (kind.shape == op_shape::call)
      follow(subject, "arg_attrs", wanted.subspan(kind.control_operands), kind.control_operands);
    resize_segments(subject, case_segments, wanted, SIZE_MAX);
    resize_segments(subject, operand_segments, wanted, kind.control_operands);
    std::vector<value> operands;
    operands.reserve(wanted.size());
    for (const slot<value>& each : wanted)
      operands.push_back(each.old ? subject->operands[*each.old] : each.value);
    module::set_operands(subject, operands);
    return subject;
  }

  // Results

  bool can_edit_results(op subject, slots wanted) {
    const op_row& kind = row(subject);
    if (rules::passes_values(form_of(kind))) return can_drop_passed(subject, wanted);
    const auto is_empty = [](region body) { return body->blocks.empty(); };
    return has_wired_results(kind) && !has_unknown_exit(subject) &&
           find_attribute(*subject, result_segments) == nullptr &&
           (wanted.empty() || std::ranges::none_of(subject->regions, is_empty)) &&
           keeps_tokens_last(kind, subject->results, wanted);
  }

  op edit_results(op subject, slots wanted) {
    const op_row& kind = row(subject);
    std::vector<value> results;
    results.reserve(wanted.size());
    for (const slot<value>& each : wanted)
      results.push_back(each.old ? subject->results[*each.old]
                                 : program_->add_result(subject, each.value->type));
    follow(subject, kind.shape == op_shape::call ? "res_attrs" : kind.result_list,
           wanted.first(data_count(*program_, kind, results)));
    module::set_results(subject, results);
    forget_nests();
    return subject;
  }

  // Arguments

  std::optional<std::size_t> companion(block owner, std::size_t index) {
    const std::size_t half = owner->arguments.size() / 2;
    return has_tokens(owner) && index < half ? std::optional(index + half) : std::nullopt;
  }

  bool can_edit_arguments(block owner, slots wanted) {
    if (owner != owner->parent->blocks.front()) {
      return std::ranges::all_of(owner->predecessors, [&](const reference::use& edge) {
        return row(edge.user).shape == op_shape::branch;
      });
    }
    const op_row& kind = row(owner->parent->parent);
    if (rules::passes_values(form_of(kind))) return can_drop_passed(owner->parent->parent, wanted);
    if (has_tokens(owner))
      return owner->arguments.size() == 2 * data_count(*program_, kind, owner->arguments);
    if (kind.shape == op_shape::for_loop) return keeps_prefix(wanted, 1);
    return kind.shape == op_shape::while_loop || (kind.shape == op_shape::scope && !kind.fixed_operands);
  }

  void edit_arguments(block owner, slots wanted) {
    op holder = owner->parent->parent;
    const op_row& kind = row(holder);
    const std::size_t half = owner->arguments.size() / 2;
    std::vector<value> arguments;
    arguments.reserve(wanted.size());
    for (const slot<value>& each : wanted)
      arguments.push_back(each.old ? owner->arguments[*each.old]
                                   : program_->add_argument(owner, each.value->type));
    for (const slot<value>& each : has_tokens(owner) ? wanted : slots{}) {
      arguments.push_back(each.old ? owner->arguments[*each.old + half]
                                   : program_->add_argument(owner, kind.token_type));
    }
    module::set_arguments(owner, arguments);
    for (std::size_t r = 0; r < std::min(holder->regions.size(), kind.argument_lists.size()); ++r) {
      if (holder->regions[r] == owner->parent && owner == owner->parent->blocks.front())
        follow(holder, kind.argument_lists[r], wanted);
    }
  }

  // Signatures

  bool can_edit_signature(region function, slots /*parameters*/, slots results) {
    return !has_unknown_exit(function->parent) ||
           (results.size() == result_count(function) && keeps_prefix(results, results.size()));
  }

  region edit_signature(region function, slots parameters, slots results) {
    op definition = function->parent;
    const function_type old = signature_of(*program_, *definition).value_or(function_type{});
    function_type type;
    for (const slot<value>& each : results)
      type.results.push_back(each.old ? old.results[*each.old] : each.value->type);
    edit_arguments(function->blocks.front(), parameters);
    type.inputs = types_of(function->blocks.front()->arguments);
    rewrite(definition, "function_type", spell_function_type(type));
    follow(definition, row(definition).result_list, results);
    return function;
  }

  // Attributes

  static std::vector<std::string> attribute_names(op subject) {
    std::vector<std::string> names;
    for (const auto* list : {&subject->properties, &subject->attributes}) {
      for (const attribute& entry : *list) {
        if (!entry.name.empty() && find_attribute(*subject, entry.name) == &entry)
          names.emplace_back(entry.name);
      }
    }
    return names;
  }

  /// The generic form shows what a stock op declares as its properties.
  bool declares_attribute(op subject, std::string_view name) {
    const op_row& kind = row(subject);
    const auto among = [&](const auto& names) { return std::ranges::find(names, name) != names.end(); };
    if (name.empty()) return false;
    return is_order_attribute(name) || declares_property(kind, name) || among(kind.symbols) ||
           among(kind.argument_lists) || name == kind.result_list ||
           (name == operand_segments && !kind.token_type.empty()) ||
           (kind.fixed_operands && std::ranges::count(subject->properties, name, &attribute::name) != 0);
  }

  void copy_attribute(op source, op target, std::string_view name) {
    const std::string_view text = find_attribute(*source, name)->value;
    if (!rewrite(target, name, text)) {
      program_->set_attribute(declares_property(row(target), name) ? target->properties : target->attributes,
                              name, text);
    }
    scopes_.add_symbol(*program_, target);
  }

  void set_integer_attribute(op subject, std::string_view name, std::int64_t number) {
    const std::string text = std::to_string(number) + " : i64";
    if (!rewrite(subject, name, text)) program_->set_attribute(subject->attributes, name, text);
  }

  static void remove_attribute(op subject, std::string_view name) {
    for (auto* list : {&subject->properties, &subject->attributes}) {
      std::erase_if(*list, [&](const attribute& entry) { return entry.name == name; });
    }
  }

 private:
  static bool declares_property(const op_row& kind, std::string_view name) {
    return (' ' + std::string(kind.declared) + ' ').find(' ' + std::string(name) + ' ') != std::string::npos;
  }

  static bool has_wired_results(const op_row& kind) {
    return kind.shape == op_shape::call || kind.shape == op_shape::scope ||
           kind.shape == op_shape::for_loop || kind.shape == op_shape::while_loop;
  }

  static bool keeps_prefix(slots wanted, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      if (i >= wanted.size() || wanted[i].old != i) return false;
    }
    return true;
  }

  static bool only_erases(slots wanted) {
    return std::ranges::all_of(wanted, [](const slot<value>& each) { return each.old.has_value(); }) &&
           std::ranges::is_sorted(wanted, {}, &slot<value>::old);
  }

  /// For a conditional or a loop of StableHLO or TOSA. An attribute such as a sharding may have an entry for
  /// each result. A loop keeps at least one value.
  bool can_drop_passed(op subject, slots wanted) {
    if (!only_erases(wanted) || !subject->properties.empty() || !subject->attributes.empty()) return false;
    if (wanted.empty() && form_of(row(subject)) == rules::op_form::loop) return false;
    std::vector<value_link<op, block, value>> links;
    region_links(subject, links);
    return !links.empty();
  }

  bool has_tokens(block owner) {
    return !row(owner->parent->parent).token_type.empty() && owner == owner->parent->blocks.front();
  }

  bool keeps_tokens_last(const op_row& kind, std::span<const value> values, slots wanted) const {
    const std::size_t data = data_count(*program_, kind, values);
    return std::ranges::is_partitioned(
        wanted, [&](const slot<value>& each) { return !each.old || *each.old < data; });
  }

  /// Makes a list of dictionaries follow the slots, if the op has it. Entry 0 belongs to value `first`.
  void follow(op subject, std::string_view name, slots wanted, std::size_t first = 0) {
    const auto old = array_items(detail::attribute_text(*program_, *subject, name));
    if (!old) return;
    std::vector<std::string_view> items;
    items.reserve(wanted.size());
    for (const slot<value>& each : wanted)
      items.push_back(each.old && *each.old - first < old->size() ? (*old)[*each.old - first] : "{}");
    rewrite(subject, name, '[' + join_list(items) + ']');
  }

  /// The segments cover the last operands, or all. New operands join segment `growing`.
  void resize_segments(op subject, std::string_view name, slots wanted, std::size_t growing) {
    auto sizes = integer_array(detail::attribute_text(*program_, *subject, name));
    if (!sizes) return;
    std::vector<std::size_t> segment_of(subject->operands.size(), SIZE_MAX);
    std::size_t end = segment_of.size();
    for (std::size_t s = sizes->size(); s-- > 0;) {
      for (std::int64_t& left = (*sizes)[s]; left > 0 && end > 0; --left) segment_of[--end] = s;
      if ((*sizes)[s] != 0) return;
    }
    if (name == operand_segments && end != 0) return;  // A stale attribute that means nothing to this op.
    for (const slot<value>& each : wanted) {
      const std::size_t segment = each.old ? segment_of[*each.old] : growing;
      if (segment < sizes->size()) ++(*sizes)[segment];
    }
    rewrite(subject, name, spell_integer_array(*sizes));
  }
};

}  // namespace regraft::reference::detail
