// The effects of an op together with those of everything inside it.
#pragma once

#include <vector>

#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/navigation.hpp>
#include <regraft/ir/walk.hpp>

namespace regraft {

/// Sums up each nest once, so asking about every op of a nest costs one walk at any depth.
///
/// An answer is kept until the object dies. It stays safe while ops only leave a nest or move within it.
template <readable_ir Ir>
class nest_effects {
  using op = op_t<Ir>;

 public:
  explicit nest_effects(Ir& ir) : ir_(&ir), walker_(ir) {}

  op_effects of(op o) {
    const op_effects own = ir_traits<Ir>::effects(*ir_, o);
    if (!looks_inside(o, own)) return own;
    if (const auto* known = sums_.find(o)) return *known;
    open_.assign(1, op_effects{});
    summer visitor{this};
    walker_.walk_op(o, visitor);
    return open_.front();
  }

 private:
  bool looks_inside(op o, const op_effects& own) {
    return own.includes_regions && own != unknown_effects && !detail::is_empty(ir_->regions(o));
  }

  struct summer {
    nest_effects* self;
    bool leaf = false;  // The op being left was not entered.

    bool enter_op(op o) {
      const op_effects own = ir_traits<Ir>::effects(*self->ir_, o);
      const bool nest = self->looks_inside(o, own);
      const op_effects* known = nest ? self->sums_.find(o) : &own;
      leaf = known != nullptr;
      if (leaf) {
        self->open_.back() |= *known;
      } else {
        self->open_.push_back(own);
      }
      return !leaf;
    }

    void leave_op(op o) {
      if (!leaf) {
        const op_effects sum = self->open_.back();
        self->open_.pop_back();
        self->sums_[o] = sum;
        self->open_.back() |= sum;
      }
      leaf = false;
    }
  };

  Ir* ir_;
  walker<Ir> walker_;
  map_of<Ir, op, op_effects> sums_;
  std::vector<op_effects> open_;
};

}  // namespace regraft
