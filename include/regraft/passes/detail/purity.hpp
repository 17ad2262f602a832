// The option `pure`, which every pass takes.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include <regraft/ir/traits.hpp>
#include <regraft/passes/settings.hpp>

namespace regraft::passes::detail {

inline constexpr option pure_option{
    "pure", option_kind::list, "",
    "Ops that have no effects; a pattern takes only ops that nothing describes"};

/// Whether a pass has an option of its own that is also called `pure`.
inline bool redefines_pure(std::span<const option> options) {
  return std::ranges::any_of(options, [](const option& each) {
    return each.name == pure_option.name && each.help != pure_option.help;
  });
}

/// A pattern takes no op that is known to have effects.
inline purity_claim claim_of(const name_list& names) {
  return [names](std::string_view name, bool is_described) {
    return is_described ? names.matches_exactly(name) : names.matches(name);
  };
}

/// Tells the adapter what `pure` lists, if it lists anything. False if the adapter cannot be told.
template <readable_ir Ir>
bool claim_purity(Ir& ir, const settings& options) {
  const name_list names = options.list(pure_option.name);
  return names.empty() || ir_traits<Ir>::assume_pure(ir, detail::claim_of(names));
}

}  // namespace regraft::passes::detail
