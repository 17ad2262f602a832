// The transform that docs/writing-a-transform.md builds: a load takes the value of the store before it.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <regraft/analysis/program_model.hpp>
#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/refusal.hpp>
#include <regraft/passes/all.hpp>

namespace my {

using namespace regraft;

template <readable_ir Ir>
struct forward_report {
  std::size_t forwarded = 0;
  std::vector<refusal_t<Ir>> refusals;
};

template <readable_ir Ir>
struct candidate {
  op_t<Ir> store;
  op_t<Ir> load;
};

/// Pairs each load with the last store to its memref before it, if their indices are the same.
template <navigable_ir Ir>
std::vector<candidate<Ir>> find_candidates(Ir& ir, scope_t<Ir> scope) {
  std::vector<candidate<Ir>> found;
  map_of<Ir, value_t<Ir>, op_t<Ir>> last_store;
  regraft::walk(ir, scope, [&](op_t<Ir> op) {
    const auto name = ir_traits<Ir>::op_name(ir, op);
    if (name != "memref.store" && name != "memref.load") return;
    const auto operands = to_vector<value_t<Ir>>(ir.operands(op));
    if (name == "memref.store") {
      last_store[operands[1]] = op;
    } else if (const op_t<Ir>* store = last_store.find(operands[0])) {
      const auto stored = to_vector<value_t<Ir>>(ir.operands(*store));
      if (std::ranges::equal(std::span{stored}.subspan(1), operands)) found.push_back({*store, op});
    }
  });
  return found;
}

template <rewritable_ir Ir>
std::optional<refusal_kind> why_not_forward(program_model<Ir>& model, op_t<Ir> store, op_t<Ir> load) {
  auto& ir = model.ir();
  const auto stored = *std::begin(ir.operands(store));
  const auto loaded = *std::begin(ir.results(load));
  if (!model.positions().dominates(store, load) ||
      !model.positions().is_visible(stored, {ir.parent_block(load), load})) {
    return refusal_kind::not_visible;
  }
  if (model.dependences().is_clobbered_between(load, store, load)) return refusal_kind::effect_dependence;
  if (!ir_traits<view_t<Ir>>::can_replace(ir, loaded, stored)) return refusal_kind::cannot_edit;
  return why_not_erase(ir, load, model.dependences().effects(load));
}

template <rewritable_ir Ir>
forward_report<Ir> forward_stores(program_model<Ir>& model, scope_t<Ir> scope = whole_program) {
  auto& ir = model.ir();
  forward_report<Ir> report;
  for (const auto [store, load] : find_candidates(ir, scope)) {
    if (const auto refused = why_not_forward(model, store, load)) {
      report.refusals.push_back({.kind = *refused, .op = load, .witness = store});
      continue;
    }
    replace_uses(ir, *std::begin(ir.results(load)), *std::begin(ir.operands(store)));
    ir.erase(load);
    ++report.forwarded;
  }
  model.ops_changed();
  return report;
}

template <passes::host Host>
void run_forward_stores(Host& tool, const passes::settings& options) {
  program_model model{tool.ir()};
  const auto report = forward_stores(model);
  if (!options.is_reporting()) return;
  tool.remark(std::nullopt, "forwarded stores: " + std::to_string(report.forwarded));
  for (const auto& refused : report.refusals) tool.remark(refused.op, describe(tool.ir(), refused));
}

template <passes::host Host>
passes::pass_list<Host> my_passes() {
  auto list = passes::all_passes<Host>();
  list.push_back(
      {"my-forward-stores", "Give each load the value that was stored", {}, run_forward_stores<Host>});
  return list;
}

}  // namespace my
