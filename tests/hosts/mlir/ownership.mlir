// Buffer deallocation copies a returned alias of an argument, which would lose the store.
// RUN: both 'regraft-partition{ops=memref.subview}' eval 'deallocate | lower | returns 42'
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %old = arith.constant 1 : i32
  %new = arith.constant 42 : i32
  %m = memref.alloc() : memref<4xi32>
  memref.store %old, %m[%c0] : memref<4xi32>
  %v = memref.subview %m[0] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1]>>
  memref.store %new, %v[%c0] : memref<2xi32, strided<[1]>>
  %r = memref.load %m[%c0] : memref<4xi32>
  return %r : i32
}

// -----
// So it would a cast.
// RUN: both 'regraft-partition{ops=memref.cast}' eval 'deallocate | lower | returns 42'
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %yes = arith.constant true
  %old = arith.constant 1 : i32
  %new = arith.constant 42 : i32
  %m = memref.alloc() : memref<4xi32>
  memref.store %old, %m[%c0] : memref<4xi32>
  %v = memref.cast %m : memref<4xi32> to memref<?xi32>
  memref.store %new, %v[%c0] : memref<?xi32>
  %r = memref.load %m[%c0] : memref<4xi32>
  return %r : i32
}

// -----
// So it would a choice between arguments.
// RUN: both 'regraft-partition{ops=arith.select}' eval 'deallocate | lower | returns 42'
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %yes = arith.constant true
  %old = arith.constant 1 : i32
  %new = arith.constant 42 : i32
  %m = memref.alloc() : memref<4xi32>
  memref.store %old, %m[%c0] : memref<4xi32>
  %other = memref.alloc() : memref<4xi32>
  %v = arith.select %yes, %m, %other : memref<4xi32>
  memref.store %new, %v[%c0] : memref<4xi32>
  %r = memref.load %m[%c0] : memref<4xi32>
  return %r : i32
}

// -----
// So it would what a conditional yields.
// RUN: both 'regraft-outline{ops=scf.if}' eval 'deallocate | lower | returns 42'
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %yes = arith.constant true
  %old = arith.constant 1 : i32
  %new = arith.constant 42 : i32
  %m = memref.alloc() : memref<4xi32>
  memref.store %old, %m[%c0] : memref<4xi32>
  %v = scf.if %yes -> memref<4xi32> {
    scf.yield %m : memref<4xi32>
  } else {
    %other = memref.alloc() : memref<4xi32>
    scf.yield %other : memref<4xi32>
  }
  memref.store %new, %v[%c0] : memref<4xi32>
  %r = memref.load %m[%c0] : memref<4xi32>
  return %r : i32
}

// -----
// So it would what a region hands straight back.
// RUN: both 'regraft-outline' eval 'deallocate | lower | returns 42'
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %yes = arith.constant true
  %old = arith.constant 1 : i32
  %new = arith.constant 42 : i32
  %m = memref.alloc() : memref<4xi32>
  memref.store %old, %m[%c0] : memref<4xi32>
  %v = scf.execute_region -> memref<4xi32> {
    scf.yield %m : memref<4xi32>
  }
  memref.store %new, %v[%c0] : memref<4xi32>
  %r = memref.load %m[%c0] : memref<4xi32>
  return %r : i32
}

// -----
// So it would a global.
// RUN: both 'regraft-outline{ops=memref.get_global}' eval 'deallocate | lower | returns 42'
memref.global "private" @g : memref<4xi32> = dense<0>
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %yes = arith.constant true
  %old = arith.constant 1 : i32
  %new = arith.constant 42 : i32
  %m = memref.get_global @g : memref<4xi32>
  memref.store %old, %m[%c0] : memref<4xi32>
  %v = memref.get_global @g : memref<4xi32>
  memref.store %new, %v[%c0] : memref<4xi32>
  %r = memref.load %m[%c0] : memref<4xi32>
  return %r : i32
}

// -----
// Memory that is known only by its address is not freed early.
// RUN: both 'regraft-partition{ops=memref.*}' eval 'deallocate | lower | returns 42'
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %new = arith.constant 42 : i32
  %m = memref.alloc() : memref<4xi32>
  memref.store %new, %m[%c0] : memref<4xi32>
  %address = memref.extract_aligned_pointer_as_index %m : memref<4xi32> -> index
  %bits = arith.index_cast %address : index to i64
  %p = llvm.inttoptr %bits : i64 to !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i32
  return %r : i32
}

// -----
// A wrapper may yield a view, since it changes no owner.
// RUN: both 'regraft-partition{ops=memref.cast wrap-in=scf.execute_region},regraft-outline' eval 'deallocate | lower | returns 42'
// RUN: mlir 'regraft-partition{ops=memref.cast wrap-in=scf.execute_region}' $s | grep 'execute_region -> memref'
// RUN: reference 'regraft-partition{ops=memref.cast wrap-in=scf.execute_region}' $s | grep execute_region
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %yes = arith.constant true
  %old = arith.constant 1 : i32
  %new = arith.constant 42 : i32
  %m = memref.alloc() : memref<4xi32>
  memref.store %old, %m[%c0] : memref<4xi32>
  %v = memref.cast %m : memref<4xi32> to memref<?xi32>
  memref.store %new, %v[%c0] : memref<?xi32>
  %r = memref.load %m[%c0] : memref<4xi32>
  return %r : i32
}

// -----
// New memory is returned.
// RUN: both 'regraft-partition{ops=memref.alloc}' eval 'deallocate | lower | returns 42'
// RUN: mlir 'regraft-partition{ops=memref.alloc}' $s | grep 'call.*-> memref'
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %yes = arith.constant true
  %old = arith.constant 1 : i32
  %new = arith.constant 42 : i32
  %m = memref.alloc() : memref<4xi32>
  memref.store %old, %m[%c0] : memref<4xi32>
  %v = memref.cast %m : memref<4xi32> to memref<?xi32>
  memref.store %new, %v[%c0] : memref<?xi32>
  %r = memref.load %m[%c0] : memref<4xi32>
  return %r : i32
}

// -----
// Memory is not freed early after a pass that could hide its address behind a call.
// RUN: both 'regraft-partition{ops=memref.extract_aligned_pointer_as_index},regraft-partition{ops=memref.alloc,memref.store,func.call}' eval 'deallocate | lower | returns 42'
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %new = arith.constant 42 : i32
  %m = memref.alloc() : memref<4xi32>
  memref.store %new, %m[%c0] : memref<4xi32>
  %address = memref.extract_aligned_pointer_as_index %m : memref<4xi32> -> index
  %bits = arith.index_cast %address : index to i64
  %p = llvm.inttoptr %bits : i64 to !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i32
  return %r : i32
}

// -----
// Nor is a tensor's buffer.
// RUN: export MALLOC_PERTURB_=165 GLIBC_TUNABLES=glibc.malloc.tcache_count=0; both 'regraft-partition{ops=tensor.*,memref.*,bufferization.*}' eval 'bufferize | deallocate | lower | returns 1'
func.func @f(%i: index, %j: index, %one: i32, %k: i32) -> i32 {
  %t = tensor.from_elements %one, %k : tensor<2xi32>
  %m = bufferization.to_buffer %t read_only : tensor<2xi32> to memref<2xi32>
  %address = memref.extract_aligned_pointer_as_index %m : memref<2xi32> -> index
  %bits = arith.index_cast %address : index to i64
  %p = llvm.inttoptr %bits : i64 to !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i32
  return %r : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %k = arith.constant 3 : i32
  %r = call @f(%c0, %c0, %one, %k) : (index, index, i32, i32) -> i32
  return %r : i32
}

// -----
// Nor is memory whose address a callee takes.
// RUN: export MALLOC_PERTURB_=165 GLIBC_TUNABLES=glibc.malloc.tcache_count=0; both 'regraft-partition{ops=memref.alloc,memref.store,func.call}' eval 'deallocate | lower | returns 42'
func.func private @address(%m: memref<4xi32>) -> index {
  %address = memref.extract_aligned_pointer_as_index %m : memref<4xi32> -> index
  return %address : index
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %new = arith.constant 42 : i32
  %m = memref.alloc() : memref<4xi32>
  memref.store %new, %m[%c0] : memref<4xi32>
  %address = call @address(%m) : (memref<4xi32>) -> index
  %bits = arith.index_cast %address : index to i64
  %p = llvm.inttoptr %bits : i64 to !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i32
  return %r : i32
}

// -----
// Nor is a memref that a callee stores.
// RUN: export MALLOC_PERTURB_=165 GLIBC_TUNABLES=glibc.malloc.tcache_count=0; both 'regraft-partition{ops=memref.alloc,memref.store,func.call}' eval 'deallocate | lower | returns 42'
func.func private @keep(%m: memref<4xi32>, %slot: memref<memref<4xi32>>) {
  memref.store %m, %slot[] : memref<memref<4xi32>>
  return
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %new = arith.constant 42 : i32
  %slot = memref.alloca() : memref<memref<4xi32>>
  %m = memref.alloc() : memref<4xi32>
  memref.store %new, %m[%c0] : memref<4xi32>
  call @keep(%m, %slot) : (memref<4xi32>, memref<memref<4xi32>>) -> ()
  %again = memref.load %slot[] : memref<memref<4xi32>>
  %r = memref.load %again[%c0] : memref<4xi32>
  return %r : i32
}

// -----
// Nor does a wrapper shorten the life of such memory.
// NEEDS: 22 or later, whose buffer deallocation takes `scf.execute_region`
// RUN: export MALLOC_PERTURB_=165 GLIBC_TUNABLES=glibc.malloc.tcache_count=0; both 'regraft-partition{ops=memref.* wrap-in=scf.execute_region}' eval 'mlir-opt --ownership-based-buffer-deallocation --canonicalize --buffer-deallocation-simplification --bufferization-lower-deallocations --canonicalize | lower | returns 42'
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %new = arith.constant 42 : i32
  %m = memref.alloc() : memref<4xi32>
  memref.store %new, %m[%c0] : memref<4xi32>
  %address = memref.extract_aligned_pointer_as_index %m : memref<4xi32> -> index
  %bits = arith.index_cast %address : index to i64
  %p = llvm.inttoptr %bits : i64 to !llvm.ptr
  %r = llvm.load %p : !llvm.ptr -> i32
  return %r : i32
}
