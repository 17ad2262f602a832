// How values pass through the regions of StableHLO's ops, and what may stand in them.

// -----
// A loop loses an unused value from all five of its lists, and captures one that it only passes on.
// RUN: within stablehlo && alike regraft-prune | check
// CHECK: "stablehlo.while"(%arg4, %arg0) ({
// CHECK-NEXT: ^bb0(%{{[a-z0-9]+}}: tensor<i1>, %{{[a-z0-9]+}}: tensor<4xf32>):
// CHECK: ^bb0(%{{[a-z0-9]+}}: tensor<i1>, %[[A:[a-z0-9]+]]: tensor<4xf32>):
// CHECK-NEXT: stablehlo.not
// CHECK-NEXT: "stablehlo.add"(%[[A]], %arg1)
// CHECK-NEXT: "stablehlo.return"({{.*}}) : (tensor<i1>, tensor<4xf32>) -> ()
// CHECK-NEXT: }) : (tensor<i1>, tensor<4xf32>) -> (tensor<i1>, tensor<4xf32>)
%stop, %r, %u, %v = "stablehlo.while"(%p, %x, %y, %s) ({
^bb0(%go: !p, %a: !t, %same: !t, %unused: !s):
  "stablehlo.return"(%go) : (!p) -> ()
}, {
^bb0(%go: !p, %a: !t, %same: !t, %unused: !s):
  %next = "stablehlo.not"(%go) : (!p) -> !p
  %b = "stablehlo.add"(%a, %same) : (!t, !t) -> !t
  %c = "stablehlo.sine"(%unused) : (!s) -> !s
  "stablehlo.return"(%next, %b, %same, %c) : (!p, !t, !t, !s) -> ()
}) : (!p, !t, !t, !s) -> (!p, !t, !t, !s)

// -----
// A sharding has an entry for each result, so those stay. So do those whose shape changes on the way.
// RUN: within stablehlo && alike regraft-prune | check
// CHECK: :2 = "stablehlo.if"
// CHECK: :2 = "stablehlo.case"
%a:2 = "stablehlo.if"(%p) ({
  "stablehlo.return"(%x, %y) : (!t, !t) -> ()
}, {
  "stablehlo.return"(%y, %x) : (!t, !t) -> ()
}) {mhlo.sharding = "{{replicated}, {replicated}}"} : (!p) -> (!t, !t)
%r, %b = "stablehlo.case"(%n) ({
  "stablehlo.return"(%a#0, %y) : (!t, !t) -> ()
}, {
  "stablehlo.return"(%y, %x) : (!t, !t) -> ()
}) : (!i) -> (!t, tensor<?xf32>)

// -----
// A conditional loses an unused result, takes in what only one arm uses, and gets no further operands.
// RUN: within stablehlo && alike 'regraft-prune,regraft-sink,regraft-isolate{ops=stablehlo.case}' | check
// CHECK: func.func @f
// CHECK-NEXT: "stablehlo.case"(%arg3) ({
// CHECK-NEXT: stablehlo.exponential
// CHECK-NOT: stablehlo.sine
// CHECK: }) : (tensor<i32>) -> tensor<4xf32>
%a = "stablehlo.exponential"(%x) : (!t) -> !t
%r, %b = "stablehlo.case"(%n) ({
  "stablehlo.return"(%a, %y) : (!t, !t) -> ()
}, {
  %c = "stablehlo.sine"(%x) : (!t) -> !t
  "stablehlo.return"(%y, %c) : (!t, !t) -> ()
}) : (!i) -> (!t, !t)

// -----
// Only what cannot trap leaves the body of a loop that may not run. Its condition does run.
// RUN: alike regraft-hoist | check
// CHECK: stablehlo.remainder
// CHECK-NEXT: "stablehlo.divide"(%arg0, %arg0)
// CHECK-NEXT: "stablehlo.gather"(%arg0, %arg1) :
// CHECK-NEXT: stablehlo.while
// CHECK: "stablehlo.divide"(%arg1, %arg1)
// CHECK-NEXT: indices_are_sorted
// CHECK-NEXT: stablehlo.add
// CHECK-NEXT: stablehlo.optimization_barrier
!t = tensor<4xf32>
!i = tensor<4xi32>
!p = tensor<i1>
func.func @f(%x: !t, %n: !i, %any: tensor<?xf32>, %p: !p) {
  %r = "stablehlo.while"(%p) ({
  ^bb0(%go: !p):
    %0 = "stablehlo.remainder"(%n, %n) : (!i, !i) -> !i
    "stablehlo.return"(%go) : (!p) -> ()
  }, {
  ^bb0(%go: !p):
    %1 = "stablehlo.divide"(%x, %x) : (!t, !t) -> !t
    %2 = "stablehlo.divide"(%n, %n) : (!i, !i) -> !i
    %3 = "stablehlo.gather"(%x, %n) : (!t, !i) -> !t
    %4 = "stablehlo.gather"(%x, %n) <{indices_are_sorted = true}> : (!t, !i) -> !t
    %5 = "stablehlo.add"(%any, %x) : (tensor<?xf32>, !t) -> !t
    %6 = "stablehlo.optimization_barrier"(%x) : (!t) -> !t
    "stablehlo.return"(%go) : (!p) -> ()
  }) : (!p) -> !p
  return
}

// -----
// Nothing enters or leaves the body of a reduction, a sort or a map, and no call is made there.
// RUN: unchanged 'regraft-cse,regraft-hoist,regraft-sink{clone},regraft-sink-constants'
// RUN: unchanged 'regraft-partition{ops=stablehlo.multiply,stablehlo.compare},regraft-outline{ops=stablehlo.multiply}'
// RUN: unchanged 'regraft-partition{ops=stablehlo.multiply wrap-in=scf.execute_region}'
// RUN: unchanged 'regraft-outline{regions-of=stablehlo.* keep-op},regraft-outline{regions-of=stablehlo.*},regraft-isolate{ops=stablehlo.*}'
!t = tensor<4xf32>
!s = tensor<f32>
!p = tensor<i1>
func.func @f(%x: !t) -> !t {
  %two = "stablehlo.constant"() <{value = dense<2.0> : !s}> : () -> !s
  %a = "stablehlo.map"(%x) <{dimensions = array<i64: 0>}> ({
  ^bb0(%u: !s):
    %own = "stablehlo.constant"() <{value = dense<2.0> : !s}> : () -> !s
    %four = "stablehlo.multiply"(%own, %own) : (!s, !s) -> !s
    %v = "stablehlo.multiply"(%u, %four) : (!s, !s) -> !s
    "stablehlo.return"(%v) : (!s) -> ()
  }) : (!t) -> !t
  %b = "stablehlo.reduce_window"(%a, %two) <{window_dimensions = array<i64: 1>}> ({
  ^bb0(%u: !s, %v: !s):
    %w = "stablehlo.multiply"(%u, %v) : (!s, !s) -> !s
    "stablehlo.return"(%w) : (!s) -> ()
  }) : (!t, !s) -> !t
  %r = "stablehlo.sort"(%b) ({
  ^bb0(%u: !s, %v: !s):
    %less = "stablehlo.compare"(%u, %v) : (!s, !s) -> !p
    "stablehlo.return"(%less) : (!p) -> ()
  }) : (!t) -> !t
  return %r : !t
}

// -----
// A constant that such a body captures is copied along, and does not become a parameter.
// RUN: within stablehlo && alike 'regraft-outline{ops=stablehlo.map}' | check
// RUN: within stablehlo && alike 'regraft-partition{ops=stablehlo.map}' | check
// CHECK: func.func private @outlined(%arg0: tensor<4xf32>) ->
// CHECK-NEXT: stablehlo.constant
%two = "stablehlo.constant"() <{value = dense<2.0> : !s}> : () -> !s
%r = "stablehlo.map"(%x) <{dimensions = array<i64: 0>}> ({
^bb0(%u: !s):
  %v = "stablehlo.multiply"(%u, %two) : (!s, !s) -> !s
  "stablehlo.return"(%v) : (!s) -> ()
}) : (!t) -> !t

// -----
// A loop's body is partitioned. MLIR would not find a callee from a conditional with one arm.
// RUN: within stablehlo && alike 'regraft-partition{ops=stablehlo.sine,stablehlo.not}' | check
// CHECK: stablehlo.while
// CHECK: call @outlined
// CHECK: stablehlo.case
// CHECK-NEXT: stablehlo.sine
%stop = "stablehlo.while"(%p) ({
^bb0(%go: !p):
  "stablehlo.return"(%go) : (!p) -> ()
}, {
^bb0(%go: !p):
  %next = "stablehlo.not"(%go) : (!p) -> !p
  "stablehlo.return"(%next) : (!p) -> ()
}) : (!p) -> !p
%r = "stablehlo.case"(%n) ({
  %a = "stablehlo.sine"(%x) : (!t) -> !t
  "stablehlo.return"(%a) : (!t) -> ()
}) : (!i) -> !t

// -----
// Nor does a call sink into one.
// RUN: within stablehlo && alike 'regraft-sink{pure=func.call}' | comes_after 'call @square' stablehlo.case
%a = func.call @square(%x, %y) : (!t, !t) -> !t
%r = "stablehlo.case"(%n) ({
  "stablehlo.return"(%a) : (!t) -> ()
}) : (!i) -> !t
