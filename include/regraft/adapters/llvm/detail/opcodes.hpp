// What kind of work each LLVM opcode does. One that is not listed has unknown effects, and never moves.
#pragma once

#include <cstdint>

#include <llvm/IR/Instruction.h>

#include <regraft/adapters/llvm/detail/versions.hpp>

namespace regraft::detail::llvm_ir {

enum class opcode_role : std::uint8_t {
  unknown,
  /// A result for any operands, and nothing else.
  arithmetic,
  /// The same, but undefined for some operands.
  division,
  /// Reads, writes or orders memory.
  access,
  call,
  /// Makes or reads a part of its function's frame.
  frame,
  /// Starts or ends a block.
  control,
};

constexpr opcode_role role_of_opcode(unsigned opcode) {
  using op = llvm::Instruction;
  // clang-format off
  switch (opcode) {
    case op::Add: case op::Sub: case op::Mul: case op::Shl: case op::LShr: case op::AShr: case op::And:
    case op::Or: case op::Xor: case op::FNeg: case op::FAdd: case op::FSub: case op::FMul: case op::FDiv:
    case op::FRem: case op::ICmp: case op::FCmp: case op::Select: case op::Freeze: case op::GetElementPtr:
    case op::Trunc: case op::ZExt: case op::SExt: case op::FPToUI: case op::FPToSI: case op::UIToFP:
    case op::SIToFP: case op::FPTrunc: case op::FPExt: case op::PtrToInt: case ptrtoaddr_opcode:
    case op::IntToPtr: case op::BitCast: case op::AddrSpaceCast: case op::ExtractElement:
    case op::InsertElement: case op::ShuffleVector: case op::ExtractValue: case op::InsertValue:
      return opcode_role::arithmetic;
    case op::UDiv: case op::SDiv: case op::URem: case op::SRem:
      return opcode_role::division;
    case op::Load: case op::Store: case op::Fence: case op::AtomicCmpXchg: case op::AtomicRMW:
      return opcode_role::access;
    case op::Call:
      return opcode_role::call;
    case op::Alloca: case op::VAArg:
      return opcode_role::frame;
    case op::PHI: case op::Ret: case op::Br: case op::Switch: case op::IndirectBr: case op::Invoke:
    case op::CallBr: case op::Unreachable: case op::Resume: case op::LandingPad: case op::CleanupPad:
    case op::CleanupRet: case op::CatchPad: case op::CatchRet: case op::CatchSwitch:
      return opcode_role::control;
    default:
      return opcode_role::unknown;
  }
  // clang-format on
}

}  // namespace regraft::detail::llvm_ir
