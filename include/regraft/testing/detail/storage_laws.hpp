// Checks the laws on storage, accesses, conflicts and must-follow edges. Nothing here edits.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include <regraft/ir/storage.hpp>
#include <regraft/testing/detail/snapshot.hpp>

namespace regraft::testing::detail {

/// Whether some path from its region's entry reaches the block, and does not pass `avoided`.
template <readable_ir Ir>
bool is_reached(const snapshot<Ir>& all, block_t<Ir> b, std::optional<block_t<Ir>> avoided = std::nullopt) {
  set_of<Ir, block_t<Ir>> reached;
  const auto reach = [&](block_t<Ir> next) {
    if (next != avoided) reached.insert(next);
  };
  reach(all.regions.find(all.blocks.find(b)->parent)->blocks.front());
  for (std::uint32_t next = 0; next < reached.size() && !reached.contains(b); ++next)
    std::ranges::for_each(all.blocks.find(reached[next])->successors, reach);
  return reached.contains(b);
}

/// Whether definitions come before their uses in the block.
template <readable_ir Ir>
bool is_sequential(Ir& ir, const snapshot<Ir>& all, block_t<Ir> b) {
  return ir_traits<Ir>::region_info(ir, all.blocks.find(b)->parent).ordered && detail::is_reached(all, b);
}

/// Whether an op at this index of the block could use the value.
template <readable_ir Ir>
bool is_visible_at(Ir& ir, const snapshot<Ir>& all, value_t<Ir> v, block_t<Ir> b, std::size_t index) {
  if (ir_traits<Ir>::is_ambient(ir, v)) return true;
  const auto* definition = all.values.find(v);
  if (definition == nullptr) return false;
  while (all.blocks.find(b)->parent != all.blocks.find(definition->home)->parent) {
    const region_t<Ir> around = all.blocks.find(b)->parent;
    const auto holder = all.regions.find(around)->parent;
    if (!holder || ir_traits<Ir>::region_info(ir, around).isolated) return false;
    b = all.ops.find(*holder)->parent;
    index = all.ops.find(*holder)->index;
  }
  if (!detail::is_sequential(ir, all, b)) return true;
  if (b != definition->home) return !detail::is_reached(all, b, definition->home);
  return !definition->producer || all.ops.find(*definition->producer)->index < index;
}

constexpr bool has_base(storage_kind kind) {
  return kind == storage_kind::view || kind == storage_kind::in_place;
}

template <readable_ir Ir>
void check_storage_of(verdict<Ir>& judge, Ir& ir, const snapshot<Ir>& all, value_t<Ir> v) {
  using traits = ir_traits<Ir>;
  const auto [kind, base] = traits::storage_of(ir, v);
  if (kind == storage_kind::unknown) return;
  const auto& entry = *all.values.find(v);
  const auto* maker = entry.producer ? all.ops.find(*entry.producer) : nullptr;
  const auto expect = [&](bool holds, std::string_view seen) {
    return judge.expect(holds, law::storage_fits, "storage_of",
                        entry.producer ? entry.producer : all.op_near(entry.home), seen);
  };
  if (kind == storage_kind::allocation) {
    const region_t<Ir> home = all.blocks.find(entry.home)->parent;
    expect(maker != nullptr || !traits::region_info(ir, home).is_function,
           "a function's argument is an allocation");
    expect(maker == nullptr || traits::effects(ir, *entry.producer).allocates,
           "the op that makes an allocation does not say `allocates`");
  }
  if (kind == storage_kind::in_place &&
      expect(maker != nullptr && std::ranges::count(maker->operands, base) != 0,
             "the base of an in-place result is no operand of its op")) {
    expect(traits::effects(ir, *entry.producer).writes != 0, "an op that works in place writes nothing");
  }
  if (!has_base(kind) ||
      !expect(detail::is_visible_at(ir, all, base, entry.home, maker != nullptr ? maker->index : 0),
              "the base is not visible at its view") ||
      !detail::is_sequential(ir, all, entry.home)) {
    return;
  }
  // Where definitions may form a cycle, views may too.
  set_of<Ir, value_t<Ir>> chain;
  for (value_t<Ir> at = v; has_base(traits::storage_of(ir, at).kind); at = traits::storage_of(ir, at).base) {
    const auto* link = all.values.find(at);
    if (link != nullptr && !detail::is_sequential(ir, all, link->home)) return;
    if (!expect(chain.insert(at).second, "a chain of views has no end")) return;
  }
}

/// Returns whether the op lists any accesses.
template <readable_ir Ir>
bool check_accesses(verdict<Ir>& judge, Ir& ir, const snapshot<Ir>& all, op_t<Ir> o) {
  using traits = ir_traits<Ir>;
  std::vector<storage_access_t<Ir>> accesses;
  traits::storage_accesses(ir, o, accesses);
  if (accesses.empty()) return false;
  const auto expect = [&](bool holds, std::string_view seen) {
    judge.expect(holds, law::accesses_fit, "storage_accesses", o, seen);
  };
  const op_effects effects = traits::effects(ir, o);
  const bool lists_write = std::ranges::any_of(accesses, &storage_access_t<Ir>::writes);
  expect((effects.reads | effects.writes) != 0, "an op that neither reads nor writes has an access");
  expect(lists_write == (effects.writes != 0), "the effects and the list disagree on whether the op writes");
  const auto& entry = *all.ops.find(o);
  for (const auto& access : accesses) {
    expect(std::ranges::count(entry.results, access.buffer) != 0 ||
               detail::is_visible_at(ir, all, access.buffer, entry.parent, entry.index),
           "a buffer is not visible at the op");
  }
  for (const auto result : entry.results) {
    const auto [kind, base] = traits::storage_of(ir, result);
    const auto overwrites = [&, base = base](const storage_access_t<Ir>& access) {
      return access.writes && (access.buffer == base || access.buffer == result);
    };
    expect(kind != storage_kind::in_place || std::ranges::any_of(accesses, overwrites),
           "the write of an in-place result is not listed");
  }
  return true;
}

/// Compares each op that touches memory with the nearest ones before it.
template <readable_ir Ir>
void check_conflicts(verdict<Ir>& judge, Ir& ir, std::span<const op_t<Ir>> ops) {
  using traits = ir_traits<Ir>;
  constexpr std::size_t nearest = 16;
  std::vector<op_t<Ir>> earlier;
  for (const auto o : ops) {
    const op_effects effects = traits::effects(ir, o);
    if ((effects.reads | effects.writes) == 0) continue;
    for (const auto other : earlier) {
      if (!interfere(effects, traits::effects(ir, other))) continue;
      judge.expect(traits::conflicts(ir, o, other) == traits::conflicts(ir, other, o), law::conflicts_agree,
                   "conflicts", o, "it is denied in one order only");
    }
    if (earlier.size() == nearest) earlier.erase(earlier.begin());
    earlier.push_back(o);
  }
}

template <readable_ir Ir>
std::vector<order_edge_t<Ir>> edges_at(Ir& ir, op_t<Ir> o) {
  std::vector<order_edge_t<Ir>> edges;
  ir_traits<Ir>::order_edges(ir, o, edges);
  return edges;
}

/// Edges that all lead forward in their block form no cycle.
template <readable_ir Ir>
void check_order_edges(verdict<Ir>& judge, Ir& ir, const snapshot<Ir>& all, op_t<Ir> o) {
  const auto expect = [&](bool holds, std::string_view seen) {
    return judge.expect(holds, law::order_holds, "order_edges", o, seen);
  };
  for (const order_edge_t<Ir>& edge : detail::edges_at(ir, o)) {
    const auto* first = all.ops.find(edge.first);
    const auto* then = all.ops.find(edge.then);
    if (!expect(edge.first == o || edge.then == o, "the op is at neither end") ||
        !expect(first != nullptr && then != nullptr && first->parent == then->parent,
                "the ends are not in one block")) {
      return;
    }
    expect(first->index < then->index, "it does not lead forward");
    expect(std::ranges::count(detail::edges_at(ir, edge.first == o ? edge.then : edge.first), edge) != 0,
           "its other end does not report it");
  }
}

template <readable_ir Ir>
void check_storage(verdict<Ir>& judge, Ir& ir, const snapshot<Ir>& all) {
  for (const auto v : all.values.keys().keys()) detail::check_storage_of(judge, ir, all, v);
  bool lists_accesses = false;
  for (const auto o : all.ops.keys().keys()) {
    lists_accesses = detail::check_accesses(judge, ir, all, o) || lists_accesses;
    detail::check_order_edges(judge, ir, all, o);
  }
  // An adapter written for release 0.1 may answer false from `conflicts` only when the reader comes first.
  // That is safe, and it still passes.
  if (!lists_accesses) return;
  for (const auto b : all.blocks.keys().keys())
    detail::check_conflicts(judge, ir, std::span<const op_t<Ir>>{all.blocks.find(b)->ops});
}

}  // namespace regraft::testing::detail
