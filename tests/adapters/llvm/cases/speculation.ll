; What may be undefined stays under its guard; what leaves a guard loses the metadata that rested on it.
; PASSES(HOIST): regraft-hoist

@g = global i32 0
declare void @use(i32, i32, i32, i32, i32) nosync nounwind willreturn memory(inaccessiblemem: write)
declare void @may_exit() memory(none)

; HOIST-LABEL: define void @guarded
; HOIST-NEXT: entry:
; HOIST-NEXT: %sure = load i32, ptr @g, align 4, !tbaa
; HOIST-NEXT: %safe = load i32, ptr @g, align 4{{$}}
; HOIST-NEXT: br label %loop
; HOIST: then:
; HOIST-NEXT: %quotient = sdiv
; HOIST-NEXT: %wild = load
; HOIST-NEXT: %defined = load i32, ptr @g, align 4, !noundef
; HOIST-NEXT: %strict = call i32 @llvm.smax.i32(i32 noundef %x
define void @guarded(i32 %x, ptr %p, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %sure = load i32, ptr @g, !tbaa !0
  br i1 %c, label %then, label %latch
then:
  %quotient = sdiv i32 1, %x
  %wild = load i32, ptr %p
  %safe = load i32, ptr @g, !tbaa !0
  %defined = load i32, ptr @g, !noundef !{}
  %strict = call i32 @llvm.smax.i32(i32 noundef %x, i32 0)
  call void @use(i32 %quotient, i32 %wild, i32 %safe, i32 %defined, i32 %strict)
  br label %latch
latch:
  %next = add i32 %i, %sure
  %done = icmp eq i32 %next, 9
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; HOIST-LABEL: define i32 @after_exit
; HOIST: call void @may_exit()
; HOIST-NEXT: %quotient = sdiv
define i32 @after_exit(i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @may_exit()
  %quotient = sdiv i32 1, %x
  %next = add i32 %i, %quotient
  %done = icmp eq i32 %next, 9
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %next
}

!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2, i64 0}
!2 = !{!"types"}
