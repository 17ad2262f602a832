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
// The same under the older name, on both routes.
// NEEDS: 20 or earlier, for `bufferization.to_memref`
// RUN: both 'regraft-partition{ops=tensor.extract,memref.store,scf.if},regraft-sink' gives 3
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %k = arith.constant 50 : i32
  %j = arith.constant 3 : i32
  %p = arith.constant true
  %e = tensor.empty() : tensor<1xi32>
  %t = tensor.insert %j into %e[%c0] : tensor<1xi32>
  %m = bufferization.to_memref %t : tensor<1xi32> to memref<1xi32>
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

// -----
// What is read from a variable is the variable itself, so its users come before the next write.
// RUN: both regraft-sink gives 2 && shuffled gives 2
// RUN: both 'regraft-partition{ops=!tosa.variable_read,!scf.if},regraft-sink' gives 2
!v = tensor<4xi32>
tosa.variable @state = dense<1> : !v
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %p = arith.constant true
  %new = arith.constant dense<7> : !v
  %old = tosa.variable_read @state : !v
  %twice = tosa.add %old, %old : (!v, !v) -> !v
  tosa.variable_write @state, %new : !v
  %r = scf.if %p -> !v { scf.yield %twice : !v } else { scf.yield %new : !v }
  %e = tensor.extract %r[%c0] : !v
  return %e : i32
}

// -----
// So it is with a global.
// RUN: both regraft-sink gives 2 && shuffled gives 2
// RUN: both 'regraft-partition{ops=!ml_program.global_load,!scf.if},regraft-sink' gives 2
!v = tensor<4xi32>
ml_program.global private mutable @state(dense<1> : !v) : !v
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %p = arith.constant true
  %new = arith.constant dense<7> : !v
  %old = ml_program.global_load @state : !v
  %twice = tosa.add %old, %old : (!v, !v) -> !v
  ml_program.global_store @state = %new : !v
  %r = scf.if %p -> !v { scf.yield %twice : !v } else { scf.yield %new : !v }
  %e = tensor.extract %r[%c0] : !v
  return %e : i32
}
