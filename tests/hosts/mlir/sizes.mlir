// A tensor of a checked size is made only under its guard.
// RUN: both regraft-hoist gives 7
func.func @f(%n: index, %d: index, %w: i32, %t: tensor<4xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = arith.constant 7 : i32
  %ok = arith.cmpi ult, %d, %n : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %z) -> i32 {
    %x = scf.if %ok -> i32 {
      %e = tensor.empty(%d) : tensor<?xi32>
      %q = linalg.fill ins(%z : i32) outs(%e : tensor<?xi32>) -> tensor<?xi32>
      %v = tensor.extract %q[%i] : tensor<?xi32>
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
  %d = arith.constant 1099511627776 : index
  %w = arith.constant 0 : i32
  %t = arith.constant dense<[1,2,3,4]> : tensor<4xi32>
  %r = call @f(%n, %d, %w, %t) : (index, index, i32, tensor<4xi32>) -> i32
  return %r : i32
}

// -----
// So is a splat.
// RUN: guarded tensor.splat
%q = tensor.splat %forty[%huge] : tensor<?xi32>
%v = tensor.extract %q[%i] : tensor<?xi32>

// -----
// So is a padded tensor.
// RUN: guarded tensor.pad
%q = tensor.pad %t low[0] high[%huge] {
^bb0(%j: index):
  tensor.yield %none : i32
} : tensor<4xi32> to tensor<?xi32>
%v = tensor.extract %q[%i] : tensor<?xi32>

// -----
// So is a static tensor that no machine can hold.
// RUN: guarded linalg.fill
%e = tensor.empty() : tensor<1099511627776xi32>
%q = linalg.fill ins(%forty : i32) outs(%e : tensor<1099511627776xi32>) -> tensor<1099511627776xi32>
%v = tensor.extract %q[%i] : tensor<1099511627776xi32>

// -----
// So is the sum of two tensors whose sizes may differ.
// RUN: guarded arith.addi
%e = tensor.empty(%huge) : tensor<?xi32>
%q = arith.addi %e, %any : tensor<?xi32>
%v = tensor.extract %q[%i] : tensor<?xi32>

// -----
// So is the same sum in linalg.
// RUN: guarded linalg.add
%e = tensor.empty(%huge) : tensor<?xi32>
%q = linalg.add ins(%e, %any : tensor<?xi32>, tensor<?xi32>) outs(%e : tensor<?xi32>) -> tensor<?xi32>
%v = tensor.extract %q[%i] : tensor<?xi32>

// -----
// So is a reshaped tensor.
// RUN: guarded tensor.expand_shape
%w = tensor.expand_shape %any [[0, 1]] output_shape [%huge, 2] : tensor<?xi32> into tensor<?x2xi32>
%q = arith.addi %w, %w : tensor<?x2xi32>
%v = tensor.extract %q[%i, %i] : tensor<?x2xi32>

// -----
// A loop whose length is checked does not run unchecked.
// RUN: within guard && both regraft-hoist gives 7
%v = scf.for %j = %c0 to %huge step %c1 iter_args(%x = %forty) -> i32 {
  %y = arith.muli %x, %x : i32
  scf.yield %y : i32
}

// -----
// A small static tensor leaves.
// RUN: hoisted linalg.fill
%e = tensor.empty() : tensor<4xi32>
%q = linalg.fill ins(%forty : i32) outs(%e : tensor<4xi32>) -> tensor<4xi32>
%v = tensor.extract %q[%i] : tensor<4xi32>

// -----
// Nor does a nest of loops that are each short.
// RUN: within guard && both regraft-hoist gives 7
%many = arith.constant 1000000 : index
%v = scf.for %j = %c0 to %many step %c1 iter_args(%x = %forty) -> i32 {
  %z = scf.for %l = %c0 to %many step %c1 iter_args(%w = %x) -> i32 {
    %y = arith.muli %w, %w : i32
    scf.yield %y : i32
  }
  scf.yield %z : i32
}

// -----
// Nor does a large product of matrices.
// RUN: guarded linalg.matmul
%e = tensor.empty() : tensor<4096x4096xi8>
%q = linalg.matmul ins(%e, %e : tensor<4096x4096xi8>, tensor<4096x4096xi8>) outs(%e : tensor<4096x4096xi8>) -> tensor<4096x4096xi8>
%b = tensor.extract %q[%i, %i] : tensor<4096x4096xi8>
%v = arith.extsi %b : i8 to i32
