// The conformance kit passes sound adapters, and names the law, the member and the op for broken ones.
#include <cstddef>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <doctest/doctest.h>

#include <regraft/testing/conformance.hpp>

#include "support/both_ways.hpp"

namespace conformance_tests {
namespace {

namespace reference = regraft::reference;
using namespace regraft::test;
using regraft::to_vector;
using regraft::testing::check_adapter;
using regraft::testing::law;

constexpr std::string_view sample = R"(
  "func.func"() <{function_type = (i32, i1) -> i32, sym_name = "main"}> ({
  ^entry(%x: i32, %c: i1):
    %one = "arith.constant"() <{value = 1 : i32}> : () -> i32
    %sum = "arith.addi"(%x, %one) : (i32, i32) -> i32
    %r = "scf.if"(%c) ({
      %product = "arith.muli"(%sum, %x) : (i32, i32) -> i32
      "scf.yield"(%product) : (i32) -> ()
    }, {
      "scf.yield"(%x) : (i32) -> ()
    }) : (i1) -> i32
    "tf_device.cluster"() ({
      "tf_device.return"() : () -> ()
    }) : () -> ()
    "cf.br"(%r, %x)[^exit] : (i32, i32) -> ()
  ^exit(%y: i32, %unused: i32):
    "func.return"(%y) : (i32) -> ()
  }) : () -> ())";

constexpr regraft::testing::conformance_options with_wrappers{.wrapper_kind = "tf_device.cluster"};

// NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): an adapter's members are found by name.
/// Gets the member of the given name wrong, in a way that an adapter's author might.
class broken_adapter : public reference::adapter {
  using use = regraft::use<op, block>;
  using boundary = regraft::boundary<op, value>;
  using slots = std::span<const regraft::slot<value>>;

 public:
  broken_adapter(reference::module& program, std::string_view fault)
      : adapter(program), program_(&program), fault_(fault) {}

  std::vector<region> regions(op o) {
    auto all = to_vector<region>(adapter::regions(o));
    if (fault_ == "regions" && o->name == "scf.if") all.back() = all.front();
    return all;
  }

  std::vector<value> results(op o) {
    return fault_ == "results" && o->name == "arith.muli" ? std::vector{o->operands[0]} : o->results;
  }

  std::vector<value> operands(op o) {
    if (fault_ != "operands" || o->name != "cf.br") return o->operands;
    return op_named(*program_, "arith.muli")->results;
  }

  std::vector<value> arguments(block b) {
    if (fault_ == "arguments" && b != b->parent->blocks.front()) {
      return {program_->add_argument(program_->create_block(), "i32")};
    }
    return b->arguments;
  }

  std::vector<block> successors(block b) {
    auto all = to_vector<block>(adapter::successors(b));
    if (fault_ == "successors" && !all.empty()) all[0] = b->parent->blocks.front();
    return all;
  }

  regraft::region_facts region_info(region r) {
    regraft::region_facts facts = adapter::region_info(r);
    facts.isolated = facts.isolated || fault_ == "region_info";
    return facts;
  }

  bool is_terminator(op o) {
    return adapter::is_terminator(o) || (fault_ == "is_terminator" && o->name == "scf.if");
  }
  bool is_constant(op o) {
    return adapter::is_constant(o) || (fault_ == "is_constant" && o->name == "arith.addi");
  }

  regraft::op_effects effects(op o) {
    return fault_ == "effects" && o->name == "arith.addi" ? regraft::op_effects{.reads = ++calls_}
                                                          : adapter::effects(o);
  }

  std::optional<op> parent_op(region r) {
    return fault_ == "parent_op" && r->parent->name == "scf.if" ? std::nullopt : adapter::parent_op(r);
  }

  block defining_block(value v) {
    return fault_ == "defining_block" && v->owner != nullptr ? v->owner->parent->blocks.front()
                                                             : adapter::defining_block(v);
  }

  std::vector<use> uses(value v) {
    auto all = to_vector<use>(adapter::uses(v));
    if (fault_ == "uses")
      std::erase_if(all, [&](const use& site) { return (*site.op)->parent != defining_block(v); });
    return all;
  }

  std::optional<op> previous_op(op o) {
    return fault_ == "previous_op" && o->name == "arith.addi" ? std::nullopt : adapter::previous_op(o);
  }

  void move(op o, regraft::position<op, block> where) {
    if (fault_ == "move" && where.before) where.before = adapter::next_op(*where.before);
    adapter::move(o, where);
  }

  void move_ops(op first, op last, regraft::position<op, block> where) {
    while (first != last) move(std::exchange(first, *next_op(first)), where);
    if (fault_ != "move_ops") move(last, where);
  }

  void set_operand(op o, std::size_t index, value v) {
    adapter::set_operand(o, fault_ == "set_operand" ? 0 : index, v);
  }

  op clone(op o) {
    const op copy = adapter::clone(o);
    if (o->name != "scf.if") return copy;
    if (fault_ == "clone") {
      adapter::set_operand(copy->regions[0]->blocks[0]->last, 0, o->regions[0]->blocks[0]->first->results[0]);
    }
    if (fault_ == "shallow clone") copy->regions = o->regions;
    return copy;
  }

  void erase(op o) {
    if (fault_ == "leaky erase") return reference::module::detach(o);
    if (fault_ != "erase") adapter::erase(o);
  }

  regraft::new_function<op, block, region> create_function(boundary edge) {
    if (fault_ == "create_function") edge.inputs = edge.inputs.subspan(1);
    return adapter::create_function(edge);
  }

  std::vector<op> set_returns(block b, std::span<const value> values) {
    return fault_ == "set_returns" ? std::vector<op>{} : adapter::set_returns(b, values);
  }

  regraft::new_call<op, value> create_call(region function, const boundary& edge) {
    auto call = adapter::create_call(function, edge);
    if (fault_ == "create_call") call.results = {edge.outputs.begin(), edge.outputs.end()};
    return call;
  }

  op create_wrapper(boundary edge) {
    if (fault_ == "create_wrapper") edge.outputs = {};
    return adapter::create_wrapper(edge);
  }

  void add_inputs(op o, std::span<const value> values) {
    if (fault_ == "add_inputs") return reference::module::add_operand(o, values[0]);
    adapter::add_inputs(o, values);
  }

  void region_links(op o, std::vector<regraft::value_link<op, block, value>>& links) {
    adapter::region_links(o, links);
    if (fault_ == "region_links" && o->name == "scf.if") links.back().to = o->operands[0];
    if (fault_ == "link from inside" && o->name == "scf.if")
      links.back().from.op = o->regions[0]->blocks[0]->first;
  }

  void branch_links(block b, std::vector<regraft::value_link<op, block, value>>& links) {
    adapter::branch_links(b, links);
    if (fault_ == "branch_links") ++links.back().from.index;
    if (fault_ == "link to itself") links.back().to = b->arguments[0];
  }

  std::optional<regraft::call_site<region>> call_of(op o) {
    auto site = adapter::call_of(o);
    if (site && fault_ == "call_of") ++site->first_argument;
    return site;
  }

  bool same_operation(op a, op b) { return fault_ == "same_operation" || adapter::same_operation(a, b); }
  std::size_t operation_hash(op o) {
    return fault_ == "operation_hash" ? ++calls_ : adapter::operation_hash(o);
  }
  bool same_header(region a, region b) {
    return fault_ == "same_header" ? a == b : adapter::same_header(a, b);
  }

  void set_callee(op call, region function) {
    if (fault_ != "set_callee") adapter::set_callee(call, function);
  }

  void erase_functions(std::span<const region> functions) {
    if (fault_ != "erase_functions") adapter::erase_functions(functions);
  }

  op edit_operands(op o, slots wanted) {
    return adapter::edit_operands(o, in_old_order("edit_operands", wanted));
  }
  op edit_results(op o, slots wanted) {
    return fault_ == "edit_results" ? o : adapter::edit_results(o, wanted);
  }

  void edit_arguments(block b, slots wanted) {
    if (fault_ != "edit_arguments") adapter::edit_arguments(b, wanted);
  }

  region edit_signature(region function, slots parameters, slots results) {
    return adapter::edit_signature(function, in_old_order("edit_signature", parameters), results);
  }

 private:
  /// Erases and adds, but does not permute, if that member is at fault.
  std::vector<regraft::slot<value>> in_old_order(std::string_view member, slots wanted) const {
    std::vector<regraft::slot<value>> list{wanted.begin(), wanted.end()};
    if (fault_ == member && list.size() > 2) std::swap(list[0], list[1]);
    return list;
  }

  reference::module* program_;
  std::string_view fault_;
  regraft::resource_set calls_ = 0;
};
// NOLINTEND(bugprone-derived-method-shadowing-base-method)

constexpr auto law_count = static_cast<std::size_t>(law::functions_merge) + 1;

TEST_CASE("a sound adapter keeps every law, and its sample still does what it did") {
  reference::module program = parsed(sample);
  broken_adapter ir{program, "nothing"};
  const auto report = check_adapter(ir, with_wrappers);
  CHECK(report.message() == "");
  CHECK((report.has_checked(law::sizes_are_known) && report.has_checked(law::claims_hold)));
  CHECK(report.checked.size() == law_count + 2);
  CHECK(fault_in_transformed(parsed(sample), program) == "");
}

TEST_CASE("with no trials the kit only reads") {
  reference::module program = parsed(sample);
  broken_adapter ir{program, "move"};
  const auto report = check_adapter(ir, {.max_trials = 0});
  CHECK(report.message() == "");
  CHECK(report.has_checked(law::uses_agree));
  CHECK_FALSE(report.has_checked(law::move_moves));
  check_program(program, sample);
}

TEST_CASE("for each law, an adapter that breaks it is told the law, the member and the op") {
  struct row {
    std::string_view fault;
    law broken;
    std::string_view op;
    std::string_view member = fault;
  };
  std::set<law> covered;
  for (const row& expected : std::vector<row>{{"regions", law::one_parent, "scf.if"},
                                              {"results", law::one_definition, "arith.muli"},
                                              {"operands", law::operands_in_scope, "cf.br"},
                                              {"successors", law::successors_in_region, "cf.br"},
                                              {"region_info", law::facts_hold, "scf.if"},
                                              {"is_terminator", law::facts_hold, "scf.if"},
                                              {"is_constant", law::facts_hold, "arith.addi"},
                                              {"arguments", law::stable_handles, "func.func"},
                                              {"effects", law::indexed_agrees, "arith.addi"},
                                              {"parent_op", law::parents_agree, "scf.if"},
                                              {"defining_block", law::definitions_agree, "func.func"},
                                              {"uses", law::uses_agree, "func.func"},
                                              {"previous_op", law::cursor_agrees, "arith.addi"},
                                              {"move", law::move_moves, "arith.constant"},
                                              {"move_ops", law::move_moves, "arith.addi"},
                                              {"set_operand", law::set_use_sets, "arith.addi"},
                                              {"clone", law::clone_is_deep, "scf.if"},
                                              {"shallow clone", law::clone_is_deep, "scf.if", "clone"},
                                              {"erase", law::erase_erases, "scf.if"},
                                              {"leaky erase", law::uses_agree, "func.func", "uses"},
                                              {"create_function", law::function_fits, "arith.addi"},
                                              {"set_returns", law::function_fits, "func.func"},
                                              {"create_call", law::function_fits, "arith.addi"},
                                              {"create_wrapper", law::wrapper_fits, "scf.if"},
                                              {"add_inputs", law::inputs_are_added, "tf_device.cluster"},
                                              {"region_links", law::links_fit, "scf.if"},
                                              {"link from inside", law::links_fit, "scf.if", "region_links"},
                                              {"branch_links", law::links_fit, "cf.br"},
                                              {"link to itself", law::links_fit, "cf.br", "branch_links"},
                                              {"call_of", law::calls_fit, "func.call"},
                                              {"same_operation", law::sameness_holds, "arith.constant"},
                                              {"operation_hash", law::sameness_holds, "scf.yield"},
                                              {"same_header", law::functions_merge, "func.call"},
                                              {"set_callee", law::functions_merge, "func.call"},
                                              {"erase_functions", law::functions_merge, "func.call"},
                                              {"edit_operands", law::lists_follow_slots, "func.call"},
                                              {"edit_results", law::lists_follow_slots, "func.call"},
                                              {"edit_arguments", law::lists_follow_slots, "func.func"},
                                              {"edit_signature", law::lists_follow_slots, "func.call"}}) {
    reference::module program = parsed(sample);
    broken_adapter ir{program, expected.fault};
    const auto report = check_adapter(ir, with_wrappers);
    INFO(expected.fault, ": ", report.message());
    REQUIRE(report.violation);
    REQUIRE(report.violation->op);
    CHECK(report.violation->broken == expected.broken);
    CHECK(report.violation->member == expected.member);
    CHECK((*report.violation->op)->name == expected.op);
    covered.insert(report.violation->broken);
  }
  CHECK(covered.size() == law_count);
}

TEST_CASE("a violation's message also names the edit that led to it") {
  reference::module program = parsed(sample);
  broken_adapter ir{program, "leaky erase"};
  CHECK(
      check_adapter(ir).message() ==
      "`uses` breaks the law that uses agree with operands and outputs: its answer contradicts the contents, "
      "at 'func.func', after `erase`");
}

TEST_CASE("the reference adapter keeps the laws on generated programs, bare and through a view too") {
  const auto conforms = [](auto& ir) {
    CHECK(check_adapter(ir, {4, with_wrappers.wrapper_kind}).message() == "");
  };
  const double changed =
      check_campaign({.programs = 4, .shape = {.statements = 12}}, {[&](reference::module& program) {
                                                                      broken_adapter ir{program, "nothing"};
                                                                      conforms(ir);
                                                                    },
                                                                    [&](reference::module& program) {
                                                                      bare_adapter ir{program};
                                                                      conforms(ir);
                                                                    },
                                                                    [&](reference::module& program) {
                                                                      bare_adapter ir{program};
                                                                      regraft::indexed view{ir};
                                                                      conforms(view);
                                                                    }});
  CHECK(changed == 1);
}

}  // namespace

}  // namespace conformance_tests
