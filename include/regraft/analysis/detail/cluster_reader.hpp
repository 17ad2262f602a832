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

#include <regraft/analysis/captures.hpp>
#include <regraft/analysis/detail/boundary_rules.hpp>
#include <regraft/analysis/detail/clustering.hpp>

namespace regraft::detail {

/// `start` a block, give each op in order to `add` or `skip`, then `finish`. Producers come before their
/// users.
template <navigable_ir Ir>
class cluster_reader {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using vertex = digraph::vertex;

 public:
  cluster_reader(Ir& ir, const partition_options_t<Ir>& options, boundary_rules<Ir>& rules)
      : ir_(ir), options_(options), rules_(rules), finder_(ir) {}

  void start(std::span<const op> ops) {
    ops_ = ops;
    problem_ = {};
    problem_.keys.reserve(ops.size());
    problem_.values.starts.reserve(ops.size() + 1);
    problem_.values.values.reserve(ops.size() + (ops.size() / 8));
    problem_.values.touches.reserve(3 * ops.size());
    numbers_.reserve(ops.size());
    nested_sites_.clear();
    tallies_.clear();
    key_numbers_.clear();
    if (!options_.key) problem_.key_names.emplace_back();
    tie_refusals_.clear();
    fixed_uses_.clear();
  }

  void skip() { close_op(no_index, 0); }

  /// Reads the next op. If it or an op inside it is tied to its function, gives that and reads nothing.
  std::optional<op> add() {
    const op o = ops_[current()];
    if (detail::is_empty(ir_.regions(o))) {
      if (rules_.is_frame_bound(o)) return o;
      detail::for_each_operand(ir_, o, [&](value v, const use_t<Ir>& site) { add_use(v, site); });
    } else {
      if (const auto bound = scan_nest(o)) return bound;
      for (const auto& [site, number] : finder_.sites()) add_use(finder_.values()[number], site);
    }
    std::uint32_t index = 0;
    for (const value result : ir_.results(o)) add_result(result, index++);
    close_op(key_of(o), options_.weight ? options_.weight(o) : 1);
    return std::nullopt;
  }

  cluster_problem finish() {
    for (const auto number : fixed_uses_.keys().keys()) {
      if (fixed_uses_.find(number)->unseen > 0) tie_result(number, no_index);
    }
    numbers_ = {};
    return std::move(problem_);
  }

  /// Why the tie's victim is left out, if the tie is broken.
  [[nodiscard]] const refusal_t<Ir>& refusal_of_tie(std::uint32_t index) const {
    return tie_refusals_[index];
  }

  /// Sets the inputs and outputs of the group with these members, which are in order. Once for each group.
  void read_boundary(const value_table& table, std::span<const vertex> members, op_group_t<Ir>& group) {
    const vertex name = members.front();
    tallies_.resize(table.values.size());
    for (const vertex v : members) {
      for (const auto& each : table.touches_of(v)) {
        tally& sum = tallies_[each.value];
        sum = {name, sum.group == name ? value_table::add(sum.uses, each.uses) : each.uses};
      }
    }
    inputs_.clear();
    outputs_.clear();
    for (const vertex v : members) {
      for (const auto& each : table.touches_of(v)) {
        tally& sum = tallies_[each.value];
        if (std::exchange(sum.group, no_index) != name) continue;
        if (table.is_output(each.value, sum.uses)) outputs_.push_back({ops_[v], each.site});
        if (!value_table::is_input(sum.uses)) continue;
        inputs_.push_back(each.site < nested ? use_t<Ir>::operand(ops_[v], each.site)
                                             : nested_sites_[each.site - nested]);
      }
    }
    group.inputs = inputs_;
    group.outputs = outputs_;
  }

  /// The same for a legal group on its own, whose ops are in order.
  void read_boundary(op_group_t<Ir>& group) {
    start(group.ops);
    std::vector<vertex> members;
    while (current() < ops_.size()) {
      members.push_back(current());
      if (add()) skip();
    }
    read_boundary(finish().values, members, group);
  }

 private:
  /// A touch's site is the index of an operand or result, or this plus an index into `nested_sites_`.
  static constexpr std::uint32_t nested = std::uint32_t{1} << 31U;

  /// A group's touches of one value, summed.
  struct tally {
    vertex group = no_index;
    std::uint32_t uses = 0;
  };

  /// The uses of a result that cannot take it from a call.
  struct fixed_use {
    std::uint32_t unseen = 0;  // How many are not yet known to be under an op that was added.
    std::uint32_t result_index = 0;
  };

  [[nodiscard]] vertex current() const { return static_cast<vertex>(problem_.keys.size()); }

  void close_op(std::uint32_t key, std::uint64_t weight) {
    problem_.keys.push_back(key);
    if (options_.weight) problem_.weights.push_back(weight);
    problem_.values.starts.push_back(static_cast<std::uint32_t>(problem_.values.touches.size()));
  }

  std::uint32_t key_of(op o) {
    if (!options_.key) return 0;
    const auto next = static_cast<std::uint32_t>(problem_.key_names.size());
    const auto [entry, added] = key_numbers_.try_emplace(options_.key(o), next);
    if (added) problem_.key_names.push_back(entry->first);
    return entry->second;
  }

  /// Each op on the way down to a frame-bound one remembers it, or a deep nest would be read once a level.
  std::optional<op> scan_nest(op o) {
    if (const op* known = bound_inside_.find(o)) return *known;
    std::optional<op> bound;
    finder_.scan_ops({&o, 1}, [&](op inner) {
      if (!bound && rules_.is_frame_bound(inner)) bound = inner;
      return !bound;
    });
    for (auto at = bound; at && at != o; at = ir_.parent_op(detail::region_of_op(ir_, *at))) {
      bound_inside_[*at] = *bound;
    }
    return bound;
  }

  /// Adds to the current op's touch of the value, and gives the value's number.
  std::uint32_t touch(value v, std::uint32_t uses, const use_t<Ir>& site) {
    auto& table = problem_.values;
    const auto number = numbers_.intern(v);
    auto& last_touch = numbers_.at_index(number);
    if (number == table.values.size()) {
      table.values.emplace_back();
    } else if (last_touch >= table.starts.back()) {
      table.touches[last_touch].uses = value_table::add(table.touches[last_touch].uses, uses);
      return number;
    }
    last_touch = static_cast<std::uint32_t>(table.touches.size());
    if (site.op == ops_[current()]) {
      table.touches.push_back({number, uses, static_cast<std::uint32_t>(site.index)});
    } else {
      table.touches.push_back({number, uses, nested + static_cast<std::uint32_t>(nested_sites_.size())});
      nested_sites_.push_back(site);
    }
    return number;
  }

  void add_use(value v, const use_t<Ir>& site) {
    const bool passes = rules_.passes(v, site, crossing::in);
    const bool copies = (!passes || options_.target.clone_constants) && rules_.can_copy(v);
    const auto number = touch(v, copies ? value_table::defines : 1, site);
    if (!passes && !copies) {
      problem_.ties.push_back({current(), problem_.values.values[number].producer});
      tie_refusals_.push_back({refusal_kind::cannot_pass_in, ops_[current()], site.op, site.index});
    }
    if (fixed_use* fixed = fixed_uses_.find(number);
        fixed != nullptr && !rules_.passes(v, site, crossing::out)) {
      --fixed->unseen;
      tie_result(number, current());
    }
  }

  void add_result(value result, std::uint32_t index) {
    const auto number = touch(result, value_table::defines, use_t<Ir>::operand(ops_[current()], index));
    const bool can_leave = rules_.can_pass(result, crossing::out);
    auto& facts = problem_.values.values[number];
    facts.producer = current();
    for (const use_t<Ir> site : ir_.uses(result)) {
      ++facts.uses;
      if (can_leave && rules_.accepts_passed(site, crossing::out)) continue;
      fixed_use& fixed = fixed_uses_[number];
      fixed = {fixed.unseen + 1, index};
    }
  }

  void tie_result(std::uint32_t number, vertex user) {
    const vertex producer = problem_.values.values[number].producer;
    problem_.ties.push_back({producer, user});
    tie_refusals_.push_back({refusal_kind::cannot_pass_out, ops_[producer], std::nullopt,
                             fixed_uses_.find(number)->result_index});
  }

  Ir& ir_;
  const partition_options_t<Ir>& options_;
  boundary_rules<Ir>& rules_;
  capture_finder<Ir> finder_;
  map_of<Ir, op, op> bound_inside_;

  std::span<const op> ops_;
  cluster_problem problem_;
  map_of<Ir, value, std::uint32_t> numbers_;  // With each value's last touch.
  std::unordered_map<std::string, std::uint32_t> key_numbers_;
  std::vector<refusal_t<Ir>> tie_refusals_;
  handle_map<std::uint32_t, std::hash<std::uint32_t>, fixed_use> fixed_uses_;
  std::vector<use_t<Ir>> nested_sites_;
  std::vector<tally> tallies_;
  std::vector<use_t<Ir>> inputs_;
  std::vector<op_result<op>> outputs_;
};

}  // namespace regraft::detail
