// The forms that ops of the tensor dialects take, for both adapters that read MLIR.
#pragma once

#include <cstdint>
#include <string_view>

#include <regraft/adapters/detail/mlir_rules/dialects.hpp>
#include <regraft/ir/region_facts.hpp>

namespace regraft::detail::mlir_rules {

/// What an op is, and how values pass through its regions.
enum class op_form : std::uint8_t {
  plain,
  constant,
  yield,
  /// Its regions give it its meaning, and later stages match them op by op. Nothing enters or leaves them.
  closed_body,
  /// Its region computes an element at a time, and may hold any code.
  element_body,
  /// Operand 0 picks a region, which takes the other operands and yields the results.
  conditional,
  /// A condition, which yields only a flag, and a body. One list of values runs through the operands, the
  /// arguments of both regions, what the body yields, and the results.
  loop,
};

/// For an op with regions. The condition of a loop is also sure to run, and to run first.
constexpr region_facts region_facts_of(op_form form) {
  switch (form) {
    case op_form::conditional:
      return {.runs = frequency::at_most_once, .ordered = true, .takes_ops = true, .runs_first = true};
    case op_form::element_body:
    case op_form::loop:
      return {.runs = frequency::repeatedly, .ordered = true, .takes_ops = true};
    default:
      return {.runs = frequency::unknown, .ordered = true};
  }
}

/// The loops whose trips run one after another.
inline constexpr std::string_view sequential_loops =
    "affine.for mhlo.while scf.for scf.while stablehlo.while tosa.while_loop";

/// Whether values pass unchanged between the op and its regions.
constexpr bool passes_values(op_form form) { return form == op_form::conditional || form == op_form::loop; }

/// Of a listed op of `linalg`, `tensor` or `tosa`.
constexpr op_form upstream_form(std::string_view name) {
  if (has_word("tosa.const tosa.const_shape", name)) return op_form::constant;
  if (has_word("linalg.yield tensor.yield tosa.yield", name)) return op_form::yield;
  if (name == "tosa.cond_if") return op_form::conditional;
  if (name == "tosa.while_loop") return op_form::loop;
  if (has_word("linalg.generic linalg.map linalg.reduce tensor.generate tensor.pad", name))
    return op_form::element_body;
  // The other linalg ops do not print their bodies, so an edit there would be lost.
  const bool has_body = dialect_of(name) == "linalg" &&
                        !has_word("linalg.index linalg.pack linalg.softmax linalg.unpack", name);
  return has_body ? op_form::closed_body : op_form::plain;
}

/// The ops of those three dialects in whose regions a call may stand.
inline constexpr std::string_view tensor_ops_that_hold_calls =
    "linalg.generic tensor.generate tosa.cond_if tosa.while_loop";

/// The listed ops of TOSA whose result may lie in the memory of an operand, once it is bufferized.
inline constexpr std::string_view tosa_views =
    "tosa.cond_if tosa.identity tosa.reshape tosa.slice tosa.while_loop";

}  // namespace regraft::detail::mlir_rules
