// Gives each region its own copies of the constants that it uses from above.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include <regraft/analysis/legality.hpp>
#include <regraft/ir/detail/compiler.hpp>
#include <regraft/ir/detail/roomy_vector.hpp>
#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/refusal.hpp>
#include <regraft/ir/view.hpp>
#include <regraft/ir/walk.hpp>
#include <regraft/transform/detail/constant_copies.hpp>

namespace regraft {

template <names_handles Ir>
struct sink_constants_report {
  std::vector<op_t<Ir>> copies;
  /// How many originals were left unused, and erased.
  std::size_t erased = 0;
  /// One for each constant and region that got no copy. It names the region's op, and its witness is the
  /// constant's first user.
  std::vector<refusal_t<Ir>> refusals;
};

namespace detail {

/// Edits during its one walk: a plan, or a walk for each region, would cost more than the edits do.
template <rewritable_ir Ir>
class constant_sinker {
  using view = view_t<Ir>;
  using traits = ir_traits<view>;
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using block = block_t<Ir>;
  using region = region_t<Ir>;

 public:
  explicit constant_sinker(view& ir) : ir_(ir) {}

  sink_constants_report<Ir> run(scope_t<Ir> scope) {
    walker<view>{ir_}.walk_scope(scope, *this);
    while (!unused_.empty()) erase_latest();
    return std::move(report_);
  }

  bool enter_region(region r) {
    if (depth_ == frames_.size()) frames_.emplace_back();
    frame& now = frames_[depth_];
    now.owner = r;
    now.start.reset();
    now.copies.clear();
    if (traits::region_info(ir_, r).takes_ops) {
      now.open_depth = depth_;
    } else {
      now.open_depth = depth_ == 0 ? no_index : frames_[depth_ - 1].open_depth;
      closed_depths_[r] = depth_;
    }
    ++depth_;
    return true;
  }
  void leave_region(region r) {
    --depth_;
    // Not sooner: in an unordered region the original may be the op that the walk visits next.
    while (!unused_.empty() && unused_.back().home == r) erase_latest();
  }

  REGRAFT_ALWAYS_INLINE bool enter_op(op o) {
    const block here = ir_.parent_block(o);
    std::size_t index = 0;
    for (const value v : ir_.operands(o)) {
      if (!traits::is_ambient(ir_, v) && ir_.defining_block(v) != here) note(v, use_t<Ir>::operand(o, index));
      ++index;
    }
    if (!found_.empty()) sink_found();
    return true;
  }
  void leave_block(block b) {
    regraft::for_each_output(ir_, b, [&](value v, const use_t<Ir>& site) { note(v, site); });
    if (!found_.empty()) sink_found();
  }

 private:
  struct frame {
    region owner{};
    std::uint32_t open_depth = no_index;  // Of the nearest region that takes ops: this one or above.
    std::optional<constant_copies<view>> start;
    map_of<Ir, op, std::optional<op>> copies;  // Empty for a constant that was refused.
  };

  struct original {
    op constant;
    region home;
  };

  struct constant_use {
    use_t<Ir> site;
    value used;
    op constant;
    region home;
  };

  REGRAFT_ALWAYS_INLINE void note(value v, use_t<Ir> site) {
    const auto producer = ir_.defining_op(v);
    if (!producer || !traits::is_constant(ir_, *producer)) return;
    const region home = regraft::region_of_op(ir_, *producer);
    if (home != frames_[depth_ - 1].owner) found_.emplace_back() = {site, v, *producer, home};
  }

  void sink_found() {
    for (const constant_use& use : found_) {
      frame* target = &frames_[depth_ - 1];
      if (target->open_depth != depth_ - 1) target = fall_back(*target, use);
      const auto copy = target != nullptr ? copy_into(*target, use) : std::nullopt;
      if (!copy) continue;
      regraft::set_use(ir_, use.site, regraft::matching_result(ir_, use.constant, use.used, *copy));
      if (regraft::is_trivially_dead(ir_, use.constant)) unused_.push_back({use.constant, use.home});
    }
    found_.clear();
  }

  /// For a region that accepts no ops, finds the nearest enclosing one that does. Null unless the constant is
  /// defined outside that region.
  frame* fall_back(frame& closed, const constant_use& use) {
    if (!closed.copies.contains(use.constant)) {
      closed.copies.intern(use.constant);
      refuse(refusal_kind::region_takes_no_ops, closed, use);
    }
    if (closed.open_depth == no_index) return nullptr;
    const auto* depth = closed_depths_.find(use.home);
    const bool is_below = depth != nullptr && *depth > closed.open_depth;
    return is_below || use.home == frames_[closed.open_depth].owner ? nullptr : &frames_[closed.open_depth];
  }

  std::optional<op> copy_into(frame& target, const constant_use& use) {
    const auto known = target.copies.size();
    auto& copy = target.copies[use.constant];
    if (target.copies.size() == known) return copy;
    if (!target.start)
      target.start.emplace(regraft::block_start(ir_, *regraft::entry_block(ir_, target.owner)));
    if (const auto kind = detail::why_not_copy_constant(ir_, use.constant)) {
      refuse(*kind, target, use);
    } else if (!ir_.can_place(use.constant, target.start->block())) {
      refuse(refusal_kind::cannot_place, target, use);
    } else {
      copy = target.start->add(ir_, use.constant);
      report_.copies.push_back(*copy);
    }
    return copy;
  }

  void erase_latest() {
    ir_.erase(unused_.back().constant);
    unused_.pop_back();
    ++report_.erased;
  }

  void refuse(refusal_kind kind, const frame& target, const constant_use& use) {
    report_.refusals.push_back({kind, ir_.parent_op(target.owner), use.site.op, use.site.index});
  }

  view& ir_;
  std::vector<frame> frames_;  // Those past `depth_` are kept to reuse their allocations.
  std::uint32_t depth_ = 0;
  map_of<Ir, region, std::uint32_t> closed_depths_;
  roomy_vector<constant_use> found_;
  std::vector<original> unused_;
  sink_constants_report<Ir> report_;
};

}  // namespace detail

/// Gives `scope`, and every region under it, its own copy of each constant that it uses from above.
///
/// The copies go to the start of the entry block, in order of first use. A region that accepts no new ops is
/// reported, and the nearest enclosing one that does gets the copy. Originals that are left unused are erased
/// where that is allowed. Linear in the ops and operands under `scope`, at any depth.
template <rewritable_ir Ir>
sink_constants_report<Ir> sink_constants(Ir& ir, scope_t<Ir> scope = whole_program) {
  scoped_view<Ir> view{ir};
  return detail::constant_sinker<Ir>{*view}.run(scope);
}

}  // namespace regraft
