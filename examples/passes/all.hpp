// Every pass that a host's IR can support.
#pragma once

#include "passes/constraints.hpp"
#include "passes/defer_asserts.hpp"
#include "passes/motion.hpp"
#include "passes/outline.hpp"
#include "passes/partition.hpp"
#include "passes/pass.hpp"
#include "passes/prune.hpp"

namespace regraft::passes {

/// Each `add_` function leaves out the passes whose concepts the IR does not model.
template <host Host>
pass_list<Host> all_passes() {
  pass_list<Host> list;
  add_outline_passes(list);
  add_defer_passes(list);
  add_partition_passes(list);
  add_motion_passes(list);
  add_constraint_passes(list);
  add_prune_passes(list);
  return list;
}

}  // namespace regraft::passes
