// Gives each run a context and a module of its own, and sums up what it made of them.

#include "mlir_sides.hpp"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <random>
#include <utility>
#include <vector>

#include <benchmark/benchmark.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/Hashing.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/ErrorHandling.h>
#include <mlir/Bytecode/BytecodeWriter.h>
#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/Dialect/Func/Transforms/Passes.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/SCF/IR/SCF.h>
#include <mlir/Pass/PassManager.h>
#include <mlir/Pass/PassRegistry.h>
#include <mlir/Transforms/Passes.h>

namespace regraft::bench {
namespace {

/// A context of its own, or later runs would find every name and type interned already.
struct fresh_input {
  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  mlir::OwningOpRef<mlir::ModuleOp> module;
  std::size_t ops = 0;

  explicit fresh_input(const shape& input) {
    context.allowUnregisteredDialects();
    context.loadDialect<mlir::func::FuncDialect, mlir::arith::ArithDialect, mlir::scf::SCFDialect,
                        mlir::memref::MemRefDialect>();
    module = mlir::ModuleOp::create(mlir::UnknownLoc::get(&context));
    auto builder = mlir::OpBuilder::atBlockEnd(module->getBody());
    input(builder);
    module->walk([&](mlir::Operation*) { ++ops; });
  }
};

/// Hashes each value by how it is computed, and each block by the set of its ops. A use before its definition
/// changes the hash, so an order that is not legal shows.
class digester {
 public:
  std::string digest(mlir::Operation* top) {
    top->walk([&](mlir::Operation* op) { visit(op); });
    return llvm::utohexstr(last_);
  }

 private:
  void visit(mlir::Operation* op) {
    // `remove-dead-values` leaves these behind.
    if (op->use_empty() && op->getName().getStringRef() == "ub.poison") return;
    llvm::hash_code hash = llvm::hash_combine(op->getName().getStringRef(), op->getNumResults());
    for (const mlir::NamedAttribute each : op->getAttrs()) {
      // MLIR's outliner leaves its functions public.
      if (each.getName() != "sym_visibility") hash = llvm::hash_combine(hash, of(each.getValue()));
    }
    for (const mlir::Value operand : op->getOperands()) hash = llvm::hash_combine(hash, of(operand));
    for (mlir::Region& region : op->getRegions()) {
      for (mlir::Block& block : region)
        hash = llvm::hash_combine(hash, block.getNumArguments(), blocks_[&block]);
    }
    last_ = ops_[op] = hash;
    blocks_[op->getBlock()] += last_;
  }

  std::size_t of(mlir::Value value) {
    if (const auto argument = llvm::dyn_cast<mlir::BlockArgument>(value)) {
      return llvm::hash_combine(argument.getArgNumber(),
                                argument.getOwner()->getParentOp()->getName().getStringRef());
    }
    return llvm::hash_combine(ops_.lookup(value.getDefiningOp()),
                              llvm::cast<mlir::OpResult>(value).getResultNumber());
  }

  std::size_t of(mlir::Attribute attribute) {
    const auto [entry, is_new] = attributes_.try_emplace(attribute);
    if (is_new) {
      std::string text;
      llvm::raw_string_ostream{text} << attribute;
      entry->second = llvm::hash_value(text);
    }
    return entry->second;
  }

  llvm::DenseMap<mlir::Operation*, std::size_t> ops_;
  llvm::DenseMap<mlir::Block*, std::size_t> blocks_;
  llvm::DenseMap<mlir::Attribute, std::size_t> attributes_;
  std::size_t last_ = 0;
};

std::string digest_of(const fresh_input& input) { return digester{}.digest(input.module.get()); }

side in_fragmented_heap(side inner) {
  return [inner = std::move(inner)] {
    // Chunks of the sizes that ops have. Every other one stays, so that the freed ones cannot merge.
    constexpr std::size_t count = 600'000;
    std::mt19937 random{count};  // NOLINT(bugprone-random-generator-seed): every run gets the same heap.
    std::vector<std::vector<char>> kept(count);
    std::vector<std::vector<char>> freed(count);
    for (std::size_t i = 0; i < count; ++i) {
      freed[i].reserve(72 + (16 * (random() % 12)));
      kept[i].reserve(8);
    }
    std::shuffle(freed.begin(), freed.end(), random);
    freed.clear();
    return inner();
  };
}

}  // namespace

side editing(shape input, transform edit, bool must_change) {
  // From an input of its own, so that the timed ones are as they were built.
  const auto untouched = std::make_shared<std::string>();
  return [input = std::move(input), edit = std::move(edit), must_change, untouched] {
    if (must_change && untouched->empty()) *untouched = digest_of(fresh_input{input});
    const fresh_input given{input};
    const double seconds = cpu_seconds([&] { edit(given.module.get()); });
    const std::string digest = digest_of(given);
    if (digest == *untouched) llvm::reportFatalUsageError("a transform left its input as it was");
    return sample{seconds, given.ops, digest};
  };
}

transform stock_pass(std::string pipeline) {
  mlir::registerTransformsPasses();
  mlir::func::registerFuncPasses();
  return [pipeline = std::move(pipeline)](mlir::ModuleOp module) {
    mlir::PassManager passes{module.getContext()};
    passes.enableVerifier(false);
    if (mlir::failed(mlir::parsePassPipeline(pipeline, passes)) || mlir::failed(passes.run(module))) {
      llvm::reportFatalUsageError(llvm::Twine{"the stock pipeline failed: "} + pipeline);
    }
  };
}

side analysing(shape input, std::function<digest_maker(mlir::ModuleOp)> analyse) {
  return [input = std::move(input), analyse = std::move(analyse)] {
    const fresh_input given{input};
    digest_maker result;
    const double seconds = cpu_seconds([&] { result = analyse(given.module.get()); });
    return sample{seconds, given.ops, result ? result() : std::string{}};
  };
}

side bare_walk(shape input) {
  return analysing(std::move(input), [](mlir::ModuleOp module) {
    std::uintptr_t sum = 0;
    module.walk([&](mlir::Operation* op) {
      for (const mlir::Value operand : op->getOperands()) {
        sum += reinterpret_cast<std::uintptr_t>(operand.getType().getAsOpaquePointer());
      }
    });
    benchmark::DoNotOptimize(sum);
    return digest_maker{};
  });
}

std::size_t write_to_file(const shape& input, const std::string& path) {
  const fresh_input given{input};
  llvm::cantFail(llvm::writeToOutput(path, [&](llvm::raw_ostream& out) {
    const bool is_written = mlir::succeeded(mlir::writeBytecodeToFile(given.module.get(), out));
    return is_written ? llvm::Error::success() : llvm::createStringError("no bytecode for " + path);
  }));
  return given.ops;
}

void repeat_in_fragmented_heap(row_list& rows, double target) {
  const row last = rows.back();
  rows.push_back({last.work, last.shape + ", fragmented heap", last.peer_name, target,
                  in_fragmented_heap(last.ours), in_fragmented_heap(last.peer)});
}

}  // namespace regraft::bench
