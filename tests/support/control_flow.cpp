// The program generator's regions, loops and control-flow graphs.
#include <algorithm>
#include <bitset>
#include <utility>

#include "support/function_generator.hpp"

namespace regraft::test {
namespace {

constexpr std::size_t max_blocks = 7;
using block_set = std::bitset<max_blocks>;
using successor_lists = std::vector<std::vector<std::size_t>>;

std::vector<block_set> dominators(const successor_lists& successors) {
  std::vector<block_set> sets(successors.size(), block_set{}.set());
  sets[0] = block_set{1};
  for (std::size_t round = 0; round < successors.size(); ++round) {
    for (std::size_t from = 0; from < successors.size(); ++from) {
      for (const std::size_t to : successors[from]) (sets[to] &= sets[from]).set(to);
    }
  }
  return sets;
}

// Every block is reached from an earlier one, so its dominators come before it. Only a second successor
// may lead backwards.
successor_lists random_graph(std::mt19937_64& random, bool irreducible) {
  const std::size_t count = 3 + random() % (max_blocks - 2);
  successor_lists successors(count);
  const auto later_than = [&](std::size_t block) { return block + 1 + random() % (count - 1 - block); };
  for (std::size_t block = 1; block < count; ++block) {
    const std::size_t parent = random() % block;
    successors[successors[parent].size() < 2 ? parent : block - 1].push_back(block);
  }
  for (std::size_t block = 0; block + 1 < count; ++block) {
    if (successors[block].empty() && random() % 5 != 0) successors[block].push_back(later_than(block));
    if (successors[block].size() == 1 && random() % 5 == 0) successors[block].push_back(later_than(block));
  }
  const std::vector<block_set> above = dominators(successors);
  for (std::size_t block = 1; block < count; ++block) {
    const std::size_t target = 1 + random() % block;
    const bool allowed = irreducible || above[block][target];
    if (successors[block].size() == 1 && allowed && random() % 3 != 0) successors[block].push_back(target);
  }
  return successors;
}

}  // namespace

typed_names function_generator::enter(const std::string& label, const type_list& types) {
  typed_names arguments = out_.start_block(label, types);
  for (const auto& argument : arguments) visible_.push_back({argument});
  return arguments;
}

void function_generator::statements(std::size_t count) {
  for (std::size_t i = 0; i < count && budget_ > 0; ++i) statement();
}

void function_generator::scoped(const std::function<void()>& write) {
  const std::size_t outer = visible_.size();
  ++depth_;
  write();
  --depth_;
  visible_.resize(outer);
}

void function_generator::leave(const char* terminator, std::size_t results, std::size_t first) {
  typed_names values = integers(results);
  if (results > 0) values[0] = digest(first);
  define({terminator, values});
}

function_generator::ending function_generator::region(const char* terminator, std::size_t results,
                                                      const ending& prologue) {
  return [=, this] {
    scoped([&] {
      const std::size_t first = visible_.size();
      if (prologue) prologue();
      statements(below(5));
      leave(terminator, results, first);
    });
  };
}

void function_generator::conditional() {
  const std::size_t results = below(3);
  const ending otherwise = results == 0 && one_in(2) ? ending{[] {}} : region("scf.yield", results);
  define({"scf.if",
          {condition()},
          type_list(results, integer_type),
          "",
          {region("scf.yield", results), otherwise}});
}

void function_generator::opaque_conditional() {
  const std::size_t results = below(3);
  const ending arm = region("tf.Yield", results);
  define({"tf.IfRegion", {condition()}, type_list(results, integer_type), "", {arm, arm}});
}

// A stack cell lasts as long as its function, so one made in an arm may be used after it.
void function_generator::yield_cell() {
  const ending arm = [&] {
    scoped([&] {
      statements(below(2));
      define({"scf.yield", {cell()}});
    });
  };
  const typed_name chosen = define({"scf.if", {condition()}, {cell_type}, "", {arm, arm}}).front();
  define({"memref.load", {chosen, constant(0, "index")}, {integer_type}});
}

// Only a region uses what was loaded, and by then the cell holds something else.
void function_generator::stale_load() {
  const typed_names element{cell(), constant(0, "index")};
  const typed_name loaded = out_.write({"memref.load", element, {integer_type}}).front();
  define({"memref.store", {apply("arith.addi", {integer(), constant(5)}), element[0], element[1]}});
  const ending use = [&] { apply("arith.xori", {loaded, integer()}); };
  if (shape_.tensorflow && one_in(2)) {
    define({"tf_device.cluster", {}, {integer_type}, "", {region("tf_device.return", 1, use)}});
  } else {
    define(
        {"scf.if", {condition()}, {integer_type}, "", {region("scf.yield", 1, use), region("scf.yield", 1)}});
  }
}

// The assert is all that keeps this conditional alive.
void function_generator::guarded_assertion() {
  const ending arm = [&] {
    scoped([&] {
      assertion(condition());
      define({"scf.yield"});
    });
  };
  define({"scf.if", {condition()}, {}, "", {arm, [] {}}});
}

void function_generator::selection() {
  const typed_name selector = as_index(apply("arith.andi", {integer(), constant(3)}));
  const ending arm = region("scf.yield", 1);
  define({"scf.index_switch", {selector}, {integer_type}, "cases = array<i64: 0, 2>", {arm, arm, arm}});
}

void function_generator::run_once() {
  const std::size_t results = below(3);
  const std::size_t first = visible_.size();
  const ending graph = [&] { scoped([&] { blocks([&] { leave("scf.yield", results, first); }); }); };
  define({.name = "scf.execute_region",
          .results = type_list(results, integer_type),
          .regions = {shape_.cfgs && one_in(2) ? graph : region("scf.yield", results)}});
}

void function_generator::counted_loop(const typed_name& trips, const ending& prologue) {
  const type_list carried(prologue ? 1 + below(2) : below(4), integer_type);
  typed_names operands{constant(0, "index"), trips, constant(1, "index")};
  for (const auto& start : integers(carried.size())) operands.push_back(start);
  const ending iteration = [&] {
    type_list types{"index"};
    types.insert(types.end(), carried.begin(), carried.end());
    const typed_names arguments = enter(out_.fresh_label(), types);
    const std::size_t first = visible_.size();
    if (prologue) prologue();
    if (one_in(2)) define({"arith.index_cast", {arguments[0]}, {integer_type}});
    statements(1 + below(5));
    typed_names next = integers(carried.size());
    if (!next.empty()) next[0] = digest(first);
    if (next.size() > 1 && shape_.dead_values && one_in(2)) next.back() = arguments.back();
    define({"scf.yield", next});
  };
  define({"scf.for", operands, carried, "", {[&] { scoped(iteration); }}});
}

// The first carried value counts down. The other two are passed on, swapped or replaced in each region.
void function_generator::while_loop() {
  const type_list carried(3, integer_type);
  const auto pass_on = [&](typed_names values, std::size_t first) {
    statements(below(3));
    if (one_in(3)) std::swap(values[1], values[2]);
    if (!shape_.dead_values || one_in(2)) values[1] = digest(first);
    return values;
  };
  const ending before = [&] {
    const typed_names arguments = enter(out_.fresh_label(), carried);
    typed_names next = pass_on(arguments, visible_.size());
    next.insert(next.begin(), compare(predicate::greater, arguments[0], constant(0)));
    define({"scf.condition", next});
  };
  const ending after = [&] {
    const typed_names arguments = enter(out_.fresh_label(), carried);
    typed_names next = pass_on(arguments, visible_.size());
    next[0] = apply("arith.subi", {arguments[0], constant(1)});
    define({"scf.yield", next});
  };
  const typed_names operands{apply("arith.andi", {integer(), constant(3)}), integer(), integer()};
  define({"scf.while", operands, carried, "", {[&] { scoped(before); }, [&] { scoped(after); }}});
}

// Continues the current block into a graph. Each block takes fuel and a value; a backward edge burns fuel.
void function_generator::blocks(const ending& exit) {
  const successor_lists successors = random_graph(random_, shape_.irreducible);
  const std::vector<block_set> above = dominators(successors);
  const type_list parameters(2, integer_type);
  std::vector<std::string> labels(successors.size());
  std::ranges::generate(labels, [&] { return out_.fresh_label(); });

  const std::vector<visible_value> outer = visible_;
  std::vector<std::vector<visible_value>> defined(successors.size());
  for (std::size_t block = 0; block < successors.size(); ++block) {
    visible_ = outer;
    for (std::size_t other = 0; other < block; ++other) {
      if (above[block][other]) visible_.insert(visible_.end(), defined[other].begin(), defined[other].end());
    }
    const std::size_t first = visible_.size();
    const typed_name fuel = block == 0 ? constant(2) : enter(labels[block], parameters).front();
    statements(below(4));

    const std::vector<std::size_t>& next = successors[block];
    op_text branch{.name = "cf.cond_br", .properties = "operandSegmentSizes = array<i32: 1, 2, 2>"};
    for (const std::size_t target : next) branch.successors.push_back(labels[target]);
    if (next.size() == 1) {
      branch = {.name = "cf.br", .operands = {fuel, digest(first)}, .successors = branch.successors};
    } else if (next.size() == 2 && next[1] <= block) {
      branch.operands = {compare(predicate::equal, fuel, constant(0)), fuel, integer(),
                         apply("arith.subi", {fuel, constant(1)}), digest(first)};
    } else if (next.size() == 2 && one_in(4)) {
      branch.name = "cf.switch";
      branch.operands = {apply("arith.andi", {integer(), constant(1)}), fuel, integer(), fuel, integer()};
      branch.properties.insert(
          0, "case_operand_segments = array<i32: 2>, case_values = dense<1> : vector<1xi32>, ");
    } else if (next.size() == 2) {
      branch.operands = {condition(), fuel, integer(), fuel, integer()};
    }
    if (next.empty()) {
      exit();
    } else {
      define(branch);
    }
    defined[block].assign(visible_.begin() + static_cast<std::ptrdiff_t>(first), visible_.end());
  }

  if (shape_.unreachable && one_in(3)) {
    visible_ = outer;
    visible_.insert(visible_.end(), defined[0].begin(), defined[0].end());
    enter(out_.fresh_label(), {});
    arithmetic();
    if (shape_.dead_cycles) dead_cycle();
    define({.name = "cf.br", .operands = integers(2), .successors = {labels[1 + below(labels.size() - 1)]}});
  }
}

// The first op uses the second one's result, and the second may use the first one's.
void function_generator::dead_cycle() {
  const typed_name other = integer();
  const typed_name first = apply("arith.addi", {other, {out_.coming_value(1), integer_type}});
  apply("arith.subi", {other, one_in(4) ? other : first});
}

// The last parameter is only handed to the recursive call, so it is dead, though it has a use.
void function_generator::recurse(const generated_function& function, const typed_names& parameters) {
  const ending again = [&] {
    typed_names arguments = parameters;
    arguments[0] = apply("arith.subi", {parameters[0], constant(1)});
    arguments[1] = integer();
    define({"func.call", arguments, type_list(function.results, integer_type),
            "callee = @" + function.names[0]});
  };
  const typed_name goes_on = compare(predicate::greater, parameters[0], constant(0));
  define({"scf.if", {goes_on}, {integer_type}, "", {region("scf.yield", 1, again), region("scf.yield", 1)}});
}

void function_generator::body(const generated_function& function, int statements, bool rewired) {
  budget_ = statements;
  const typed_names parameters = enter(out_.fresh_label(), function.parameters);
  if (shape_.dead_values && function.names[0] != "main" && one_in(2)) visible_.pop_back();
  if (shape_.shared_constants) {
    for (const int value : {0, 1, 3}) constant(value);
  }
  if (function.recursive) recurse(function, parameters);

  const ending exit = [&] {
    typed_names values = integers(function.results);
    typed_names sides{digest(0), integer()};
    if (rewired) std::swap(sides[0], sides[1]);
    values[0] = apply("arith.subi", sides);
    define({"func.return", values});
  };
  const bool branches = shape_.cfgs && one_in(2);
  while (budget_ > (branches ? statements * 2 / 3 : 0)) statement();
  if (branches) return blocks(exit);
  exit();
}

}  // namespace regraft::test
