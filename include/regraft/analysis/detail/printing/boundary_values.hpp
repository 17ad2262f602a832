// Finds the values behind the use sites and results that a plan names.
#pragma once

#include <cstddef>
#include <vector>

#include <regraft/analysis/partition_plan.hpp>
#include <regraft/ir/navigation.hpp>

namespace regraft::detail {

/// An adapter's lists cannot be indexed, so each long one is copied once. Otherwise an op with many operands
/// or results would cost their number squared.
template <readable_ir Ir>
class boundary_values {
  using op = op_t<Ir>;
  using value = value_t<Ir>;

 public:
  explicit boundary_values(Ir& ir) : ir_(ir) {}

  value of(const op_result<op>& result) {
    return at(results_, result.op, ir_.results(result.op), result.index);
  }

  value of(const use_t<Ir>& site) {
    return site.op ? at(operands_, *site.op, ir_.operands(*site.op), site.index)
                   : at(outputs_, site.block, ir_traits<Ir>::outputs(ir_, site.block), site.index);
  }

 private:
  template <handle Owner>
  using copied_lists = map_of<Ir, Owner, std::vector<value>>;

  template <handle Owner, range_of<value> Range>
  static value at(copied_lists<Owner>& copies, Owner owner, Range&& list, std::size_t index) {
    constexpr std::size_t longest_search = 16;
    if (index < longest_search) return detail::element_at<value>(list, index);
    std::vector<value>& copy = copies[owner];
    if (copy.empty()) detail::assign(copy, list);
    return copy[index];
  }

  Ir& ir_;
  copied_lists<op> results_;
  copied_lists<op> operands_;
  copied_lists<block_t<Ir>> outputs_;
};

}  // namespace regraft::detail
