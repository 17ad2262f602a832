; A guaranteed tail call stays last in its function. Each program would overflow its stack without it.
; RUN: llvm regraft-partition -S $s -o out.ll && grep -q 'define internal .*@outlined' out.ll && lli out.ll
; RUN: llvm 'regraft-schedule<order=random;seed=1>,regraft-sink<clone>,regraft-prune' $s | lli
; RUN: through_mlir regraft-partition $s | lli
; -----
; A guaranteed tail call stays in tail position.
define tailcc i32 @down(i64 %n) noinline {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %stop, label %again
stop:
  ret i32 0
again:
  %m = sub i64 %n, 1
  %r = tail call tailcc i32 @down(i64 %m)
  ret i32 %r
}
define i32 @main() {
  %r = call tailcc i32 @down(i64 50000000)
  ret i32 %r
}
; -----
; Swift's convention promises the same.
define swifttailcc i32 @down(i64 %n) noinline {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %stop, label %again
stop:
  ret i32 0
again:
  %m = sub i64 %n, 1
  %r = tail call swifttailcc i32 @down(i64 %m)
  ret i32 %r
}
define i32 @main() {
  call swifttailcc i32 @down(i64 5000000)
  ret i32 0
}
; -----
; Two functions call each other.
define tailcc i32 @down(i64 %n) noinline {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %stop, label %again
stop:
  ret i32 0
again:
  %m = sub i64 %n, 1
  %r = tail call tailcc i32 @other(i64 %m)
  ret i32 %r
}
define tailcc i32 @other(i64 %n) noinline {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %stop, label %again
stop:
  ret i32 0
again:
  %m = sub i64 %n, 1
  %r = tail call tailcc i32 @down(i64 %m)
  ret i32 %r
}
define i32 @main() {
  call tailcc i32 @down(i64 5000000)
  ret i32 0
}
; -----
; The call returns nothing, and goes through a pointer.
@next = global ptr @down
define tailcc void @down(i64 %n) noinline {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %stop, label %again
stop:
  ret void
again:
  %m = sub i64 %n, 1
  %to = load ptr, ptr @next
  tail call tailcc void %to(i64 %m)
  ret void
}
define i32 @main() {
  call tailcc void @down(i64 5000000)
  ret i32 0
}
; -----
; The return is in a block of its own.
define tailcc i32 @down(i64 %n) noinline {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %stop, label %again
stop:
  br label %leave
again:
  %m = sub i64 %n, 1
  %r = tail call tailcc i32 @down(i64 %m)
  br label %leave
leave:
  %result = phi i32 [ %r, %again ], [ 0, %stop ]
  ret i32 %result
}
define i32 @main() {
  call tailcc i32 @down(i64 5000000)
  ret i32 0
}
; -----
; The result is taken apart and put together again before it is returned.
define tailcc { i32, i32 } @down(i64 %n) noinline {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %stop, label %again
stop:
  ret { i32, i32 } zeroinitializer
again:
  %m = sub i64 %n, 1
  %r = tail call tailcc { i32, i32 } @down(i64 %m)
  %first = extractvalue { i32, i32 } %r, 0
  %second = extractvalue { i32, i32 } %r, 1
  %half = insertvalue { i32, i32 } poison, i32 %first, 0
  %whole = insertvalue { i32, i32 } %half, i32 %second, 1
  ret { i32, i32 } %whole
}
define i32 @main() {
  call tailcc { i32, i32 } @down(i64 5000000)
  ret i32 0
}
; -----
; No order of the block puts other work after the call.
; RUN: for seed in 1 2 3 4 5; do llvm "regraft-schedule<order=random;seed=$seed>" $s | lli || exit; done
; RUN: for seed in 1 2 3; do through_mlir "regraft-schedule{order=random seed=$seed}" $s | lli || exit; done
define tailcc i32 @down(i64 %n) noinline {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %stop, label %again
stop:
  ret i32 0
again:
  %m = sub i64 %n, 1
  %unused = udiv i64 7, %n
  %r = tail call tailcc i32 @down(i64 %m) nounwind willreturn
  ret i32 %r
}
define i32 @main() {
  call tailcc i32 @down(i64 5000000)
  ret i32 0
}
; -----
; With -tailcallopt, fastcc promises it too, and a dead result can still be pruned.
; RUN: llvm regraft-partition $s | lli -tailcallopt
; RUN: llvm regraft-prune -S $s -o out.ll && grep 'fastcc void @down' out.ll && lli -tailcallopt out.ll
; RUN: through_mlir regraft-partition $s | lli -tailcallopt
define internal fastcc i32 @down(i64 %n) noinline {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %stop, label %again
stop:
  ret i32 0
again:
  %m = sub i64 %n, 1
  %r = tail call fastcc i32 @down(i64 %m)
  ret i32 %r
}
define i32 @main() {
  call fastcc i32 @down(i64 5000000)
  ret i32 0
}
; -----
; A call marked tail that does not come last is outlined.
; RUN: llvm 'regraft-outline<ops=call>' -S $s | check
; CHECK: again:
; CHECK-NEXT: %m = sub
; CHECK-NEXT: %r = call i32 @outlined
define fastcc i32 @down(i64 %n) noinline {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %stop, label %again
stop:
  ret i32 0
again:
  %m = sub i64 %n, 1
  %r = tail call fastcc i32 @down(i64 %m)
  %more = add i32 %r, 1
  ret i32 %more
}
