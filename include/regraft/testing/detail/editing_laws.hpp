// Checks the laws on moving, cloning, rewiring and erasing. Each trial undoes what it did.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include <regraft/testing/detail/editor.hpp>

namespace regraft::testing::detail {

/// Another block that can see the op's operands and may hold it: inside a later op, or next in the region.
template <movable_ir Ir>
std::optional<block_t<Ir>> other_home(checked_editor<Ir>& edit, op_t<Ir> o) {
  const auto& own = *edit.all.blocks.find(edit.all.ops.find(o)->parent);
  std::vector<block_t<Ir>> candidates = own.successors;
  for (std::size_t later = edit.all.ops.find(o)->index + 1; later < own.ops.size(); ++later) {
    for (const auto r : edit.all.ops.find(own.ops[later])->regions) {
      const region_facts facts = ir_traits<Ir>::region_info(edit.ir, r);
      const auto& blocks = edit.all.regions.find(r)->blocks;
      if (facts.takes_ops && !facts.isolated && !blocks.empty()) candidates.push_back(blocks.front());
    }
  }
  std::erase(candidates, edit.all.ops.find(o)->parent);
  const auto found = std::ranges::find_if(candidates, [&](block_t<Ir> b) { return edit.ir.can_place(o, b); });
  return found != candidates.end() ? std::optional{*found} : std::nullopt;
}

/// Takes the op to both ends of its block, to another block if `far` is set, and back.
template <movable_ir Ir>
bool try_moves(checked_editor<Ir>& edit, op_t<Ir> o, bool far) {
  const position_t<Ir> origin = edit.after(o);
  std::vector<position_t<Ir>> stops{edit.start_of(origin.block), edit.end_of(origin.block)};
  if (const auto other = far ? detail::other_home(edit, o) : std::nullopt)
    stops.push_back(edit.start_of(*other));
  stops.push_back(origin);
  return std::ranges::all_of(
      stops, [&](const position_t<Ir>& stop) { return stop.before == o || edit.move(o, stop); });
}

/// Pairs up the parts of an op and of its copy. False if their shapes differ.
template <readable_ir Ir>
struct clone_match {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using block = block_t<Ir>;

  map_of<Ir, value, value> values;
  map_of<Ir, block, block> blocks;
  std::vector<std::pair<op, op>> ops;

  bool pair_up(const snapshot<Ir>& all, op original, op copy) {
    ops.emplace_back(original, copy);
    for (std::size_t next = 0; next < ops.size(); ++next) {
      const auto& a = *all.ops.find(ops[next].first);
      const auto& b = *all.ops.find(ops[next].second);
      if (!pair_values(a.results, b.results) || a.regions.size() != b.regions.size()) return false;
      for (std::size_t r = 0; r < a.regions.size(); ++r) {
        const auto& left = all.regions.find(a.regions[r])->blocks;
        const auto& right = all.regions.find(b.regions[r])->blocks;
        if (left.size() != right.size()) return false;
        for (std::size_t i = 0; i < left.size(); ++i) {
          if (!pair_blocks(all, left[i], right[i])) return false;
        }
      }
    }
    return true;
  }

  /// Whether the copy uses its own values and blocks where the original uses its own, and otherwise the same.
  [[nodiscard]] bool wired_alike(const snapshot<Ir>& all) const {
    const auto mapped = [](const auto& map, const auto& left, const auto& right) {
      return std::ranges::equal(left, right,
                                [&](auto a, auto b) { return (map.contains(a) ? *map.find(a) : a) == b; });
    };
    const auto same_operands = [&](const std::pair<op, op>& pair) {
      return mapped(values, all.ops.find(pair.first)->operands, all.ops.find(pair.second)->operands);
    };
    const auto same_ends = [&](block original) {
      const auto& a = *all.blocks.find(original);
      const auto& b = *all.blocks.find(*blocks.find(original));
      return mapped(values, a.outputs, b.outputs) && mapped(blocks, a.successors, b.successors);
    };
    return std::ranges::all_of(ops, same_operands) && std::ranges::all_of(blocks.keys().keys(), same_ends);
  }

 private:
  bool pair_values(const std::vector<value>& left, const std::vector<value>& right) {
    if (left.size() != right.size()) return false;
    for (std::size_t i = 0; i < left.size(); ++i) values[left[i]] = right[i];
    return true;
  }

  bool pair_blocks(const snapshot<Ir>& all, block left, block right) {
    blocks[left] = right;
    const auto& a = *all.blocks.find(left);
    const auto& b = *all.blocks.find(right);
    if (!pair_values(a.arguments, b.arguments) || a.ops.size() != b.ops.size()) return false;
    for (std::size_t i = 0; i < a.ops.size(); ++i) ops.emplace_back(a.ops[i], b.ops[i]);
    return true;
  }
};

/// A checked copy of the op, placed at `where`.
template <rewritable_ir Ir>
std::optional<op_t<Ir>> try_clone(checked_editor<Ir>& edit, op_t<Ir> o, const position_t<Ir>& where) {
  const op_t<Ir> copy = edit.ir.clone(o);
  const auto expect = [&](bool holds, std::string_view seen) {
    return edit.judge.expect(holds, law::clone_is_deep, "clone", o, seen);
  };
  clone_match<Ir> match;
  const auto same_name = [&](const auto& pair) {
    return ir_traits<Ir>::op_name(edit.ir, pair.first) == ir_traits<Ir>::op_name(edit.ir, pair.second);
  };
  const bool deep = expect(!edit.all.ops.contains(copy), "it gives an op that exists already") &&
                    edit.place({copy}, where, law::clone_is_deep, "clone") &&
                    expect(match.pair_up(edit.all, o, copy), "the copy has another shape") &&
                    expect(match.wired_alike(edit.all), "the copy is wired otherwise") &&
                    expect(std::ranges::all_of(match.ops, same_name), "the copy has other ops");
  return deep ? std::optional{copy} : std::nullopt;
}

/// Whether the library might copy the op: a function is never copied.
template <rewritable_ir Ir>
bool is_copyable(checked_editor<Ir>& edit, op_t<Ir> o) {
  const auto is_function = [&](region_t<Ir> r) { return ir_traits<Ir>::region_info(edit.ir, r).is_function; };
  return ir_traits<Ir>::can_clone(edit.ir, o) &&
         std::ranges::none_of(edit.all.ops.find(o)->regions, is_function) &&
         ir_traits<Ir>::region_info(edit.ir, edit.all.region_around(o)).takes_ops;
}

/// Copies the op, lets an operand and an output use the copy for a moment, moves the copy about and erases
/// it.
template <rewritable_ir Ir>
bool try_rewrites(checked_editor<Ir>& edit, op_t<Ir> o) {
  const auto copy = detail::try_clone(edit, o, edit.after(o));
  if (!copy) return false;
  const std::vector<value_t<Ir>> results = edit.all.ops.find(o)->results;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (!edit.all.values.contains(results[i])) continue;
    const std::vector<use_t<Ir>> uses = edit.all.values.find(results[i])->uses;
    for (const bool by_op : {true, false}) {
      const auto site =
          std::ranges::find(uses, by_op, [](const use_t<Ir>& use) { return use.op.has_value(); });
      if (site == uses.end()) continue;
      if (!edit.set_use(*site, edit.all.ops.find(*copy)->results[i]) || !edit.set_use(*site, results[i]))
        return false;
    }
  }
  return detail::try_moves(edit, *copy, true) && edit.erase(*copy);
}

}  // namespace regraft::testing::detail
