// A symbol operand must not be replaced by a dimension.
// RUN: both regraft-prune mlir-opt
func.func @f(%n: index, %out: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  affine.for %i = 0 to 4 {
    %r = scf.for %j = %c0 to %n step %c1 iter_args(%same = %i) -> index {
      %k = affine.apply affine_map<()[s0] -> (s0 * 2)>()[%same]
      memref.store %k, %out[%j] : memref<?xindex>
      scf.yield %same : index
    }
  }
  return
}

// -----
// Nor must a loop's result.
// RUN: both regraft-prune mlir-opt
func.func @f(%n: index, %go: i1, %out: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  affine.for %i = 0 to 4 {
    %r = scf.for %j = %c0 to %n step %c1 iter_args(%same = %i) -> index {
      memref.store %same, %out[%j] : memref<?xindex>
      scf.yield %same : index
    }
    %k = affine.apply affine_map<()[s0] -> (s0 * 2)>()[%r]
    memref.store %k, %out[%c0] : memref<?xindex>
  }
  return
}

// -----
// Nor by a value that is computed from a dimension.
// RUN: both regraft-prune mlir-opt
func.func @f(%n: index, %go: i1, %out: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  affine.for %i = 0 to 4 {
    %d = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)
    %r = scf.for %j = %c0 to %n step %c1 iter_args(%same = %d) -> index {
      %k = affine.apply affine_map<()[s0] -> (s0 * 2)>()[%same]
      memref.store %k, %out[%c0] : memref<?xindex>
      scf.yield %same : index
    }
  }
  return
}

// -----
// Nor may a symbol come to be computed from one.
// RUN: both regraft-prune mlir-opt
func.func @f(%n: index, %go: i1, %out: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  affine.for %i = 0 to 4 {
    %r = scf.for %j = %c0 to %n step %c1 iter_args(%same = %i) -> index {
      %d = affine.apply affine_map<(d0) -> (d0 + 1)>(%same)
      %k = affine.apply affine_map<()[s0] -> (s0 * 2)>()[%d]
      memref.store %k, %out[%c0] : memref<?xindex>
      scf.yield %same : index
    }
  }
  return
}

// -----
// The counter of a parallel loop is a dimension too.
// RUN: both regraft-prune mlir-opt
func.func @f(%n: index, %go: i1, %out: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  affine.parallel (%i) = (0) to (4) {
    %r = scf.for %j = %c0 to %n step %c1 iter_args(%same = %i) -> index {
      %k = affine.apply affine_map<()[s0] -> (s0 * 2)>()[%same]
      memref.store %k, %out[%c0] : memref<?xindex>
      scf.yield %same : index
    }
  }
  return
}

// -----
// The same holds around a while loop.
// RUN: both regraft-prune mlir-opt
func.func @f(%n: index, %go: i1, %out: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  affine.for %i = 0 to 4 {
    %r = scf.while (%a = %i) : (index) -> index {
      scf.condition(%go) %a : index
    } do {
    ^bb0(%b: index):
      %k = affine.apply affine_map<()[s0] -> (s0 * 2)>()[%b]
      memref.store %k, %out[%c0] : memref<?xindex>
      scf.yield %b : index
    }
  }
  return
}

// -----
// The same holds around a loop of blocks.
// RUN: both regraft-prune mlir-opt
func.func @f(%n: index, %go: i1, %out: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  affine.for %i = 0 to 4 {
    scf.execute_region {
      cf.br ^again(%i : index)
    ^again(%a: index):
      %k = affine.apply affine_map<()[s0] -> (s0 * 2)>()[%a]
      memref.store %k, %out[%c0] : memref<?xindex>
      cf.cond_br %go, ^again(%a : index), ^done
    ^done:
      scf.yield
    }
  }
  return
}

// -----
// Hoisting makes no dimension of a symbol either.
// RUN: mlir regraft-hoist $s
func.func @f(%n: index, %go: i1, %out: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  affine.for %i = 0 to 4 {
    %w = arith.index_cast %go : i1 to index
    %d = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%i)[%w]
    %k = affine.apply affine_map<()[s0] -> (s0 * 2)>()[%d]
    memref.store %k, %out[%c0] : memref<?xindex>
  }
  return
}

// -----
// A value that no affine op uses is still replaced.
// RUN: mlir regraft-prune $s | none_matches iter_args
func.func @f(%n: index, %go: i1, %out: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  affine.for %i = 0 to 4 {
    %r = scf.for %j = %c0 to %n step %c1 iter_args(%same = %i) -> index {
      memref.store %same, %out[%j] : memref<?xindex>
      scf.yield %same : index
    }
  }
  return
}

// -----
// Outlining a loop that captures an index makes no dimension of a symbol.
// RUN: both 'regraft-outline{ops=affine.for}' mlir-opt
// RUN: both 'regraft-partition{ops=memref.load,affine.for}' mlir-opt
// RUN: both 'regraft-outline{regions-of=scf.for}' mlir-opt
func.func @f(%n: index, %out: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %j = %c0 to %n step %c1 {
    %w = memref.load %out[%j] : memref<?xindex>
    affine.for %i = 0 to 4 {
      %d = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%i)[%w]
      %k = affine.apply affine_map<()[s0] -> (s0 * 2)>()[%d]
      memref.store %k, %out[%c0] : memref<?xindex>
    }
  }
  return
}

// -----
// Nor does hoisting a tensor whose size is used.
// RUN: both regraft-hoist mlir-opt
func.func @f(%n: index, %t: tensor<4xi32>, %out: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  affine.for %i = 0 to 4 {
    %u = tensor.cast %t : tensor<4xi32> to tensor<?xi32>
    %w = tensor.dim %u, %c0 : tensor<?xi32>
    %d = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%i)[%w]
    %k = affine.apply affine_map<()[s0] -> (s0 * 2)>()[%d]
    memref.store %k, %out[%c0] : memref<?xindex>
  }
  return
}

// -----
// Nor does pruning a carried memref.
// RUN: both regraft-prune mlir-opt
func.func @f(%n: index, %out: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %r = affine.for %i = 0 to 4 iter_args(%u = %out) -> memref<?xindex> {
    %w = memref.dim %u, %c0 : memref<?xindex>
    %d = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%i)[%w]
    %k = affine.apply affine_map<()[s0] -> (s0 * 2)>()[%d]
    memref.store %k, %out[%c0] : memref<?xindex>
    affine.yield %u : memref<?xindex>
  }
  return
}

// -----
// Nor does outlining the index along with the loop.
// RUN: both 'regraft-partition{ops=memref.load,affine.for}' mlir-opt
func.func @f(%go: i1, %from: memref<index>, %out: memref<index>) {
  scf.if %go {
    %w = memref.load %from[] : memref<index>
    affine.for %i = 0 to 4 {
      %d = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%i)[%w]
      %k = affine.apply affine_map<()[s0] -> (s0 * 2)>()[%d]
      memref.store %k, %out[] : memref<index>
    }
  }
  return
}

// -----
// A pure loop becomes no symbol by way of its bound.
// RUN: both 'regraft-outline{ops=affine.for}' mlir-opt
func.func @f(%go: i1, %from: memref<index>, %out: memref<index>) {
  scf.if %go {
    %w = memref.load %from[] : memref<index>
    affine.for %i = 0 to 4 {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %x = scf.for %j = %c0 to %w step %c1 iter_args(%s = %c1) -> index {
        %t = arith.addi %s, %s : index
        scf.yield %t : index
      }
      %d = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%i)[%x]
      %k = affine.apply affine_map<()[s0] -> (s0 * 2)>()[%d]
      memref.store %k, %out[] : memref<index>
    }
  }
  return
}

// -----
// Nor by losing an operand that is no index.
// RUN: both 'regraft-prune' mlir-opt
func.func @f(%n: index, %out: memref<index>, %z: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  affine.for %i = 0 to 4 {
    %x:2 = scf.for %j = %c0 to %n step %c1 iter_args(%s = %c1, %dead = %z) -> (index, f32) {
      %t = arith.addi %s, %s : index
      scf.yield %t, %dead : index, f32
    }
    %d = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%i)[%x#0]
    %k = affine.apply affine_map<()[s0] -> (s0 * 2)>()[%d]
    memref.store %k, %out[] : memref<index>
  }
  return
}

// -----
// A loop whose result is a symbol stays pure.
// RUN: both 'regraft-partition{ops=arith.addi}' mlir-opt
func.func @f(%n: index, %m: memref<?xi32>, %v: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  affine.for %i = 0 to 4 {
    %x = scf.for %j = %c0 to %n step %c1 iter_args(%s = %c1) -> index {
      %t = arith.addi %s, %s : index
      scf.yield %t : index
    }
    affine.store %v, %m[%i + symbol(%x)] : memref<?xi32>
  }
  return
}
