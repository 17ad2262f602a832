// The members of the shared analyses that only `sink` and `hoist` may call. They are private, since they are
// right only in the order in which those two walk a nest. Each is described where it is defined.
#pragma once

#include <optional>

#include <regraft/analysis/dependences.hpp>
#include <regraft/analysis/positions.hpp>

namespace regraft::detail {

template <navigable_ir Ir>
struct motion_queries {
  using node = typename block_tree<Ir>::node;

  static node add_region(position_analysis<Ir>& positions, region_t<Ir> region, const region_facts& facts,
                         std::optional<op_t<Ir>> parent, node home) {
    return positions.add_region(region, facts, parent, home);
  }

  static node deepest_as_rare(const block_tree<Ir>& tree, node v, node home) {
    return tree.deepest_as_rare(v, home);
  }

  static refusal_kind obstacle(const block_tree<Ir>& tree, node v, node home) {
    return tree.obstacle(v, home);
  }

  static auto first_clobber(dependence_analysis<Ir>& dependences, op_t<Ir> reader, node target) {
    return dependences.first_clobber(reader, target);
  }
};

}  // namespace regraft::detail
