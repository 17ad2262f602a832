// Adds or erases a loop-carried value: its initial operand, region arguments, yielded operands and result
// together.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <regraft/analysis/positions.hpp>
#include <regraft/ir/detail/exits.hpp>
#include <regraft/transform/edit_lists.hpp>

namespace regraft {

namespace detail {

/// The lists of one region op, and the links between them.
template <navigable_ir Ir>
class carried_lists {
  using traits = ir_traits<Ir>;
  using value = value_t<Ir>;
  using use = use_t<Ir>;

 public:
  carried_lists(Ir& ir, op_t<Ir> op) : ir_(ir), op_(op), whole_(ir) {
    traits::region_links(ir, op, links_);
    for (const auto& link : links_) {
      list_of(link.from).receivers[link.from.index].push_back(link.to);
      receivers_.insert(link.to);
    }
    for (const region_t<Ir> region : ir.regions(op)) {
      const auto entry = regraft::entry_block(ir, region);
      is_loop_ = is_loop_ && entry && is_loop(traits::region_info(ir, region).runs);
      if (entry) entries_.push_back(*entry);
      for (const block_t<Ir> block : traits::blocks(ir, region)) {
        if (!detail::is_empty(traits::successors(ir, block))) continue;
        // Not only yields: a loop's test passes values on too.
        const auto last = ir.last_op(block);
        const bool has_terminator = last && traits::is_terminator(ir, *last);
        exits_.push_back(
            {has_terminator ? use::operand(*last, 0) : use::output(block, 0), entries_.size() - 1});
      }
    }
  }

  [[nodiscard]] op_t<Ir> op() const { return whole_.current(op_); }

  std::optional<refusal_t<Ir>> add(value init, std::vector<value>& added) {
    if (!is_loop_ || entries_.empty()) return refusal_t<Ir>{refusal_kind::not_a_loop, op_};
    if (!position_analysis<Ir>{ir_}.is_visible(init, {ir_.parent_block(op_), op_}))
      return refusal_t<Ir>{refusal_kind::not_visible, op_};
    const auto results = regraft::to_vector<value>(ir_.results(op_));
    const auto linked = after_linked(results);
    const std::size_t result_place =
        linked ? *linked : detail::last_free_place(ir_, list_kind::results, op_, results.size(), init);

    // The init stands in for the new arguments until they exist.
    for (const auto& exit : exits_) add_use(exit.list, init, results.size() - result_place);
    add_use(use::operand(op_, 0), init, 0);
    std::vector<std::size_t> places;
    for (const block_t<Ir> entry : entries_) {
      const auto arguments = primary_values(entry);
      places.push_back(after_linked(arguments).value_or(arguments.size()));
      whole_.edits.push_back({.kind = list_kind::arguments,
                              .block = entry,
                              .slots = detail::slots_with<Ir>(arguments.size(), places.back(), init)});
    }
    whole_.edits.push_back({.kind = list_kind::results,
                            .op = op_,
                            .slots = detail::slots_with<Ir>(results.size(), result_place, init)});
    if (const auto why = whole_.check(op_)) return why;

    whole_.make(list_kind::arguments);
    for (std::size_t i = 0; i < entries_.size(); ++i) added.push_back(primary_values(entries_[i])[places[i]]);
    for (std::size_t i = 0; i < exits_.size(); ++i) {
      for (auto& slot : whole_.edits[i].slots) {
        if (!slot.old) slot.value = added[exits_[i].entry];
      }
    }
    for (const list_kind kind : {list_kind::operands, list_kind::outputs, list_kind::results})
      whole_.make(kind);
    added.push_back(detail::element_at<value>(ir_.results(op()), result_place));
    return std::nullopt;
  }

  std::optional<refusal_t<Ir>> erase(value carried) {
    if (!is_receiver(carried)) return refusal_t<Ir>{refusal_kind::not_carried, op_};
    gather(carried);
    drop_uses(use::operand(op_, 0));
    for (const auto& exit : exits_) drop_uses(exit.list);
    for (const block_t<Ir> entry : entries_) {
      drop_values({.kind = list_kind::arguments, .block = entry}, primary_values(entry));
    }
    drop_values({.kind = list_kind::results, .op = op_}, regraft::to_vector<value>(ir_.results(op_)));
    if (const auto why = whole_.check(op_)) return why;
    whole_.make_all();
    return std::nullopt;
  }

 private:
  struct region_exit {
    use list;
    std::size_t entry;
  };

  /// An op's operands or a block's outputs, as they were before any edit.
  struct use_list {
    std::vector<value> held;
    std::vector<std::vector<value>> receivers;  // For each entry.
  };

  /// The list that the use is part of. The reference lasts until another list is first asked for.
  use_list& list_of(const use& member) {
    auto& list = member.op ? operand_lists_[*member.op] : output_lists_[member.block];
    if (list.held.empty()) {
      list.held = detail::values_at(ir_, member);
      list.receivers.resize(list.held.size());
    }
    return list;
  }

  [[nodiscard]] bool is_receiver(value v) const { return receivers_.contains(v); }

  std::vector<value> primary_values(block_t<Ir> block) {
    const auto all = regraft::to_vector<value>(ir_.arguments(block));
    std::vector<value> primary;
    for (const std::size_t index : detail::primary_arguments(ir_, block)) primary.push_back(all[index]);
    return primary;
  }

  [[nodiscard]] std::optional<std::size_t> after_linked(const std::vector<value>& values) const {
    for (std::size_t place = values.size(); place > 0; --place) {
      if (is_receiver(values[place - 1])) return place;
    }
    return std::nullopt;
  }

  /// Plans to add `v` to a list of uses, after the last linked one. If none is linked, the adapter is asked
  /// where an operand may go. It cannot be asked about outputs, so those leave `trailing` entries after the
  /// new one, as the results do.
  void add_use(const use& list, value v, std::size_t trailing) {
    const auto& receivers = list_of(list).receivers;
    const std::size_t size = receivers.size();
    std::size_t place = size;
    while (place > 0 && receivers[place - 1].empty()) --place;
    if (place == 0) {
      place = list.op ? detail::last_free_place(ir_, list_kind::operands, *list.op, size, v)
                      : size - std::min(size, trailing);
    }
    whole_.edits.push_back(list_edit<Ir>::of_uses(list, detail::slots_with<Ir>(size, place, v)));
  }

  /// Collects the values that are linked to `first`, and those that they are only passed on to.
  void gather(value first) {
    map_of<Ir, value, std::vector<use>> touching;  // The uses that pass it on, or that it comes from.
    for (const auto& link : links_) {
      touching[link.to].push_back(link.from);
      touching[list_of(link.from).held[link.from.index]].push_back(link.from);
    }
    values_.insert(first);
    for (std::uint32_t next = 0; next < values_.size(); ++next) {
      for (const use& from : touching[values_[next]]) {
        for (const value receiver : list_of(from).receivers[from.index]) values_.insert(receiver);
      }
    }
  }

  /// The receivers of one use are gathered together, so the first speaks for all.
  void drop_uses(const use& list) {
    const auto& receivers = list_of(list).receivers;
    auto slots = detail::slots_where<Ir>(receivers.size(), [&](std::size_t index) {
      return receivers[index].empty() || !values_.contains(receivers[index].front());
    });
    if (slots.size() < receivers.size())
      whole_.edits.push_back(list_edit<Ir>::of_uses(list, std::move(slots)));
  }

  void drop_values(list_edit<Ir> edit, const std::vector<value>& list) {
    edit.slots = detail::slots_where<Ir>(list.size(),
                                         [&](std::size_t index) { return !values_.contains(list[index]); });
    if (edit.slots.size() < list.size()) whole_.edits.push_back(std::move(edit));
  }

  Ir& ir_;
  op_t<Ir> op_;
  edit_set<Ir> whole_;
  std::vector<link_t<Ir>> links_;
  std::vector<block_t<Ir>> entries_;
  std::vector<region_exit> exits_;
  map_of<Ir, op_t<Ir>, use_list> operand_lists_;
  map_of<Ir, block_t<Ir>, use_list> output_lists_;
  set_of<Ir, value> receivers_;
  set_of<Ir, value> values_;
  bool is_loop_ = true;
};

}  // namespace detail

/// Makes the loop carry one more value, which starts as `init` and is passed on unchanged until the caller
/// sets a yield's operand. Refused unless `init` dominates the loop.
///
/// The report's `added` holds the new argument of each region, and then the new result.
template <list_editable_ir Ir>
  requires flow_ir<Ir>
edit_report<Ir> add_carried(Ir& ir, op_t<Ir> loop, value_t<Ir> init) {
  scoped_view<Ir> view{ir};
  detail::carried_lists lists{*view, loop};
  edit_report<Ir> report;
  if (const auto why = lists.add(init, report.added)) return detail::refused<Ir>(*why);
  report.op = lists.op();
  return report;
}

/// Erases the loop-carried value to which `carried` belongs; that is a result of the op or an argument of one
/// of its regions. The operands, arguments and results that it is only passed through are erased too. Refused
/// if any of those has another use. It also erases a result of a conditional.
template <list_editable_ir Ir>
  requires flow_ir<Ir>
edit_report<Ir> erase_carried(Ir& ir, op_t<Ir> loop, value_t<Ir> carried) {
  scoped_view<Ir> view{ir};
  detail::carried_lists lists{*view, loop};
  if (const auto why = lists.erase(carried)) return detail::refused<Ir>(*why);
  edit_report<Ir> report;
  report.op = lists.op();
  return report;
}

}  // namespace regraft
