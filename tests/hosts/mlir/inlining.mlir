// A body in the place of its call computes what the call did.
// RUN: both regraft-inline gives 42
// RUN: mlir regraft-inline $s | check && reference regraft-inline $s | mlir-opt | check

// -----
// A loop of `scf` has one block, so a callee of two is inlined only outside it.
// CHECK-NOT: @twice
// CHECK-LABEL: func.func @main(
// CHECK: scf.for
// CHECK-NEXT: call @clamp(
// CHECK-NOT: call
// CHECK: cf.cond_br
func.func private @twice(%n: i32) -> i32 {
  %r = arith.addi %n, %n : i32
  return %r : i32
}
func.func private @clamp(%n: i32) -> i32 {
  %most = arith.constant 42 : i32
  %over = arith.cmpi sgt, %n, %most : i32
  cf.cond_br %over, ^high, ^low
^high:
  return %most : i32
^low:
  return %n : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %one = arith.constant 1 : i32
  %grown = scf.for %i = %c0 to %c9 step %c1 iter_args(%n = %one) -> i32 {
    %held = func.call @clamp(%n) : (i32) -> i32
    %next = func.call @twice(%held) : (i32) -> i32
    scf.yield %next : i32
  }
  %r = call @clamp(%grown) : (i32) -> i32
  return %r : i32
}

// -----
// A cell lasts until its function returns, so in a loop the stack would overflow.
// CHECK: scf.for
// CHECK-NEXT: call @through_cell(
func.func private @through_cell(%n: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %cell = memref.alloca() : memref<1000xi32>
  memref.store %n, %cell[%c0] : memref<1000xi32>
  %r = memref.load %cell[%c0] : memref<1000xi32>
  return %r : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %trips = arith.constant 100000 : index
  %k = arith.constant 42 : i32
  %r = scf.for %i = %c0 to %trips step %c1 iter_args(%n = %k) -> i32 {
    %next = func.call @through_cell(%n) : (i32) -> i32
    scf.yield %next : i32
  }
  return %r : i32
}

// -----
// The callee's bound is a parameter, and so a valid symbol. The counter of an `scf.for` is none.
// CHECK: scf.for
// CHECK-NEXT: call @count(
func.func private @count(%n: index, %start: i32) -> i32 {
  %step = arith.constant 7 : i32
  %r = affine.for %i = 0 to %n iter_args(%s = %start) -> i32 {
    %next = arith.addi %s, %step : i32
    affine.yield %next : i32
  }
  return %r : i32
}
func.func @main() -> i32 {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0 : i32
  %r = scf.for %i = %c1 to %c4 step %c1 iter_args(%s = %zero) -> i32 {
    %next = func.call @count(%i, %s) : (index, i32) -> i32
    scf.yield %next : i32
  }
  return %r : i32
}

// -----
// `no_inline`, and an attribute that nothing is known of, keep their calls.
// CHECK-LABEL: func.func @main(
// CHECK-COUNT-2: call @
func.func private @kept() -> i32 attributes {no_inline} {
  %r = arith.constant 40 : i32
  return %r : i32
}
func.func private @plain() -> i32 {
  %r = arith.constant 2 : i32
  return %r : i32
}
func.func @main() -> i32 {
  %a = call @kept() : () -> i32
  %b = call @plain() {my.device = 1} : () -> i32
  %r = arith.addi %a, %b : i32
  return %r : i32
}

// -----
// A copy's location names the call, too.
// RUN: mlir regraft-inline --mlir-print-debuginfo --mlir-print-local-scope $s | grep 'arith.constant.*callsite("inner":1:1 at "outer":2:2)'
// RUN: reference regraft-inline --mlir-print-debuginfo $s | mlir-opt --mlir-print-debuginfo --mlir-print-local-scope | grep 'callsite("inner":1:1 at "outer":2:2)'
// CHECK-NOT: call @
func.func private @answer() -> i32 {
  %r = arith.constant 42 : i32 loc("inner":1:1)
  return %r : i32
}
func.func @main() -> i32 {
  %r = call @answer() : () -> i32 loc("outer":2:2)
  return %r : i32
}
