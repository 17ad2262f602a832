// TOSA's specification wants a loop's regions isolated.
// RUN: mlir regraft-hoist $s | mlir-opt '--tosa-attach-target=profiles=pro_int,pro_fp extensions=controlflow' --tosa-validate=strict-op-spec-alignment
func.func @f(%x: tensor<i32>) -> tensor<i32> {
  %r = tosa.while_loop (%a = %x) : (tensor<i32>) -> tensor<i32> {
    %limit = "tosa.const"() <{values = dense<10> : tensor<i32>}> : () -> tensor<i32>
    %go = tosa.greater %limit, %a : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %go : tensor<i1>
  } do {
  ^bb0(%b: tensor<i32>):
    %one = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
    %next = tosa.add %b, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
    tosa.yield %next : tensor<i32>
  }
  return %r : tensor<i32>
}

// -----
// Nothing leaves an arm of a conditional inside a loop.
// RUN: mlir 'regraft-hoist' $s | mlir-opt '--tosa-attach-target=profiles=pro_int,pro_fp extensions=controlflow' --tosa-validate=strict-op-spec-alignment
func.func @f(%x: tensor<i32>, %p: tensor<i1>) -> tensor<i32> {
  %r = tosa.while_loop (%b = %x) : (tensor<i32>) -> tensor<i32> {
    %go = tosa.greater %b, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %go : tensor<i1>
  } do {
  ^bb0(%b: tensor<i32>):
    %q = tosa.greater %b, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %c = tosa.cond_if %q (%a = %b) : tensor<i1> (tensor<i32>) -> tensor<i32> {
    ^bb0(%a: tensor<i32>):
      %one = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
      %next = tosa.add %a, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
      tosa.yield %next : tensor<i32>
    } else {
    ^bb0(%a: tensor<i32>):
      tosa.yield %a : tensor<i32>
    }
    tosa.yield %c : tensor<i32>
  }
  return %r : tensor<i32>
}

// -----
// Nor an inner loop.
// RUN: mlir 'regraft-hoist' $s | mlir-opt '--tosa-attach-target=profiles=pro_int,pro_fp extensions=controlflow' --tosa-validate=strict-op-spec-alignment
func.func @f(%x: tensor<i32>, %p: tensor<i1>) -> tensor<i32> {
  %r = tosa.while_loop (%b = %x) : (tensor<i32>) -> tensor<i32> {
    %go = tosa.greater %b, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %go : tensor<i1>
  } do {
  ^bb0(%b: tensor<i32>):
    %c = tosa.while_loop (%d = %b) : (tensor<i32>) -> tensor<i32> {
      %go = tosa.greater %d, %d : (tensor<i32>, tensor<i32>) -> tensor<i1>
      tosa.yield %go : tensor<i1>
    } do {
    ^bb0(%d: tensor<i32>):
      %one = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
      %next = tosa.add %d, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
      tosa.yield %next : tensor<i32>
    }
    tosa.yield %c : tensor<i32>
  }
  return %r : tensor<i32>
}

// -----
// Nor a conditional inside another kind of loop.
// RUN: mlir 'regraft-hoist' $s | mlir-opt '--tosa-attach-target=profiles=pro_int,pro_fp extensions=controlflow' --tosa-validate=strict-op-spec-alignment
func.func @f(%x: tensor<i32>, %p: tensor<i1>, %n: index) -> tensor<i32> {
  %r = scf.for %i = %n to %n step %n iter_args(%s = %x) -> tensor<i32> {
    %c = tosa.cond_if %p (%a = %s) : tensor<i1> (tensor<i32>) -> tensor<i32> {
    ^bb0(%a: tensor<i32>):
      %one = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
      %next = tosa.add %a, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
      tosa.yield %next : tensor<i32>
    } else {
    ^bb0(%a: tensor<i32>):
      tosa.yield %a : tensor<i32>
    }
    scf.yield %c : tensor<i32>
  }
  return %r : tensor<i32>
}

// -----
// An op on constants stays with them.
// RUN: mlir 'regraft-hoist' $s | mlir-opt '--tosa-attach-target=profiles=pro_int,pro_fp extensions=controlflow' --tosa-validate=strict-op-spec-alignment
func.func @f(%x: tensor<i32>, %p: tensor<i1>) -> tensor<i32> {
  %r = tosa.while_loop (%b = %x) : (tensor<i32>) -> tensor<i32> {
    %go = tosa.greater %b, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %go : tensor<i1>
  } do {
  ^bb0(%b: tensor<i32>):
    %one = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
    %two = tosa.add %one, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
    %next = tosa.add %b, %two : (tensor<i32>, tensor<i32>) -> tensor<i32>
    tosa.yield %next : tensor<i32>
  }
  return %r : tensor<i32>
}

// -----
// The other passes add no capture either.
// RUN: mlir 'regraft-sink{clone},regraft-schedule{order=random},regraft-hoist,regraft-prune,regraft-sink-constants' $s | mlir-opt '--tosa-attach-target=profiles=pro_int,pro_fp extensions=controlflow' --tosa-validate=strict-op-spec-alignment
func.func @f(%x: tensor<i32>, %p: tensor<i1>) -> tensor<i32> {
  %r = tosa.while_loop (%b = %x) : (tensor<i32>) -> tensor<i32> {
    %go = tosa.greater %b, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %go : tensor<i1>
  } do {
  ^bb0(%b: tensor<i32>):
    %one = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
    %next = tosa.add %b, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
    tosa.yield %next : tensor<i32>
  }
  return %r : tensor<i32>
}

// -----
// An op leaves a loop that is inside the region.
// RUN: mlir regraft-hoist $s | check
// RUN: mlir 'regraft-hoist' $s | mlir-opt '--tosa-attach-target=profiles=pro_int,pro_fp extensions=controlflow' --tosa-validate=strict-op-spec-alignment
// CHECK: tosa.cond_if
// CHECK: tosa.add
// CHECK: scf.for
func.func @f(%x: tensor<i32>, %p: tensor<i1>) -> tensor<i32> {
  %r = tosa.cond_if %p (%a = %x) : tensor<i1> (tensor<i32>) -> tensor<i32> {
  ^bb0(%a: tensor<i32>):
    %n = arith.constant 1 : index
    %c = scf.for %i = %n to %n step %n iter_args(%s = %a) -> tensor<i32> {
      %next = tosa.add %a, %a : (tensor<i32>, tensor<i32>) -> tensor<i32>
      scf.yield %next : tensor<i32>
    }
    tosa.yield %c : tensor<i32>
  } else {
  ^bb0(%a: tensor<i32>):
    tosa.yield %a : tensor<i32>
  }
  return %r : tensor<i32>
}
