// Finds the code that an earlier partition gave to a back end.
#pragma once

#include <cstddef>
#include <vector>

#include <regraft/ir/flow.hpp>
#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/walk.hpp>

namespace regraft::passes::detail {

template <navigable_ir Ir>
class marked_code {
  using op = op_t<Ir>;
  using region = region_t<Ir>;

 public:
  explicit marked_code(Ir& ir) {
    if constexpr (supplies::backend_of<Ir>) {
      op_lister lister{ir, *this};
      walker<Ir>{ir}.walk_scope(whole_program, lister);
    }
  }

  [[nodiscard]] bool empty() const { return inside_.empty() && around_.empty(); }
  [[nodiscard]] bool is_inside(op o) const { return inside_.contains(o); }
  /// Also true of a call of a marked function, of an op with such a call or a marked region in it, and of a
  /// constant that marked code uses.
  [[nodiscard]] bool must_stay(op o) const { return inside_.contains(o) || around_.contains(o); }

 private:
  static bool is_marked(Ir& ir, region body) { return ir_traits<Ir>::backend_of(ir, body).has_value(); }

  struct op_lister {
    Ir& ir;
    marked_code& code;
    std::vector<op> open{};
    std::size_t marked_depth = 0;  // How many open regions are marked, or lie in one that is.

    bool enter_region(region body) {
      if (marked_depth == 0 && is_marked(ir, body)) {
        keep_open_ops();
        marked_depth = 1;
      } else if (marked_depth > 0) {
        ++marked_depth;
      }
      return true;
    }
    void leave_region(region /*body*/) { marked_depth -= marked_depth > 0 ? 1 : 0; }

    bool enter_op(op o) {
      open.push_back(o);
      if (marked_depth > 0) {
        code.inside_.insert(o);
        keep_constants_of(o);
      } else if constexpr (call_ir<Ir>) {
        if (const auto site = ir.call_of(o); site && is_marked(ir, site->callee)) keep_open_ops();
      }
      return true;
    }
    void leave_op(op /*o*/) { open.pop_back(); }

    /// A wrapper captures its constants, and its back end may need them to stay constants.
    void keep_constants_of(op user) {
      regraft::for_each_operand(ir, user, [&](value_t<Ir> v, const use_t<Ir>& /*site*/) {
        const auto maker = ir.defining_op(v);
        if (maker && ir_traits<Ir>::is_constant(ir, *maker)) code.around_.insert(*maker);
      });
    }

    /// Stops at one that is kept already, since those around it are too.
    void keep_open_ops() {
      for (auto at = open.rbegin(); at != open.rend() && !code.around_.contains(*at); ++at)
        code.around_.insert(*at);
    }
  };

  set_of<Ir, op> inside_;
  set_of<Ir, op> around_;
};

}  // namespace regraft::passes::detail
