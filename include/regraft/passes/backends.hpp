// What back ends can run, and at what cost: the contents of the file of the option `backends`.
//
// docs/backends.md has the format.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include <regraft/ir/attribute_contents.hpp>

namespace regraft::passes {

/// Takes each op that it names and that meets all its conditions. What the IR does not know meets none.
struct backend_rule {
  /// The items of a `name_list`.
  std::vector<std::string> ops{};
  /// The element types that the op's results may have, as the IR spells them. Any, if empty.
  std::vector<std::string> types{};
  /// The operands that must be constants or weights, where the op has them.
  std::vector<std::size_t> constant_inputs{};
  /// The values that each of these attributes may have.
  std::map<std::string, std::vector<attribute_contents>, std::less<>> attributes{};
  /// Every dimension of the operands and results must be known.
  bool static_shapes = false;
  /// Of running one op.
  double cost = 0;
};

/// Costs are in any one unit, are not negative, and count to a thousandth.
struct backend {
  /// Not empty, not `host`, and no other back end's.
  std::string name{};
  /// The first that takes an op gives its cost.
  std::vector<backend_rule> rules{};
  /// Of running one group.
  double launch_cost = 0;
  /// Of moving one byte to or from it.
  double byte_cost = 0;
};

struct backend_set {
  /// The preferred one first.
  std::vector<backend> backends{};
  /// Of running an op on the host. Without it, no cost counts: each op goes to the first back end that takes
  /// it.
  std::optional<double> host_cost{};
  /// They give other costs to the host's ops that they take.
  std::vector<backend_rule> host_rules{};
};

}  // namespace regraft::passes
