// The whole library, without any adapter.
#pragma once

#include <regraft/analysis/dependences.hpp>
#include <regraft/analysis/nest_effects.hpp>
#include <regraft/ir/editable.hpp>
#include <regraft/ir/indexed.hpp>
#include <regraft/ir/refusal.hpp>
#include <regraft/ir/walk.hpp>
