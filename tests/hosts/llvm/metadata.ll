; An instruction keeps only the metadata and attributes that are known to hold in its new place.
; RUN: llvm 'regraft-outline<ops=load>' -S $s | check
; -----
; In another function: facts, promises and types stay; what names a loop, and what nothing describes, goes.
; CHECK: define internal
; CHECK-NEXT: load i32, ptr %p, align 4, !tbaa !{{[0-9]+}}, !range !{{[0-9]+}}, !nontemporal !{{[0-9]+}}, !noundef !{{[0-9]+$}}
define i32 @f(ptr %p) {
  %x = load i32, ptr %p, !tbaa !0, !range !{i32 0, i32 9}, !nontemporal !{i32 1}, !noundef !{}, !llvm.access.group !3, !made.up !{}
  ret i32 %x
}
!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2, i64 0}
!2 = !{!"types"}
!3 = distinct !{}
; -----
; "Nothing has written this since the kernel began" is not what it would mean in a new function.
; CHECK: define internal
; CHECK-NEXT: load i32, ptr addrspace(1) %p, align 4{{$}}
define i32 @f(ptr addrspace(1) %p) {
  %x = load i32, ptr addrspace(1) %p, !amdgpu.noclobber !{}
  ret i32 %x
}
; -----
; What nothing describes may rest on a check, so it stays behind a call that may not return.
; RUN: for seed in 1 2 3 4; do llvm "regraft-schedule<order=random;seed=$seed>" -S $s | check || exit; done
; CHECK: call void @check
; CHECK-NEXT: %y = add
declare void @check(i32) memory(none)
define i32 @f(i32 %x) {
  call void @check(i32 %x)
  %y = add i32 %x, 1, !made.up !{}
  ret i32 %y
}
; -----
; A call that says more than its callee does stays under its guard. One that says the same leaves it.
; RUN: llvm regraft-hoist -S $s | check
; CHECK: entry:
; CHECK-NEXT: %plain = call
; CHECK-NEXT: br label %loop
declare i32 @total(i32) speculatable nounwind willreturn memory(none)
declare void @use(i32, i32, i32)
define void @f(i32 %x, i1 %never) {
entry:
  br label %loop
loop:
  br i1 %never, label %guarded, label %loop
guarded:
  %plain = call i32 @total(i32 %x) nounwind willreturn
  %marked = call i32 @total(i32 "made-up" %x)
  %same = call i32 @total(i32 returned %x)
  call void @use(i32 %plain, i32 %marked, i32 %same)
  br label %loop
}
; -----
; A load that leaves a loop leaves the scope that each trip declares.
; RUN: llvm regraft-hoist -S $s | check
; CHECK: entry:
; CHECK-NEXT: %x = load i32, ptr %from, align 4{{$}}
define void @f(ptr %from, ptr %to, i1 %again) {
entry:
  br label %loop
loop:
  call void @llvm.experimental.noalias.scope.decl(metadata !0)
  %x = load i32, ptr %from, !alias.scope !0
  store i32 %x, ptr %to, !noalias !0
  br i1 %again, label %loop, label %done
done:
  ret void
}
!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
; -----
; A signature stays if something names its parameters by position, or may.
; RUN: llvm regraft-prune -S $s | check
; CHECK: define internal float @vectorised(float %unused, float %x)
; CHECK: define internal float @described(float %unused, float %x)
; CHECK: define internal float @marked(float "made-up" %unused, float %x)
; CHECK: define internal float @typed(float %x) {
declare <4 x float> @wide(<4 x float>, <4 x float>)
define internal float @vectorised(float %unused, float %x) "vector-function-abi-variant"="_ZGV_LLVM_N4vv_vectorised(wide)" {
  %y = fneg float %x
  ret float %y
}
define internal float @described(float %unused, float %x) !kernel_arg_type !{!"float", !"float"} {
  %y = fneg float %x
  ret float %y
}
define internal float @marked(float "made-up" %unused, float %x) {
  %y = fneg float %x
  ret float %y
}
define internal float @typed(float %unused, float %x) !kcfi_type !{i32 7} {
  %y = fneg float %x
  ret float %y
}
define float @f(float %x) {
  %y = fadd float %x, %x
  %a = call float @vectorised(float %x, float %y)
  %b = call float @described(float %x, float %a)
  %c = call float @marked(float %x, float %b)
  %d = call float @typed(float %x, float %c)
  ret float %d
}
