// The whole library, without any adapter.
#pragma once

#include <regraft/analysis/captures.hpp>
#include <regraft/analysis/control_flow.hpp>
#include <regraft/analysis/dependences.hpp>
#include <regraft/analysis/dominance.hpp>
#include <regraft/analysis/live_values.hpp>
#include <regraft/analysis/loops.hpp>
#include <regraft/analysis/nest_effects.hpp>
#include <regraft/ir/editable.hpp>
#include <regraft/ir/indexed.hpp>
#include <regraft/ir/refusal.hpp>
#include <regraft/ir/walk.hpp>
#include <regraft/transform/defer.hpp>
#include <regraft/transform/defer_asserts.hpp>
#include <regraft/transform/hoist.hpp>
#include <regraft/transform/isolate.hpp>
#include <regraft/transform/move_before.hpp>
#include <regraft/transform/outline.hpp>
#include <regraft/transform/schedule.hpp>
#include <regraft/transform/sink.hpp>
#include <regraft/transform/sink_constants.hpp>
