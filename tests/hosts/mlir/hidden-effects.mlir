// A strict floating-point op, which MLIR calls pure, does not pass a change of rounding mode.
// RUN: mlir regraft-sink $s | mlir-translate --mlir-to-llvmir | lli
llvm.func @fesetround(i32) -> i32
llvm.func @f(%x: f64, %c: i1) -> f32 attributes {passthrough = ["strictfp"]} {
  %up = llvm.mlir.constant(2048 : i32) : i32
  %v = llvm.intr.experimental.constrained.fptrunc %x dynamic strict : f64 to f32
  %z = llvm.call @fesetround(%up) : (i32) -> i32
  llvm.cond_br %c, ^use, ^skip
^use:
  llvm.return %v : f32
^skip:
  llvm.unreachable
}
llvm.func @main() -> i32 {
  %x = llvm.mlir.constant(1.0000000001 : f64) : f64
  %yes = llvm.mlir.constant(true) : i1
  %v = llvm.call @f(%x, %yes) : (f64, i1) -> f32
  %bits = llvm.bitcast %v : f32 to i32
  llvm.return %bits : i32
}

// -----
// Nor does a conversion from a signed integer.
// NEEDS: 21 or later, for this constrained op
// RUN: mlir 'regraft-sink' $s | comes_after constrained llvm.call
llvm.func @fesetround(i32) -> i32
llvm.func @f(%x: i64, %c: i1, %p: !llvm.ptr) -> f32 attributes {passthrough = ["strictfp"]} {
  %up = llvm.mlir.constant(2048 : i32) : i32
  %v = llvm.intr.experimental.constrained.sitofp %x dynamic strict : i64 to f32
  %z = llvm.call @fesetround(%up) : (i32) -> i32
  llvm.cond_br %c, ^use, ^skip
^use:
  llvm.return %v : f32
^skip:
  llvm.unreachable
}

// -----
// Nor does one from an unsigned integer, in any order of the block.
// NEEDS: 21 or later, for this constrained op
// RUN: for seed in 1 2 3 4; do mlir "regraft-schedule{order=random seed=$seed}" $s | comes_after constrained llvm.call || exit; done
llvm.func @fesetround(i32) -> i32
llvm.func @f(%x: i64, %c: i1, %p: !llvm.ptr) -> f32 attributes {passthrough = ["strictfp"]} {
  %up = llvm.mlir.constant(2048 : i32) : i32
  %v = llvm.intr.experimental.constrained.uitofp %x dynamic strict : i64 to f32
  %z = llvm.call @fesetround(%up) : (i32) -> i32
  llvm.cond_br %c, ^use, ^skip
^use:
  llvm.return %v : f32
^skip:
  llvm.unreachable
}

// -----
// An unused one stays, for the exception that it may raise.
// NEEDS: 21 or later, for this constrained op
// RUN: mlir regraft-prune $s | grep constrained
llvm.func @f(%x: f32) attributes {passthrough = ["strictfp"]} {
  %v = llvm.intr.experimental.constrained.fpext %x strict : f32 to f64
  llvm.return
}

// -----
// Assembly that reads memory does not pass a store.
// RUN: mlir 'regraft-sink' $s | comes_after inline_asm llvm.store
llvm.func @fesetround(i32) -> i32
llvm.func @f(%x: i32, %c: i1, %p: !llvm.ptr) -> i32 attributes {passthrough = ["strictfp"]} {
  %up = llvm.mlir.constant(2048 : i32) : i32
  %v = llvm.inline_asm "movl ($1), $0", "=r,r,~{memory}" %p : (!llvm.ptr) -> i32
  llvm.store %up, %p : i32, !llvm.ptr
  llvm.cond_br %c, ^use, ^skip
^use:
  llvm.return %v : i32
^skip:
  llvm.unreachable
}

// -----
// A read of a clock does not pass a call.
// RUN: mlir 'regraft-sink' $s | comes_after clock llvm.call
llvm.func @fesetround(i32) -> i32
llvm.func @f(%x: i32, %c: i1, %p: !llvm.ptr) -> i32 attributes {passthrough = ["strictfp"]} {
  %up = llvm.mlir.constant(2048 : i32) : i32
  %v = nvvm.read.ptx.sreg.clock : i32
  %z = llvm.call @fesetround(%up) : (i32) -> i32
  llvm.cond_br %c, ^use, ^skip
^use:
  llvm.return %v : i32
^skip:
  llvm.unreachable
}

// -----
// An unused split of a communicator stays, since the other ranks wait for it.
// NEEDS: 21 or later, for `mpi.comm_split`
// RUN: mlir regraft-prune $s | grep comm_split
func.func @f(%all: !mpi.comm, %k: i32) {
  %half = mpi.comm_split(%all, %k, %k) : !mpi.comm
  return
}

// -----
// A load does not pass an atomic update of another cell.
// RUN: mlir regraft-sink $s | comes_after memref.load atomic_rmw
// RUN: reference regraft-sink $s | comes_after memref.load atomic_rmw
func.func private @start(memref<i32>, memref<i32>)
func.func @f(%go: i1, %k: i32) -> i32 {
  %payload = memref.alloc() : memref<i32>
  %turn = memref.alloc() : memref<i32>
  call @start(%payload, %turn) : (memref<i32>, memref<i32>) -> ()
  %seen = memref.load %payload[] : memref<i32>
  %old = memref.atomic_rmw assign %k, %turn[] : (i32, memref<i32>) -> i32
  %r = scf.if %go -> i32 {
    scf.yield %seen : i32
  } else {
    scf.yield %old : i32
  }
  return %r : i32
}

// -----
// Nothing moves in a function that may be entered again.
// RUN: mlir 'regraft-sink' $s | comes_after llvm.mul llvm.call
llvm.func @setjmp(!llvm.ptr) -> i32 attributes {passthrough = ["returns_twice"]}
llvm.func @f(%x: i32, %c: i1, %p: !llvm.ptr) -> i32 attributes {passthrough = ["strictfp"]} {
  %up = llvm.mlir.constant(2048 : i32) : i32
  %v = llvm.mul %x, %x : i32
  %z = llvm.call @setjmp(%p) : (!llvm.ptr) -> i32
  llvm.cond_br %c, ^use, ^skip
^use:
  llvm.return %v : i32
^skip:
  llvm.unreachable
}

// -----
// An access that leaves its function loses its alias scopes, whose declaration stays.
// RUN: mlir regraft-partition $s | none_matches 'alias_scopes'
#dom = #llvm.alias_scope_domain<id = distinct[0]<>>
#sc = #llvm.alias_scope<id = distinct[1]<>, domain = #dom>
llvm.func @__gxx_personality_v0(...) -> i32
llvm.func @work() -> i32
llvm.func @f(%p: !llvm.ptr, %q: !llvm.ptr, %c: i1, %x: i32) -> i32 attributes {personality = @__gxx_personality_v0} {
  %sq = llvm.mul %x, %x : i32
  %r = llvm.invoke @work() to ^loop unwind ^bad : () -> i32
^loop:
  %y = llvm.mul %r, %r : i32
  llvm.intr.experimental.noalias.scope.decl #sc
  %l = llvm.load %p {alias_scopes = [#sc]} : !llvm.ptr -> i32
  llvm.store %y, %q {noalias_scopes = [#sc]} : i32, !llvm.ptr
  llvm.cond_br %c, ^loop, ^done
^done:
  llvm.return %l : i32
^bad:
  %pad = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
  llvm.return %sq : i32
}

// -----
// An acquire of the ptr dialect is not outlined, so it still orders other loads.
// NEEDS: 22 or later, for `ptr.load`
// RUN: mlir 'regraft-partition{ops=ptr.load}' $s | to_llvm_ir | opt -passes='cgscc(function-attrs),require<globals-aa>,function(invalidate<aa>,gvn,instsimplify)' -S >out && grep -q 'define i32 @f' out && ! grep 'ret i32 0' out
llvm.mlir.global internal @data(1 : i32) : i32
llvm.func @f(%flag: !ptr.ptr<#llvm.address_space<0>>) -> i32 {
  %p = llvm.mlir.addressof @data : !llvm.ptr
  %a = llvm.load %p : !llvm.ptr -> i32
  %r = ptr.load %flag atomic acquire alignment = 4 : !ptr.ptr<#llvm.address_space<0>> -> i32
  %b = llvm.load %p : !llvm.ptr -> i32
  %d = llvm.sub %a, %b : i32
  llvm.return %d : i32
}

// -----
// Nor is an atomic update of a memref.
// RUN: both regraft-partition comes_after atomic_rmw return
func.func @f(%turn: memref<i32>, %k: i32) -> i32 {
  %old = memref.atomic_rmw assign %k, %turn[] : (i32, memref<i32>) -> i32
  return %old : i32
}
