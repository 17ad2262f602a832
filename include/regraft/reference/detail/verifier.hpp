// The verifier's walk: links, dominance, isolation and must-follow edges.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include <regraft/reference/detail/dominators.hpp>
#include <regraft/reference/detail/op_checks.hpp>
#include <regraft/reference/detail/order_table.hpp>
#include <regraft/reference/diagnostic.hpp>
#include <regraft/reference/ir.hpp>
#include <regraft/reference/op_table.hpp>

namespace regraft::reference::detail {

class verifier {
 public:
  verifier(const module& program, const op_table& table)
      : program_(&program),
        ops_(ops_under(*program.root)),
        checker_(program, table),
        dominators_(program),
        ranks_(program.op_id_bound(), absent),
        depths_(program.region_id_bound(), absent) {}

  std::vector<diagnostic> run() && {
    for (std::uint32_t i = 0; i < ops_.size(); ++i) ranks_[ops_[i]->id] = i;
    for (const op* const subject : ops_) check_links(*subject);
    // The other checks follow the links.
    if (!checker_.faults.empty()) return std::move(checker_.faults);
    for (op* const subject : ops_) {
      enter(*subject);
      for (std::size_t i = 0; i < subject->operands.size(); ++i) check_operand(*subject, i);
      checker_.check(*subject);
    }
    for (const auto& [subject, cause] : order_table{}.add(*program_, ops_)) checker_.fail(*subject, cause);
    return std::move(checker_.faults);
  }

 private:
  static constexpr std::uint32_t absent = UINT32_MAX;

  /// One op on the way from the root to the op being checked.
  struct level {
    const op* subject;
    std::size_t outermost_visible;  ///< The least depth whose values this op may use.
  };

  bool is_present(const op* subject) const {
    return subject != nullptr && !subject->erased && ranks_[subject->id] != absent;
  }

  bool is_present(const block* subject) const {
    return subject != nullptr && subject->parent != nullptr && is_present(subject->parent->parent);
  }

  void check_uses(const op& owner, const std::vector<value*>& values) {
    for (const value* const defined : values) {
      for (const use& site : defined->uses) {
        if (!is_present(site.user))
          return checker_.fail(owner, "has a value that is used by an op outside the program");
        if (site.index >= site.user->operands.size() || site.user->operands[site.index] != defined) {
          return checker_.fail(owner, "has a value whose list of uses is out of date");
        }
      }
    }
  }

  void check_operand_links(const op& subject) {
    for (std::uint32_t i = 0; i < subject.operands.size(); ++i) {
      const value& used = *subject.operands[i];
      const std::size_t slot = i < subject.use_slots.size() ? subject.use_slots[i] : used.uses.size();
      if (slot >= used.uses.size() || used.uses[slot].user != &subject || used.uses[slot].index != i) {
        checker_.fail(subject, "is missing from the uses of its operand #" + std::to_string(i));
      } else if (!is_present(used.producer) && !is_present(used.owner)) {
        checker_.fail(subject, "has an operand #" + std::to_string(i) + " that is no longer defined");
      }
    }
  }

  void check_links(const op& subject) {
    if (subject.erased) checker_.fail(subject, "was erased but is still in a block");
    check_operand_links(subject);
    check_uses(subject, subject.results);
    for (const block* const target : subject.successors) {
      if (subject.parent == nullptr || target->parent != subject.parent->parent) {
        checker_.fail(subject, "branches to a block of another region");
      } else if (target == target->parent->blocks.front()) {
        checker_.fail(subject, "branches to the entry block of its region");
      }
    }
    if (!subject.successors.empty() && subject.next != nullptr)
      checker_.fail(subject, "has successors, so it must end its block");
    for (const region* const body : subject.regions) {
      for (const block* const each : body->blocks) {
        check_uses(subject, each->arguments);
        const auto is_outside = [&](const use& edge) { return !is_present(edge.user); };
        if (std::ranges::any_of(each->predecessors, is_outside))
          checker_.fail(subject, "has a block that an op outside the program branches to");
      }
    }
  }

  void enter(const op& subject) {
    const std::size_t depth = path_.empty() ? 0 : depths_[subject.parent->parent->id];
    path_.resize(depth);
    std::size_t visible = 0;
    if (depth > 0)
      visible = checker_.row(*path_.back().subject).regions.isolated ? depth : path_.back().outermost_visible;
    path_.push_back({&subject, visible});
    for (const region* const body : subject.regions) {
      depths_[body->id] = static_cast<std::uint32_t>(depth + 1);
      dominators_.add(*body);
    }
  }

  void check_operand(const op& subject, std::size_t index) {
    const auto fail = [&](const char* cause) {
      checker_.fail(subject, "has an operand #" + std::to_string(index) + ' ' + cause);
    };
    const value& used = *subject.operands[index];
    const block* const home = used.producer != nullptr ? used.producer->parent : used.owner;
    const std::size_t depth = home != nullptr ? depths_[home->parent->id] : absent;
    if (depth >= path_.size() || path_[depth].subject->parent->parent != home->parent)
      return fail("that is defined in a region that it is not in");
    if (depth < path_.back().outermost_visible) return fail("from outside its isolated region");

    const op& ancestor = *path_[depth].subject;
    if (!dominators_.is_reachable(*ancestor.parent)) return;
    if (ancestor.parent != home) {
      if (!dominators_.dominates(*home, *ancestor.parent)) fail("whose definition does not dominate it");
      return;
    }
    const bool ordered =
        home->parent->blocks.size() > 1 || checker_.row(*home->parent->parent).regions.ordered;
    if (ordered && used.producer != nullptr && ranks_[used.producer->id] >= ranks_[ancestor.id])
      fail("that is used before its definition");
  }

  const module* program_;
  std::vector<op*> ops_;
  op_checker checker_;
  block_dominators dominators_;
  std::vector<std::uint32_t> ranks_;
  std::vector<std::uint32_t> depths_;
  std::vector<level> path_;
};

}  // namespace regraft::reference::detail
