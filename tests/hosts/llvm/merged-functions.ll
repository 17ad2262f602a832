; Merged functions keep only what is still true of them. Each program exits with 7.
; RUN: llvm regraft-deduplicate -S $s -o out.ll && ! grep '@b(' out.ll && opt -O2 out.ll | status 7 lli
; RUN: through_mlir regraft-deduplicate $s >out.ll && ! grep '@b(' out.ll && opt -O2 out.ll | status 7 lli
; -----
; Merging must not leave norecurse on a function that now recurses.
@g = internal global i32 0
define internal i32 @a(i32 %v, ptr %cb) norecurse noinline {
  store i32 %v, ptr @g
  call void %cb()
  %r = load i32, ptr @g
  ret i32 %r
}
define internal i32 @b(i32 %v, ptr %cb) norecurse noinline {
  store i32 %v, ptr @g
  call void %cb()
  %r = load i32, ptr @g
  ret i32 %r
}
define void @nothing() { ret void }
define void @inner() {
  call i32 @b(i32 7, ptr @nothing)
  ret void
}
define i32 @main() {
  %r = call i32 @a(i32 1, ptr @inner)
  ret i32 %r
}
; -----
; The twin that stays is the one that runs inside the other.
@g = internal global i32 0
define internal i32 @a(i32 %v, ptr %cb) norecurse noinline {
  store i32 %v, ptr @g
  call void %cb()
  %r = load i32, ptr @g
  ret i32 %r
}
define internal i32 @b(i32 %v, ptr %cb) norecurse noinline {
  store i32 %v, ptr @g
  call void %cb()
  %r = load i32, ptr @g
  ret i32 %r
}
define void @nothing() { ret void }
define void @inner() {
  call i32 @a(i32 7, ptr @nothing)
  ret void
}
define i32 @main() {
  %r = call i32 @b(i32 1, ptr @inner)
  ret i32 %r
}
; -----
; Neither of the two that nest is the one that stays.
@g = internal global i32 0
define internal i32 @a(i32 %v, ptr %cb) norecurse noinline {
  store i32 %v, ptr @g
  call void %cb()
  %r = load i32, ptr @g
  ret i32 %r
}
define internal i32 @b(i32 %v, ptr %cb) norecurse noinline {
  store i32 %v, ptr @g
  call void %cb()
  %r = load i32, ptr @g
  ret i32 %r
}
define internal i32 @c(i32 %v, ptr %cb) norecurse noinline {
  store i32 %v, ptr @g
  call void %cb()
  %r = load i32, ptr @g
  ret i32 %r
}
define void @nothing() { ret void }
define void @inner() {
  call i32 @c(i32 7, ptr @nothing)
  ret void
}
define i32 @main() {
  %r = call i32 @b(i32 1, ptr @inner)
  ret i32 %r
}
define i32 @other() {
  %r = call i32 @a(i32 0, ptr @nothing)
  ret i32 %r
}
; -----
; The functions that recurse are twins only because their callees are.
@g = internal global i32 0
define internal void @a_calls(ptr %cb) norecurse noinline {
  call void %cb()
  ret void
}
define internal i32 @a(i32 %v, ptr %cb) norecurse noinline {
  store i32 %v, ptr @g
  call void @a_calls(ptr %cb)
  %r = load i32, ptr @g
  ret i32 %r
}
define internal void @b_calls(ptr %cb) norecurse noinline {
  call void %cb()
  ret void
}
define internal i32 @b(i32 %v, ptr %cb) norecurse noinline {
  store i32 %v, ptr @g
  call void @b_calls(ptr %cb)
  %r = load i32, ptr @g
  ret i32 %r
}
define void @nothing() { ret void }
define void @inner() {
  call i32 @b(i32 7, ptr @nothing)
  ret void
}
define i32 @main() {
  %r = call i32 @a(i32 1, ptr @inner)
  ret i32 %r
}
; -----
; The callback is reached through a global.
@g = internal global i32 0
@hook = global ptr null
define internal i32 @a(i32 %v) norecurse noinline {
  store i32 %v, ptr @g
  %cb = load ptr, ptr @hook
  call void %cb()
  %r = load i32, ptr @g
  ret i32 %r
}
define internal i32 @b(i32 %v) norecurse noinline {
  store i32 %v, ptr @g
  %cb = load ptr, ptr @hook
  call void %cb()
  %r = load i32, ptr @g
  ret i32 %r
}
define void @nothing() { ret void }
define void @inner() {
  store ptr @nothing, ptr @hook
  call i32 @b(i32 7)
  ret void
}
define i32 @main() {
  store ptr @inner, ptr @hook
  %r = call i32 @a(i32 1)
  ret i32 %r
}
; -----
; The calls lose the attribute too, and the function keeps its others.
; RUN: llvm regraft-deduplicate -S $s | check
; CHECK-NOT: norecurse
; CHECK: attributes #0 = { noinline }
; CHECK-NOT: norecurse
@g = internal global i32 0
define internal i32 @a(i32 %v, ptr %cb) norecurse noinline {
  store i32 %v, ptr @g
  call void %cb()
  %r = load i32, ptr @g
  ret i32 %r
}
define internal i32 @b(i32 %v, ptr %cb) norecurse noinline {
  store i32 %v, ptr @g
  call void %cb()
  %r = load i32, ptr @g
  ret i32 %r
}
define void @nothing() { ret void }
define void @inner() {
  call i32 @b(i32 7, ptr @nothing) norecurse
  ret void
}
define i32 @main() {
  %r = call i32 @a(i32 1, ptr @inner) norecurse
  ret i32 %r
}
; -----
; A function that absorbs no twin stays norecurse.
; RUN: llvm regraft-deduplicate -S $s | check
; CHECK: define internal i32 @a({{.*}}) [[KEPT:#[0-9]]]
; CHECK: attributes [[KEPT]] = { noinline norecurse }
@g = internal global i32 0
define internal i32 @a(i32 %v, ptr %cb) norecurse noinline {
  store i32 %v, ptr @g
  call void %cb()
  %r = load i32, ptr @g
  ret i32 %r
}
define void @nothing() { ret void }
define void @inner() {
  store volatile i32 0, ptr @g
  ret void
}
define i32 @main() {
  %r = call i32 @a(i32 1, ptr @inner)
  ret i32 %r
}
; -----
; A tracer is told which function is entered, so traced twins stay apart.
; RUN: llvm regraft-deduplicate -S $s | grep -c "^define internal" | grep -x 2
; RUN: through_mlir regraft-deduplicate $s | grep -c "^define internal" | grep -x 2
@g = internal global i32 0
define internal void @a() "instrument-function-entry"="__cyg_profile_func_enter" {
  store volatile i32 1, ptr @g
  ret void
}
define internal void @b() "instrument-function-entry"="__cyg_profile_func_enter" {
  store volatile i32 1, ptr @g
  ret void
}
define void @main() {
  call void @a()
  call void @b()
  ret void
}
; -----
; So do functions that are patched one by one.
; RUN: llvm regraft-deduplicate -S $s | grep -c "^define internal" | grep -x 2
; RUN: through_mlir regraft-deduplicate $s | grep -c "^define internal" | grep -x 2
@g = internal global i32 0
define internal void @a() "patchable-function-entry"="5" {
  store volatile i32 1, ptr @g
  ret void
}
define internal void @b() "patchable-function-entry"="5" {
  store volatile i32 1, ptr @g
  ret void
}
define void @main() {
  call void @a()
  call void @b()
  ret void
}
; -----
; So do functions with an attribute that nothing describes.
; RUN: llvm regraft-deduplicate -S $s | grep -c "^define internal" | grep -x 2
; RUN: through_mlir regraft-deduplicate $s | grep -c "^define internal" | grep -x 2
@g = internal global i32 0
define internal void @a() "made-up" {
  store volatile i32 1, ptr @g
  ret void
}
define internal void @b() "made-up" {
  store volatile i32 1, ptr @g
  ret void
}
define void @main() {
  call void @a()
  call void @b()
  ret void
}
; -----
; A call marked nomerge keeps an address of its own.
; RUN: llvm regraft-deduplicate -S $s | grep -c "^define internal" | grep -x 2
declare void @fail()
define internal void @a() {
  call void @fail() nomerge
  ret void
}
define internal void @b() {
  call void @fail() nomerge
  ret void
}
define void @main() {
  call void @a()
  call void @b()
  ret void
}
; -----
; An atomic update that is not aligned is compiled otherwise.
; RUN: llvm regraft-deduplicate -S $s | grep -c "^define internal" | grep -x 2
; RUN: through_mlir regraft-deduplicate $s | grep -c "^define internal" | grep -x 2
@g = internal global i32 0
define internal void @a() {
  atomicrmw add ptr @g, i32 1 monotonic, align 4
  ret void
}
define internal void @b() {
  atomicrmw add ptr @g, i32 1 monotonic, align 1
  ret void
}
define void @main() {
  call void @a()
  call void @b()
  ret void
}
; -----
; A call that must keep its caller's frame is not the twin of one that need not.
; RUN: llvm regraft-deduplicate -S $s | grep -c "^define internal" | grep -x 2
declare void @walk_stack()
define internal void @a() {
  call void @walk_stack()
  ret void
}
define internal void @b() {
  notail call void @walk_stack()
  ret void
}
define void @main() {
  call void @a()
  call void @b()
  ret void
}
