// Copies ops and blocks, so that the copies use each other where the originals do.
#pragma once

#include <cstddef>
#include <iterator>
#include <span>
#include <vector>

#include <regraft/ir/cfg.hpp>
#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/navigation.hpp>
#include <regraft/ir/walk.hpp>

namespace regraft::detail {

/// Copy everything first, and then call `connect`, since a block may use a value from a block that is listed
/// after it.
template <rewritable_ir Ir>
  requires navigable_ir<Ir>
class code_copier {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using block = block_t<Ir>;
  using traits = ir_traits<Ir>;

 public:
  using value_map = map_of<Ir, value, value>;
  using block_map = map_of<Ir, block, block>;

  /// The maps give the replacement of each original, and gain an entry for each copy.
  code_copier(Ir& ir, value_map& values, block_map& blocks)
      : ir_(ir), value_map_(values), block_map_(blocks), walker_(ir) {}

  /// Forgets the copies, and leaves the maps as they are.
  void clear() {
    originals_.clear();
    copies_.clear();
  }

  void copy_op(op original, const position_t<Ir>& where) {
    const op copy = ir_.clone(original);
    ir_.move(copy, where);
    originals_.push_back(original);
    copies_.push_back(copy);
    map_all(ir_.results(original), ir_.results(copy));
  }

  /// Makes an empty block to stand for `original`.
  block copy_header(block original, block near)
    requires cfg_ir<Ir>
  {
    detail::assign(values_, ir_.arguments(original));
    const block copy = block_map_[original] = ir_.create_block(near, std::span<const value>{values_});
    map_all(values_, ir_.arguments(copy));
    return copy;
  }

  /// Remaps the operands of the copies, and of everything inside them.
  void connect() {
    for (const op copy : copies_) walker_.walk_op(copy, *this);
  }

  /// Remaps the successors of a copied block, whose terminator must have been copied already.
  void connect_edges(block original, block copy)
    requires cfg_ir<Ir>
  {
    detail::assign(targets_, traits::successors(ir_, original));
    for (block& target : targets_) {
      if (const block* mapped = block_map_.find(target)) target = *mapped;
    }
    detail::assign(values_, traits::outputs(ir_, original));
    for (value& output : values_) output = counterpart(output);
    if (!targets_.empty() || !values_.empty())
      ir_.retarget(copy, std::span<const block>{targets_}, std::span<const value>{values_});
  }

  [[nodiscard]] value counterpart(value original) const {
    const value* mapped = value_map_.find(original);
    return mapped != nullptr ? *mapped : original;
  }

  [[nodiscard]] std::span<const op> originals() const { return originals_; }
  [[nodiscard]] std::span<const op> copies() const { return copies_; }

  // The steps of `connect`.

  bool enter_op(op copy) {
    detail::assign(values_, ir_.operands(copy));
    for (std::size_t index = 0; index < values_.size(); ++index) {
      if (const value* mapped = value_map_.find(values_[index])) ir_.set_operand(copy, index, *mapped);
    }
    return true;
  }

  void leave_block(block inner) {
    detail::assign(values_, traits::outputs(ir_, inner));
    for (std::size_t index = 0; index < values_.size(); ++index) {
      if (const value* mapped = value_map_.find(values_[index]))
        regraft::set_use(ir_, use_t<Ir>::output(inner, index), *mapped);
    }
  }

 private:
  template <range_of<value> Originals, range_of<value> Copies>
  void map_all(Originals&& originals, Copies&& copies) {
    auto copy = std::begin(copies);
    for (const value original : originals) {
      if (!traits::is_ambient(ir_, original)) value_map_[original] = *copy;
      ++copy;
    }
  }

  Ir& ir_;
  value_map& value_map_;
  block_map& block_map_;
  walker<Ir> walker_;
  std::vector<op> originals_;
  std::vector<op> copies_;
  std::vector<value> values_;
  std::vector<block> targets_;
};

}  // namespace regraft::detail
