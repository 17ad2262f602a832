// A slice at a checked offset stays under its guard.
// RUN: both regraft-hoist gives 7
func.func @f(%n: index, %d: index, %t: tensor<4xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %seven = arith.constant 7 : i32
  %ok = arith.cmpi ult, %d, %n : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%s = %seven) -> i32 {
    %x = scf.if %ok -> i32 {
      %q = tensor.extract_slice %t[%d] [2] [1] : tensor<4xi32> to tensor<2xi32>
      %v = tensor.extract %q[%c1] : tensor<2xi32>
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
  %t = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %r = call @f(%n, %d, %t) : (index, index, tensor<4xi32>) -> i32
  return %r : i32
}

// -----
// So does a slice with a checked stride.
// RUN: guarded tensor.extract_slice
%q = tensor.extract_slice %t[0] [2] [%huge] : tensor<4xi32> to tensor<2xi32>
%v = tensor.extract %q[%c1] : tensor<2xi32>

// -----
// So does a static slice of a dynamic tensor.
// RUN: guarded tensor.extract_slice
%q = tensor.extract_slice %any[1099511627776] [2] [1] : tensor<?xi32> to tensor<2xi32>
%v = tensor.extract %q[%c1] : tensor<2xi32>

// -----
// So does a vector that is read from a tensor.
// RUN: guarded vector.transfer_read
%q = vector.transfer_read %t[%huge], %none {in_bounds = [true]} : tensor<4xi32>, vector<2xi32>
%v = vector.extract %q[%i] : i32 from vector<2xi32>

// -----
// So does one that is written to a tensor.
// RUN: guarded vector.transfer_write
%w = vector.broadcast %forty : i32 to vector<2xi32>
%q = vector.transfer_write %w, %t[%huge] {in_bounds = [true]} : vector<2xi32>, tensor<4xi32>
%v = tensor.extract %q[%i] : tensor<4xi32>

// -----
// So does a lane at a checked position.
// RUN: guarded vector.extract
%w = vector.broadcast %forty : i32 to vector<4xi32>
%v = vector.extract %w[%huge] : i32 from vector<4xi32>

// -----
// So does a view, which runtime verification checks.
// RUN: within guard && both regraft-hoist eval "bufferize | mlir-opt --generate-runtime-verification | lower | returns 7"
%q = memref.subview %m[%huge] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1], offset: ?>>
%v = memref.load %q[%i] : memref<2xi32, strided<[1], offset: ?>>

// -----
// A slice that the verifier has checked leaves.
// RUN: hoisted tensor.extract_slice
%q = tensor.extract_slice %t[1] [2] [1] : tensor<4xi32> to tensor<2xi32>
%v = tensor.extract %q[%i] : tensor<2xi32>

// -----
// So does a vector at a constant place.
// RUN: hoisted vector.transfer_read
%q = vector.transfer_read %t[%c1], %none : tensor<4xi32>, vector<2xi32>
%v = vector.extract %q[%i] : i32 from vector<2xi32>
