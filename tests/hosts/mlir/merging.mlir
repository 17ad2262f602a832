// What regraft-cse may merge, and what later stages need to stay two.
// RUN: mlir regraft-cse $s | check

// -----
// Arithmetic in either order, loads past a store to another cell, and equal conditionals.
// RUN: both regraft-cse gives 38 && mlir regraft-cse $s | check && reference regraft-cse $s | mlir-opt | check
// CHECK-COUNT-1: arith.muli
// CHECK-COUNT-1: memref.load
// CHECK-COUNT-1: scf.if
// CHECK-NOT: {{arith.muli|memref.load|scf.if}}
func.func @f(%x: i32, %y: i32, %p: i1) -> i32 {
  %m = memref.alloc() : memref<i32>
  %n = memref.alloc() : memref<i32>
  %a = arith.muli %x, %y : i32
  %b = arith.muli %y, %x : i32
  memref.store %a, %m[] : memref<i32>
  %c = memref.load %m[] : memref<i32>
  memref.store %x, %n[] : memref<i32>
  %d = memref.load %m[] : memref<i32>
  %e = scf.if %p -> i32 { %t = arith.addi %c, %b : i32  scf.yield %t : i32 } else { scf.yield %x : i32 }
  %f = scf.if %p -> i32 { %t = arith.addi %d, %a : i32  scf.yield %t : i32 } else { scf.yield %x : i32 }
  %g = arith.addi %e, %f : i32
  %h = arith.subi %g, %y : i32
  return %h : i32
}
func.func @main() -> i32 {
  %x = arith.constant 5 : i32
  %y = arith.constant 2 : i32
  %p = arith.constant true
  %r = func.call @f(%x, %y, %p) : (i32, i32, i1) -> i32
  return %r : i32
}

// -----
// Two equal tensors that are returned: the caller writes to one and reads the other. Stock cse breaks it.
// RUN: both regraft-cse gives 11 && mlir-opt --cse $s | gives 18
func.func @pair(%x: i32) -> (tensor<2xi32>, tensor<2xi32>) {
  %t = tensor.splat %x : tensor<2xi32>
  %a = arith.addi %t, %t : tensor<2xi32>
  %b = arith.addi %t, %t : tensor<2xi32>
  return %a, %b : tensor<2xi32>, tensor<2xi32>
}
func.func @f(%i: index, %j: index) -> i32 {
  %one = arith.constant 1 : i32
  %nine = arith.constant 9 : i32
  %a, %b = func.call @pair(%one) : (i32) -> (tensor<2xi32>, tensor<2xi32>)
  %w = tensor.insert %nine into %a[%i] : tensor<2xi32>
  %y = tensor.extract %w[%j] : tensor<2xi32>
  %z = tensor.extract %b[%j] : tensor<2xi32>
  %r = arith.addi %y, %z : i32
  return %r : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %r = func.call @f(%c0, %c0) : (index, index) -> i32
  return %r : i32
}

// -----
// The same, where one is returned as a view.
// CHECK-COUNT-2: tensor.splat
func.func @pair(%x: i32) -> (tensor<4xi32>, tensor<2xi32>) {
  %a = tensor.splat %x : tensor<4xi32>
  %b = tensor.splat %x : tensor<4xi32>
  %v = tensor.extract_slice %b[0] [2] [1] : tensor<4xi32> to tensor<2xi32>
  return %a, %v : tensor<4xi32>, tensor<2xi32>
}

// -----
// A tensor that is written as a destination is merged, since bufferization sees that and copies.
// RUN: both regraft-cse gives 10 && mlir regraft-cse $s | grep -c tensor.splat | grep -x 1
func.func @f(%i: index, %j: index, %one: i32) -> i32 {
  %nine = arith.constant 9 : i32
  %a = tensor.splat %one : tensor<2xi32>
  %b = tensor.splat %one : tensor<2xi32>
  %w = tensor.insert %nine into %a[%i] : tensor<2xi32>
  %x = tensor.extract %b[%j] : tensor<2xi32>
  %y = tensor.extract %w[%j] : tensor<2xi32>
  %r = arith.addi %x, %y : i32
  return %r : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %r = func.call @f(%c0, %c0, %one) : (index, index, i32) -> i32
  return %r : i32
}

// -----
// Two equal tensors that a loop yields stay two. Stock cse breaks this too.
// RUN: both regraft-cse gives 30 && mlir-opt --cse $s | gives 40
func.func @f(%i: index, %n: index, %step: index, %x: i32) -> i32 {
  %a = tensor.splat %x : tensor<2xi32>
  %b = tensor.from_elements %x, %x : tensor<2xi32>
  %r:2 = scf.for %k = %i to %n step %step iter_args(%t = %a, %u = %b) -> (tensor<2xi32>, tensor<2xi32>) {
    %twice = arith.addi %x, %x : i32
    %v = tensor.splat %twice : tensor<2xi32>
    %w = tensor.splat %twice : tensor<2xi32>
    scf.yield %v, %w : tensor<2xi32>, tensor<2xi32>
  }
  %sum = arith.addi %r#0, %r#0 : tensor<2xi32>
  %e = tensor.extract %r#1[%i] : tensor<2xi32>
  %g = tensor.extract %sum[%i] : tensor<2xi32>
  %s = arith.addi %e, %g : i32
  return %s : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %x = arith.constant 5 : i32
  %r = func.call @f(%c0, %c2, %c1, %x) : (index, index, index, i32) -> i32
  return %r : i32
}

// -----
// A loop yields one tensor twice, which bufferization does not see. Only the second read makes it copy.
// RUN: both regraft-cse gives 10 && mlir 'func.func(regraft-cse)' $s | gives 10
func.func @f(%i: index, %n: index, %x: i32) -> i32 {
  %a = tensor.splat %x : tensor<2xi32>
  %b = tensor.from_elements %x, %x : tensor<2xi32>
  %r:2 = scf.for %k = %i to %n step %n iter_args(%t = %a, %u = %b) -> (tensor<2xi32>, tensor<2xi32>) {
    %v = tensor.from_elements %x, %x : tensor<2xi32>
    scf.yield %v, %v : tensor<2xi32>, tensor<2xi32>
  }
  %first = tensor.extract %r#0[%n] : tensor<2xi32>
  %sum = arith.addi %first, %first : i32
  %w = tensor.insert %sum into %r#0[%i] : tensor<2xi32>
  %second = tensor.extract %r#0[%n] : tensor<2xi32>
  %other = tensor.extract %r#1[%i] : tensor<2xi32>
  %s = arith.addi %second, %other : i32
  return %s : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 5 : i32
  %r = func.call @f(%c0, %c1, %x) : (index, index, i32) -> i32
  return %r : i32
}

// -----
// The same where a function returns a tensor and a view of it, and a third one holds the equal ops.
// RUN: both regraft-cse gives 25
func.func @twice(%x: i32) -> (tensor<2xi32>, tensor<?xi32>) {
  %v = tensor.splat %x : tensor<2xi32>
  %w = tensor.cast %v : tensor<2xi32> to tensor<?xi32>
  return %v, %w : tensor<2xi32>, tensor<?xi32>
}
func.func @use(%t: tensor<2xi32>, %u: tensor<?xi32>, %i: index) -> i32 {
  %a = arith.addi %t, %t : tensor<2xi32>
  %other = tensor.extract %u[%i] : tensor<?xi32>
  %b = arith.addi %t, %t : tensor<2xi32>
  %c = arith.addi %a, %b : tensor<2xi32>
  %e = tensor.extract %c[%i] : tensor<2xi32>
  %s = arith.addi %e, %other : i32
  return %s : i32
}
func.func @f(%i: index, %n: index, %x: i32) -> i32 {
  %t, %u = func.call @twice(%x) : (i32) -> (tensor<2xi32>, tensor<?xi32>)
  %r = func.call @use(%t, %u, %i) : (tensor<2xi32>, tensor<?xi32>, index) -> i32
  return %r : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 5 : i32
  %r = func.call @f(%c0, %c1, %x) : (index, index, i32) -> i32
  return %r : i32
}

// -----
// A loop that carries two different tensors stops no merge.
// CHECK-COUNT-1: tensor.extract
// CHECK-NOT: tensor.extract
func.func @f(%i: index, %n: index, %x: i32, %a: tensor<2xi32>, %b: tensor<2xi32>) -> (i32, i32) {
  %r:2 = scf.for %k = %i to %n step %n iter_args(%t = %a, %u = %b) -> (tensor<2xi32>, tensor<2xi32>) {
    %v = tensor.insert %x into %t[%k] : tensor<2xi32>
    scf.yield %v, %u : tensor<2xi32>, tensor<2xi32>
  }
  %first = tensor.extract %r#0[%i] : tensor<2xi32>
  %second = tensor.extract %r#0[%i] : tensor<2xi32>
  return %first, %second : i32, i32
}

// -----
// Empty tensors that linalg ops fill are merged, though both results are returned and the caller writes to one.
// RUN: both regraft-cse gives 14 && mlir regraft-cse $s | grep -c tensor.empty | grep -x 1
func.func @pair(%x: i32, %y: i32) -> (tensor<2xi32>, tensor<2xi32>) {
  %a = tensor.empty() : tensor<2xi32>
  %b = tensor.empty() : tensor<2xi32>
  %e = linalg.fill ins(%x : i32) outs(%a : tensor<2xi32>) -> tensor<2xi32>
  %f = linalg.fill ins(%y : i32) outs(%b : tensor<2xi32>) -> tensor<2xi32>
  return %e, %f : tensor<2xi32>, tensor<2xi32>
}
func.func @f(%i: index, %j: index, %x: i32, %y: i32) -> i32 {
  %nine = arith.constant 9 : i32
  %a, %b = func.call @pair(%x, %y) : (i32, i32) -> (tensor<2xi32>, tensor<2xi32>)
  %w = tensor.insert %nine into %a[%i] : tensor<2xi32>
  %u = tensor.extract %w[%j] : tensor<2xi32>
  %v = tensor.extract %b[%j] : tensor<2xi32>
  %r = arith.addi %u, %v : i32
  return %r : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %x = arith.constant 1 : i32
  %y = arith.constant 5 : i32
  %r = func.call @f(%c0, %c0, %x, %y) : (index, index, i32, i32) -> i32
  return %r : i32
}

// -----
// Any other empty tensor is an allocation: two destinations of one op, one in a loop, one that is carried or returned.
// CHECK-COUNT-6: tensor.empty
func.func @f(%x: f32, %n: index) -> tensor<?xf32> {
  %a = tensor.empty(%n) : tensor<?xf32>
  %b = tensor.empty(%n) : tensor<?xf32>
  %e, %f = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%a, %b : tensor<?xf32>, tensor<?xf32>) {
  ^bb0(%u: f32, %v: f32):
    linalg.yield %x, %x : f32, f32
  } -> (tensor<?xf32>, tensor<?xf32>)
  scf.forall (%i) in (4) {
    %c = tensor.empty(%n) : tensor<?xf32>
    %g = linalg.fill ins(%x : f32) outs(%c : tensor<?xf32>) -> tensor<?xf32>
  }
  %c = tensor.empty(%n) : tensor<?xf32>
  %d = tensor.empty(%n) : tensor<?xf32>
  %r:2 = scf.for %i = %n to %n step %n iter_args(%u = %c, %v = %d) -> (tensor<?xf32>, tensor<?xf32>) {
    scf.yield %u, %v : tensor<?xf32>, tensor<?xf32>
  }
  %h = tensor.empty(%n) : tensor<?xf32>
  return %h : tensor<?xf32>
}

// -----
// A tensor that shares a memref's memory is read anew after a store.
// RUN: both regraft-cse gives 3
func.func @main() -> i32 {
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  %m = memref.alloc() : memref<i32>
  memref.store %one, %m[] : memref<i32>
  %t = bufferization.to_tensor %m restrict : memref<i32> to tensor<i32>
  %a = tensor.extract %t[] : tensor<i32>
  memref.store %two, %m[] : memref<i32>
  %b = tensor.extract %t[] : tensor<i32>
  %r = arith.addi %a, %b : i32
  return %r : i32
}

// -----
// A kernel and an OpenMP region keep their own constants and loads.
// CHECK: gpu.launch
// CHECK-NEXT: arith.constant 1
// CHECK-NEXT: memref.load
// CHECK-NOT: memref.load
// CHECK: omp.parallel
// CHECK-NEXT: arith.constant 1
func.func @f(%m: memref<?xf32>) {
  %c1 = arith.constant 1 : index
  %a = memref.load %m[%c1] : memref<?xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %one = arith.constant 1 : index
    %b = memref.load %m[%one] : memref<?xf32>
    %c = memref.load %m[%one] : memref<?xf32>
    memref.store %c, %m[%tx] : memref<?xf32>
    gpu.terminator
  }
  omp.parallel {
    %one = arith.constant 1 : index
    memref.store %a, %m[%one] : memref<?xf32>
    omp.terminator
  }
  return
}

// -----
// A barrier parts two loads, a clock moves on, and a parallel loop runs on other threads.
// CHECK-COUNT-2: memref.load
// CHECK-COUNT-2: nvvm.read.ptx.sreg.clock
// CHECK: gpu.thread_id
// CHECK-NEXT: scf.forall
// CHECK-NEXT: gpu.thread_id
func.func @f(%m: memref<index>) {
  %a = memref.load %m[] : memref<index>
  gpu.barrier
  %b = memref.load %m[] : memref<index>
  %c = nvvm.read.ptx.sreg.clock : i32
  %d = nvvm.read.ptx.sreg.clock : i32
  %t = gpu.thread_id x
  %u = gpu.thread_id x
  scf.forall (%i) in (4) {
    %v = gpu.thread_id x
    memref.store %v, %m[] : memref<index>
  }
  return
}

// -----
// Volatile and atomic loads stay two, and so do maxima of operands that may be zeros of either sign.
// CHECK-COUNT-4: llvm.load
// CHECK-COUNT-2: llvm.intr.maxnum
llvm.func @f(%p: !llvm.ptr, %x: f32, %y: f32) {
  %a = llvm.load volatile %p : !llvm.ptr -> i32
  %b = llvm.load volatile %p : !llvm.ptr -> i32
  %c = llvm.load %p atomic monotonic {alignment = 4 : i64} : !llvm.ptr -> i32
  %d = llvm.load %p atomic monotonic {alignment = 4 : i64} : !llvm.ptr -> i32
  %e = llvm.intr.maxnum(%x, %y) : (f32, f32) -> f32
  %f = llvm.intr.maxnum(%y, %x) : (f32, f32) -> f32
  llvm.return
}

// -----
// Two operands of a pattern are two values, and two handles are consumed one by one.
// CHECK-COUNT-2: = operand
// CHECK-COUNT-2: transform.structured.match
pdl.pattern : benefit(1) {
  %a = operand
  %b = operand
  %root = operation "my.op"(%a, %b : !pdl.value, !pdl.value)
  rewrite %root with "rewriter"
}
module attributes {transform.with_named_sequence} {
  transform.named_sequence @s(%root: !transform.any_op {transform.readonly}) {
    %a = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    %b = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.yield
  }
}

// -----
// An affine symbol may come from further out, and the result verifies on both routes.
// RUN: mlir regraft-cse $s | check && reference regraft-cse $s | mlir-opt -o /dev/null
// CHECK-COUNT-1: arith.addi
// CHECK-NOT: arith.addi
func.func @f(%m: memref<?xf32>, %n: index, %x: f32) {
  %a = arith.addi %n, %n : index
  affine.for %i = 0 to 4 {
    %b = arith.addi %n, %n : index
    affine.store %x, %m[%i + symbol(%b)] : memref<?xf32>
  }
  return
}

// -----
// Flags must agree. An op with no location takes that of its duplicate. A dry run reports and edits nothing.
// RUN: mlir regraft-cse --mlir-print-debuginfo --mlir-print-local-scope $s | check
// RUN: mlir 'func.func(regraft-cse{dry-run})' $s 2>said | diff - <(mlir-opt $s) && check SAID <said
// CHECK: arith.addi %arg0, %arg0 : i32 loc("second")
// CHECK-NEXT: overflow<nsw>
// SAID: merged ops: 1, reads among them: 0
// SAID: not merged: 'memref.load': its effects conflict with an op in the way
func.func @f(%x: i32, %m: memref<i32>) {
  %a = arith.addi %x, %x : i32 loc(unknown)
  %b = arith.addi %x, %x : i32 loc("second")
  %c = arith.addi %x, %x overflow<nsw> : i32
  %d = memref.load %m[] : memref<i32>
  memref.store %b, %m[] : memref<i32>
  %e = memref.load %m[] : memref<i32>
  return
}
