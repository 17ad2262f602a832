// Runs a test on the reference IR twice: with its own navigation (way 0), and through `indexed` (way 1).
//
// An edit is a generic lambda, `[](auto& ir, reference::module& program) { ... }`.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include <regraft/reference/adapter.hpp>

#include "support/differential.hpp"
#include "support/programs.hpp"

namespace regraft::test {

/// The reference adapter with no navigation, and with `set_ops` in place of `move`.
class bare_adapter : public reference::adapter {
 public:
  using adapter::adapter;

  void set_ops(reference::block* target, std::span<reference::op* const> order) {
    forget_nests();
    while (target->first != nullptr) reference::module::detach(target->first);
    for (reference::op* const member : order) reference::module::move(member, target);
  }

 private:
  using adapter::defining_block;
  using adapter::defining_op;
  using adapter::first_op;
  using adapter::is_ambient;
  using adapter::last_op;
  using adapter::move;
  using adapter::next_op;
  using adapter::parent_block;
  using adapter::parent_op;
  using adapter::parent_region;
  using adapter::previous_op;
  using adapter::uses;
};

#if defined(__clang_analyzer__) || defined(REGRAFT_ONE_WAY)
// A second instance of every test would cost clang-tidy and the sanitizers minutes. The first sees no new
// line in it, and the second still see the view in the random pipelines.
using second_adapter = reference::adapter;
#else
using second_adapter = bare_adapter;
#endif

template <class Edit>
std::vector<module_transform> both_ways(const Edit& edit) {
  return {[edit](reference::module& program) {
            reference::adapter ir{program};
            edit(ir, program);
          },
          [edit](reference::module& program) {
            second_adapter ir{program};
            edit(ir, program);
          }};
}

/// Checks that `edit` turns `before` into `after` both ways, and that the program still behaves as it did.
template <class Edit>
void check_edit(std::string_view before, std::string_view after, const Edit& edit, tolerance allowed = {}) {
  const std::string result = check_behaviour(before, both_ways(edit), allowed);
  if (!result.empty()) CHECK("\n" + result == "\n" + normalized(after));
}

/// Checks that `edit` leaves the program as it is, both ways: for analyses and refusals.
template <class Edit>
void check_untouched(std::string_view text, const Edit& edit) {
  check_edit(text, text, edit);
}

/// `check_campaign` both ways. Gives the share of programs that changed.
template <class Edit>
[[nodiscard]] double check_generated(const campaign& plan, const Edit& edit) {
  return check_campaign(plan, both_ways(edit));
}

}  // namespace regraft::test
