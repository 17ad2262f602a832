// Walks over a nest of any depth, in program order and without recursion.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <vector>

#include <regraft/ir/detail/compiler.hpp>
#include <regraft/ir/detail/roomy_vector.hpp>
#include <regraft/ir/navigation.hpp>
#include <regraft/ir/scope.hpp>
#include <regraft/ir/traits.hpp>

namespace regraft {

/// An object with any of these members:
///
///     bool enter_op(op)           Return false to skip the op's regions.
///     void leave_op(op)
///     bool enter_region(region)   Return false to skip the region, and its `leave_region`.
///     void leave_region(region)
///     void enter_block(block)
///     void leave_block(block)
///
/// The next op is read before the hooks of the current one run. So a hook may add ops anywhere, and
/// `leave_op` may move or erase its op. No hook may move or erase the op that follows one which has been
/// entered and not yet left.
template <class Visitor>
concept nest_visitor = std::is_class_v<Visitor>;

/// Walks a nest with a `nest_visitor`. It keeps its stack between walks, so that many small walks allocate
/// once. One walk at a time.
template <readable_ir Ir>
class walker {
  using op = op_t<Ir>;
  using block = block_t<Ir>;
  using region = region_t<Ir>;

 public:
  explicit walker(Ir& ir) : ir_(&ir) {}

  template <nest_visitor Visitor>
  void walk_region(region scope, Visitor& visitor) {
    push({.action = step::enter_region, .r = scope});
    run(visitor);
  }

  template <nest_visitor Visitor>
  void walk_scope(scope_t<Ir> scope, Visitor& visitor) {
    for (const region r : regraft::regions_of(*ir_, scope)) walk_region(r, visitor);
  }

  template <nest_visitor Visitor>
  void walk_block(block scope, Visitor& visitor) {
    push({.action = step::enter_block, .b = scope});
    run(visitor);
  }

  /// The op itself, and all inside it.
  template <nest_visitor Visitor>
  void walk_op(op scope, Visitor& visitor) {
    if (open(scope, std::nullopt, visitor)) run(visitor);
  }

 private:
  enum class step : std::uint8_t { enter_region, leave_region, enter_block, leave_block, enter_op, leave_op };

  struct task {
    step action;
    op o{};
    block b{};
    region r{};
  };

  template <nest_visitor Visitor>
  void run(Visitor& visitor) {
    while (!stack_.empty()) {
      const task now = stack_.back();
      stack_.pop_back();
      switch (now.action) {
        case step::enter_region:
          enter_region(now.r, visitor);
          break;
        case step::leave_region:
          if constexpr (requires { visitor.leave_region(now.r); }) visitor.leave_region(now.r);
          break;
        case step::enter_block:
          enter_block(now.b, visitor);
          break;
        case step::leave_block:
          if constexpr (requires { visitor.leave_block(now.b); }) visitor.leave_block(now.b);
          break;
        case step::enter_op:
          enter_ops(now.o, visitor);
          break;
        case step::leave_op:
          if constexpr (requires { visitor.leave_op(now.o); }) visitor.leave_op(now.o);
          break;
      }
    }
  }

  template <nest_visitor Visitor>
  void enter_region(region r, Visitor& visitor) {
    if constexpr (requires { visitor.enter_region(r); }) {
      if (!visitor.enter_region(r)) return;
    }
    if constexpr (requires { visitor.leave_region(r); }) push({.action = step::leave_region, .r = r});
    const auto mark = stack_.size();
    for (const block b : ir_traits<Ir>::blocks(*ir_, r)) push({.action = step::enter_block, .b = b});
    reverse_from(mark);
  }

  template <nest_visitor Visitor>
  void enter_block(block b, Visitor& visitor) {
    if constexpr (requires { visitor.enter_block(b); }) visitor.enter_block(b);
    if constexpr (requires { visitor.leave_block(b); }) push({.action = step::leave_block, .b = b});
    ir_traits<Ir>::prefetch_ops(*ir_, b);
    if constexpr (navigable_ir<Ir>) {
      if (const auto first = ir_->first_op(b)) enter_ops(*first, visitor);
    } else {
      const auto mark = stack_.size();
      for (const op o : ir_->ops(b)) push({.action = step::enter_op, .o = o});
      reverse_from(mark);
    }
  }

  /// On a navigable IR, continues along the block until an op has regions to enter.
  template <nest_visitor Visitor>
  void enter_ops(op first, Visitor& visitor) {
    for (op o = first;;) {
      std::optional<op> next;
      if constexpr (navigable_ir<Ir>) next = ir_->next_op(o);
      if (open(o, next, visitor) || !next) return;
      o = *next;
    }
  }

  /// Enters the op. If it has regions to walk, pushes those, its `leave_op` and `next`, and returns true.
  template <nest_visitor Visitor>
  REGRAFT_ALWAYS_INLINE bool open(op o, std::optional<op> next, Visitor& visitor) {
    bool descend = true;
    if constexpr (requires { visitor.enter_op(o); }) descend = visitor.enter_op(o);
    if (descend && !detail::is_empty(ir_->regions(o))) {
      if (next) push({.action = step::enter_op, .o = *next});
      if constexpr (requires { visitor.leave_op(o); }) push({.action = step::leave_op, .o = o});
      push_regions(o);
      return true;
    }
    if constexpr (requires { visitor.leave_op(o); }) visitor.leave_op(o);
    return false;
  }

  void push_regions(op o) {
    const auto mark = stack_.size();
    for (const region r : ir_->regions(o)) push({.action = step::enter_region, .r = r});
    reverse_from(mark);
  }

  /// `push_back` would build the task field by field and copy it whole, and the processor stalls on that.
  REGRAFT_ALWAYS_INLINE void push(task later) { stack_.emplace_back() = later; }

  void reverse_from(std::size_t mark) {
    if (stack_.size() > mark + 1)
      std::reverse(stack_.begin() + static_cast<std::ptrdiff_t>(mark), stack_.end());
  }

  Ir* ir_;
  detail::roomy_vector<task> stack_;
};

/// Calls `visit` for every op under `scope`, each before the ops inside it. `visit` must not edit.
template <readable_ir Ir, std::invocable<op_t<Ir>> Visit>
void walk(Ir& ir, scope_t<Ir> scope, Visit visit) {
  struct {
    Visit& visit;
    bool enter_op(op_t<Ir> op) {
      visit(op);
      return true;
    }
  } visitor{visit};
  walker<Ir>{ir}.walk_scope(scope, visitor);
}

/// Calls `visit` for every op under `scope`, each after the ops inside it. `visit` must not edit.
template <readable_ir Ir, std::invocable<op_t<Ir>> Visit>
void walk_post_order(Ir& ir, scope_t<Ir> scope, Visit visit) {
  struct {
    Visit& visit;
    void leave_op(op_t<Ir> op) { visit(op); }
  } visitor{visit};
  walker<Ir>{ir}.walk_scope(scope, visitor);
}

/// Calls `visit` for `scope` and every region under it, outer ones first. `visit` must not edit.
template <readable_ir Ir, std::invocable<region_t<Ir>> Visit>
void walk_regions(Ir& ir, scope_t<Ir> scope, Visit visit) {
  struct {
    Visit& visit;
    bool enter_region(region_t<Ir> region) {
      visit(region);
      return true;
    }
  } visitor{visit};
  walker<Ir>{ir}.walk_scope(scope, visitor);
}

namespace detail {

/// The regions that the scope stands for, and the body of each function under them.
template <readable_ir Ir>
std::vector<region_t<Ir>> bodies_under(Ir& ir, scope_t<Ir> scope) {
  std::vector<region_t<Ir>> bodies;
  for (const region_t<Ir> top : regraft::regions_of(ir, scope)) {
    regraft::walk_regions(ir, top, [&](region_t<Ir> each) {
      if (each == top || ir_traits<Ir>::region_info(ir, each).is_function) bodies.push_back(each);
    });
  }
  return bodies;
}

/// The ops under `scope` that `pick` accepts, inner ones first. Edits cannot disturb such a list.
template <readable_ir Ir, op_predicate<Ir> Pick>
std::vector<op_t<Ir>> picked_inner_first(Ir& ir, scope_t<Ir> scope, Pick& pick) {
  std::vector<op_t<Ir>> picked;
  regraft::walk_post_order(ir, scope, [&](op_t<Ir> op) {
    if (pick(op)) picked.push_back(op);
  });
  return picked;
}

/// Calls `visit` for each op with regions under `scope` that `pick` accepts, inner ones first.
///
/// It lists them for one outermost op at a time, so that they are still in the cache when they are visited.
/// `visit` may erase its op and any without regions. It may add ops to the blocks around its op, and those
/// are not visited.
template <readable_ir Ir, op_predicate<Ir> Pick, std::invocable<op_t<Ir>> Visit>
void visit_picked_parents(Ir& ir, scope_t<Ir> scope, Pick& pick, Visit visit) {
  detail::roomy_vector<op_t<Ir>> outermost;
  for (const region_t<Ir> region : regraft::regions_of(ir, scope)) {
    for (const block_t<Ir> block : ir_traits<Ir>::blocks(ir, region)) {
      for (const op_t<Ir> op : ir.ops(block)) {
        if (regraft::has_regions(ir, op)) outermost.push_back(op);
      }
    }
  }
  struct {
    Ir& ir;
    Pick& pick;
    std::vector<op_t<Ir>> picked;
    REGRAFT_ALWAYS_INLINE void leave_op(op_t<Ir> op) {
      if (regraft::has_regions(ir, op) && pick(op)) picked.push_back(op);
    }
  } lister{ir, pick, {}};
  walker<Ir> nest{ir};
  for (const op_t<Ir> top : outermost) {
    lister.picked.clear();
    nest.walk_op(top, lister);
    for (const op_t<Ir> parent : lister.picked) visit(parent);
  }
}

}  // namespace detail

}  // namespace regraft
