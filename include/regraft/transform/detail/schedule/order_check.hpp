// Whether every op of a nest already follows its producers, found without building a graph.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/navigation.hpp>
#include <regraft/ir/walk.hpp>

namespace regraft::detail {

/// Agrees with `dependence_graph::is_sorted` for all blocks together. Most operands come from the last few
/// ops, so those are searched in line, and the rest are hashed only once an operand is not among them.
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
    if (sorted_)
      regraft::for_each_operand(ir_, o, [&](value_t<Ir> v, const use_t<Ir>& /*site*/) { check(v); });
    return sorted_;
  }
  void leave_op(op o) {
    if (sorted_) ended_.push_back(o);
  }
  void leave_block(block b) {
    regraft::for_each_output(ir_, b, [&](value_t<Ir> v, const use_t<Ir>& /*site*/) { check(v); });
    is_open_[b] = false;
  }

 private:
  static constexpr std::size_t searched_in_line = 16;

  void check(value_t<Ir> v) {
    const auto producer = ir_.defining_op(v);
    if (!producer) return;
    const std::size_t stop = ended_.size() - std::min(ended_.size(), searched_in_line);
    for (std::size_t i = ended_.size(); i > stop; --i) {
      if (ended_[i - 1] == *producer) return;
    }
    // A value of a block that is not around the use has no bearing on any block's order.
    const bool* is_open = is_open_.find(ir_.parent_block(*producer));
    if (is_open == nullptr || !*is_open) return;
    for (; hashed_ < stop; ++hashed_) older_.insert(ended_[hashed_]);
    sorted_ = sorted_ && older_.contains(*producer);
  }

  Ir& ir_;
  std::vector<op> ended_;  // In that order.
  set_of<Ir, op> older_;   // The first `hashed_` of them.
  std::size_t hashed_ = 0;
  map_of<Ir, block, bool> is_open_;
  bool sorted_ = true;
};

}  // namespace regraft::detail
