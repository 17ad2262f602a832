// Accesses keep their order wherever they may meet, and only there.
// RUN: shuffled gives 42
// -----
// Stores through two views that overlap.
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %old = arith.constant 1 : i32
  %new = arith.constant 42 : i32
  %m = memref.alloc() : memref<4xi32>
  %low = memref.subview %m[0] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1]>>
  %square = memref.expand_shape %m [[0, 1]] output_shape [2, 2] : memref<4xi32> into memref<2x2xi32>
  memref.store %old, %low[%c1] : memref<2xi32, strided<[1]>>
  memref.store %new, %square[%c0, %c1] : memref<2x2xi32>
  %r = memref.load %m[%c1] : memref<4xi32>
  memref.store %old, %low[%c1] : memref<2xi32, strided<[1]>>
  return %r : i32
}

// -----
// Two parameters and a global are one cell.
memref.global "private" @g : memref<i32> = dense<0>
func.func private @f(%p: memref<i32>, %q: memref<i32>) -> i32 {
  %old = arith.constant 1 : i32
  %new = arith.constant 42 : i32
  %g = memref.get_global @g : memref<i32>
  memref.store %old, %p[] : memref<i32>
  memref.store %new, %q[] : memref<i32>
  %r = memref.load %g[] : memref<i32>
  memref.store %old, %p[] : memref<i32>
  return %r : i32
}
func.func @main() -> i32 {
  %g = memref.get_global @g : memref<i32>
  %r = call @f(%g, %g) : (memref<i32>, memref<i32>) -> i32
  return %r : i32
}

// -----
// An allocation is reached by a choice, by a load and by a loop's argument.
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %yes = arith.constant true
  %old = arith.constant 1 : i32
  %new = arith.constant 42 : i32
  %a = memref.alloca() : memref<i32>
  %b = memref.alloca() : memref<i32>
  %box = memref.alloca() : memref<memref<i32>>
  memref.store %a, %box[] : memref<memref<i32>>
  %loaded = memref.load %box[] : memref<memref<i32>>
  %chosen = arith.select %yes, %a, %b : memref<i32>
  memref.store %old, %loaded[] : memref<i32>
  memref.store %old, %chosen[] : memref<i32>
  %last = scf.for %i = %c0 to %c1 step %c1 iter_args(%carried = %a) -> memref<i32> {
    memref.store %old, %a[] : memref<i32>
    memref.store %new, %carried[] : memref<i32>
    scf.yield %b : memref<i32>
  }
  %r = memref.load %a[] : memref<i32>
  return %r : i32
}

// -----
// A cell is read before it is freed or moved. The allocator overwrites the start of a free block.
// RUN: shuffled eval 'mlir-opt --expand-realloc | gives 42'
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %half = arith.constant 21 : i32
  %a = memref.alloc() : memref<2xi32>
  %b = memref.alloc() : memref<2xi32>
  %view = memref.cast %a : memref<2xi32> to memref<?xi32>
  memref.store %half, %view[%c0] : memref<?xi32>
  memref.store %half, %b[%c0] : memref<2xi32>
  %x = memref.load %view[%c0] : memref<?xi32>
  memref.dealloc %a : memref<2xi32>
  %grown = memref.realloc %b : memref<2xi32> to memref<4096xi32>
  %y = memref.load %grown[%c0] : memref<4096xi32>
  memref.dealloc %grown : memref<4096xi32>
  %r = arith.addi %x, %y : i32
  return %r : i32
}

// -----
// An op with a body touches its operands, and what its body does.
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %old = arith.constant 1 : i32
  %half = arith.constant 21 : i32
  %a = memref.alloc() : memref<2xi32>
  %b = memref.alloc() : memref<2xi32>
  %side = memref.alloc() : memref<i32>
  memref.store %half, %side[] : memref<i32>
  linalg.fill ins(%half : i32) outs(%a : memref<2xi32>)
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : memref<2xi32>) outs(%b : memref<2xi32>) {
  ^bb0(%x: i32, %unused: i32):
    %y = memref.load %side[] : memref<i32>
    %sum = arith.addi %x, %y : i32
    linalg.yield %sum : i32
  }
  memref.store %old, %side[] : memref<i32>
  memref.copy %b, %a : memref<2xi32> to memref<2xi32>
  %r = memref.load %a[%c0] : memref<2xi32>
  return %r : i32
}

// -----
// No access passes an atomic op, a barrier or the wait for a transfer, whatever its cell.
// RUN: for seed in 1 2 3 4; do both "regraft-schedule{order=random seed=$seed}" check || exit; done
// CHECK: memref.store
// CHECK-NOT: memref.store
// CHECK: memref.atomic_rmw
// CHECK: memref.store
// CHECK-NOT: memref.store
// CHECK: gpu.barrier
// CHECK: memref.store
// CHECK-NOT: memref.store
// CHECK: memref.dma_wait
// CHECK: memref.store
func.func @f(%flag: memref<i32>, %tag: memref<1xi32>, %x: i32, %i: index) {
  %a = memref.alloc() : memref<i32>
  %b = memref.alloc() : memref<i32>
  %c = memref.alloc() : memref<i32>
  %d = memref.alloc() : memref<i32>
  memref.store %x, %a[] : memref<i32>
  %old = memref.atomic_rmw addi %x, %flag[] : (i32, memref<i32>) -> i32
  memref.store %x, %b[] : memref<i32>
  gpu.barrier
  memref.store %x, %c[] : memref<i32>
  memref.dma_wait %tag[%i], %i : memref<1xi32>
  memref.store %x, %d[] : memref<i32>
  return
}

// -----
// Stores to two allocations change places, and a group forms around a copy to another.
// RUN: for route in mlir reference; do for seed in {1..8}; do $route "regraft-schedule{order=random seed=$seed}" $s | mlir-opt | grep -m 1 -o 'store %arg[01]'; done | sort -u | wc -l | grep -x 2 || exit; done
// RUN: for route in mlir reference; do $route 'regraft-partition{ops=memref.store unrelated}' $s | mlir-opt | grep -c 'call @' | grep -x 1 || exit; done
func.func @f(%x: i32, %y: i32, %p: memref<i32>) {
  %a = memref.alloc() : memref<i32>
  %b = memref.alloc() : memref<i32>
  %c = memref.alloc() : memref<i32>
  memref.store %x, %a[] : memref<i32>
  memref.copy %p, %c : memref<i32> to memref<i32>
  memref.store %y, %b[] : memref<i32>
  return
}
