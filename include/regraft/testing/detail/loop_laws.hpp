// Checks the laws on the values that a loop carries: their links, and erasing one.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include <range/v3/view/enumerate.hpp>

#include <regraft/testing/detail/list_laws.hpp>

namespace regraft::testing::detail {

/// Empty unless the op is a loop.
template <flow_ir Ir>
std::vector<link_t<Ir>> links_of_loop(Ir& ir, const snapshot<Ir>& all, op_t<Ir> o) {
  const auto repeats = [&](region_t<Ir> r) { return is_loop(ir_traits<Ir>::region_info(ir, r).runs); };
  std::vector<link_t<Ir>> links;
  if (std::ranges::any_of(all.ops.find(o)->regions, repeats)) ir_traits<Ir>::region_links(ir, o, links);
  return links;
}

/// Catches two kinds of missing link. Without the link from the body, a carried value would look invariant.
/// Without the link from the init, it would seem to have no initial value. A value that really is fed only by
/// an operand, and a loop that always runs, break no law.
template <flow_ir Ir>
void check_loop_links(verdict<Ir>& judge, const snapshot<Ir>& all, op_t<Ir> o,
                      const std::vector<link_t<Ir>>& links) {
  const auto expect = [&](bool holds, std::string_view seen) {
    judge.expect(holds, law::loops_carry, "region_links", o, seen);
  };
  const auto is_result = [&](value_t<Ir> v) { return all.values.find(v)->producer.has_value(); };
  const auto is_fed_from_inside = [&](value_t<Ir> v) {
    return std::ranges::any_of(links,
                               [&](const link_t<Ir>& link) { return link.to == v && link.from.op != o; });
  };
  for (const link_t<Ir>& link : links) {
    if (is_result(link.to)) continue;
    const region_t<Ir> body = all.blocks.find(all.values.find(link.to)->home)->parent;
    const auto enters = [&](const link_t<Ir>& other) {
      return other.to == link.to && (other.from.op ? all.region_around(*other.from.op)
                                                   : all.blocks.find(other.from.block)->parent) != body;
    };
    expect(std::ranges::any_of(links, enters), "an argument has no link from outside its region");
    for (const link_t<Ir>& other : links) {
      if (link.from.op != o || other.from != link.from || !is_result(other.to)) continue;
      expect(is_fed_from_inside(link.to) == is_fed_from_inside(other.to),
             "an init feeds an argument and a result, and the body feeds only one of them");
    }
  }
}

template <flow_ir Ir>
void check_carried_values(verdict<Ir>& judge, Ir& ir, const snapshot<Ir>& all) {
  for (const auto o : all.ops.keys().keys())
    detail::check_loop_links(judge, all, o, detail::links_of_loop(ir, all, o));
}

/// The arguments and results that go with `first`. Empty if one has a use that does more than pass it on.
template <flow_ir Ir>
std::vector<value_t<Ir>> dead_carried_values(const snapshot<Ir>& all, const std::vector<link_t<Ir>>& links,
                                             value_t<Ir> first) {
  set_of<Ir, value_t<Ir>> group;
  group.insert(first);
  for (std::uint32_t next = 0; next < group.size(); ++next) {
    std::vector<use_t<Ir>> senders = all.values.find(group[next])->uses;
    for (const link_t<Ir>& link : links) {
      if (link.to == group[next]) senders.push_back(link.from);
    }
    for (const use_t<Ir>& sender : senders) {
      if (std::ranges::count(links, sender, &link_t<Ir>::from) == 0) return {};
      for (const link_t<Ir>& link : links) {
        if (link.from == sender) group.insert(link.to);
      }
    }
  }
  return regraft::to_vector<value_t<Ir>>(group.keys());
}

/// Erases values that a loop only passes round, in the order that the library does.
template <list_editable_ir Ir>
class carried_erasure {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using use = use_t<Ir>;

 public:
  carried_erasure(checked_editor<Ir>& edit, op loop, const std::vector<link_t<Ir>>& links,
                  const std::vector<value>& dead)
      : edit_(edit), loop_(loop) {
    const auto is_dead = [&](value v) { return std::ranges::count(dead, v) != 0; };
    results_ = without(edit.all.ops.find(loop)->results, [&](std::size_t, value v) { return is_dead(v); });
    for (const link_t<Ir>& link : links) {
      if (is_dead(link.to)) continue;
      kept_links_.push_back({*detail::held_at(edit.all, link.from), link.to});
    }
    const auto add_senders = [&](const use& list, const std::vector<value>& held) {
      auto rest = without(held, [&](std::size_t index, value) {
        const use sender = list.op ? use::operand(*list.op, index) : use::output(list.block, index);
        return std::ranges::any_of(
            links, [&](const link_t<Ir>& link) { return link.from == sender && is_dead(link.to); });
      });
      if (rest.slots.size() != held.size()) senders_.emplace_back(list, std::move(rest));
    };
    add_senders(use::operand(loop, 0), edit.all.ops.find(loop)->operands);
    for (const auto r : edit.all.ops.find(loop)->regions) {
      for (const auto b : edit.all.regions.find(r)->blocks) {
        const auto& entry = *edit.all.blocks.find(b);
        if (!entry.ops.empty())
          add_senders(use::operand(entry.ops.back(), 0), edit.all.ops.find(entry.ops.back())->operands);
        add_senders(use::output(b, 0), entry.outputs);
        auto rest = without(entry.arguments, [&](std::size_t, value v) { return is_dead(v); });
        if (rest.slots.size() != entry.arguments.size()) entries_.emplace_back(b, std::move(rest));
      }
    }
  }

  bool is_allowed() {
    Ir& ir = edit_.ir;
    const auto may_send = [&](const auto& edited) {
      return !edited.first.op || ir.can_edit_operands(*edited.first.op, edited.second.span());
    };
    const auto may_take = [&](const auto& edited) {
      for (std::size_t index = 0; index < edit_.all.blocks.find(edited.first)->arguments.size(); ++index) {
        if (ir_traits<Ir>::companion(ir, edited.first, index)) return false;
      }
      return static_cast<bool>(ir.can_edit_arguments(edited.first, edited.second.span()));
    };
    return std::ranges::all_of(senders_, may_send) && std::ranges::all_of(entries_, may_take) &&
           (!loses_results() || ir.can_edit_results(loop_, results_.span()));
  }

  void run() {
    Ir& ir = edit_.ir;
    const bool edits_results = loses_results();
    const op original = loop_;
    for (auto& [list, rest] : senders_) {
      if (list.op) {
        const bool is_loop = list.op == original && &list == &senders_.front().first;
        list.op = ir.edit_operands(*list.op, rest.span());
        if (is_loop) loop_ = *list.op;
      } else if constexpr (has_outputs<Ir>) {
        ir.edit_outputs(list.block, rest.span());
      }
    }
    for (const auto& [entry, rest] : entries_) ir.edit_arguments(entry, rest.span());
    if (edits_results) loop_ = ir.edit_results(loop_, results_.span());
    if (edit_.reread("edit_results")) check();
  }

 private:
  template <std::predicate<std::size_t, value> Goes>
  static planned_list<Ir> without(const std::vector<value>& old, Goes goes) {
    planned_list<Ir> rest;
    for (const auto [index, v] : ranges::views::enumerate(old)) {
      if (!goes(index, v)) rest.keep(old, index);
    }
    return rest;
  }

  [[nodiscard]] bool loses_results() const {
    return results_.slots.size() != edit_.all.ops.find(loop_)->results.size();
  }

  void check() {
    const snapshot<Ir>& all = edit_.all;
    const auto* loop = all.ops.find(loop_);
    const auto expect = [&](bool holds, std::string_view member, std::string_view seen) {
      return edit_.judge.expect(holds, law::loops_carry, member, loop ? std::optional{loop_} : std::nullopt,
                                seen);
    };
    if (!expect(loop != nullptr && loop->results.size() == results_.slots.size(), "edit_results",
                "the loop has other results"))
      return;
    for (const auto& [entry, rest] : entries_) {
      expect(all.blocks.contains(entry) && all.blocks.find(entry)->arguments == rest.expected,
             "edit_arguments", "the body has other arguments");
    }
    // A new op has new results.
    for (auto& [held, receiver] : kept_links_) {
      const auto old = std::ranges::find(results_.expected, receiver);
      if (old != results_.expected.end())
        receiver = loop->results[static_cast<std::size_t>(old - results_.expected.begin())];
    }
    std::vector<std::pair<value, value>> found;
    for (const link_t<Ir>& link : detail::links_of_loop(edit_.ir, all, loop_))
      found.emplace_back(detail::held_at(all, link.from).value_or(value{}), link.to);
    expect(std::ranges::is_permutation(found, kept_links_), "edit_operands",
           "the other values no longer get what they did");
  }

  checked_editor<Ir>& edit_;
  op loop_;
  std::vector<std::pair<use, planned_list<Ir>>> senders_;  // The loop's own operands come first.
  std::vector<std::pair<block_t<Ir>, planned_list<Ir>>> entries_;
  planned_list<Ir> results_;
  std::vector<std::pair<value, value>> kept_links_;  // Each link's source and target.
};

/// Erases the first dead carried value that the adapter allows to be erased.
template <list_editable_ir Ir>
void try_dead_carried_value(checked_editor<Ir>& edit) {
  for (const auto o : edit.all.ops.keys().keys()) {
    const auto links = detail::links_of_loop(edit.ir, edit.all, o);
    for (const link_t<Ir>& link : links) {
      const auto dead = detail::dead_carried_values(edit.all, links, link.to);
      if (dead.empty()) continue;
      carried_erasure<Ir> erasure{edit, o, links, dead};
      if (erasure.is_allowed()) return erasure.run();
    }
  }
}

}  // namespace regraft::testing::detail
