// A module parsed from text, for tests that show the IR before and after.
#pragma once

#include <string>
#include <string_view>

#include <doctest/doctest.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/Verifier.h>
#include <mlir/InitAllDialects.h>
#include <mlir/Parser/Parser.h>

#include <regraft/adapters/mlir/adapter.hpp>

namespace regraft::test {

class mlir_program {
 public:
  explicit mlir_program(std::string_view text) {
    mlir::registerAllDialects(context);
    context.allowUnregisteredDialects();
    owner_ = parse(text);
    module = owner_.get();
  }

  /// The `skipped + 1`-th op of this name, in program order.
  [[nodiscard]] mlir::Operation* op(llvm::StringRef name, int skipped = 0) const {
    mlir::Operation* found = nullptr;
    module->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation* each) {
      if (each->getName().getStringRef() == name && skipped-- == 0) found = each;
    });
    REQUIRE(found != nullptr);
    return found;
  }

  [[nodiscard]] mlir::Region* body() const { return &module->getRegion(0); }
  [[nodiscard]] std::string text() const { return print(module); }

  /// The module verifies, and equals `expected` up to the names of values.
  void check_is(std::string_view expected) {
    REQUIRE(mlir::succeeded(mlir::verify(module)));
    CHECK(text() == print(parse(expected).get()));
  }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
  mlir::Operation* module = nullptr;

 private:
  mlir::OwningOpRef<mlir::ModuleOp> parse(std::string_view text) {
    auto parsed = mlir::parseSourceString<mlir::ModuleOp>(text, &context);
    REQUIRE(parsed.get() != nullptr);
    return parsed;
  }

  static std::string print(mlir::Operation* top) {
    std::string text;
    llvm::raw_string_ostream stream{text};
    top->print(stream, mlir::OpPrintingFlags{}.printGenericOpForm());
    return text;
  }

  mlir::OwningOpRef<mlir::ModuleOp> owner_;
};

}  // namespace regraft::test
