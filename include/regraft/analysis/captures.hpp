// The values that a region, or a list of ops, uses from outside.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <regraft/ir/detail/compiler.hpp>
#include <regraft/ir/detail/short_list.hpp>
#include <regraft/ir/handle_map.hpp>
#include <regraft/ir/view.hpp>
#include <regraft/ir/walk.hpp>

namespace regraft {

namespace detail {

/// A use, and the number of its value in some list.
template <names_handles Ir>
struct numbered_use {
  use_t<Ir> site;
  std::uint32_t number;
};

/// Finds captures together with their use sites, so that nobody has to scan a shared value's use list.
///
/// Each scan calls `enter(op)` for every op, and goes into its regions if that returns true.
template <navigable_ir Ir>
class capture_finder {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using block = block_t<Ir>;

 public:
  explicit capture_finder(Ir& ir) : ir_(ir), walker_(ir) {}

  void clear() {
    inside_.clear();
    members_.clear();
    values_.clear();
    sites_.clear();
    open_entry_.reset();
    latest_.reset();
    early_user_.reset();
  }

  /// Adds a region's captures. With `capture_arguments`, those of its entry block count as from outside.
  template <op_predicate<Ir> Enter>
  void scan_region(region_t<Ir> region, Enter enter, bool capture_arguments = false) {
    if (capture_arguments) open_entry_ = regraft::entry_block(ir_, region);
    visitor<Enter> steps{*this, enter};
    walker_.walk_region(region, steps);
  }

  /// The captures of ops of one block, taken together.
  template <op_predicate<Ir> Enter>
  void scan_ops(std::span<const op> members, Enter enter) {
    clear();
    members_.reserve(members.size());
    for (const op member : members) members_.insert(member);
    home_ = ir_.parent_block(members.front());
    visitor<Enter> steps{*this, enter};
    for (current_ = 0; current_ < members_.size(); ++current_) walker_.walk_op(members_[current_], steps);
  }

  /// The captures of blocks of one region, taken together. The terminators and outputs of those among them
  /// that are `open_ended` are left out.
  template <op_predicate<Ir> Enter>
  void scan_blocks(std::span<const block> blocks, const set_of<Ir, block>& open_ended, Enter enter) {
    clear();
    for (const block b : blocks) inside_.insert(b);
    visitor<Enter> steps{*this, enter};
    for (const block b : blocks) {
      if (!open_ended.contains(b)) {
        walker_.walk_block(b, steps);
        continue;
      }
      const auto end = regraft::block_end(ir_, b).before;
      for (auto o = ir_.first_op(b); o != end; o = ir_.next_op(*o)) walker_.walk_op(*o, steps);
    }
  }

  /// Runs `check`, which scans some ops and returns a refusal if it finds a reason for one.
  ///
  /// An op that was refused stays in place, so checking each op around it would walk it again, which is
  /// quadratic. The first try therefore looks only at the use for which such an op was refused. The op is
  /// walked in full only if that try refuses nothing.
  template <std::invocable Check>
  auto check_past_refused(Check check) {
    cause_.reset();
    is_partial_ = false;
    skips_refused_ = !refused_.empty();
    auto verdict = check();
    skips_refused_ = false;
    if (std::exchange(is_partial_, false) && !verdict) verdict = check();
    has_refused_ = verdict.has_value();
    return verdict;
  }

  /// Whether the current scan has skipped a refused op.
  [[nodiscard]] bool is_partial() const { return is_partial_; }
  void note_cause(const use_t<Ir>& site) { cause_ = site; }

  /// Call this after each refusal, in a walk that visits inner ops first. Nothing inside the op may be erased
  /// afterwards.
  void remember_refused(op refused) {
    if (std::exchange(has_refused_, false)) refused_[refused] = cause_;
  }

  /// Counts one more value as captured, and gives its number.
  std::uint32_t add_value(value v) { return values_.insert(v).first; }

  /// Once each, in order of first use.
  [[nodiscard]] std::span<const value> values() const { return values_.keys(); }
  [[nodiscard]] std::span<const numbered_use<Ir>> sites() const { return detail::as_span(sites_); }
  [[nodiscard]] std::span<const op> members() const { return members_.keys(); }

  /// A member that uses its own result or a later member's, which only an unordered region allows.
  [[nodiscard]] std::optional<op> early_user() const { return early_user_; }

  [[nodiscard]] bool is_inside(const use_t<Ir>& site) const {
    if (site.op && members_.contains(*site.op)) return true;
    return !inside_.empty() && inside_.contains(regraft::block_of_use(ir_, site));
  }

 private:
  template <op_predicate<Ir> Enter>
  struct visitor {
    capture_finder& self;
    Enter& enter;

    bool enter_region(region_t<Ir> region) {
      // All at once, since a block may use what one listed after it defines.
      for (const block b : ir_traits<Ir>::blocks(self.ir_, region)) self.inside_.insert(b);
      return true;
    }
    void enter_block(block b) { self.latest_ = b; }
    REGRAFT_ALWAYS_INLINE bool enter_op(op o) { return enter(o) && !(self.skips_refused_ && self.skip(o)); }
    REGRAFT_ALWAYS_INLINE void leave_op(op o) {
      std::size_t index = 0;
      for (const value v : self.ir_.operands(o)) {
        if (!ir_traits<Ir>::is_ambient(self.ir_, v) && !self.is_local(v))
          self.note(v, use_t<Ir>::operand(o, index));
        ++index;
      }
    }
    void leave_block(block b) {
      regraft::for_each_output(self.ir_, b, [&](value v, const use_t<Ir>& site) { self.note(v, site); });
    }
  };

  REGRAFT_NOINLINE bool skip(op o) {
    const auto* cause = refused_.find(o);
    if (cause == nullptr) return false;
    is_partial_ = true;
    if (!*cause) return true;
    // The value is read afresh, since a call's result may have replaced it.
    const use_t<Ir> site = **cause;
    const value v = site.op ? detail::element_at<value>(ir_.operands(*site.op), site.index)
                            : detail::element_at<value>(ir_traits<Ir>::outputs(ir_, site.block), site.index);
    if (!ir_traits<Ir>::is_ambient(ir_, v)) note(v, site);
    return true;
  }

  /// A quick test that decides most operands without a lookup.
  bool is_local(value v) { return ir_.defining_op(v) && latest_ == ir_.defining_block(v); }

  REGRAFT_ALWAYS_INLINE void note(value v, use_t<Ir> site) {
    if (is_defined_inside(v)) return;
    const std::uint32_t number = add_value(v);
    sites_.emplace_back() = {site, number};
  }

  bool is_defined_inside(value v) {
    const block home = ir_.defining_block(v);
    if (inside_.contains(home)) return open_entry_ != home || ir_.defining_op(v).has_value();
    if (members_.empty() || home != home_) return false;
    const auto producer = ir_.defining_op(v);
    const auto index = producer ? members_.find(*producer) : no_index;
    if (index == no_index) return false;
    if (index >= current_ && !early_user_) early_user_ = members_[current_];
    return true;
  }

  Ir& ir_;
  walker<Ir> walker_;
  set_of<Ir, block> inside_;
  std::optional<block> latest_;  // The block inside that the walk entered last.
  std::optional<block> open_entry_;
  set_of<Ir, op> members_;  // Often asked about other ops, which is slow with an `op_order`.
  block home_{};
  std::uint32_t current_ = 0;
  std::optional<op> early_user_;
  set_of<Ir, value> values_;
  detail::short_list<numbered_use<Ir>> sites_;

  map_of<Ir, op, std::optional<use_t<Ir>>> refused_;
  std::optional<use_t<Ir>> cause_;
  bool skips_refused_ = false;
  bool is_partial_ = false;
  bool has_refused_ = false;
};

}  // namespace detail

/// The values defined outside `region` and used in it at any depth: once each, in order of first use.
///
/// The uses inside an op's regions count before its own operands, and a block's outputs last. Ambient values
/// are left out. Linear in the ops and operands under `region`.
template <readable_ir Ir>
std::vector<value_t<Ir>> captures(Ir& ir, region_t<Ir> region) {
  scoped_view<Ir> view{ir};
  detail::capture_finder<view_t<Ir>> finder{*view};
  finder.scan_region(region, [](op_t<Ir> /*op*/) { return true; });
  return {finder.values().begin(), finder.values().end()};
}

}  // namespace regraft
