// The options, messages and files of the two memory passes.
// -----
// RUN: both 'regraft-rematerialize{pure=t.* budget=300 cost=work effort=200000 if-over=fail}' $s && count 2 '"t.cheap"' out && count 1 '"t.dear"' out && test ! -s said
//
// A budget out of reach leaves the program as it is, unless the best is asked for, or a failure.
// RUN: both 'regraft-rematerialize{pure=t.* budget=150 effort=200000}' $s && diff out <(mlir-opt --allow-unregistered-dialect $s) && check <said
// CHECK: warning: 'f' does not fit in 150 bytes: the best peak found is 201, made by 't.big' (200 B) and 't.sum' (1 B); a higher effort may do better; nothing was changed
// RUN: both 'regraft-rematerialize{pure=t.* budget=150 effort=200000 if-over=best}' $s && count 2 '"t.dear"' out
// RUN: refuses 'does not fit in 150 bytes' reference 'regraft-rematerialize{pure=t.* budget=150 effort=200000 if-over=fail}' $s
// RUN: both 'regraft-rematerialize{budget=300 effort=200000}' $s && grep -q 'so add the option pure=NAME' said
//
// RUN: refuses "option 'budget' is needed" reference regraft-rematerialize $s
// RUN: refuses 'takes keep, best or fail' reference 'regraft-rematerialize{budget=1 if-over=no}' $s
// RUN: refuses "its 'note' is not a whole number" reference 'regraft-rematerialize{budget=1 cost=note}' $s
// RUN: both 'regraft-rematerialize{budget=999 cost=wrok}' $s && count 2 "this op has no attribute 'wrok'" said
// RUN: refuses 'takes a power of two, not 48' reference 'regraft-plan-buffers{alignment=48}' $s
// RUN: refuses 'the capacity is 100' reference 'regraft-plan-buffers{capacity=100}' $s
//
// Both tools write the same files.
// RUN: reference 'regraft-rematerialize{pure=t.* budget=300 cost=work effort=200000 json=a svg=a.svg}' $s >out && check JSON <a
// RUN: mlir 'regraft-rematerialize{pure=t.* budget=300 cost=work effort=200000 json=b svg=b.svg}' --allow-unregistered-dialect $s >out && cmp a b && cmp a.svg b.svg && count 2 'budget 300 B' a.svg
// JSON: "version": 1,
// JSON: "fits": true,
// JSON: "peak_before": 381,
// JSON-NEXT: "peak": 281,
// JSON-NEXT: "cost_before": 252,
// JSON-NEXT: "extra_cost": 2,
// JSON: "op": "t.cheap",
// RUN: reference 'regraft-plan-buffers{alignment=1 json=c svg=c.svg}' $s 2>said >out && grep -q "the arena of 'f' takes 381 bytes" said
// RUN: mlir 'regraft-plan-buffers{alignment=1 json=d svg=d.svg}' --allow-unregistered-dialect $s >out && cmp c d && cmp c.svg d.svg && count 1 't.big: 200 bytes at' c.svg
//
// RUN: both 'regraft-schedule{order=memory pure=t.* arena alignment=1 min-gain=1000}' $s && diff out <(mlir-opt --allow-unregistered-dialect $s)
func.func @f(%x: tensor<1xi8>) -> tensor<1xi8> {
  %a = "t.cheap"(%x) {work = 2, note = "text"} : (tensor<1xi8>) -> tensor<100xi8>
  %b = "t.dear"(%x) {work = 50} : (tensor<1xi8>) -> tensor<80xi8>
  %s = "t.sum"(%a, %b) {work = 50} : (tensor<100xi8>, tensor<80xi8>) -> tensor<1xi8>
  %c = "t.big"(%s) {work = 50} : (tensor<1xi8>) -> tensor<200xi8>
  %t = "t.sum"(%c) {work = 50} : (tensor<200xi8>) -> tensor<1xi8>
  %r = "t.sum"(%t, %a, %b) {work = 50} : (tensor<1xi8>, tensor<100xi8>, tensor<80xi8>) -> tensor<1xi8>
  return %r : tensor<1xi8>
}
// -----
// Fixed offsets that clash are an error at the op, and no function is marked.
// RUN: refuses 'overlaps another fixed buffer' mlir regraft-plan-buffers $s && refuses 'overlaps another' reference regraft-plan-buffers $s
func.func @f() -> (memref<128xi8>, memref<64xi8>) {
  %a = memref.alloc() {regraft.fixed_offset = 0} : memref<128xi8>
  %b = memref.alloc() {regraft.fixed_offset = 64} : memref<64xi8>
  return %a, %b : memref<128xi8>, memref<64xi8>
}
// -----
// What a callee allocates is not placed, and neither is a tensor of a parallel loop. No capacity then holds.
// RUN: both 'regraft-plan-buffers{explain}' $s && count 2 'other code allocates it' said && count 2 'buffers left out: 3' said
// RUN: refuses "some buffers of 'f' are in no arena" mlir 'regraft-plan-buffers{capacity=999999}' $s
// RUN: refuses 'are for order=memory' mlir 'regraft-schedule{arena}' $s
func.func private @make() -> memref<64xi8>
func.func @f(%t: tensor<100xi8>) -> tensor<100xi8> {
  %made = call @make() : () -> memref<64xi8>
  scf.forall (%i) in (4) {
    %each = arith.addi %t, %t : tensor<100xi8>
  }
  %tiled = memref.alloc() : memref<8xi8, strided<[2]>>
  %r = arith.addi %t, %t : tensor<100xi8>
  return %r : tensor<100xi8>
}
// -----
// A space is one however it is spelt. The arena's start must serve its most aligned buffer.
// RUN: both regraft-plan-buffers $s && count 1 'regraft.offset = 0 ' out && count 2 'this buffer is returned' said
// RUN: reference 'regraft-plan-buffers{json=a}' $s >out && count 3 '"space": "1"' a && count 1 '"alignment": 4096' a
func.func @f() -> memref<8xi8, 1> {
  %a = memref.alloc() {alignment = 4096} : memref<8xi8, 1>
  %b = memref.alloc() : memref<8xi8, 1 : i32>
  return %a : memref<8xi8, 1>
}
// -----
// What escapes from one trip of a loop is alive all through the next.
// RUN: refuses "the best peak found is 160" reference 'regraft-rematerialize{budget=120 if-over=fail pure=t.* effort=50000}' $s
func.func @g(%n: index) {
  scf.for %i = %n to %n step %n {
    %k = "t.k"() : () -> tensor<60xi8>
    "u.use"(%k) : (tensor<60xi8>) -> ()
    %m = memref.alloc() : memref<100xi8>
    "u.keep"(%m) : (memref<100xi8>) -> ()
  }
  return
}
// -----
// An unordered region holds all its values at once.
// RUN: refuses "the best peak found is 202" reference 'regraft-rematerialize{budget=150 if-over=fail pure=t.*}' $s
%a = "t.a"() : () -> tensor<100xi8>
%s = "t.s"(%a) : (tensor<100xi8>) -> tensor<1xi8>
%k = "t.k"(%s) : (tensor<1xi8>) -> tensor<100xi8>
%b = "t.b"(%k) : (tensor<100xi8>) -> tensor<1xi8>
// -----
// The copy of an op has the copies in its regions too, and those are marked as well.
// RUN: both 'regraft-rematerialize{budget=310 pure=t.* mark effort=300000},regraft-cse{pure=t.*},regraft-rematerialize{budget=310 effort=0 if-over=fail}' $s
func.func @f(%c: i1, %x: tensor<1xi8>) -> tensor<1xi8> {
  %o = scf.if %c -> tensor<100xi8> {
    %a = arith.addi %x, %x : tensor<1xi8>
    %p = "t.p"(%a) : (tensor<1xi8>) -> tensor<100xi8>
    %s = "t.s"(%p) : (tensor<100xi8>) -> tensor<1xi8>
    %k = "t.k"(%s) : (tensor<1xi8>) -> tensor<200xi8>
    %b = "t.b"(%k) : (tensor<200xi8>) -> tensor<1xi8>
    %r = "t.r"(%b, %p) : (tensor<1xi8>, tensor<100xi8>) -> tensor<100xi8>
    scf.yield %r : tensor<100xi8>
  } else {
    %r = "t.e"(%x) : (tensor<1xi8>) -> tensor<100xi8>
    scf.yield %r : tensor<100xi8>
  }
  %s = "t.s"(%o) : (tensor<100xi8>) -> tensor<1xi8>
  %k = "t.k"(%s) : (tensor<1xi8>) -> tensor<300xi8>
  %b = "t.b"(%k) : (tensor<300xi8>) -> tensor<1xi8>
  %r = "t.r"(%b, %o) : (tensor<1xi8>, tensor<100xi8>) -> tensor<1xi8>
  return %r : tensor<1xi8>
}
// -----
// A tensor that a task reads keeps its memory.
// RUN: both 'regraft-plan-buffers{explain}' $s && count 2 "takes 128 bytes" said
!t = tensor<64xi8>
func.func @as(%x: !t, %i: index, %out: memref<i8>) {
 %a = arith.addi %x,%x : !t
 %t = async.execute { %k = tensor.extract %a[%i] : !t
   memref.store %k, %out[] : memref<i8>
   async.yield }
 %b = memref.alloc() : memref<64xi8>
 "t.u"(%b) : (memref<64xi8>) -> ()
 async.await %t : !async.token
 return }
// -----
// So does one that a memref stands for.
// RUN: both 'regraft-plan-buffers{explain}' $s && count 2 "takes 128 bytes" said
!t = tensor<64xi8>
func.func @tb(%x: !t, %i: index) -> i8 {
 %a = arith.addi %x,%x : !t
 %m = bufferization.to_buffer %a : !t to memref<64xi8>
 %b = memref.alloc() : memref<64xi8>
 memref.copy %m, %b : memref<64xi8> to memref<64xi8>
 %l = memref.load %b[%i] : memref<64xi8>
 return %l : i8 }
// -----
// Memory that is reallocated is in no arena, before or after.
// RUN: both regraft-plan-buffers $s && count 4 "gets no offset" said && count 0 regraft.offset out
!t = tensor<64xi8>
func.func @re(%i: index) -> i8 {
 %b = memref.alloc() : memref<64xi8>
 %r = memref.realloc %b : memref<64xi8> to memref<128xi8>
 %l = memref.load %r[%i] : memref<128xi8>
 return %l : i8 }
// -----
// What escapes from a loop does not count before that loop.
// RUN: both 'regraft-rematerialize{budget=150 if-over=fail pure=t.* effort=300000}' $s && count 2 t.p out
func.func @g(%n: index, %x: tensor<1xi8>) {
  %p = "t.p"(%x) : (tensor<1xi8>) -> tensor<100xi8>
  %s = "t.s"(%p) : (tensor<100xi8>) -> tensor<1xi8>
  %k = "t.k"(%s) : (tensor<1xi8>) -> tensor<100xi8>
  %b = "t.b"(%k) : (tensor<100xi8>) -> tensor<1xi8>
  %r = "t.r"(%b, %p) : (tensor<1xi8>, tensor<100xi8>) -> tensor<1xi8>
  "u.use"(%r) : (tensor<1xi8>) -> ()
  scf.for %i = %n to %n step %n {
    %m = memref.alloc() : memref<110xi8>
    "u.keep"(%m) : (memref<110xi8>) -> ()
  }
  return
}
// -----
// Each copy of an op would add one more result that escapes from the loop.
// RUN: both 'regraft-rematerialize{budget=3100 pure=t.p effort=60000}' $s && count 1 t.p out && grep -q 'found is 3328.*nothing was changed' said
func.func @f(%x: tensor<64xf32>, %i: index) {
  scf.for %k = %i to %i step %i {
    %a:2 = "t.p"(%x) : (tensor<64xf32>) -> (tensor<512xf32>, tensor<64xf32>)
    %t = async.execute { "u.use"(%a#0) : (tensor<512xf32>) -> ()
      async.yield }
    "u.use"(%a#1) : (tensor<64xf32>) -> ()
    %big = "u.big"() : () -> tensor<256xf32>
    "u.use"(%big) : (tensor<256xf32>) -> ()
    "u.use"(%a#0, %a#1) : (tensor<512xf32>, tensor<64xf32>) -> ()
  }
  return
}
// -----
// A result that leaves a cycle is alive all through it, so making it later gains nothing.
// RUN: both 'regraft-rematerialize{budget=1300 effort=60000}' $s && diff out <(mlir-opt $s) && grep -q 'found is 1536.*nothing was changed' said
func.func @f(%x: tensor<256xf32>, %y: tensor<64xf32>, %c: i1) -> tensor<256xf32> {
  cf.br ^loop
^loop:
  %kept = math.exp %x : tensor<256xf32>
  %a = math.exp %y : tensor<64xf32>
  %b = math.exp %a : tensor<64xf32>
  cf.cond_br %c, ^loop, ^end
^end:
  return %kept : tensor<256xf32>
}

// -----
// A forgotten dimension must not pass a build that is meant to fail over the budget.
// RUN: refuses 'bind dimensions with dim=N' reference 'regraft-rematerialize{pure=t.* budget=1KB if-over=fail}' $s
// RUN: both 'regraft-rematerialize{pure=t.* budget=1KB}' $s && grep -q 'rests on guesses' said
// RUN: both 'regraft-rematerialize{pure=t.* budget=1KB dim=1000 if-over=fail}' $s && test ! -s said
func.func @dynamic(%x: tensor<?xi8>) {
  %y = "t.step"(%x) : (tensor<?xi8>) -> tensor<?xi8>
  "u.show"(%y) : (tensor<?xi8>) -> ()
  return
}
