// The reference adapter's members that move, copy, outline, wrap and isolate ops, and its vetoes on where
// they go.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <regraft/ir/handles.hpp>
#include <regraft/reference/detail/boundary_adapter.hpp>
#include <regraft/reference/detail/text.hpp>
#include <regraft/reference/detail/wiring.hpp>
#include <regraft/reference/ir.hpp>
#include <regraft/reference/op_table.hpp>

namespace regraft::reference::detail {

class editing_adapter : public boundary_adapter {
 public:
  using boundary_adapter::boundary_adapter;

  /// Chooses the op that calls new functions and the attribute that names them; an empty one keeps the
  /// default. Returns an error message if the table contradicts the choice.
  std::optional<std::string> use_call_op(std::string_view name, std::string_view callee_attribute) {
    name = name.empty() ? call_op_ : program_->intern(name);
    const op_row known = table().find(name);
    const std::string quoted = '\'' + std::string(name) + '\'';
    if (known.shape != op_shape::call) {
      if (known.shape != op_shape::unknown || known.fixed_operands)
        return quoted + " cannot call a 'func.func'";
      add_row({.name = name,
               .shape = op_shape::call,
               .symbols = {callee_attribute.empty() ? "callee" : program_->intern(callee_attribute)}});
    } else if (!callee_attribute.empty() && callee_attribute != known.symbols[0]) {
      return quoted + " names its callee in '" + std::string(known.symbols[0]) + '\'';
    }
    call_op_ = name;
    callee_attribute_ = table().find(name).symbols[0];
    return std::nullopt;
  }

  // Moving and rewriting

  bool can_place(op subject, block target) {
    if (subject->parent == target) return true;
    if (has_sealed_regions_ && leaves_sealed_region(subject->parent, target)) return false;
    if (is_constant(subject)) return true;
    if (needs_parent(row(subject)) || row(subject).memory == memory_role::stack_cell || is_symbol(subject))
      return false;
    if (is_tensor_bridge(subject) || is_in_closed_body(subject) || would_hide_symbol(subject, target))
      return false;
    if (is_stack_scope(target) && !lowers_to_one_block(subject)) return false;
    if (loses_copy(subject, target) || takes_tensor_into_unseen_loop(subject, target)) return false;
    return is_function_level(target) || !results_feed_affine_op(subject);
  }

  void move(op subject, regraft::position<op, block> where) {
    forget_nests();
    if (!subject->regions.empty() && subject->parent != where.block)
      note_move(scopes_.around(*program_, rows_, *subject), where.block->parent);
    module::move(subject, where.block, where.before.value_or(nullptr));
  }

  void move_block(block moved, region target) {
    forget_nests();
    note_move(scopes_.around(*program_, rows_, moved->parent), target);
    // Only the entry block's place has a meaning, so in a long list the last block fills the gap.
    constexpr std::size_t long_list = 256;
    if (const block_list& list = moved->parent->blocks; list.size() > long_list && moved != list.front())
      module::swap_blocks(moved, list.back());
    module::detach_block(moved);
    module::append_block(target, moved);
  }

  static void set_operand(op user, std::size_t index, value used) { module::set_operand(user, index, used); }

  bool can_clone(op subject) const { return !is_symbol(subject); }

  op clone(op original) {
    const std::vector<op> originals = ops_under(*original);
    copies made;
    std::vector<op> clones;
    clones.reserve(originals.size());
    for (op each : originals) {
      clones.push_back(copy_definitions(each, made));
      if (each != original) module::move(clones.back(), made.blocks[each->parent]);
    }
    // A second round, since a use may precede its definition.
    for (std::size_t i = 0; i < originals.size(); ++i) {
      for (value used : originals[i]->operands) {
        const auto inner = made.values.find(used);
        module::add_operand(clones[i], inner != made.values.end() ? inner->second : used);
      }
      for (block target : originals[i]->successors)
        module::add_successor(clones[i], i == 0 ? target : made.blocks[target]);
    }
    // The copy stands apart from the original's neighbours, but keeps the edges inside it.
    std::erase_if(clones.front()->attributes,
                  [](const attribute& entry) { return is_order_attribute(entry.name); });
    order_.add(*program_, clones);
    return clones.front();
  }

  bool can_erase(op subject) const { return !is_symbol(subject); }

  void erase(op doomed) {
    forget_nests();
    module::erase(doomed);
  }

  // Outlining

  bool can_outline(op subject) {
    const op_row& kind = row(subject);
    if (needs_parent(kind) || kind.shape == op_shape::symbol_table || is_symbol(subject)) return false;
    if (is_terminator(subject)) return is_yield(subject) || !subject->successors.empty();
    if (must_stay_below_function_level(subject) || is_in_closed_body(subject)) return false;
    // An op of a stock dialect may give its region's ops their meaning.
    op owner = reference::parent_op(*subject);
    return owner == nullptr || row(owner).shape != op_shape::unknown || !row(owner).fixed_operands;
  }

  /// MLIR resolves no symbol from inside an op that it does not know, and it does resolve a `func.call`.
  bool can_call_from(block place) {
    const surroundings found = scopes_.around(*program_, rows_, place->parent);
    return found.in_function && !has_llvm_demands(found.function) &&
           (!found.under_unknown_op || call_op_ != "func.call") && !must_stay_pure(place);
  }

  bool can_become_call(op subject) const {
    return std::ranges::none_of(subject->attributes, [&](const attribute& entry) {
      return entry.name == callee_attribute_ || entry.name == "arg_attrs" || entry.name == "res_attrs";
    });
  }

  new_function<op, block, region> create_function(const boundary<op, value>& edge) {
    const surroundings site = scopes_.around(*program_, rows_, *edge.anchor);
    op table = site.table;
    const std::string name =
        scopes_.unused_name(*program_, table, edge.name.empty() ? "outlined" : escape(edge.name));
    op function = create_like(edge.anchor, "func.func");
    program_->set_attribute(function->properties, "function_type",
                            spell_function_type({types_of(edge.inputs), types_of(edge.outputs)}));
    program_->set_attribute(function->properties, "sym_name", '"' + name + '"');
    program_->set_attribute(function->properties, "sym_visibility", "\"private\"");
    if (site.function != nullptr) inherit_settings(function, site.function);
    region body = program_->add_region(function);
    block entry = program_->add_block(body);
    for (value input : edge.inputs) copy_argument(input, entry);

    block home = table->regions.front()->blocks.front();
    module::move(function, home);
    scopes_.add_symbol(*program_, function);
    return {body, function, {home, std::nullopt}};
  }

  std::vector<op> set_returns(block last, std::span<const value> values) {
    return {create_exit(last, "func.return", values)};
  }

  new_call<op, value> create_call(region function, const boundary<op, value>& edge) {
    has_unseen_writes_.reset();
    has_unseen_aliases_.reset();
    op call = create_like(edge.anchor, call_op_);
    if (edge.replaces_anchor) {
      call->attributes = edge.anchor->attributes;
      std::erase_if(call->attributes, [](const attribute& entry) {
        return entry.name == operand_segments || entry.name == result_segments;
      });
    }
    program_->set_attribute(call_op_ == "func.call" ? call->properties : call->attributes, callee_attribute_,
                            '@' + spell_name(symbol_name(*program_, *function->parent)));
    for (value input : edge.inputs) module::add_operand(call, input);
    for (value output : edge.outputs) program_->add_result(call, output->type);
    return {{call}, call->results};
  }

  void set_backend(region body, std::string_view name) {
    program_->set_attribute(body->parent->attributes, rules::backend_attribute, '"' + escape(name) + '"');
  }

  // Wrapping

  bool can_wrap(op subject, std::string_view kind) {
    const op_row& wrapper = table().find(kind);
    const bool runs_once =
        wrapper.shape == op_shape::scope && wrapper.regions.runs == frequency::exactly_once;
    if (!runs_once && (wrapper.shape != op_shape::unknown || wrapper.fixed_operands)) return false;
    // MLIR resolves no symbol from inside a one-region op of a dialect that it does not know.
    if (!is_stock(kind) && nest_names_symbol(subject)) return false;
    if (is_stack_scope(subject->parent) || (kind == "memref.alloca_scope" && !lowers_to_one_block(subject)))
      return false;
    return can_outline(subject) && row(subject).memory != memory_role::stack_cell &&
           !results_feed_affine_op(subject) && !gives_escaping_memory(subject) &&
           !must_stay_pure(subject->parent);
  }

  op create_wrapper(const boundary<op, value>& edge) {
    op wrapper = create_like(edge.anchor, edge.name);
    has_unseen_loops_ = has_unseen_loops_ || rules::may_repeat_unseen(edge.name);
    program_->add_block(program_->add_region(wrapper));
    for (value output : edge.outputs) program_->add_result(wrapper, output->type);
    return wrapper;
  }

  std::vector<op> set_yields(block last, std::span<const value> values) {
    const std::string_view wrapper = last->parent->parent->name;
    const std::string dialect{wrapper.substr(0, wrapper.find('.'))};
    if (wrapper == "memref.alloca_scope") return {create_exit(last, "memref.alloca_scope.return", values)};
    return {create_exit(last, dialect + (dialect == "tf_device" ? ".return" : ".yield"), values)};
  }

  // Isolating

  bool can_isolate(op subject) {
    const op_row& kind = row(subject);
    if (kind.fixed_operands || !subject->successors.empty() ||
        find_attribute(*subject, operand_segments) != nullptr)
      return false;
    return kind.shape == op_shape::scope || kind.shape == op_shape::unknown;
  }

  void add_inputs(op subject, std::span<const value> values) {
    for (value input : values) {
      module::add_operand(subject, input);
      for (region body : subject->regions) {
        if (!body->blocks.empty()) copy_argument(input, body->blocks.front());
      }
    }
  }

 protected:
  bool is_symbol(op subject) const { return find_attribute(*subject, "sym_name") != nullptr; }

  op create_like(op model, std::string_view name) {
    op created = program_->create_op(name);
    created->location = model->location;
    created->source = model->source;
    if (model != program_->root) scopes_.note_origin(*created, *model);
    return created;
  }

  value copy_argument(value model, block owner) {
    value created = program_->add_argument(owner, model->type);
    created->location = model->producer != nullptr ? model->producer->location : model->location;
    return created;
  }

 private:
  struct copies {
    std::unordered_map<value, value> values;
    std::unordered_map<block, block> blocks;
  };

  static bool needs_parent(const op_row& kind) {
    return kind.bound_in_place || (description_of(kind) != nullptr && description_of(kind)->needs_parent);
  }

  bool is_in_closed_body(op subject) {
    op owner = reference::parent_op(*subject);
    return owner != nullptr && form_of(row(owner)) == rules::op_form::closed_body &&
           !row(owner).regions.takes_ops;
  }

  /// In a very deep nest it gives up, and says yes.
  bool leaves_sealed_region(block from, block to) {
    std::size_t steps = 0;
    const auto outer = [](region inner) { return region_of(inner->parent->parent); };
    region sealed = region_of(from);
    for (; sealed != nullptr && !is_sealed(sealed->parent); sealed = outer(sealed)) {
      if (++steps > most_values) return true;
    }
    if (sealed == nullptr) return false;
    region at = region_of(to);
    while (at != nullptr && at != sealed && ++steps <= most_values) at = outer(at);
    return at != sealed;
  }

  /// Whether the move would put a call under an unknown op, where MLIR cannot resolve its callee. Only a call
  /// that is claimed to be pure can move at all.
  bool would_hide_symbol(op subject, block target) {
    return has_claim() && scopes_.around(*program_, rows_, target->parent).under_unknown_op &&
           nest_names_symbol(subject);
  }

  static bool is_stock(std::string_view name) {
    return name.starts_with("func.") || name.starts_with("scf.") || name.starts_with("memref.");
  }

  bool names_symbol(op subject) { return is_stock(subject->name) && !row(subject).symbols[0].empty(); }

  /// Remembers the answer for each op with regions, so that asking at every level of a nest costs one walk.
  bool nest_names_symbol(op top) {
    if (top->regions.empty()) return names_symbol(top);
    const auto for_each_child = [](op owner, const auto& visit) {
      for (region body : owner->regions) {
        for (block each : body->blocks) {
          for (op child = each->first; child != nullptr; child = child->next) visit(child);
        }
      }
    };
    std::vector<op> holders;
    const auto reach = [&](op next) {
      if (!next->regions.empty() && !naming_nests_.contains(next)) holders.push_back(next);
    };
    reach(top);
    for (std::size_t next = 0; next < holders.size();) for_each_child(holders[next++], reach);
    for (; !holders.empty(); holders.pop_back()) {
      bool found = names_symbol(holders.back());
      for_each_child(holders.back(), [&](op child) {
        found = found || (child->regions.empty() ? names_symbol(child) : naming_nests_[child]);
      });
      naming_nests_[holders.back()] = found;
    }
    return naming_nests_[top];
  }

  bool results_feed_affine_op(op subject) {
    return std::ranges::any_of(subject->results, [&](value result) { return feeds_affine_op(result); });
  }

  static bool is_stack_scope(block place) {
    return place != nullptr && place->parent->parent->name == "memref.alloca_scope";
  }

  /// The body of an `alloca_scope` must still be one block when control flow has been lowered.
  bool lowers_to_one_block(op subject) {
    const auto needs_memory = [&](value result) {
      return is_tensor(result) || program_->resolve(result->type).starts_with("memref<*");
    };
    return subject->regions.empty() && row(subject).shape != op_shape::unknown &&
           description_of(row(subject)) == nullptr && subject->name != "cf.assert" &&
           std::ranges::none_of(subject->results, needs_memory);
  }

  /// Drops the cached surroundings if a move changes them. A new op counts as coming from the place of the op
  /// that it was made for, so placing a wrapper keeps the cache.
  void note_move(const surroundings& from, region to) {
    if (!from.is_like(scopes_.around(*program_, rows_, to))) scopes_.forget_surroundings();
  }

  /// The moved code was written for the caller's machine and floating-point modes.
  void inherit_settings(op function, op caller) {
    for (const attribute& entry : caller->attributes) {
      if (rules::has_word(rules::inherited_attributes, entry.name)) function->attributes.push_back(entry);
    }
    if (find_attribute(*function, "optimize_none") != nullptr)
      program_->set_attribute(function->properties, "no_inline", "");
  }

  op create_exit(block last, std::string_view name, std::span<const value> values) {
    op created = create_like(last->parent->parent, name);
    for (value passed : values) module::add_operand(created, passed);
    mark_terminator(created);
    return created;
  }

  /// A copy with results, blocks and arguments, but no operands, successors or inner ops.
  op copy_definitions(op original, copies& made) {
    op copy = create_like(original, original->name);
    copy->properties = original->properties;
    copy->attributes = original->attributes;
    if (is_terminator(original)) mark_terminator(copy);
    for (value result : original->results) made.values[result] = program_->add_result(copy, result->type);
    for (region body : original->regions) {
      region new_body = program_->add_region(copy);
      for (block each : body->blocks) {
        block new_block = made.blocks[each] = program_->add_block(new_body);
        for (value argument : each->arguments) made.values[argument] = copy_argument(argument, new_block);
      }
    }
    return copy;
  }

  std::string_view call_op_ = "func.call";
  std::string_view callee_attribute_ = "callee";
};

}  // namespace regraft::reference::detail
