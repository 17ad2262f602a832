// A user's call of a transform. It compiles until missing_member.sh takes a member out of the adapter.
#include <regraft/transform/outline.hpp>

#include "archetypes.hpp"

using base = archetype::readable;

void transform(archetype::outlinable<base>& adapter, archetype::op target) {
  regraft::outline_op(adapter, target);
}
