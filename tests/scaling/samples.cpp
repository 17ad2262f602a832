// Builds the samples through the module's own members, since parsing a million ops would take most of a run.
#include "samples.hpp"

#include <string>
#include <utility>

#include <regraft/reference/detail/text.hpp>

namespace regraft::scaling {
namespace {

using reference::block;
using reference::module;
using reference::op;
using reference::value;
using values = std::vector<value*>;
using types = std::vector<std::string_view>;

constexpr std::string_view number = "i32";
constexpr std::string_view cast = "builtin.unrealized_conversion_cast";

class sample_builder {
 public:
  sample_builder(shape kind, setting wanted) : kind_(kind), wanted_(wanted) {
    code().root = code().create_op("builtin.module");
    top_ = code().add_block(code().add_region(code().root));
  }

  sample build(std::size_t size) && {
    const bool has_two = wanted_.around == frame::twice || wanted_.around == frame::similar;
    size_ = has_two ? size / 2 : size;
    if (wanted_.inside == insert::call) add_leaf();
    if (wanted_.around == frame::lists) add_wide_function();
    std::vector<std::string> subjects{add_subject()};
    // Near twins that call each other are not merged, so there the two are equal.
    if (wanted_.around == frame::similar && kind_ != shape::functions) step_ = 2;
    if (has_two) subjects.push_back(add_subject());

    start_function("main", false);
    values results;
    for (const std::string& name : subjects) results.push_back(call_like_self(name, in_.x));
    emit("func.return", {results.front()});
    return std::move(made_);
  }

 private:
  /// What the function being built may use anywhere.
  struct locals {
    value* x = nullptr;
    value* flag = nullptr;
    value* one = nullptr;
    value* tensor = nullptr;
    values bounds;
    values cells;
  };

  module& code() { return made_.program; }
  std::size_t ops_so_far() { return code().op_id_bound(); }

  // Single ops

  op* emit(std::string_view name, const values& operands, const types& results = {}) {
    op* const made = code().create_op(name);
    for (value* const operand : operands) module::add_operand(made, operand);
    for (const std::string_view type : results) code().add_result(made, type);
    module::move(made, at_);
    return made;
  }

  value* compute(std::string_view name, const values& operands, std::string_view type = number) {
    return emit(name, operands, {type})->results.front();
  }

  value* constant(int integer, std::string_view type = number) {
    value* const made = compute("arith.constant", {}, type);
    code().set_attribute(made->producer->properties, "value",
                         std::to_string(integer) + " : " + std::string{type});
    return made;
  }

  op* call(const std::string& name, const values& operands, const types& results) {
    op* const made = emit("func.call", operands, results);
    code().set_attribute(made->properties, "callee", '@' + name);
    return made;
  }

  value* call_like_self(const std::string& name, value* v) {
    return call(name, {v, in_.flag}, {number})->results.front();
  }

  /// A value that is free to move: where all ops have effects, a load.
  value* movable(value* v) {
    return kind_ == shape::effects ? compute("memref.load", {in_.cells[0]}) : compute("arith.muli", {v, v});
  }

  // Regions

  void enter(op* holder, const types& arguments = {}) {
    at_ = code().add_block(code().add_region(holder));
    for (const std::string_view type : arguments) code().add_argument(at_, type);
  }

  /// Ends the holder's open region. Gives its first result.
  value* leave(op* holder, const values& yielded) {
    emit(holder->name.starts_with("scf.") ? "scf.yield" : "tf_device.return", yielded);
    at_ = holder->parent;
    return holder->results.empty() ? nullptr : holder->results.front();
  }

  /// Nothing describes TensorFlow's cluster, so it takes no new blocks or inlined ops. Where those are
  /// wanted, it is an `scf.execute_region`.
  op* open_cluster() {
    const bool is_described = wanted_.inside == insert::branches || wanted_.inside == insert::scope ||
                              wanted_ == setting{frame::none, insert::call};
    op* const made = emit(is_described ? "scf.execute_region" : "tf_device.cluster", {}, {number});
    enter(made);
    return made;
  }

  op* open_loop(const values& inits) {
    values operands = in_.bounds;
    operands.insert(operands.end(), inits.begin(), inits.end());
    types carried(inits.size(), number);
    op* const made = emit("scf.for", operands, carried);
    carried.insert(carried.begin(), "index");
    enter(made, carried);
    return made;
  }

  /// Leaves the second arm open. The first yields `other`.
  op* open_conditional(const values& other) {
    op* const made = emit("scf.if", {in_.flag}, types(other.size(), number));
    enter(made);
    leave(made, other);
    enter(made);
    return made;
  }

  // Blocks

  block* new_block(bool has_argument) {
    block* const made = code().add_block(at_->parent);
    if (has_argument) code().add_argument(made, number);
    return made;
  }

  void branch(const values& operands, const std::vector<block*>& targets, const char* sizes) {
    op* const made = emit(targets.size() == 1 ? "cf.br" : "cf.cond_br", operands);
    for (block* const target : targets) module::add_successor(made, target);
    if (sizes != nullptr) code().set_attribute(made->properties, "operandSegmentSizes", sizes);
  }

  // Functions

  op* open_function(const std::string& name, const types& inputs, const types& results, bool is_private) {
    at_ = top_;
    op* const made = emit("func.func", {});
    code().set_attribute(made->properties, "function_type",
                         reference::detail::spell_function_type({inputs, results}));
    code().set_attribute(made->properties, "sym_name", '"' + name + '"');
    if (is_private) code().set_attribute(made->properties, "sym_visibility", "\"private\"");
    enter(made, inputs);
    return made;
  }

  void start_function(const std::string& name, bool is_private = true) {
    open_function(name, {number, "i1"}, {number}, is_private);
    in_ = {at_->arguments[0], at_->arguments[1], constant(step_), nullptr, {}, {}};
    const bool has_loops = kind_ == shape::nest || wanted_.inside == insert::loop ||
                           wanted_.around == frame::loop || wanted_.around == frame::lists;
    if (has_loops) in_.bounds = {constant(0, "index"), constant(4, "index"), constant(1, "index")};
    if (wanted_.inside == insert::tied) {
      in_.tensor = compute("bufferization.to_tensor", {}, "tensor<i32>");
      code().set_attribute(in_.tensor->producer->properties, "writable", "");
    }
    while (kind_ == shape::effects && in_.cells.size() < 2)
      in_.cells.push_back(compute("memref.alloc", {}, "memref<i32>"));
  }

  void add_leaf() {
    made_.leaf = open_function("leaf", types(3, number), types(2, number), true);
    value* const sum = compute("arith.addi", {at_->arguments[0], at_->arguments[1]});
    emit("func.return", {sum, sum});
  }

  std::size_t width() const { return size_ / 8; }

  void add_wide_function() {
    const types list(width(), number);
    made_.lists.function = open_function("wide", list, list, true);
    emit("func.return", values(width(), at_->arguments.front()));
  }

  void add_long_lists() {
    const values list(width(), in_.x);
    const types results(width(), number);
    call("wide", list, results);
    made_.lists.cast = emit(cast, list, results);
    made_.lists.loop = open_loop(list);
    values rotated(at_->arguments.begin() + 2, at_->arguments.end());
    rotated.push_back(at_->arguments[1]);
    leave(made_.lists.loop, rotated);
  }

  /// Adds the functions that hold the shape, and names the one that calls the others. Of many functions each
  /// calls the one before, so only that chain tells them apart.
  std::string add_subject() {
    end_ = ops_so_far() + size_;
    callee_.clear();
    next_insert_ = 0;
    for (bool is_last = false; !is_last;) {
      is_last = kind_ != shape::functions || ops_so_far() >= end_;
      const std::string name = "f" + std::to_string(ops_so_far());
      start_function(name);
      if (callee_.empty() && wanted_.inside == insert::assertion) add_leading_asserts();
      value* const result = framed_shape();
      if (is_last && wanted_.around == frame::lists) add_long_lists();
      emit("func.return", {result});
      callee_ = name;
    }
    return callee_;
  }

  /// An entry block that is short in its shape would give deferring nothing to do.
  void add_leading_asserts() {
    for (std::size_t i = 0; i < size_ / 32; ++i) {
      emit("cf.assert", {in_.flag});
      compute("arith.addi", {in_.x, in_.one});
    }
  }

  value* framed_shape() {
    op* const loop = wanted_.around == frame::loop ? open_loop({in_.x}) : nullptr;
    value* const carried = loop != nullptr ? at_->arguments[1] : nullptr;
    // The body of a loop cannot have several blocks.
    const bool in_cluster = wanted_.around == frame::cluster || (loop != nullptr && kind_ == shape::blocks);
    op* const cluster = in_cluster ? open_cluster() : nullptr;
    made_.homes.push_back(at_->parent);
    value* result = add_shape(in_.x);
    if (loop != nullptr) result = compute("arith.addi", {result, carried});
    if (cluster != nullptr) result = leave(cluster, {result});
    if (loop != nullptr) return leave(loop, {result});
    if (wanted_.around != frame::one_arm && wanted_.around != frame::two_arms) return result;
    return leave(open_conditional({wanted_.around == frame::two_arms ? result : in_.x}), {result});
  }

  // Inserts

  /// `v`, through an insert if one is due.
  value* link(value* v) {
    if (ops_so_far() < next_insert_) return v;
    v = add_insert(v);
    next_insert_ = ops_so_far() + 8;
    return v;
  }

  value* add_insert(value* v) {
    switch (wanted_.inside) {
      case insert::none:
        break;
      case insert::scope:
      case insert::cluster: {
        op* const cluster = open_cluster();
        return leave(cluster, {compute("arith.addi", {v, in_.one})});
      }
      case insert::tied: {
        op* const cluster = open_cluster();
        return leave(cluster, {compute(cast, {v, in_.tensor})});
      }
      case insert::conditional: {
        value* const guarded = movable(in_.x);
        return leave(open_conditional({v}), {guarded});
      }
      case insert::loop: {
        op* const loop = open_loop({v, v});
        value* const sum = compute("arith.addi", {at_->arguments[1], movable(in_.x)});
        return leave(loop, {sum, compute("arith.xori", {at_->arguments[2], sum})});
      }
      case insert::assertion: {
        guards_next_ = !guards_next_;
        op* const guard = guards_next_ ? open_conditional({}) : nullptr;
        emit("cf.assert", {in_.flag});
        if (guard != nullptr) leave(guard, {});
        break;
      }
      case insert::buffers: {
        const values large{compute(cast, {v}, "tensor<1048576xi32>"),
                           compute(cast, {v}, "tensor<1048576xi32>")};
        return compute("arith.addi", {compute(cast, {large[0]}), compute(cast, {large[1]})});
      }
      case insert::repeats: {
        value* const first = movable(v);
        const auto choose = [&] {
          op* const conditional = open_conditional({v});
          return leave(conditional, {compute("arith.subi", {movable(v), first})});
        };
        return compute("arith.addi", {choose(), choose()});
      }
      case insert::branches:
        return add_bare_loop(v);
      case insert::call:
        return call("leaf", {v, in_.x, in_.one}, {number, number})->results.front();
    }
    return v;
  }

  value* add_bare_loop(value* v) {
    op* const cluster = open_cluster();
    const std::vector<block*> targets{new_block(true), new_block(true)};
    branch({in_.flag, v, v}, targets, "array<i32: 1, 1, 1>");
    at_ = targets[0];
    value* const sum = compute("arith.addi", {at_->arguments[0], in_.one});
    branch({in_.flag, sum, sum}, targets, "array<i32: 1, 1, 1>");
    at_ = targets[1];
    return leave(cluster, {at_->arguments[0]});
  }

  // Shapes

  value* add_shape(value* v) {
    if (kind_ == shape::fan) return add_fan(v);
    if (kind_ == shape::nest) return add_nest(v);
    if (kind_ == shape::phases) return add_phases(v);
    if (kind_ == shape::functions) return add_function_body(v);
    while (ops_so_far() < end_) v = add_unit(link(v));
    return v;
  }

  value* add_chain(value* v, int length) {
    for (int i = 0; i < length; ++i) v = compute(i % 4 == 3 ? "arith.subi" : "arith.addi", {v, v});
    return v;
  }

  /// One of the parts that a shape repeats.
  value* add_unit(value* v) {
    switch (kind_) {
      case shape::small_regions: {
        value* const own = constant(7);
        op* const cluster = open_cluster();
        return leave(cluster, {add_chain(compute("arith.addi", {v, own}), 8)});
      }
      case shape::shared_constant:
        for (int i = 0; i < 3; ++i) v = compute("arith.addi", {v, in_.one});
        return compute("arith.subi", {v, in_.one});
      case shape::diamonds:
        return compute("arith.xori", {compute("arith.addi", {v, v}), compute("arith.subi", {v, v})});
      case shape::effects:
        // The adapter tells the two cells apart, and nothing links the ops on one to those on the other.
        emit("memref.store", {v, in_.cells[0]});
        emit("memref.store", {compute("memref.load", {in_.cells[1]}), in_.cells[1]});
        return compute("memref.load", {in_.cells[0]});
      case shape::blocks:
        return add_branches(v);
      default:
        return add_chain(v, 4);
    }
  }

  value* add_fan(value* root) {
    values leaves;
    while (ops_so_far() < end_)
      leaves.push_back(link(compute(leaves.size() % 4 == 3 ? "arith.subi" : "arith.addi", {root, root})));
    return compute(cast, leaves);
  }

  /// Two chains. Each op of the second also uses one of the first, so every such use spans half the block.
  value* add_phases(value* v) {
    values earlier;
    while (ops_so_far() < end_ - (size_ / 2)) earlier.push_back(v = compute("arith.addi", {link(v), in_.x}));
    for (value* const each : earlier) v = compute("arith.subi", {link(v), each});
    return v;
  }

  /// Clusters, conditionals and loops in turns. Each level uses a value of the one around it, and one from
  /// the very top.
  value* add_nest(value* v) {
    std::vector<op*> open;
    while (open.size() < size_ / ops_a_level) {
      v = compute("arith.addi", {link(v), in_.x});
      const std::size_t turn = open.size() % 3;
      open.push_back(turn == 0 ? open_cluster() : turn == 1 ? open_conditional({in_.x}) : open_loop({v}));
    }
    for (; !open.empty(); open.pop_back()) v = compute("arith.subi", {leave(open.back(), {v}), in_.x});
    return v;
  }

  /// A loop of four blocks, whose body is a diamond.
  value* add_branches(value* v) {
    block* const head = new_block(true);
    const std::array arms{new_block(false), new_block(false)};
    block* const join = new_block(true);
    block* const after = new_block(false);
    branch({v}, {head}, nullptr);
    at_ = head;
    value* const for_one_arm = add_chain(head->arguments[0], 2);
    branch({in_.flag}, {arms[0], arms[1]}, "array<i32: 1, 0, 0>");
    for (block* const arm : arms) {
      at_ = arm;
      branch({add_chain(arm == arms[0] ? for_one_arm : in_.x, 2)}, {join}, nullptr);
    }
    at_ = join;
    branch({in_.flag, join->arguments[0]}, {head, after}, "array<i32: 1, 1, 0>");
    at_ = after;
    return add_chain(join->arguments[0], 4);
  }

  value* add_function_body(value* v) {
    guards_next_ = false;
    v = add_chain(add_insert(add_chain(v, 4)), 2);
    return callee_.empty() ? v : compute("arith.addi", {v, call_like_self(callee_, in_.x)});
  }

  shape kind_;
  setting wanted_;
  sample made_;
  std::size_t size_ = 0;
  std::size_t end_ = 0;  // The count of ops at which the shape is complete.
  std::size_t next_insert_ = 0;
  int step_ = 1;  // The value of `locals::one`.
  bool guards_next_ = false;
  block* top_ = nullptr;
  block* at_ = nullptr;
  locals in_;
  std::string callee_;
};

}  // namespace

sample make_sample(shape kind, setting wanted, std::size_t ops) {
  return sample_builder{kind, wanted}.build(ops);
}

}  // namespace regraft::scaling
