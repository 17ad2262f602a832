// A decoder takes each cache as a tensor, updates it as a memref, and returns it.

// -----
// A layer goes into a function with its update.
// RUN: both regraft-outline-repeats gives 31 && alike regraft-outline-repeats | grep -c to_buffer | grep -x 1
// RUN: mlir regraft-outline-repeats $s | bufferize | deallocate | lower | returns 31
!t = tensor<2xi32>
!m = memref<2xi32>
func.func @decode(%x: !t, %cache1: !t, %cache2: !t) -> (!t, !t, !t) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a1 = arith.addi %x, %x : !t
  %m1 = bufferization.to_buffer %cache1 : !t to !m
  %e1 = tensor.extract %a1[%c0] : !t
  memref.store %e1, %m1[%c1] : !m
  %new1 = bufferization.to_tensor %m1 restrict : !m to !t
  %old1 = memref.load %m1[%c0] : !m
  %s1 = tensor.splat %old1 : !t
  %y1 = arith.addi %a1, %s1 : !t
  %a2 = arith.addi %y1, %y1 : !t
  %m2 = bufferization.to_buffer %cache2 : !t to !m
  %e2 = tensor.extract %a2[%c0] : !t
  memref.store %e2, %m2[%c1] : !m
  %new2 = bufferization.to_tensor %m2 restrict : !m to !t
  %old2 = memref.load %m2[%c0] : !m
  %s2 = tensor.splat %old2 : !t
  %y2 = arith.addi %a2, %s2 : !t
  return %y2, %new1, %new2 : !t, !t, !t
}
func.func @main() -> i32 {
  %c1 = arith.constant 1 : index
  %x = arith.constant dense<[1, 2]> : !t
  %k1 = arith.constant dense<[3, 0]> : !t
  %k2 = arith.constant dense<[5, 0]> : !t
  %r:3 = call @decode(%x, %k1, %k2) : (!t, !t, !t) -> (!t, !t, !t)
  %y = tensor.extract %r#0[%c1] : !t
  %first = tensor.extract %r#1[%c1] : !t
  %second = tensor.extract %r#2[%c1] : !t
  %both = arith.addi %first, %second : i32
  %all = arith.addi %y, %both : i32
  return %all : i32
}

// -----
// Deallocation makes a function return a copy of memory that it does not own, which would miss the later store.
// RUN: for ops in '!memref.store' '!memref.store,!bufferization.to_buffer' '!bufferization.to_buffer' bufferization.to_tensor; do mlir "regraft-partition{ops=$ops min-ops=1}" $s | bufferize | deallocate | lower | returns 38 && reference "regraft-partition{ops=$ops min-ops=1}" $s | bufferize | deallocate | lower | returns 38 || exit; done
// RUN: shuffled gives 38
!t = tensor<2xi32>
!m = memref<2xi32>
func.func @decode(%x: !t, %cache1: !t, %cache2: !t) -> (!t, !t, !t) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a1 = arith.addi %x, %x : !t
  %m1 = bufferization.to_buffer %cache1 : !t to !m
  %e1 = tensor.extract %a1[%c0] : !t
  memref.store %e1, %m1[%c1] : !m
  %new1 = bufferization.to_tensor %m1 restrict : !m to !t
  %old1 = memref.load %m1[%c0] : !m
  %s1 = tensor.splat %old1 : !t
  %y1 = arith.addi %a1, %s1 : !t
  %a2 = arith.addi %y1, %y1 : !t
  %m2 = bufferization.to_buffer %cache2 : !t to !m
  %e2 = tensor.extract %a2[%c0] : !t
  memref.store %e2, %m2[%c1] : !m
  %new2 = bufferization.to_tensor %m2 restrict : !m to !t
  %old2 = memref.load %m2[%c0] : !m
  %s2 = tensor.splat %old2 : !t
  %y2 = arith.addi %a2, %s2 : !t
  %nine = arith.constant 9 : i32
  memref.store %nine, %m1[%c1] : !m
  return %y2, %new1, %new2 : !t, !t, !t
}
func.func @main() -> i32 {
  %c1 = arith.constant 1 : index
  %x = arith.constant dense<[1, 2]> : !t
  %k1 = arith.constant dense<[3, 0]> : !t
  %k2 = arith.constant dense<[5, 0]> : !t
  %r:3 = call @decode(%x, %k1, %k2) : (!t, !t, !t) -> (!t, !t, !t)
  %y = tensor.extract %r#0[%c1] : !t
  %first = tensor.extract %r#1[%c1] : !t
  %second = tensor.extract %r#2[%c1] : !t
  %both = arith.addi %first, %second : i32
  %all = arith.addi %y, %both : i32
  return %all : i32
}
