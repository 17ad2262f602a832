// The concept for editing attributes by name, so that the contract needs no handle for their values.
#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <vector>

#include <regraft/ir/readable.hpp>

namespace regraft {

template <class Ir>
concept attribute_ir =
    readable_ir<Ir> && requires(Ir& ir, op_t<Ir> op, op_t<Ir> target, std::string_view name) {
      // All that the op has, declared or not, each once and in a fixed order.
      { ir.attribute_names(op) } -> std::convertible_to<std::vector<std::string>>;
      // Whether the op's definition gives the name a meaning, present or not. False for an unknown op.
      { ir.declares_attribute(op, name) } -> std::convertible_to<bool>;
      // `op` has the attribute. It replaces one of that name on `target`.
      ir.copy_attribute(op, target, name);
      // The op has the attribute, and does not declare it.
      ir.remove_attribute(op, name);
    };

}  // namespace regraft
