// The reference adapter's members for value flow, calls and equal functions.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/adapters/detail/mlir_rules/commutative.hpp>
#include <regraft/ir/flow.hpp>
#include <regraft/ir/merging.hpp>
#include <regraft/reference/detail/editing_adapter.hpp>
#include <regraft/reference/detail/text.hpp>
#include <regraft/reference/detail/wiring.hpp>
#include <regraft/reference/ir.hpp>
#include <regraft/reference/op_table.hpp>

namespace regraft::reference::detail {

class flow_adapter : public editing_adapter {
 public:
  using editing_adapter::editing_adapter;

  // Value flow

  void region_links(op owner, std::vector<value_link<op, block, value>>& links) {
    if (has_unknown_exit(owner)) return;
    const std::size_t before = links.size();
    for (const channel& wired : channels_of(*program_, rows_, *owner)) {
      for (const operand_run& sender : wired.senders) {
        for (const value_run& receiver : wired.receivers) link(sender, receiver.values(), links);
      }
    }
    // A value whose shape becomes more or less static does not pass unchanged.
    const auto keeps_type = [&](const value_link<op, block, value>& each) {
      return same_type((*each.from.op)->operands[each.from.index], each.to);
    };
    if (description_of(row(owner)) != nullptr &&
        !std::ranges::all_of(std::span{links}.subspan(before), keeps_type))
      links.resize(before);
  }

  void branch_links(block from, std::vector<value_link<op, block, value>>& links) {
    op branch = from->last;
    if (branch == nullptr || row(branch).shape != op_shape::branch) return;
    const auto runs = successor_operands(*program_, row(branch), *branch);
    for (std::size_t i = 0; runs && i < runs->size(); ++i)
      link((*runs)[i], branch->successors[i]->arguments, links);
  }

  // Calls

  std::optional<call_site<region>> call_of(op subject) {
    const auto callee = callee_of(subject);
    if (!callee) return std::nullopt;
    const operand_run passed = passed_operands(*program_, row(subject), *subject);
    return call_site<region>{*callee, passed.first, passed.count};
  }

  bool is_return(op subject) { return row(subject).shape == op_shape::yield; }

  bool is_private(region function) {
    op table = reference::parent_op(*function->parent);
    if (table == nullptr || row(table).shape != op_shape::symbol_table ||
        !detail::is_private(*program_, *function->parent))
      return false;
    const auto is_exported = [&](std::string_view name) {
      return find_attribute(*function->parent, name) != nullptr;
    };
    if (std::ranges::any_of(rules::exporting_attributes, is_exported)) return false;
    // The root op is under no root, so the library never asks what it mentions.
    std::vector<region> mentioned;
    references(program_->root, mentioned);
    return std::ranges::find(mentioned, function) == mentioned.end();
  }

  std::size_t result_count(region function) const {
    return signature_of(*program_, *function->parent).value_or(function_type{}).results.size();
  }

  /// An unknown op may resolve a name in any table around it, or in itself, so all of those count.
  void references(op subject, std::vector<region>& functions) {
    const op_row& kind = row(subject);
    const std::string_view callee = call_of(subject) ? kind.symbols[0] : "";
    for (const auto* list : {&subject->properties, &subject->attributes}) {
      for (const attribute& entry : *list) {
        if (!callee.empty() && entry.name == callee) continue;
        for (const symbol_reference& mention : symbol_references(*program_, entry.value)) {
          for (op table = subject; table != nullptr; table = scopes_.around(*program_, rows_, *table).table) {
            if (!table->regions.empty()) add_functions_on_path(table, mention.path, functions);
          }
        }
      }
    }
  }

  // Equal functions

  bool same_call(op a, op b) { return same_but_for(a, b, {row(a).symbols[0]}); }

  std::size_t operation_hash(op subject) const { return hash_but_for(subject, {}); }

  /// Zero for any op but a call, since `operation_hash` already covers all of that.
  std::size_t exact_hash(op subject) {
    return row(subject).shape == op_shape::call ? hash_but_for(subject, {row(subject).symbols[0]}) : 0;
  }

  std::size_t argument_hash(value argument) const { return hash_of(argument->type); }

  std::size_t header_hash(region function) const {
    if (has_llvm_demands(function->parent)) return std::hash<region>{}(function);
    return hash_but_for(function->parent, {"sym_name", "sym_visibility"}) +
           std::hash<block>{}(function->parent->parent);
  }

  static std::optional<operand_pair> commutative_operands(op subject) {
    const bool commutes =
        subject->operands.size() == 2 && rules::has_word(rules::commutative_ops, subject->name);
    return commutes ? std::optional{operand_pair{}} : std::nullopt;
  }

  /// Bufferization assumes that two returned tensors do not alias. So at least one of the two ops' results
  /// must be used only by ops that compute new tensors.
  bool can_merge(op_merge<op> ops) {
    const auto is_handed_on = [&](value tensor) {
      return tensor->uses.size() > most_values ||
             std::ranges::any_of(tensor->uses, [&](const reference::use& site) {
               return site.user->name != "tensor.extract" &&
                      (may_view_tensors(site.user->name) || !rows_.find(*site.user).is_listed);
             });
    };
    if (is_constant(ops.duplicate)) return true;
    if (has_value_semantics(ops.duplicate) && gives_plain_values(ops.duplicate)) return true;
    if (may_touch_tensors(ops.duplicate) && may_have_unseen_aliases()) return false;
    return std::ranges::equal(ops.duplicate->results, ops.kept->results, [&](value old, value now) {
      if (!is_tensor(old)) return is_passable(old->type, crossing::in);
      return !has_shared_tensors_ && !may_stand_for_allocation(old) &&
             !(is_handed_on(old) && is_handed_on(now)) && !may_have_unseen_writes();
    });
  }

  /// Recomputing removes a later read of a tensor, and bufferization may have needed that read to see a
  /// conflict.
  bool can_recompute(op subject) {
    if (is_constant(subject)) return true;
    const auto tensor = [&](value each) { return is_tensor(each); };
    if ((std::ranges::any_of(subject->operands, tensor) || std::ranges::any_of(subject->results, tensor)) &&
        has_fragile_writes())
      return false;
    const bool gives_values = has_value_semantics(subject) && gives_plain_values(subject);
    return std::ranges::all_of(subject->results, [&](value result) {
      // A memref may be new memory, even if its op is claimed to be pure.
      if (!is_tensor(result)) return !is_memref(result) && is_passable(result->type, crossing::in);
      return gives_values || (!has_shared_tensors_ && !may_have_unseen_writes() &&
                              canonical(*program_, result->type).find("#sparse_tensor") == std::string::npos);
    });
  }

  /// Visibility does not count: a call of a private function may as well name its public twin.
  bool same_header(region a, region b) const {
    return a->parent->parent == b->parent->parent && (a == b || !has_llvm_demands(a->parent)) &&
           same_but_for(a->parent, b->parent, {"sym_name", "sym_visibility"});
  }

  void set_callee(op call, region function) {
    const std::string_view name = row(call).symbols[0];
    std::vector<std::string_view> path =
        read_symbol_reference(detail::attribute_text(*program_, *call, name), 0).path;
    path.back() = symbol_name(*program_, *function->parent);
    std::string text;
    for (const std::string_view step : path) text.append(text.empty() ? "@" : "::@").append(spell_name(step));
    rewrite(call, name, text);
  }

  static void erase_functions(std::span<const region> functions) {
    for (region function : functions) module::erase(function->parent);
  }

 protected:
  /// Whether control may leave one of the op's regions by an op that the table does not describe.
  bool has_unknown_exit(op owner) {
    return std::ranges::any_of(owner->regions, [&](region body) {
      return std::ranges::any_of(body->blocks, [&](block each) {
        return each->last != nullptr && each->last->successors.empty() &&
               row(each->last).shape == op_shape::unknown;
      });
    });
  }

  /// Gives a new value to a property or attribute. False if the op has none of that name.
  bool rewrite(op subject, std::string_view name, std::string_view text) {
    for (auto* list : {&subject->properties, &subject->attributes}) {
      if (std::ranges::count(*list, name, &attribute::name) == 0) continue;
      program_->set_attribute(*list, name, text);
      return true;
    }
    return false;
  }

 private:
  bool may_touch_tensors(op subject) const {
    const auto touches = [&](op user) {
      const auto tensor = [&](value each) { return is_tensor(each); };
      return std::ranges::any_of(user->operands, tensor) || std::ranges::any_of(user->results, tensor);
    };
    return subject->regions.empty() ? touches(subject) : std::ranges::any_of(ops_under(*subject), touches);
  }

  /// Whether none of the op's results is used by an op that may overwrite it after bufferization.
  bool gives_plain_values(op subject) const {
    const auto takes_values = [](const reference::use& site) {
      const std::string_view dialect = rules::dialect_of(site.user->name);
      return dialect == "func" || !rules::is_upstream(dialect);
    };
    return !has_shared_tensors_ && std::ranges::all_of(subject->results, [&](value result) {
      return is_passable(result->type, crossing::in) && std::ranges::all_of(result->uses, takes_values);
    });
  }

  /// True of an empty tensor, of a sparse one, which is built in place, and of one that is made from nothing.
  bool may_stand_for_allocation(value tensor) const {
    const auto gives_undefined = [](op inner) { return rules::may_give_undefined_tensor(inner->name); };
    return tensor->producer->operands.empty() ||
           std::ranges::any_of(ops_under(*tensor->producer), gives_undefined) ||
           canonical(*program_, tensor->type).find("#sparse_tensor") != std::string::npos;
  }

  /// A loop or a call that gives several tensors may give one twice, which bufferization does not see. The
  /// program is then correct only as long as some later read forces a copy. Reads the program once.
  bool may_have_unseen_aliases() {
    if (!has_unseen_aliases_) {
      has_unseen_aliases_ = std::ranges::any_of(ops_under(*program_->root), [&](op each) {
        return (!each->regions.empty() || row(each).shape == op_shape::call) &&
               std::ranges::count_if(each->results, [&](value result) { return is_tensor(result); }) > 1;
      });
    }
    return *has_unseen_aliases_;
  }

  /// Whether a tensor may be written in place whatever reads it later: through an alias that bufferization
  /// does not see, or by an op that demands it. A copy of a reader could come after that.
  bool has_fragile_writes() {
    if (!may_write_tensors_) {
      const std::vector<op> all = ops_under(*program_->root);
      must_write_tensors_ =
          std::ranges::count(all, "bufferization.materialize_in_destination", &reference::op::name) != 0;
      may_write_tensors_ = std::ranges::any_of(all, [&](op each) {
        return rules::is_upstream(rules::dialect_of(each->name)) && !each->name.starts_with("func.") &&
               std::ranges::any_of(each->operands, [&](value operand) { return is_tensor(operand); });
      });
    }
    return must_write_tensors_ || (*may_write_tensors_ && may_have_unseen_aliases());
  }

  static void link(const operand_run& sender, std::span<const value> receivers,
                   std::vector<value_link<op, block, value>>& links) {
    for (std::size_t i = 0; i < std::min(sender.count, receivers.size()); ++i) {
      links.push_back({regraft::use<op, block>::operand(sender.user, sender.first + i), receivers[i]});
    }
  }

  void add_functions_on_path(op table, std::span<const std::string_view> path,
                             std::vector<region>& functions) {
    for (const std::string_view name : path) {
      table = scopes_.find(*program_, table, name);
      if (table == nullptr) return;
      if (row(table).shape == op_shape::function && !table->regions.front()->blocks.empty())
        functions.push_back(table->regions.front());
    }
  }

  std::optional<bool> may_write_tensors_;
  bool must_write_tensors_ = false;
};

}  // namespace regraft::reference::detail
