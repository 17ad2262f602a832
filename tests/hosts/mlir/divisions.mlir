// A division inside an affine map stays under its guard.
// RUN: both regraft-hoist gives 7
func.func @f(%n: index, %d: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %seven = arith.constant 7 : i32
  %ok = arith.cmpi sgt, %d, %c0 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %seven) -> i32 {
    %x = scf.if %ok -> i32 {
      %q = affine.apply affine_map<()[a, b] -> (a floordiv b)>()[%n, %d]
      %v = arith.index_cast %q : index to i32
      scf.yield %v : i32
    } else {
      scf.yield %s : i32
    }
    scf.yield %x : i32
  }
  return %r : i32
}
func.func @main() -> i32 {
  %n = arith.constant 3 : index
  %d = arith.constant 0 : index
  %r = call @f(%n, %d) : (index, index) -> i32
  return %r : i32
}

// -----
// So does a remainder.
// RUN: guarded affine.apply
%q = affine.apply affine_map<()[a, b] -> (a mod b)>()[%trips, %zero]
%v = arith.index_cast %q : index to i32

// -----
// So does a division deep inside a map.
// RUN: guarded affine.apply
%q = affine.apply affine_map<()[a, b] -> ((a ceildiv b) * 2 + a floordiv 4)>()[%trips, %zero]
%v = arith.index_cast %q : index to i32

// -----
// So does one among the results of a minimum.
// RUN: guarded affine.min
%q = affine.min affine_map<()[a, b] -> (a, a floordiv b)>()[%trips, %zero]
%v = arith.index_cast %q : index to i32

// -----
// So does one among the results of a maximum.
// RUN: guarded affine.max
%q = affine.max affine_map<()[a, b] -> (a mod b, 1)>()[%trips, %zero]
%v = arith.index_cast %q : index to i32

// -----
// So does an index that is split by a variable.
// RUN: guarded affine.delinearize_index
%p, %q = affine.delinearize_index %trips into (%zero) : index, index
%v = arith.index_cast %q : index to i32

// -----
// So does a condition that divides.
// RUN: guarded affine.if
%v = affine.if affine_set<()[a, b] : (a floordiv b >= 2)>()[%trips, %zero] -> i32 {
  affine.yield %none : i32
} else {
  affine.yield %forty : i32
}

// -----
// So does a loop whose bound divides.
// RUN: guarded affine.for
%v = affine.for %j = 0 to affine_map<()[a, b] -> (a floordiv b)>()[%trips, %zero] iter_args(%x = %none) -> i32 {
  %y = arith.addi %x, %forty : i32
  affine.yield %y : i32
}

// -----
// So does a negative power of zero.
// RUN: guarded math.ipowi
%minus = arith.subi %none, %forty : i32
%v = math.ipowi %none, %minus : i32

// -----
// So does a division of tensors.
// RUN: guarded tosa.intdiv
%zeros = tensor.splat %none : tensor<4xi32>
%q = tosa.intdiv %t, %zeros : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
%v = tensor.extract %q[%i] : tensor<4xi32>

// -----
// A map that divides by constants leaves.
// RUN: hoisted affine.apply
%q = affine.apply affine_map<()[a] -> (a floordiv 4 + a mod 3)>()[%huge]
%v = arith.index_cast %q : index to i32

// -----
// A division that is sure to run leaves too.
// RUN: mlir regraft-hoist $s | comes_after affine.apply scf.for
func.func @f(%a: index, %b: index, %out: memref<4xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  scf.for %i = %c0 to %c4 step %c1 {
    %q = affine.apply affine_map<()[a, b] -> (a floordiv b)>()[%a, %b]
    memref.store %q, %out[%i] : memref<4xindex>
  }
  return
}

// -----
// A divisor that is zero in its own type stays under its guard.
// RUN: guarded llvm.udiv
%z = llvm.mlir.constant(4294967296 : i64) : i32
%v = llvm.udiv %forty, %z : i32
