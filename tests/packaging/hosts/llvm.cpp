// A program that links regraft::llvm and nothing else. It outlines one instruction.
#include <llvm/IR/IRBuilder.h>

#include <regraft/adapters/llvm/adapter.hpp>
#include <regraft/transform/outline.hpp>

int main() {
  llvm::LLVMContext context;
  llvm::Module module{"consumer", context};
  llvm::IRBuilder<> builder{context};
  auto* type = llvm::FunctionType::get(builder.getInt32Ty(), builder.getInt32Ty(), false);
  auto* function = llvm::Function::Create(type, llvm::Function::ExternalLinkage, "square", module);
  builder.SetInsertPoint(llvm::BasicBlock::Create(context, "", function));
  builder.CreateRet(builder.CreateMul(function->getArg(0), function->getArg(0)));

  regraft::llvm_adapter ir{module};
  regraft::outline_op(ir, &function->front().front());
  return module.size() == 2 ? 0 : 1;
}
