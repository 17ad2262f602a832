// The option `pure`, which every pass takes.
#pragma once

#include <string_view>

#include <regraft/ir/traits.hpp>
#include <regraft/passes/settings.hpp>

namespace regraft::passes::detail {

inline constexpr option pure_option{
    "pure", option_kind::list, "",
    "Ops that have no effects; a pattern takes only ops that nothing describes"};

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

/// Undoes `claim_purity`.
template <readable_ir Ir>
void end_purity_claim(Ir& ir, const settings& options) {
  if (!options.list(pure_option.name).empty()) ir_traits<Ir>::assume_pure(ir, {});
}

}  // namespace regraft::passes::detail
