// Every public transform and analysis, as something to try on any op, block or region of a program.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include <regraft/reference/ir.hpp>
#include <regraft/regraft.hpp>

namespace regraft::test::invalid_input_tests {

using reference::block;
using reference::op;
using reference::region;
using reference::value;

/// What an action is aimed at. `other` and `any_value` are from anywhere in the program.
struct aim {
  op* subject = nullptr;
  block* place = nullptr;
  region* body = nullptr;
  op* other = nullptr;
  value* any_value = nullptr;
};

enum class unit : std::uint8_t { an_op, a_block, a_region, the_program };

template <class Ir>
struct action {
  std::string_view name;
  unit takes;
  /// True if it may have edited: false for an analysis, and for a transform that refused its one unit.
  bool (*run)(Ir&, const aim&);
};

inline bool any_op(op* /*subject*/) { return true; }
inline bool is_no_function(op* subject) { return subject->name != "func.func"; }
inline bool is_arithmetic(op* subject) { return subject->name.starts_with("arith."); }
inline std::size_t one_byte(value* /*subject*/) { return 1; }

struct taint {
  using fact = bool;
  static bool join(bool a, bool b) { return a || b; }
  static bool top() { return true; }
};

inline bool spread(op* /*subject*/, std::span<const bool> known, std::span<bool> derived) {
  for (bool& each : derived) each = known.empty() || known.front();
  return true;
}

inline bool need_shapes(op* /*subject*/, std::span<const constraint> /*known*/,
                        std::span<constraint> derived) {
  for (constraint& each : derived) each = constraint::shape;
  return true;
}

inline constexpr std::array<std::size_t, 1> first{0};
inline constexpr std::array<std::size_t, 2> swapped{1, 0};

template <class Report>
bool done(const Report& report) {
  return report.refusals.empty();
}

/// For a transform of many units, which may refuse some and edit others.
template <class Report>
bool ran(const Report& /*report*/) {
  return true;
}

template <class... Results>
bool only_read(const Results&... /*results*/) {
  return false;
}

template <class Ir, class Policy>
bool partition(Ir& ir, scope_t<Ir> scope, Policy policy, const partition_options<op*>& options) {
  auto plan = plan_partition(ir, scope, policy, options);
  only_read(to_text(ir, plan), to_dot(ir, plan), recheck(ir, plan));
  for (const auto& kept : plan.refused_merges) only_read(blocking_path(ir, plan, kept.first, kept.second));
  return done(apply(ir, plan));
}

// clang-format off
template <class Ir>
std::vector<action<Ir>> every_action() {
  using enum unit;
  using at = const aim&;
  return {
      {"outline_op", an_op, [](Ir& ir, at a) { return done(outline_op(ir, a.subject)); }},
      {"outline_group", an_op, [](Ir& ir, at a) { return done(outline_group(ir, {a.subject, a.other})); }},
      {"outline_group of one", an_op, [](Ir& ir, at a) {
         return done(outline_group(ir, {a.subject}, {.clone_constants = true})); }},
      {"wrap_group", an_op, [](Ir& ir, at a) {
         return done(wrap_group(ir, {a.subject, a.other}, "tf_device.cluster")); }},
      {"isolate", an_op, [](Ir& ir, at a) { return done(isolate(ir, a.subject, &is_arithmetic)); }},
      {"move_before", an_op, [](Ir& ir, at a) { return done(move_before(ir, a.subject, a.other)); }},
      {"erase_operands", an_op, [](Ir& ir, at a) { return done(erase_operands(ir, a.subject, first)); }},
      {"erase_operands_by_mask", an_op, [](Ir& ir, at a) {
         return done(erase_operands_by_mask(ir, a.subject, {false, true})); }},
      {"add_result", an_op, [](Ir& ir, at a) { return done(add_result(ir, a.subject, a.any_value)); }},
      {"erase_result", an_op, [](Ir& ir, at a) { return done(erase_result(ir, a.subject, 0)); }},
      {"add_carried", an_op, [](Ir& ir, at a) { return done(add_carried(ir, a.subject, a.any_value)); }},
      {"erase_carried", an_op, [](Ir& ir, at a) {
         const auto& results = a.subject->results;
         return done(erase_carried(ir, a.subject, results.empty() ? a.any_value : results.back())); }},
      {"strip_attributes", an_op, [](Ir& ir, at a) { return done(strip_attributes(ir, a.subject)); }},
      {"forward_attributes", an_op, [](Ir& ir, at a) { return done(forward_attributes(ir, a.other, a.subject)); }},
      {"propagate_from", an_op, [](Ir& ir, at a) {
         fact_map_t<Ir, bool> facts;
         const auto report = propagate_from(ir, {&a.subject, 1}, &any_op, taint{}, &spread, facts);
         return only_read(report, accepts(ir, a.subject, &spread, facts)); }},
      {"nest_effects, device_of", an_op, [](Ir& ir, at a) {
         return only_read(nest_effects<Ir>{ir}.of(a.subject), device_of(ir, a.subject)); }},

      {"defer", a_block, [](Ir& ir, at a) { return ran(defer(ir, a.place, &is_arithmetic)); }},
      {"defer across effects", a_block, [](Ir& ir, at a) {
         return ran(defer(ir, a.place, &any_op, {.cross_effects = true})); }},
      {"schedule_block", a_block, [](Ir& ir, at a) { return done(schedule_block(ir, a.place)); }},
      {"add_argument", a_block, [](Ir& ir, at a) { return done(add_argument(ir, a.place, a.any_value)); }},
      {"erase_argument", a_block, [](Ir& ir, at a) { return done(erase_argument(ir, a.place, 1)); }},
      {"dependences, peak_memory", a_block, [](Ir& ir, at a) {
         return only_read(dependences(ir, a.place), peak_memory(ir, a.place, &one_byte)); }},

      {"outline_region", a_region, [](Ir& ir, at a) { return done(outline_region(ir, a.body)); }},
      {"outline_region, keeping the op", a_region, [](Ir& ir, at a) {
         return done(outline_region(ir, a.body, {.clone_constants = true, .keep_op = true})); }},
      {"sink in a region", a_region, [](Ir& ir, at a) { return ran(sink(ir, a.body)); }},
      {"hoist in a region", a_region, [](Ir& ir, at a) { return ran(hoist(ir, a.body)); }},
      {"prune in a region", a_region, [](Ir& ir, at a) { return ran(prune(ir, a.body)); }},
      {"sink_constants", a_region, [](Ir& ir, at a) { return ran(sink_constants(ir, a.body)); }},
      {"partition in a region", a_region, [](Ir& ir, at a) { return partition(ir, a.body, &any_op, {}); }},
      {"add_parameter", a_region, [](Ir& ir, at a) {
         return done(add_parameter(ir, a.body, a.any_value, [&](op* /*call*/) { return a.any_value; })); }},
      {"add_function_result", a_region, [](Ir& ir, at a) {
         return done(add_function_result(ir, a.body, a.any_value, [&](block* /*exit*/) { return a.any_value; })); }},
      {"erase_parameters", a_region, [](Ir& ir, at a) { return done(erase_parameters(ir, a.body, first)); }},
      {"permute_parameters", a_region, [](Ir& ir, at a) { return done(permute_parameters(ir, a.body, swapped)); }},
      {"erase_function_results", a_region, [](Ir& ir, at a) {
         return done(erase_function_results(ir, a.body, first)); }},
      {"permute_function_results", a_region, [](Ir& ir, at a) {
         return done(permute_function_results(ir, a.body, first)); }},
      {"captures, live_values, loops", a_region, [](Ir& ir, at a) {
         const auto graph = control_flow(ir, a.body);
         return only_read(captures(ir, a.body), live_values(ir, a.body), loop_forest{graph, dominator_tree{graph}}); }},
      {"constrain_returns", a_region, [](Ir& ir, at a) {
         constraint_map_t<Ir> known;
         return only_read(constrain_returns(ir, a.body, "tf.constraint", known)); }},

      {"sink", the_program, [](Ir& ir, at) { return ran(sink(ir, whole_program, {.clone = true})); }},
      {"hoist", the_program, [](Ir& ir, at) { return ran(hoist(ir)); }},
      {"prune", the_program, [](Ir& ir, at) { return ran(prune(ir)); }},
      {"deduplicate", the_program, [](Ir& ir, at) { return ran(deduplicate(ir)); }},
      {"defer_asserts", the_program, [](Ir& ir, at) { return ran(defer_asserts(ir, whole_program, &is_arithmetic)); }},
      {"schedule", the_program, [](Ir& ir, at) { return ran(schedule(ir)); }},
      {"schedule at random", the_program, [](Ir& ir, at) { return ran(schedule(ir, whole_program, random_order{1})); }},
      {"schedule by priority", the_program, [](Ir& ir, at) {
         return ran(schedule(ir, whole_program, priority_order{&is_arithmetic})); }},
      {"schedule for memory", the_program, [](Ir& ir, at) {
         return ran(schedule(ir, whole_program, low_memory_order{&one_byte})); }},
      {"outline_ops_if", the_program, [](Ir& ir, at) { return ran(outline_ops_if(ir, whole_program, &any_op)); }},
      {"outline_regions_if", the_program, [](Ir& ir, at) {
         return ran(outline_regions_if(ir, whole_program, &is_no_function)); }},
      {"isolate_if", the_program, [](Ir& ir, at) { return ran(isolate_if(ir, whole_program, &any_op, &is_arithmetic)); }},
      {"partition in pairs", the_program, [](Ir& ir, at) {
         return partition(ir, whole_program, &is_arithmetic, {.max_ops = 2, .target = {.clone_constants = true}}); }},
      {"partition into wrappers", the_program, [](Ir& ir, at) {
         return partition(ir, whole_program, &any_op, {.max_inputs = 3, .target = {.wrap_in = "tf_device.cluster"}}); }},
      {"plan by constraints", the_program, [](Ir& ir, at) {
         return only_read(plan_partition(ir, whole_program, &need_shapes)); }},
      {"propagate", the_program, [](Ir& ir, at a) {
         fact_map_t<Ir, bool> facts;
         const auto forward = propagate_forward(ir, whole_program, taint{}, &spread, facts, {.keep_causes = true});
         const auto backward = propagate_backward(ir, whole_program, taint{}, &spread, facts, {.keep_causes = true});
         return only_read(forward.why(a.any_value), backward.why(a.any_value)); }},
      {"walks, call_graph", the_program, [](Ir& ir, at) {
         walk(ir, whole_program, &any_op);
         walk_post_order(ir, whole_program, &any_op);
         walk_regions(ir, whole_program, [](region* /*body*/) {});
         for_each_dependence_graph(ir, whole_program, [](block* /*place*/, dependence_graph<op*>& /*graph*/) {});
         return only_read(call_graph<Ir>{ir}); }},
  };
}
// clang-format on

}  // namespace regraft::test::invalid_input_tests
