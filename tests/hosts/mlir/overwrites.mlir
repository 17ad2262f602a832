// No edit gives two tensors one buffer where bufferization would make no copy before a write.

// -----
// Two equal tensors that one callee overwrites stay two. Stock cse breaks it.
// RUN: within overwrites && both regraft-cse gives 12 && mlir-opt --cse $program | gives 14
%a = tensor.splat %x : !t
%b = tensor.splat %x : !t
%s = func.call @fill_both(%a, %b, %i, %x, %y) : (!t, !t, index, i32, i32) -> i32

// -----
// The same, where each has been a destination before.
// RUN: within overwrites && both regraft-cse gives 12
%one = tensor.splat %x : !t
%two = tensor.splat %y : !t
%e = arith.muli %one, %two : !t
%f = arith.muli %one, %two : !t
%a = linalg.fill ins(%x : i32) outs(%e : !t) -> !t
%b = linalg.fill ins(%y : i32) outs(%f : !t) -> !t
%s = func.call @fill_both(%a, %b, %i, %x, %y) : (!t, !t, index, i32, i32) -> i32

// -----
// The same for a loop that overwrites all that it carries.
// RUN: within overwrites && both regraft-cse gives 12
%e = tensor.empty() : !t
%f = tensor.empty() : !t
%a = linalg.fill ins(%x : i32) outs(%e : !t) -> !t
%b = linalg.fill ins(%y : i32) outs(%f : !t) -> !t
%last:2, %s = scf.for %k = %c0 to %c3 step %c1 iter_args(%t = %a, %w = %b, %old = %x) -> (!t, !t, i32) {
  %u = linalg.fill ins(%x : i32) outs(%t : !t) -> !t
  %v = linalg.fill ins(%y : i32) outs(%w : !t) -> !t
  %p = tensor.extract %u[%i] : !t
  %q = tensor.extract %v[%i] : !t
  %new = arith.addi %p, %q : i32
  scf.yield %u, %v, %new : !t, !t, i32
}

// -----
// Equal tensors that go to different calls are merged.
// RUN: within overwrites && both regraft-cse gives 24 && mlir regraft-cse $program | grep -c tensor.splat | grep -x 1
%a = tensor.splat %x : !t
%b = tensor.splat %x : !t
%c = tensor.from_elements %x, %y : !t
%d = tensor.from_elements %y, %x : !t
%p = func.call @fill_both(%a, %c, %i, %x, %y) : (!t, !t, index, i32, i32) -> i32
%q = func.call @fill_both(%b, %d, %i, %x, %y) : (!t, !t, index, i32, i32) -> i32
%s = arith.addi %p, %q : i32

// -----
// No new function takes a tensor and a view of it, to overwrite both.
// RUN: within overwrites && both 'regraft-partition{ops=linalg.fill,tensor.extract,arith.addi}' gives 12
%a = tensor.empty() : !t
%b = tensor.cast %a : !t to tensor<?xi32>
%u = linalg.fill ins(%x : i32) outs(%a : !t) -> !t
%v = linalg.fill ins(%y : i32) outs(%b : tensor<?xi32>) -> tensor<?xi32>
%p = tensor.extract %u[%i] : !t
%q = tensor.extract %v[%i] : tensor<?xi32>
%s = arith.addi %p, %q : i32

// -----
// Nor a tensor and the result of a write to it.
// RUN: within overwrites && both 'regraft-partition{ops=linalg.fill,tensor.extract,arith.addi}' gives 12
%a = tensor.empty() : !t
%b = tensor.insert %x into %a[%i] : !t
%u = linalg.fill ins(%x : i32) outs(%a : !t) -> !t
%v = linalg.fill ins(%y : i32) outs(%b : !t) -> !t
%p = tensor.extract %u[%i] : !t
%q = tensor.extract %v[%i] : !t
%s = arith.addi %p, %q : i32

// -----
// A view is passed if nothing else overwrites its memory.
// RUN: within overwrites && both 'regraft-partition{ops=linalg.fill,tensor.extract,arith.addi}' gives 12
// RUN: within overwrites && for route in mlir reference; do $route 'regraft-partition{ops=linalg.fill,tensor.extract,arith.addi}' $program | mlir-opt | check || exit; done
// CHECK: tensor.cast
// CHECK-NEXT: call @
// CHECK-NEXT: return
%a = tensor.empty() : !t
%e = tensor.empty() : !t
%b = tensor.cast %e : !t to tensor<?xi32>
%u = linalg.fill ins(%x : i32) outs(%a : !t) -> !t
%v = linalg.fill ins(%y : i32) outs(%b : tensor<?xi32>) -> tensor<?xi32>
%p = tensor.extract %u[%i] : !t
%q = tensor.extract %v[%i] : tensor<?xi32>
%s = arith.addi %p, %q : i32

// -----
// Each trip of an `affine.for` writes to a tensor of its own. Stock cse breaks it.
// RUN: within overwrites && both regraft-cse gives 20 && both regraft-hoist gives 20
// RUN: within overwrites && mlir-opt --cse $program | gives 40
%a = tensor.splat %x : !t
%first = tensor.extract %a[%n] : !t
memref.store %first, %sum[] : memref<i32>
affine.for %k = 0 to 3 {
  %b = tensor.splat %x : !t
  %old = memref.load %sum[] : memref<i32>
  %number = arith.index_cast %old : i32 to index
  %zero = arith.muli %number, %i : index
  %five = tensor.extract %b[%zero] : !t
  %new = arith.addi %five, %old : i32
  %w = tensor.insert %new into %b[%i] : !t
  %got = tensor.extract %w[%c0] : !t
  memref.store %got, %sum[] : memref<i32>
}
%s = memref.load %sum[] : memref<i32>

// -----
// The same in an `scf.parallel`.
// RUN: within overwrites && both regraft-cse gives 20 && both regraft-hoist gives 20
%a = tensor.splat %x : !t
%first = tensor.extract %a[%n] : !t
memref.store %first, %sum[] : memref<i32>
scf.parallel (%k) = (%c0) to (%c3) step (%c1) {
  %b = tensor.splat %x : !t
  %old = memref.load %sum[] : memref<i32>
  %number = arith.index_cast %old : i32 to index
  %zero = arith.muli %number, %i : index
  %five = tensor.extract %b[%zero] : !t
  %new = arith.addi %five, %old : i32
  %w = tensor.insert %new into %b[%i] : !t
  %got = tensor.extract %w[%c0] : !t
  memref.store %got, %sum[] : memref<i32>
}
%s = memref.load %sum[] : memref<i32>

// -----
// The same in the body of a `linalg` op.
// RUN: within overwrites && both regraft-cse gives 20 && both regraft-hoist gives 20
%a = tensor.splat %x : !t
%first = tensor.extract %a[%n] : !t
memref.store %first, %sum[] : memref<i32>
%out = memref.alloca() : memref<3xi32>
linalg.generic {indexing_maps = [#each], iterator_types = ["parallel"]} outs(%out : memref<3xi32>) {
^bb0(%unused: i32):
  %b = tensor.splat %x : !t
  %old = memref.load %sum[] : memref<i32>
  %number = arith.index_cast %old : i32 to index
  %zero = arith.muli %number, %i : index
  %five = tensor.extract %b[%zero] : !t
  %new = arith.addi %five, %old : i32
  %w = tensor.insert %new into %b[%i] : !t
  %got = tensor.extract %w[%c0] : !t
  memref.store %got, %sum[] : memref<i32>
  linalg.yield %got : i32
}
%s = memref.load %sum[] : memref<i32>

// -----
// Bufferization knows an `scf.for` for a loop, so there the tensor is merged.
// RUN: within overwrites && both regraft-cse gives 20 && both regraft-hoist gives 20
// RUN: within overwrites && mlir regraft-cse $program | grep -c tensor.splat | grep -x 1
%a = tensor.splat %x : !t
%first = tensor.extract %a[%n] : !t
memref.store %first, %sum[] : memref<i32>
scf.for %k = %c0 to %c3 step %c1 {
  %b = tensor.splat %x : !t
  %old = memref.load %sum[] : memref<i32>
  %number = arith.index_cast %old : i32 to index
  %zero = arith.muli %number, %i : index
  %five = tensor.extract %b[%zero] : !t
  %new = arith.addi %five, %old : i32
  %w = tensor.insert %new into %b[%i] : !t
  %got = tensor.extract %w[%c0] : !t
  memref.store %got, %sum[] : memref<i32>
}
%s = memref.load %sum[] : memref<i32>

// -----
// Both tensors are made before the loop, which reads one and overwrites the other.
// RUN: within overwrites && both regraft-cse gives 20
%narrow = arith.trunci %x : i32 to i8
%small = tensor.splat %narrow : tensor<2xi8>
%a = arith.extsi %small : tensor<2xi8> to !t
%b = arith.extsi %small : tensor<2xi8> to !t
%filled = linalg.fill ins(%x : i32) outs(%a : !t) -> !t
affine.for %k = 0 to 3 {
  %old = memref.load %sum[] : memref<i32>
  %five = tensor.extract %filled[%i] : !t
  %new = arith.addi %five, %old : i32
  %w = linalg.fill ins(%new : i32) outs(%b : !t) -> !t
  %got = tensor.extract %w[%i] : !t
  memref.store %got, %sum[] : memref<i32>
}
%s = memref.load %sum[] : memref<i32>

// -----
// Arithmetic makes the tensor that each trip writes to.
// RUN: within overwrites && both regraft-hoist gives 20
%narrow = arith.trunci %x : i32 to i8
%small = tensor.splat %narrow : tensor<2xi8>
scf.parallel (%k) = (%c0) to (%c3) step (%c1) {
  %b = arith.extsi %small : tensor<2xi8> to !t
  %old = memref.load %sum[] : memref<i32>
  %olds = tensor.splat %old : !t
  %w = arith.addi %b, %olds : !t
  %got = tensor.extract %w[%i] : !t
  memref.store %got, %sum[] : memref<i32>
}
%s = memref.load %sum[] : memref<i32>

// -----
// A tensor that such a loop only reads leaves it.
// RUN: within overwrites && both regraft-hoist gives 7 && mlir regraft-hoist $program | comes_after tensor.splat affine.for
affine.for %k = 0 to 2 {
  %b = tensor.splat %y : !t
  %got = tensor.extract %b[%k] : !t
  memref.store %got, %sum[] : memref<i32>
}
%s = memref.load %sum[] : memref<i32>
