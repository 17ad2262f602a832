// Checks the laws on sizes, and on claims of purity. Nothing here edits.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <regraft/ir/sizes.hpp>
#include <regraft/testing/detail/snapshot.hpp>

namespace regraft::testing::detail {

/// Asks for all values under one binding before the next, as the passes do.
template <readable_ir Ir>
void check_sizes(verdict<Ir>& judge, Ir& ir, const snapshot<Ir>& all) {
  const auto values = all.values.keys().keys();
  std::vector<std::optional<std::uint64_t>> known;
  for (const auto v : values) known.push_back(ir_traits<Ir>::size_in_bytes(ir, v, {}));
  for (const std::uint64_t extent : {2U, 3U}) {
    dimension_values bound;
    bound.bind({}, extent);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (!known[i]) continue;
      judge.expect(ir_traits<Ir>::size_in_bytes(ir, values[i], bound) == known[i], law::sizes_are_known,
                   "size_in_bytes", all.values.find(values[i])->producer,
                   "a size that it gave with no dimension bound changes when they are");
    }
  }
}

/// Ends any claim that was in force.
template <readable_ir Ir>
void check_claims(verdict<Ir>& judge, Ir& ir, const snapshot<Ir>& all) {
  using traits = ir_traits<Ir>;
  const auto ops = all.ops.keys().keys();
  std::vector<op_effects> plain;
  std::vector<bool> described;
  traits::assume_pure(ir, {});
  for (const auto o : ops) {
    plain.push_back(traits::effects(ir, o));
    described.push_back(traits::is_described(ir, o));
  }
  const auto expect = [&](bool holds, std::size_t i, std::string_view seen) {
    judge.expect(holds, law::claims_hold, "assume_pure", ops[i], seen);
  };

  traits::assume_pure(ir, [](std::string_view /*name*/, bool is_described) { return !is_described; });
  for (std::size_t i = 0; i < ops.size(); ++i) {
    const op_effects now = traits::effects(ir, ops[i]);
    if (described[i]) {
      expect(now == plain[i], i, "the effects of an op that was not claimed have changed");
    } else {
      expect(is_skippable(now), i, "a claimed op may still write or exit");
    }
  }
  traits::assume_pure(ir, {});
  for (std::size_t i = 0; i < ops.size(); ++i)
    expect(traits::effects(ir, ops[i]) == plain[i], i, "a claim outlasts the empty one that follows it");
}

}  // namespace regraft::testing::detail
