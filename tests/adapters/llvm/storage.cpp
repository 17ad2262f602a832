// What the LLVM adapter says about objects, accesses and conflicts.
#include <llvm/Analysis/TypeBasedAliasAnalysis.h>

#include "program.hpp"
#include "support/storage_text.hpp"

namespace llvm_storage_tests {
namespace {

using regraft::llvm_adapter;
using regraft::test::llvm_tests::basic_aliases;
using regraft::test::llvm_tests::program;

llvm::Instruction* nth(const program& input, int index) {
  return &*std::next(input.f()->front().begin(), index);
}

static_assert(regraft::supplies::storage_of<llvm_adapter> &&
              regraft::supplies::storage_accesses<llvm_adapter>);

TEST_CASE("a pointer is a view of the object that it is based on") {
  const program input{R"(
    @g = global [2 x i32] zeroinitializer
    declare noalias ptr @make()
    declare ptr @find()
    define void @f(ptr noalias %p, i1 %c, i64 %n) {
      %cell = alloca [4 x i32]
      %inner = getelementptr i32, ptr %cell, i64 %n
      %cast = addrspacecast ptr %inner to ptr addrspace(1)
      %heap = call ptr @make()
      %found = call ptr @find()
      %either = select i1 %c, ptr %cell, ptr %heap
      %global = getelementptr i32, ptr @g, i64 %n
      %forged = inttoptr i64 %n to ptr
      ret void
    dead:
      %itself = getelementptr i8, ptr %other, i64 1
      %other = getelementptr i8, ptr %itself, i64 1
      %alone = getelementptr i8, ptr %alone, i64 1
      ret void
    })"};
  llvm_adapter ir{*input.module};
  const auto storage = [&](llvm::StringRef name) {
    return regraft::test::storage_text(ir, input.value(name));
  };
  CHECK(storage("cast") == "view allocation");
  CHECK(storage("heap") == "allocation");
  CHECK(storage("p") == "external");
  CHECK(storage("global") == "view external");
  for (const char* name : {"found", "either", "forged", "n", "itself", "alone"})
    CHECK(storage(name) == "unknown");
}

TEST_CASE("only what touches its operands' memory and orders nothing else lists its accesses") {
  const program input{R"(
    declare void @local(ptr readonly, ptr readnone, ptr) memory(argmem: readwrite) nosync
    declare void @unlock(ptr) memory(argmem: readwrite)
    declare void @free(ptr) memory(argmem: readwrite, inaccessiblemem: readwrite) nosync
    declare void @barrier(ptr) memory(argmem: readwrite) nosync convergent
    define void @f(ptr %p, ptr %q, ptr %r) {
      %v = load ptr, ptr %p
      store ptr %v, ptr %q
      call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)
      call void @local(ptr %p, ptr %q, ptr %r)
      call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 true)
      store volatile i32 0, ptr %p
      store atomic i32 0, ptr %p monotonic, align 4
      %old = atomicrmw add ptr %p, i32 1 acq_rel
      fence release
      call void @unlock(ptr %p)
      call void @free(ptr %p)
      call void @barrier(ptr %p)
      call void @llvm.stackrestore(ptr %p)
      ret void
    })"};
  llvm_adapter ir{*input.module};
  const auto accesses = [&](int index) { return regraft::test::accesses_text(ir, nth(input, index)); };
  CHECK(accesses(0) == "r0");
  CHECK(accesses(1) == "w1");
  CHECK(accesses(2) == "w0 r1");
  CHECK(accesses(3) == "r0 w2");
  for (int index = 4; index < 13; ++index) CHECK_MESSAGE(accesses(index) == "", index);
}

TEST_CASE("types tell only what a later load sees, and an op in no block conflicts") {
  const program input{R"(
    define void @f(ptr %p, ptr %q, ptr noalias %own) {
      store i32 1, ptr %p, !tbaa !3
      store float 2.0, ptr %q, !tbaa !4
      %v = load i32, ptr %p, !tbaa !3
      store i32 %v, ptr %own
      ret void
    }
    !0 = !{!"root"}
    !1 = !{!"int", !0}
    !2 = !{!"float", !0}
    !3 = !{!1, !1, i64 0}
    !4 = !{!2, !2, i64 0})"};
  basic_aliases aliases{*input.f()};
  llvm::TypeBasedAAResult types{false};
  aliases.results.addAAResult(types);
  llvm_adapter ir{*input.module, aliases.source()};
  const auto conflicts = [&](int a, int b) {
    CHECK(ir.conflicts(nth(input, a), nth(input, b)) == ir.conflicts(nth(input, b), nth(input, a)));
    return ir.conflicts(nth(input, a), nth(input, b));
  };
  CHECK(conflicts(0, 1));
  CHECK(conflicts(1, 2));
  CHECK(ir.may_read_from(nth(input, 2), nth(input, 0)));
  CHECK_FALSE(ir.may_read_from(nth(input, 2), nth(input, 1)));
  CHECK_FALSE(conflicts(0, 3));

  llvm::Instruction* const copy = llvm_adapter::clone(nth(input, 2));
  CHECK(ir.conflicts(copy, nth(input, 3)));
  ir.erase(copy);
}

}  // namespace
}  // namespace llvm_storage_tests
