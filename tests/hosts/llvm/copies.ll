; Groups that get their own copies of producers compute what they did with the originals.

; -----
; A division is copied into a later block and stays under its guard. The original stays for a phi.
; RUN: llvm 'regraft-partition<ops=mul+xor;copy=sdiv>' -S $s -o out.ll && check <out.ll
; RUN: status 24 lli $s && status 24 lli out.ll && opt -O2 out.ll | status 24 lli
; CHECK: safe:
; CHECK-NEXT: %q = sdiv
; CHECK: define internal
; CHECK: sdiv
; CHECK-NEXT: mul
define i32 @f(i32 %x, i32 %d, ptr %out) noinline {
entry:
  %zero = icmp eq i32 %d, 0
  br i1 %zero, label %done, label %safe
safe:
  %q = sdiv i32 %x, %d
  br label %later
later:
  %m = mul i32 %q, 3
  store i32 %m, ptr %out
  br label %done
done:
  %r = phi i32 [ 0, %entry ], [ %q, %later ]
  ret i32 %r
}
define i32 @main() {
  %cell = alloca i32
  %a = call i32 @f(i32 12, i32 0, ptr %cell)
  %b = call i32 @f(i32 12, i32 2, ptr %cell)
  %m = load i32, ptr %cell
  %s = add i32 %a, %b
  %r = add i32 %s, %m
  ret i32 %r
}

; -----
; Two runs of these need not agree, so each stays one. Only the shift is copied.
; RUN: llvm 'regraft-partition<ops=xor;max-ops=1;copy=!xor>' -S $s | check
; CHECK-LABEL: define void @f
; CHECK-NEXT: freeze
; CHECK-NEXT: load
; CHECK-NEXT: alloca
; CHECK-NEXT: @vote
; CHECK-NEXT: @make
; CHECK-NOT: {{freeze|load|alloca|= call .*@vote|= call .*@make}}
; CHECK: define internal
; CHECK-NOT: {{freeze|load|alloca|@vote|@make}}
; CHECK: shl
; CHECK-NOT: {{freeze|load|alloca|@vote|@make}}
declare i64 @vote(i64) convergent nounwind willreturn memory(none)
declare noalias ptr @make() nounwind willreturn memory(none)
declare void @use(...)
define void @f(i64 %x, ptr %p) {
  %frozen = freeze i64 poison
  %read = load i64, ptr %p
  %cell = alloca i64
  %voted = call i64 @vote(i64 %x)
  %made = call ptr @make()
  %here = ptrtoint ptr %cell to i64
  %there = ptrtoint ptr %made to i64
  %a = xor i64 %frozen, %read
  %b = xor i64 %a, %voted
  %c = xor i64 %b, %here
  %d = xor i64 %c, %there
  %twice = shl i64 %frozen, 1
  %e = xor i64 %d, %twice
  call void (...) @use(i64 %e)
  ret void
}

; -----
; Copies keep the debug information valid.
; RUN: llvm 'debugify,regraft-partition<ops=mul;max-ops=1;copy=add>,verify' -S $s -o out.ll && check <out.ll
; RUN: llc out.ll -o out.s
; CHECK-LABEL: define i32 @f
; CHECK-NOT: = add
; CHECK: define internal
; CHECK-COUNT-2: = add i32 %{{.*}}, 1, !dbg
define i32 @f(i32 %x) {
  %a = add i32 %x, 1
  %b = mul i32 %a, %x
  %c = mul i32 %b, %a
  ret i32 %c
}
