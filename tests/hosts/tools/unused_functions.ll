; `regraft-prune<functions>` erases the internal functions that nothing live uses: here, those named "gone".
; RUN: llvm 'regraft-prune<functions>' -S $s >out && count 0 @gone out && status 7 lli out
; RUN: llvm regraft-prune -S $s | grep -q 'define.*@gone'
; -----
; One whose last call is pruned.
define internal i32 @gone(i32 %x) memory(none) nounwind willreturn {
  ret i32 %x
}
define i32 @main() {
  %unused = call i32 @gone(i32 1)
  ret i32 7
}
; -----
; A cycle that calls a live function, which loses a parameter.
define internal void @gone_a() {
  %r = call i32 @kept(i32 1, i32 2)
  call void @gone_b()
  ret void
}
define internal void @gone_b() {
  call void @gone_a()
  ret void
}
define internal i32 @kept(i32 %unused, i32 %x) {
  ret i32 %x
}
define i32 @main() {
  %r = call i32 @kept(i32 1, i32 7)
  ret i32 %r
}
; -----
; A global's pointer keeps a function, and so its callees.
@table = global ptr @kept
define internal i32 @kept() {
  %r = call i32 @kept_leaf()
  ret i32 %r
}
define internal i32 @kept_leaf() {
  ret i32 7
}
define internal i32 @gone() {
  %r = call i32 @kept_leaf()
  ret i32 %r
}
define i32 @main() {
  %f = load ptr, ptr @table
  %r = call i32 %f()
  ret i32 %r
}
; -----
; A dead phi goes in the same run, with the call that only fed it.
define internal i32 @gone(i32 %x) memory(none) nounwind willreturn {
entry:
  br label %next
next:
  %y = phi i32 [ %x, %entry ]
  ret i32 %y
}
define i32 @main() {
entry:
  br label %loop
loop:
  %dead = phi i32 [ 0, %entry ], [ %more, %loop ]
  %i = phi i32 [ 0, %entry ], [ %n, %loop ]
  %more = call i32 @gone(i32 %dead)
  %n = add i32 %i, 1
  %done = icmp eq i32 %n, 7
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %n
}
; -----
; A call in a block that cannot be reached still needs its callee.
define internal void @kept() {
  ret void
}
define private void @gone() {
  ret void
}
define i32 @main() {
  ret i32 7
nowhere:
  call void @kept()
  unreachable
}
