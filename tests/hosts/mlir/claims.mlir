// Ops that `pure` names are pruned, merged, moved and grouped as known ones are, for that pass alone.
// RUN: alike 'regraft-cse{pure=npu.*}' | grep -c npu.scale | grep -x 1
// RUN: alike 'regraft-prune{pure=npu.*}' | none_matches npu.unused
// RUN: alike 'regraft-hoist{pure=npu.*}' | comes_after npu.invariant scf.for
// RUN: unchanged 'regraft-schedule{pure=npu.*},regraft-cse,regraft-prune,regraft-hoist'
// RUN: alike 'regraft-partition{ops=npu.scale unrelated}' | grep -c 'call @' | grep -x 2
// RUN: alike 'regraft-partition{ops=npu.scale unrelated pure=npu.*}' | grep -c 'call @' | grep -x 1
// RUN: alike 'regraft-partition{ops=npu.scale unrelated pure=npu.* call-op=my.launch}' | grep -c my.launch | grep -x 1
!t = tensor<4xf32>
func.func @f(%x: !t, %n: index) -> !t {
  %a = "npu.scale"(%x) : (!t) -> !t
  %u = "npu.unused"(%x) : (!t) -> !t
  %b = "npu.scale"(%x) : (!t) -> !t
  %c = "npu.add"(%a, %b) : (!t, !t) -> !t
  %r = scf.for %i = %n to %n step %n iter_args(%sum = %c) -> !t {
    %d = "npu.invariant"(%x) : (!t) -> !t
    %e = "npu.add"(%sum, %d) : (!t, !t) -> !t
    scf.yield %e : !t
  }
  return %r : !t
}

// -----
// A pattern frees nothing that is known to have effects. An exact name does.
// RUN: unchanged 'regraft-prune{pure=*}'
// RUN: alike 'regraft-prune{pure=func.call}' | none_matches call
func.func private @g() -> f32
func.func @f(%m: memref<f32>, %x: f32) {
  %old = memref.atomic_rmw addf %x, %m[] : (f32, memref<f32>) -> f32
  %unused = call @g() : () -> f32
  return
}

// -----
// Nor a stock op that writes or traps, though the reference IR has no row for it.
// RUN: unchanged 'regraft-prune{pure=*}'
// RUN: alike 'regraft-hoist{pure=*}' | comes_after scf.for affine.apply
func.func @f(%m: memref<f32>, %x: f32, %n: index) -> index {
  %old = memref.generic_atomic_rmw %m[] : memref<f32> {
  ^bb0(%now: f32):
    memref.atomic_yield %x : f32
  }
  %r = scf.for %i = %n to %n step %n iter_args(%sum = %n) -> index {
    %q = affine.apply affine_map<()[n] -> (8 floordiv n)>()[%n]
    %s = arith.addi %sum, %q : index
    scf.yield %s : index
  }
  return %r : index
}
