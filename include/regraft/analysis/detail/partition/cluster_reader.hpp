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
#include <regraft/analysis/detail/partition/cluster_problem.hpp>
#include <regraft/analysis/detail/partition/nest_index.hpp>
#include <regraft/analysis/partition_plan.hpp>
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
    notes_.reserve(problem_.values.values.capacity());
    notes_.resize(ops.size());
    nested_sites_.clear();
    tallies_.clear();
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

  cluster_problem finish() {
    for (const auto number : fixed_uses_.keys().keys()) {
      if (fixed_uses_.find(number)->unseen > 0) require_merge_with_user(number, no_index, unseen_use(number));
    }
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

  /// Sets the inputs and outputs of the group with these members, which are in order. Once for each group,
  /// and only if the table hides no inputs.
  void read_boundary(const value_table& table, std::span<const vertex> members, op_group_t<Ir>& group) {
    const vertex name = members.front();
    tallies_.resize(table.values.size());
    firsts_.clear();
    for (const vertex v : members) {
      tallies_[v] = {name, value_table::defines};
      for (const auto& each : table.touches_of(v)) {
        tally& sum = tallies_[each.value];
        if (sum.group == name) {
          sum.uses = value_table::add(sum.uses, each.uses);
          continue;
        }
        sum = {name, each.uses};
        firsts_.emplace_back() = {v, each.value, each.site};
      }
    }
    inputs_.clear();
    outputs_.clear();
    auto first = firsts_.begin();
    for (const vertex v : members) {
      if (table.is_output(v, tallies_[v].uses)) outputs_.push_back({ops_[v], 0});
      for (; first != firsts_.end() && first->member == v; ++first) {
        const auto uses = tallies_[first->value].uses;
        const auto site = first->site;
        if (table.is_output(first->value, uses)) outputs_.push_back({ops_[v], site});
        if (!value_table::is_input(uses)) continue;
        inputs_.push_back(site < nested ? use_t<Ir>::operand(ops_[v], site) : nested_sites_[site - nested]);
      }
    }
    group.inputs = inputs_;
    group.outputs = outputs_;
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
  /// A touch's site is the index of an operand or result, or this plus an index into `nested_sites_`.
  static constexpr std::uint32_t nested = std::uint32_t{1} << 31U;

  /// So many predecessors are searched in line.
  static constexpr std::size_t few = 4;

  /// A group's touches of one value, summed.
  struct tally {
    vertex group = no_index;
    std::uint32_t uses = 0;
  };

  /// Where a group first meets a value.
  struct first_touch {
    vertex member;
    std::uint32_t value;
    std::uint32_t site;
  };

  /// What is needed of a value only while its block is read.
  struct value_note {
    value first_result{};       // Set if the number is an op's, and that op is its producer.
    std::uint32_t touches = 0;  // How many there were in all, just after its last.
    bool is_plain = false;      // It may be passed in, is not copied, and has no `fixed_use`.
  };

  /// The uses of a result that cannot take it from a call.
  struct fixed_use {
    std::uint32_t unseen = 0;  // How many are not yet known to be under an op that was added.
    std::uint32_t result_index = 0;
    value result{};
    bool can_leave = false;  // Only its users are at fault.
  };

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

  /// Each op on the way down to a frame-bound one remembers it, or a deep nest would be read once a level.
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

  [[gnu::noinline]] std::optional<op> add_nest(op o) {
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
  [[gnu::noinline]] std::uint32_t number_of(value v) {
    for (const vertex from : near_) {
      if (problem_.values.has_result(from) && notes_[from].first_result == v) return from;
    }
    if (const auto* known = numbers_.find(v)) return *known;
    const bool copies = rules_.target().clone_constants && rules_.can_copy_constant(v);
    problem_.values.values.emplace_back();
    notes_.push_back({.first_result = v, .is_plain = !copies && rules_.can_pass(v, crossing::in)});
    return numbers_[v] = static_cast<std::uint32_t>(notes_.size() - 1);
  }

  /// Adds to the current op's touch of the value. True if that is new.
  [[gnu::always_inline]] bool touch(std::uint32_t number, std::uint32_t uses, std::uint32_t site) {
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
  [[gnu::always_inline]] void add_operands(op o) {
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

  [[gnu::noinline]] void add_use(value v, const use_t<Ir>& site) {
    const auto number = number_of(v);
    const vertex producer = problem_.values.values[number].producer;
    const bool passes = rules_.can_pass(v, site, crossing::in);
    const bool copies =
        producer == no_index && (!passes || rules_.target().clone_constants) && rules_.can_copy_constant(v);
    const bool is_own = site.op == ops_[current_];
    const auto note = static_cast<std::uint32_t>(is_own ? site.index : nested + nested_sites_.size());
    if (touch(number, copies ? value_table::defines : 1, note) && !is_own) nested_sites_.push_back(site);
    if (!passes && !copies) {
      problem_.required.push_back({current_, producer});
      refusals_if_unmet_.push_back({refusal_kind::cannot_pass_in, ops_[current_], site.op, site.index});
    }
    if (fixed_use* fixed = fixed_uses_.find(number);
        fixed != nullptr && !rules_.can_pass(v, site, crossing::out)) {
      --fixed->unseen;
      if (site.op) fixed_users_.insert(*site.op);
      require_merge_with_user(number, current_, site);
    }
  }

  /// No op that uses the result has been added yet.
  [[gnu::always_inline]] void add_result(value result, std::uint32_t index) {
    const bool can_leave = rules_.can_pass(result, crossing::out);
    value_table::value_facts facts{.producer = current_};
    std::uint32_t fixed = 0;
    for (const use_t<Ir> site : ir_.uses(result)) {
      ++facts.uses;
      if (!can_leave || !rules_.accepts_passed(site, crossing::out)) ++fixed;
    }
    const auto number = index == 0 ? current_ : number_of(result);
    if (fixed > 0) note_fixed_uses(number, {fixed, index, result, can_leave});
    notes_[number] = {result, 0, fixed == 0 && rules_.can_pass(result, crossing::in)};
    problem_.values.values[number] = facts;
    if (index > 0) touch(number, value_table::defines, index);
  }

  [[gnu::noinline]] void note_fixed_uses(std::uint32_t number, fixed_use uses) { fixed_uses_[number] = uses; }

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
    problem_.required.push_back({producer, user});
    refusals_if_unmet_.push_back({refusal_kind::cannot_pass_out, ops_[producer],
                                  blames_user ? site->op : std::nullopt,
                                  blames_user ? site->index : fixed.result_index});
  }

  Ir& ir_;
  const partition_options_t<Ir>& options_;
  const boundary_rules<Ir>& rules_;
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
  roomy_vector<use_t<Ir>> nested_sites_;
  roomy_vector<tally> tallies_;
  roomy_vector<first_touch> firsts_;
  std::vector<use_t<Ir>> inputs_;
  std::vector<op_result<op>> outputs_;
};

}  // namespace regraft::detail
