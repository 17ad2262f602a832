; Code stays in a function whose attributes or convention say so, or say something unknown.
; RUN: llvm 'regraft-partition,regraft-outline<ops=mul>' -S $s | grep -c '^define' | grep -x 1
; RUN: through_mlir regraft-partition $s | grep -c '^define' | grep -x 1
; -----
; Nothing leaves a function marked "nooutline".
define i32 @keep(i32 %x) "nooutline" {
  %y = mul i32 %x, %x
  ret i32 %y
}
; -----
; The attribute counts among others, and whatever its value.
define i32 @keep(i32 %x) nounwind "target-cpu"="x86-64" "nooutline"="true" {
  %y = mul i32 %x, %x
  ret i32 %y
}
; -----
; Nobody knows whether a new function needs an attribute that nothing describes.
define i32 @keep(i32 %x) "made-up"="7" {
  %y = mul i32 %x, %x
  ret i32 %y
}
; -----
; An unsplit coroutine may go on in another thread.
define i32 @keep(i32 %x) presplitcoroutine {
  %y = mul i32 %x, %x
  ret i32 %y
}
; -----
; A hot patch replaces one function, and must find all its code there.
define i32 @keep(i32 %x) "marked_for_windows_hot_patching" {
  %y = mul i32 %x, %x
  ret i32 %y
}
; -----
; A function of the Haskell runtime has no C stack to call on.
define ghccc i32 @keep(i32 %x) {
  %y = mul i32 %x, %x
  ret i32 %y
}
; -----
; A streaming function would have to leave that mode for a call.
define i32 @keep(i32 %x) "aarch64_pstate_sm_enabled" {
  %y = mul i32 %x, %x
  ret i32 %y
}
; -----
; A call with an unknown attribute stays in its function.
; RUN: llvm regraft-partition -S $s | grep -c '^define' | grep -x 1
declare void @g(i32)
define void @keep(i32 %x) {
  call void @g(i32 %x) "made-up"
  call void @g(i32 "made-up" %x)
  ret void
}
; -----
; The refusal is explained, and the function next to it is partitioned.
; RUN: llvm 'regraft-partition<explain>' -S $s 2>&1 | check
; CHECK: @keep, %y: {{.*}}no call can be made from its block
; CHECK: define i32 @keep
; CHECK-NEXT: mul
; CHECK: define i32 @free
; CHECK-NEXT: call
define i32 @keep(i32 %x) "nooutline" {
  %y = mul i32 %x, %x
  ret i32 %y
}
define i32 @free(i32 %x) {
  %y = mul i32 %x, %x
  ret i32 %y
}
