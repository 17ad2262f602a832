// The rules that LLVM IR and MLIR's llvm dialect share, stated on names so that both adapters can ask them.
// Each is a list of what is known to be safe; what no list names gets the cautious answer.
#pragma once

#include <regraft/adapters/detail/llvm_rules/attributes.hpp>
#include <regraft/adapters/detail/llvm_rules/intrinsics.hpp>
#include <regraft/adapters/detail/llvm_rules/targets.hpp>
