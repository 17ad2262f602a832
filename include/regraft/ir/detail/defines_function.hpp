// Tells the definition of a function from the ops that do a program's work.
#pragma once

#include <iterator>

#include <regraft/ir/detail/host_ranges.hpp>
#include <regraft/ir/traits.hpp>

namespace regraft::detail {

template <readable_ir Ir>
bool defines_function(Ir& ir, op_t<Ir> op) {
  auto&& regions = ir.regions(op);
  return !detail::is_empty(regions) && ir_traits<Ir>::region_info(ir, *std::begin(regions)).is_function;
}

}  // namespace regraft::detail
