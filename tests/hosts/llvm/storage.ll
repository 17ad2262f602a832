; Accesses keep their order wherever they may meet, and only there. Each program exits with 42.
; RUN: for seed in {1..6}; do llvm "regraft-schedule<order=random;seed=$seed>" $s | status 42 lli || exit; done
; RUN: llvm 'regraft-partition<ops=store+getelementptr;unrelated>,regraft-schedule<order=random;seed=1>' $s | status 42 lli
; -----
; Stores through addresses that are computed from one cell, one of them by way of an integer.
define i32 @main() {
  %cell = alloca [4 x i32]
  %end = getelementptr i32, ptr %cell, i64 4
  %back = getelementptr i32, ptr %end, i64 -3
  %second = getelementptr i8, ptr %cell, i64 4
  %number = ptrtoint ptr %second to i64
  %forged = inttoptr i64 %number to ptr
  store i32 1, ptr %back
  store i32 2, ptr %second
  store i32 42, ptr %forged
  %r = load i32, ptr %back
  call void @llvm.memset.p0.i64(ptr %cell, i8 0, i64 16, i1 false)
  ret i32 %r
}
; -----
; Two parameters and a global are one cell.
@g = global i32 0
define i32 @f(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 42, ptr %q
  %r = load i32, ptr @g
  store i32 2, ptr %p
  ret i32 %r
}
define i32 @main() {
  %r = call i32 @f(ptr @g, ptr @g)
  ret i32 %r
}
; -----
; In C a store gives allocated memory a new type.
define void @f(ptr %p, ptr %q) {
  store float 1.0, ptr %p, !tbaa !{!1, !1, i64 0}
  store i32 42, ptr %q, !tbaa !{!2, !2, i64 0}
  ret void
}
define i32 @main() {
  %cell = alloca i32
  call void @f(ptr %cell, ptr %cell)
  %r = load i32, ptr %cell
  ret i32 %r
}
!0 = !{!"types"}
!1 = !{!"float", !0}
!2 = !{!"int", !0}
; -----
; So it does not pass an earlier load of the old type, be that an instruction or a call.
; RUN: llvm regraft-sink $s | status 42 lli
; RUN: llvm 'regraft-partition<ops=load+fptosi+store>' $s | status 42 lli
define i32 @in_one_block(ptr %p, ptr %q) {
  %x = load float, ptr %p, !tbaa !{!1, !1, i64 0}
  store i32 7, ptr %q, !tbaa !{!2, !2, i64 0}
  %r = fptosi float %x to i32
  ret i32 %r
}
define i32 @across_blocks(ptr %p, ptr %q, i1 %c) {
  %x = load float, ptr %p, !tbaa !{!1, !1, i64 0}
  store i32 7, ptr %q, !tbaa !{!2, !2, i64 0}
  br i1 %c, label %use, label %skip
use:
  %r = fptosi float %x to i32
  ret i32 %r
skip:
  ret i32 0
}
declare <1 x float> @llvm.masked.load.v1f32.p0(ptr, i32, <1 x i1>, <1 x float>)
define i32 @by_calls(ptr %p, ptr %q) {
  %x = call <1 x float> @llvm.masked.load.v1f32.p0(ptr %p, i32 4, <1 x i1> splat (i1 true), <1 x float> poison), !tbaa !{!1, !1, i64 0}
  call void @llvm.memset.p0.i64(ptr %q, i8 0, i64 4, i1 false), !tbaa !{!2, !2, i64 0}
  %e = extractelement <1 x float> %x, i32 0
  %r = fptosi float %e to i32
  ret i32 %r
}
define i32 @main() {
  %cell = alloca i32
  store float 14.0, ptr %cell
  %a = call i32 @in_one_block(ptr %cell, ptr %cell)
  store float 14.0, ptr %cell
  %b = call i32 @across_blocks(ptr %cell, ptr %cell, i1 true)
  store float 14.0, ptr %cell
  %c = call i32 @by_calls(ptr %cell, ptr %cell)
  %ab = add i32 %a, %b
  %r = add i32 %ab, %c
  ret i32 %r
}
!0 = !{!"types"}
!1 = !{!"float", !0}
!2 = !{!"int", !0}
; -----
; A load still goes back past a store of another type: out of a loop, or to an equal load.
; RUN: llvm regraft-hoist,regraft-cse -S $s | check
; CHECK: load float
; CHECK-NOT: load float
; CHECK: loop:
; CHECK-NOT: load float
define i32 @main() {
  %p = alloca float
  %q = alloca i32
  store float 21.0, ptr %p
  %sum = call float @f(ptr %p, ptr %q, i1 false)
  %r = fptosi float %sum to i32
  ret i32 %r
}
define float @f(ptr %p, ptr %q, i1 %again) {
  br label %loop
loop:
  %x = load float, ptr %p, !tbaa !{!1, !1, i64 0}
  store i32 7, ptr %q, !tbaa !{!2, !2, i64 0}
  br i1 %again, label %loop, label %done
done:
  %y = load float, ptr %p, !tbaa !{!1, !1, i64 0}
  %sum = fadd float %x, %y
  ret float %sum
}
!0 = !{!"types"}
!1 = !{!"float", !0}
!2 = !{!"int", !0}
; -----
; A cell is read before it is freed or moved. The allocator overwrites the start of a free block.
declare noalias ptr @malloc(i64) nounwind willreturn allockind("alloc,uninitialized") memory(inaccessiblemem: readwrite)
declare noalias ptr @realloc(ptr, i64) nounwind willreturn allockind("realloc") memory(argmem: readwrite, inaccessiblemem: readwrite)
declare void @free(ptr) nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite)
define i32 @main() {
  %a = call ptr @malloc(i64 8)
  %b = call ptr @malloc(i64 8)
  store i32 20, ptr %a
  store i32 22, ptr %b
  %x = load i32, ptr %a
  call void @free(ptr %a)
  %again = call ptr @malloc(i64 8)
  store i32 0, ptr %again
  %grown = call ptr @realloc(ptr %b, i64 65536)
  %y = load i32, ptr %grown
  call void @free(ptr %grown)
  %r = add i32 %x, %y
  ret i32 %r
}
; -----
; A call touches what its arguments point to.
define void @move(ptr writeonly %to, ptr readonly %from) nounwind willreturn nosync memory(argmem: readwrite) {
  %v = load i32, ptr %from
  store i32 %v, ptr %to
  ret void
}
define i32 @main() {
  %a = alloca i32
  %b = alloca i32
  %c = alloca i32
  store i32 1, ptr %b
  store i32 42, ptr %a
  call void @move(ptr %b, ptr %a)
  store i32 2, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %b, i64 4, i1 false)
  store i32 3, ptr %b
  %r = load i32, ptr %c
  ret i32 %r
}
; -----
; No access passes an atomic or volatile one, a fence, a call that may synchronise, the end of its cell's life, or a
; change of the stack pointer.
; RUN: for seed in {1..8}; do llvm "regraft-schedule<order=random;seed=$seed>" -S $s | check || exit; done
; CHECK: store i32 1
; CHECK: store atomic
; CHECK: store i32 2
; CHECK: fence
; CHECK: store i32 3
; CHECK: store volatile
; CHECK: store i32 4
; CHECK: call void @unlock
; CHECK: store i32 5
; CHECK: call void @llvm.lifetime.end
; CHECK: call void @llvm.stackrestore
; CHECK: store i32 6
declare void @share(ptr, ptr, ptr, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
declare void @unlock(ptr) nounwind willreturn memory(argmem: readwrite)
define void @f(ptr %flag, ptr %top) {
  %a = alloca i32
  %b = alloca i32
  %c = alloca i32
  %d = alloca i32
  call void @share(ptr %a, ptr %b, ptr %c, ptr %d)
  store i32 1, ptr %a
  store atomic i32 0, ptr %flag release, align 4
  store i32 2, ptr %b
  fence seq_cst
  store i32 3, ptr %c
  store volatile i32 0, ptr %flag
  store i32 4, ptr %d
  call void @unlock(ptr %flag)
  store i32 5, ptr %a
  call void @llvm.lifetime.end.p0(i64 4, ptr %a)
  call void @llvm.stackrestore.p0(ptr %top)
  store i32 6, ptr %b
  ret void
}
; -----
; Stores to a cell, to a `noalias` parameter and to another parameter come in any order.
; RUN: for seed in {1..16}; do llvm "regraft-schedule<order=random;seed=$seed>" -S $s | grep -o 'store i32 .' | tail -n 1; done | sort -u | wc -l | grep -x 3
define void @f(ptr noalias %p, ptr %q) {
  %a = alloca i32
  store i32 1, ptr %a
  store i32 2, ptr %p
  store i32 3, ptr %q
  ret void
}
