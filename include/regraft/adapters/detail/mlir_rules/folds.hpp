// What MLIR folds an op on tensors to, though some operand is no constant. For both adapters that read MLIR.
//
// A lowering folds each op before it converts it. So by the time of bufferization, `x * 0` lies in read-only
// memory, and `x + 0` in that of `x`.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include <regraft/adapters/detail/mlir_rules/dialects.hpp>

namespace regraft::detail::mlir_rules {

/// What all elements of a tensor are. `true` counts as `one`.
enum class splat : std::uint8_t { other, zero, one, minus_one };

/// For the text of a constant's attribute, such as `dense<1.0> : tensor<4xf32>`.
constexpr splat splat_in(std::string_view text) {
  if (!text.starts_with("dense<")) return splat::other;
  text.remove_prefix(std::string_view{"dense<"}.size());
  const auto next_element = [&] {
    text.remove_prefix(std::min(text.find_first_not_of("[], \n"), text.size()));
    if (text.starts_with('"')) return std::string_view{};
    const std::string_view element = text.substr(0, text.find_first_of("], \n>"));
    text.remove_prefix(element.size());
    return element;
  };
  const std::string_view first = next_element();
  for (auto element = next_element(); !element.empty(); element = next_element()) {
    if (element != first) return splat::other;
  }
  const std::string_view whole = first.substr(0, first.find('.'));
  if (first.find_first_not_of(".0eE+-", whole.size()) != std::string_view::npos) return splat::other;
  if (has_word("0 -0 false", whole)) return splat::zero;
  if (has_word("1 true", whole)) return splat::one;
  return whole == "-1" ? splat::minus_one : splat::other;
}

template <class Value>
struct fold {
  bool gives_constant = false;
  /// The earlier tensor that may take the result's place.
  std::optional<Value> source = {};
};

/// `splat_of(op)` reads the value of an `arith.constant` or a `tosa.const`.
template <class Ir, std::invocable<typename Ir::op> SplatOf>
class fold_reader {
  using op = typename Ir::op;
  using value = typename Ir::value;

 public:
  fold_reader(Ir& ir, SplatOf splat_of) : ir_(&ir), splat_of_(splat_of) {}

  fold<value> read(op subject) {
    const std::string_view name = ir_->op_name(subject);
    const auto operands = ir_->operands(subject);
    const bool is_arith = name.starts_with("arith.");
    if ((!is_arith && !name.starts_with("tosa.")) || operands.empty() || ir_->results(subject).size() != 1)
      return {};
    if (is_arith && operands.size() == 2) return read_binary(name, operands[0], operands[1]);
    if (has_word(reshuffles, name) && ir_->same_type(operands[0], ir_->results(subject)[0]))
      return {.source = operands[0]};
    if (has_word(involutions, name)) {
      const auto inner = ir_->defining_op(operands[0]);
      if (!inner || ir_->op_name(*inner) != name || ir_->operands(*inner).empty()) return {};
      return {.source = name == "tosa.abs" ? operands[0] : ir_->operands(*inner)[0]};
    }
    if (name == "tosa.select" && operands.size() == 3) {
      const splat flag = splat_behind(operands[0]);
      if (flag == splat::other && operands[1] != operands[2]) return {};
      return {.source = operands[flag == splat::zero ? 2 : 1]};
    }
    return operands.size() < 2 ? fold<value>{} : read_binary(name, operands[0], operands[1]);
  }

 private:
  /// One that keeps its operand's type may do nothing.
  static constexpr std::string_view reshuffles =
      "arith.bitcast tosa.cast tosa.concat tosa.pad tosa.reduce_all tosa.reduce_any tosa.reduce_max "
      "tosa.reduce_min tosa.reduce_prod tosa.reduce_product tosa.reduce_sum tosa.resize tosa.reverse "
      "tosa.tile tosa.transpose";
  /// Of two in a row, one or both go.
  static constexpr std::string_view involutions = "arith.negf tosa.abs tosa.negate tosa.transpose";
  static constexpr std::string_view sums = "arith.addf arith.addi arith.ori arith.xori tosa.add";
  static constexpr std::string_view differences =
      "arith.shli arith.shrsi arith.shrui arith.subf arith.subi tosa.sub";
  static constexpr std::string_view products = "arith.andi arith.mulf arith.muli tosa.mul";
  static constexpr std::string_view quotients =
      "arith.ceildivsi arith.ceildivui arith.divf arith.divsi arith.divui arith.floordivsi tosa.int_div "
      "tosa.intdiv";
  static constexpr std::string_view idempotent =
      "arith.andi arith.maximumf arith.maxnumf arith.maxsi arith.maxui arith.minimumf arith.minnumf "
      "arith.minsi arith.minui arith.ori";

  fold<value> read_binary(std::string_view name, value left, value right) {
    if (left == right) {
      if (has_word(idempotent, name)) return {.source = left};
      return {.gives_constant = has_word("arith.cmpi arith.subi arith.xori tosa.equal", name)};
    }
    const splat first = splat_behind(left);
    if (first != splat::other && (has_word(sums, name) || has_word(products, name)))
      return read_with_splat(name, right, first);
    if (first == splat::zero && has_word("tosa.int_div tosa.intdiv", name)) return {.gives_constant = true};
    return read_with_splat(name, left, splat_behind(right));
  }

  static fold<value> read_with_splat(std::string_view name, value left, splat right) {
    if (right == splat::other) return {};
    if (right == splat::zero) {
      if (has_word(sums, name) || has_word(differences, name)) return {.source = left};
      return {.gives_constant = has_word(products, name)};
    }
    if (has_word("arith.ori arith.remsi arith.remui", name)) return {.gives_constant = true};
    const bool is_neutral = right == splat::one || name == "arith.andi";
    if (is_neutral && (has_word(products, name) || has_word(quotients, name))) return {.source = left};
    return {};
  }

  /// Exporters reshape and cast a scalar to give it the rank and the type of the other operand.
  splat splat_behind(value tensor) {
    constexpr std::size_t most_steps = 8;
    auto maker = ir_->defining_op(tensor);
    for (std::size_t step = 0; maker && step < most_steps; ++step) {
      const std::string_view name = ir_->op_name(*maker);
      if (name == "arith.constant" || name == "tosa.const") return splat_of_(*maker);
      if (!has_word("tensor.cast tosa.cast tosa.reshape", name) || ir_->operands(*maker).empty()) break;
      maker = ir_->defining_op(ir_->operands(*maker)[0]);
    }
    return splat::other;
  }

  Ir* ir_;
  SplatOf splat_of_;
};

}  // namespace regraft::detail::mlir_rules
