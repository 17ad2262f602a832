// An assumption stays under its guard.
// NEEDS: 21 or later, in which `assume_alignment` has a result
// RUN: both regraft-hoist gives 7 -O2
func.func @f(%m: memref<4xi32>, %n: index) -> i32 attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %p = memref.extract_aligned_pointer_as_index %m : memref<4xi32> -> index
  %c4095 = arith.constant 4095 : index
  %low = arith.andi %p, %c4095 : index
  %ok = arith.cmpi eq, %low, %c0 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %zero) -> i32 {
    %next = scf.if %ok -> i32 {
      %a = memref.assume_alignment %m, 4096 : memref<4xi32>
      %v = memref.load %a[%i] : memref<4xi32>
      scf.yield %v : i32
    } else {
      %seven = arith.constant 7 : i32
      scf.yield %seven : i32
    }
    scf.yield %next : i32
  }
  return %r : i32
}
func.func @main() -> i32 {
  %n = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %m = memref.alloc() : memref<4xi32>
  memref.store %one, %m[%c0] : memref<4xi32>
  %r = call @f(%m, %n) : (memref<4xi32>, index) -> i32
  return %r : i32
}

// -----
// So does one with no result.
// NEEDS: 20 or earlier, in which `assume_alignment` has no result
// RUN: both regraft-hoist gives 7 -O2
func.func @f(%m: memref<4xi32>, %n: index) -> i32 attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i32
  %p = memref.extract_aligned_pointer_as_index %m : memref<4xi32> -> index
  %c4095 = arith.constant 4095 : index
  %low = arith.andi %p, %c4095 : index
  %ok = arith.cmpi eq, %low, %c0 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %zero) -> i32 {
    %next = scf.if %ok -> i32 {
      memref.assume_alignment %m, 4096 : memref<4xi32>
      %v = memref.load %m[%i] : memref<4xi32>
      scf.yield %v : i32
    } else {
      %seven = arith.constant 7 : i32
      scf.yield %seven : i32
    }
    scf.yield %next : i32
  }
  return %r : i32
}
func.func @main() -> i32 {
  %n = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %m = memref.alloc() : memref<4xi32>
  memref.store %one, %m[%c0] : memref<4xi32>
  %r = call @f(%m, %n) : (memref<4xi32>, index) -> i32
  return %r : i32
}

// -----
// So does a promise that two memrefs differ.
// NEEDS: 22 or later, for `memref.distinct_objects`
// RUN: guarded memref.distinct_objects
%a, %b = memref.distinct_objects %m, %m : memref<4xi32>, memref<4xi32>
%v = memref.load %a[%i] : memref<4xi32>

// -----
// So does a cast that claims a memref's size.
// RUN: guarded memref.cast
%a = memref.cast %some : memref<?xi32> to memref<64xi32>
%v = memref.load %a[%i] : memref<64xi32>

// -----
// So does one that claims a tensor's size.
// RUN: guarded tensor.cast
%a = tensor.cast %any : tensor<?xi32> to tensor<16777216xi32>
%b = arith.addi %a, %a : tensor<16777216xi32>
%v = tensor.extract %b[%i] : tensor<16777216xi32>

// -----
// So does a branch on a shift that may be poison.
// RUN: within guard && both regraft-hoist gives 7 -O2 && mlir regraft-hoist $program | check
// RUN: within guard && reference regraft-hoist $program | check
// CHECK: scf.for
// CHECK: scf.if
// CHECK: scf.if
%bit = arith.shli %seven, %forty : i32
%odd = arith.cmpi ne, %bit, %none : i32
%v = scf.if %odd -> i32 {
  scf.yield %forty : i32
} else {
  scf.yield %none : i32
}

// -----
// So does an instruction that the machine may lack.
// RUN: within guard && mlir regraft-hoist $program | comes_after scf.if x86vector
%x = arith.sitofp %forty : i32 to f32
%a = vector.broadcast %x : f32 to vector<8xf32>
%r = x86vector.avx.rsqrt %a : vector<8xf32>
%y = vector.extract %r[0] : f32 from vector<8xf32>
%v = arith.fptosi %y : f32 to i32

// -----
// So does a promise that an address can be read.
// NEEDS: 21 or later, for `dereferenceable` on `llvm.inttoptr`
// RUN: within guard && mlir regraft-hoist $program | comes_after scf.if llvm.inttoptr
%p = llvm.inttoptr %none dereferenceable<bytes = 4> : i32 to !llvm.ptr
%v = llvm.load %p : !llvm.ptr -> i32

// -----
// A cast that forgets a size leaves.
// RUN: hoisted memref.cast
%a = memref.cast %m : memref<4xi32> to memref<?xi32>
%v = memref.load %a[%i] : memref<?xi32>
