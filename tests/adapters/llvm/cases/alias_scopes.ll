; An alias scope that a loop declares says nothing about two different trips.
; PASSES(HOIST): regraft-hoist
; EXITS: 7

@cell = global i32 0
@other = global i32 0

; A function with `restrict` parameters, inlined into a loop. The first trip writes @cell and does not read it;
; the second reads it and writes elsewhere.
; HOIST-LABEL: define i32 @renewed
; HOIST: read:
; HOIST-NEXT: %seen = load
define i32 @renewed() {
entry:
  br label %loop
loop:
  %second = phi i1 [ false, %entry ], [ true, %write ]
  %target = phi ptr [ @cell, %entry ], [ @other, %write ]
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  br i1 %second, label %read, label %write
read:
  %seen = load i32, ptr @cell, !alias.scope !0
  br label %write
write:
  %result = phi i32 [ 0, %loop ], [ %seen, %read ]
  store i32 7, ptr %target, !noalias !0
  br i1 %second, label %done, label %loop
done:
  ret i32 %result
}

; HOIST-LABEL: define void @declared_once
; HOIST: %seen = load
; HOIST: loop:
define void @declared_once(ptr %target, i1 %again) {
entry:
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  br label %loop
loop:
  %seen = load i32, ptr @cell, !alias.scope !0
  br label %write
write:
  store i32 %seen, ptr %target, !noalias !0
  br i1 %again, label %loop, label %done
done:
  ret void
}

define i32 @main() {
  %result = call i32 @renewed()
  ret i32 %result
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
