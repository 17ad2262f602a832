// Builds the programs that the rows run on.

#include "shapes.hpp"

#include <algorithm>
#include <functional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/SCF/IR/SCF.h>

namespace regraft::bench {
namespace {

using mlir::Value;
using mlir::ValueRange;

constexpr int region_size = 12;
/// With the region's op and the two ops that feed it.
constexpr int unit_size = region_size + 3;
constexpr int regions_per_function = 100;

class writer {
 public:
  explicit writer(mlir::OpBuilder& builder) : at_(builder), module_(builder.getBlock()) {}

  /// Takes a number, a condition and a bound, and is to return a number.
  Value begin_function(const std::string& name) {
    function_ = define(name, {i32_, at_.getI1Type(), i32_});
    return function_.getArgument(0);
  }

  mlir::func::FuncOp define(const std::string& name, mlir::TypeRange parameters) {
    at_.setInsertionPointToEnd(module_);
    auto function = mlir::func::FuncOp::create(at_, where_, name, at_.getFunctionType(parameters, i32_));
    at_.setInsertionPointToEnd(function.addEntryBlock());
    return function;
  }

  void end_function(Value result) { mlir::func::ReturnOp::create(at_, where_, result); }
  Value call(mlir::func::FuncOp callee, ValueRange arguments) {
    return mlir::func::CallOp::create(at_, where_, callee, arguments).getResult(0);
  }
  Value constant(int number) {
    return mlir::arith::ConstantOp::create(at_, where_, at_.getI32IntegerAttr(number));
  }
  Value add(Value a, Value b) { return mlir::arith::AddIOp::create(at_, where_, a, b); }
  Value multiply(Value a, Value b) { return mlir::arith::MulIOp::create(at_, where_, a, b); }

  /// `count` ops. The first half are computed from `a` and `b` alone; the rest join them to `carried`.
  Value arithmetic(int count, Value carried, Value a, Value b) {
    Value invariant = multiply(a, b);
    Value previous = a;
    for (int i = 1; i < count / 2; ++i)
      previous = std::exchange(invariant, add(invariant, i % 4 == 0 ? b : previous));
    for (int i = count / 2; i < count; ++i)
      carried = i % 2 == 0 ? add(carried, invariant) : multiply(carried, carried);
    return carried;
  }

  /// Makes a region op with a result for each input, and goes inside. Gives what stands for the inputs there.
  llvm::SmallVector<Value> open(holder kind, ValueRange inputs) {
    mlir::Operation* const op = make_holder(kind, inputs);
    open_.push_back(op);
    mlir::Region& body = op->getRegion(0);
    at_.setInsertionPointToEnd(body.empty() ? &body.emplaceBlock() : &body.front());
    return kind == holder::loop ? ValueRange{body.getArguments().drop_front()} : inputs;
  }

  ValueRange close(ValueRange results) {
    mlir::Operation* const op = open_.back();
    open_.pop_back();
    if (op->isRegistered()) {
      mlir::scf::YieldOp::create(at_, where_, results);
    } else {
      at_.create(where_, at_.getStringAttr("bench.yield"), results);
    }
    at_.setInsertionPointAfter(op);
    return op->getResults();
  }

  Value small_region(holder kind, Value carried, Value a, Value b) {
    const Value inside = open(kind, carried).front();
    return close(arithmetic(region_size - 1, inside, a, b)).front();
  }

 private:
  mlir::Operation* make_holder(holder kind, ValueRange inputs) {
    const mlir::TypeRange types{inputs};
    if (kind == holder::scope) return mlir::scf::ExecuteRegionOp::create(at_, where_, types);
    if (kind == holder::loop) {
      const Value start = function_.getArgument(0);
      const Value bound = function_.getArgument(2);
      return mlir::scf::ForOp::create(at_, where_, start, bound, start, inputs);
    }
    if (kind == holder::cluster) {
      mlir::OperationState state{where_, "bench.cluster", {}, types};
      state.addRegion();
      return at_.create(state);
    }
    auto conditional = mlir::scf::IfOp::create(at_, where_, types, function_.getArgument(1), true, true);
    at_.setInsertionPointToEnd(conditional.elseBlock());
    mlir::scf::YieldOp::create(at_, where_, inputs);
    return conditional;
  }

  mlir::OpBuilder& at_;
  mlir::Block* module_;
  mlir::Location where_ = at_.getUnknownLoc();
  mlir::Type i32_ = at_.getI32Type();
  mlir::func::FuncOp function_;
  std::vector<mlir::Operation*> open_;
};

using unit_writer = std::function<Value(writer&, int number, Value parameter, Value carried)>;

shape in_functions(int units, const unit_writer& unit) {
  return [=](mlir::OpBuilder& builder) {
    writer write{builder};
    for (int first = 0; first < units; first += regions_per_function) {
      const Value parameter = write.begin_function("f" + std::to_string(first));
      Value carried = parameter;
      for (int i = first; i < std::min(units, first + regions_per_function); ++i) {
        carried = unit(write, i, parameter, carried);
      }
      write.end_function(carried);
    }
  };
}

}  // namespace

shape small_regions(holder kind, int ops) {
  return in_functions(ops / unit_size, [kind](writer& write, int number, Value /*parameter*/, Value carried) {
    const Value constant = write.constant(number);
    return write.small_region(kind, carried, write.add(carried, carried), constant);
  });
}

shape shared_constant(holder kind, int ops) {
  return [=](mlir::OpBuilder& builder) {
    writer write{builder};
    Value carried = write.begin_function("f");
    const Value constant = write.constant(1);
    for (int i = 0; i < ops / (region_size + 1); ++i) {
      Value sum = write.open(kind, carried).front();
      for (int step = 1; step < region_size; ++step) sum = write.add(sum, constant);
      carried = write.close(sum).front();
    }
    write.end_function(carried);
  };
}

shape lightly_shared_constant(holder kind, int ops) {
  return [=](mlir::OpBuilder& builder) {
    writer write{builder};
    Value carried = write.begin_function("f");
    const Value constant = write.constant(1);
    for (int i = 0; i < ops / (unit_size - 1); ++i) {
      carried = write.small_region(kind, carried, write.add(carried, carried), constant);
    }
    write.end_function(carried);
  };
}

shape many_captures(holder kind, int ops) {
  return [=](mlir::OpBuilder& builder) {
    writer write{builder};
    std::vector<Value> above{write.begin_function("f")};
    for (int i = 0; i < ops / 2; ++i) above.push_back(write.add(above.back(), above.back()));
    Value sum = write.open(kind, above.front()).front();
    for (const Value each : above) sum = write.add(sum, each);
    write.end_function(write.close(sum).front());
  };
}

shape deep_nest(holder kind, int ops, int depth) {
  return [=](mlir::OpBuilder& builder) {
    writer write{builder};
    Value carried = write.begin_function("f");
    const Value constant = write.constant(1);
    const Value top = write.add(carried, carried);
    for (int level = 0; level < depth; ++level) {
      // Only the next level reads this: it can sink there, and what is computed from it can be hoisted.
      const Value prepared = write.add(carried, constant);
      carried = write.arithmetic(region_size, write.open(kind, carried).front(), prepared, constant);
      for (int left = (ops / depth) - unit_size; left > 1; left -= region_size) {
        carried = write.arithmetic(std::min(left, region_size), carried, carried, top);
      }
    }
    for (int level = 0; level < depth; ++level) carried = write.close(carried).front();
    write.end_function(write.add(carried, write.add(top, constant)));
  };
}

shape nest_of_captures(holder kind, int ops, int depth) {
  return [=](mlir::OpBuilder& builder) {
    writer write{builder};
    Value carried = write.begin_function("f");
    for (int level = 0; level < depth; ++level) {
      const Value captured = carried;
      carried = write.add(captured, captured);
      write.open(kind, captured);
      // With the op above, the region's op and its yields, a level has its share of `ops`.
      for (int i = 4; i < ops / depth; ++i) carried = write.add(carried, captured);
    }
    for (int level = 0; level < depth; ++level) carried = write.close(carried).front();
    write.end_function(carried);
  };
}

shape flat_chain(int ops, bool reversed) {
  return [=](mlir::OpBuilder& builder) {
    writer write{builder};
    Value last = write.constant(1);
    Value previous = last;
    for (int i = 1; i < ops; ++i) {
      if (reversed) builder.setInsertionPoint(last.getDefiningOp());
      previous = std::exchange(last, write.add(last, previous));
    }
  };
}

shape with_dead_values(int ops) {
  return in_functions(ops / unit_size, [](writer& write, int number, Value parameter, Value carried) {
    // Not 0 or 1: `remove-dead-values` would also fold those, and the results would differ.
    const Value constant = write.constant(number + 2);
    const auto inside =
        write.open(number % 2 == 0 ? holder::conditional : holder::loop, {carried, parameter});
    const Value live = write.arithmetic(region_size - 4, inside[0], carried, constant);
    return write.close({live, write.arithmetic(3, inside[1], carried, constant)}).front();
  });
}

shape with_duplicates(int ops) {
  return in_functions(ops / unit_size, [](writer& write, int number, Value parameter, Value carried) {
    const Value constant = write.constant(number);
    const Value before = write.arithmetic(4, parameter, carried, constant);
    const Value inside = write.open(holder::loop, before).front();
    const Value again = write.arithmetic(4, parameter, carried, constant);
    return write.close(write.arithmetic(4, inside, again, constant)).front();
  });
}

shape called_functions(int ops, int kinds, bool dead_parameters) {
  return [=](mlir::OpBuilder& builder) {
    writer write{builder};
    const mlir::Type i32 = builder.getI32Type();
    std::vector<mlir::func::FuncOp> callees;
    for (int i = 0; i < ops / region_size; ++i) {
      auto callee = callees.emplace_back(write.define("f" + std::to_string(i), {i32, i32}));
      callee.setPrivate();
      const Value constant = write.constant(i % kinds);
      write.end_function(
          write.arithmetic(8, callee.getArgument(0), callee.getArgument(dead_parameters ? 0 : 1), constant));
    }
    const Value parameter = write.begin_function("main");
    Value carried = parameter;
    for (const auto callee : callees) carried = write.call(callee, {carried, parameter});
    write.end_function(carried);
  };
}

shape equal_layers(int layers, int ops_each) {
  return [=](mlir::OpBuilder& builder) {
    writer write{builder};
    Value carried = write.begin_function("main");
    for (int layer = 0; layer < layers; ++layer) {
      std::mt19937 random{1};  // NOLINT(bugprone-random-generator-seed): every layer gets the same ops.
      std::vector<Value> values{write.constant(layer)};
      for (int i = 1; i < ops_each; ++i) {
        const Value other = values[values.size() - 1 - (random() % std::min<std::size_t>(8, values.size()))];
        values.push_back(carried);
        carried = random() % 2 == 0 ? write.add(carried, other) : write.multiply(carried, other);
      }
    }
    write.end_function(carried);
  };
}

}  // namespace regraft::bench
