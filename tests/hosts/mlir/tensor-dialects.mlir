// TOSA, linalg and tensor are the same to both routes.
// NEEDS: 21 or later, in which `tosa.reshape` takes a shape
// RUN: alike 'regraft-partition{ops=tosa.*}' | grep -c 'call @outlined' | grep -x 2
// RUN: alike 'regraft-partition{ops=linalg.matmul}' | grep 'call @outlined'
// RUN: alike regraft-cse,regraft-prune | check
// RUN: for ops in 'tosa.*' 'linalg.*,tensor.*' '* max-ops=1'; do both "regraft-partition{ops=$ops}" gives 56 || exit; done
// CHECK-NOT: tosa.abs
// CHECK: tosa.mul
// CHECK-NOT: tosa.mul
// CHECK-NOT: linalg.transpose
!m = tensor<2x2xi32>
!v = tensor<4xi32>
func.func @f(%x: !m) -> i32 {
  %c0 = arith.constant 0 : index
  %zeros = arith.constant dense<0> : !m
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %shape = tosa.const_shape {values = dense<4> : tensor<1xindex>} : () -> !tosa.shape<1>
  %unused = tosa.abs %x : (!m) -> !m
  %a = tosa.mul %x, %x, %shift : (!m, !m, tensor<1xi8>) -> !m
  %b = tosa.mul %x, %x, %shift : (!m, !m, tensor<1xi8>) -> !m
  %c = linalg.matmul ins(%a, %b : !m, !m) outs(%zeros : !m) -> !m
  %turned = linalg.transpose ins(%c : !m) outs(%zeros : !m) permutation = [1, 0]
  %d = tosa.reshape %c, %shape : (!m, !tosa.shape<1>) -> !v
  %e = tosa.add %d, %d : (!v, !v) -> !v
  %r = tensor.extract %e[%c0] : !v
  %s = arith.constant 18 : i32
  %t = arith.subi %r, %s : i32
  return %t : i32
}
func.func @main() -> i32 {
  %x = arith.constant dense<[[1, 2], [3, 4]]> : !m
  %r = call @f(%x) : (!m) -> i32
  return %r : i32
}

// -----
// A refusal names the user that cannot take its operand from a call, and which operand that is.
// RUN: remarks 'regraft-outline{ops=arith.constant explain}' | grep -F "'arith.constant': a value cannot be passed out ('llvm.intr.expect' #1)"
// RUN: reference 'regraft-partition{ops=arith.addi explain}' $s 2>&1 | grep -F "'arith.addi': a value cannot be passed out ('llvm.intr.expect' #0)"
// RUN: mlir 'regraft-partition{ops=arith.muli explain}' $s 2>&1 | grep -F "'arith.muli': a value cannot be passed out ('affine.store' #2)"
func.func @f(%x: i32, %n: index, %m: memref<?xi32>) {
  %likely = arith.constant 1 : i32
  %sum = arith.addi %x, %x : i32
  %r = llvm.intr.expect %sum, %likely : i32
  affine.for %i = 0 to 4 {
    %at = arith.muli %n, %n : index
    affine.store %r, %m[symbol(%at)] : memref<?xi32>
  }
  return
}

// -----
// A computed shape crosses no call, and a variable's accesses keep their order.
// NEEDS: 22 or later, for `tosa.add_shape`
// RUN: alike 'regraft-partition{ops=tosa.* max-ops=1}' | none_matches 'call.*tosa.shape'
// RUN: for seed in 1 2 3; do alike "regraft-cse{pure=tosa.*},regraft-prune{pure=tosa.*},regraft-schedule{order=random seed=$seed}" | check || exit; done
// CHECK: variable_read
// CHECK: variable_write
// CHECK: variable_read
!v = tensor<4xi32>
tosa.variable @state = dense<0> : !v
func.func @f(%x: !v) -> (!v, tensor<2x2xi32>) {
  %one = tosa.const_shape {values = dense<1> : tensor<2xindex>} : () -> !tosa.shape<2>
  %two = tosa.add_shape %one, %one : (!tosa.shape<2>, !tosa.shape<2>) -> !tosa.shape<2>
  %a = tosa.variable_read @state : !v
  tosa.variable_write @state, %x : !v
  %b = tosa.variable_read @state : !v
  %c = tosa.reshape %b, %two : (!v, !tosa.shape<2>) -> tensor<2x2xi32>
  return %a, %c : !v, tensor<2x2xi32>
}

// -----
// On memrefs a linalg op reads and writes.
// RUN: both regraft-cse,regraft-prune,regraft-sink gives 12 && shuffled gives 12
func.func @main() -> i32 {
  %three = arith.constant 3 : i32
  %nine = arith.constant 9 : i32
  %m = memref.alloc() : memref<i32>
  %n = memref.alloca() : memref<i32>
  linalg.fill ins(%three : i32) outs(%m : memref<i32>)
  %a = memref.load %m[] : memref<i32>
  linalg.fill ins(%nine : i32) outs(%n : memref<i32>)
  linalg.copy ins(%n : memref<i32>) outs(%m : memref<i32>)
  linalg.fill ins(%three : i32) outs(%n : memref<i32>)
  %b = memref.load %m[] : memref<i32>
  %r = arith.addi %a, %b : i32
  return %r : i32
}

// -----
// So does one whose destination is a writable view of a memref.
// RUN: both regraft-sink gives 18 && shuffled gives 18
func.func @main() -> i32 {
  %three = arith.constant 3 : i32
  %nine = arith.constant 9 : i32
  %m = memref.alloc() : memref<i32>
  memref.store %three, %m[] : memref<i32>
  %t = bufferization.to_tensor %m restrict writable : memref<i32> to tensor<i32>
  %u = linalg.fill ins(%nine : i32) outs(%t : tensor<i32>) -> tensor<i32>
  %a = memref.load %m[] : memref<i32>
  %b = tensor.extract %u[] : tensor<i32>
  %r = arith.addi %a, %b : i32
  return %r : i32
}

// -----
// An index stays in its op, an invariant leaves it, and only a generic op's body gets calls.
// RUN: alike regraft-hoist | check
// RUN: alike 'regraft-partition{ops=arith.addf,linalg.index}' | check CALLS
// CHECK: arith.mulf
// CHECK-NEXT: linalg.generic
// CHECK: linalg.index
// CALLS: linalg.index
// CALLS: call @outlined
// CALLS: linalg.add
// CALLS: linalg.map { arith.addf }
!v = tensor<4xf32>
func.func @f(%x: !v, %s: f32) -> !v {
  %a = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%x : !v) {
  ^bb0(%old: f32):
    %i = linalg.index 0 : index
    %square = arith.mulf %s, %s : f32
    %e = tensor.extract %x[%i] : !v
    %new = arith.addf %e, %square : f32
    linalg.yield %new : f32
  } -> !v
  %b = linalg.add ins(%a, %a : !v, !v) outs(%x : !v) -> !v
  %c = linalg.map { arith.addf } ins(%a, %b : !v, !v) outs(%x : !v)
  return %c : !v
}

// -----
// Two empty tensors of one dynamic size stay two allocations.
// RUN: reference regraft-cse $s | grep -c tensor.empty | grep -x 2
func.func @f(%n: index, %x: f32) -> f32 {
  %a = tensor.empty(%n) : tensor<?xf32>
  %b = tensor.empty(%n) : tensor<?xf32>
  %c = tensor.insert %x into %a[%n] : tensor<?xf32>
  %d = linalg.copy ins(%c : tensor<?xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
  %r = tensor.extract %d[%n] : tensor<?xf32>
  return %r : f32
}

// -----
// A tensor whose memory a memref is about to write crosses no call.
// RUN: unchanged 'regraft-partition{ops=bufferization.to_buffer}'
func.func @f(%t: tensor<f32>, %x: f32) {
  %m = bufferization.to_buffer %t : tensor<f32> to memref<f32>
  memref.store %x, %m[] : memref<f32>
  return
}
