// The LLVM adapter: its constructors and its concepts.
#include <doctest/doctest.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

#include <regraft/adapters/llvm/adapter.hpp>
#include <regraft/regraft.hpp>

namespace api_0_1::llvm_tests {
namespace {

using regraft::llvm_adapter;

static_assert(regraft::navigable_ir<llvm_adapter> && regraft::outlinable_ir<llvm_adapter> &&
              regraft::flow_ir<llvm_adapter> && regraft::signature_ir<llvm_adapter> &&
              regraft::mergeable_ir<llvm_adapter>);

TEST_CASE("0.1: the LLVM adapter") {
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  const auto module = llvm::parseAssemblyString(
      "define i32 @f(i32 %x) {\n %y = mul i32 %x, %x\n ret i32 %y\n}", error, context);
  llvm::Function& function = *module->getFunction("f");
  llvm_adapter part{function, llvm_adapter::alias_source{}};
  CHECK(&part.module() == module.get());
  llvm_adapter ir{*module};
  CHECK(regraft::outline_op(ir, &function.front().front()).functions.size() == 1);
  CHECK_FALSE(llvm::verifyModule(*module));
}

}  // namespace
}  // namespace api_0_1::llvm_tests
