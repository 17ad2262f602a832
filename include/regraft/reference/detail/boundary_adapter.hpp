// The reference adapter's vetoes on what crosses a call. They keep MLIR's rules, since MLIR reads the output.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

#include <regraft/adapters/detail/mlir_rules/folds.hpp>
#include <regraft/adapters/detail/mlir_rules/functions.hpp>
#include <regraft/adapters/detail/mlir_rules/ops.hpp>
#include <regraft/ir/handles.hpp>
#include <regraft/reference/detail/overwrite_adapter.hpp>

namespace regraft::reference::detail {

class boundary_adapter : public overwrite_adapter {
 public:
  using overwrite_adapter::overwrite_adapter;

  bool is_frame_bound(op subject) {
    const op_row& kind = row(subject);
    if (kind.memory == memory_role::stack_cell) {
      return std::ranges::any_of(subject->results, [&](value cell) {
        return std::ranges::any_of(cell->uses, [&](const reference::use& site) {
          return !only_accesses(site) || !runs_in_place(site.user, cell);
        });
      });
    }
    return kind.bound_in_place || synchronises(subject) || gives_raw_address(subject) ||
           gives_escaping_memory(subject);
  }

  bool can_pass(value passed, crossing way) {
    if (!is_passable(passed->type, way)) return false;
    if (is_tensor(passed)) {
      // Bufferization may copy at a call, which would cut a tensor's tie to the memory that it writes.
      if (has_writable_tensors_) return false;
      if (has_shared_tensors_ && may_share_memory(passed))
        return way == crossing::in ? is_handed_over(passed) : is_handed_back(passed);
    }
    if (is_tensor(passed) && (passed->producer == nullptr || !has_value_semantics(passed->producer))) {
      // Bufferization writes in place to what a call returns, and a constant lies in read-only memory.
      if (way == crossing::out && (may_be_read_only(passed) || may_fold(passed))) return false;
      if (way == crossing::out && may_alias_other_result(passed)) return false;
      if (way == crossing::in && (may_be_overwritten_with_alias(passed) || needs_copy_in_each_trip(passed)))
        return false;
    }
    return way == crossing::in || ((!is_memref(passed) || is_owned(passed)) && can_leave_region(passed));
  }

  /// Bufferization gives one buffer to two operands that the callee overwrites unread.
  bool can_pass_twice(value passed) {
    return !is_tensor(passed) || (passed->producer != nullptr && has_value_semantics(passed->producer));
  }

  /// No memory changes its owner at the end of a region, and bufferization sees through it.
  bool can_yield(value passed) {
    return (is_memref(passed) || (is_tensor(passed) && !has_shared_tensors_)) && can_leave_region(passed);
  }

  bool accepts_passed(op user, std::size_t index, crossing way) {
    const op_row& kind = row(user);
    value operand = user->operands[index];
    if (kind.bound_in_place) return false;
    if (way == crossing::in && may_make_dimension(user, operand)) return false;
    // The call may return a copy, so it must also hold every store, as it does with the memref's maker.
    if (has_shared_tensors_ && user->results.size() == 1 && is_handed_back(user->results[0])) return false;
    if (operand->producer == nullptr) return true;
    // The region may become a function, which would return its parameter.
    if (kind.shape == op_shape::yield && way == crossing::in && is_owned(operand)) return false;
    if (kind.shape != op_shape::unknown && description_of(kind) == nullptr) return true;
    return !is_constant(operand->producer) || !needs_constant(user, operand);
  }

  bool can_replace(value old, value now) {
    if (has_sealed_regions_ && would_capture(old, now)) return false;
    // `affine.apply` takes any symbol but an affine loop's counter, which `now` may be.
    return !has_affine_ops_ ||
           !scopes_.around(*program_, rows_, region_of(defining_block(old))).under_affine_op ||
           !feeds_affine_op(old);
  }

 protected:
  /// Behind an `indexed` view, a new op is in no block until the view writes its lists back.
  static region region_of(block place) { return place != nullptr ? place->parent : nullptr; }

  bool gives_escaping_memory(op subject) {
    return gives_memory(row(subject)) && std::ranges::any_of(subject->results, [&](value result) {
             return is_memref(result) && heap_cell_escapes(result);
           });
  }

  /// Whether the op's results must not become valid symbols: see `may_make_dimension`.
  bool must_stay_below_function_level(op subject) {
    return has_chained_applies_ && !is_constant(subject) && !is_function_level(subject->parent) &&
           std::ranges::any_of(subject->results, [&](value result) { return feeds_affine_op(result); });
  }

  /// Whether the block is in a loop whose result is a symbol only because the loop is pure.
  bool must_stay_pure(block place) {
    for (std::size_t depth = 0; has_affine_ops_ && place != nullptr && depth < most_sources; ++depth) {
      op owner = place->parent->parent;
      place = owner->parent;
      if (row(owner).shape == op_shape::function) break;
      const bool is_loop = row(owner).shape == op_shape::for_loop || owner->name == "affine.for";
      if (is_loop && !is_function_level(place) && shared_op_feeds_affine_op(owner)) return true;
    }
    return false;
  }

  /// For an op that is asked about once for each of its operands, or for each op inside it.
  bool shared_op_feeds_affine_op(op subject) {
    return subject->results.size() > most_values ||
           std::ranges::any_of(subject->results, [&](value result) { return feeds_affine_op(result, 0); });
  }

  /// Any value defined here is a valid affine symbol.
  bool is_function_level(block place) {
    return place != nullptr && row(place->parent->parent).shape == op_shape::function;
  }

  /// Whether an index or a shape may reach an `affine` op, which asks where such a value is defined. The
  /// search is bounded, but for the uses of the first `exempt` values: pass 0 if many questions lead to
  /// `start`.
  bool feeds_affine_op(value start, std::size_t exempt = 1) {
    constexpr std::size_t most_uses = 4096;
    std::vector<value> reached;
    const auto reach = [&](value next) {
      // The size of a view is a symbol if its source's is. That of a computed tensor is not.
      const bool counts =
          program_->resolve(next->type) == "index" || is_memref(next) || (next == start && is_tensor(next));
      if (counts && std::ranges::find(reached, next) == reached.end()) reached.push_back(next);
    };
    if (has_affine_ops_) reach(start);
    for (std::size_t i = 0, followed = 0; i < reached.size(); ++i) {
      const bool is_index = program_->resolve(reached[i]->type) == "index";
      for (const reference::use& site : reached[i]->uses) {
        if ((is_index && is_affine(site.user)) || reached.size() > most_values) return true;
        if ((i >= exempt && ++followed > most_uses) || site.user->results.size() > most_values) return true;
        for (value result : site.user->results) reach(result);
      }
    }
    return false;
  }

  /// Whether an attribute of the function may ask that its code stay in it, or that it stay distinct. Which
  /// of LLVM's own attributes do is not known here.
  static bool has_llvm_demands(op function) {
    return std::ranges::any_of(function->attributes, [](const attribute& entry) {
      return entry.name == rules::passthrough ||
             rules::has_word(rules::code_keeping_attributes, entry.name) ||
             rules::has_word(rules::identity_attributes, entry.name);
    });
  }

  bool is_passable(std::string_view type, crossing way) const {
    if (type.find_first_of("![") == std::string_view::npos) return true;
    const std::string text = canonical(*program_, type);
    // Results may go through memory, which needs a size. With two scalable axes it is a matrix tile.
    if (text.starts_with("vector<")) return std::ranges::count(text, '[') <= (way == crossing::in ? 1 : 0);
    for (std::size_t at = text.find('!'); at != std::string::npos; at = text.find('!', at + 1)) {
      if (!rules::is_passable_type(std::string_view(text).substr(at + 1, word_end(text, at + 1) - at - 1)))
        return false;
    }
    return true;
  }

  /// Whether the tensor is computed from constants alone, so that folding may leave a constant.
  bool may_fold(value tensor, bool once_inlined = false) {
    std::vector<value> sources{tensor};
    for (std::size_t next = 0; next < sources.size(); ++next) {
      op producer = sources[next]->producer;
      if (producer == nullptr || sources.size() + producer->operands.size() > most_sources) return false;
      const auto [kind, is_listed] = rows_.find(*producer);
      if (kind->shape == op_shape::call
              ? !once_inlined
              : !is_listed || (producer->operands.empty() && !is_constant(producer))) {
        return false;
      }
      sources.insert(sources.end(), producer->operands.begin(), producer->operands.end());
    }
    return true;
  }

 private:
  static constexpr std::size_t most_sources = 64;

  bool needs_constant(op user, value constant) {
    const op_row& kind = row(user);
    if (description_of(kind) == nullptr) return rules::needs_constants(user->name);
    return description_of(kind)->needs_constants ||
           (is_hlo(kind) && is_captured_by_closed_body(constant, user));
  }

  /// XLA takes the body of a reduction or a sort only if all that it captures are constants.
  bool is_captured_by_closed_body(value subject, op user) {
    region home = region_of(defining_block(subject));
    std::size_t depth = 0;
    for (region at = region_of(user->parent); at != nullptr && at != home;
         at = region_of(at->parent->parent)) {
      if (++depth > most_sources || form_of(row(at->parent)) == rules::op_form::closed_body) return true;
    }
    return false;
  }

  /// Whether an argument of a region that must not capture would be replaced by a value from outside it.
  bool would_capture(value old, value now) {
    return old->producer == nullptr && is_sealed(old->owner->parent->parent) &&
           defining_block(now) != old->owner;
  }

  /// Passing the operand makes it a parameter, and so a valid symbol. An `affine.apply` of it and of a loop's
  /// counter then becomes a dimension, though another `affine.apply` may use its result as a symbol.
  bool may_make_dimension(op user, value operand) {
    if (!has_chained_applies_ || is_function_level(defining_block(operand)) ||
        (operand->producer != nullptr && is_constant(operand->producer)) ||
        !scopes_.around(*program_, rows_, *user).under_affine_op) {
      return false;
    }
    return shared_op_feeds_affine_op(user);
  }

  /// LLVM sees that an acquire or a release orders all memory only while it stands in the function.
  bool synchronises(op subject) const {
    constexpr std::int64_t monotonic = 2;
    if (subject->name == "ptr.load" || subject->name == "ptr.store")
      return integer_of(detail::attribute_text(*program_, *subject, "ordering")).value_or(0) > monotonic;
    return subject->name == "memref.atomic_rmw" || subject->name == "memref.generic_atomic_rmw";
  }

  /// Behind a call, nothing would show that the memory can be reached without a memref.
  bool gives_raw_address(op subject) const {
    return subject->operands.size() == 1 &&
           (subject->name == "memref.extract_aligned_pointer_as_index" || subject->name == "ptr.to_ptr" ||
            (subject->name == "builtin.unrealized_conversion_cast" && is_memref(subject->operands[0])));
  }

  bool can_leave_region(value passed) {
    if (passed->producer == nullptr) return true;
    if (row(passed->producer).memory == memory_role::stack_cell) return false;
    return is_function_level(passed->producer->parent) || !feeds_affine_op(passed);
  }

  static bool gives_memory(const op_row& kind) {
    return kind.memory == memory_role::heap_cell || kind.shape == op_shape::call;
  }

  /// Buffer deallocation expects a function to own each memref that it returns. It returns a copy of any
  /// other, and later stores miss the original.
  bool is_owned(value subject) {
    return subject->producer != nullptr && gives_memory(row(subject->producer)) && is_memref(subject);
  }

  /// Whether the user runs before the ops around it, up to the cell's region, have ended: it is not in a
  /// task.
  bool runs_in_place(op user, value cell) {
    region top = region_of(defining_block(cell));
    std::size_t depth = 0;
    for (region at = region_of(user->parent); at != top && at != nullptr;
         at = region_of(at->parent->parent)) {
      op owner = at->parent;
      // Behind a view, an op that has just been outlined still stands in its old function.
      if (row(owner).shape == op_shape::function) break;
      if (++depth > most_values) return false;
      if (row(owner).regions.runs <= frequency::unknown && !rows_.find(*owner).is_listed) return false;
    }
    return true;
  }

  /// Buffer deallocation frees a memref with the function that owns it, unless that returns it. It follows
  /// memrefs alone, so any other way to reach the memory would dangle.
  bool heap_cell_escapes(value cell) {
    std::vector<value> aliases{cell};
    std::unordered_set<value> seen;
    const auto reach = [&](std::span<const value> values) {
      for (value next : values) {
        if (is_memref(next) && seen.insert(next).second) aliases.push_back(next);
      }
    };
    for (std::size_t next = 0, followed = 0; next < aliases.size(); ++next) {
      for (const reference::use& site : aliases[next]->uses) {
        // Other cells may share an alias, so only the cell's own uses are free.
        if ((next > 0 && ++followed > most_values) || !runs_in_place(site.user, aliases[next])) return true;
        if (only_accesses(site)) continue;
        if (!hands_memrefs_on(site.user)) return true;
        reach(parameter_for(site));
        for (block target : site.user->successors) reach(target->arguments);
        op receiver = site.user->successors.empty() && is_terminator(site.user)
                          ? reference::parent_op(*site.user)
                          : site.user;
        if (receiver == nullptr || row(receiver).shape == op_shape::function) continue;
        reach(receiver->results);
        for (region body : receiver->regions) {
          if (!body->blocks.empty()) reach(body->blocks.front()->arguments);
        }
      }
    }
    return false;
  }

  bool hands_memrefs_on(op user) {
    constexpr std::string_view leaking =
        "affine.store bufferization.to_tensor builtin.unrealized_conversion_cast "
        "memref.extract_aligned_pointer_as_index memref.store";
    return !rules::has_word(leaking, user->name) &&
           (row(user).shape != op_shape::unknown || rows_.find(*user).is_listed);
  }

  /// Whether the tensor may be a view of a memref, a constant or a global.
  bool may_be_read_only(value start) {
    return any_source(start, [&](value source) {
      const auto folded = fold_of(source->producer);
      if (folded.gives_constant || (folded.source && may_fold(*folded.source))) return true;
      const std::string_view name = source->producer->name;
      return rules::has_word("arith.constant bufferization.to_tensor tosa.const", name) ||
             name.starts_with("tosa.variable") || name.starts_with("ml_program.");
    });
  }

  /// Whether a function that returned the tensor might return its memory a second time. Bufferization assumes
  /// that the results of a call do not alias, so a write to one would change the other.
  bool may_alias_other_result(value tensor) {
    std::unordered_set<op> yields;
    const auto repeats = [&](const reference::use& site) {
      return row(site.user).shape == op_shape::yield && site.user->name != "func.return" &&
             !yields.insert(site.user).second;
    };
    const auto is_shared = [&](value source) {
      if (has_value_semantics(source->producer)) return false;
      return (source != tensor && source->uses.size() > 1) ||
             (tensor->uses.size() > 1 && rules::may_give_undefined_tensor(source->producer->name));
    };
    return std::ranges::any_of(tensor->uses, repeats) || any_source(tensor, is_shared);
  }

  rules::fold<value> fold_of(op subject) const {
    const auto splat_of = [&](op constant) {
      const std::string_view name = find_attribute(*constant, "values") != nullptr ? "values" : "value";
      return rules::splat_in(detail::attribute_text(*program_, *constant, name));
    };
    return rules::fold_reader{*this, splat_of}.read(subject);
  }

  /// Whether `test` holds, or may, for the tensor or for a result that it may be a view of or be folded to.
  template <std::predicate<value> Test>
  bool any_source(value start, Test test) const {
    std::vector<value> sources;
    const auto reach = [&](std::span<const value> values) {
      for (value next : values) {
        if (sources.size() > most_sources) return;
        if (is_tensor(next) && std::ranges::find(sources, next) == sources.end()) sources.push_back(next);
      }
    };
    reach({&start, 1});
    for (std::size_t next = 0; next < sources.size();) {  // The list grows as it is read.
      if (sources.size() > most_sources) return true;
      value source = sources[next++];
      op producer = source->producer;
      // What a branch hands over is not followed, so it may be anything.
      if (producer == nullptr && source->owner != nullptr &&
          source->owner != source->owner->parent->blocks.front())
        return true;
      if (producer == nullptr) continue;
      if (test(source)) return true;
      if (const auto earlier = fold_of(producer).source) reach({&*earlier, 1});
      if (!may_view_tensors(producer->name)) continue;
      reach(producer->operands);
      for (region body : producer->regions) {
        for (block each : body->blocks) {
          if (sources.size() > most_sources) return true;
          if (each->last != nullptr) reach(each->last->operands);
        }
      }
    }
    return false;
  }
};

}  // namespace regraft::reference::detail
