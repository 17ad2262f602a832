// Gives a trial its sample, an adapter, and ways to run a transform under the meter.
#pragma once

#include <vector>

#include <regraft/reference/adapter.hpp>

#include "trials.hpp"

namespace regraft::scaling {

/// Making the adapter takes a walk, which is not the transform's.
struct bench {
  sample& input;
  const meter& measure;
  reference::adapter ir{input.program};
  reference::region* top = input.program.root->regions.front();

  template <class Transform>
  auto run(Transform transform) {
    decltype(transform()) report;
    measure([&] { report = transform(); });
    return report;
  }

  /// For a transform of one unit: the reports of a call for each.
  template <class Unit, class Transform>
  auto run_on_each(const std::vector<Unit>& units, Transform transform) {
    std::vector<decltype(transform(units.front()))> reports;
    reports.reserve(units.size());
    measure([&] {
      for (const Unit& unit : units) reports.push_back(transform(unit));
    });
    return reports;
  }

  std::vector<reference::op*> all_ops() const { return reference::ops_under(*input.program.root); }

  std::vector<reference::block*> home_blocks() const {
    std::vector<reference::block*> found;
    for (const reference::region* home : input.homes)
      found.insert(found.end(), home->blocks.begin(), home->blocks.end());
    return found;
  }
};

}  // namespace regraft::scaling
