// The second result of each parallel loop is dead.
// RUN: both regraft-prune gives 9
// RUN: mlir regraft-prune $s | check
// CHECK-NOT: arith.muli
// CHECK-NOT: arith.xori
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %k = arith.constant 3 : i32
  %e = tensor.empty() : tensor<4xi32>
  %f = tensor.empty() : tensor<4xi32>
  %r:2 = scf.forall (%i) in (4) shared_outs(%a = %e, %b = %f) -> (tensor<4xi32>, tensor<4xi32>) {
    %v = arith.index_cast %i : index to i32
    %w = arith.muli %v, %v : i32
    %s = tensor.from_elements %v : tensor<1xi32>
    %t = tensor.from_elements %w : tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s into %a[%i] [1] [1] : tensor<1xi32> into tensor<4xi32>
      tensor.parallel_insert_slice %t into %b[%i] [1] [1] : tensor<1xi32> into tensor<4xi32>
    }
  }
  %p:2 = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%k, %k) -> (i32, i32) {
    %v = tensor.extract %r#0[%i] : tensor<4xi32>
    %w = arith.xori %v, %k : i32
    scf.reduce(%v, %w : i32, i32) {
    ^bb0(%x: i32, %y: i32):
      %z = arith.addi %x, %y : i32
      scf.reduce.return %z : i32
    }, {
    ^bb0(%x: i32, %y: i32):
      %z = arith.muli %x, %y : i32
      scf.reduce.return %z : i32
    }
  }
  return %p#0 : i32
}

// -----
// So is the first, of a loop with dynamic bounds.
// RUN: both regraft-prune gives 1
// RUN: mlir regraft-prune $s | none_matches 'arith.muli'
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %k = arith.constant 3 : i32
  %e = arith.constant dense<2> : tensor<4xi32>
  %r:2 = scf.forall (%i) = (%c0) to (%c4) step (%c1) shared_outs(%b = %e, %a = %e) -> (tensor<4xi32>, tensor<4xi32>) {
    %v = arith.index_cast %i : index to i32
    %w = arith.muli %v, %v : i32
    %s = tensor.from_elements %v : tensor<1xi32>
    %t = tensor.from_elements %w : tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %t into %b[%i] [1] [1] : tensor<1xi32> into tensor<4xi32>
      tensor.parallel_insert_slice %s into %a[%i] [1] [1] : tensor<1xi32> into tensor<4xi32>
    }
  }
  %last = tensor.extract %r#1[%c1] : tensor<4xi32>
  return %last : i32
}

// -----
// An output that the body reads for another stays.
// RUN: both regraft-prune gives 2
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %k = arith.constant 3 : i32
  %e = arith.constant dense<2> : tensor<4xi32>
  %r:2 = scf.forall (%i) in (4) shared_outs(%b = %e, %a = %e) -> (tensor<4xi32>, tensor<4xi32>) {
    %v = arith.index_cast %i : index to i32
    %w = tensor.extract %b[%i] : tensor<4xi32>
    %s = tensor.from_elements %w : tensor<1xi32>
    %t = tensor.from_elements %w : tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %t into %b[%i] [1] [1] : tensor<1xi32> into tensor<4xi32>
      tensor.parallel_insert_slice %s into %a[%i] [1] [1] : tensor<1xi32> into tensor<4xi32>
    }
  }
  %last = tensor.extract %r#1[%c1] : tensor<4xi32>
  return %last : i32
}

// -----
// An output that is read only for itself goes.
// RUN: both regraft-prune gives 1
// RUN: mlir regraft-prune $s | none_matches 'arith.muli'
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %k = arith.constant 3 : i32
  %e = arith.constant dense<2> : tensor<4xi32>
  %r:2 = scf.forall (%i) in (4) shared_outs(%b = %e, %a = %e) -> (tensor<4xi32>, tensor<4xi32>) {
    %v = arith.index_cast %i : index to i32
    %u = tensor.extract %b[%i] : tensor<4xi32>
    %w = arith.muli %u, %v : i32
    %s = tensor.from_elements %v : tensor<1xi32>
    %t = tensor.from_elements %w : tensor<1xi32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %t into %b[%i] [1] [1] : tensor<1xi32> into tensor<4xi32>
      tensor.parallel_insert_slice %s into %a[%i] [1] [1] : tensor<1xi32> into tensor<4xi32>
    }
  }
  %last = tensor.extract %r#1[%c1] : tensor<4xi32>
  return %last : i32
}

// -----
// A dead reduction between two live ones goes.
// RUN: both regraft-prune gives 12
// RUN: mlir regraft-prune $s | none_matches 'arith.muli'
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %k = arith.constant 3 : i32
  %p:3 = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%k, %k, %k) -> (i32, i32, i32) {
    %v = arith.index_cast %i : index to i32
    scf.reduce(%v, %v, %v : i32, i32, i32) {
    ^bb0(%x: i32, %y: i32):
      %z = arith.addi %x, %y : i32
      scf.reduce.return %z : i32
    }, {
    ^bb0(%x: i32, %y: i32):
      %z = arith.muli %x, %y : i32
      scf.reduce.return %z : i32
    }, {
    ^bb0(%x: i32, %y: i32):
      %z = arith.maxsi %x, %y : i32
      scf.reduce.return %z : i32
    }
  }
  %sum = arith.addi %p#0, %p#2 : i32
  return %sum : i32
}

// -----
// A reduction that only feeds a dead one goes.
// RUN: both regraft-prune gives 15
// RUN: mlir regraft-prune $s | none_matches 'arith.muli'
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %k = arith.constant 3 : i32
  %p:2 = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%k, %k) -> (i32, i32) {
    %v = arith.index_cast %i : index to i32
    scf.reduce(%v, %v : i32, i32) {
    ^bb0(%x: i32, %y: i32):
      %z = arith.addi %x, %y : i32
      scf.reduce.return %z : i32
    }, {
    ^bb0(%x: i32, %y: i32):
      %z = arith.muli %x, %y : i32
      scf.reduce.return %z : i32
    }
  }
  %q:2 = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%p#0, %p#1) -> (i32, i32) {
    %v = arith.index_cast %i : index to i32
    scf.reduce(%v, %v : i32, i32) {
    ^bb0(%x: i32, %y: i32):
      %z = arith.addi %x, %y : i32
      scf.reduce.return %z : i32
    }, {
    ^bb0(%x: i32, %y: i32):
      %z = arith.muli %x, %y : i32
      scf.reduce.return %z : i32
    }
  }
  return %q#0 : i32
}

// -----
// A loop that stores loses all its results.
// RUN: both regraft-prune gives 3
// RUN: mlir regraft-prune $s | none_matches 'arith.muli'
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %k = arith.constant 3 : i32
  %m = memref.alloc() : memref<i32>
  %p:2 = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%k, %k) -> (i32, i32) {
    %v = arith.index_cast %i : index to i32
    memref.store %k, %m[] : memref<i32>
    scf.reduce(%v, %v : i32, i32) {
    ^bb0(%x: i32, %y: i32):
      %z = arith.muli %x, %y : i32
      scf.reduce.return %z : i32
    }, {
    ^bb0(%x: i32, %y: i32):
      %z = arith.muli %x, %y : i32
      scf.reduce.return %z : i32
    }
  }
  %seen = memref.load %m[] : memref<i32>
  return %seen : i32
}

// -----
// A result is not its init, though every trip gives that too.
// RUN: both regraft-prune gives 15
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %k = arith.constant 3 : i32
  %p:2 = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%k, %k) -> (i32, i32) {
    %v = arith.index_cast %i : index to i32
    scf.reduce(%k, %k : i32, i32) {
    ^bb0(%x: i32, %y: i32):
      %z = arith.addi %x, %y : i32
      scf.reduce.return %z : i32
    }, {
    ^bb0(%x: i32, %y: i32):
      %z = arith.muli %x, %y : i32
      scf.reduce.return %z : i32
    }
  }
  return %p#0 : i32
}

// -----
// A reduction with an effect stays.
// RUN: both regraft-prune gives 3
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %k = arith.constant 3 : i32
  %m = memref.alloc() : memref<i32>
  %p:2 = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%k, %k) -> (i32, i32) {
    %v = arith.index_cast %i : index to i32
    scf.reduce(%v, %v : i32, i32) {
    ^bb0(%x: i32, %y: i32):
      %z = arith.addi %x, %y : i32
      scf.reduce.return %z : i32
    }, {
    ^bb0(%x: i32, %y: i32):
      memref.store %k, %m[] : memref<i32>
      scf.reduce.return %x : i32
    }
  }
  %seen = memref.load %m[] : memref<i32>
  return %seen : i32
}

// -----
// An affine loop loses its kind of reduction too.
// RUN: both regraft-prune gives 6
// RUN: mlir regraft-prune $s | none_matches 'muli'
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %k = arith.constant 3 : i32
  %p:2 = affine.parallel (%i) = (0) to (4) reduce ("muli", "addi") -> (i32, i32) {
    %v = arith.index_cast %i : index to i32
    %w = arith.muli %v, %k : i32
    affine.yield %w, %v : i32, i32
  }
  return %p#1 : i32
}
