; What regraft-cse may merge, and what the instruction that stays may still promise.
; RUN: llvm regraft-cse -S $s | check

; -----
; The sum that stays loses `nsw`, or the optimiser would take the overflow for impossible.
; RUN: llvm 'function(regraft-cse)' -S $s -o out.ll && check <out.ll && opt -O2 out.ll | status 1 lli
; CHECK: %a = add nuw i8 %x, 1
; CHECK-NEXT: icmp slt i8 %a, %x
define i32 @f(i8 %x) noinline {
  %a = add nuw nsw i8 %x, 1
  %b = add nuw i8 1, %x
  %wraps = icmp slt i8 %b, %x
  %r = zext i1 %wraps to i32
  ret i32 %r
}
define i32 @main() {
  %r = call i32 @f(i8 127)
  ret i32 %r
}

; -----
; So do other flags, and metadata that only one of the two has.
; CHECK: %a = fadd nsz float %x, %y
; CHECK-NEXT: %g = getelementptr i8, ptr %p, i64 4
; CHECK-NEXT: %l = load i32, ptr %g, align 4, !noundef !{{[0-9]+$}}
; CHECK-NEXT: call void @use(float %a, i32 %l)
declare void @use(float, i32)
define void @f(float %x, float %y, ptr %p) {
  %a = fadd nnan nsz float %x, %y
  %b = fadd nsz float %y, %x
  %g = getelementptr inbounds i8, ptr %p, i64 4
  %h = getelementptr i8, ptr %p, i64 4
  %l = load i32, ptr %g, align 4, !range !0, !noundef !1
  %m = load i32, ptr %h, align 1, !noundef !1
  call void @use(float %b, i32 %m)
  ret void
}
!0 = !{i32 0, i32 2}
!1 = !{}

; -----
; These differ in what they hold beside their operands, in their order, or in metadata that is no promise.
; RUN: llvm regraft-cse -S $s | diff - <(opt -S $s)
define void @f({ i32, i32 } %s, <2 x i32> %v, ptr %p, i32 %i, float %x, float %y) {
  %a = extractvalue { i32, i32 } %s, 0
  %b = extractvalue { i32, i32 } %s, 1
  %c = shufflevector <2 x i32> %v, <2 x i32> %v, <2 x i32> <i32 0, i32 1>
  %d = shufflevector <2 x i32> %v, <2 x i32> %v, <2 x i32> <i32 1, i32 0>
  %e = getelementptr i8, ptr %p, i32 %i
  %f = getelementptr i32, ptr %p, i32 %i
  %g = icmp slt i32 %i, %a
  %h = icmp slt i32 %a, %i
  %j = call float @llvm.maxnum.f32(float %x, float %y)
  %k = call float @llvm.maxnum.f32(float %y, float %x)
  %l = fdiv float %x, %y, !fpmath !0
  %m = fdiv float %x, %y
  ret void
}
!0 = !{float 2.5}

; -----
; None of these may run once for twice.
; RUN: llvm regraft-cse -S $s | diff - <(opt -S $s)
@local = thread_local global i32 0
declare i32 @lanes(i32) convergent memory(none) nounwind willreturn
declare i32 @unique(i32) nomerge memory(none) nounwind willreturn
declare i32 @may_loop(i32) memory(none) nounwind
declare noalias ptr @fresh() memory(none) nounwind willreturn
declare i32 @pure(i32) memory(none) nounwind willreturn
declare i32 @setjmp(ptr) returns_twice
declare i32 @personality(...)
define void @effects(ptr %p, i32 %x) {
  %a = alloca i32
  %b = alloca i32
  %c = load volatile i32, ptr %p
  %d = load volatile i32, ptr %p
  %e = load atomic i32, ptr %p monotonic, align 4
  %f = load atomic i32, ptr %p monotonic, align 4
  %g = call i32 @lanes(i32 %x)
  %h = call i32 @lanes(i32 %x)
  %i = call i32 @unique(i32 %x)
  %j = call i32 @unique(i32 %x)
  %k = call i32 @may_loop(i32 %x)
  %l = call i32 @may_loop(i32 %x)
  %m = call ptr @fresh()
  %n = call ptr @fresh()
  ret void
}
define void @fenced(ptr %p) {
  %a = load i32, ptr %p
  fence acquire
  %b = load i32, ptr %p
  ret void
}
define void @strict(double %x) strictfp {
  %a = call double @llvm.experimental.constrained.sqrt.f64(double %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %b = call double @llvm.experimental.constrained.sqrt.f64(double %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret void
}
define void @resumed_elsewhere() presplitcoroutine {
  %a = call ptr @llvm.threadlocal.address.p0(ptr @local)
  %s = call i8 @llvm.coro.suspend(token none, i1 false)
  %b = call ptr @llvm.threadlocal.address.p0(ptr @local)
  ret void
}
define void @returns_twice(ptr %p, i32 %x) {
  %a = mul i32 %x, %x
  %s = call i32 @setjmp(ptr %p)
  %b = mul i32 %x, %x
  ret void
}
define void @tokens(ptr %p) {
  %a = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %b = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  ret void
}
define i32 @tail(i32 %x) {
  %a = call i32 @pure(i32 %x)
  %b = musttail call i32 @pure(i32 %x)
  ret i32 %b
}
define i32 @invoked(i32 %x) personality ptr @personality {
  %a = invoke i32 @pure(i32 %x) to label %next unwind label %pad
next:
  %b = invoke i32 @pure(i32 %x) to label %end unwind label %pad
end:
  ret i32 %b
pad:
  %e = landingpad { ptr, i32 } cleanup
  ret i32 0
}

; -----
; Freezes, pure calls and reading calls are merged, and a phi takes the value that stays.
; CHECK: next:
; CHECK-NEXT: br label %end
; CHECK: phi i32 [ 0, %entry ], [ %c, %next ]
declare i32 @pure(i32) memory(none) nounwind willreturn
declare i32 @reads(i32) memory(read) nounwind willreturn
define i32 @f(i32 %x, i1 %p) {
entry:
  %a = freeze i32 %x
  %b = call i32 @pure(i32 %a)
  %c = call i32 @reads(i32 %b)
  br i1 %p, label %next, label %end
next:
  %d = freeze i32 %x
  %e = call i32 @pure(i32 %d)
  %f = call i32 @reads(i32 %e)
  br label %end
end:
  %r = phi i32 [ 0, %entry ], [ %f, %next ]
  ret i32 %r
}

; -----
; A load in a loop is merged if the store beside it is to other memory, and stays if it may not be.
; RUN: llvm regraft-cse -S $s | check && llvm 'regraft-cse<dry-run>' -S $s 2>said | diff - <(opt -S $s) && check SAID <said
; CHECK: loop:
; CHECK-NEXT: %d = load i32, ptr %q
; CHECK-NEXT: add i32 %a, %d
; SAID: merged ops: 1, reads among them: 1
; SAID: @f, %d: not merged: 'load': its effects conflict
define void @f(ptr noalias %p, ptr %q, ptr %r, i1 %again) {
  %a = load i32, ptr %p
  %b = load i32, ptr %q
  br label %loop
loop:
  %c = load i32, ptr %p
  %d = load i32, ptr %q
  %s = add i32 %c, %d
  store i32 %s, ptr %r
  br i1 %again, label %loop, label %end
end:
  ret void
}

; -----
; A variable of the debugger follows its value.
; CHECK: #dbg_value(i32 %a,
define i32 @f(i32 %x) !dbg !3 {
  %a = mul i32 %x, %x, !dbg !6
  %b = mul i32 %x, %x, !dbg !6
    #dbg_value(i32 %b, !5, !DIExpression(), !6)
  ret i32 %b, !dbg !6
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "b", scope: !3, file: !1)
!6 = !DILocation(line: 1, scope: !3)
