; Blocks in a function of their own compute what they did, before and after the optimiser.
; RUN: status 42 lli $s
; RUN: for seed in 1 2 3 4; do llvm "regraft-outline<blocks=random;seed=$seed>,verify" $s | status 42 lli || exit; done

; -----
; Two exits with a value each, a phi at both ends, and a return inside.
; RUN: llvm 'regraft-outline<blocks=loops;name=loop>' -S $s -o out.ll && check <out.ll
; RUN: llvm 'regraft-outline<blocks=loops>' $s | opt -O2 -inline-threshold=-9999 | status 42 lli
; CHECK-LABEL: define i32 @search(
; CHECK: call {{.*}} @loop(
; CHECK-NOT: mul
; CHECK: define internal {{.*}} @loop(
define i32 @search(i32 %from, i32 %limit) {
entry:
  %negative = icmp slt i32 %from, 0
  br i1 %negative, label %flip, label %head
flip:
  %flipped = sub i32 0, %from
  br label %head
head:
  %i = phi i32 [ %from, %entry ], [ %flipped, %flip ], [ %next, %latch ]
  %square = mul i32 %i, %i
  switch i32 %square, label %latch [ i32 16, label %done
                                     i32 25, label %done
                                     i32 100, label %ten ]
latch:
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %limit
  br i1 %more, label %head, label %done
ten:
  ret i32 %i
done:
  %found = phi i32 [ %square, %head ], [ %square, %head ], [ %next, %latch ]
  ret i32 %found
}
define i32 @main() {
  %a = call i32 @search(i32 -5, i32 99)
  %b = call i32 @search(i32 6, i32 99)
  %c = call i32 @search(i32 6, i32 7)
  %ab = add i32 %a, %b
  %all = add i32 %ab, %c
  ret i32 %all
}

; -----
; A cell whose lifetime starts in the loop must not seem dead to the caller, nor share a slot with another.
; RUN: llvm 'regraft-outline<blocks=loops>' $s | opt -O2 -inline-threshold=-9999 | status 42 lli
; RUN: llvm 'regraft-outline<blocks=loops>' -S $s | check
; CHECK: call {{.*}} @outlined
; CHECK-NOT: call void @llvm.lifetime
declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
define i32 @main() {
entry:
  %cell = alloca i32
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  call void @llvm.lifetime.start.p0(i64 4, ptr %cell)
  %next = add i32 %i, 1
  store volatile i32 %next, ptr %cell
  %more = icmp slt i32 %next, 42
  br i1 %more, label %latch, label %done
latch:
  call void @llvm.lifetime.end.p0(i64 4, ptr %cell)
  br label %head
done:
  %last = load i32, ptr %cell
  call void @llvm.lifetime.end.p0(i64 4, ptr %cell)
  ret i32 %last
}

; -----
; A cell that the loop makes outlives the loop.
; RUN: llvm 'regraft-outline<blocks=loops>' -S $s | check
; CHECK-NOT: @outlined
define i32 @main() {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %head ]
  %cell = alloca i32
  %next = add i32 %i, 1
  store i32 %next, ptr %cell
  %more = icmp slt i32 %next, 42
  br i1 %more, label %head, label %done
done:
  %last = load i32, ptr %cell
  ret i32 %last
}

; -----
; The path to a failure leaves, and the common one stays.
; RUN: llvm 'regraft-outline<blocks=cold>' -S $s -o out.ll && check <out.ll && status 42 lli out.ll
; CHECK-LABEL: define i32 @checked(
; CHECK-NOT: mul
; CHECK: add i32 %n, 1
; CHECK: define internal {{.*}} @outlined({{.*}} #[[COLD:[0-9]+]]
; CHECK: attributes #[[COLD]] = { cold
declare void @exit(i32)
define i32 @checked(i32 %n) {
entry:
  %bad = icmp eq i32 %n, 7
  br i1 %bad, label %fail, label %fine
fail:
  %code = mul i32 %n, 6
  call void @exit(i32 %code)
  unreachable
fine:
  %next = add i32 %n, 1
  ret i32 %next
}
define i32 @main() {
  %a = call i32 @checked(i32 6)
  %b = call i32 @checked(i32 %a)
  ret i32 %b
}

; -----
; A loop with two ways in gets a preheader on request, and the product goes there.
; RUN: llvm 'regraft-hoist<preheaders>' -S $s -o out.ll && check <out.ll && status 42 lli out.ll
; CHECK: mul i32 %a, %a
; CHECK: head:
define i32 @sum(i32 %a, i1 %late) {
entry:
  br i1 %late, label %skip, label %head
skip:
  br label %head
head:
  %s = phi i32 [ 0, %entry ], [ 6, %skip ], [ %next, %head ]
  %step = mul i32 %a, %a
  %next = add i32 %s, %step
  %more = icmp slt i32 %next, 40
  br i1 %more, label %head, label %done
done:
  ret i32 %next
}
define i32 @main() {
  %r = call i32 @sum(i32 3, i1 true)
  ret i32 %r
}

; -----
; The back end erases a `resume` that no cleanup pad of its own function leads to.
; RUN: llvm 'regraft-outline<blocks=loops>' $s | llc -O2 -relocation-model=pic -filetype=obj -o out.o
; RUN: clang++ out.o -o out && status 42 ./out
@_ZTIi = external constant ptr
@cleaned = global i32 0
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
declare ptr @__cxa_begin_catch(ptr)
declare void @__cxa_end_catch()
define void @thrower() noinline {
  %e = call ptr @__cxa_allocate_exception(i64 4)
  call void @__cxa_throw(ptr %e, ptr @_ZTIi, ptr null)
  unreachable
}
define void @f() noinline personality ptr @__gxx_personality_v0 {
entry:
  br label %try
try:
  %i = phi i32 [ 0, %entry ], [ %n, %pad ]
  invoke void @thrower() to label %ok unwind label %pad
pad:
  %lp = landingpad { ptr, i32 } cleanup
  store volatile i32 42, ptr @cleaned
  %n = add i32 %i, 1
  %again = icmp slt i32 %n, 0
  br i1 %again, label %try, label %up
up:
  resume { ptr, i32 } %lp
ok:
  ret void
}
define i32 @main() personality ptr @__gxx_personality_v0 {
  invoke void @f() to label %ok unwind label %pad
ok:
  ret i32 1
pad:
  %lp = landingpad { ptr, i32 } catch ptr null
  %r = load i32, ptr @cleaned
  ret i32 %r
}

; -----
; Nothing outside a comdat may name its local symbols, not even as the input of a phi.
; RUN: llvm 'regraft-outline<blocks=loops>' -S $s | check
; CHECK-NOT: @outlined
$f = comdat any
@tab = internal global i32 42, comdat($f)
@other = global i32 0
define linkonce_odr i32 @f(i32 %n) noinline comdat {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %head ]
  %p = phi ptr [ @other, %entry ], [ @tab, %head ]
  %v = load volatile i32, ptr %p
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %head, label %done
done:
  ret i32 %v
}

; -----
; No call may come between a tail call and its return.
define tailcc i32 @spin(i32 %n) {
entry:
  %z = icmp eq i32 %n, 0
  br i1 %z, label %out, label %more
more:
  %m = sub i32 %n, 1
  %r = tail call tailcc i32 @spin(i32 %m)
  br label %out
out:
  %v = phi i32 [ 42, %entry ], [ %r, %more ]
  ret i32 %v
}
define i32 @main() {
  %r = call tailcc i32 @spin(i32 50000000)
  ret i32 %r
}
