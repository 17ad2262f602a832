; What `pure=` says of a callee, and what `explain` says of a declaration that has no attributes.

; -----
; Claimed calls are merged, hoisted and pruned, and the program prints the same.
; RUN: llvm 'regraft-cse<pure=labs+abs>,regraft-hoist<pure=labs;pure=abs>,regraft-prune<pure=fabs+abs+labs>' -S $s -o out.ll 2>said && check <out.ll
; RUN: diff <(lli $s) <(opt -O2 out.ll | lli) && grep -q "warning: regraft-prune: option 'pure': 'fabs' matches no op" said
; CHECK: entry:
; CHECK-NEXT: %a = call i64 @labs
; CHECK-NEXT: %twice = add i64 %a, %a
; CHECK-NEXT: br label %loop
; CHECK-NOT: abs
; CHECK: call i32 (ptr, ...) @printf
@format = constant [5 x i8] c"%ld\0A\00"
declare i64 @labs(i64)
declare i32 @abs(i32)
declare i32 @printf(ptr, ...)
define i32 @main(i32 %count) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %a = call i64 @labs(i64 -5)
  %b = call i64 @labs(i64 -5)
  %dead = call i32 @abs(i32 %count)
  %twice = add i64 %a, %b
  %sum = add i64 %twice, %i
  %printed = call i32 (ptr, ...) @printf(ptr @format, i64 %sum)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}

; -----
; A claimed call still reads what its pointers lead to, also those inside a struct.
; RUN: llvm 'function(regraft-cse<pure=strlen+length>)' -S $s -o out.ll && check <out.ll && status 43 lli out.ll
; CHECK: %a = call i64 @strlen
; CHECK-NEXT: %x = call i64 @length
; CHECK-NEXT: store
; CHECK-NEXT: %c = call i64 @strlen
; CHECK-NEXT: %y = call i64 @length
declare i64 @strlen(ptr)
define i64 @length({ i32, ptr } %text) {
  %p = extractvalue { i32, ptr } %text, 1
  %n = call i64 @strlen(ptr %p)
  ret i64 %n
}
define i32 @main() {
  %p = alloca i32
  %held = insertvalue { i32, ptr } zeroinitializer, ptr %p, 1
  store i32 16705, ptr %p
  %a = call i64 @strlen(ptr %p)
  %b = call i64 @strlen(ptr %p)
  %x = call i64 @length({ i32, ptr } %held)
  store i32 65, ptr %p
  %c = call i64 @strlen(ptr %p)
  %y = call i64 @length({ i32, ptr } %held)
  %ab = add i64 %a, %b
  %abx = mul i64 %ab, 10
  %cy = add i64 %c, %y
  %rest = add i64 %cy, %x
  %all = add i64 %abx, %rest
  %less = sub i64 %all, 1
  %r = trunc i64 %less to i32
  ret i32 %r
}

; -----
; A pattern takes only bare declarations that give a value, and none of the C library. No name takes an instruction,
; an intrinsic, or a call that reshapes the stack.
; RUN: llvm 'regraft-prune<pure=*>' -S $s | check && llvm 'regraft-prune<pure=*>' -S $s | check PATTERN
; RUN: llvm 'regraft-prune<pure=*+defined+fills+load+llvm.readcyclecounter>' -S $s >out.ll 2>said && check <out.ll
; RUN: ! grep -q 'call i32 @defined' out.ll && grep -q "'llvm.readcyclecounter' matches no op" said
; CHECK: define void @f
; CHECK-NEXT: %v = load volatile
; CHECK-NEXT: %w = call i32 @writes
; CHECK-NEXT: %m = call ptr @allocates
; CHECK-NEXT: %s = call i32 @fills
; CHECK-NEXT: %t = call i64 @llvm.readcyclecounter
; CHECK-NEXT: %i = call i32 %p
; CHECK-NEXT: %o = call i32 @puts
; PATTERN: %d = call i32 @defined
declare i32 @load()
declare i32 @puts(ptr)
declare i32 @writes(ptr) memory(argmem: write)
declare noalias ptr @allocates()
declare i32 @fills(ptr inalloca(i32))
define i32 @defined() {
  ret i32 0
}
define void @f(ptr %p) {
  %l = call i32 @load()
  %v = load volatile i32, ptr %p
  %w = call i32 @writes(ptr %p)
  %m = call ptr @allocates()
  %s = call i32 @fills(ptr inalloca(i32) %p)
  %t = call i64 @llvm.readcyclecounter()
  %i = call i32 %p()
  %o = call i32 @puts(ptr %p)
  %d = call i32 @defined()
  ret void
}

; -----
; No pattern takes an allocator or a function with an output argument, and no name makes two allocations one.
; RUN: llvm 'regraft-cse<pure=*;explain>,regraft-prune<pure=*>,regraft-cse<explain>,regraft-prune<explain>' -S $s 2>said | diff - <(opt -S $s)
; RUN: ! grep -q describes said && llvm 'regraft-cse<pure=kind+sized>' -S $s | diff - <(opt -S $s)
declare ptr @kind(i64) allockind("alloc")
declare ptr @sized(i64) allocsize(0)
declare i32 @sets(ptr writeonly)
declare i32 @starts(ptr initializes((0, 4)))
define i1 @f(ptr %p) {
  %a = call ptr @kind(i64 4)
  %b = call ptr @kind(i64 4)
  %c = call ptr @sized(i64 4)
  %d = call ptr @sized(i64 4)
  %s = call i32 @sets(ptr %p)
  %t = call i32 @starts(ptr %p)
  %ab = icmp eq ptr %a, %b
  %cd = icmp eq ptr %c, %d
  %r = or i1 %ab, %cd
  ret i1 %r
}

; -----
; A function that returns a struct through a pointer writes it, whatever is claimed.
; RUN: llvm 'regraft-cse<pure=pair>' -S $s | check
; CHECK: %b = load
declare void @pair(ptr sret({ i64, i64, i64 }))
define i64 @f(ptr %p) {
  %a = load i64, ptr %p
  call void @pair(ptr sret({ i64, i64, i64 }) %p)
  %b = load i64, ptr %p
  %r = add i64 %a, %b
  ret i64 %r
}

; -----
; A claimed call may be undefined for some inputs, so it stays under its guard. A claim ends with its pass.
; RUN: llvm 'regraft-hoist<pure=quotient>,regraft-prune' -S $s | check
; CHECK: then:
; CHECK-NEXT: %q = call i32 @quotient
declare i32 @quotient(i32)
define void @f(i32 %x, i1 %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %then, label %done
then:
  %q = call i32 @quotient(i32 %x)
  br label %loop
done:
  ret void
}

; -----
; `explain` names the callees that hold an op, also one in the way of a load, and no other. Its advice works.
; RUN: llvm 'regraft-cse<explain>,regraft-prune<explain>,regraft-sink<explain>' -S $s 2>said | diff - <(opt -S $s) && check <said
; RUN: llvm 'regraft-cse<explain;pure=between>,regraft-prune<explain;pure=my.*>,regraft-sink<explain;pure=late>' -S $s 2>&1 >out.ll | check FREED
; CHECK: @f, %b: not merged: this op is held only because nothing describes 'between'; if it has no effects, add the option pure=between
; CHECK: @g, %i:
; CHECK-SAME: not pruned: this op and 2 more are held only because nothing describes 'my.add' and 'my.gelu'; add the option pure=NAME for each that has no effects, or pure=my.* for all
; CHECK-NEXT: @g, %l: not sunk further: this op is held only because nothing describes 'late';
; CHECK-NOT: remark
; FREED-NOT: describes
; FREED: merged ops: 1
; FREED-NEXT: pruned ops: 3
; FREED-NEXT: sunk 'call'
; FREED-NOT: remark
declare i32 @before(i32)
declare i32 @between(i32)
declare i32 @after(i32)
declare i32 @my.add()
declare i32 @my.gelu(i32)
declare i32 @late()
define i32 @f(ptr %p) {
  %x = call i32 @before(i32 0)
  %a = load i32, ptr %p
  %y = call i32 @between(i32 %a)
  %b = load i32, ptr %p
  %z = call i32 @after(i32 %b)
  %xy = add i32 %x, %y
  %r = add i32 %xy, %z
  ret i32 %r
}
define i32 @g(i1 %c) {
  %i = call i32 @my.add()
  %j = add i32 %i, 1
  %o = call i32 @my.gelu(i32 %j)
  %l = call i32 @late()
  br i1 %c, label %then, label %else
then:
  ret i32 %l
else:
  ret i32 0
}

; -----
; The peak counts store sizes, and a scalable vector is unknown until `vscale` is bound.
; RUN: llvm 'regraft-schedule<order=memory;explain>' -disable-output $s 2>&1 | check
; RUN: llvm 'regraft-schedule<order=memory;explain;dim=vscale=4+lanes=2>' -disable-output $s 2>&1 | check BOUND
; RUN: status 1 llvm 'regraft-schedule<dim=vscale>' $s 2>said && grep -q "option 'dim' takes NAME=N or N" said
; CHECK: warning: regraft-schedule: the memory order rests on guesses: the size of 2 values is unknown; bind dimensions with dim=vscale=N
; CHECK: peak memory of this function: 36 bytes before, 24 after; these are guesses: the size of 2 values is unknown
; BOUND: warning: regraft-schedule: option 'dim': the input has no dimension 'lanes'; it has 'vscale'
; BOUND-NOT: guesses
; BOUND: peak memory of this function: 132 bytes before, 72 after{{$}}
define i32 @f(<vscale x 4 x i32> %v) {
  %a = add <vscale x 4 x i32> %v, %v
  %b = mul <vscale x 4 x i32> %v, %v
  %x = extractelement <vscale x 4 x i32> %a, i32 0
  %y = extractelement <vscale x 4 x i32> %b, i32 0
  %r = add i32 %x, %y
  ret i32 %r
}
