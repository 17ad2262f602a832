// What two functions must share beside their code, for one to take the calls of the other.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include <regraft/ir/equivalence.hpp>
#include <regraft/ir/hashing.hpp>
#include <regraft/ir/traits.hpp>

namespace regraft::detail {

template <mergeable_ir Ir>
bool have_same_header(Ir& ir, region_t<Ir> a, region_t<Ir> b) {
  return ir.same_header(a, b) && ir_traits<Ir>::backend_of(ir, a) == ir_traits<Ir>::backend_of(ir, b);
}

template <mergeable_ir Ir>
std::uint64_t hash_of_header(Ir& ir, region_t<Ir> function) {
  return mix_hash(ir_traits<Ir>::header_hash(ir, function),
                  std::hash<std::optional<std::string>>{}(ir_traits<Ir>::backend_of(ir, function)));
}

}  // namespace regraft::detail
