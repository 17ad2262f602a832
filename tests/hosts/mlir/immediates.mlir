// An immediate stays a constant.
// RUN: mlir 'regraft-partition{ops=llvm.inline_asm}' $s | mlir-translate --mlir-to-llvmir | llc -o /dev/null
llvm.func @f(%x: i32) -> i32 {
  %five = llvm.mlir.constant(5 : i32) : i32
  %r = llvm.inline_asm "addl $2, $0", "=r,0,i" %x, %five : (i32, i32) -> i32
  llvm.return %r : i32
}

// -----
// Nor does it become a call's result.
// RUN: mlir 'regraft-partition{ops=llvm.mlir.constant,llvm.mul}' $s | to_llvm_ir | llc -o /dev/null
// RUN: to_llvm_ir <$s | llc -o /dev/null
llvm.func @f(%x: i32) -> i32 {
  %five = llvm.mlir.constant(5 : i32) : i32
  %y = llvm.mul %x, %five : i32
  %r = llvm.inline_asm "addl $2, $0", "=r,0,i" %y, %five : (i32, i32) -> i32
  llvm.return %r : i32
}

// -----
// Nor does one that is constant only after inlining, however its constraint is spelled.
// RUN: mlir 'regraft-outline{ops=llvm.add}' $s | to_llvm_ir | opt -O0 | llc -o /dev/null
// RUN: to_llvm_ir <$s | opt -O0 | llc -o /dev/null
llvm.func internal @one(%x: i32, %k: i32) -> i32 attributes {always_inline} {
  %a = llvm.add %k, %k : i32
  %b = llvm.mul %a, %k : i32
  %r = llvm.inline_asm "addl $2, $0", "=r,0,i" %x, %b : (i32, i32) -> i32
  llvm.return %r : i32
}
llvm.func internal @several(%x: i32, %k: i32) -> i32 attributes {always_inline} {
  %a = llvm.add %k, %k : i32
  %b = llvm.mul %a, %k : i32
  %r = llvm.inline_asm "addl $2, $0", "=r,0,in" %x, %b : (i32, i32) -> i32
  llvm.return %r : i32
}
llvm.func internal @ranges(%x: i32, %k: i32) -> i32 attributes {always_inline} {
  %a = llvm.add %k, %k : i32
  %b = llvm.mul %a, %k : i32
  %r = llvm.inline_asm "addl $2, $0", "=r,0,IN,~{flags}" %x, %b : (i32, i32) -> i32
  llvm.return %r : i32
}
llvm.func @f(%x: i32) -> i32 {
  %two = llvm.mlir.constant(2 : i32) : i32
  %a = llvm.call @one(%x, %two) : (i32, i32) -> i32
  %b = llvm.call @several(%a, %two) : (i32, i32) -> i32
  %c = llvm.call @ranges(%b, %two) : (i32, i32) -> i32
  llvm.return %c : i32
}

// -----
// Alternatives that all take any value hold nothing back.
// RUN: mlir 'regraft-outline{ops=llvm.add}' $s | grep llvm.call
// RUN: mlir 'regraft-outline{ops=llvm.add}' $s | to_llvm_ir | llc -o /dev/null
llvm.func @f(%x: i32) -> i32 {
  %a = llvm.add %x, %x : i32
  %b = llvm.mul %a, %x : i32
  llvm.inline_asm has_side_effects "# $0", "r|m" %b : (i32) -> ()
  llvm.return %b : i32
}

// -----
// An address that is computed from constants does not become a call's result.
// RUN: mlir 'regraft-partition{ops=llvm.getelementptr}' $s | to_llvm_ir | llc -o /dev/null
// RUN: to_llvm_ir <$s | llc -o /dev/null
llvm.mlir.global internal @table(dense<0> : tensor<4xi32>) : !llvm.array<4 x i32>
llvm.func @f() {
  %base = llvm.mlir.addressof @table : !llvm.ptr
  %p = llvm.getelementptr %base[0, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<4 x i32>
  llvm.inline_asm has_side_effects "# $0", "i" %p : (!llvm.ptr) -> ()
  llvm.return
}

// -----
// Nor does a part of such an address.
// RUN: mlir 'regraft-partition{ops=llvm.mlir.addressof,llvm.load}' $s | to_llvm_ir | llc -o /dev/null
// RUN: to_llvm_ir <$s | llc -o /dev/null
llvm.mlir.global internal @table(dense<0> : tensor<4xi32>) : !llvm.array<4 x i32>
llvm.func @f() -> i32 {
  %base = llvm.mlir.addressof @table : !llvm.ptr
  %v = llvm.load %base : !llvm.ptr -> i32
  %p = llvm.getelementptr %base[0, 2] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<4 x i32>
  llvm.inline_asm has_side_effects "# $0", "i" %p : (!llvm.ptr) -> ()
  llvm.return %v : i32
}

// -----
// The operand of a thread-local address stays a global.
// RUN: mlir 'regraft-partition{ops=llvm.intr.*}' $s | to_llvm_ir | llc -o /dev/null
// RUN: to_llvm_ir <$s | llc -o /dev/null
llvm.mlir.global internal thread_local @mine(0 : i32) : i32
llvm.func @f() -> i32 {
  %g = llvm.mlir.addressof @mine : !llvm.ptr
  %p = "llvm.intr.threadlocal.address"(%g) : (!llvm.ptr) -> !llvm.ptr
  %v = llvm.load %p : !llvm.ptr -> i32
  llvm.return %v : i32
}

// -----
// An intrinsic that is called by name keeps its immediates.
// RUN: mlir 'regraft-partition{ops=llvm.call}' $s | to_llvm_ir | llc -o /dev/null
// RUN: to_llvm_ir <$s | llc -o /dev/null
llvm.func @llvm.ctlz.i32(i32, i1) -> i32
llvm.func @f(%x: i32) -> i32 {
  %no = llvm.mlir.constant(false) : i1
  %r = llvm.call @llvm.ctlz.i32(%x, %no) : (i32, i1) -> i32
  llvm.return %r : i32
}

// -----
// The row that is taken from a vector stays a constant.
// NEEDS: 21 or later, which can lower a row whose index is an operand
// RUN: both 'regraft-partition{ops=vector.extract}' eval 'lower | to_llvm_ir'
func.func @f(%rows: vector<2x4xi32>) -> vector<4xi32> {
  %one = arith.constant 1 : index
  %r = vector.extract %rows[%one] : vector<4xi32> from vector<2x4xi32>
  return %r : vector<4xi32>
}
