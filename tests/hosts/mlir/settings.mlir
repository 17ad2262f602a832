// A new function is compiled as its caller is.
// RUN: both regraft-partition eval 'lower enable-x86vector | to_llvm_ir | llc -o /dev/null'
func.func @f(%in: memref<8xf32>) attributes {target_features = #llvm.target_features<["+avx2"]>} {
  %c0 = arith.constant 0 : index
  %a = vector.load %in[%c0] : memref<8xf32>, vector<8xf32>
  %r = x86vector.avx.rsqrt %a : vector<8xf32>
  vector.store %r, %in[%c0] : memref<8xf32>, vector<8xf32>
  return
}

// -----
// It has the same processor.
// RUN: mlir regraft-partition $s | check
// RUN: reference regraft-partition $s | mlir-opt | check
// CHECK: func{{.*}} @outlined(
// CHECK-SAME: target_cpu = "skylake"
func.func @f(%x: f32) -> f32 attributes {target_cpu = "skylake"} {
  %y = arith.mulf %x, %x : f32
  return %y : f32
}

// -----
// It has the same section, vector width and unwind tables.
// NEEDS: 21 or later, for `uwtable_kind`
// RUN: mlir regraft-partition $s | check
// CHECK: func{{.*}} @outlined(
// CHECK-SAME: prefer_vector_width = "512", section = ".hot"{{.*}}uwtable_kind
llvm.func @f(%x: f32) -> f32 attributes {prefer_vector_width = "512", section = ".hot", uwtable_kind = #llvm.uwtableKind<async>} {
  %y = llvm.fmul %x, %x : f32
  llvm.return %y : f32
}

// -----
// It has those of LLVM's own attributes that say how code is made, and no others.
// RUN: mlir regraft-partition $s | check
// CHECK: func{{.*}} @outlined(
// CHECK-SAME: passthrough = ["strictfp", ["min-legal-vector-width", "512"]],
llvm.func @f(%x: f32) -> f32 attributes {passthrough = ["strictfp", "norecurse", ["min-legal-vector-width", "512"], "noreturn"]} {
  %y = llvm.fmul %x, %x : f32
  llvm.return %y : f32
}

// -----
// It is not optimised if its caller is not.
// RUN: mlir regraft-partition $s | to_llvm_ir | opt -S | check
// CHECK: @outlined(float %0) #0
// CHECK: #0 = { noinline optnone }
llvm.func @f(%x: f32) -> f32 attributes {no_inline, optimize_none} {
  %y = llvm.fmul %x, %x : f32
  llvm.return %y : f32
}

// -----
// Nothing leaves a function that forbids it.
// RUN: mlir regraft-partition $s | none_matches @outlined
// RUN: reference regraft-partition $s | none_matches @outlined
func.func @f(%x: f32) -> f32 attributes {passthrough = ["nooutline"]} {
  %y = arith.mulf %x, %x : f32
  return %y : f32
}

// -----
// Nor one whose calls change the mode of the processor.
// RUN: mlir regraft-partition $s | none_matches @outlined
// RUN: reference regraft-partition $s | none_matches @outlined
func.func @f(%x: f32) -> f32 attributes {arm_locally_streaming} {
  %y = arith.mulf %x, %x : f32
  return %y : f32
}

// -----
// Nor one with an attribute that is not known.
// RUN: mlir regraft-partition $s | none_matches @outlined
llvm.func @f(%x: f32) -> f32 attributes {passthrough = ["a-mode-of-the-future"]} {
  %y = llvm.fmul %x, %x : f32
  llvm.return %y : f32
}

// -----
// A function that stands for two may now recurse.
// RUN: mlir regraft-deduplicate $s | check
// CHECK: llvm.func internal @a{{.*}}passthrough = ["nosync"]
// CHECK-NOT: @b
llvm.func internal @a(%p: !llvm.ptr) attributes {passthrough = ["norecurse", "nosync"], sym_visibility = "private"} {
  llvm.call %p() : !llvm.ptr, () -> ()
  llvm.return
}
llvm.func internal @b(%p: !llvm.ptr) attributes {passthrough = ["norecurse", "nosync"], sym_visibility = "private"} {
  llvm.call %p() : !llvm.ptr, () -> ()
  llvm.return
}
llvm.func @f(%p: !llvm.ptr) {
  llvm.call @a(%p) : (!llvm.ptr) -> ()
  llvm.call @b(%p) : (!llvm.ptr) -> ()
  llvm.return
}

// -----
// A new func.func has the convention that its call has.
// RUN: both regraft-partition eval 'lower | to_llvm_ir | opt -O2 -S | grep store'
func.func @f(%x: f32, %p: !llvm.ptr) attributes {CConv = #llvm.cconv<spir_kernelcc>} {
  %y = arith.mulf %x, %x : f32
  llvm.store %y, %p : f32, !llvm.ptr
  return
}

// -----
// A private function with a C interface is not pruned.
// RUN: mlir 'regraft-prune{functions}' $s | grep '@entry(%arg0: i32, %arg1: i32)'
// RUN: reference regraft-prune $s | mlir-opt | grep '@entry(%arg0: i32, %arg1: i32)'
// RUN: reference 'regraft-prune{functions}' $s | mlir-opt | grep '@entry'
func.func private @entry(%unused: i32, %x: i32) -> i32 attributes {llvm.emit_c_interface} { return %x : i32 }

// -----
// Nor is the key of a comdat.
// RUN: mlir 'regraft-prune{functions}' $s | to_llvm_ir | llc -o out.s
module attributes {llvm.target_triple = "x86_64-pc-windows-msvc"} {
  llvm.comdat @all { llvm.comdat_selector @key any }
  llvm.mlir.global internal @data(1 : i32) comdat(@all::@key) : i32
  llvm.func internal @key() comdat(@all::@key) attributes {sym_visibility = "private"} { llvm.return }
  llvm.func @get() -> !llvm.ptr {
    %p = llvm.mlir.addressof @data : !llvm.ptr
    llvm.return %p : !llvm.ptr
  }
}

// -----
// A new function has the floating-point settings that MLIR 22 has dropped, and can be inlined again.
// NEEDS: 21 or earlier, for `unsafe_fp_math`
// RUN: mlir regraft-partition $s | check
// RUN: mlir regraft-partition,regraft-inline $s | none_matches llvm.call
// CHECK: func{{.*}} @outlined(
// CHECK-SAME: approx_func_fp_math = true{{.*}}unsafe_fp_math = true
llvm.func @f(%x: f32) -> f32 attributes {approx_func_fp_math = true, unsafe_fp_math = true} {
  %y = llvm.fmul %x, %x : f32
  llvm.return %y : f32
}
