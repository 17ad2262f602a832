// Runs each transform on a sample, and counts what it did.
#include "trials.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <optional>
#include <vector>

#include <regraft/reference/adapter.hpp>
#include <regraft/regraft.hpp>
#include <regraft/rules/mlir.hpp>

#include "bench.hpp"

namespace regraft::scaling {
namespace {

using reference::adapter;
using reference::block;
using reference::module;
using reference::op;
using reference::region;
using reference::value;
using std::size_t;

template <auto Body>
size_t with_bench(sample& input, const meter& measure) {
  bench b{input, measure};
  return Body(b);
}

template <class Items, class Count>
size_t sum(const Items& items, Count count) {
  size_t total = 0;
  for (const auto& item : items) total += count(item);
  return total;
}

size_t size_of_nest(op* holder) { return reference::ops_under(*holder).size(); }
bool is_cluster(op* each) { return each->name == "tf_device.cluster"; }
bool is_constant(op* each) { return each->name == "arith.constant"; }
bool is_assert(op* each) { return each->name == "cf.assert"; }

// Outlining and isolating

size_t outlined(const outline_report<adapter>& report) {
  return sum(report.functions, [](const auto& made) { return size_of_nest(made.body->parent); });
}

size_t outline_one_op(bench& b) {
  return sum(b.run_on_each(b.input.homes, [&](region* home) { return outline_op(b.ir, home->parent); }),
             outlined);
}

size_t outline_one_region(bench& b) {
  return sum(b.run_on_each(b.input.homes, [&](region* home) { return outline_region(b.ir, home); }),
             outlined);
}

template <bool Regions, bool Refused>
size_t outline_clusters(bench& b) {
  const auto report = b.run([&] {
    return Regions ? outline_regions_if(b.ir, b.top, is_cluster, {.clone_constants = true})
                   : outline_ops_if(b.ir, b.top, is_cluster);
  });
  return Refused ? report.refusals.size() : outlined(report);
}

size_t isolate_one_op(bench& b) {
  const auto reports =
      b.run_on_each(b.input.homes, [&](region* home) { return isolate(b.ir, home->parent, is_constant); });
  return sum(reports, [](const auto& report) { return sum(report.isolated, size_of_nest); });
}

template <bool Refused>
size_t isolate_clusters(bench& b) {
  const auto report = b.run([&] { return isolate_if(b.ir, b.top, is_cluster, is_constant); });
  return Refused ? report.refusals.size() : report.isolated.size();
}

size_t sink_all_constants(bench& b) {
  return b.run([&] { return sink_constants(b.ir, b.top); }).copies.size();
}

size_t outline_all_loops(bench& b) {
  return outlined(b.run([&] { return outline_loops(b.ir); }));
}

size_t outline_some_blocks(bench& b) {
  return outlined(b.run([&] { return outline_random_blocks(b.ir, whole_program, 1); }));
}

size_t outline_all_repeats(bench& b) {
  return sum(b.run([&] { return outline_repeats(b.ir); }).functions,
             [](const auto& made) { return made.copies * size_of_nest(made.body->parent); });
}

// Inlining

/// The shape itself is inlined too, into the last function.
size_t inline_all(bench& b) {
  b.measure([&] { inline_calls(b.ir); });
  return size_of_nest(b.top->blocks.front()->last);
}

size_t dissolve_scopes(bench& b) {
  return b
      .run([&] {
        return dissolve_if(b.ir, b.top, [](op* each) { return each->name == "scf.execute_region"; });
      })
      .inlined;
}

// Code motion

size_t make_all_preheaders(bench& b) {
  return b.run([&] { return make_preheaders(b.ir); }).blocks.size();
}

template <bool Clone>
size_t sink_all(bench& b) {
  const auto report = b.run([&] { return sink(b.ir, b.top, {.clone = Clone}); });
  return report.moved.size() + report.copies.size();
}

size_t hoist_all(bench& b) {
  return b.run([&] { return hoist(b.ir, b.top); }).moved.size();
}

/// Puts the ops that only compute last in their blocks, and backwards. Those with effects keep their order.
void disorder(bench& b) {
  const std::vector<op*> all = b.all_ops();
  for (size_t i = all.size(); i-- > 1;) {
    if (all[i]->name.starts_with("arith.") || all[i]->name.starts_with("builtin."))
      module::move(all[i], all[i]->parent, all[i]->parent->last);
  }
}

template <class Order>
size_t schedule_by(bench& b, Order order) {
  const auto report = b.run([&] { return schedule(b.ir, b.top, order); });
  return sum(report.reordered, [](block* each) { return detail::count(adapter::ops(each)); });
}

size_t schedule_topologically(bench& b) {
  disorder(b);
  return schedule_by(b, topological_order{});
}

size_t schedule_by_priority(bench& b) {
  return schedule_by(b, priority_order{[](op* each) { return each->id * 2654435761U; }});
}

size_t schedule_for_memory(bench& b) {
  return schedule_by(b, low_memory_order{[&](value* each) { return b.ir.size_of(each); }});
}

/// On a small sample a search gets next to no effort, which would hide the growth of the work around it. On a
/// large one it gets its default.
std::optional<std::uint64_t> effort_for(const bench& b, std::uint64_t little) {
  return b.input.program.op_id_bound() < 100'000 ? std::optional{little} : std::nullopt;
}

size_t plan_all_buffers(bench& b) {
  const auto effort = effort_for(b, 0);
  const auto plan_of = [&](region* body) {
    return plan_buffers(b.ir, body, [&](value* each) { return b.ir.size_of(each); },
                        {.arena = {.effort = effort}});
  };
  return sum(b.run_on_each(detail::bodies_under(b.ir, b.top), plan_of),
             [](const auto& plan) { return plan.offsets.size(); });
}

size_t recompute_for_least_peak(bench& b) {
  const auto report = b.run([&] {
    return rematerialize(
        b.ir, b.top, [&](value* each) { return b.ir.size_of(each); }, [](op*) { return 1; },
        {.budget = 0, .accept_best = true, .effort = effort_for(b, 100'000)});
  });
  return sum(report.reordered, [](block* each) { return detail::count(adapter::ops(each)); });
}

size_t schedule_at_random(bench& b) { return schedule_by(b, random_order{1}); }

size_t schedule_one_block(bench& b) {
  const auto reports = b.run_on_each(
      b.home_blocks(), [&](block* each) { return schedule_block(b.ir, each, random_order{1}); });
  return sum(reports, [](const auto& report) {
    return sum(report.reordered, [](block* each) { return sum(adapter::ops(each), size_of_nest); });
  });
}

/// The last op of each block goes before a new first one, which nothing needs.
size_t move_last_op_up(bench& b) {
  std::vector<block*> blocks = b.home_blocks();
  std::erase_if(blocks, [](block* each) { return each->first == each->last; });
  for (block* each : blocks) {
    op* const anchor = b.input.program.create_op("arith.constant");
    b.input.program.add_result(anchor, "i32");
    module::move(anchor, each, each->first);
  }
  const auto reports = b.run_on_each(
      blocks, [&](block* each) { return move_before(b.ir, each->last->previous, each->first); });
  return sum(reports, [](const auto& report) { return sum(report.moved, size_of_nest); });
}

size_t defer_in_one_block(bench& b) {
  return sum(b.run_on_each(b.home_blocks(), [&](block* each) { return defer(b.ir, each, is_assert); }),
             [](const auto& report) { return report.moved.size(); });
}

size_t defer_all_asserts(bench& b) {
  return b.run([&] { return defer_asserts(b.ir, b.top, is_assert, {.cross_effects = true}); }).moved.size();
}

// Partitioning

using plan = partition_plan_t<adapter>;
using op_test = bool (*)(op*);

bool any_op(op* /*each*/) { return true; }

/// Rejects about one op in four, and those with regions, so that every level of a nest is planned.
bool most_ops(op* each) { return each->regions.empty() && each->id % 4 != 0; }

size_t planned(const plan& made) {
  return sum(made.groups, [](const auto& group) { return sum(group.ops, size_of_nest); });
}

plan plan_for(bench& b, op_test policy, const partition_options_t<adapter>& options = {}) {
  return plan_partition(b.ir, b.top, policy, options);
}

size_t plan_most_ops(bench& b) {
  return planned(b.run([&] { return plan_for(b, most_ops); }));
}

size_t plan_fewest_groups(bench& b) {
  return planned(b.run([&] { return plan_for(b, most_ops, {.merge_unrelated = true}); }));
}

size_t print_plan(bench& b) {
  const plan made = plan_for(b, most_ops);
  return std::ranges::count(b.run([&] { return to_text(b.ir, made); }), '\n');
}

/// Most ops are cheaper on the device, and every move costs something.
size_t place_all_ops(bench& b) {
  placement_options_t<adapter> options{.backends = {"host", "device"}};
  options.op_cost = [](op* each, size_t backend) -> std::optional<std::uint64_t> {
    if (backend == 0) return 8;
    return each->regions.empty() ? std::optional<std::uint64_t>{each->id % 11} : std::nullopt;
  };
  options.move_cost = [](value* /*moved*/, size_t /*from*/, size_t /*to*/) { return 1; };
  const auto report = b.run([&] { return place_ops(b.ir, b.top, options); });
  return std::ranges::count_if(b.all_ops(), report.policy());
}

size_t plan_in_budget(bench& b) {
  return planned(b.run([&] { return plan_for(b, any_op, {.max_ops = 64, .max_inputs = 8}); }));
}

/// Every op is accepted and then left out, so the blocks inside it are planned in turn.
size_t plan_and_give_up(bench& b) {
  const partition_options_t<adapter> options{.min_ops = unlimited, .target = {"tf_device.launch"}};
  return b.run([&] { return plan_for(b, any_op, options); }).refusals.size();
}

template <bool Wrap>
size_t apply_plan(bench& b) {
  const plan made = plan_for(b, most_ops, {.target = {Wrap ? "tf_device.launch" : ""}});
  const size_t members = planned(made);
  return b.run([&] { return apply(b.ir, made); }).groups.size() == made.groups.size() ? members : 0;
}

/// Small groups, each of which needs copies. In a chain, a run of additions reaches the bound on them.
plan plan_with_copies(bench& b) {
  partition_options_t<adapter> options{.max_ops = 4};
  options.copy = [](op* each) { return each->name == "arith.addi" || each->id % 64 < 32; };
  return plan_for(b, [](op* each) { return each->regions.empty(); }, options);
}

size_t plan_copies(bench& b) {
  const plan made = b.run([&] { return plan_with_copies(b); });
  return planned(made) + sum(made.groups, [](const auto& group) { return group.copies.size(); });
}

size_t apply_copies(bench& b) {
  const plan made = plan_with_copies(b);
  const size_t members = planned(made);
  return b.run([&] { return apply(b.ir, made); }).groups.size() == made.groups.size() ? members : 0;
}

/// Ops are tied to their first producers, so a chain is cut into short units, and a fan is one.
size_t plan_units(bench& b) {
  partition_options_t<adapter> options;
  options.tied_ops = [](op* each, std::vector<op*>& tied) {
    op* const producer = each->operands.empty() ? nullptr : each->operands.front()->producer;
    if (producer != nullptr && producer->parent == each->parent && each->id % 3 != 0)
      tied.push_back(producer);
  };
  const plan made = b.run([&] { return plan_for(b, most_ops, options); });
  return planned(made) + made.refusals.size();
}

size_t recheck_plan(bench& b) {
  plan made = plan_for(b, most_ops);
  return b.run([&] { return recheck(b.ir, made); }).empty() ? planned(made) : 0;
}

template <bool Wrap>
size_t extract_whole_blocks(bench& b) {
  std::vector<std::vector<op*>> sets;
  for (block* each : b.home_blocks()) {
    sets.push_back(regraft::to_vector<op*>(adapter::ops(each)));
    sets.back().pop_back();
  }
  const auto reports = b.run_on_each(sets, [&](const std::vector<op*>& set) {
    return Wrap ? wrap_group(b.ir, set, "scf.execute_region") : outline_group(b.ir, set);
  });
  return sum(reports, [](const auto& report) {
    return sum(report.groups, [](const auto& group) { return size_of_nest(group.body->parent); });
  });
}

// Pruning and merging

template <bool Prune>
size_t shrink(bench& b) {
  const size_t before = b.all_ops().size();
  b.measure([&] {
    if constexpr (Prune) {
      prune(b.ir);
    } else {
      deduplicate(b.ir);
    }
  });
  return before - b.all_ops().size();
}

size_t merge_similar(bench& b) {
  const size_t before = b.all_ops().size();
  b.measure([&] { deduplicate(b.ir, {.similar = true}); });
  return before - b.all_ops().size();
}

size_t merge_repeats(bench& b) {
  return b.run([&] { return cse(b.ir); }).merged_ops;
}

// Lists, signatures and attributes

using edited = edit_report<adapter>;

size_t width(const bench& b) { return b.input.lists.cast->results.size(); }
size_t width_if_done(const bench& b, const edited& report) { return report.refusals.empty() ? width(b) : 0; }
block* body_of(op* holder) { return holder->regions.front()->blocks.front(); }

std::vector<size_t> odd_indices(size_t size) {
  std::vector<size_t> odd;
  for (size_t i = 1; i < size; i += 2) odd.push_back(i);
  return odd;
}

size_t erase_odd_operands(bench& b) {
  const auto odd = odd_indices(width(b));
  return width_if_done(b, b.run([&] { return erase_operands(b.ir, b.input.lists.cast, odd); }));
}

size_t erase_all_operands(bench& b) {
  const std::vector<bool> mask(width(b), true);
  return width_if_done(b, b.run([&] { return erase_operands_by_mask(b.ir, b.input.lists.cast, mask); }));
}

/// One list alone leaves the loop invalid, so the entry goes again. Only one of the two steps is measured.
template <bool Results, bool Adding>
size_t add_and_erase(bench& b) {
  op* const loop = b.input.lists.loop;
  value* const like = loop->operands.back();
  const auto add = [&] {
    // The cast takes a new result at no place.
    if (Results && add_result(b.ir, b.input.lists.cast, like).refusals.empty()) return edited{};
    return Results ? add_result(b.ir, loop, like) : add_argument(b.ir, body_of(loop), like);
  };
  const auto erase = [&] {
    return Results ? erase_result(b.ir, loop, width(b)) : erase_argument(b.ir, body_of(loop), width(b) + 1);
  };
  if ((Adding ? b.run(add) : add()).added.empty()) return 0;
  return width_if_done(b, Adding ? erase() : b.run(erase));
}

template <bool Adding>
size_t edit_carried(bench& b) {
  op* const loop = b.input.lists.loop;
  return width_if_done(b, b.run([&] {
    return Adding ? add_carried(b.ir, loop, loop->operands.back())
                  : erase_carried(b.ir, loop, loop->results[0]);
  }));
}

enum class change : std::uint8_t { add, erase, permute };

template <change Kind, bool Results>
edited edit_signature(adapter& ir, op* function) {
  region* const body = function->regions.front();
  value* const like = body_of(function)->arguments.front();
  const size_t size = Results ? ir.result_count(body) : body_of(function)->arguments.size();
  if constexpr (Kind == change::add) {
    return Results ? add_function_result(ir, body, like, [&](block* /*exit*/) { return like; })
                   : add_parameter(ir, body, like, [](op* call) { return call->operands[1]; });
  }
  std::vector<size_t> backwards(size);
  std::iota(backwards.rbegin(), backwards.rend(), 0);
  if constexpr (Kind == change::permute)
    return Results ? permute_function_results(ir, body, backwards) : permute_parameters(ir, body, backwards);
  backwards.resize(size / 2);
  return Results ? erase_function_results(ir, body, backwards) : erase_parameters(ir, body, backwards);
}

/// On a function with many calls, and on one with long lists.
template <change Kind, bool Results>
size_t edit_signatures(bench& b) {
  const auto reports = b.run_on_each(std::vector{b.input.leaf, b.input.lists.function}, [&](op* function) {
    return edit_signature<Kind, Results>(b.ir, function);
  });
  return std::min(width_if_done(b, reports[0]), width_if_done(b, reports[1]));
}

template <bool Strip>
size_t edit_attributes(bench& b) {
  std::vector<op*> ops = b.all_ops();
  std::erase_if(ops, [](op* each) { return each->next == nullptr; });
  for (op* each : ops) b.input.program.set_attribute(each->attributes, "device", "\"/gpu:0\"");
  size_t changed = 0;
  b.measure([&] {
    changed = sum(ops, [&](op* each) {
      return (Strip ? strip_attributes(b.ir, each)
                    : forward_attributes(b.ir, each, each->next, on_conflict::overwrite))
          .changed.size();
    });
  });
  return changed;
}

// Propagation

/// An op needs of its operands what is needed of it. One that makes nothing needs their values.
bool pass_back(op* /*each*/, std::span<const constraint> made, std::span<constraint> operands) {
  const constraint needed = made.empty() ? constraint::value : *std::max_element(made.begin(), made.end());
  std::fill(operands.begin(), operands.end(), needed);
  return true;
}

template <bool FromRoots>
size_t constrain(bench& b) {
  std::vector<op*> roots = b.all_ops();
  std::erase_if(roots, [](op* each) { return !each->results.empty() || !each->regions.empty(); });
  constraint_map_t<adapter> known;
  known.set(body_of(b.top->blocks.front()->last)->last->operands[0], constraint::value);
  const auto report = b.run([&] {
    return FromRoots ? propagate_from(b.ir, roots, any_op, constraint_lattice{}, &pass_back, known)
                     : propagate_backward(b.ir, whole_program, constraint_lattice{}, &pass_back, known,
                                          {.keep_causes = true});
  });
  return report.error ? 0 : known.values().size();
}

/// The longest path to each value, which only widening settles in a loop.
struct path_lengths {
  using fact = std::uint32_t;
  static fact join(fact a, fact b) { return std::max(a, b); }
  static fact top() { return UINT32_MAX; }
  static fact widen(fact /*old*/, fact /*now*/) { return top(); }
};

size_t measure_paths(bench& b) {
  using fact = path_lengths::fact;
  const auto one_more = [](op* /*each*/, std::span<const fact> operands, std::span<fact> made) {
    const fact longest = operands.empty() ? 0 : *std::max_element(operands.begin(), operands.end());
    std::fill(made.begin(), made.end(), longest == path_lengths::top() ? longest : longest + 1);
    return true;
  };
  fact_map_t<adapter, fact> lengths;
  for (value* parameter : body_of(b.top->blocks.front()->last)->arguments) lengths.set(parameter, 1);
  const auto report =
      b.run([&] { return propagate_forward(b.ir, whole_program, path_lengths{}, one_more, lengths); });
  return report.error ? 0 : lengths.values().size();
}

size_t constrain_results(bench& b) {
  constraint_table rules;
  rules.add("", "arith.* builtin.* memref.*", common_rules::elementwise);
  add_mlir_control_flow_rules(rules);
  constraint_map_t<adapter> known;
  for (op* each : b.all_ops()) {
    if (each->results.empty() && !each->operands.empty())
      known.set(each->operands.front(), constraint::value);
  }
  const size_t seeds = known.values().size();
  const auto report = b.run([&] { return propagate_constraints(b.ir, rules, known); });
  return report.error ? 0 : known.values().size() - seeds;
}

size_t find_live_values(bench& b) {
  return b.run([&] { return live_values(b.ir); }).values().size();
}

constexpr setting plain{};
constexpr setting clusters{frame::cluster, insert::cluster};
constexpr setting tied{frame::none, insert::tied};
constexpr setting buffers{frame::none, insert::buffers};
constexpr setting asserts{frame::none, insert::assertion};
constexpr setting branches{frame::none, insert::branches};
constexpr setting repeats{frame::none, insert::repeats};
constexpr setting copies{frame::twice, insert::loop};
constexpr setting lists{frame::lists, insert::call};
constexpr setting loops{frame::loop, insert::loop};

constexpr auto all_trials = std::to_array<trial>({
    {"outline_op", clusters, 500, with_bench<outline_one_op>},
    {"outline_region", clusters, 500, with_bench<outline_one_region>},
    {"outline_ops_if", clusters, 1000, with_bench<outline_clusters<false, false>>},
    {"outline_regions_if", clusters, 1000, with_bench<outline_clusters<true, false>>},
    {"isolate", clusters, 500, with_bench<isolate_one_op>},
    {"isolate_if", clusters, 500, with_bench<isolate_clusters<false>>},
    {"sink_constants", clusters, 500, with_bench<sink_all_constants>},
    {"outline_ops_if, refused", tied, 250, with_bench<outline_clusters<false, true>>},
    {"outline_regions_if, refused", tied, 250, with_bench<outline_clusters<true, true>>},
    {"isolate_if, refused", tied, 250, with_bench<isolate_clusters<true>>},
    {"outline_loops", branches, 1500, with_bench<outline_all_loops>},
    {"outline_random_blocks", branches, 1500, with_bench<outline_some_blocks>},
    {"make_preheaders", branches, 500, with_bench<make_all_preheaders>},
    {"inline_calls", {frame::none, insert::call}, 1500, with_bench<inline_all>},
    {"dissolve_if", {frame::none, insert::scope}, 250, with_bench<dissolve_scopes>},
    {"sink", {frame::one_arm, insert::conditional}, 250, with_bench<sink_all<false>>},
    {"sink, cloning", {frame::two_arms, insert::conditional}, 1000, with_bench<sink_all<true>>},
    {"schedule, topological", buffers, 500, with_bench<schedule_topologically>},
    {"schedule, priority", buffers, 500, with_bench<schedule_by_priority>},
    {"schedule, memory", buffers, 500, with_bench<schedule_for_memory>},
    {"schedule, random", buffers, 500, with_bench<schedule_at_random>},
    {"schedule_block", buffers, 250, with_bench<schedule_one_block>},
    {"plan_buffers", buffers, 750, with_bench<plan_all_buffers>},
    {"rematerialize", buffers, 1000, with_bench<recompute_for_least_peak>},
    {"defer", asserts, 250, with_bench<defer_in_one_block>},
    {"defer_asserts", asserts, 250, with_bench<defer_all_asserts>},
    {"move_before", plain, 250, with_bench<move_last_op_up>},
    {"plan_partition", plain, 500, with_bench<plan_most_ops>},
    {"plan_partition, fewest", plain, 1000, with_bench<plan_fewest_groups>},
    {"to_text", plain, 1000, with_bench<print_plan>},
    {"place_ops", plain, 1500, with_bench<place_all_ops>},
    {"plan_partition, budgets", plain, 500, with_bench<plan_in_budget>},
    {"plan_partition, given up", plain, 1000, with_bench<plan_and_give_up>},
    {"plan_partition, units", plain, 1000, with_bench<plan_units>},
    {"plan_partition, copies", plain, 1000, with_bench<plan_copies>},
    {"apply, copies", plain, 1500, with_bench<apply_copies>},
    {"apply", plain, 1500, with_bench<apply_plan<false>>},
    {"apply, wrapping", plain, 1000, with_bench<apply_plan<true>>},
    {"recheck", plain, 500, with_bench<recheck_plan>},
    {"outline_group", plain, 1000, with_bench<extract_whole_blocks<false>>},
    {"wrap_group", plain, 500, with_bench<extract_whole_blocks<true>>},
    {"strip_attributes", plain, 100, with_bench<edit_attributes<true>>},
    {"forward_attributes", plain, 100, with_bench<edit_attributes<false>>},
    {"prune", copies, 500, with_bench<shrink<true>>},
    {"deduplicate", copies, 250, with_bench<shrink<false>>},
    {"deduplicate, similar", {frame::similar, insert::cluster}, 1000, with_bench<merge_similar>},
    {"cse", repeats, 250, with_bench<merge_repeats>},
    {"outline_repeats", repeats, 2000, with_bench<outline_all_repeats>},
    {"erase_operands", lists, 100, with_bench<erase_odd_operands>},
    {"erase_operands_by_mask", lists, 100, with_bench<erase_all_operands>},
    {"add_result", lists, 100, with_bench<add_and_erase<true, true>>},
    {"erase_result", lists, 100, with_bench<add_and_erase<true, false>>},
    {"add_argument", lists, 100, with_bench<add_and_erase<false, true>>},
    {"erase_argument", lists, 100, with_bench<add_and_erase<false, false>>},
    {"add_carried", lists, 250, with_bench<edit_carried<true>>},
    {"erase_carried", lists, 250, with_bench<edit_carried<false>>},
    {"add_parameter", lists, 100, with_bench<edit_signatures<change::add, false>>},
    {"erase_parameters", lists, 100, with_bench<edit_signatures<change::erase, false>>},
    {"permute_parameters", lists, 100, with_bench<edit_signatures<change::permute, false>>},
    {"add_function_result", lists, 100, with_bench<edit_signatures<change::add, true>>},
    {"erase_function_results", lists, 100, with_bench<edit_signatures<change::erase, true>>},
    {"permute_function_results", lists, 100, with_bench<edit_signatures<change::permute, true>>},
    {"hoist", loops, 250, with_bench<hoist_all>},
    {"propagate_backward", loops, 500, with_bench<constrain<false>>},
    {"propagate_from", loops, 500, with_bench<constrain<true>>},
    {"propagate_forward", loops, 500, with_bench<measure_paths>},
    {"propagate_constraints", loops, 1000, with_bench<constrain_results>},
    {"live_values", loops, 500, with_bench<find_live_values>},
});

}  // namespace

std::span<const trial> trials() { return all_trials; }

}  // namespace regraft::scaling
