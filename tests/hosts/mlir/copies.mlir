// Groups that get their own copies of producers compute what they did with the originals.

// -----
// A read of a tensor is not copied into an `affine.for` that writes it, since bufferization misses the next trip.
// RUN: within overwrites && both 'regraft-partition{ops=arith.addi copy=tensor.extract}' gives 12
%a = tensor.splat %x : !t
%old = tensor.extract %a[%i] : !t
affine.for %k = 0 to 3 {
  %new = arith.addi %old, %y : i32
  %w = tensor.insert %new into %a[%i] : !t
  %got = tensor.extract %w[%c0] : !t
  memref.store %got, %sum[] : memref<i32>
}
%s = memref.load %sum[] : memref<i32>

// -----
// Nor is a write, which each trip of an `scf.parallel` would make to the same memory.
// RUN: within overwrites && both 'regraft-partition{ops=arith.muli copy=tensor.extract,tensor.insert,arith.addi}' gives 60
%a = tensor.splat %x : !t
%old = tensor.extract %a[%i] : !t
%new = arith.addi %old, %y : i32
%w = tensor.insert %new into %a[%i] : !t
scf.parallel (%k) = (%c0) to (%c3) step (%c1) {
  %got = tensor.extract %w[%c0] : !t
  %product = arith.muli %got, %x : i32
  memref.store %product, %sum[] : memref<i32>
}
%s = memref.load %sum[] : memref<i32>

// -----
// Bufferization knows an `scf.for`, so a read is copied into one.
// RUN: within overwrites && both 'regraft-partition{ops=arith.addi copy=tensor.extract}' gives 12
// RUN: within overwrites && alike 'regraft-partition{ops=arith.addi copy=tensor.extract}' | check
// CHECK-LABEL: @f(
// CHECK-NOT: tensor.extract
// CHECK: scf.for
%a = tensor.splat %x : !t
%old = tensor.extract %a[%i] : !t
scf.for %k = %c0 to %c3 step %c1 {
  %new = arith.addi %old, %y : i32
  %w = tensor.insert %new into %a[%i] : !t
  %got = tensor.extract %w[%c0] : !t
  memref.store %got, %sum[] : memref<i32>
}
%s = memref.load %sum[] : memref<i32>

// -----
// A read still leaves an inner loop for an outer one.
// RUN: within overwrites && mlir regraft-hoist $program | check
// CHECK: affine.for
// CHECK: tensor.extract
// CHECK-NEXT: affine.for
affine.for %j = 0 to 3 {
  %old = memref.load %sum[] : memref<i32>
  %a = tensor.splat %old : !t
  affine.for %k = 0 to 3 {
    %got = tensor.extract %a[%c0] : !t
    memref.store %got, %sum[] : memref<i32>
  }
}
%s = memref.load %sum[] : memref<i32>

// -----
// Each group gets its own empty tensor and view, and the two writes stay apart.
// RUN: within overwrites && both 'regraft-partition{ops=linalg.fill max-ops=1 copy=tensor.empty,tensor.cast}' gives 12
// RUN: within overwrites && both 'regraft-partition{ops=linalg.fill copy=tensor.* wrap-in=scf.execute_region}' gives 12
%a = tensor.empty() : !t
%b = tensor.cast %a : !t to tensor<?xi32>
%u = linalg.fill ins(%x : i32) outs(%a : !t) -> !t
%v = linalg.fill ins(%y : i32) outs(%b : tensor<?xi32>) -> tensor<?xi32>
%p = tensor.extract %u[%i] : !t
%q = tensor.extract %v[%i] : tensor<?xi32>
%s = arith.addi %p, %q : i32

// -----
// A view of memory is copied. The allocation and a load are not.
// RUN: within overwrites && both 'regraft-partition{ops=memref.store max-ops=1 copy=memref.*,!memref.store}' gives 12
// RUN: within overwrites && alike 'regraft-partition{ops=memref.store max-ops=1 copy=memref.*,!memref.store}' | check
// CHECK-LABEL: @f(
// CHECK: memref.alloc
// CHECK-NEXT: call @
// CHECK-NEXT: memref.load
// CHECK-NEXT: call @
%m = memref.alloc() : memref<2xi32>
%view = memref.cast %m : memref<2xi32> to memref<?xi32>
memref.store %x, %view[%i] : memref<?xi32>
%p = memref.load %m[%i] : memref<2xi32>
memref.store %y, %view[%i] : memref<?xi32>
%q = memref.load %m[%i] : memref<2xi32>
%s = arith.addi %p, %q : i32

// -----
// A division's copy stays behind the assert, although its group starts before that.
// RUN: alike 'regraft-partition{ops=arith.addi,arith.muli copy=arith.divsi}' | check
// CHECK: cf.assert
// CHECK-NEXT: call @
// CHECK: func.func private
// CHECK: arith.divsi
func.func @f(%x: i32, %d: i32, %is_safe: i1) -> i32 {
  %a = arith.addi %x, %x : i32
  cf.assert %is_safe, "the divisor is zero"
  %q = arith.divsi %x, %d : i32
  %r = arith.muli %a, %q : i32
  return %r : i32
}

// -----
// A symbol stays one, whether its copy goes into a function or its user into a wrapper.
// RUN: both 'regraft-partition{ops=affine.store copy=arith.addi,affine.apply}' mlir-opt
// RUN: both 'regraft-partition{ops=affine.store copy=arith.addi,affine.apply wrap-in=scf.execute_region}' mlir-opt
// RUN: both 'regraft-partition{ops=affine.for copy=arith.addi wrap-in=scf.execute_region}' mlir-opt
func.func @f(%n: index, %x: i32, %out: memref<?xi32>) {
  %twice = arith.addi %n, %n : index
  affine.for %i = 0 to %twice {
    %at = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%i)[%twice]
    affine.store %x, %out[%at + symbol(%twice)] : memref<?xi32>
  }
  return
}

// -----
// A thread's id is copied into a sequential loop, and not into a parallel one, which runs on other threads.
// RUN: mlir 'regraft-partition{ops=arith.addi copy=gpu.thread_id}' $s | check
// CHECK: %[[X:.*]] = gpu.thread_id x
// CHECK-NEXT: scf.forall
// CHECK-NEXT: call @{{.*}}(%[[X]],
// CHECK: func.func private
// CHECK: gpu.thread_id y
func.func @f(%m: memref<index>, %n: index) {
  %x = gpu.thread_id x
  %y = gpu.thread_id y
  scf.forall (%i) in (4) {
    %v = arith.addi %x, %i : index
    memref.store %v, %m[] : memref<index>
  }
  scf.for %i = %n to %n step %n {
    %v = arith.addi %y, %i : index
    memref.store %v, %m[] : memref<index>
  }
  return
}
