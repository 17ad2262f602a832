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

/// Accepts each op that it names and that meets all its conditions. A condition fails if the IR does not know
/// the fact that it tests.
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
  /// The cost of running one op.
  double cost = 0;
};

/// One accelerator. Costs may be in any unit, the same for all. They must not be negative, and are kept to
/// three decimal places.
struct backend {
  /// Must be unique, and neither empty nor `host`.
  std::string name{};
  /// The first rule that accepts an op gives its cost.
  std::vector<backend_rule> rules{};
  /// The cost of launching one group.
  double launch_cost = 0;
  /// The cost of moving one byte to or from this back end.
  double byte_cost = 0;
};

struct backend_set {
  /// The preferred one first.
  std::vector<backend> backends{};
  /// The cost of running an op on the host. Without it, all costs are ignored: each op goes to the first back
  /// end that takes it.
  std::optional<double> host_cost{};
  /// These override `host_cost` for the ops that they accept.
  std::vector<backend_rule> host_rules{};
};

}  // namespace regraft::passes
