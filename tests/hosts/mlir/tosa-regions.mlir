// TOSA's specification wants a loop's regions isolated.
// RUN: both regraft-hoist valid_tosa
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
// RUN: generically && both regraft-hoist valid_tosa
func.func @f(%x: tensor<i32>, %p: tensor<i1>) -> tensor<i32> {
  %r = tosa.while_loop (%b = %x) : (tensor<i32>) -> tensor<i32> {
    %go = tosa.greater %b, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>
    tosa.yield %go : tensor<i1>
  } do {
  ^bb0(%b: tensor<i32>):
    %q = tosa.greater %b, %b : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %c = "tosa.cond_if"(%q, %b) ({
    ^bb0(%a: tensor<i32>):
      %one = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
      %next = tosa.add %a, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
      tosa.yield %next : tensor<i32>
    }, {
    ^bb0(%a: tensor<i32>):
      tosa.yield %a : tensor<i32>
    }) : (tensor<i1>, tensor<i32>) -> tensor<i32>
    tosa.yield %c : tensor<i32>
  }
  return %r : tensor<i32>
}

// -----
// Nor an inner loop.
// RUN: both regraft-hoist valid_tosa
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
// RUN: generically && both regraft-hoist valid_tosa
func.func @f(%x: tensor<i32>, %p: tensor<i1>, %n: index) -> tensor<i32> {
  %r = scf.for %i = %n to %n step %n iter_args(%s = %x) -> tensor<i32> {
    %c = "tosa.cond_if"(%p, %s) ({
    ^bb0(%a: tensor<i32>):
      %one = "tosa.const"() <{values = dense<1> : tensor<i32>}> : () -> tensor<i32>
      %next = tosa.add %a, %one : (tensor<i32>, tensor<i32>) -> tensor<i32>
      tosa.yield %next : tensor<i32>
    }, {
    ^bb0(%a: tensor<i32>):
      tosa.yield %a : tensor<i32>
    }) : (tensor<i1>, tensor<i32>) -> tensor<i32>
    scf.yield %c : tensor<i32>
  }
  return %r : tensor<i32>
}

// -----
// An op on constants stays with them.
// RUN: both regraft-hoist valid_tosa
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
// RUN: both 'regraft-sink{clone},regraft-schedule{order=random},regraft-hoist,regraft-prune,regraft-sink-constants' valid_tosa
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
// RUN: generically && alike regraft-hoist | check
// RUN: generically && both regraft-hoist valid_tosa
// CHECK: tosa.cond_if
// CHECK: tosa.add
// CHECK: scf.for
func.func @f(%x: tensor<i32>, %p: tensor<i1>) -> tensor<i32> {
  %r = "tosa.cond_if"(%p, %x) ({
  ^bb0(%a: tensor<i32>):
    %n = arith.constant 1 : index
    %c = scf.for %i = %n to %n step %n iter_args(%s = %a) -> tensor<i32> {
      %next = tosa.add %a, %a : (tensor<i32>, tensor<i32>) -> tensor<i32>
      scf.yield %next : tensor<i32>
    }
    tosa.yield %c : tensor<i32>
  }, {
  ^bb0(%a: tensor<i32>):
    tosa.yield %a : tensor<i32>
  }) : (tensor<i1>, tensor<i32>) -> tensor<i32>
  return %r : tensor<i32>
}

// -----
// An unused value leaves a loop. One that is only passed on stays, since the body may not capture it.
// RUN: alike regraft-prune | check && both regraft-prune valid_tosa
// RUN: both regraft-prune eval 'mlir-opt --tosa-to-scf | gives 12'
// CHECK: tosa.while_loop (%{{[a-z0-9]+}} = %{{[a-z0-9]+}}, %{{[a-z0-9]+}} = %{{[a-z0-9]+}}) :
// CHECK-NOT: tosa.sub
!i = tensor<i32>
func.func @f(%x: !i) -> !i {
  %r:3 = tosa.while_loop (%a = %x, %step = %x, %unused = %x) : (!i, !i, !i) -> (!i, !i, !i) {
    %limit = "tosa.const"() <{values = dense<10> : !i}> : () -> !i
    %go = tosa.greater %limit, %a : (!i, !i) -> tensor<i1>
    tosa.yield %go : tensor<i1>
  } do {
  ^bb0(%a: !i, %step: !i, %unused: !i):
    %next = tosa.add %a, %step : (!i, !i) -> !i
    %other = tosa.sub %unused, %a : (!i, !i) -> !i
    tosa.yield %next, %step, %other : !i, !i, !i
  }
  return %r#0 : !i
}
func.func @main() -> i32 {
  %x = "tosa.const"() <{values = dense<3> : !i}> : () -> !i
  %r = call @f(%x) : (!i) -> !i
  %v = tensor.extract %r[] : !i
  return %v : i32
}

// -----
// A conditional loses an unused result, and the input that only fed it.
// RUN: generically && alike regraft-prune | check && both regraft-prune valid_tosa
// CHECK: "tosa.cond_if"(%arg2, %arg0)
// CHECK-NOT: tosa.sub
// CHECK: }) : (tensor<i1>, tensor<i32>) -> tensor<i32>
// CHECK-NOT: tosa.sub
!i = tensor<i32>
func.func @f(%x: !i, %y: !i, %p: tensor<i1>) -> !i {
  %r:2 = "tosa.cond_if"(%p, %x, %y) ({
  ^bb0(%a: !i, %b: !i):
    %sum = tosa.add %a, %a : (!i, !i) -> !i
    %other = tosa.sub %b, %a : (!i, !i) -> !i
    tosa.yield %sum, %other : !i, !i
  }, {
  ^bb0(%a: !i, %b: !i):
    tosa.yield %a, %b : !i, !i
  }) : (tensor<i1>, !i, !i) -> (!i, !i)
  return %r#0 : !i
}

// -----
// An equal constant outside does not serve a region, and the body of a loop is partitioned.
// RUN: unchanged regraft-cse
// RUN: alike 'regraft-partition{ops=tosa.add}' | comes_after tosa.while_loop 'call @outlined'
!i = tensor<i32>
func.func @f() -> !i {
  %start = "tosa.const"() <{values = dense<1> : !i}> : () -> !i
  %r = tosa.while_loop (%a = %start) : (!i) -> !i {
    %go = tosa.greater %a, %a : (!i, !i) -> tensor<i1>
    tosa.yield %go : tensor<i1>
  } do {
  ^bb0(%a: !i):
    %one = "tosa.const"() <{values = dense<1> : !i}> : () -> !i
    %next = tosa.add %a, %one : (!i, !i) -> !i
    tosa.yield %next : !i
  }
  return %r : !i
}
