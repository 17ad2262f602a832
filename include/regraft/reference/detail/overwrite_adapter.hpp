// The writes to a tensor's memory for which MLIR's bufferization makes no copy, and the tensors that share
// the memory of a memref.
// Bufferization copies before a write only if it sees a read of the old contents. So it misses two cases: two
// operands of one call that are both overwritten without being read, and the next iteration of an op that it
// does not recognise as a loop.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_set>
#include <vector>

#include <regraft/adapters/detail/mlir_rules/ops.hpp>
#include <regraft/ir/detail/host_ranges.hpp>
#include <regraft/reference/detail/storage_adapter.hpp>

namespace regraft::reference::detail {

class overwrite_adapter : public storage_adapter {
 public:
  using storage_adapter::storage_adapter;

 protected:
  /// Whether a result may alias an operand. That is true of all MLIR's own ops but those that are known to
  /// write their result.
  static bool may_view_tensors(std::string_view name) {
    const std::string_view dialect = rules::dialect_of(name);
    const bool writes = rules::has_word("arith bufferization linalg math vector", dialect) ||
                        name.starts_with("tensor.insert") ||
                        (dialect == "tosa" && !rules::has_word(rules::tosa_views, name));
    return name == "arith.select" ||
           (rules::is_upstream(dialect) && (!writes || rules::find_known_op(name) == nullptr));
  }

  /// The most values that one search follows. Every answer is safe for more.
  static constexpr std::size_t most_values = 256;

  /// Empty unless the user is a call of a function with a body.
  std::span<const value> parameter_for(const reference::use& site) {
    const op_row& kind = row(site.user);
    const auto callee = callee_of(site.user);
    if (!callee) return {};
    const std::span<const value> parameters = (*callee)->blocks.front()->arguments;
    const std::size_t index = site.index - kind.control_operands;
    return index < parameters.size() ? parameters.subspan(index, 1) : std::span<const value>{};
  }

  /// Whether the program has a call that takes several tensors, or may write one in a loop that bufferization
  /// does not see. Reads the program once.
  bool may_have_unseen_writes() {
    if (!has_unseen_writes_) find_unseen_writes();
    return *has_unseen_writes_;
  }

  /// Whether the op may give each trip of a loop a tensor to write, and in `target` would give all trips the
  /// same.
  bool loses_copy(op subject, block target) const {
    const auto may_be_written = [&](value result) {
      return is_tensor(result) && (result->uses.size() > most_values ||
                                   std::ranges::any_of(result->uses, [](const reference::use& site) {
                                     return !only_reads(site.user);
                                   }));
    };
    return std::ranges::any_of(subject->results, may_be_written) &&
           unseen_loop_around(subject->parent) != unseen_loop_around(target);
  }

  /// Bufferization would let a write in one trip reach the op's operand in the next.
  bool takes_tensor_into_unseen_loop(op subject, block target) const {
    if (std::ranges::none_of(subject->operands, [&](value each) { return is_tensor(each); })) return false;
    const op loop = unseen_loop_around(target);
    if (loop == nullptr) return false;
    for (op around = unseen_loop_around(subject->parent); around != nullptr;
         around = unseen_loop_around(around->parent)) {
      if (around == loop) return false;
    }
    return true;
  }

  /// Whether a loop that bufferization does not see may write the tensor. It copies a constant, or a tensor
  /// that is read later, before each write, but a parameter only before the call.
  bool needs_copy_in_each_trip(value tensor) {
    const auto may_write_in_other_than = [&](op user, op loop) {
      return !only_reads(user) && unseen_loop_around(user->parent) != loop;
    };
    if (!has_write_in_unseen_loop_) find_unseen_writes();
    if (!*has_write_in_unseen_loop_) return false;
    const bool is_fixed = tensor->producer != nullptr && is_constant(tensor->producer);
    op outer = is_fixed ? nullptr : unseen_loop_around(defining_block(tensor));
    std::vector<value> aliases{tensor};
    for (std::size_t next = 0, followed = 0; next < aliases.size(); ++next) {
      if (next == most_values) return true;
      for (const reference::use& site : aliases[next]->uses) {
        if (++followed > most_values || may_write_in_other_than(site.user, outer) ||
            !follow(site, path::through_writes, aliases))
          return true;
      }
    }
    return false;
  }

  /// Whether the tensor, and another that may lie in the same memory, are both overwritten unread. A function
  /// that took both would assume that they do not alias.
  bool may_be_overwritten_with_alias(value tensor) {
    if (!has_destinations_ || tensor->producer == nullptr || sources_in(tensor->producer).empty() ||
        !reaches_overwrite({tensor}, path::through_views, {}))
      return false;
    std::vector<value> sources{tensor};
    std::unordered_set<op> makers;
    for (std::size_t next = 0; next < sources.size(); ++next) {
      op maker = sources[next]->producer;
      if (next == most_values) return true;
      if (maker == nullptr || !makers.insert(maker).second) continue;
      add_senders(maker, sources);
    }
    return reaches_overwrite({sources.begin() + 1, sources.end()}, path::through_writes, makers);
  }

  /// Whether the tensor may lie in memory that a memref also names. Beyond a call nothing would show that.
  bool may_share_memory(value tensor) {
    const auto passes_memory_on = [&](op subject) {
      if (subject->name == "func.call")
        return std::ranges::any_of(subject->results,
                                   [&](value v) { return is_tensor(v) && !is_fresh_result(v); });
      return writes_destination(subject) || may_view_tensors(subject->name);
    };
    std::vector<value> aliases{tensor};
    for (std::size_t next = 0, followed = 0; next < aliases.size(); ++next) {
      value alias = aliases[next];
      op maker = alias->producer != nullptr ? alias->producer : alias->owner->parent->parent;
      if (next == most_values || is_tensor_bridge(maker)) return true;
      if (row(maker).shape != op_shape::function && (alias->producer == nullptr || passes_memory_on(maker)) &&
          !is_fresh_result(alias))
        add_senders(maker, aliases);
      for (const reference::use& site : alias->uses) {
        if (++followed > most_values) return true;
        if (is_tensor_bridge(site.user) && find_attribute(*site.user, "read_only") == nullptr) return true;
        if (passes_memory_on(site.user) && is_source(site) && !add_receivers(site.user, aliases)) return true;
      }
    }
    return false;
  }

  /// Whether the tensor is a parameter that its function at once turns into a memref, and reads in no other
  /// way. That is how a model takes a cache that it updates.
  bool is_handed_over(value tensor) {
    if (tensor->producer != nullptr || tensor->uses.size() != 1) return false;
    op user = tensor->uses.front().user;
    region body = tensor->owner->parent;
    return row(body->parent).shape == op_shape::function && tensor->owner == body->blocks.front() &&
           rules::is_to_buffer(user->name) && find_attribute(*user, "read_only") == nullptr &&
           user->parent == tensor->owner;
  }

  /// Whether the tensor is the memory of one that `is_handed_over`, and is only returned.
  bool is_handed_back(value tensor) {
    const auto is_made_by = [](value made, std::string_view name) {
      return made->producer != nullptr && made->producer->name == name &&
             made->producer->operands.size() == 1;
    };
    if (!is_made_by(tensor, "bufferization.to_tensor") || tensor->uses.size() != 1 ||
        tensor->uses.front().user->name != "func.return")
      return false;
    value memory = tensor->producer->operands[0];
    return (is_made_by(memory, "bufferization.to_buffer") || is_made_by(memory, "bufferization.to_memref")) &&
           is_handed_over(memory->producer->operands[0]) &&
           std::ranges::all_of(memory->uses, [&](const reference::use& site) {
             return site.user == tensor->producer || only_accesses(site);
           });
  }

  /// Whether the user keeps no reference to the cell. A store's first operand is the value stored.
  bool only_accesses(const reference::use& site) {
    return row(site.user).memory == memory_role::access &&
           (site.user->name != "memref.store" || site.index != 0);
  }

  // What a reading of the whole program found. A new call may change the first two.
  std::optional<bool> has_unseen_writes_;
  std::optional<bool> has_unseen_aliases_;
  std::optional<bool> has_write_in_unseen_loop_;

 private:
  enum class path : std::uint8_t { through_views, through_writes };

  static bool only_reads(op user) { return rules::has_word("tensor.dim tensor.extract", user->name); }
  static bool is_linalg(op subject) { return subject->name.starts_with("linalg."); }
  bool is_call(op subject) {
    return row(subject).shape == op_shape::call || subject->name == "func.call_indirect";
  }

  void find_unseen_writes() {
    std::unordered_set<op> repeating;
    bool by_call = false;
    bool in_loop = false;
    for (op each : ops_under(*program_->root)) {
      const bool is_repeated = repeating.contains(reference::parent_op(*each));
      if (!each->regions.empty() && (is_repeated || rules::may_repeat_unseen(each->name)))
        repeating.insert(each);
      const auto tensors = std::ranges::count_if(each->operands, [&](value v) { return is_tensor(v); });
      by_call = by_call || (tensors > 1 && is_call(each));
      in_loop = in_loop || (tensors > 0 && is_repeated && !only_reads(each));
    }
    // An earlier answer is kept. Behind a view, this walk would miss the ops that are not written back yet.
    if (!has_unseen_writes_) has_unseen_writes_ = by_call || in_loop;
    if (!has_write_in_unseen_loop_) has_write_in_unseen_loop_ = in_loop;
  }

  /// Whether a call gives the tensor, in memory that no operand of that call can be read from afterwards.
  bool is_fresh_result(value tensor) {
    op call = tensor->producer;
    const auto body = call != nullptr && call->name == "func.call" ? callee_of(call) : std::nullopt;
    op last = body && (*body)->blocks.size() == 1 ? (*body)->blocks.front()->last : nullptr;
    if (last == nullptr || last->operands.size() != call->results.size()) return false;
    value returned = last->operands[regraft::detail::index_of(call->results, tensor)];
    op maker = returned->producer;
    if (maker == nullptr || is_tensor_bridge(maker)) return is_handed_back(returned);
    return !writes_destination(maker) && !may_view_tensors(maker->name) && !is_call(maker) &&
           maker->regions.empty();
  }

  /// In a very deep nest it gives up, at an op that may be no loop.
  op unseen_loop_around(block place) const {
    if (!has_unseen_loops_) return nullptr;
    for (std::size_t depth = 0; place != nullptr && place->parent != nullptr; ++depth) {
      op owner = place->parent->parent;
      if (depth == most_values || rules::may_repeat_unseen(owner->name)) return owner;
      place = owner->parent;
    }
    return nullptr;
  }

  /// The operands in whose memory the results may lie. The destinations of a `linalg` op come last.
  static std::span<const value> sources_in(op maker) {
    const std::span<const value> all = maker->operands;
    if (!rules::is_upstream(rules::dialect_of(maker->name)))
      return maker->regions.empty() ? all.first(0) : all;
    if (writes_destination(maker) && !is_linalg(maker) && all.size() > 1) return all.subspan(1, 1);
    if (maker->name.starts_with("tosa.") && !may_view_tensors(maker->name)) return all.first(0);
    return is_linalg(maker) && !maker->regions.empty() ? all.last(std::min(all.size(), maker->results.size()))
                                                       : all;
  }

  static bool is_source(const reference::use& site) {
    const std::span<const value> sources = sources_in(site.user);
    const auto first = static_cast<std::size_t>(sources.data() - site.user->operands.data());
    return site.index >= first && site.index < first + sources.size();
  }

  /// Whether the operand is a destination whose old contents may not count as read.
  bool overwrites_unread(const reference::use& site) const {
    op user = site.user;
    if (site.index == 1 && rules::has_word("tensor.insert_slice vector.transfer_write", user->name)) {
      const auto part = shape_of(*program_, user->operands[0]->type);
      const auto whole = shape_of(*program_, user->operands[1]->type);
      return !part || !whole || (part->is_static && whole->is_static && part->elements >= whole->elements);
    }
    if (!is_linalg(user)) return site.index == 1 && user->name == "bufferization.materialize_in_destination";
    if (user->regions.empty() || user->regions.front()->blocks.empty()) return site.index == 1;
    const std::span<const value> payload = user->regions.front()->blocks.front()->arguments;
    return is_source(site) && (payload.size() != user->operands.size() || payload[site.index]->uses.empty());
  }

  /// False once the list is longer than a search follows.
  bool add_tensors(std::span<const value> values, std::vector<value>& found) const {
    for (value each : values) {
      if (found.size() > most_values) break;
      if (is_tensor(each) && std::ranges::find(found, each) == found.end()) found.push_back(each);
    }
    return found.size() <= most_values;
  }

  /// Adds the tensors in whose memory the op's results may lie: its own, and those that its regions yield.
  void add_senders(op maker, std::vector<value>& found) const {
    add_tensors(sources_in(maker), found);
    for (region body : maker->regions) {
      for (block each : body->blocks) {
        if (each->last != nullptr && !add_tensors(each->last->operands, found)) return;
      }
    }
  }

  /// Adds the tensors that the op's operands may become. False if there are too many places to look.
  bool add_receivers(op user, std::vector<value>& found) {
    if (user->successors.size() > most_values) return false;
    for (block target : user->successors) add_tensors(target->arguments, found);
    op receiver = user->successors.empty() && is_terminator(user) ? reference::parent_op(*user) : user;
    if (receiver == nullptr || row(receiver).shape == op_shape::function) return true;
    if (receiver->regions.size() > most_values) return false;
    add_tensors(receiver->results, found);
    for (region body : receiver->regions) {
      if (!body->blocks.empty()) add_tensors(body->blocks.front()->arguments, found);
    }
    return true;
  }

  /// Whether what may lie in the memory of the tensors is overwritten unread, or has too many uses to tell.
  bool reaches_overwrite(std::vector<value> aliases, path way, const std::unordered_set<op>& ignored) {
    for (std::size_t next = 0, followed = 0; next < aliases.size(); ++next) {
      if (next == most_values) return true;
      for (const reference::use& site : aliases[next]->uses) {
        if (++followed > most_values) return true;
        if (ignored.contains(site.user)) continue;
        if (overwrites_unread(site) || !follow(site, way, aliases)) return true;
      }
    }
    return false;
  }

  /// False if the search must give up.
  bool follow(const reference::use& site, path way, std::vector<value>& aliases) {
    op user = site.user;
    add_tensors(parameter_for(site), aliases);
    const bool is_view = !is_call(user) && may_view_tensors(user->name);
    const bool hands_on =
        is_terminator(user) || (is_source(site) && (way == path::through_writes || is_view));
    return !hands_on || add_receivers(user, aliases);
  }
};

}  // namespace regraft::reference::detail
