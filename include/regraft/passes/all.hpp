// Every pass that a host's IR can support.
#pragma once

#include <regraft/passes/detail/constraints.hpp>
#include <regraft/passes/detail/cse.hpp>
#include <regraft/passes/detail/defer_asserts.hpp>
#include <regraft/passes/detail/inline.hpp>
#include <regraft/passes/detail/memory/plan_buffers.hpp>
#include <regraft/passes/detail/memory/rematerialize.hpp>
#include <regraft/passes/detail/motion.hpp>
#include <regraft/passes/detail/outline.hpp>
#include <regraft/passes/detail/partition.hpp>
#include <regraft/passes/detail/prune.hpp>
#include <regraft/passes/detail/repeats.hpp>
#include <regraft/passes/pass.hpp>

namespace regraft::passes {

/// Leaves out the passes whose concepts the IR does not model.
template <host Host>
pass_list<Host> all_passes() {
  pass_list<Host> list;
  detail::add_outline_passes(list);
  detail::add_defer_passes(list);
  detail::add_partition_passes(list);
  detail::add_motion_passes(list);
  detail::add_constraint_passes(list);
  detail::add_prune_passes(list);
  detail::add_cse_pass(list);
  detail::add_repeats_pass(list);
  detail::add_inline_pass(list);
  detail::add_rematerialize_pass(list);
  detail::add_plan_buffers_pass(list);
  return list;
}

}  // namespace regraft::passes
