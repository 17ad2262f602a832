// An alloca_scope must keep one block once lowered.
// RUN: both 'regraft-sink' eval 'bufferize | lower'
func.func @f(%p: i1, %x: i32, %out: memref<i32>) {
  %v = scf.if %p -> i32 {
    %d = arith.addi %x, %x : i32
    scf.yield %d : i32
  } else {
    scf.yield %x : i32
  }
  memref.alloca_scope {
    memref.store %v, %out[] : memref<i32>
  }
  return
}

// -----
// It takes no loop.
// RUN: both 'regraft-sink' eval 'bufferize | lower'
func.func @f(%p: i1, %x: i32, %n: index, %t: tensor<4xi32>, %out: memref<i32>) {
  %v = scf.for %i = %n to %n step %n iter_args(%s = %x) -> i32 {
    %d = arith.addi %s, %s : i32
    scf.yield %d : i32
  }
  memref.alloca_scope {
    memref.store %v, %out[] : memref<i32>
  }
  return
}

// -----
// It takes no switch.
// RUN: both 'regraft-sink' eval 'bufferize | lower'
func.func @f(%p: i1, %x: i32, %n: index, %t: tensor<4xi32>, %out: memref<i32>) {
  %v = scf.index_switch %n -> i32
  case 0 {
    scf.yield %x : i32
  }
  default {
    %d = arith.addi %x, %x : i32
    scf.yield %d : i32
  }
  memref.alloca_scope {
    memref.store %v, %out[] : memref<i32>
  }
  return
}

// -----
// It takes no op on tensors, which becomes a loop.
// RUN: both 'regraft-sink' eval 'bufferize | lower'
func.func @f(%p: i1, %x: i32, %n: index, %t: tensor<4xi32>, %out: memref<i32>) {
  %d = arith.addi %t, %t : tensor<4xi32>
  %v = tensor.extract %d[%n] : tensor<4xi32>
  memref.alloca_scope {
    memref.store %v, %out[] : memref<i32>
  }
  return
}

// -----
// It takes no transfer, which becomes one too.
// RUN: both 'regraft-sink' eval 'bufferize | lower'
func.func @f(%p: i1, %x: i32, %n: index, %t: tensor<4xi32>, %out: memref<i32>) {
  %m = memref.alloc(%n, %n) : memref<?x?xi32>
  %d = vector.transfer_read %m[%n, %n], %x : memref<?x?xi32>, vector<2x4xi32>
  %v = vector.extract %d[0, 0] : i32 from vector<2x4xi32>
  memref.alloca_scope {
    memref.store %v, %out[] : memref<i32>
  }
  return
}

// -----
// No wrapper is made inside it.
// RUN: both 'regraft-partition{wrap-in=scf.execute_region}' eval 'bufferize | lower'
func.func @f(%p: i1, %x: i32, %n: index, %t: tensor<4xi32>, %out: memref<i32>) {
  %v = arith.addi %x, %x : i32
  memref.alloca_scope {
    memref.store %v, %out[] : memref<i32>
  }
  return
}

// -----
// None is made around a conditional.
// RUN: both 'regraft-partition{wrap-in=memref.alloca_scope}' eval 'bufferize | lower'
func.func @f(%p: i1, %x: i32, %out: memref<i32>) {
  scf.if %p {
    memref.store %x, %out[] : memref<i32>
  }
  return
}

// -----
// It takes arithmetic.
// RUN: both 'regraft-sink' eval 'bufferize | lower'
// RUN: mlir regraft-sink $s | comes_after alloca_scope arith.addi
func.func @f(%p: i1, %x: i32, %n: index, %t: tensor<4xi32>, %out: memref<i32>) {
  %v = arith.addi %x, %x : i32
  memref.alloca_scope {
    memref.store %v, %out[] : memref<i32>
  }
  return
}
