// Instantiates every algorithm with an archetype that offers only its concept. Compiling is the test.
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include <regraft/analysis/placement.hpp>
#include <regraft/analysis/plan_overview.hpp>
#include <regraft/analysis/plan_steps.hpp>
#include <regraft/regraft.hpp>
#include <regraft/testing/conformance.hpp>
#include <regraft/transform/make_contiguous.hpp>

#include "archetypes.hpp"

namespace archetype {

using regraft::constraint;

// Policies offer no more than their concepts either.
bool picks(op);
bool profits(op, block);
bool rule(op, std::span<const constraint>, std::span<constraint>);
std::size_t size_of(value);

struct flags {
  using fact = bool;
  [[nodiscard]] fact join(fact, fact) const;
  [[nodiscard]] fact top() const;
};
bool flag_rule(op, std::span<const bool>, std::span<bool>);

template <class Ir>
void read(Ir& ir, op o, block b, region r) {
  regraft::walk(ir, r, picks);
  regraft::walk_post_order(ir, r, picks);
  regraft::walk_regions(ir, r, [](region) {});
  regraft::describe(ir, any<regraft::refusal<op>>());
  regraft::captures(ir, r);
  regraft::control_flow(ir, r);
  regraft::dependences(ir, b);
  regraft::for_each_dependence_graph(ir, r, [](block, auto&) {});
  regraft::has_device(ir, o, "GPU");
  regraft::peak_memory(ir, b, size_of);
  regraft::live_values(ir, r);
}

template <class Ir>
void propagate(Ir& ir, op o, region r) {
  auto& constraints = any<regraft::constraint_map_t<Ir>>();
  const regraft::resolving_constraint_lattice<Ir> order{ir};
  (void)regraft::constrain_returns(ir, r, "constraint", constraints);
  (void)regraft::propagate_backward(ir, r, order, &rule, constraints);
  (void)regraft::propagate_from(ir, std::span{&o, 1}, picks, order, &rule, constraints);
  (void)regraft::propagate_forward(ir, r, flags{}, &flag_rule, any<regraft::fact_map_t<Ir, bool>>());
  regraft::accepts(ir, o, &rule, constraints);
}

template <class Ir>
void plan(Ir& ir, op o, region r) {
  const auto made = regraft::plan_partition(ir, r, picks);
  (void)regraft::plan_partition(ir, r, rule);
  (void)regraft::blocking_path(ir, made, o, o);
  (void)regraft::plan_steps(ir, made);
  (void)regraft::to_text(ir, made);
  (void)regraft::to_dot(ir, made);
  (void)regraft::to_overview_dot(ir, made);
  const auto placed = regraft::place_ops(ir, r, {});
  auto offloaded = regraft::plan_partition(ir, r, placed.policy(), {.key = placed.key()});
  regraft::give_up_unprofitable(ir, offloaded, {});
}

template <class Ir>
void move(Ir& ir, op o, block b, region r) {
  regraft::defer(ir, b, picks);
  regraft::defer_asserts(ir, r, picks);
  regraft::hoist(ir, r, profits);
  regraft::sink(ir, r, {}, profits);
  regraft::make_contiguous(ir, any<regraft::partition_plan_t<Ir>>());
  regraft::move_before(ir, o, o);
  regraft::schedule(ir, r);
  regraft::schedule_block(ir, b, regraft::low_memory_order{size_of});
  regraft::schedule_block(ir, b, regraft::priority_order{picks});
  regraft::schedule_block(ir, b, regraft::random_order{});
}

template <class Ir>
void outline(Ir& ir, op o, region r) {
  regraft::outline_op(ir, o);
  regraft::outline_ops_if(ir, r, picks);
  regraft::outline_region(ir, r);
  regraft::outline_regions_if(ir, r, picks);
  regraft::outline_group(ir, {o});
  (void)regraft::recheck(ir, any<regraft::partition_plan_t<Ir>>());
  regraft::apply(ir, any<regraft::partition_plan_t<Ir>>());
  regraft::testing::check_adapter(ir);
}

template <class Ir>
void edit_lists(Ir& ir, op o, value v, block b) {
  regraft::erase_operands(ir, o, {});
  regraft::erase_operands_by_mask(ir, o, {});
  regraft::add_result(ir, o, v);
  regraft::erase_result(ir, o, 0);
  regraft::add_argument(ir, b, v);
  regraft::erase_argument(ir, b, 0);
}

template <class Ir>
void edit_signatures(Ir& ir, value v, region r) {
  regraft::add_parameter(ir, r, v, [&](op) { return v; });
  regraft::erase_parameters(ir, r, {});
  regraft::permute_parameters(ir, r, {});
  regraft::add_function_result(ir, r, v, [&](block) { return v; });
  regraft::erase_function_results(ir, r, {});
  regraft::permute_function_results(ir, r, {});
  regraft::prune(ir);
}

template <class Ir>
void edit_blocks(Ir& ir, block b) {
  regraft::split_block(ir, {b, {}});
  regraft::split_edges(ir, {}, b);
  regraft::clone_blocks(ir, {}, any<regraft::clone_map<Ir>>());
  regraft::make_preheaders(ir);
}

template <class Ir>
void outline_blocks(Ir& ir, region r) {
  regraft::outline_blocks(ir, {});
  regraft::outline_loops(ir);
  regraft::outline_cold_paths(ir);
  regraft::outline_random_blocks(ir, r, 0);
}

template <class Base>
void instantiate(op o, value v, block b, region r) {
  archetype::read(any<Base>(), o, b, r);
  archetype::propagate(any<Base>(), o, r);
  archetype::plan(any<Base>(), o, r);
  archetype::move(any<movable<Base>>(), o, b, r);
  regraft::sink_constants(any<rewritable<Base>>(), r);
  regraft::prune(any<rewritable<Base>>());
  regraft::cse(any<rewritable<Base>>(), r);
  (void)regraft::plan_buffers(any<Base>(), r, size_of);
  regraft::mark_copies(any<rewritable<Base>>(),
                       regraft::rematerialize(any<rewritable<Base>>(), r, size_of, picks, {}));
  regraft::cse(any<with_merging<rewritable<Base>>>());
  archetype::outline(any<outlinable<Base>>(), o, r);
  regraft::wrap_group(any<wrappable<Base>>(), {o}, "kind");
  regraft::isolate(any<isolatable<Base>>(), o, picks);
  regraft::isolate_if(any<isolatable<Base>>(), r, picks, picks);
  archetype::edit_lists(any<list_editable<Base>>(), o, v, b);
  regraft::add_carried(any<with_flow<list_editable<Base>>>(), o, v);
  regraft::erase_carried(any<with_flow<list_editable<Base>>>(), o, v);
  archetype::edit_signatures(any<with_signatures<list_editable<Base>>>(), v, r);
  [[maybe_unused]] const regraft::call_graph<with_calls<Base>> calls{any<with_calls<Base>>()};
  regraft::deduplicate(any<with_merging<Base>>());
  (void)regraft::plan_repeats(any<Base>(), r);
  regraft::outline_repeats(any<with_merging<outlinable<Base>>>(), r);
  regraft::prune(any<with_merging<rewritable<Base>>>(), r, {.functions = true});
  archetype::edit_blocks(any<with_branches<rewritable<Base>>>(), b);
  archetype::outline_blocks(any<with_dispatch<outlinable<Base>>>(), r);
  regraft::inline_call(any<with_inlining<rewritable<Base>>>(), o);
  regraft::inline_calls(any<with_inlining<rewritable<Base>>>());
  regraft::dissolve_if(any<rewritable<Base>>(), r, picks);
  regraft::strip_attributes(any<with_attributes<Base>>(), o);
  regraft::forward_attributes(any<with_attributes<Base>>(), o, o);
}

template void instantiate<readable>(op, value, block, region);
template void instantiate<navigable>(op, value, block, region);

}  // namespace archetype
