// What each adapter without a host does and does not model. Compiling is the test.
#include <cstdint>
#include <optional>

// It comes first because it hides, from Boost's later headers, the `get` for plain pointers.
#include <boost/graph/strong_components.hpp>

#include <regraft/regraft.hpp>

#include "archetypes.hpp"
#include "support/both_ways.hpp"
#include "tutorial/adapter.hpp"

namespace {

enum model : std::uint16_t {
  reads = 1U << 0U,
  navigates = 1U << 1U,
  moves = 1U << 2U,
  rewrites = 1U << 3U,
  outlines = 1U << 4U,
  wraps = 1U << 5U,
  isolates = 1U << 6U,
  edits_lists = 1U << 7U,
  flows = 1U << 8U,
  calls = 1U << 9U,
  edits_signatures = 1U << 10U,
  merges = 1U << 11U,
  edits_attributes = 1U << 12U,
  everything = (1U << 13U) - 1,
};

template <class Ir>
constexpr int concepts_of =
    (regraft::readable_ir<Ir> * reads) | (regraft::navigable_ir<Ir> * navigates) |
    (regraft::movable_ir<Ir> * moves) | (regraft::rewritable_ir<Ir> * rewrites) |
    (regraft::outlinable_ir<Ir> * outlines) | (regraft::wrappable_ir<Ir> * wraps) |
    (regraft::isolatable_ir<Ir> * isolates) | (regraft::list_editable_ir<Ir> * edits_lists) |
    (regraft::flow_ir<Ir> * flows) | (regraft::call_ir<Ir> * calls) |
    (regraft::signature_ir<Ir> * edits_signatures) | (regraft::mergeable_ir<Ir> * merges) |
    (regraft::attribute_ir<Ir> * edits_attributes);

/// Exactly these concepts. Its `indexed` view adds navigation, and flow, for which silence is an answer.
template <class Ir>
constexpr bool models(int expected) {
  return concepts_of<Ir> == expected &&
         (concepts_of<regraft::indexed<Ir>> | flows) == (expected | navigates | flows);
}

constexpr int editable = reads | moves | rewrites;

static_assert(models<regraft::reference::adapter>(everything));
static_assert(models<regraft::test::bare_adapter>(everything & ~navigates));

static_assert(concepts_of<toy::program> == 0);
static_assert(models<toy::reader>(reads));
static_assert(models<toy::mover>(reads | moves));
static_assert(models<toy::rewriter>(editable));
static_assert(models<toy::adapter>(editable | outlines));

using namespace archetype;

static_assert(models<readable>(reads));
static_assert(models<navigable>(reads | navigates));
static_assert(models<movable<readable>>(reads | moves));
static_assert(models<movable<navigable>>(reads | navigates | moves));
static_assert(models<rewritable<readable>>(editable));
static_assert(models<outlinable<readable>>(editable | outlines));
static_assert(models<wrappable<readable>>(editable | wraps));
static_assert(models<isolatable<readable>>(editable | isolates));
static_assert(models<list_editable<readable>>(editable | edits_lists));
static_assert(models<with_flow<readable>>(reads | flows));
static_assert(models<with_calls<readable>>(reads | calls));
static_assert(models<with_signatures<list_editable<readable>>>(editable | edits_lists | calls |
                                                               edits_signatures));
static_assert(models<with_merging<readable>>(reads | calls | merges));
static_assert(models<with_attributes<readable>>(reads | edits_attributes));

struct knows_only_parents : readable {
  block parent_block(op);
  region parent_region(block);
  std::optional<op> parent_op(region);
};
static_assert(models<knows_only_parents>(reads));

struct gives_no_optional : navigable {
  op defining_op(value);  // NOLINT(bugprone-derived-method-shadowing-base-method)
};
static_assert(concepts_of<gives_no_optional> == 0);

struct has_terminators_but_no_returns : with_calls<readable> {
  bool is_terminator(op);
};
static_assert(models<has_terminators_but_no_returns>(reads));

}  // namespace
