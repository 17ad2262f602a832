// The policies of regraft-constraints, by op name.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include <regraft/analysis/constraints.hpp>
#include <regraft/passes/name_list.hpp>

namespace regraft::passes::detail {

/// Each rule is given the highest constraint on the op's results, and sets those of its operands.
template <readable_ir Ir>
policy_set<op_t<Ir>, constraint> constraint_rules(Ir& ir) {
  using enum constraint;
  using levels = std::span<constraint>;
  policy_set<op_t<Ir>, constraint> rules;
  const auto add = [&](std::string_view names, bool (*rule)(constraint, levels)) {
    rules.add(only_for(
        [&ir, list = name_list{names}](op_t<Ir> op) { return list.matches(ir_traits<Ir>::op_name(ir, op)); },
        [rule](op_t<Ir> /*op*/, std::span<const constraint> results, levels operands) {
          return rule(results.empty() ? none : std::ranges::max(results), operands);
        }));
  };
  static constexpr auto set = [](levels operands, constraint first, constraint others) {
    std::ranges::fill(operands, others);
    if (!operands.empty()) operands.front() = first;
    return true;
  };

  add("test.OpA", [](constraint wanted, levels operands) {
    return wanted <= rank || set(operands, wanted == value ? shape : rank, none);
  });
  add("test.OpB",
      [](constraint wanted, levels operands) { return wanted != value || set(operands, shape, none); });
  // Elementwise ops, casts and constants need of their operands what is needed of them.
  add("arith.*,math.*,index.*,complex.*,tensor.cast,tensor.bitcast,tensor.concat,tensor.collapse_shape,"
      "tf.Const,tf.Identity,tf.Cast,tf.Add,tf.AddV2,tf.Sub,tf.Mul,tf.Div,tf.Neg,tf.Abs,tf.Exp,tf.Log,tf.Sqrt,"
      "tf.Tanh,tf.Sigmoid,tf.Relu,tf.Maximum,tf.Minimum",
      [](constraint wanted, levels operands) { return set(operands, wanted, wanted); });
  // The type fixes the shape of these.
  add("tensor.extract,tensor.from_elements",
      [](constraint wanted, levels operands) { return wanted != value || set(operands, value, value); });
  add("tensor.rank,tf.Rank",
      [](constraint wanted, levels operands) { return wanted != value || set(operands, rank, none); });
  add("tensor.dim",
      [](constraint wanted, levels operands) { return wanted != value || set(operands, shape, value); });
  add("shape.shape_of,tf.Shape", [](constraint wanted, levels operands) {
    return wanted <= rank || set(operands, wanted == value ? shape : rank, none);
  });
  // The operands are sizes, and the contents are undefined.
  add("tensor.empty", [](constraint wanted, levels operands) {
    return wanted <= rank || (wanted == shape && set(operands, value, value));
  });
  // The first operand gives the contents, and the others give sizes.
  add("tensor.splat,tensor.extract_slice,tensor.expand_shape", [](constraint wanted, levels operands) {
    return wanted <= rank || set(operands, wanted == value ? value : none, value);
  });
  add("tensor.reshape", [](constraint wanted, levels operands) {
    return wanted == none || set(operands, wanted == value ? value : none, wanted == rank ? shape : value);
  });
  // The second operand is the destination, which has the result's shape.
  add("tensor.insert,tensor.insert_slice", [](constraint wanted, levels operands) {
    if (operands.size() < 2) return false;
    operands[1] = wanted;
    return wanted != value || set(operands, value, value);
  });
  return rules;
}

}  // namespace regraft::passes::detail
