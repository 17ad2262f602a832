// Asking whether an adapter supplies an optional member.
#include <doctest/doctest.h>

#include <regraft/ir/indexed.hpp>
#include <regraft/transform/isolate.hpp>

#include "tutorial/adapter.hpp"

namespace api_0_2::supplies_tests {
namespace {

namespace supplies = regraft::supplies;

struct cautious_adapter : toy::reader {
  static bool can_replace(value /*old*/, value /*now*/) { return false; }
};
static_assert(regraft::supplies::can_replace<cautious_adapter>);

struct older_adapter : toy::reader {
  static int can_replace(value /*old*/, value /*now*/) { return 0; }
  static bool conflicts(op /*a*/, op /*b*/) { return false; }
};

template <class Ir>
constexpr bool supplies_a_later_member =
    supplies::storage_of<Ir> || supplies::storage_accesses<Ir> || supplies::order_edges<Ir> ||
    supplies::printed_attribute<Ir> || supplies::result_parts<Ir> || supplies::commutative_operands<Ir> ||
    supplies::same_when_merged<Ir> || supplies::can_merge<Ir> || supplies::merge<Ir> ||
    supplies::can_replace<Ir> || supplies::can_yield<Ir> || supplies::call_limits_in<Ir> ||
    supplies::regions_to_compare<Ir> || supplies::can_materialize<Ir> || supplies::materialize<Ir> ||
    supplies::may_read_from<Ir> || supplies::can_pass_twice<Ir> || supplies::settings_hash<Ir> ||
    supplies::header_hash<Ir> || supplies::argument_hash<Ir> || supplies::exact_hash<Ir> ||
    supplies::effects_but_traps<Ir> || supplies::prefetch_ops<Ir> || supplies::knows_place_of<Ir> ||
    supplies::redirect_edges<Ir>;

static_assert(!supplies_a_later_member<regraft::indexed<older_adapter>>);
static_assert(supplies::conflicts<older_adapter> && supplies::conflicts<regraft::indexed<older_adapter>>);
static_assert(!supplies::conflicts<toy::reader> && !supplies::conflicts<regraft::indexed<toy::reader>>);

static_assert(regraft::names_handles<toy::reader> && !regraft::names_handles<toy::program>);
static_assert(regraft::op_predicate<regraft::clone_nothing, toy::reader>);
static_assert(regraft::hash_for<regraft::hash_t<toy::reader, int>, int>);

template <class Adapter>
bool may_replace_through_a_view() {
  toy::program code;
  Adapter ir{{code}};
  regraft::indexed<Adapter> view{ir};
  return regraft::ir_traits<decltype(view)>::can_replace(view, 0, 1);
}

TEST_CASE("0.2: a later member is called if its signature is right, and otherwise ignored") {
  CHECK_FALSE(may_replace_through_a_view<cautious_adapter>());
  CHECK(may_replace_through_a_view<older_adapter>());
}

TEST_CASE("0.2: without the members for speed, nothing is hashed and the effects are the plain ones") {
  using traits = regraft::ir_traits<toy::reader>;
  toy::program code = toy::sample();
  toy::reader ir{code};
  const int body = code.functions.front();
  const int op = *ir.ops(body).begin();
  traits::prefetch_ops(ir, body);
  CHECK_FALSE(traits::knows_place_of(ir, op));
  CHECK(traits::header_hash(ir, body) + traits::argument_hash(ir, 0) + traits::exact_hash(ir, op) == 0);
  CHECK(traits::effects_but_traps(ir, op) == traits::effects(ir, op));
}

}  // namespace
}  // namespace api_0_2::supplies_tests
