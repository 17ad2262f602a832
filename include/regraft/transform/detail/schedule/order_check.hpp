// Checks whether all blocks under a region are already in a valid order, without building a dependence graph.
#pragma once

#include <vector>

#include <regraft/analysis/op_order.hpp>
#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/navigation.hpp>
#include <regraft/ir/walk.hpp>

namespace regraft::detail {

/// Agrees with `dependence_graph::is_sorted` for all blocks together.
template <navigable_ir Ir>
class order_check {
  using op = op_t<Ir>;
  using block = block_t<Ir>;

 public:
  explicit order_check(Ir& ir) : ir_(ir) {}

  bool is_sorted(region_t<Ir> scope) {
    walker<Ir>{ir_}.walk_region(scope, *this);
    return sorted_;
  }

  void enter_block(block b) { is_open_[b] = true; }
  bool enter_op(op o) {
    if (!sorted_) return false;
    regraft::for_each_operand(ir_, o, [&](value_t<Ir> v, const use_t<Ir>& /*site*/) { check(v); });
    edges_.clear();
    ir_traits<Ir>::order_edges(ir_, o, edges_);
    for (const auto& [first, then] : edges_)
      sorted_ = sorted_ && (then != o || ended_.find(first) != no_index);
    return sorted_;
  }
  void leave_op(op o) {
    if (sorted_) ended_.add(o);
  }
  void leave_block(block b) {
    regraft::for_each_output(ir_, b, [&](value_t<Ir> v, const use_t<Ir>& /*site*/) { check(v); });
    is_open_[b] = false;
  }

 private:
  void check(value_t<Ir> v) {
    const auto producer = ir_.defining_op(v);
    if (!producer || ended_.find(*producer) != no_index) return;
    // A value of a block that is not around the use has no bearing on any block's order.
    const bool* is_open = is_open_.find(ir_.parent_block(*producer));
    if (is_open != nullptr && *is_open) sorted_ = false;
  }

  Ir& ir_;
  op_order<Ir> ended_;
  std::vector<order_edge<op>> edges_;
  map_of<Ir, block, bool> is_open_;
  bool sorted_ = true;
};

}  // namespace regraft::detail
