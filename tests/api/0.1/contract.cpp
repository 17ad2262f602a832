// The concepts, the values that an adapter exchanges, its optional members, and the `indexed` view.
#include <array>
#include <concepts>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include "minimal_adapter.hpp"

namespace api_0_1::contract_tests {

using namespace regraft;

static_assert(REGRAFT_VERSION_MAJOR + REGRAFT_VERSION_MINOR + REGRAFT_VERSION_PATCH > 0);
static_assert(handle<op_t<adapter>> && handle<value_t<adapter>> && range_of<ids, block_t<adapter>>);
static_assert(std::same_as<region_t<adapter>, block_t<adapter>>);
static_assert(value_adapter<adapter> && op_adapter<adapter> && region_adapter<adapter> &&
              readable_ir<adapter>);
static_assert(movable_ir<adapter> && rewritable_ir<adapter> && outlinable_ir<adapter> &&
              wrappable_ir<adapter>);
static_assert(isolatable_ir<adapter> && flow_ir<adapter> && call_ir<adapter> && list_editable_ir<adapter>);
static_assert(signature_ir<adapter> && mergeable_ir<adapter> && attribute_ir<adapter>);

/// The required members of a navigable IR with several blocks to a region and a hash of its own.
struct navigable {
  enum class op {};
  enum class value {};
  enum class block {};
  enum class region {};
  struct hash {
    std::size_t operator()(auto) const;
  };
  std::vector<region> roots();
  std::vector<block> blocks(region);
  std::vector<block> successors(block);
  std::vector<op> ops(block);
  std::vector<value> arguments(block);
  std::vector<value> operands(op);
  std::vector<value> results(op);
  std::vector<region> regions(op);
  std::optional<op> defining_op(value);
  block defining_block(value);
  std::vector<use<op, block>> uses(value);
  block parent_block(op);
  region parent_region(block);
  std::optional<op> parent_op(region);
  std::optional<op> first_op(block);
  std::optional<op> last_op(block);
  std::optional<op> next_op(op);
  std::optional<op> previous_op(op);
  bool can_place(op, block);
  void move(op, position<op, block>);
  void move_ops(op, op, position<op, block>);
  void move_block(block, region);
  void branch_links(block, std::vector<value_link<op, block, value>>&);
};
static_assert(navigable_ir<navigable> && movable_ir<navigable> && flow_ir<navigable>);

namespace {

TEST_CASE("0.1: the values that an adapter exchanges") {
  const ids values{7};
  const position_t<adapter> where{.block = 1, .before = 2};
  const boundary_t<adapter> edge{
      .anchor = 2, .inputs = values, .outputs = values, .name = "f", .replaces_anchor = true};
  const new_function<int, int, int> function = new_function_t<adapter>{3, edge.anchor, where};
  CHECK((function.body == 3 && function.definition == function.where.before));
  CHECK(new_call_t<adapter>{.ops = {1}, .results = values}.results == values);
  CHECK(link_t<adapter>{.from = use_t<adapter>{.op = 1, .block = 0, .index = 2}, .to = 3}.from ==
        use_t<adapter>::operand(1, 2));
  CHECK(call_site_t<adapter>{.callee = 1} != call_site_t<adapter>{});
  const std::array list{slot_t<adapter>::kept(1), slot_t<adapter>::added(7)};
  CHECK(slots_t<adapter>{list}.front().old == 1);
  CHECK(crossing::in != crossing::out);
}

TEST_CASE("0.1: effects and region facts") {
  op_effects effects{.reads = resource_set{1},
                     .writes = 0,
                     .may_trap = true,
                     .may_exit = false,
                     .allocates = false,
                     .convergent = false,
                     .includes_regions = true};
  CHECK((is_skippable(effects) && !is_effect_free(effects) && !is_speculatable(effects)));
  CHECK(interfere(effects, {.writes = all_resources}));
  CHECK((effects |= unknown_effects) == unknown_effects);
  const region_facts facts{.runs = frequency::at_least_once,
                           .ordered = true,
                           .takes_ops = true,
                           .isolated = false,
                           .is_function = false,
                           .runs_first = true};
  CHECK((is_loop(facts.runs) && !runs_at_most_once(frequency::undescribed)));
}

TEST_CASE_FIXTURE(fixture, "0.1: each refusal has a reason of its own") {
  using enum refusal_kind;
  const std::array kinds{pinned,           region_takes_no_ops, cannot_place,
                         cannot_clone,     closed_region,       enters_loop,
                         no_preheader,     different_blocks,    cycle,
                         value_dependence, effect_dependence,   tied_by_effects,
                         not_sure_to_run,  cannot_outline,      frame_bound,
                         cannot_call,      cannot_pass_in,      cannot_pass_out,
                         attribute_clash,  signature_mismatch,  unsupported_region,
                         cannot_isolate,   index_out_of_range,  wrong_length,
                         repeated_index,   still_in_use,        not_visible,
                         not_a_loop,       not_carried,         unknown_callers,
                         cannot_edit,      path_between,        different_keys,
                         too_few_ops,      too_many_ops,        too_many_inputs,
                         too_many_outputs, too_heavy,           constraint_blocked,
                         copied_instead,   listed_twice,        stale_plan,
                         declined,         too_many_copies};
  std::set<std::string_view> reasons;
  for (const refusal_kind kind : kinds) reasons.insert(reason(kind));
  CHECK(reasons.size() == kinds.size());
  const refusal<int> refused = refusal_t<adapter>{.kind = pinned, .op = square, .witness = dead, .index = 1};
  CHECK(describe(ir, refused).starts_with("'mul'"));
}

/// Gives each optional member an answer that its fallback does not.
struct talkative : adapter {
  int notices = 0;
  static bool is_ambient(value v) { return v < 0; }
  static bool same_type(value, value) { return false; }
  static bool has_rank(value) { return true; }
  static bool has_static_shape(value) { return true; }
  static bool conflicts(op, op) { return false; }
  static bool is_terminator(op) { return true; }
  static bool is_prologue(op) { return true; }
  static bool is_yield(op) { return true; }
  static bool is_return(op) { return false; }
  static bool same_call(op, op) { return true; }
  static bool same_argument(value, value) { return true; }
  static std::size_t operation_hash(op) { return 7; }
  static std::optional<std::string> result_attribute_text(block, std::size_t, std::string_view) {
    return "text";
  }
  static std::optional<block> function_named(op, std::string_view) { return 7; }
  static std::optional<std::size_t> companion(block, std::size_t) { return 7; }
  static ids successors(block) { return {7}; }
  static void references(op, ids& functions) { functions.push_back(7); }
  static void branch_links(block, std::vector<value_link<op, block, value>>& links) { links.emplace_back(); }
  static bool can_erase(op) { return false; }
  static bool can_clone(op) { return false; }
  static bool is_frame_bound(op) { return true; }
  static bool accepts_passed(op, std::size_t, crossing) { return false; }
  static bool can_call_from(block) { return false; }
  static bool can_become_call(op) { return false; }
  void speculate(op) { ++notices; }
  void flush() { ++notices; }
};

template <class Ir>
void hears_every_answer(Ir& ir, const sample& code) {
  using traits = ir_traits<Ir>;
  const typename traits::op o = code.two;
  const typename traits::value v = code.x;
  const typename traits::block b = code.main;
  const typename traits::region r = code.main;
  CHECK((traits::is_ambient(ir, -1) && traits::has_rank(ir, v) && traits::has_static_shape(ir, v)));
  CHECK((traits::is_constant(ir, o) && traits::is_terminator(ir, o) && traits::is_prologue(ir, o)));
  CHECK((traits::is_yield(ir, o) && !traits::is_return(ir, o) && traits::is_frame_bound(ir, o)));
  CHECK((traits::same_call(ir, o, code.call) && traits::same_operation(ir, code.square, code.invariant)));
  CHECK((traits::same_argument(ir, v, v) && !traits::same_type(ir, v, v) && !traits::conflicts(ir, o, o)));
  CHECK_FALSE((traits::can_erase(ir, o) || traits::can_clone(ir, o) || traits::can_become_call(ir, o)));
  CHECK_FALSE((traits::accepts_passed(ir, o, 0, crossing::in) || traits::can_call_from(ir, b)));
  CHECK((traits::effects(ir, o) == op_effects{} && traits::region_info(ir, r).is_function));
  CHECK((traits::op_name(ir, o) == "const" && traits::attribute_text(ir, o, "a") == "text"));
  CHECK((traits::result_attribute_text(ir, r, 0, "a") == "text" && traits::function_named(ir, o, "a") == 7));
  CHECK((traits::operation_hash(ir, o) == 7 && traits::companion(ir, b, 0) == 7));
  CHECK((*traits::successors(ir, b).begin() == 7 && *traits::blocks(ir, r).begin() == b));
  CHECK(*traits::outputs(ir, b).begin() == code.result(code.last_call));
  ids functions;
  std::vector<link_t<Ir>> links;
  traits::references(ir, o, functions);
  traits::region_links(ir, code.scope, links);
  traits::branch_links(ir, b, links);
  traits::speculate(ir, o);
  CHECK(functions.size() + links.size() == 3);
}

TEST_CASE_FIXTURE(fixture, "0.1: every optional member is heard, directly and through a view") {
  nodes[two].attributes = {{"a", "text"}};
  talkative talker{ir};
  hears_every_answer(talker, *this);
  indexed view{talker};
  hears_every_answer(view, *this);
  view.flush();
  CHECK(view.base().notices == 3);
}

TEST_CASE_FIXTURE(fixture, "0.1: a kept view navigates, and serves several transforms") {
  indexed<adapter> view{ir};
  static_assert(navigable_ir<decltype(view)> && signature_ir<decltype(view)> && mergeable_ir<decltype(view)>);
  CHECK(view.parent_op(view.parent_region(view.parent_block(invariant))) == loop);
  CHECK((view.defining_op(result(two)) == view.first_op(main) && view.defining_block(x) == main));
  CHECK((view.next_op(two) == square && view.previous_op(*view.last_op(main)) == last_call));
  CHECK((*view.uses(result(call)).begin()).op == last_call);
  view.move(dead, {main, square});
  CHECK(hoist(view, main).moved.size() == 1);
  CHECK(bodies[main].nodes[1] == dead);
  CHECK(is_faithful());
}

}  // namespace
}  // namespace api_0_1::contract_tests
