; A body in the place of its call computes what the call did, before and after the optimiser.
; RUN: status 42 lli $s && llvm regraft-inline -S $s -o out.ll && check <out.ll
; RUN: llvm regraft-inline $s | status 42 lli && llvm regraft-inline $s | opt -O2 | status 42 lli

; -----
; Several returns, a call in the callee, and a cell, which must not be made anew in each trip.
; CHECK-NOT: define
; CHECK: define i32 @main(
; CHECK-NEXT: entry:
; CHECK-NEXT: alloca
; CHECK-NOT: call
define internal i32 @double(i32 %n) {
  %r = shl i32 %n, 1
  ret i32 %r
}
define internal i32 @step(i32 %n) {
entry:
  %cell = alloca i32
  store i32 %n, ptr %cell
  %small = icmp slt i32 %n, 10
  br i1 %small, label %grow, label %creep
grow:
  %twice = call i32 @double(i32 %n)
  ret i32 %twice
creep:
  %kept = load i32, ptr %cell
  %next = add i32 %kept, 1
  ret i32 %next
}
define i32 @main() {
entry:
  br label %head
head:
  %n = phi i32 [ 1, %entry ], [ %next, %head ]
  %next = call i32 @step(i32 %n)
  %more = icmp slt i32 %next, 42
  br i1 %more, label %head, label %done
done:
  ret i32 %next
}

; -----
; A `byval` parameter is a copy, which the callee may change.
; CHECK: call void @clear(
define internal void @clear(ptr byval(i32) %copy) {
  store i32 0, ptr %copy
  ret void
}
define i32 @main() {
  %cell = alloca i32
  store i32 42, ptr %cell
  call void @clear(ptr byval(i32) %cell)
  %r = load i32, ptr %cell
  ret i32 %r
}

; -----
; `tail` promised that the argument is not in the callee's frame, but it is in the caller's.
; CHECK-LABEL: define i32 @main(
; CHECK: %{{[^ ]*}} = call i32 @read(
define i32 @read(ptr %from) noinline {
  %r = load i32, ptr %from
  ret i32 %r
}
define internal i32 @forward(ptr %from) {
  %r = tail call i32 @read(ptr %from)
  ret i32 %r
}
define i32 @main() {
  %cell = alloca i32
  store i32 42, ptr %cell
  %r = call i32 @forward(ptr %cell)
  ret i32 %r
}

; -----
; Alias scopes hold within one call. The second has its pointers the other way round.
; CHECK-NOT: !noalias
define internal void @copy(ptr %to, ptr %from) {
  %v = load i32, ptr %from, !alias.scope !0
  %w = add i32 %v, 1
  store i32 %w, ptr %to, !noalias !0
  ret void
}
define i32 @both(ptr %a, ptr %b) noinline {
  store i32 40, ptr %a
  call void @copy(ptr %b, ptr %a)
  call void @copy(ptr %a, ptr %b)
  %r = load i32, ptr %a
  ret i32 %r
}
define i32 @main() {
  %a = alloca i32
  %b = alloca i32
  %r = call i32 @both(ptr %a, ptr %b)
  ret i32 %r
}
!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}

; -----
; What the linker may replace, what is recursive, and what is compiled for another processor all stay.
; CHECK-LABEL: define i32 @main(
; CHECK-COUNT-3: call i32
define weak i32 @replaceable() {
  ret i32 30
}
define internal i32 @count(i32 %n) {
  %zero = icmp eq i32 %n, 0
  br i1 %zero, label %done, label %more
more:
  %less = sub i32 %n, 1
  %rest = call i32 @count(i32 %less)
  %r = add i32 %rest, 1
  ret i32 %r
done:
  ret i32 0
}
define internal i32 @special() "target-features"="+sse4.2" {
  ret i32 2
}
define i32 @main() {
  %a = call i32 @replaceable()
  %b = call i32 @count(i32 10)
  %c = call i32 @special()
  %ab = add i32 %a, %b
  %r = add i32 %ab, %c
  ret i32 %r
}

; -----
; Two intrinsics are legal only in the entry block, which a callee of several blocks splits.
; RUN: llvm regraft-inline,verify -S $s | check
; CHECK-NOT: @two
define internal void @two() {
  br label %b
b:
  ret void
}
define i32 @main() {
  %c = alloca i32
  call void @two()
  call void (...) @llvm.localescape(ptr %c)
  ret i32 42
}
declare void @barrier() convergent
define void @kernel() convergent {
  call void @two()
  %token = call token @llvm.experimental.convergence.entry()
  call void @barrier() [ "convergencectrl"(token %token) ]
  ret void
}
