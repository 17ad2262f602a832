// The effects of an op together with those of everything inside it.
#pragma once

#include <regraft/analysis/detail/nest_fold.hpp>

namespace regraft {

/// Computes the effects of each op with regions once, so asking about every op of a nest costs one walk in
/// all.
///
/// Answers are cached until `clear`. They stay conservative as long as ops only leave a nest or move within
/// it.
template <readable_ir Ir>
class nest_effects {
 public:
  explicit nest_effects(Ir& ir) : ir_(&ir), sums_(ir) {}

  op_effects of(op_t<Ir> o) {
    return sums_.of(o, [ir = ir_](op_t<Ir> each) -> detail::own_share<op_effects> {
      const op_effects own = ir_traits<Ir>::effects(*ir, each);
      return {own, regraft::has_regions(*ir, each) && own.includes_regions && own != unknown_effects};
    });
  }

  void clear() { sums_.clear(); }

 private:
  Ir* ir_;
  detail::nest_fold<Ir, op_effects> sums_;
};

}  // namespace regraft
