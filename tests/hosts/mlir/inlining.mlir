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

// -----
// With the zero in sight, the caller would return one buffer twice.
// RUN: both regraft-inline gives 2
!t = tensor<2xi32>
func.func private @add(%p: !t, %q: !t) -> !t {
  %r = arith.addi %p, %q : !t
  return %r : !t
}
func.func @two(%x: i32) -> (!t, !t) attributes {no_inline} {
  %zero = arith.constant dense<0> : !t
  %s = tensor.from_elements %x, %x : !t
  %r = call @add(%s, %zero) : (!t, !t) -> !t
  return %s, %r : !t, !t
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %v = arith.constant 41 : i32
  %t:2 = call @two(%one) : (i32) -> (!t, !t)
  %i = arith.index_cast %one : i32 to index
  %u = tensor.insert %v into %t#0[%i] : !t
  %w = arith.muli %u, %u : !t
  %a = tensor.extract %w[%c0] : !t
  %b = tensor.extract %t#1[%c1] : !t
  %r = arith.addi %a, %b : i32
  return %r : i32
}

// -----
// With the constant in sight, the caller would return read-only memory.
// RUN: both regraft-inline gives 76
!t = tensor<2xi32>
func.func private @twice(%p: !t) -> !t {
  %r = arith.addi %p, %p : !t
  return %r : !t
}
func.func @make() -> !t attributes {no_inline} {
  %k = arith.constant dense<[1, 2]> : !t
  %r = call @twice(%k) : (!t) -> !t
  return %r : !t
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %v = arith.constant 38 : i32
  %t = call @make() : () -> !t
  %u = tensor.insert %v into %t[%c0] : !t
  %w = arith.addi %u, %u : !t
  %a = tensor.extract %w[%c0] : !t
  return %a : i32
}

// -----
// Lowering gives a transfer a stack cell.
// CHECK: scf.for
// CHECK-NEXT: call @get(
func.func private @get(%m: memref<8x64xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  %v = vector.transfer_read %m[%c0, %c0], %z {in_bounds = [true, true]} : memref<8x64xi32>, vector<8x64xi32>
  %r = vector.extract %v[0, 0] : i32 from vector<8x64xi32>
  return %r : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 100000 : index
  %k = arith.constant 42 : i32
  %m = memref.alloc() : memref<8x64xi32>
  memref.store %k, %m[%c0, %c0] : memref<8x64xi32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %k) -> i32 {
    %x = func.call @get(%m) : (memref<8x64xi32>) -> i32
    scf.yield %x : i32
  }
  return %r : i32
}

// -----
// It gives one to an unranked tensor too.
// CHECK: scf.for
// CHECK-NEXT: call @get(
func.func private @rank(%t: tensor<*xi32>) -> i32 attributes {no_inline} {
  %r = arith.constant 42 : i32
  return %r : i32
}
func.func private @get(%t: tensor<2xi32>) -> i32 {
  %u = tensor.cast %t : tensor<2xi32> to tensor<*xi32>
  %r = call @rank(%u) : (tensor<*xi32>) -> i32
  return %r : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1000000 : index
  %k = arith.constant 0 : i32
  %t = tensor.splat %k : tensor<2xi32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %k) -> i32 {
    %x = func.call @get(%t) : (tensor<2xi32>) -> i32
    scf.yield %x : i32
  }
  return %r : i32
}

// -----
// So a scope around one stays.
// RUN: unchanged 'regraft-inline{wrappers=memref.alloca_scope}'
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 1000000 : index
  %k = arith.constant 42 : i32
  %t = tensor.splat %k : tensor<2xi32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %k) -> i32 {
    %x = memref.alloca_scope -> i32 {
      %u = tensor.cast %t : tensor<2xi32> to tensor<*xi32>
      %y = func.call @rank(%u) : (tensor<*xi32>) -> i32
      memref.alloca_scope.return %y : i32
    }
    scf.yield %x : i32
  }
  return %r : i32
}
func.func private @rank(%t: tensor<*xi32>) -> i32 attributes {no_inline} {
  %r = arith.constant 42 : i32
  return %r : i32
}

// -----
// A constant number may fold into a constant tensor.
// RUN: both 'regraft-inline{callees=spread,seven}' folded_gives 45
!t = tensor<2xi32>
func.func private @seven() -> i32 {
  %r = arith.constant 7 : i32
  return %r : i32
}
func.func private @spread(%n: i32) -> !t {
  %r = tensor.from_elements %n, %n : !t
  return %r : !t
}
func.func @make() -> !t {
  %n = arith.constant 7 : i32
  %r = call @spread(%n) : (i32) -> !t
  return %r : !t
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %v = arith.constant 38 : i32
  %t = call @make() : () -> !t
  %t2 = call @make() : () -> !t
  %u = tensor.insert %v into %t[%c0] : !t
  %w = arith.maxsi %u, %t2 : !t
  %a = tensor.extract %w[%c0] : !t
  %b = tensor.extract %w[%c1] : !t
  %r = arith.addi %a, %b : i32
  return %r : i32
}

// -----
// So may one that another inlined call gives.
// RUN: both 'regraft-inline{callees=spread,seven}' folded_gives 45
!t = tensor<2xi32>
func.func private @seven() -> i32 {
  %r = arith.constant 7 : i32
  return %r : i32
}
func.func private @spread(%n: i32) -> !t {
  %r = tensor.from_elements %n, %n : !t
  return %r : !t
}
func.func @make() -> !t {
  %n = call @seven() : () -> i32
  %r = call @spread(%n) : (i32) -> !t
  return %r : !t
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %v = arith.constant 38 : i32
  %t = call @make() : () -> !t
  %t2 = call @make() : () -> !t
  %u = tensor.insert %v into %t[%c0] : !t
  %w = arith.maxsi %u, %t2 : !t
  %a = tensor.extract %w[%c0] : !t
  %b = tensor.extract %w[%c1] : !t
  %r = arith.addi %a, %b : i32
  return %r : i32
}

// -----
// A copy of an unregistered op has its properties, at any depth. MLIR 20 leaves them out of a new op.
// RUN: alike regraft-inline | check
// CHECK-LABEL: func.func @f
// CHECK-NEXT: "my.op"() <{kind = 1 : i64}>
// CHECK-NEXT: "stablehlo.case"(%arg0) <{kind = 2 : i64}>
// CHECK-NEXT: "my.op"() <{kind = 3 : i64}>
func.func @f(%i: tensor<i32>) -> tensor<i32> {
  %r = call @g(%i) : (tensor<i32>) -> tensor<i32>
  return %r : tensor<i32>
}
func.func private @g(%i: tensor<i32>) -> tensor<i32> {
  "my.op"() <{kind = 1}> : () -> ()
  %r = "stablehlo.case"(%i) <{kind = 2}> ({
    %x = "my.op"() <{kind = 3}> : () -> tensor<i32>
    "stablehlo.return"(%x) : (tensor<i32>) -> ()
  }) : (tensor<i32>) -> tensor<i32>
  return %r : tensor<i32>
}
