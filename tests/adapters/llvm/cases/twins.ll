; Twins merge, with their callers. Flags, metadata, case values, callees and a visible address tell them apart.
; EXITS: 0
; PASSES(MERGE): regraft-deduplicate
; MERGE-NOT: _twin

@cell = global i32 3
@address = global ptr @compared

define internal i32 @plus(i32 %x) {
  %r = add i32 %x, 1
  ret i32 %r
}

define internal i32 @plus_twin(i32 %x) {
  %r = add i32 %x, 1
  ret i32 %r
}

define internal i32 @plus_two(i32 %x) {
  %r = add i32 %x, 2
  ret i32 %r
}

define internal i32 @no_wrap(i32 %x) {
  %r = add nsw i32 %x, 1
  ret i32 %r
}

define internal i32 @cold(i32 %x) cold {
  %r = add i32 %x, 1
  ret i32 %r
}

define internal i32 @compared(i32 %x) {
  %r = add i32 %x, 1
  ret i32 %r
}

define internal i32 @caller(i32 %x) {
  %r = call i32 @plus(i32 %x)
  ret i32 %r
}

define internal i32 @caller_twin(i32 %x) {
  %r = call i32 @plus_twin(i32 %x)
  ret i32 %r
}

define internal i32 @maximum(i32 %x) {
  %r = call i32 @llvm.smax.i32(i32 %x, i32 2)
  ret i32 %r
}

define internal i32 @minimum(i32 %x) {
  %r = call i32 @llvm.smin.i32(i32 %x, i32 2)
  ret i32 %r
}

define internal i32 @read(i32 %x) {
  %r = load i32, ptr @cell
  ret i32 %r
}

define internal i32 @read_small(i32 %x) {
  %r = load i32, ptr @cell, !range !{i32 0, i32 9}
  ret i32 %r
}

define internal i32 @is_one(i32 %x) {
entry:
  switch i32 %x, label %no [ i32 1, label %yes ]
yes:
  br label %no
no:
  %r = phi i32 [ 0, %entry ], [ 1, %yes ]
  ret i32 %r
}

define internal i32 @is_two(i32 %x) {
entry:
  switch i32 %x, label %no [ i32 2, label %yes ]
yes:
  br label %no
no:
  %r = phi i32 [ 0, %entry ], [ 1, %yes ]
  ret i32 %r
}

define internal i32 @counts(i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %x, %entry ], [ %next, %loop ]
  %next = sub i32 %i, 1
  %done = icmp eq i32 %next, 0
  br i1 %done, label %exit, label %loop, !llvm.loop !0
exit:
  ret i32 %next
}

define internal i32 @counts_twin(i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %x, %entry ], [ %next, %loop ]
  %next = sub i32 %i, 1
  %done = icmp eq i32 %next, 0
  br i1 %done, label %exit, label %loop, !llvm.loop !1
exit:
  ret i32 %next
}

; MERGE-LABEL: define i32 @main
; MERGE-NEXT: @plus(
; MERGE-NEXT: @plus(
; MERGE-NEXT: @plus_two(
; MERGE-NEXT: @no_wrap(
; MERGE-NEXT: @cold(
; MERGE-NEXT: @compared(
; MERGE-NEXT: @caller(
; MERGE-NEXT: @caller(
; MERGE-NEXT: @maximum(
; MERGE-NEXT: @minimum(
; MERGE-NEXT: @read(
; MERGE-NEXT: @read_small(
; MERGE-NEXT: @is_one(
; MERGE-NEXT: @is_two(
; MERGE-NEXT: @counts(
; MERGE-NEXT: @counts(
define i32 @main() {
  %plus = call i32 @plus(i32 1)
  %plus_again = call i32 @plus_twin(i32 1)
  %plus_two = call i32 @plus_two(i32 1)
  %no_wrap = call i32 @no_wrap(i32 1)
  %cold = call i32 @cold(i32 1)
  %compared = call i32 @compared(i32 1)
  %caller = call i32 @caller(i32 1)
  %caller_again = call i32 @caller_twin(i32 1)
  %maximum = call i32 @maximum(i32 1)
  %minimum = call i32 @minimum(i32 1)
  %read = call i32 @read(i32 1)
  %read_small = call i32 @read_small(i32 1)
  %is_one = call i32 @is_one(i32 1)
  %is_two = call i32 @is_two(i32 1)
  %counts = call i32 @counts(i32 1)
  %counts_again = call i32 @counts_twin(i32 1)
  ret i32 %is_two
}

!0 = distinct !{!0, !2}
!1 = distinct !{!1, !2}
!2 = !{!"llvm.loop.mustprogress"}
