// Judges what one step did to the ops that have must-follow edges. The verifier judges their order.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include <regraft/reference/ir.hpp>

namespace regraft::test::pipelines {

/// Made before the step. It reads the attributes itself, and asks no adapter.
class order_watch {
  using op = reference::op;

 public:
  explicit order_watch(const reference::module& program)
      : program_(&program), first_new_id_(program.op_id_bound()) {
    for (op* const each : reference::ops_under(*program.root)) {
      if (find_attribute(*each, "regraft.label") != nullptr ||
          find_attribute(*each, "regraft.after") != nullptr)
        watched_.push_back({each, each->parent, parent_op(*each), reference::ops_under(*each)});
    }
  }

  /// Empty if there is none. An op may go only with all that is around it, and move only with its whole
  /// region.
  [[nodiscard]] std::string fault() const {
    if (watched_.empty()) return {};
    std::vector<op*> made = reference::ops_under(*program_->root);
    std::erase_if(made, [&](const op* each) { return each->id < first_new_id_; });
    for (const watched_op& each : watched_) {
      const op& subject = *each.subject;
      const auto says = [&](const char* what) {
        return std::string{subject.name}
            .append(" of line ")
            .append(std::to_string(subject.source.line))
            .append(what);
      };
      const auto is_copy = [&](const op* other) {
        return other->name == subject.name && other->source.line == subject.source.line &&
               other->properties == subject.properties;
      };
      const auto has_left = [&](const op* inner) { return has_left_nest(*inner, subject); };
      if (subject.erased ? !each.owner->erased : subject.parent != each.home && !is_outlined_whole(each))
        return says(" has an edge, and has left its block");
      if (std::ranges::any_of(made, is_copy)) return says(" has an edge, and was copied");
      if (!subject.erased && std::ranges::any_of(each.nest, has_left))
        return says(" has an edge, and an op has left it");
    }
    return {};
  }

 private:
  struct watched_op {
    const op* subject;
    const reference::block* home;
    const op* owner;
    std::vector<op*> nest;
  };

  /// Only a call and a terminator are left in the old block, if that is left at all.
  [[nodiscard]] bool is_outlined_whole(const watched_op& moved) const {
    const op& owner = *parent_op(*moved.subject);
    if (owner.name != "func.func" || owner.id < first_new_id_) return false;
    const op* const call = moved.home->first;
    return moved.owner->erased || (call->id >= first_new_id_ && call->next == moved.home->last);
  }

  /// What was outlined is in a new function, and still runs where its call stands.
  [[nodiscard]] bool has_left_nest(const op& inner, const op& top) const {
    if (inner.erased) return false;
    for (const op* at = &inner; at != nullptr; at = parent_op(*at)) {
      if (at == &top || (at->name == "func.func" && at->id >= first_new_id_)) return false;
    }
    return true;
  }

  const reference::module* program_;
  std::size_t first_new_id_;
  std::vector<watched_op> watched_;
};

}  // namespace regraft::test::pipelines
