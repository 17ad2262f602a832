// Folds a fact over an op and all the ops inside it, and caches the result for each op with regions.
#pragma once

#include <concepts>

#include <regraft/ir/detail/roomy_vector.hpp>
#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/navigation.hpp>
#include <regraft/ir/walk.hpp>

namespace regraft::detail {

/// One op's share of a sum.
template <std::semiregular Sum>
struct own_share {
  Sum own;
  bool looks_inside;  ///< The op has regions, and they count.
};

/// `Sum` has `|=`, and its default value adds nothing.
template <readable_ir Ir, std::semiregular Sum>
class nest_fold {
  using op = op_t<Ir>;

 public:
  explicit nest_fold(Ir& ir) : ir_(&ir), walker_(ir) {}

  /// `share_of(op)` gives an `own_share`, the same at every call.
  template <std::invocable<op> ShareOf>
  Sum of(op o, ShareOf share_of) {
    if (!regraft::has_regions(*ir_, o)) return share_of(o).own;
    if (const Sum* known = sums_.find(o)) return *known;
    open_.clear();
    open_.emplace_back();
    adder<ShareOf> visitor{*this, share_of};
    walker_.walk_op(o, visitor);
    return open_.front();
  }

  void clear() { sums_.clear(); }

 private:
  template <std::invocable<op> ShareOf>
  struct adder {
    nest_fold& self;
    ShareOf& share_of;
    bool leaf = false;  // The op being left was not entered.

    bool enter_op(op o) {
      const Sum* known = regraft::has_regions(*self.ir_, o) ? self.sums_.find(o) : nullptr;
      const own_share<Sum> share = known != nullptr ? own_share<Sum>{*known, false} : share_of(o);
      leaf = !share.looks_inside;
      if (leaf) {
        self.open_.back() |= share.own;
      } else {
        self.open_.push_back(share.own);
      }
      return !leaf;
    }

    void leave_op(op o) {
      if (!leaf) {
        const Sum sum = self.open_.back();
        self.open_.pop_back();
        self.sums_[o] = sum;
        self.open_.back() |= sum;
      }
      leaf = false;
    }
  };

  Ir* ir_;
  walker<Ir> walker_;
  map_of<Ir, op, Sum> sums_;
  roomy_vector<Sum> open_;
};

}  // namespace regraft::detail
