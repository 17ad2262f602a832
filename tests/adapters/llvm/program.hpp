// A module of LLVM IR, read from text, for the tests of the adapter.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include <doctest/doctest.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueSymbolTable.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

#include <regraft/adapters/llvm/adapter.hpp>

namespace regraft::test::llvm_tests {

struct program {
  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;

  explicit program(std::string_view text) {
    llvm::SMDiagnostic error;
    module = llvm::parseAssemblyString(text, error, context);
    REQUIRE_MESSAGE(module.get() != nullptr, error.getMessage().str());
    REQUIRE(faults() == "");
  }

  [[nodiscard]] llvm::Function* f() const { return module->getFunction("f"); }
  [[nodiscard]] llvm::Value* value(llvm::StringRef name) const {
    return f()->getValueSymbolTable()->lookup(name);
  }
  [[nodiscard]] llvm::Instruction* op(llvm::StringRef name) const {
    return llvm::cast<llvm::Instruction>(value(name));
  }
  [[nodiscard]] llvm::BasicBlock* block(llvm::StringRef name) const {
    return llvm::cast<llvm::BasicBlock>(value(name));
  }

  [[nodiscard]] std::string faults() const {
    std::string found;
    llvm::raw_string_ostream out{found};
    llvm::verifyModule(*module, &out);
    return found;
  }

  [[nodiscard]] std::string text() const {
    std::string printed;
    llvm::raw_string_ostream out{printed};
    for (const llvm::Function& function : *module) out << function;
    return printed;
  }

  void check_is(std::string_view expected) const {
    CHECK(faults() == "");
    CHECK(text() == program{expected}.text());
  }
};

struct basic_aliases {
  llvm::TargetLibraryInfoImpl known_functions;
  llvm::TargetLibraryInfo library{known_functions};
  llvm::AssumptionCache assumptions;
  llvm::BasicAAResult basic;
  llvm::AAResults results{library};

  explicit basic_aliases(llvm::Function& function)
      : known_functions(llvm::Triple{function.getParent()->getTargetTriple()}),
        assumptions(function),
        basic(function.getDataLayout(), function, library, assumptions) {
    results.addAAResult(basic);
  }
  llvm_adapter::alias_source source() {
    return [this](llvm::Function&) -> llvm::AAResults& { return results; };
  }
};

}  // namespace regraft::test::llvm_tests
