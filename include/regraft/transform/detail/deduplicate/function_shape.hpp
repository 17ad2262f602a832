// The body of a function, flattened so that two can be compared in one pass.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include <range/v3/algorithm/equal.hpp>

#include <regraft/ir/equivalence.hpp>
#include <regraft/ir/flow.hpp>
#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/navigation.hpp>
#include <regraft/ir/walk.hpp>

namespace regraft::detail {

/// Boost 1.74's hash header draws a deprecation warning from clang.
inline void mix(std::uint64_t& hash, std::uint64_t word) {
  constexpr std::uint64_t odd = 0x9E3779B97F4A7C15;
  hash = (std::rotl(hash, 23) ^ word) * odd;
}

/// Values and blocks are numbered as they are first met, so equal wiring gives equal numbers.
template <call_ir Ir>
struct function_shape {
  std::vector<std::uint32_t> wiring;
  std::vector<op_t<Ir>> ops;  // All but the calls.
  std::vector<op_t<Ir>> calls;
  std::vector<region_t<Ir>> callees;
  std::vector<value_t<Ir>> arguments;
  std::vector<value_t<Ir>> outside;  // Ambient or captured.
  std::uint64_t hash = 0;            // Of all but the callees.
  bool holds_functions = false;
};

/// Equal in all but their headers and whom they call.
template <call_ir Ir>
bool same_shape(Ir& ir, const function_shape<Ir>& a, const function_shape<Ir>& b) {
  using traits = ir_traits<Ir>;
  using op = op_t<Ir>;
  return a.hash == b.hash && a.wiring == b.wiring && a.outside == b.outside &&
         ranges::equal(a.arguments, b.arguments,
                       [&](value_t<Ir> x, value_t<Ir> y) { return traits::same_argument(ir, x, y); }) &&
         ranges::equal(a.ops, b.ops, [&](op x, op y) { return traits::same_operation(ir, x, y); }) &&
         ranges::equal(a.calls, b.calls, [&](op x, op y) { return traits::same_call(ir, x, y); });
}

template <call_ir Ir>
class shape_reader {
  using traits = ir_traits<Ir>;
  using value = value_t<Ir>;

 public:
  explicit shape_reader(Ir& ir) : ir_(ir), walker_(ir) {}

  /// Replaces the contents of `shape`, and keeps its memory.
  void read(region_t<Ir> function, function_shape<Ir>& shape) {
    out_ = &shape;
    function_ = function;
    shape.wiring.clear();
    shape.ops.clear();
    shape.calls.clear();
    shape.callees.clear();
    shape.arguments.clear();
    shape.outside.clear();
    shape.hash = 0;
    shape.holds_functions = false;
    defined_.clear();
    blocks_.clear();
    walker_.walk_region(function, *this);
    while (!postponed_.empty()) {
      const region_t<Ir> next = postponed_.back();
      postponed_.pop_back();
      walker_.walk_region(next, *this);
    }
    for (std::uint32_t v = 0; v < defined_.size(); ++v) {
      if (defined_.at_index(v)) continue;
      shape.outside.push_back(defined_.keys()[v]);
      mix(shape.hash, hash_t<Ir, value>{}(shape.outside.back()));
    }
    for (const std::uint32_t word : shape.wiring) mix(shape.hash, word);
  }

  bool enter_region(region_t<Ir> region) {
    if (!(region == function_) && traits::region_info(ir_, region).is_function) out_->holds_functions = true;
    put(region_start);
    return !out_->holds_functions;
  }

  void leave_region(region_t<Ir> /*region*/) { put(region_end); }

  void enter_block(block_t<Ir> block) {
    put(block_start);
    put(blocks_.insert(block).first);
    for (const value argument : ir_.arguments(block)) {
      define(argument);
      out_->arguments.push_back(argument);
    }
  }

  void leave_block(block_t<Ir> block) {
    put(outputs_start);
    for (const value output : traits::outputs(ir_, block)) put(defined_.intern(output));
    put(successors_start);
    for (const block_t<Ir> next : traits::successors(ir_, block)) put(blocks_.insert(next).first);
  }

  bool enter_op(op_t<Ir> op) {
    if (const auto call = ir_.call_of(op)) {
      put(call_start);
      out_->calls.push_back(op);
      out_->callees.push_back(call->callee);
    } else {
      put(op_start);
      out_->ops.push_back(op);
      mix(out_->hash, traits::operation_hash(ir_, op));
    }
    for (const value operand : ir_.operands(op)) put(defined_.intern(operand));
    put(results_start);
    for (const value result : ir_.results(op)) define(result);
    if constexpr (has_regions_to_compare<Ir>) {
      for (const region_t<Ir> region : ir_.regions_to_compare(op)) {
        put(region_later);
        postponed_.push_back(region);
      }
    }
    return !has_regions_to_compare<Ir>;
  }

 private:
  /// Above every number, so that the wiring can be read in only one way.
  enum marker : std::uint32_t {
    region_start = no_index - 9,
    region_end,
    region_later,
    block_start,
    outputs_start,
    successors_start,
    op_start,
    call_start,
    results_start,
  };

  void put(std::uint32_t word) { out_->wiring.push_back(word); }

  void define(value v) {
    const std::uint32_t number = defined_.intern(v);
    defined_.at_index(number) = !traits::is_ambient(ir_, v);
    put(number);
  }

  Ir& ir_;
  walker<Ir> walker_;
  std::vector<region_t<Ir>> postponed_;  // The walker would take them in the op's own order.
  region_t<Ir> function_{};
  function_shape<Ir>* out_ = nullptr;
  map_of<Ir, value, bool> defined_;
  set_of<Ir, block_t<Ir>> blocks_;
};

}  // namespace regraft::detail
