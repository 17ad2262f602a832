// Makes single edits through an adapter, and checks after each that the IR is what that edit should give.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <regraft/ir/editable.hpp>
#include <regraft/testing/detail/reading_laws.hpp>

namespace regraft::testing::detail {

/// Each edit returns whether every law still holds. After a false, the IR's state is unknown.
template <movable_ir Ir>
class checked_editor {
  using op = op_t<Ir>;
  using value = value_t<Ir>;
  using block = block_t<Ir>;

 public:
  checked_editor(verdict<Ir>& judge, Ir& ir) : judge(judge), ir(ir), all(ir) {}

  /// Reads the IR again, and compares it with `all`, which the caller has edited as the adapter should have.
  bool settle(law kept, std::string_view member) {
    judge.last_edit = member;
    snapshot<Ir> seen{ir};
    if (!judge.expect(!seen.repeated, kept, member, seen.repeated ? seen.repeated->at : std::nullopt,
                      "an op, region or value now stands in two places") ||
        !detail::expect_same(judge, all, seen, kept, member)) {
      return false;
    }
    all = std::move(seen);
    if constexpr (navigable_ir<Ir>) detail::check_navigation(judge, ir, all);
    return judge.clean();
  }

  /// Reads the IR again after edits that may have replaced handles, and checks that it is sound in itself.
  bool reread(std::string_view member) {
    judge.last_edit = member;
    if constexpr (requires { ir.flush(); }) ir.flush();  // As a transform does once its edits are whole.
    all = snapshot<Ir>{ir};
    detail::check_contents(judge, ir, all);
    if constexpr (navigable_ir<Ir>) {
      if (judge.clean()) detail::check_navigation(judge, ir, all);
    }
    return judge.clean();
  }

  bool move(op o, const position_t<Ir>& where) {
    const block source = all.ops.find(o)->parent;
    std::erase(all.blocks.find(source)->ops, o);
    if (source != where.block) write_order(source);
    return place({o}, where, law::move_moves, navigable_ir<Ir> ? "move" : "set_ops");
  }

  /// Moves the op to the end of another block, through `move_ops` if the adapter has it.
  bool move_as_run(op o, block target) {
    const position_t<Ir> where{target, std::nullopt};
    if constexpr (navigable_ir<Ir> && requires { ir.move_ops(o, o, where); }) {
      std::erase(all.blocks.find(all.ops.find(o)->parent)->ops, o);
      all.blocks.find(target)->ops.push_back(o);
      ir.move_ops(o, o, where);
      return settle(law::move_moves, "move_ops");
    } else {
      return move(o, where);
    }
  }

  /// Puts ops that are in no block into one. A fault is blamed on `member`, which made them.
  bool place(const std::vector<op>& made, const position_t<Ir>& where, law kept, std::string_view member) {
    std::vector<op>& order = all.blocks.find(where.block)->ops;
    order.insert(where.before ? std::ranges::find(order, *where.before) : order.end(), made.begin(),
                 made.end());
    if constexpr (navigable_ir<Ir>) {
      for (const op o : made) ir.move(o, where);
    }
    write_order(where.block);
    return settle(kept, member);
  }

  bool erase(op o)
    requires rewritable_ir<Ir>
  {
    const block source = all.ops.find(o)->parent;
    std::erase(all.blocks.find(source)->ops, o);
    write_order(source);
    ir.erase(o);
    return settle(law::erase_erases, "erase");
  }

  bool set_use(const use_t<Ir>& site, value replacement)
    requires rewritable_ir<Ir>
  {
    (site.op ? all.ops.find(*site.op)->operands : all.blocks.find(site.block)->outputs)[site.index] =
        replacement;
    regraft::set_use(ir, site, replacement);
    return settle(law::set_use_sets, site.op ? "set_operand" : "set_output");
  }

  /// The first place in a block for an ordinary op.
  [[nodiscard]] position_t<Ir> start_of(block b) const {
    const std::vector<op>& order = all.blocks.find(b)->ops;
    return before(b,
                  std::ranges::find_if_not(order, [&](op o) { return ir_traits<Ir>::is_prologue(ir, o); }));
  }

  /// The last place in a block for an ordinary op.
  [[nodiscard]] position_t<Ir> end_of(block b) const {
    const std::vector<op>& order = all.blocks.find(b)->ops;
    return before(b, std::ranges::find_if(order, [&](op o) { return ir_traits<Ir>::is_terminator(ir, o); }));
  }

  [[nodiscard]] position_t<Ir> after(op o) const {
    const block b = all.ops.find(o)->parent;
    return before(b, std::ranges::find(all.blocks.find(b)->ops, o) + 1);
  }

  verdict<Ir>& judge;
  Ir& ir;
  snapshot<Ir> all;

 private:
  [[nodiscard]] position_t<Ir> before(block b, typename std::vector<op>::const_iterator next) const {
    return {b, next != all.blocks.find(b)->ops.end() ? std::optional<op>{*next} : std::nullopt};
  }

  void write_order([[maybe_unused]] block b) {
    if constexpr (!navigable_ir<Ir>) ir.set_ops(b, std::span<const op>{all.blocks.find(b)->ops});
  }
};

}  // namespace regraft::testing::detail
