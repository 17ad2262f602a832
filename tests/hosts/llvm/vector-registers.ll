; Both ends of every call pass a vector in the same registers. The code is only compiled, so any machine will do.
; -----
; A callee that takes a wide vector in two registers still gets it so.
; RUN: llvm 'regraft-outline<ops=fmul>' $s | llc | FileCheck --implicit-check-not=zmm $s
; RUN: through_mlir 'regraft-outline{ops=llvm.fmul}' $s | llc | FileCheck --implicit-check-not=zmm $s
; CHECK: callq outlined
target triple = "x86_64-unknown-linux-gnu"
declare void @g(<16 x float>)
define void @f(ptr %p) "target-cpu"="skylake-avx512" "min-legal-vector-width"="256" {
  %x = load <16 x float>, ptr %p
  %y = fmul <16 x float> %x, %x
  call void @g(<16 x float> %y)
  ret void
}
; -----
; The function's own parameter and result stay in two registers.
; RUN: llvm regraft-partition $s | llc | FileCheck --implicit-check-not=zmm $s
; RUN: through_mlir regraft-partition $s | llc | FileCheck --implicit-check-not=zmm $s
; CHECK: callq outlined
target triple = "x86_64-unknown-linux-gnu"
define <16 x float> @f(<16 x float> %x) "target-cpu"="skylake-avx512" "min-legal-vector-width"="0" {
  %y = fmul <16 x float> %x, %x
  ret <16 x float> %y
}
; -----
; Pruning a parameter changes the registers of no other.
; RUN: llvm regraft-prune -S $s -o out.ll && grep -q '@inner(<16 x float> %x)' out.ll && llc <out.ll | FileCheck --implicit-check-not=zmm $s
; CHECK: callq inner
target triple = "x86_64-unknown-linux-gnu"
declare void @g(<16 x float>)
define internal void @inner(i32 %unused, <16 x float> %x) #0 {
  call void @g(<16 x float> %x)
  ret void
}
define void @f(ptr %p) #0 {
  %x = load <16 x float>, ptr %p
  call void @inner(i32 0, <16 x float> %x)
  ret void
}
attributes #0 = { "target-cpu"="skylake-avx512" "min-legal-vector-width"="256" }
; -----
; A vector of pointers is as wide as any other.
; RUN: llvm regraft-partition -S $s | check
; RUN: needs 21 'in whose MLIR a vector of pointers may cross a call'; through_mlir regraft-partition $s | check
; CHECK: "min-legal-vector-width"="512"
target triple = "x86_64-unknown-linux-gnu"
define ptr @f(ptr %p) "target-cpu"="skylake-avx512" "min-legal-vector-width"="0" {
  %x = load <8 x ptr>, ptr %p
  br label %next
next:
  %y = extractelement <8 x ptr> %x, i32 7
  ret ptr %y
}
; -----
; A function without AVX is always inlined into one with it, and its new function follows.
; RUN: llvm 'regraft-outline<ops=fmul>' -S $s -o out.ll && grep -q @outlined out.ll && opt -passes=always-inline out.ll | llc | check
; RUN: through_mlir 'regraft-outline{ops=llvm.fmul}' $s >out.ll && grep -q @outlined out.ll && opt -passes=always-inline out.ll | llc | check
; CHECK-LABEL: f:
; CHECK: vmulps %ymm
target triple = "x86_64-unknown-linux-gnu"
define internal void @square(ptr %p) alwaysinline {
  %x = load <8 x float>, ptr %p
  %y = fmul <8 x float> %x, %x
  store <8 x float> %y, ptr %p
  ret void
}
define void @f(ptr %p) "target-features"="+avx2" {
  call void @square(ptr %p)
  ret void
}
; -----
; It is the call that asks for inlining, of a function that is not optimised.
; RUN: llvm 'regraft-outline<ops=fmul>' -S $s -o out.ll && grep -q @outlined out.ll && opt -passes=always-inline out.ll | llc | check
; RUN: needs 21 'whose MLIR imports alwaysinline on a call'; through_mlir 'regraft-outline{ops=llvm.fmul}' $s >out.ll && grep -q @outlined out.ll && opt -passes=always-inline out.ll | llc | check
; CHECK-LABEL: f:
; CHECK: vmulps %ymm
target triple = "x86_64-unknown-linux-gnu"
define internal void @square(ptr %p) noinline optnone {
  %x = load <8 x float>, ptr %p
  %y = fmul <8 x float> %x, %x
  store <8 x float> %y, ptr %p
  ret void
}
define void @f(ptr %p) "target-features"="+avx2" {
  call void @square(ptr %p) alwaysinline
  ret void
}
; -----
; A vector of pointers also stays in two registers. MLIR 20 has a type of its own for it.
; RUN: llvm 'regraft-outline<ops=fmul>' $s | llc | FileCheck --implicit-check-not=zmm $s
; RUN: through_mlir 'regraft-outline{ops=llvm.fmul}' $s | llc | FileCheck --implicit-check-not=zmm $s
; CHECK: callq outlined
target triple = "x86_64-unknown-linux-gnu"
declare void @g(<8 x ptr>)
define void @f(ptr %p, ptr %q) "target-cpu"="skylake-avx512" "min-legal-vector-width"="256" {
  %x = load <16 x float>, ptr %p
  %y = fmul <16 x float> %x, %x
  store <16 x float> %y, ptr %p
  %z = load <8 x ptr>, ptr %q
  call void @g(<8 x ptr> %z)
  ret void
}
