// A plain copy of all that an adapter says its IR contains: what the laws compare its other answers with.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/navigation.hpp>
#include <regraft/testing/detail/verdict.hpp>

namespace regraft::testing::detail {

/// Read through the members of `readable_ir` alone, and without the library's walks, which trust `next_op`.
template <readable_ir Ir>
struct snapshot {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using block = block_t<Ir>;
  using region = region_t<Ir>;

  struct op_entry {
    block parent{};
    std::size_t index = 0;
    std::vector<value> operands;
    std::vector<value> results;
    std::vector<region> regions;
  };
  struct block_entry {
    region parent{};
    std::vector<op> ops;
    std::vector<value> arguments;
    std::vector<value> outputs;
    std::vector<block> successors;
  };
  struct region_entry {
    std::optional<op> parent;
    std::vector<block> blocks;
  };
  struct value_entry {
    std::optional<op> producer;
    block home{};
    std::vector<use_t<Ir>> uses;
  };
  /// A handle that was met twice.
  struct repeat {
    law broken;
    std::string_view member;
    std::optional<op> at;
  };

  std::vector<region> roots;
  map_of<Ir, op, op_entry> ops;
  map_of<Ir, block, block_entry> blocks;
  map_of<Ir, region, region_entry> regions;
  map_of<Ir, value, value_entry> values;
  std::optional<repeat> repeated;

  explicit snapshot(Ir& ir) : roots(regraft::to_vector<region>(ir.roots())) {
    for (const region root : roots) add_region(ir, root, std::nullopt);
    for (std::uint32_t next = 0; next < regions.size(); ++next) {
      const region r = regions.keys()[next];
      for (const block b : std::vector<block>{regions.at_index(next).blocks}) add_block(ir, b, r);
    }
    for (const op o : ops.keys().keys()) {
      const std::vector<value>& operands = ops.find(o)->operands;
      for (std::size_t i = 0; i < operands.size(); ++i) add_use(operands[i], use_t<Ir>::operand(o, i));
    }
    for (const block b : blocks.keys().keys()) {
      const std::vector<value>& outputs = blocks.find(b)->outputs;
      for (std::size_t i = 0; i < outputs.size(); ++i) add_use(outputs[i], use_t<Ir>::output(b, i));
    }
  }

  /// The op to name for a fault in a block: the one that holds it, or else its first.
  [[nodiscard]] std::optional<op> op_near(block b) const {
    const block_entry& entry = *blocks.find(b);
    const std::optional<op> holder = regions.find(entry.parent)->parent;
    return holder || entry.ops.empty() ? holder : std::optional<op>{entry.ops.front()};
  }

  [[nodiscard]] region region_around(op o) const { return blocks.find(ops.find(o)->parent)->parent; }

 private:
  bool is_new(bool known, law kept, std::string_view member, std::optional<op> at) {
    if (known && !repeated) repeated = repeat{kept, member, at};
    return !known;
  }

  void add_region(Ir& ir, region r, std::optional<op> parent) {
    if (!is_new(regions.contains(r), law::one_parent, parent ? "regions" : "roots", parent)) return;
    regions[r] = {parent, regraft::to_vector<block>(ir_traits<Ir>::blocks(ir, r))};
  }

  void add_block(Ir& ir, block b, region parent) {
    const std::optional<op> holder = regions.find(parent)->parent;
    if (!is_new(blocks.contains(b), law::one_parent, "blocks", holder)) return;
    const block_entry& entry =
        blocks[b] = {parent, regraft::to_vector<op>(ir.ops(b)), regraft::to_vector<value>(ir.arguments(b)),
                     regraft::to_vector<value>(ir_traits<Ir>::outputs(ir, b)),
                     regraft::to_vector<block>(ir_traits<Ir>::successors(ir, b))};
    for (const value v : entry.arguments) {
      if (is_new(values.contains(v), law::one_definition, "arguments", holder))
        values[v] = {std::nullopt, b, {}};
    }
    for (std::size_t i = 0; i < entry.ops.size(); ++i) add_op(ir, entry.ops[i], b, i);
  }

  void add_op(Ir& ir, op o, block parent, std::size_t index) {
    if (!is_new(ops.contains(o), law::one_parent, "ops", o)) return;
    const op_entry& entry =
        ops[o] = {parent, index, regraft::to_vector<value>(ir.operands(o)),
                  regraft::to_vector<value>(ir.results(o)), regraft::to_vector<region>(ir.regions(o))};
    for (const value v : entry.results) {
      if (ir_traits<Ir>::is_ambient(ir, v)) continue;  // An absent result, which holds a place in the list.
      if (is_new(values.contains(v), law::one_definition, "results", o)) values[v] = {o, parent, {}};
    }
    for (const region r : entry.regions) add_region(ir, r, o);
  }

  void add_use(value v, const use_t<Ir>& site) {
    if (value_entry* const entry = values.find(v)) entry->uses.push_back(site);
  }
};

/// Checks that each part of `expected` that still exists is unchanged. A changed definition
/// breaks `stable_handles`; any other difference is blamed on `kept` and `member`.
template <readable_ir Ir>
bool expect_same(verdict<Ir>& judge, const snapshot<Ir>& expected, const snapshot<Ir>& seen, law kept,
                 std::string_view member) {
  const auto stable = [&](bool same, std::string_view list, std::optional<op_t<Ir>> at) {
    judge.expect(same, law::stable_handles, list, at, "it gives other handles than before");
  };
  for (const auto o : seen.ops.keys().keys()) {
    if (const auto* old = expected.ops.find(o)) {
      stable(old->results == seen.ops.find(o)->results, "results", o);
      stable(old->regions == seen.ops.find(o)->regions, "regions", o);
    }
  }
  for (const auto r : seen.regions.keys().keys()) {
    const auto* old = expected.regions.find(r);
    if (old != nullptr) stable(old->blocks == seen.regions.find(r)->blocks, "blocks", old->parent);
  }
  for (const auto b : seen.blocks.keys().keys()) {
    const auto* old = expected.blocks.find(b);
    if (old != nullptr)
      stable(old->arguments == seen.blocks.find(b)->arguments, "arguments", seen.op_near(b));
  }

  const auto same = [&](bool holds, std::string_view list, std::optional<op_t<Ir>> at) {
    judge.expect(holds, kept, member.empty() ? list : member, at,
                 holds ? std::string{} : std::string{"`"}.append(list).append("` gives an unexpected list"));
  };
  same(expected.roots == seen.roots, "roots", std::nullopt);
  for (const auto b : seen.blocks.keys().keys()) {
    if (const auto* old = expected.blocks.find(b)) {
      const auto& now = *seen.blocks.find(b);
      const auto stray = std::ranges::mismatch(old->ops, now.ops).in2;
      same(old->ops == now.ops, "ops", stray != now.ops.end() ? *stray : seen.op_near(b));
      same(old->outputs == now.outputs, "outputs", seen.op_near(b));
      same(old->successors == now.successors, "successors", seen.op_near(b));
    }
  }
  for (const auto o : seen.ops.keys().keys()) {
    const auto* old = expected.ops.find(o);
    if (old != nullptr) same(old->operands == seen.ops.find(o)->operands, "operands", o);
  }
  return judge.clean();
}

}  // namespace regraft::testing::detail
