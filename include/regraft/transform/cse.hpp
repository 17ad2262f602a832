// Common subexpression elimination (CSE). It uses only the public API, so it can serve as a model for a
// transform of your own.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <range/v3/view/zip.hpp>

#include <regraft/analysis/legality.hpp>
#include <regraft/analysis/program_model.hpp>
#include <regraft/analysis/structure.hpp>
#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/hashing.hpp>
#include <regraft/ir/navigation.hpp>
#include <regraft/ir/refusal.hpp>
#include <regraft/ir/walk.hpp>

namespace regraft {

template <readable_ir Ir>
struct cse_report {
  /// How many ops were erased in favour of an equal one. An op with regions counts once.
  std::size_t merged_ops = 0;
  /// How many of those read state.
  std::size_t merged_reads = 0;
  /// Ops that stay although an equal op dominates them. That op is the refusal's `witness`.
  std::vector<refusal_t<Ir>> refusals;
};

namespace detail {

/// The ops that dominate the current point of a walk: a scoped hash table. Entries are numbered by their
/// position on a stack. A later entry shadows an earlier equal one, so a thousand equal ops cost one step
/// each.
template <navigable_ir Ir>
class available_ops {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using traits = ir_traits<Ir>;

 public:
  /// Where a search ended.
  struct slot {
    std::uint32_t chain;
    std::uint32_t found;  // `no_index` if no entry is equal.
  };

  explicit available_ops(Ir& ir) : ir_(ir), reader_(ir) {}

  /// Covers the op and its operands, but not its regions.
  std::uint64_t hash_of(op o, std::uint64_t operation) {
    const operand_pair pair =
        traits::commutative_operands(ir_, o).value_or(operand_pair{unlimited, unlimited});
    std::uint64_t hash = mix_hash(0, operation);
    std::array<std::uint64_t, 2> swappable{};
    std::size_t index = 0;
    for (const value operand : ir_.operands(o)) {
      if (index == pair.first || index == pair.second) {
        swappable[index == pair.first ? 0 : 1] = handle_hash<Ir>(operand);
      } else {
        hash = mix_hash(hash, handle_hash<Ir>(operand));
      }
      ++index;
    }
    return mix_hash(mix_hash(hash, std::ranges::min(swappable)), std::ranges::max(swappable));
  }

  /// Looks among the entries from `first` on for one that equals an op without regions.
  slot find(op o, std::uint64_t hash, std::uint32_t first) {
    return search(hash, first, [&](const entry& each) { return same_computation(each.o, o); });
  }

  /// The same for an op with regions. Reading the regions of every op would be quadratic in the nesting
  /// depth, so the first op with a given `hash` is stored without reading them. Later ones are stored under
  /// the hash of their structure too.
  slot find_nest(op o, std::uint64_t hash, std::uint32_t first) {
    const slot unread = search(hash, first, [](const entry& /*each*/) { return true; });
    if (unread.found == no_index) return unread;
    const std::uint64_t structure = read(o, wanted_);
    const auto is_equal = [&](entry& each) {
      if (each.structure && each.structure != structure) return false;
      each.structure = read(each.o, other_);
      return wanted_.matches(ir_, other_) && std::ranges::equal(wanted_.callees(), other_.callees());
    };
    slot result = search(mix_hash(hash, structure), first, is_equal);
    if (result.found == no_index && is_equal(entries_[unread.found])) result.found = unread.found;
    return result;
  }

  void add(const slot& where, op o) {
    std::uint32_t& latest = chains_.at_index(where.chain).latest;
    entries_.push_back({o, where.chain, latest, std::nullopt});
    latest = size() - 1;
  }

  /// Drops the entries from number `count` on.
  void truncate(std::uint32_t count) {
    if (count == 0) {  // The next function starts with a small table.
      entries_.clear();
      chains_.clear();
    }
    for (; size() > count; entries_.pop_back())
      chains_.at_index(entries_.back().chain).latest = entries_.back().previous;
  }

  [[nodiscard]] op operator[](std::uint32_t number) const { return entries_[number].o; }
  [[nodiscard]] std::uint32_t size() const { return static_cast<std::uint32_t>(entries_.size()); }

 private:
  struct entry {
    op o;
    std::uint32_t chain;
    std::uint32_t previous;  // In the chain of entries with one hash.
    std::optional<std::uint64_t> structure;
  };

  struct chain_head {
    std::uint32_t latest = no_index;
  };

  template <std::predicate<entry&> Accepts>
  slot search(std::uint64_t hash, std::uint32_t first, Accepts accepts) {
    const std::uint32_t chain = chains_.intern(hash);
    for (auto at = chains_.at_index(chain).latest; at != no_index && at >= first;
         at = entries_[at].previous) {
      if (accepts(entries_[at])) return {chain, at};
    }
    return {chain, no_index};
  }

  bool same_computation(op kept, op duplicate) {
    const auto list_operands = [&](op o, std::vector<value>& list) {
      list.clear();
      for (const value operand : ir_.operands(o)) list.push_back(operand);
    };
    list_operands(kept, left_);
    list_operands(duplicate, right_);
    if (left_ != right_) {
      const auto pair = traits::commutative_operands(ir_, duplicate);
      if (pair && std::max(pair->first, pair->second) < right_.size())
        std::swap(right_[pair->first], right_[pair->second]);
      if (left_ != right_) return false;
    }
    return !regraft::has_regions(ir_, kept) && traits::same_when_merged(ir_, {kept, duplicate});
  }

  std::uint64_t read(op o, code_structure<Ir>& structure) {
    reader_.read_op(o, structure);
    std::uint64_t hash = structure.hash();
    for (const region_t<Ir> callee : structure.callees()) hash = mix_hash(hash, handle_hash<Ir>(callee));
    return hash;
  }

  Ir& ir_;
  handle_map<std::uint64_t, std::hash<std::uint64_t>, chain_head> chains_;
  std::vector<entry> entries_;
  structure_reader<Ir> reader_;
  code_structure<Ir> wanted_;
  code_structure<Ir> other_;
  std::vector<value> left_;
  std::vector<value> right_;
};

/// Walks the dominator tree of each region, and an op's regions before the op itself.
template <rewritable_ir Base>
class duplicate_merger {
  using Ir = view_t<Base>;
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using block = block_t<Ir>;
  using region = region_t<Ir>;
  using traits = ir_traits<Ir>;

 public:
  /// If `listed` is given, it collects the duplicates there and edits nothing.
  explicit duplicate_merger(program_model<Base>& model, std::vector<op>* listed = nullptr)
      : model_(model), ir_(model.ir()), table_(ir_), listed_(listed) {}

  void run(region top) {
    model_.focus(top);
    const std::size_t known_refusals = report.refusals.size();
    do {
      report.refusals.resize(known_refusals);
      stale_refusals_ = known_refusals;
      used_early_.clear();
      tasks_.push_back({.action = step::enter_region, .r = top});
      while (!tasks_.empty()) run_task();
    } while (any_has_lapsed(known_refusals));
  }

  cse_report<Base> report;

 private:
  /// What holds at one point of the walk.
  struct context {
    std::uint32_t first_visible = 0;     // Earlier entries lie outside a region that may not use them.
    std::uint32_t first_convergent = 0;  // Earlier entries may have run under other conditions.
    bool may_use_early = false;          // In an unordered region a use may come before its definition.
    const region_flow<Ir>* flow = nullptr;
  };

  enum class step : std::uint8_t { enter_region, enter_block, leave_op };

  struct task {
    step action;
    std::optional<op> o = std::nullopt;
    block b{};
    region r{};
    context around{};
    std::uint32_t entries = 0;
    std::uint64_t digest = 0;
    std::size_t refusals = 0;
  };

  void run_task() {
    const task now = tasks_.back();
    tasks_.pop_back();
    table_.truncate(now.entries);
    here_ = now.around;
    here_.first_convergent = now.entries;
    if (now.action == step::enter_region) return enter_region(now.r, now.o);
    if (now.action == step::enter_block) return scan(now.b, ir_.first_op(now.b));
    const std::optional<op> next = ir_.next_op(*now.o);
    visit(*now.o, &now);
    scan(now.b, next);
  }

  void push(task later) {
    later.around = here_;
    later.entries = table_.size();
    tasks_.push_back(later);
  }

  void enter_region(region r, std::optional<op> parent) {
    const std::optional<block> entry = regraft::entry_block(ir_, r);
    if (!entry) return;
    const region_facts facts = traits::region_info(ir_, r);
    if (!parent || !regraft::is_open_region(ir_, *parent, facts)) here_.first_visible = table_.size();
    here_.may_use_early = !facts.ordered || (here_.may_use_early && !facts.isolated);
    here_.flow = regraft::has_several_blocks(ir_, r) ? &model_.positions().flow(r) : nullptr;
    scan(*entry, ir_.first_op(*entry));
  }

  /// Visits the rest of the block, or stops at an op with regions.
  void scan(block b, std::optional<op> at) {
    const auto note_use = [&](value used, use_t<Ir> /*site*/) { used_early_.insert(used); };
    while (at) {
      const op o = *at;
      if (here_.may_use_early) regraft::for_each_operand(ir_, o, note_use);
      if (regraft::has_regions(ir_, o)) return descend(o, b);
      at = ir_.next_op(o);
      visit(o, nullptr);
    }
    if (here_.may_use_early) regraft::for_each_output(ir_, b, note_use);
    if (here_.flow == nullptr) return;
    const auto mark = static_cast<std::ptrdiff_t>(tasks_.size());
    for (const auto child : here_.flow->dominators.children(here_.flow->graph.vertex_of(b)))
      push({.action = step::enter_block, .b = here_.flow->graph.block(child)});
    std::ranges::reverse(tasks_.begin() + mark, tasks_.end());
  }

  void descend(op o, block b) {
    push({.action = step::leave_op, .o = o, .b = b, .digest = digest_, .refusals = report.refusals.size()});
    const auto mark = static_cast<std::ptrdiff_t>(tasks_.size());
    for (const region r : ir_.regions(o)) push({.action = step::enter_region, .o = o, .r = r});
    std::ranges::reverse(tasks_.begin() + mark, tasks_.end());
  }

  static bool can_run_once(const op_effects& effects) { return is_skippable(effects) && !effects.allocates; }

  /// `nest` is the task that leaves the op, if it has regions.
  void visit(op o, const task* nest) {
    // The op that stays has run already, so a trap makes no difference.
    op_effects effects = traits::is_constant(ir_, o) ? op_effects{} : traits::effects_but_traps(ir_, o);
    if (effects.may_exit) here_.first_convergent = table_.size();
    auto&& results = ir_.results(o);
    if (!can_run_once(effects) || !(std::begin(results) != std::end(results))) return;
    if (nest != nullptr) effects = model_.dependences().effects(o);
    if (!can_run_once(effects)) return;

    const std::uint64_t operation = operation_hash(o);
    const std::uint64_t hash = table_.hash_of(o, operation);
    const auto slot = nest != nullptr
                          ? table_.find_nest(o, mix_hash(hash, digest_ - nest->digest), here_.first_visible)
                          : table_.find(o, hash, here_.first_visible);
    std::optional<refusal_kind> refused;
    if (slot.found != no_index) {
      const op_merge_t<Ir> ops{table_[slot.found], o};
      refused = effects.convergent && slot.found < here_.first_convergent ? refusal_kind::tied_by_effects
                                                                          : why_not_merge(ops, effects);
      if (!refused) return merge(ops, effects, nest);
      report.refusals.push_back({*refused, o, ops.kept});
    }
    digest_ += mix_hash(1, operation);
    // An op that can replace no other must not shadow one that can.
    if (!refused || !regraft::why_tied_to_block(ir_, o)) table_.add(slot, o);
  }

  std::uint64_t operation_hash(op o) {
    if constexpr (call_ir<Ir>) {
      if (const auto call = ir_.call_of(o)) return handle_hash<Ir>(call->callee);
    }
    return traits::operation_hash(ir_, o);
  }

  std::optional<refusal_kind> why_not_merge(const op_merge_t<Ir>& ops, const op_effects& effects) {
    if (const auto stays = regraft::why_not_erase(ir_, ops.duplicate, effects)) return stays;
    if (const auto tied = regraft::why_tied_to_block(ir_, ops.kept)) return tied;
    if (!can_erase_regions(ops.duplicate)) return refusal_kind::cannot_erase;
    const block home = ir_.parent_block(ops.kept);
    if (!(home == ir_.parent_block(ops.duplicate)) && !ir_.can_place(ops.duplicate, home))
      return refusal_kind::cannot_place;
    if (const auto stays = why_not_replace_results(ops)) return stays;
    if (!traits::can_merge(ir_, ops)) return refusal_kind::cannot_merge;
    if (effects.reads == 0 && !effects.convergent) return std::nullopt;
    if (!traits::region_info(ir_, ir_.parent_region(home)).ordered) return refusal_kind::closed_region;
    if (effects.reads != 0 &&
        model_.dependences().is_clobbered_between(ops.duplicate, ops.kept, ops.duplicate))
      return refusal_kind::effect_dependence;
    return std::nullopt;
  }

  /// Leaves the results of the two in `old_` and `now_`.
  std::optional<refusal_kind> why_not_replace_results(const op_merge_t<Ir>& ops) {
    old_.clear();
    now_.clear();
    for (const value result : ir_.results(ops.duplicate)) old_.push_back(result);
    for (const value result : ir_.results(ops.kept)) now_.push_back(result);
    if (old_.size() != now_.size()) return refusal_kind::cannot_merge;
    for (const auto [old, now] : ranges::views::zip(old_, now_)) {
      if (traits::storage_of(ir_, old).kind == storage_kind::allocation) return refusal_kind::tied_by_effects;
      // Its user is in the table already, under a hash that the merge would change.
      if (used_early_.contains(old)) return refusal_kind::closed_region;
      if (traits::is_ambient(ir_, old) || traits::is_ambient(ir_, now) ? !(old == now)
                                                                       : !traits::can_replace(ir_, old, now))
        return refusal_kind::cannot_merge;
    }
    return std::nullopt;
  }

  bool can_erase_regions(op o) {
    bool allowed = true;
    for (const region r : ir_.regions(o)) {
      regraft::walk(ir_, r, [&](op inner) {
        allowed = allowed && (regraft::is_pinned(ir_, inner) || traits::can_erase(ir_, inner));
      });
    }
    return allowed;
  }

  /// Follows a `why_not_merge` that found no reason.
  void merge(const op_merge_t<Ir>& ops, const op_effects& effects, const task* nest) {
    if (nest != nullptr) {
      report.refusals.resize(nest->refusals);
      digest_ = nest->digest;
    }
    if (listed_ != nullptr) [[unlikely]]
      return listed_->push_back(ops.duplicate);
    traits::merge(ir_, ops);
    model_.forget(ops.duplicate);
    for (const auto [old, now] : ranges::views::zip(old_, now_)) regraft::replace_uses(ir_, old, now);
    ir_.erase(ops.duplicate);
    ++report.merged_ops;
    if (effects.reads != 0) ++report.merged_reads;
    stale_refusals_ = report.refusals.size();
  }

  /// A later merge can lift a refusal: alias analysis tells two addresses apart once they share an index.
  /// Then the walk is repeated, so that a second run would change nothing.
  bool any_has_lapsed(std::size_t first) {
    used_early_.clear();
    const auto stale = std::span{report.refusals}.subspan(first, stale_refusals_ - first);
    return std::ranges::any_of(stale, [&](const refusal_t<Ir>& each) {
      return each.kind != refusal_kind::tied_by_effects && each.kind != refusal_kind::closed_region &&
             !why_not_merge({*each.witness, *each.op}, model_.dependences().effects(*each.op));
    });
  }

  program_model<Base>& model_;
  Ir& ir_;
  available_ops<Ir> table_;
  std::vector<task> tasks_;
  context here_;
  set_of<Ir, value> used_early_;
  // The sum of the hashes of the ops that stay. Its increase across an op's regions is a rough hash of those
  // regions.
  std::uint64_t digest_ = 0;
  std::size_t stale_refusals_ = 0;  // Those before the last merge.
  std::vector<value> old_;
  std::vector<value> now_;
  std::vector<op>* listed_;
};

/// The ops that `cse` would merge, but for those that are equal only once other ops are merged.
template <rewritable_ir Ir>
std::vector<op_t<Ir>> find_duplicates(Ir& ir) {
  program_model<Ir> model{ir};
  model.drop_flows_on_focus();
  std::vector<op_t<Ir>> duplicates;
  duplicate_merger<Ir> merger{model, &duplicates};
  for (const region_t<Ir> top : regraft::regions_of(model.ir(), whole_program)) merger.run(top);
  return duplicates;
}

}  // namespace detail

/// Erases each op under `scope` that an equal one dominates, and gives its uses to that one.
///
/// Two ops are equal if the adapter's `same_when_merged` (by default `same_operation`) accepts them, they
/// have the same operands up to commutativity, and their regions are structurally equal. A read is merged if
/// nothing may clobber it in between. An op that writes, allocates or may exit never is. Dead ops and
/// unreachable blocks are left alone.
///
/// Close to linear at any depth, as long as `operation_hash` tells different ops apart. The model stays
/// valid, including its control-flow analyses.
template <rewritable_ir Ir>
cse_report<Ir> cse(program_model<Ir>& model, scope_t<Ir> scope = whole_program) {
  detail::duplicate_merger<Ir> merger{model};
  for (const region_t<Ir> top : regraft::regions_of(model.ir(), scope)) merger.run(top);
  model.ops_changed();
  return std::move(merger.report);
}

template <rewritable_ir Ir>
cse_report<Ir> cse(Ir& ir, scope_t<Ir> scope = whole_program) {
  program_model<Ir> model{ir};
  model.drop_flows_on_focus();
  return regraft::cse(model, scope);
}

}  // namespace regraft
