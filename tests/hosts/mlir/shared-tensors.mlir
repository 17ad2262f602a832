// That a tensor shares memory must not be forgotten between two passes.
// RUN: both 'regraft-partition{ops=tensor.extract,memref.store,scf.if},regraft-sink' gives 3
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %k = arith.constant 50 : i32
  %j = arith.constant 3 : i32
  %p = arith.constant true
  %m = memref.alloc() : memref<1xi32>
  memref.store %j, %m[%c0] : memref<1xi32>
  %t = bufferization.to_tensor %m restrict : memref<1xi32> to tensor<1xi32>
  %v = tensor.extract %t[%c0] : tensor<1xi32>
  memref.store %k, %m[%c0] : memref<1xi32>
  %r = scf.if %p -> i32 { scf.yield %v : i32 } else { scf.yield %k : i32 }
  return %r : i32
}

// -----
// Nor that a view of it does.
// RUN: both 'regraft-partition{ops=tensor.extract,memref.store,scf.if},regraft-sink' gives 3
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %k = arith.constant 50 : i32
  %j = arith.constant 3 : i32
  %p = arith.constant true
  %m = memref.alloc() : memref<1xi32>
  memref.store %j, %m[%c0] : memref<1xi32>
  %t = bufferization.to_tensor %m restrict : memref<1xi32> to tensor<1xi32>
  %w = tensor.cast %t : tensor<1xi32> to tensor<?xi32>
  %v = tensor.extract %w[%c0] : tensor<?xi32>
  memref.store %k, %m[%c0] : memref<1xi32>
  %r = scf.if %p -> i32 {
    scf.yield %v : i32
  } else {
    scf.yield %k : i32
  }
  return %r : i32
}

// -----
// Nor that a choice between two does.
// RUN: both 'regraft-partition{ops=tensor.extract,memref.store,scf.if},regraft-sink' gives 3
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %k = arith.constant 50 : i32
  %j = arith.constant 3 : i32
  %p = arith.constant true
  %m = memref.alloc() : memref<1xi32>
  memref.store %j, %m[%c0] : memref<1xi32>
  %t = bufferization.to_tensor %m restrict : memref<1xi32> to tensor<1xi32>
  %e = tensor.empty() : tensor<1xi32>
  %w = arith.select %p, %t, %e : tensor<1xi32>
  %v = tensor.extract %w[%c0] : tensor<1xi32>
  memref.store %k, %m[%c0] : memref<1xi32>
  %r = scf.if %p -> i32 {
    scf.yield %v : i32
  } else {
    scf.yield %k : i32
  }
  return %r : i32
}

// -----
// Nor that a tensor shares the memory that was made of it.
// RUN: mlir 'regraft-partition{ops=tensor.extract,memref.store,scf.if},regraft-sink' $s | gives 3
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %k = arith.constant 50 : i32
  %j = arith.constant 3 : i32
  %p = arith.constant true
  %e = tensor.empty() : tensor<1xi32>
  %t = tensor.insert %j into %e[%c0] : tensor<1xi32>
  %m = bufferization.to_buffer %t : tensor<1xi32> to memref<1xi32>
  %v = tensor.extract %t[%c0] : tensor<1xi32>
  memref.store %k, %m[%c0] : memref<1xi32>
  %r = scf.if %p -> i32 {
    scf.yield %v : i32
  } else {
    scf.yield %k : i32
  }
  return %r : i32
}

// -----
// Nor between two runs of the tools.
// RUN: mlir 'regraft-partition{ops=tensor.extract,memref.store,scf.if}' $s | mlir regraft-sink | gives 3
// RUN: reference 'regraft-partition{ops=tensor.extract,memref.store,scf.if}' $s | mlir regraft-sink | gives 3
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %k = arith.constant 50 : i32
  %j = arith.constant 3 : i32
  %p = arith.constant true
  %m = memref.alloc() : memref<1xi32>
  memref.store %j, %m[%c0] : memref<1xi32>
  %t = bufferization.to_tensor %m restrict : memref<1xi32> to tensor<1xi32>
  %v = tensor.extract %t[%c0] : tensor<1xi32>
  memref.store %k, %m[%c0] : memref<1xi32>
  %r = scf.if %p -> i32 {
    scf.yield %v : i32
  } else {
    scf.yield %k : i32
  }
  return %r : i32
}

// -----
// Nor before a new order.
// RUN: both 'regraft-partition{ops=tensor.extract,memref.store,scf.if},regraft-schedule{order=random seed=1}' gives 3
// RUN: both 'regraft-partition{ops=tensor.extract,memref.store,scf.if},regraft-schedule{order=random seed=2}' gives 3
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %k = arith.constant 50 : i32
  %j = arith.constant 3 : i32
  %p = arith.constant true
  %m = memref.alloc() : memref<1xi32>
  memref.store %j, %m[%c0] : memref<1xi32>
  %t = bufferization.to_tensor %m restrict : memref<1xi32> to tensor<1xi32>
  %v = tensor.extract %t[%c0] : tensor<1xi32>
  memref.store %k, %m[%c0] : memref<1xi32>
  %r = scf.if %p -> i32 {
    scf.yield %v : i32
  } else {
    scf.yield %k : i32
  }
  return %r : i32
}

// -----
// A tensor that shares nothing is still passed.
// RUN: both 'regraft-partition{ops=tensor.extract,memref.store,scf.if},regraft-sink' gives 6
// RUN: mlir 'regraft-partition{ops=tensor.extract,memref.store,scf.if}' $s | grep 'call.*tensor<1xi32>'
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %k = arith.constant 50 : i32
  %j = arith.constant 3 : i32
  %p = arith.constant true
  %m = memref.alloc() : memref<1xi32>
  memref.store %j, %m[%c0] : memref<1xi32>
  %t = bufferization.to_tensor %m restrict : memref<1xi32> to tensor<1xi32>
  %w = arith.addi %t, %t : tensor<1xi32>
  %v = tensor.extract %w[%c0] : tensor<1xi32>
  memref.store %k, %m[%c0] : memref<1xi32>
  %r = scf.if %p -> i32 {
    scf.yield %v : i32
  } else {
    scf.yield %k : i32
  }
  return %r : i32
}

// -----
// Arithmetic on a shared tensor does not pass a store.
// RUN: both regraft-sink gives 6
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %k = arith.constant 50 : i32
  %j = arith.constant 3 : i32
  %p = arith.constant true
  %m = memref.alloc() : memref<1xi32>
  memref.store %j, %m[%c0] : memref<1xi32>
  %t = bufferization.to_tensor %m restrict : memref<1xi32> to tensor<1xi32>
  %w = arith.addi %t, %t : tensor<1xi32>
  memref.store %k, %m[%c0] : memref<1xi32>
  %r = scf.if %p -> i32 {
    %v = tensor.extract %w[%c0] : tensor<1xi32>
    scf.yield %v : i32
  } else {
    scf.yield %k : i32
  }
  return %r : i32
}

// -----
// A shared tensor does not leave a loop that stores.
// RUN: both regraft-hoist gives 100
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %k = arith.constant 50 : i32
  %j = arith.constant 3 : i32
  %m = memref.alloc() : memref<1xi32>
  memref.store %j, %m[%c0] : memref<1xi32>
  %t = bufferization.to_tensor %m restrict : memref<1xi32> to tensor<1xi32>
  %r = scf.for %i = %c0 to %c2 step %c1 iter_args(%s = %j) -> i32 {
    %w = arith.addi %t, %t : tensor<1xi32>
    %v = tensor.extract %w[%c0] : tensor<1xi32>
    memref.store %k, %m[%c0] : memref<1xi32>
    scf.yield %v : i32
  }
  return %r : i32
}
