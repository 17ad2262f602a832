; Stack cells, their lifetime markers and the stack pointer stay in their function, and in order.
; EXITS: 23
; PASSES(PART): regraft-partition
; PASSES(MOVE): regraft-hoist,regraft-sink<clone>

declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)

; PART-LABEL: define i32 @scoped
; PART: %cell = alloca i32
; PART: call void @llvm.lifetime.start.p0({{(i64 4, )?}}ptr %cell)
; PART-NEXT: %v = call i32 @{{.*}}(ptr %cell)
; PART-NEXT: call void @llvm.lifetime.end.p0({{(i64 4, )?}}ptr %cell)
; MOVE-LABEL: define i32 @scoped
; MOVE-NEXT: entry:
; MOVE-NEXT: %cell = alloca i32
; MOVE: %v = load i32, ptr %cell
; MOVE-NEXT: call void @llvm.lifetime.end
define i32 @scoped(i1 %c) {
entry:
  %cell = alloca i32
  br i1 %c, label %use, label %skip
use:
  call void @llvm.lifetime.start.p0(i64 4, ptr %cell)
  store i32 20, ptr %cell
  %v = load i32, ptr %cell
  call void @llvm.lifetime.end.p0(i64 4, ptr %cell)
  br label %later
later:
  ret i32 %v
skip:
  ret i32 0
}

; PART-LABEL: define i32 @variable
; PART: %top = call ptr @llvm.stacksave
; PART-NEXT: %array = alloca i32, i32 %n
; PART: call void @llvm.stackrestore
; MOVE-LABEL: define i32 @variable
; MOVE: loop:
; MOVE: %top = call ptr @llvm.stacksave
; MOVE-NEXT: %array = alloca i32, i32 %n
; MOVE: %seen = load
; MOVE-NEXT: call void @llvm.stackrestore
define i32 @variable(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %top = call ptr @llvm.stacksave()
  %array = alloca i32, i32 %n
  %next = add i32 %i, 1
  store i32 %next, ptr %array
  %seen = load i32, ptr %array
  call void @llvm.stackrestore(ptr %top)
  %done = icmp eq i32 %next, 3
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %seen
}

define i32 @main() {
  %a = call i32 @scoped(i1 true)
  %b = call i32 @variable(i32 100)
  %sum = add i32 %a, %b
  ret i32 %sum
}
