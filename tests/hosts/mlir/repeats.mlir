// Copies that share one function still compute what they did, once lowered.
// RUN: mlir regraft-outline-repeats $s | check

// -----
// Layers on tensors. Each writes into its input, which the last addition reads again.
// RUN: both regraft-outline-repeats gives 262 && alike regraft-outline-repeats | check
// CHECK-COUNT-3: call @repeat(
// CHECK: func.func private @repeat
// CHECK-NOT: func.func
func.func @f(%x: tensor<2xi32>, %w: tensor<2xi32>, %i: index, %j: index) -> i32 {
  %e1 = tensor.extract %w[%j] : tensor<2xi32>
  %m1 = arith.muli %e1, %e1 : i32
  %t1 = tensor.insert %m1 into %x[%i] : tensor<2xi32>
  %s1 = arith.addi %t1, %w : tensor<2xi32>
  %v1 = arith.subi %s1, %x : tensor<2xi32>
  %e2 = tensor.extract %w[%j] : tensor<2xi32>
  %m2 = arith.muli %e2, %e2 : i32
  %t2 = tensor.insert %m2 into %v1[%i] : tensor<2xi32>
  %s2 = arith.addi %t2, %w : tensor<2xi32>
  %v2 = arith.subi %s2, %v1 : tensor<2xi32>
  %e3 = tensor.extract %w[%j] : tensor<2xi32>
  %m3 = arith.muli %e3, %e3 : i32
  %t3 = tensor.insert %m3 into %v2[%i] : tensor<2xi32>
  %s3 = arith.addi %t3, %w : tensor<2xi32>
  %v3 = arith.subi %s3, %v2 : tensor<2xi32>
  %a = tensor.extract %v3[%i] : tensor<2xi32>
  %b = tensor.extract %v1[%i] : tensor<2xi32>
  %r = arith.addi %a, %b : i32
  return %r : i32
}
func.func @main() -> i32 {
  %i = arith.constant 0 : index
  %j = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %eleven = arith.constant 11 : i32
  %x = tensor.splat %one : tensor<2xi32>
  %w = tensor.splat %eleven : tensor<2xi32>
  %r = func.call @f(%x, %w, %i, %j) : (tensor<2xi32>, tensor<2xi32>, index, index) -> i32
  return %r : i32
}

// -----
// The first copy fills one tensor twice. As two operands of a call, which reads neither, it would be one buffer.
// RUN: both regraft-outline-repeats gives 195
func.func @f(%e: tensor<2xi32>, %g: tensor<2xi32>, %h: tensor<2xi32>, %x: i32, %y: i32, %i: index) -> i32 {
  %a1 = linalg.fill ins(%x : i32) outs(%e : tensor<2xi32>) -> tensor<2xi32>
  %b1 = linalg.fill ins(%y : i32) outs(%e : tensor<2xi32>) -> tensor<2xi32>
  %p1 = tensor.extract %a1[%i] : tensor<2xi32>
  %q1 = tensor.extract %b1[%i] : tensor<2xi32>
  %s1 = arith.subi %p1, %q1 : i32
  %r1 = arith.muli %s1, %p1 : i32
  %a2 = linalg.fill ins(%r1 : i32) outs(%g : tensor<2xi32>) -> tensor<2xi32>
  %b2 = linalg.fill ins(%y : i32) outs(%h : tensor<2xi32>) -> tensor<2xi32>
  %p2 = tensor.extract %a2[%i] : tensor<2xi32>
  %q2 = tensor.extract %b2[%i] : tensor<2xi32>
  %s2 = arith.subi %p2, %q2 : i32
  %r2 = arith.muli %s2, %p2 : i32
  return %r2 : i32
}
func.func @main() -> i32 {
  %i = arith.constant 0 : index
  %x = arith.constant 5 : i32
  %y = arith.constant 2 : i32
  %e = tensor.empty() : tensor<2xi32>
  %g = tensor.empty() : tensor<2xi32>
  %h = tensor.empty() : tensor<2xi32>
  %r = func.call @f(%e, %g, %h, %x, %y, %i) : (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, i32, i32, index) -> i32
  return %r : i32
}

// -----
// Loops over memory, with a cell that each copy allocates and frees.
// RUN: both regraft-outline-repeats gives 75 && alike regraft-outline-repeats | check
// CHECK-COUNT-2: call @repeat(
// CHECK-COUNT-1: memref.alloc()
// CHECK-NOT: memref.alloc()
func.func @main() -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %three = arith.constant 3 : index
  %x = arith.constant 2 : i32
  %y = arith.constant 5 : i32
  %m1 = memref.alloc() : memref<i32>
  memref.store %x, %m1[] : memref<i32>
  scf.for %i = %zero to %three step %one {
    %old = memref.load %m1[] : memref<i32>
    %new = arith.addi %old, %old : i32
    memref.store %new, %m1[] : memref<i32>
  }
  %r1 = memref.load %m1[] : memref<i32>
  memref.dealloc %m1 : memref<i32>
  %m2 = memref.alloc() : memref<i32>
  memref.store %y, %m2[] : memref<i32>
  scf.for %i = %zero to %three step %one {
    %old = memref.load %m2[] : memref<i32>
    %new = arith.addi %old, %old : i32
    memref.store %new, %m2[] : memref<i32>
  }
  %r2 = memref.load %m2[] : memref<i32>
  memref.dealloc %m2 : memref<i32>
  %nineteen = arith.constant 19 : i32
  %sum = arith.addi %r1, %r2 : i32
  %r = arith.addi %sum, %nineteen : i32
  return %r : i32
}

// -----
// Functions are transformed in parallel, so a pass on one may not add another.
// RUN: status 1 mlir 'func.func(regraft-outline-repeats)' $s 2>&1 | check
// CHECK: must run on a module
func.func @f() { return }

// -----
// A call cannot reach a private function in another symbol table, so these two are no family.
// RUN: alike regraft-outline-repeats{min-ops=2} | check
// CHECK-NOT: call
module @first {
  func.func @f(%x: i32, %y: i32) -> i32 {
    %a = arith.muli %x, %y : i32
    %b = arith.xori %a, %x : i32
    %c = arith.subi %b, %a : i32
    %d = arith.ori %c, %y : i32
    %e = arith.andi %d, %b : i32
    %f = arith.maxsi %e, %c : i32
    return %f : i32
  }
}
module @second {
  func.func @f(%x: i32, %y: i32) -> i32 {
    %a = arith.muli %x, %y : i32
    %b = arith.xori %a, %x : i32
    %c = arith.subi %b, %a : i32
    %d = arith.ori %c, %y : i32
    %e = arith.andi %d, %b : i32
    %f = arith.maxsi %e, %c : i32
    return %f : i32
  }
}
