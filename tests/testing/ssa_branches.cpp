// Edits of control flow on an IR of phis, whose branches pass nothing themselves.
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <doctest/doctest.h>

#include <regraft/transform/edit_blocks.hpp>
#include <regraft/transform/inline.hpp>
#include <regraft/transform/outline_blocks.hpp>

#include "ssa/branches.hpp"
#include "ssa/text.hpp"

namespace regraft::test::ssa_branch_tests {
namespace {

/// Its loop has two ways in, and three ways out that hand on different values. One is a return.
constexpr const char* search = R"(
function main(n, x) -> 1
  branch n, loop, other
other:
  jump loop
loop:
  i = phi 0, 1, next, entry, other, again
  square = mul i, i
  over = less x, square
  branch over, found, step
step:
  next = add i, 1
  late = less 5, next
  branch late, give_up, again
give_up:
  ret next
again:
  print next
  more = less next, n
  branch more, loop, done
found:
  print square
  jump done
done:
  r = phi i, next, found, again
  ret r
)";

struct searching {
  ssa::program code;
  ssa::branching_adapter ir{{{{{{{code}}}}}}};
  std::vector<std::uint32_t> expected;

  searching() {
    ssa::parse(code, search);
    expected = behaviour();
  }

  std::vector<std::uint32_t> behaviour() {
    // Read again, so that the names and the phis' labels count too.
    ssa::program reread;
    ssa::parse(reread, ssa::print(code));
    std::vector<std::uint32_t> seen;
    for (const std::uint32_t n : {0U, 2U, 4U, 9U}) {
      for (const std::uint32_t x : {0U, 3U, 99U}) {
        ssa::interpreter machine;
        seen.push_back(machine.run(reread.functions.front(), {n, x}).at(0));
        seen.insert(seen.end(), machine.printed.begin(), machine.printed.end());
      }
    }
    return seen;
  }
};

TEST_CASE_FIXTURE(searching, "a preheader takes over the inputs of the header's phis") {
  const ssa::block* made = make_preheaders(ir).blocks.at(0);
  CHECK(made->phis.at(0)->inputs.size() == 2);
  CHECK(made->code.back().labels.at(0)->phis.at(0)->inputs.size() == 2);
  CHECK(behaviour() == expected);
}

TEST_CASE_FIXTURE(searching, "a loop of phis with three exits becomes a function that says which it took") {
  const auto report = outline_loops(ir);
  CHECK(report.functions.at(0).call->parent->code.back().labels.size() == 3);
  CHECK(behaviour() == expected);
}

TEST_CASE("random sets of blocks with phis are outlined, and those with one result inlined again") {
  std::size_t made = 0;
  std::size_t inlined = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    searching given;
    made += outline_random_blocks(given.ir, whole_program, seed).functions.size();
    CHECK(given.behaviour() == given.expected);
    inlined += inline_calls(given.ir).inlined;
    CHECK(given.behaviour() == given.expected);
  }
  CHECK(made > 60);
  CHECK(inlined > 20);
}

}  // namespace
}  // namespace regraft::test::ssa_branch_tests
