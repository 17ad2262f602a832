; Nothing moves in a function that setjmp re-enters, that a collector scans, or that will be split.
; PASSES(MOVE): regraft-sink,regraft-hoist,regraft-schedule<order=random;seed=1>
; PASSES(PART): regraft-partition

declare i32 @setjmp(ptr) returns_twice

; MOVE-LABEL: define i32 @jumps
; MOVE: %kept = mul
; MOVE-NEXT: %again = call i32 @setjmp
; PART-LABEL: define i32 @jumps
; PART: %kept = call i32 @
; PART-NEXT: %again = call i32 @setjmp
define i32 @jumps(ptr %buffer, i32 %x) {
entry:
  %kept = mul i32 %x, 3
  %again = call i32 @setjmp(ptr %buffer)
  %first = icmp eq i32 %again, 0
  br i1 %first, label %start, label %resume
start:
  ret i32 0
resume:
  ret i32 %kept
}

; MOVE-LABEL: define i32 @builtin_jumps
; MOVE: %kept = mul
; MOVE-NEXT: %again = call i32 @llvm.eh.sjlj.setjmp
define i32 @builtin_jumps(ptr %buffer, i32 %x) {
entry:
  %kept = mul i32 %x, 3
  %again = call i32 @llvm.eh.sjlj.setjmp(ptr %buffer)
  %first = icmp eq i32 %again, 0
  br i1 %first, label %start, label %resume
start:
  ret i32 0
resume:
  ret i32 %kept
}

; MOVE-LABEL: define i64 @collected
; MOVE: %address = ptrtoint
; MOVE-NEXT: call void @poll
; PART-LABEL: define i64 @collected
; PART: %address = ptrtoint
; PART-NEXT: call void @poll
declare void @poll()
define i64 @collected(ptr %object, i1 %c) gc "shadow-stack" {
entry:
  %address = ptrtoint ptr %object to i64
  call void @poll()
  br i1 %c, label %yes, label %no
yes:
  ret i64 %address
no:
  ret i64 0
}

@local = thread_local global i32 0

; MOVE-LABEL: define ptr @suspends
; MOVE: %mine = call ptr @llvm.threadlocal.address
; MOVE-NEXT: @llvm.coro.suspend
; PART-LABEL: define ptr @suspends
; PART: %woken = icmp
define ptr @suspends() presplitcoroutine {
entry:
  %mine = call ptr @llvm.threadlocal.address(ptr @local)
  %state = call i8 @llvm.coro.suspend(token none, i1 false)
  %woken = icmp eq i8 %state, 0
  br i1 %woken, label %yes, label %no
yes:
  ret ptr %mine
no:
  ret ptr null
}
