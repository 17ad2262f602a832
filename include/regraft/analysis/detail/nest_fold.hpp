// Sums up a fact over an op and all inside it, once for each nest.
#pragma once

#include <concepts>
#include <vector>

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
  explicit nest_fold(Ir& ir) : walker_(ir) {}

  /// `share_of(op)` gives an `own_share`, the same at every call.
  template <std::invocable<op> ShareOf>
  Sum of(op o, ShareOf share_of) {
    const own_share<Sum> share = share_of(o);
    if (!share.looks_inside) return share.own;
    if (const Sum* known = sums_.find(o)) return *known;
    open_.assign(1, Sum{});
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
      const own_share<Sum> share = share_of(o);
      const Sum* known = share.looks_inside ? self.sums_.find(o) : &share.own;
      leaf = known != nullptr;
      if (leaf) {
        self.open_.back() |= *known;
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

  walker<Ir> walker_;
  map_of<Ir, op, Sum> sums_;
  std::vector<Sum> open_;
};

}  // namespace regraft::detail
