// Merges private functions that differ only in constants or callees, by passing those as parameters.
//
// Each function is read with a blank wherever it could take a parameter. Functions that then match form a
// class. A group is grown greedily from it, and each blank in which the group differs is fed by a parameter.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <utility>
#include <vector>

#include <range/v3/view/enumerate.hpp>

#include <regraft/analysis/call_graph.hpp>
#include <regraft/analysis/detail/components.hpp>
#include <regraft/transform/deduplicate_options.hpp>
#include <regraft/transform/detail/deduplicate/blanks.hpp>
#include <regraft/transform/detail/deduplicate/headers.hpp>
#include <regraft/transform/detail/list_edits.hpp>

namespace regraft::detail {

template <class Ir>
concept near_twin_ir = mergeable_ir<Ir> && signature_ir<Ir> && outlinable_ir<Ir>;

template <near_twin_ir Ir>
  requires navigable_ir<Ir>
class near_twin_merger {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using region = region_t<Ir>;
  using traits = ir_traits<Ir>;
  using vertex = digraph::vertex;
  using body = blanked_body<Ir>;

 public:
  /// A new signature may give the function that stays a new handle.
  struct merged {
    region before;
    region after;
    std::vector<region> erased;
  };

  near_twin_merger(Ir& ir, const deduplicate_costs& costs)
      : ir_(ir), costs_(costs), graph_(ir), reader_(ir), rules_(ir), is_fixed_(graph_.size()) {}

  /// The caller erases the functions that were merged away. Only functions that `can_erase` accepts take
  /// part.
  template <std::predicate<region> CanErase>
  std::vector<merged> run(CanErase can_erase) {
    for (const std::vector<vertex>& bucket : buckets(can_erase)) {
      set_of_vertices family;
      for (const vertex f : bucket) family.insert(f);
      std::vector<member> rest;
      for (const vertex f : bucket) {
        if (!is_fixed_[f] && !calls_any(f, family)) rest.push_back({f, reader_.read(graph_.function(f))});
      }
      for (std::size_t tries = 0; rest.size() > 1 && tries < most_groups; ++tries) merge_some(rest);
    }
    return std::move(merged_);
  }

 private:
  /// To try every function of a class as the first of a group would be quadratic.
  static constexpr std::size_t most_groups = 32;
  static constexpr std::size_t most_parameters = 8;

  struct member {
    vertex f;
    body code;
  };

  /// For each blank, the parameter that feeds it, or `no_index` if all members agree on it.
  struct wiring {
    std::vector<std::uint32_t> parameter_of{};
    std::vector<std::size_t> first_blank{};  // Of each parameter.
  };

  /// Sorts the candidates into buckets, with callees before their callers, since merging two callees may make
  /// near twins of their callers.
  template <std::predicate<region> CanErase>
  std::vector<std::vector<vertex>> buckets(CanErase& can_erase) {
    const std::vector<vertex> components = detail::components_of(graph_);
    std::vector<vertex> candidates;
    for (vertex f = 0; f < graph_.size(); ++f) {
      const auto is_in_cycle = [&](vertex callee) { return components[callee] == components[f]; };
      if (!graph_.has_unknown_callers(f) && !graph_.calls_to(f).empty() &&
          std::ranges::none_of(graph_.successors(f), is_in_cycle) && can_erase(graph_.function(f)))
        candidates.push_back(f);
    }
    std::vector<std::vector<vertex>> found;
    std::unordered_map<std::uint64_t, std::size_t> numbers;  // Only looked up, so its order never shows.
    for (const vertex f : candidates) {
      const region function = graph_.function(f);
      const std::uint64_t hash =
          mix_hash(detail::hash_of_header(ir_, function), reader_.read(function).rest.hash());
      const auto [entry, is_new] = numbers.try_emplace(hash, found.size());
      (is_new ? found.emplace_back() : found[entry->second]).push_back(f);
    }
    std::erase_if(found, [](const std::vector<vertex>& bucket) { return bucket.size() < 2; });
    std::vector<std::pair<vertex, std::size_t>> ranks;
    for (const auto [index, bucket] : ranges::views::enumerate(found))
      ranks.emplace_back(
          components[*std::ranges::max_element(bucket, {}, [&](vertex f) { return components[f]; })], index);
    std::ranges::sort(ranks);
    std::vector<std::vector<vertex>> sorted;
    sorted.reserve(found.size());
    for (const auto& [rank, index] : ranks) sorted.push_back(std::move(found[index]));
    return sorted;
  }

  /// Grows a group from the first function, merges it if that pays, and takes it out of `rest`.
  void merge_some(std::vector<member>& rest) {
    std::vector<std::size_t> group{0};
    wiring wires{.parameter_of = std::vector<std::uint32_t>(rest[0].code.blanks.size(), no_index)};
    std::size_t calls = graph_.calls_to(rest[0].f).size();
    for (std::size_t next = 1; next < rest.size(); ++next) {
      if (!is_alike(rest[0], rest[next])) continue;
      const auto wider = widen(wires, rest[0].code, rest[next].code);
      const std::size_t more_calls = calls + graph_.calls_to(rest[next].f).size();
      // The first to join need not pay by itself, since later ones may need no further parameters.
      if (!wider || (group.size() > 1 && saving(rest[0], group.size() + 1, more_calls, *wider) <=
                                             saving(rest[0], group.size(), calls, wires)))
        continue;
      group.push_back(next);
      wires = *wider;
      calls = more_calls;
    }
    const bool pays = group.size() > 1 && saving(rest[0], group.size(), calls, wires) > 0;
    if (!pays || !merge(rest, group, wires)) group.resize(1);
    for (const std::size_t index : group) rest[index].f = no_index;
    std::erase_if(rest, [&](const member& each) { return each.f == no_index || is_fixed_[each.f]; });
  }

  using set_of_vertices = handle_set<vertex, std::hash<vertex>>;

  /// A merge would replace such a call, and so change the body that has been read.
  bool calls_any(vertex caller, const set_of_vertices& family) const {
    return std::ranges::any_of(graph_.successors(caller),
                               [&](vertex callee) { return family.contains(callee); });
  }

  bool is_alike(const member& a, const member& b) {
    return detail::have_same_header(ir_, graph_.function(a.f), graph_.function(b.f)) &&
           reader_.matches(a.code, b.code);
  }

  /// Two blanks share a parameter as long as they hold the same in every member. Empty if too many differ.
  std::optional<wiring> widen(const wiring& old, const body& first, const body& added) {
    wiring wider;
    for (std::size_t i = 0; i < first.blanks.size(); ++i) {
      if (old.parameter_of[i] == no_index && reader_.holds_same(first.blanks[i], added.blanks[i])) {
        wider.parameter_of.push_back(no_index);
        continue;
      }
      const auto shared = std::ranges::find_if(wider.first_blank, [&](std::size_t other) {
        return old.parameter_of[other] == old.parameter_of[i] &&
               reader_.holds_same(first.blanks[other], first.blanks[i]) &&
               reader_.holds_same(added.blanks[other], added.blanks[i]);
      });
      wider.parameter_of.push_back(static_cast<std::uint32_t>(shared - wider.first_blank.begin()));
      if (shared != wider.first_blank.end()) continue;
      if (wider.first_blank.size() == most_parameters) return std::nullopt;
      wider.first_blank.push_back(i);
    }
    return wider;
  }

  [[nodiscard]] double saving(const member& first, std::size_t functions, std::size_t calls,
                              const wiring& wires) const {
    const auto real = [](auto count) { return static_cast<double>(count); };
    const double parameters = real(wires.first_blank.size());
    const double uses =
        real(std::ranges::count_if(wires.parameter_of, [](auto each) { return each != no_index; }));
    return (real(functions - 1) * (real(first.code.ops) + costs_.function_cost)) -
           (parameters * ((real(calls) * costs_.argument_cost) + costs_.parameter_cost)) -
           (uses * costs_.use_cost);
  }

  /// False, with nothing edited, if the adapter refuses a part of it.
  bool merge(const std::vector<member>& members, std::span<const std::size_t> group, const wiring& wires) {
    const member& kept = members.front();
    const region function = graph_.function(kept.f);
    const block_t<Ir> entry = *regraft::entry_block(ir_, function);
    const std::size_t old_count = detail::count(ir_.arguments(entry));
    std::vector<op> scratch;
    slot_list<Ir> parameters = all_of(old_count);
    for (const std::size_t index : wires.first_blank)
      parameters.push_back(slot_t<Ir>::added(reader_.make_value(kept.code.blanks[index], scratch)));
    const slot_list<Ir> results = all_of(ir_.result_count(function));
    const slots_t<Ir> added = slots_t<Ir>{parameters}.subspan(old_count);

    const bool is_allowed =
        (added.empty() || (ir_.can_edit_signature(function, parameters, results) &&
                           !rules_.why_too_wide(entry, parameters.size(), results.size()))) &&
        std::ranges::all_of(
            group, [&](std::size_t index) { return can_pass(members[index], wires, added, scratch); });
    if (is_allowed) {
      merged& made = merged_.emplace_back(merged{function, function, {}});
      std::vector<wider_call> calls;
      for (const std::size_t index : group) {
        make_arguments(members[index], wires, calls);
        is_fixed_[members[index].f] = true;
        if (index != 0) made.erased.push_back(graph_.function(members[index].f));
      }
      // After all the moves, so that a view writes each block back once, and not for each call.
      for (const wider_call& each : calls) pass_arguments(each, function);
      if (!added.empty()) made.after = ir_.edit_signature(function, parameters, results);
      const auto now = regraft::to_vector<value>(ir_.arguments(entry));
      for (std::size_t index = wires.parameter_of.size(); index-- > 0;) {
        if (const auto parameter = wires.parameter_of[index]; parameter != no_index)
          reader_.fill(kept.code.blanks[index], now[old_count + parameter]);
      }
    }
    for (; !scratch.empty(); scratch.pop_back()) ir_.erase(scratch.back());
    return is_allowed;
  }

  static slot_list<Ir> all_of(std::size_t size) {
    return detail::slots_where<Ir>(size, [](std::size_t /*index*/) { return true; });
  }

  /// The call's operands, with these after its arguments.
  slot_list<Ir> with_arguments(op call, slots_t<Ir> added) {
    const call_site_t<Ir> site = *ir_.call_of(call);
    slot_list<Ir> operands = all_of(detail::count(ir_.operands(call)));
    operands.insert(operands.begin() + static_cast<std::ptrdiff_t>(site.first_argument + site.argument_count),
                    added.begin(), added.end());
    return operands;
  }

  bool can_pass(const member& callee, const wiring& wires, slots_t<Ir> added, std::span<const op> examples) {
    return added.empty() || std::ranges::all_of(graph_.calls_to(callee.f), [&](op call) {
             return ir_.can_edit_operands(call, with_arguments(call, added)) &&
                    std::ranges::all_of(
                        examples, [&](op each) { return ir_.can_place(each, ir_.parent_block(call)); }) &&
                    std::ranges::all_of(wires.first_blank, [&](std::size_t index) {
                      return reader_.can_make_before(callee.code.blanks[index], call);
                    });
           });
  }

  struct wider_call {
    op call;
    slot_list<Ir> added;
  };

  /// Places the new arguments before each call of the member.
  void make_arguments(const member& callee, const wiring& wires, std::vector<wider_call>& calls) {
    // A function whose address is taken can no longer change.
    for (const auto [index, parameter] : ranges::views::enumerate(wires.parameter_of)) {
      const auto& blank = callee.code.blanks[index];
      const auto target = parameter != no_index && blank.is_callee ? ir_.call_of(*blank.whole) : std::nullopt;
      if (const auto f = target ? graph_.vertex_of(target->callee) : std::nullopt) is_fixed_[*f] = true;
    }
    for (const op call : graph_.calls_to(callee.f)) {
      std::vector<op> made;
      slot_list<Ir> added;
      for (const std::size_t index : wires.first_blank)
        added.push_back(slot_t<Ir>::added(reader_.make_value(callee.code.blanks[index], made)));
      for (const op each : made) ir_.move(each, position_t<Ir>{ir_.parent_block(call), call});
      calls.push_back({call, std::move(added)});
    }
  }

  void pass_arguments(const wider_call& wider, region kept) {
    const slot_list<Ir> operands = with_arguments(wider.call, wider.added);
    ir_.set_callee(wider.call, kept);
    if (!wider.added.empty()) ir_.edit_operands(wider.call, operands);
  }

  Ir& ir_;
  const deduplicate_costs& costs_;
  call_graph<Ir> graph_;
  blank_reader<Ir> reader_;
  boundary_rules<Ir> rules_;
  std::vector<bool>
      is_fixed_;  // It has been merged, or its address taken, so the graph no longer has its calls.
  std::vector<merged> merged_;
};

}  // namespace regraft::detail
