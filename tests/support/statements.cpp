// The program generator's values and its statements without regions.
#include <algorithm>
#include <array>

#include "support/function_generator.hpp"

namespace regraft::test {

typed_names function_generator::define(op_text op) {
  static constexpr std::array marks{"note = 1", "_device = 2, note = 3", "_device = 4"};
  if (shape_.attributes && op.attributes.empty() && one_in(12)) op.attributes = marks[below(marks.size())];
  for (const auto& operand : op.operands) used_.insert(operand.name);
  typed_names results = out_.write(op);
  for (const auto& result : results) visible_.push_back({result});
  return results;
}

typed_name function_generator::apply(const std::string& name, const typed_names& operands) {
  return define({name, operands, {operands.back().type}}).front();
}

typed_name function_generator::constant(int value, const std::string& type) {
  const std::string literal = std::to_string(value) + " : " + type;
  const auto shared = std::ranges::find(visible_, literal, &visible_value::constant);
  if (shape_.shared_constants && shared != visible_.end()) return *shared;
  typed_name made = out_.write({"arith.constant", {}, {type}, "value = " + literal}).front();
  if (shape_.shared_constants) visible_.push_back({made, literal});
  return made;
}

typed_name function_generator::compare(predicate kind, const typed_name& left, const typed_name& right) {
  const std::string property = "predicate = " + std::to_string(static_cast<int>(kind)) + " : i64";
  return define({"arith.cmpi", {left, right}, {"i1"}, property}).front();
}

typed_name function_generator::as_index(const typed_name& value) {
  return define({"arith.index_cast", {value}, {"index"}}).front();
}

// Recent values make chains, and old ones make captures and loop invariants.
typed_name function_generator::integer() {
  typed_names candidates;
  for (const auto& value : visible_) {
    if (value.type == integer_type && value.constant.empty()) candidates.push_back(value);
  }
  if (candidates.empty() || one_in(6)) return constant(static_cast<int>(below(7)) - 1);
  const std::size_t reach = one_in(2) ? std::min<std::size_t>(3, candidates.size()) : candidates.size();
  return candidates[candidates.size() - 1 - below(reach)];
}

typed_names function_generator::integers(std::size_t count) {
  typed_names values;
  while (values.size() < count) values.push_back(integer());
  return values;
}

typed_name function_generator::condition() {
  const typed_names sides = integers(2);
  return compare(one_in(2) ? predicate::less : predicate::greater, sides[0], sides[1]);
}

typed_name function_generator::cell() {
  typed_names cells;
  for (const auto& value : visible_) {
    if (value.type == cell_type) cells.push_back(value);
  }
  if (!cells.empty() && !one_in(8)) return cells[below(cells.size())];
  typed_name made = define({"memref.alloca", {}, {cell_type}, "operandSegmentSizes = array<i32: 0, 0>"})[0];
  for (const int index : {0, 1}) define({"memref.store", {integer(), made, constant(index, "index")}});
  return made;
}

// Mixes the unused values from `first` on into one, so that a wrong one shows in the program's results.
typed_name function_generator::digest(std::size_t first) {
  typed_names unused;
  for (std::size_t i = first; i < visible_.size(); ++i) {
    const visible_value& value = visible_[i];
    if (value.type != integer_type || !value.constant.empty() || used_.contains(value.name)) continue;
    if (!shape_.dead_values || !one_in(4)) unused.push_back(value);
  }
  typed_name sum = integer();
  for (const auto& value : unused) sum = apply("arith.subi", {value, sum});
  return sum;
}

void function_generator::statement() {
  --budget_;
  const bool nests = depth_ < shape_.depth;
  if (shape_.buffers && shape_.cells && one_in(8)) return buffers();
  const std::size_t kind = below(24);
  if (kind < 2 && shape_.effects) return effect();
  if (kind >= 2 && kind < 6 && shape_.cells) return access();
  if ((kind == 6 || (kind == 19 && shape_.risky)) && shape_.asserts) {
    const typed_names sides{integer(), constant(static_cast<int>(below(5)) + 5)};
    return assertion(compare(predicate::not_equal, sides[0], sides[1]));
  }
  if ((kind == 7 || (kind == 20 && shape_.risky)) && shape_.traps) return trap();
  if ((kind == 8 || kind == 9) && !callees_.empty() && depth_ < 3) return call();
  if ((kind == 10 || kind == 11) && nests && shape_.regions) return conditional();
  if (kind == 12 && nests && shape_.regions) return one_in(3) ? selection() : run_once();
  if ((kind == 13 || kind == 14) && nests && shape_.loops) {
    return counted_loop(one_in(2) ? constant(static_cast<int>(below(4)), "index")
                                  : as_index(apply("arith.andi", {integer(), constant(3)})));
  }
  if (kind == 15 && nests && shape_.whiles) return while_loop();
  if (kind == 16 && nests && shape_.tensorflow) {
    const std::size_t results = below(3);
    define({.name = "tf_device.cluster",
            .results = type_list(results, integer_type),
            .regions = {region("tf_device.return", results)}});
    return;
  }
  if (kind == 17 && nests && shape_.opaque_regions) return opaque_conditional();
  if (kind > 21 && nests && shape_.cells && shape_.regions && shape_.risky) return stale_load();
  if (kind == 21 && nests && shape_.asserts && shape_.regions && shape_.risky) return guarded_assertion();
  if (kind == 18 && shape_.cells && shape_.views) return nests && one_in(2) ? yield_cell() : view();
  arithmetic();
}

void function_generator::arithmetic() {
  static constexpr std::array names{"arith.addi", "arith.subi", "arith.muli",  "arith.xori",
                                    "arith.addi", "arith.ori",  "arith.maxsi", "arith.andi"};
  if (one_in(8)) {
    apply("arith.select", {condition(), integer(), integer()});
  } else {
    const char* name = names[below(names.size())];
    apply(name, integers(2));
  }
}

void function_generator::effect() {
  if (one_in(2)) {
    define({"func.call", {integer()}, {}, "callee = @print"});
  } else {
    define({"test.effect", integers(below(3)), type_list(below(2), integer_type)});
  }
}

void function_generator::access() {
  const auto element = [&] { return constant(static_cast<int>(below(2)), "index"); };
  const std::size_t kind = below(10);
  if (kind == 0 && shape_.aliasing) {
    apply("arith.select", {condition(), cell(), cell()});
  } else if (kind == 1) {
    // A heap cell stays out of `visible_`, so that nothing uses it once it is freed.
    const typed_name heap =
        out_.write({"memref.alloc", {}, {cell_type}, "operandSegmentSizes = array<i32: 0, 0>"}).front();
    const typed_name index = element();
    define({"memref.store", {integer(), heap, index}});
    arithmetic();
    define({"memref.load", {heap, index}, {integer_type}});
    define({"memref.dealloc", {heap}});
  } else if (kind < 6) {
    define({"memref.load", {cell(), element()}, {integer_type}});
  } else {
    define({"memref.store", {integer(), cell(), element()}});
  }
}

void function_generator::view() {
  if (one_in(2)) {
    apply("memref.cast", {cell()});
  } else {
    define({"memref.copy", {cell(), cell()}});
  }
}

void function_generator::assertion(const typed_name& holds) {
  if (!shape_.tensorflow || one_in(3)) {
    define({"cf.assert", {holds}, {}, "msg = \"check " + std::to_string(below(1000)) + '"'});
  } else if (one_in(2)) {
    define({"tf.Assert", {holds}});
  } else {
    const std::string twin = shape_.mentions && one_in(2) ? "_twin" : "";
    define({.name = "tf.If",
            .operands = {condition(), holds},
            .attributes = "else_branch = @idle, then_branch = @guard" + twin});
  }
}

void function_generator::call() {
  const generated_function& callee = callees_[below(callees_.size())];
  typed_names arguments;
  for (const auto& type : callee.parameters) arguments.push_back(type == cell_type ? cell() : integer());
  if (callee.recursive) arguments[0] = apply("arith.andi", {arguments[0], constant(3)});
  const std::string& name = callee.names[(below(2) + variant_) % callee.names.size()];
  define({"func.call", arguments, type_list(callee.results, integer_type), "callee = @" + name});
}

void function_generator::divide(const typed_name& divisor) {
  const char* name = one_in(2) ? "arith.divsi" : "arith.remui";
  apply(name, {integer(), divisor});
}

// A guard is what makes a wrong move visible: the program traps after it, and did not before.
void function_generator::trap() {
  const typed_name risk = apply("arith.andi", {integer(), constant(3)});
  const bool loads = shape_.cells && one_in(3);
  const typed_name target = loads ? cell() : typed_name{};
  const typed_name index = loads ? as_index(risk) : typed_name{};
  const ending risky = [&] {
    if (!loads) return divide(risk);
    define({"memref.load", {target, index}, {integer_type}});
  };
  const typed_name safe =
      compare(loads ? predicate::less : predicate::greater, risk, constant(loads ? 2 : 0));

  const std::size_t guard = below(8);
  if (guard < 3 && shape_.regions && depth_ < shape_.depth) {
    define({"scf.if", {safe}, {integer_type}, "", {region("scf.yield", 1, risky), region("scf.yield", 1)}});
  } else if (guard < 6 && shape_.loops && depth_ < shape_.depth) {
    counted_loop(apply("arith.select", {safe, constant(2, "index"), constant(0, "index")}), risky);
  } else {
    if (guard != 7 && shape_.asserts) assertion(safe);
    risky();
  }
}

}  // namespace regraft::test
