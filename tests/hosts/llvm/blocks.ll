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
define i32 @main() {
entry:
  %cell = alloca i32
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  call void @llvm.lifetime.start.p0(ptr %cell)
  %next = add i32 %i, 1
  store volatile i32 %next, ptr %cell
  %more = icmp slt i32 %next, 42
  br i1 %more, label %latch, label %done
latch:
  call void @llvm.lifetime.end.p0(ptr %cell)
  br label %head
done:
  %last = load i32, ptr %cell
  call void @llvm.lifetime.end.p0(ptr %cell)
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
