; A new function inherits how code is compiled, and nothing about the original as a whole.
; RUN: llvm regraft-partition -S $s | check
; RUN: through_mlir regraft-partition $s | opt -S | check
; -----
; An attribute that describes the whole original is not inherited.
; RUN: llvm 'regraft-partition<ops=fadd>' -S $s | grep 'define internal .*) unnamed_addr {'
; RUN: through_mlir 'regraft-partition{ops=llvm.fadd}' $s | opt -disable-output
define float @poly(float %x) #0 {
  %a = fmul float %x, %x
  %b = fadd float %a, %x
  ret float %b
}
declare <4 x float> @poly4(<4 x float>)
attributes #0 = { "vector-function-abi-variant"="_ZGV_LLVM_N4v_poly(poly4)" }
; -----
; The vector variants that OpenMP declares are those of the original.
; CHECK: define internal {{.*}} [[NEW:#[0-9]+]]
; CHECK: attributes [[NEW]] = { "no-trapping-math"="true" }
define i32 @f(i32 %x) "_ZGVbN4v_f" "no-trapping-math"="true" {
  %y = mul i32 %x, %x
  ret i32 %y
}
; -----
; The target is inherited, and the name of one version of a function is not.
; CHECK: define internal {{.*}} [[NEW:#[0-9]+]]
; CHECK: attributes [[NEW]] = { "min-legal-vector-width"="512" "target-features"="+avx2" }
define i32 @f(i32 %x) "fmv-features"="avx2" "min-legal-vector-width"="512" "target-features"="+avx2" {
  %y = mul i32 %x, %x
  ret i32 %y
}
; -----
; A hook is called for each entry of the original, and for no part of it.
; CHECK: define internal {{.*}} [[NEW:#[0-9]+]]
; CHECK: attributes [[NEW]] = { "frame-pointer"="all" }
define i32 @f(i32 %x) "fentry-call"="true" "frame-pointer"="all" {
  %y = mul i32 %x, %x
  ret i32 %y
}
; -----
; A kernel's launch bounds would make the new function look like a kernel.
; CHECK: define internal {{.*}} [[NEW:#[0-9]+]]
; CHECK: attributes [[NEW]] = { "denormal-fp-math-f32"="preserve-sign,preserve-sign" }
define i32 @f(i32 %x) "nvvm.maxntid"="64" "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %y = mul i32 %x, %x
  ret i32 %y
}
; -----
; A function that the loader replaces has symbols of its own.
; CHECK: define internal {{.*}} [[NEW:#[0-9]+]]
; CHECK: attributes [[NEW]] = { "no-builtins" }
define i32 @f(i32 %x) "loader-replaceable" "no-builtins" {
  %y = mul i32 %x, %x
  ret i32 %y
}
; -----
; A part need not behave as the whole does.
; CHECK: define internal {{.*}} [[NEW:#[0-9]+]]
; CHECK: attributes [[NEW]] = { nounwind }
define i32 @f(i32 %x) alwaysinline mustprogress nofree norecurse nosync speculatable willreturn memory(none) nounwind {
  %y = mul i32 %x, %x
  ret i32 %y
}
; -----
; Hardening and sanitizers cover every part.
; CHECK: define internal {{.*}} [[NEW:#[0-9]+]]
; CHECK: attributes [[NEW]] = { sanitize_address sspstrong uwtable "probe-stack"="inline-asm" }
define i32 @f(i32 %x) sspstrong sanitize_address uwtable "probe-stack"="inline-asm" {
  %y = mul i32 %x, %x
  ret i32 %y
}
; -----
; The code stays in its section and its partition.
; RUN: llvm regraft-partition -S $s | grep 'define internal .* section ".init.text" partition "boot"'
define i32 @f(i32 %x) section ".init.text" partition "boot" {
  %y = mul i32 %x, %x
  ret i32 %y
}
; -----
; Hardened jump tables are for every part, and the choice of a canonical address is the original's.
; CHECK: define internal {{.*}} [[NEW:#[0-9]+]]
; CHECK: attributes [[NEW]] = { "aarch64-jump-table-hardening" "sanitize_thread_no_checking_at_run_time" }
; RUN: llvm regraft-partition -S $s | check
define i32 @f(i32 %x) "aarch64-jump-table-hardening" "cfi-canonical-jump-table" "sanitize_thread_no_checking_at_run_time" {
  %y = mul i32 %x, %x
  ret i32 %y
}
