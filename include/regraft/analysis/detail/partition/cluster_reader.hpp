// Turns a block into the numbers that clustering works on, and a group of those into its boundary.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <regraft/analysis/boundary_rules.hpp>
#include <regraft/analysis/captures.hpp>
#include <regraft/analysis/detail/partition/boundary_lister.hpp>
#include <regraft/analysis/detail/partition/cluster_problem.hpp>
#include <regraft/analysis/detail/partition/copies/copy_planner.hpp>
#include <regraft/analysis/detail/partition/nest_index.hpp>
#include <regraft/analysis/partition_plan.hpp>
#include <regraft/ir/detail/compiler.hpp>
#include <regraft/ir/detail/roomy_vector.hpp>

namespace regraft::detail {

/// `start` a block, give each op in order to `add` or `skip`, then `finish`. Producers come before their
/// users.
///
/// An op's first result has the op's own number. A user finds it among its few predecessors, so most values
/// are never hashed.
template <navigable_ir Ir>
class cluster_reader {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using vertex = digraph::vertex;

 public:
  cluster_reader(Ir& ir, const partition_options_t<Ir>& options, const boundary_rules<Ir>& rules)
      : ir_(ir), options_(options), rules_(rules), finder_(ir), index_(ir, rules) {}

  /// Sets the options for boundary values; call it before the first block. `copies` may be null. Both must
  /// outlive the reader.
  void honour(const boundary_options_t<Ir>& values, copy_planner<Ir>* copies) {
    if (values.is_barred) is_barred_ = &values.is_barred;
    if (values.is_free_input) is_free_ = &values.is_free_input;
    copies_ = copies;
    if (is_barred_ || is_free_ || copies_) index_.always_show([this](value v) { return is_special(v); });
  }

  void start(std::span<const op> ops) {
    ops_ = ops;
    problem_ = {};
    current_ = 0;
    problem_.keys.resize(ops.size());
    if (options_.weight) problem_.weights.resize(ops.size());
    problem_.values.starts.resize(ops.size() + 1);
    problem_.values.values.reserve(ops.size() + (ops.size() / 8) + few);
    problem_.values.values.resize(ops.size());
    problem_.values.touches.reserve(2 * ops.size());
    notes_.clear();
    notes_.reserve(problem_.values.values.capacity());
    notes_.resize(ops.size());
    lister_.clear();
    key_numbers_.clear();
    if (!options_.key) problem_.key_names.emplace_back();
    refusals_if_unmet_.clear();
    fixed_uses_.clear();
    fixed_users_.clear();
  }

  void skip() { close_op(no_index); }

  /// Reads the next op. If it or an op inside it is frame-bound, gives that and reads nothing.
  std::optional<op> add(std::span<const vertex> predecessors) {
    const op o = ops_[current_];
    near_ = predecessors;
    if (near_.size() > few) hash_results(std::exchange(near_, {}));
    if (!regraft::has_regions(ir_, o)) {
      if (rules_.is_frame_bound(o)) return o;
      add_operands(o);
    } else if (const auto bound = add_nest(o)) {
      return bound;
    }
    std::uint32_t index = 0;
    for (const value result : ir_.results(o)) add_result(result, index++);
    const std::uint32_t key = options_.key ? key_of(o) : 0;
    if (options_.weight) problem_.weights[current_] = options_.weight(o);
    close_op(key);
    return std::nullopt;
  }

  /// Offers the next op to the copy planner. If that takes it, `skip` must follow.
  bool offer_as_copy(std::span<const vertex> predecessors) {
    near_ = {};
    hash_results(predecessors);  // Its users will look for these.
    return copies_->add(ops_[current_], current_, [&](value v, const use_t<Ir>& site) {
      const auto number = number_of(v);
      const bool passes = rules_.can_pass(v, site, crossing::in);
      if (is_copied_constant(number, passes)) return true;
      return passes && !notes_[number].is_barred && !is_fixed(fixed_uses_.find(number), site);
    });
  }

  /// Of the ops so far.
  [[nodiscard]] std::span<const std::uint32_t> keys() const { return problem_.keys; }

  /// The op can be in a group only with `partner`, and is otherwise left out with this refusal.
  void require_merge(vertex v, vertex partner, const refusal_t<Ir>& if_unmet) {
    problem_.required.push_back({v, partner});
    refusals_if_unmet_.push_back(if_unmet);
  }

  cluster_problem finish() {
    for (const auto number : fixed_uses_.keys().keys()) {
      if (fixed_uses_.find(number)->unseen > 0) require_merge_with_user(number, no_index, unseen_use(number));
    }
    if (copies_) forget_lapsed_uses();
    if (is_free_) mark_free_values();
    numbers_ = {};
    if (!options_.merge_unrelated) notes_ = roomy_vector<value_note>{};
    return std::move(problem_);
  }

  /// Only with `merge_unrelated`, and until the next `start`.
  [[nodiscard]] value value_of(std::uint32_t number) const { return notes_[number].first_result; }

  /// The op was added, but is in no group. So the ops inside it will be added too, and those inside them.
  void note_left_out(op o) {
    if (regraft::has_regions(ir_, o) && !index_.contains(o)) index_.add(o);
  }

  /// Why the op of a required merge is left out, if that merge fails.
  [[nodiscard]] const refusal_t<Ir>& refusal_if_unmet(std::uint32_t index) const {
    return refusals_if_unmet_[index];
  }

  /// For a required merge that is added after `finish`.
  void repeat_refusal(std::uint32_t index) { refusals_if_unmet_.push_back(refusal_if_unmet(index)); }

  /// Sets the inputs and outputs of the group with these members, which are in order. Once for each group.
  /// The inputs are right only if the table hides none.
  void read_boundary(const value_table& table, std::span<const vertex> members, op_group_t<Ir>& group) {
    lister_.list(table, ops_, members, group);
  }

  /// The same for a legal group on its own, whose ops are in order.
  void read_boundary(op_group_t<Ir>& group) {
    start(group.ops);
    std::vector<vertex> members;
    while (current_ < ops_.size()) {
      members.push_back(current_);
      if (add({})) skip();
      hash_results({&members.back(), 1});
    }
    read_boundary(finish().values, members, group);
  }

 private:
  /// Up to this many predecessors are scanned instead of hashed.
  static constexpr std::size_t few = 4;

  /// What is needed of a value only while its block is read.
  struct value_note {
    value first_result{};       // Set if the number is an op's, and that op is its producer.
    std::uint32_t touches = 0;  // How many there were in all, just after its last.
    bool is_plain = false;      // It may be passed in, is not copied, and has no `fixed_use`.
    bool is_barred = false;
  };

  /// The uses of a result that cannot take it from a call.
  struct fixed_use {
    std::uint32_t unseen = 0;  // How many are not yet known to be under an op that was added.
    std::uint32_t result_index = 0;
    value result{};
    bool can_leave = false;  // Only its users are at fault.
  };

  bool is_barred(value v) const { return is_barred_ && (*is_barred_)(v); }

  /// Whether this capture must be listed by itself, and not merely counted.
  bool is_special(value v) const {
    if (is_barred(v) || (is_free_ && (*is_free_)(v))) return true;
    if (!options_.copy) return false;
    const auto is_picked = [&](std::optional<op> o) { return o && options_.copy(*o); };
    for (const use_t<Ir> site : ir_.uses(v)) {
      if (is_picked(site.op)) return true;
    }
    return is_picked(ir_.defining_op(v));
  }

  void forget_lapsed_uses() {
    copies_->for_each_lapsed_use([&](value v) {
      const auto* number = numbers_.find(v);
      if (number && problem_.values.values[*number].producer != no_index)
        --problem_.values.values[*number].uses;
    });
  }

  void mark_free_values() {
    value_table& table = problem_.values;
    table.is_free.resize(table.values.size());
    for (std::uint32_t number = 0; number < table.values.size(); ++number) {
      const bool exists = number >= ops_.size() || table.has_result(number);
      table.is_free[number] = exists && (*is_free_)(notes_[number].first_result);
    }
  }

  void close_op(std::uint32_t key) {
    problem_.keys[current_] = key;
    problem_.values.starts[++current_] = static_cast<std::uint32_t>(problem_.values.touches.size());
  }

  std::uint32_t key_of(op o) {
    const auto next = static_cast<std::uint32_t>(problem_.key_names.size());
    const auto [entry, added] = key_numbers_.try_emplace(options_.key(o), next);
    if (added) problem_.key_names.push_back(entry->first);
    return entry->second;
  }

  /// Finds a frame-bound op inside `o`. Each op on the way down remembers it, or a deep nest would be read
  /// once for each level.
  std::optional<op> scan_nest(op o) {
    if (const op* known = frame_bound_inside_.find(o)) return *known;
    std::optional<op> bound;
    finder_.scan_ops({&o, 1}, [&](op inner) {
      if (!bound && rules_.is_frame_bound(inner)) bound = inner;
      return !bound;
    });
    for (auto at = bound; at && at != o; at = ir_.parent_op(regraft::region_of_op(ir_, *at))) {
      frame_bound_inside_[*at] = *bound;
    }
    return bound;
  }

  REGRAFT_NOINLINE std::optional<op> add_nest(op o) {
    if (index_.contains(o)) {
      auto& hidden = problem_.values.hidden_inputs;
      hidden.resize(ops_.size());
      hidden[current_] = index_.summarize(o, [&](value v, const use_t<Ir>& site) { add_use(v, site); });
      return std::nullopt;
    }
    if (const auto bound = scan_nest(o)) return bound;
    for (const auto& [site, number] : finder_.sites()) add_use(finder_.values()[number], site);
    return std::nullopt;
  }

  void hash_results(std::span<const vertex> producers) {
    for (const vertex v : producers) {
      if (problem_.values.has_result(v)) numbers_[notes_[v].first_result] = v;
    }
  }

  /// The number of a value that the current op uses, or of a result that is not its first.
  REGRAFT_NOINLINE std::uint32_t number_of(value v) {
    for (const vertex from : near_) {
      if (problem_.values.has_result(from) && notes_[from].first_result == v) return from;
    }
    if (const auto* known = numbers_.find(v)) return *known;
    const bool copies = (rules_.target().clone_constants && rules_.can_copy_constant(v)) ||
                        (copies_ && copies_->is_from_copy(v));
    const bool barred = is_barred(v);
    problem_.values.values.emplace_back();
    notes_.push_back({v, 0, !copies && !barred && rules_.can_pass(v, crossing::in), barred});
    return numbers_[v] = static_cast<std::uint32_t>(notes_.size() - 1);
  }

  /// Adds to the current op's touch of the value. True if that is new.
  REGRAFT_ALWAYS_INLINE bool touch(std::uint32_t number, std::uint32_t uses, std::uint32_t site) {
    auto& touches = problem_.values.touches;
    auto& last = notes_[number].touches;
    if (last > problem_.values.starts[current_]) {
      touches[last - 1].uses = value_table::add(touches[last - 1].uses, uses);
      return false;
    }
    touches.emplace_back() = {number, uses, site};
    last = static_cast<std::uint32_t>(touches.size());
    return true;
  }

  /// Takes a short cut through `add_use` where nothing is vetoed.
  REGRAFT_ALWAYS_INLINE void add_operands(op o) {
    std::uint32_t index = 0;
    for (const value v : ir_.operands(o)) {
      const auto at = index++;
      if (ir_traits<Ir>::is_ambient(ir_, v)) continue;
      const auto number = plain_number_of(v);
      if (number != no_index && rules_.accepts_passed(use_t<Ir>::operand(o, at), crossing::in)) {
        touch(number, 1, at);
      } else {
        add_use(v, use_t<Ir>::operand(o, at));
      }
    }
  }

  std::uint32_t plain_number_of(value v) {
    for (const vertex from : near_) {
      if (notes_[from].first_result == v && notes_[from].is_plain) return from;
    }
    const auto number = number_of(v);
    return notes_[number].is_plain ? number : no_index;
  }

  REGRAFT_NOINLINE void add_use(value v, const use_t<Ir>& site) {
    if (!copies_ || !copies_->is_from_copy(v)) return add_direct_use(number_of(v), site);
    // Each candidate counts as having a copy of its own, which is one more use of that copy's operands.
    copies_->expand(v, current_, [&](value operand, const use_t<Ir>& in_copy) {
      const auto number = number_of(operand);
      if (auto& facts = problem_.values.values[number]; facts.producer != no_index) ++facts.uses;
      add_direct_use(number, in_copy);
    });
  }

  /// Whether a new function would copy the value without being told.
  bool is_copied_constant(std::uint32_t number, bool passes) const {
    return problem_.values.values[number].producer == no_index &&
           (!passes || rules_.target().clone_constants) &&
           rules_.can_copy_constant(notes_[number].first_result);
  }

  /// Whether this use cannot take its value from a call. `can_pass` is not asked again, since it may read all
  /// the value's uses.
  bool is_fixed(const fixed_use* fixed, const use_t<Ir>& site) const {
    return fixed != nullptr && (!fixed->can_leave || !rules_.accepts_passed(site, crossing::out));
  }

  void add_direct_use(std::uint32_t number, const use_t<Ir>& site) {
    const value v = notes_[number].first_result;
    const bool barred = notes_[number].is_barred;
    const bool passes = rules_.can_pass(v, site, crossing::in);
    const bool copies = is_copied_constant(number, passes);
    if (touch(number, copies ? value_table::defines : 1, static_cast<std::uint32_t>(site.index)) &&
        site.op != ops_[current_]) {
      problem_.values.touches.back().site = lister_.add_nested_site(site);
    }
    if ((!passes || barred) && !copies) {
      const auto kind = barred ? refusal_kind::barred_value : refusal_kind::cannot_pass_in;
      require_merge(current_, problem_.values.values[number].producer,
                    {kind, ops_[current_], site.op, site.index});
    }
    if (fixed_use* fixed = fixed_uses_.find(number); is_fixed(fixed, site)) {
      --fixed->unseen;
      if (site.op) fixed_users_.insert(*site.op);
      require_merge_with_user(number, current_, site);
    }
  }

  /// No op that uses the result has been added yet.
  REGRAFT_ALWAYS_INLINE void add_result(value result, std::uint32_t index) {
    const bool barred = is_barred(result);
    const bool can_leave = !barred && rules_.can_pass(result, crossing::out);
    value_table::value_facts facts{.producer = current_};
    std::uint32_t fixed = 0;
    for (const use_t<Ir> site : ir_.uses(result)) {
      ++facts.uses;
      if (!can_leave || !rules_.accepts_passed(site, crossing::out)) ++fixed;
    }
    const auto number = index == 0 ? current_ : number_of(result);
    if (fixed > 0) note_fixed_uses(number, {fixed, index, result, can_leave});
    notes_[number] = {result, 0, fixed == 0 && rules_.can_pass(result, crossing::in), barred};
    problem_.values.values[number] = facts;
    if (index > 0) touch(number, value_table::defines, index);
  }

  REGRAFT_NOINLINE void note_fixed_uses(std::uint32_t number, fixed_use uses) { fixed_uses_[number] = uses; }

  /// A use that cannot take the result from a call, under no op that was added.
  std::optional<use_t<Ir>> unseen_use(std::uint32_t number) {
    for (const use_t<Ir> site : ir_.uses(fixed_uses_.find(number)->result)) {
      if (!rules_.accepts_passed(site, crossing::out) && !fixed_users_.contains(*site.op)) return site;
    }
    return std::nullopt;
  }

  void require_merge_with_user(std::uint32_t number, vertex user, std::optional<use_t<Ir>> site) {
    const vertex producer = problem_.values.values[number].producer;
    const fixed_use& fixed = *fixed_uses_.find(number);
    const bool blames_user = fixed.can_leave && site;
    const auto kind = notes_[number].is_barred ? refusal_kind::barred_value : refusal_kind::cannot_pass_out;
    require_merge(producer, user,
                  {kind, ops_[producer], blames_user ? site->op : std::nullopt,
                   blames_user ? site->index : fixed.result_index});
  }

  Ir& ir_;
  const partition_options_t<Ir>& options_;
  const boundary_rules<Ir>& rules_;
  const std::function<bool(value)>* is_barred_ = nullptr;
  const std::function<bool(value)>* is_free_ = nullptr;
  copy_planner<Ir>* copies_ = nullptr;
  capture_finder<Ir> finder_;
  nest_index<Ir> index_;
  map_of<Ir, op, op> frame_bound_inside_;

  std::span<const op> ops_;
  cluster_problem problem_;
  vertex current_ = 0;
  std::span<const vertex> near_;  // The predecessors of the current op, unless their results are hashed.
  map_of<Ir, value, std::uint32_t> numbers_;
  roomy_vector<value_note> notes_;
  std::unordered_map<std::string, std::uint32_t> key_numbers_;
  std::vector<refusal_t<Ir>> refusals_if_unmet_;
  handle_map<std::uint32_t, std::hash<std::uint32_t>, fixed_use> fixed_uses_;
  set_of<Ir, op> fixed_users_;
  boundary_lister<Ir> lister_;
};

}  // namespace regraft::detail
