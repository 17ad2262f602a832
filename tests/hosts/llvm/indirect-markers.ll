; A lifetime marker on a pointer that is derived from an `alloca`. The code generator must still find the cell
; behind each marker, or it gives one stack slot to two cells that are both alive.
; NEEDS: 21 or earlier, since a lifetime marker must now name its alloca
; RUN: runs_to 42 <$s
; RUN: for passes in 'regraft-outline<blocks=loops>' 'regraft-outline<blocks=random;seed='{1,2,3,4}'>' 'regraft-partition<min-ops=1>' regraft-inline 'regraft-inline,regraft-outline<blocks=loops>' regraft-hoist 'regraft-sink<clone>' 'regraft-cse,regraft-schedule<order=random;seed=1>'; do llvm "$passes,verify" $s | runs_to 42 || { echo "after $passes" && exit 1; }; done
; RUN: for passes in 'regraft-outline{blocks=loops}' 'regraft-partition{min-ops=1}' regraft-inline regraft-hoist; do through_mlir "$passes" $s | runs_to 42 || { echo "after $passes" && exit 1; }; done

; -----
; The first life of %a starts through an address that an outlined function could compute.
declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
define void @put(ptr %cell, i32 %n) noinline {
  store volatile i32 %n, ptr %cell
  ret void
}
define i32 @main() {
  %a = alloca [4 x i32]
  %b = alloca [4 x i32]
  %first = getelementptr [4 x i32], ptr %a, i64 0, i64 0
  call void @llvm.lifetime.start.p0(i64 16, ptr %first)
  call void @put(ptr %first, i32 42)
  call void @llvm.lifetime.start.p0(i64 16, ptr %b)
  call void @put(ptr %b, i32 7)
  call void @llvm.lifetime.end.p0(i64 16, ptr %b)
  %kept = load volatile i32, ptr %first
  call void @llvm.lifetime.end.p0(i64 16, ptr %first)
  call void @llvm.lifetime.start.p0(i64 16, ptr %a)
  call void @put(ptr %a, i32 1)
  call void @llvm.lifetime.end.p0(i64 16, ptr %a)
  ret i32 %kept
}

; -----
; The same in a loop of a callee. The address is invariant, and the markers stay in the loop when it leaves.
declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
define void @put(ptr %cell, i32 %n) noinline {
  store volatile i32 %n, ptr %cell
  ret void
}
define internal i32 @sum(i32 %trips) {
entry:
  %a = alloca [4 x i32]
  %b = alloca [4 x i32]
  call void @llvm.lifetime.start.p0(i64 16, ptr %b)
  call void @put(ptr %b, i32 21)
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %head ]
  %total = phi i32 [ 0, %entry ], [ %more, %head ]
  %first = getelementptr [4 x i32], ptr %a, i64 0, i64 0
  call void @llvm.lifetime.start.p0(i64 16, ptr %first)
  %next = add i32 %i, 1
  call void @put(ptr %first, i32 %next)
  %read = load volatile i32, ptr %first
  call void @llvm.lifetime.end.p0(i64 16, ptr %first)
  %more = add i32 %total, %read
  %again = icmp slt i32 %next, %trips
  br i1 %again, label %head, label %done
done:
  %kept = load volatile i32, ptr %b
  call void @llvm.lifetime.end.p0(i64 16, ptr %b)
  call void @llvm.lifetime.start.p0(i64 16, ptr %a)
  call void @put(ptr %a, i32 1)
  call void @llvm.lifetime.end.p0(i64 16, ptr %a)
  %all = add i32 %more, %kept
  ret i32 %all
}
define i32 @main() {
  %all = call i32 @sum(i32 6)
  ret i32 %all
}

; -----
; A loop with no marker in it computes the address that a later marker takes.
declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
define void @put(ptr %cell, i32 %n) noinline {
  store volatile i32 %n, ptr %cell
  ret void
}
define i32 @main() {
entry:
  %a = alloca [4 x i32]
  %b = alloca [4 x i32]
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %head ]
  %first = getelementptr [4 x i32], ptr %a, i64 0, i64 0
  %next = add i32 %i, 1
  %again = icmp slt i32 %next, 42
  br i1 %again, label %head, label %done
done:
  call void @llvm.lifetime.start.p0(i64 16, ptr %first)
  call void @put(ptr %first, i32 %next)
  call void @llvm.lifetime.start.p0(i64 16, ptr %b)
  call void @put(ptr %b, i32 7)
  call void @llvm.lifetime.end.p0(i64 16, ptr %b)
  %kept = load volatile i32, ptr %first
  call void @llvm.lifetime.end.p0(i64 16, ptr %first)
  call void @llvm.lifetime.start.p0(i64 16, ptr %a)
  call void @put(ptr %a, i32 1)
  call void @llvm.lifetime.end.p0(i64 16, ptr %a)
  ret i32 %kept
}

; -----
; A marker on a parameter only makes the memory undefined. In the caller it would say that %a is dead until then.
declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
define void @put(ptr %cell, i32 %n) noinline {
  store volatile i32 %n, ptr %cell
  ret void
}
define void @reuse(ptr %cell) {
  call void @llvm.lifetime.start.p0(i64 16, ptr %cell)
  call void @put(ptr %cell, i32 1)
  call void @llvm.lifetime.end.p0(i64 16, ptr %cell)
  ret void
}
define i32 @main() {
  %a = alloca [4 x i32]
  %b = alloca [4 x i32]
  call void @put(ptr %a, i32 42)
  call void @llvm.lifetime.start.p0(i64 16, ptr %b)
  call void @put(ptr %b, i32 7)
  call void @llvm.lifetime.end.p0(i64 16, ptr %b)
  %kept = load volatile i32, ptr %a
  call void @reuse(ptr %a)
  ret i32 %kept
}
