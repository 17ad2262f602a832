; A new function takes and returns only what its target can. Each case is still partitioned.
; RUN: llvm regraft-partition -S $s -o out.ll && grep -q 'define internal' out.ll && llc out.ll -o /dev/null
; RUN: through_mlir regraft-partition $s >out.ll && grep -q 'define internal' out.ll && llc out.ll -o /dev/null
; -----
; A new function returns only what its target can return.
; RUN: llvm 'regraft-partition<ops=add>' -S $s -o out.ll && grep -q 'define internal' out.ll && llc out.ll -o /dev/null
; RUN: through_mlir 'regraft-partition{ops=llvm.add}' $s | llc -o /dev/null
target triple = "bpfel"
define i64 @f(i64 %x, i64 %y) {
  %a = add i64 %x, %y
  %b = add i64 %a, %y
  %c = mul i64 %a, %b
  ret i64 %c
}
; -----
; BPF passes five values.
target triple = "bpfeb"
define i64 @f(ptr %p) {
  %a = load volatile i64, ptr %p
  %b = load volatile i64, ptr %p
  %c = load volatile i64, ptr %p
  %d = load volatile i64, ptr %p
  %e = load volatile i64, ptr %p
  %f = load volatile i64, ptr %p
  br label %sum
sum:
  %ab = add i64 %a, %b
  %abc = add i64 %ab, %c
  %abcd = add i64 %abc, %d
  %abcde = add i64 %abcd, %e
  %all = add i64 %abcde, %f
  ret i64 %all
}
; -----
; An integer of two registers stays on one side of a BPF call.
target triple = "bpfel"
define i64 @f(i64 %x, ptr %p) {
  %y = add i64 %x, 1
  %wide = zext i64 %y to i128
  br label %next
next:
  store i128 %wide, ptr %p
  ret i64 %x
}
; -----
; So does the pair that a compare-and-swap gives.
target triple = "bpfel"
define i64 @f(ptr %p, i64 %x) {
  %y = add i64 %x, 1
  %pair = cmpxchg ptr %p, i64 %x, i64 %y monotonic monotonic
  br label %next
next:
  %old = extractvalue { i64, i1 } %pair, 0
  ret i64 %old
}
; -----
; A vector would take more registers than BPF has.
target triple = "bpfel"
define void @f(ptr %p, i64 %i) {
  %q = getelementptr i64, ptr %p, i64 %i
  %v = load <8 x i64>, ptr %q
  br label %next
next:
  store <8 x i64> %v, ptr %p
  ret void
}
; -----
; One instruction with six inputs is refused by name, and says why.
; RUN: llvm 'regraft-outline<ops=getelementptr;explain>' $s 2>said | llc -o /dev/null && grep 'too many inputs' said
target triple = "bpfel"
define ptr @f(ptr %p, i64 %a, i64 %b, i64 %c, i64 %d) {
  %e = load i64, ptr %p
  %q = getelementptr [2 x [2 x [2 x [2 x i8]]]], ptr %p, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e
  ret ptr %q
}
; -----
; A WebAssembly reference cannot go through memory with a second result.
target triple = "wasm32-unknown-unknown"
declare ptr addrspace(10) @make(i32)
declare void @use(ptr addrspace(10), i32)
define void @f(i32 %x) "target-features"="+reference-types" {
  %y = add i32 %x, 1
  %reference = call ptr addrspace(10) @make(i32 %y)
  br label %next
next:
  call void @use(ptr addrspace(10) %reference, i32 %y)
  ret void
}
; -----
; Without SSE, x86-64 computes with a double but cannot return one.
target triple = "x86_64-unknown-linux-gnu"
define void @f(ptr %p, i64 %i) "target-features"="+x87,-sse,-sse2" {
  %q = getelementptr double, ptr %p, i64 %i
  br label %compute
compute:
  %x = load double, ptr %q
  %y = fmul double %x, %x
  br label %next
next:
  store double %y, ptr %p
  ret void
}
; -----
; A graphics shader calls nothing.
; RUN: llvm regraft-partition $s | llc -mcpu=gfx900 -o /dev/null
; RUN: needs 22 'whose MLIR imports this convention'; through_mlir regraft-partition $s | llc -mcpu=gfx900 -o /dev/null
target triple = "amdgcn--amdpal"
define amdgpu_ps float @f(float %x) {
  %y = fmul float %x, %x
  ret float %y
}
; -----
; Nor does any code for R600.
; RUN: llvm regraft-partition $s | llc -mcpu=cypress -o /dev/null
target triple = "r600"
define amdgpu_kernel void @f(ptr addrspace(1) %p, i32 %x) noinline optnone {
  %y = mul i32 %x, %x
  store i32 %y, ptr addrspace(1) %p
  ret void
}
; -----
; An operand that assembly wants as an immediate is still folded to one.
; RUN: llvm regraft-partition $s | llc -o /dev/null
target triple = "x86_64-unknown-linux-gnu"
define void @f() {
  %half = add i32 20, 1
  %whole = mul i32 %half, 2
  call void asm sideeffect "int $0", "i"(i32 %whole)
  ret void
}
; -----
; Both ends pass a wide vector in the same registers, though inlining lets one of them use wider ones.
; RUN: llvm 'regraft-outline<ops=fmul>,always-inline' $s | llc | check
; RUN: through_mlir 'regraft-outline{ops=llvm.fmul}' $s | opt -passes=always-inline | llc | check
; CHECK-LABEL: f:
; CHECK: vmovaps (%rdi), %zmm0
; CHECK-LABEL: outlined:
; CHECK: vmulps %zmm0, %zmm0, %zmm0
target triple = "x86_64-unknown-linux-gnu"
define internal void @wide() alwaysinline "target-cpu"="skylake-avx512" "min-legal-vector-width"="512" { ret void }
define void @f(ptr %p) "target-cpu"="skylake-avx512" "min-legal-vector-width"="0" {
  call void @wide()
  %x = load <16 x float>, ptr %p
  %y = fmul <16 x float> %x, %x
  store <16 x float> %y, ptr %p
  ret void
}
; -----
; On PowerPC, `Z` asks for memory and not for an immediate.
; RUN: llvm regraft-partition -S $s -o out.ll && grep -q 'define internal' out.ll && llc out.ll -o /dev/null
target triple = "powerpc64le-unknown-linux-gnu"
define void @f(ptr %p, i64 %i) {
  %q = getelementptr i64, ptr %p, i64 %i
  call void asm sideeffect "dcbt ${0:y}", "*Z"(ptr elementtype(i64) %q)
  ret void
}
