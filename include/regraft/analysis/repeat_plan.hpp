// The options of `plan_repeats`, and the plan that it returns. A *copy* is one occurrence of a repeated
// subgraph, and a *family* is all the copies of one.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include <regraft/ir/refusal.hpp>

namespace regraft {

/// A family of equal subgraphs, as the function that would replace them.
struct repeat_summary {
  std::size_t copies = 0;
  std::size_t ops = 0;  ///< In one copy, with those in its regions and without the constants that it uses.
  std::size_t inputs = 0;
  std::size_t outputs = 0;
  std::size_t constants = 0;        ///< Constants that are equal in all copies, and so go into the function.
  std::size_t freed_constants = 0;  ///< How many of their originals become unused, over all copies.
};

/// The default benefit: by how many ops the program shrinks. Each cost is in ops.
struct saved_ops {
  double function_cost = 2;
  double call_cost = 1;
  double input_cost = 0.0625;  ///< For each input of each call.
  double output_cost = 0.0625;

  double operator()(const repeat_summary& family) const {
    const auto real = [](std::size_t count) { return static_cast<double>(count); };
    const double call = call_cost + (input_cost * real(family.inputs)) + (output_cost * real(family.outputs));
    return (real(family.copies) * (real(family.ops) - call)) + real(family.freed_constants) -
           real(family.ops + family.constants) - function_cost;
  }
};

template <handle Op>
struct repeat_options {
  /// A copy has at least this many ops, and never fewer than two.
  std::size_t min_ops = 4;
  /// Families are taken from the highest benefit down, as long as it is above zero.
  std::function<double(const repeat_summary&)> benefit = saved_ops{};
  /// Picks the ops that may be members of a copy; all if empty. The ops inside a member go along, picked or
  /// not.
  std::function<bool(Op)> pick{};
  /// The name of the new functions, made unique where needed.
  std::string name = "repeat";
};

template <handle Op>
struct repeat_family {
  /// The ops of each copy, all in one block. The `i`th ops of all copies correspond, and the function has
  /// them in this order. `outline_repeats` reads only this list and `name`.
  std::vector<std::vector<Op>> copies{};
  std::string name{};
  repeat_summary summary{};
  double benefit = 0;
};

/// Equal subgraphs that were found and not taken, or taken only in pieces.
template <handle Op>
struct passed_over_repeat {
  refusal<Op> cause{};  ///< Its op is the first of one copy.
  std::size_t copies = 0;
  std::size_t ops = 0;  ///< In each.
};

/// You may remove families and copies from a plan, and change names, before you pass it to `outline_repeats`.
template <handle Op, handle Region>
struct repeat_plan {
  std::vector<Region> scopes{};               ///< Every copy lies under one of these.
  std::vector<repeat_family<Op>> families{};  ///< The largest benefit first. No two share an op.
  std::vector<passed_over_repeat<Op>> passed_over{};
  /// False if the search reached the limit on its effort, and so may have missed families.
  bool is_complete = true;
};

template <names_handles Ir>
using repeat_options_t = repeat_options<op_t<Ir>>;
template <names_handles Ir>
using repeat_plan_t = repeat_plan<op_t<Ir>, region_t<Ir>>;

/// One line for a person: `3 copies of 5 ops, from 'arith.addi': one function for them would save nothing`.
template <readable_ir Ir>
std::string describe(Ir& ir, const passed_over_repeat<op_t<Ir>>& family) {
  return std::to_string(family.copies) + " copies of " + std::to_string(family.ops) + " ops, from " +
         regraft::describe(ir, family.cause);
}

}  // namespace regraft
