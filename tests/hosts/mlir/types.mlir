// An AMX tile crosses no call.
// RUN: both 'regraft-partition{ops=amx.tile_muli}' eval 'lower enable-amx | to_llvm_ir'
func.func @f(%m: memref<16x64xi8>, %out: memref<16x16xi32>) {
  %c0 = arith.constant 0 : index
  %a = amx.tile_load %m[%c0, %c0] : memref<16x64xi8> into !amx.tile<16x64xi8>
  %z = amx.tile_zero : !amx.tile<16x16xi32>
  %p = amx.tile_muli %a, %a, %z : !amx.tile<16x64xi8>, !amx.tile<16x64xi8>, !amx.tile<16x16xi32>
  amx.tile_store %out[%c0, %c0], %p : memref<16x16xi32>, !amx.tile<16x16xi32>
  return
}

// -----
// Nor is one returned.
// RUN: both 'regraft-partition{ops=amx.tile_zero,amx.tile_load}' eval 'lower enable-amx | to_llvm_ir'
func.func @f(%m: memref<16x64xi8>, %out: memref<16x16xi32>, %go: i1) {
  %c0 = arith.constant 0 : index
  %a = amx.tile_load %m[%c0, %c0] : memref<16x64xi8> into !amx.tile<16x64xi8>
  %z = amx.tile_zero : !amx.tile<16x16xi32>
  scf.if %go {
    %p = amx.tile_muli %a, %a, %z : !amx.tile<16x64xi8>, !amx.tile<16x64xi8>, !amx.tile<16x16xi32>
    amx.tile_store %out[%c0, %c0], %p : memref<16x16xi32>, !amx.tile<16x16xi32>
  }
  return
}

// -----
// Nor does a region that captures one leave.
// RUN: both 'regraft-outline{ops=scf.if}' eval 'lower enable-amx | to_llvm_ir'
func.func @f(%m: memref<16x64xi8>, %out: memref<16x16xi32>, %go: i1) {
  %c0 = arith.constant 0 : index
  %a = amx.tile_load %m[%c0, %c0] : memref<16x64xi8> into !amx.tile<16x64xi8>
  %z = amx.tile_zero : !amx.tile<16x16xi32>
  scf.if %go {
    %p = amx.tile_muli %a, %a, %z : !amx.tile<16x64xi8>, !amx.tile<16x64xi8>, !amx.tile<16x16xi32>
    amx.tile_store %out[%c0, %c0], %p : memref<16x16xi32>, !amx.tile<16x16xi32>
  }
  return
}

// -----
// Ops that keep their tiles among them leave together.
// RUN: both 'regraft-partition' eval 'lower enable-amx | to_llvm_ir'
// RUN: mlir regraft-partition $s | grep call
func.func @f(%m: memref<16x64xi8>, %out: memref<16x16xi32>, %go: i1) {
  %c0 = arith.constant 0 : index
  %a = amx.tile_load %m[%c0, %c0] : memref<16x64xi8> into !amx.tile<16x64xi8>
  %z = amx.tile_zero : !amx.tile<16x16xi32>
  scf.if %go {
    %p = amx.tile_muli %a, %a, %z : !amx.tile<16x64xi8>, !amx.tile<16x64xi8>, !amx.tile<16x16xi32>
    amx.tile_store %out[%c0, %c0], %p : memref<16x16xi32>, !amx.tile<16x16xi32>
  }
  return
}

// -----
// A tile of Arm's matrix extension crosses no call.
// RUN: mlir 'regraft-partition{ops=arith.addf}' $s | none_matches 'call @.*vector'
// RUN: reference 'regraft-partition{ops=arith.addf}' $s | none_matches 'call @.*vector'
func.func @f(%m: memref<?x?xf32>, %i: index) {
  %a = arm_sme.tile_load %m[%i, %i] : memref<?x?xf32>, vector<[4]x[4]xf32>
  %b = arith.addf %a, %a : vector<[4]x[4]xf32>
  arm_sme.tile_store %b, %m[%i, %i] : memref<?x?xf32>, vector<[4]x[4]xf32>
  return
}

// -----
// Nor does LLVM's own tile.
// RUN: mlir 'regraft-partition{ops=llvm.select}' $s | none_matches 'call @.*x86_amx'
// RUN: reference 'regraft-partition{ops=llvm.select}' $s | none_matches 'call @.*x86_amx'
llvm.func @f(%rows: i16, %go: i1) {
  %a = llvm.call_intrinsic "llvm.x86.tilezero.internal"(%rows, %rows) : (i16, i16) -> !llvm.x86_amx
  %b = llvm.select %go, %a, %a : i1, !llvm.x86_amx
  llvm.return
}

// -----
// Nor does a GPU's matrix fragment.
// RUN: mlir 'regraft-outline{ops=scf.if}' $s | none_matches 'call @.*mma_matrix'
// RUN: reference 'regraft-outline{ops=scf.if}' $s | none_matches 'call @.*mma_matrix'
func.func @f(%x: f16, %go: i1) -> !gpu.mma_matrix<16x16xf16, "COp"> {
  %a = gpu.subgroup_mma_constant_matrix %x : !gpu.mma_matrix<16x16xf16, "COp">
  %b = scf.if %go -> !gpu.mma_matrix<16x16xf16, "COp"> {
    scf.yield %a : !gpu.mma_matrix<16x16xf16, "COp">
  } else {
    scf.yield %a : !gpu.mma_matrix<16x16xf16, "COp">
  }
  return %b : !gpu.mma_matrix<16x16xf16, "COp">
}

// -----
// Nor does a tensor descriptor, whose users look for its maker.
// NEEDS: 22 or later, in which the load takes the offsets
// RUN: mlir 'regraft-partition{ops=xegpu.create_nd_tdesc}' $s | none_matches 'call @.*tensor_desc'
// RUN: reference 'regraft-partition{ops=xegpu.create_nd_tdesc}' $s | none_matches 'call @.*tensor_desc'
func.func @f(%m: memref<8x16xf32>) -> vector<8x16xf32> {
  %d = xegpu.create_nd_tdesc %m : memref<8x16xf32> -> !xegpu.tensor_desc<8x16xf32>
  %v = xegpu.load_nd %d[0, 0] : !xegpu.tensor_desc<8x16xf32> -> vector<8x16xf32>
  return %v : vector<8x16xf32>
}
