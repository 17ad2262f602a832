// What StableHLO's ops may do. Stock MLIR has them unregistered, and both routes must agree.

// -----
// Unused ops go: a chain, a reduction, a loop, and a generator whose state is an operand.
// RUN: within stablehlo && alike regraft-prune | none_matches 'chlo|tanh|reduce|while|rng|barrier'
%a = "chlo.erf"(%x) : (!t) -> !t
%b = "stablehlo.tanh"(%a) : (!t) -> !t
%c = "stablehlo.reduce"(%b, %s) <{dimensions = array<i64: 0>}> ({
^bb0(%u: !s, %v: !s):
  %w = "stablehlo.add"(%u, %v) : (!s, !s) -> !s
  "stablehlo.return"(%w) : (!s) -> ()
}) : (!t, !s) -> !s
%d = "stablehlo.while"(%p) ({
^bb0(%go: !p):
  "stablehlo.return"(%go) : (!p) -> ()
}, {
^bb0(%go: !p):
  %stop = "stablehlo.not"(%go) : (!p) -> !p
  "stablehlo.return"(%stop) : (!p) -> ()
}) : (!p) -> !p
%state = "stablehlo.constant"() <{value = dense<1> : tensor<2xui64>}> : () -> tensor<2xui64>
%e:2 = "stablehlo.rng_bit_generator"(%state) <{rng_algorithm = #stablehlo<rng_algorithm DEFAULT>}>
  : (tensor<2xui64>) -> (tensor<2xui64>, tensor<4xui32>)
%f = "stablehlo.optimization_barrier"(%x) : (!t) -> !t
%r = "stablehlo.negate"(%x) : (!t) -> !t

// -----
// Equal ops merge, in either order of a sum's operands, and not in that of a difference's.
// RUN: within stablehlo && alike regraft-cse | check
// CHECK: %[[A:.*]] = "stablehlo.add"
// CHECK-NEXT: %[[I:.*]] = "stablehlo.iota"
// CHECK-NEXT: "stablehlo.subtract"(%[[A]], %[[I]])
// CHECK-NEXT: "stablehlo.subtract"(%[[I]], %[[A]])
%a = "stablehlo.add"(%x, %y) : (!t, !t) -> !t
%b = "stablehlo.add"(%y, %x) : (!t, !t) -> !t
%i = "stablehlo.iota"() <{iota_dimension = 0 : i64}> : () -> !t
%j = "stablehlo.iota"() <{iota_dimension = 0 : i64}> : () -> !t
%c = "stablehlo.subtract"(%a, %i) : (!t, !t) -> !t
%d = "stablehlo.subtract"(%j, %b) : (!t, !t) -> !t
%r = "stablehlo.multiply"(%c, %d) : (!t, !t) -> !t

// -----
// Ops with effects stay though they are equal and unused, and keep their order. No pattern frees them.
// RUN: within stablehlo && for pure in '' '{pure=stablehlo.*}'; do alike "regraft-cse$pure,regraft-prune$pure" | check || exit; done
// RUN: within stablehlo && for seed in 1 2 3; do alike "regraft-schedule{order=random seed=$seed}" | check || exit; done
// CHECK-COUNT-2: "stablehlo.rng"
// CHECK-COUNT-2: "stablehlo.outfeed"
// CHECK: "stablehlo.infeed"
// CHECK: "stablehlo.send"
// CHECK: "stablehlo.recv"
// CHECK: "stablehlo.all_gather"
// CHECK: "stablehlo.collective_permute"
// CHECK: "stablehlo.all_reduce"
// CHECK: "effect"
// CHECK: "alias"
// CHECK: "computation"
// CHECK: "token"
// CHECK: "check"
// CHECK: "my.noisy"
%shape = "stablehlo.constant"() <{value = dense<4> : tensor<1xi64>}> : () -> tensor<1xi64>
%r = "stablehlo.rng"(%s, %s, %shape) : (!s, !s, tensor<1xi64>) -> !t
%0 = "stablehlo.rng"(%s, %s, %shape) : (!s, !s, tensor<1xi64>) -> !t
%1 = "stablehlo.outfeed"(%x, %k) : (!t, !k) -> !k
%2 = "stablehlo.outfeed"(%x, %k) : (!t, !k) -> !k
%3:2 = "stablehlo.infeed"(%k) : (!k) -> (!t, !k)
%4 = "stablehlo.send"(%x, %k) : (!t, !k) -> !k
%5:2 = "stablehlo.recv"(%k) : (!k) -> (!t, !k)
%6 = "stablehlo.all_gather"(%x) : (!t) -> !t
%7 = "stablehlo.collective_permute"(%x) : (!t) -> !t
%8 = "stablehlo.all_reduce"(%x) ({
^bb0(%u: !s, %v: !s):
  "stablehlo.return"(%u) : (!s) -> ()
}) : (!t) -> !t
%9 = "stablehlo.custom_call"(%x) <{call_target_name = "effect", has_side_effect = true}> : (!t) -> !t
%10 = "stablehlo.custom_call"(%x) <{call_target_name = "alias", has_side_effect = false,
  output_operand_aliases = [#stablehlo.output_operand_alias<operand_index = 0>]}> : (!t) -> !t
%11 = "stablehlo.custom_call"(%x) {call_target_name = "computation", called_computations = [@log]} : (!t) -> !t
%12 = "stablehlo.custom_call"(%k) <{call_target_name = "token"}> : (!k) -> !k
"stablehlo.custom_call"(%x) <{call_target_name = "check"}> : (!t) -> ()
%13 = "stablehlo.composite"(%x) <{name = "my.noisy", decomposition = @noisy}> : (!t) -> !t

// -----
// A custom call and a composite that only compute are merged and pruned.
// RUN: within stablehlo && alike regraft-cse,regraft-prune | check
// CHECK: func.func @f
// CHECK-NEXT: "kernel"
// CHECK-NEXT: "my.square"
// CHECK-NEXT: stablehlo.add
%a = "stablehlo.custom_call"(%x) <{call_target_name = "kernel", called_computations = [], has_side_effect = false}> : (!t) -> !t
%b = "stablehlo.custom_call"(%x) <{call_target_name = "kernel", called_computations = [], has_side_effect = false}> : (!t) -> !t
%c = "stablehlo.custom_call"(%y) <{call_target_name = "unused"}> : (!t) -> !t
%d = "stablehlo.composite"(%a, %y) <{name = "my.square", decomposition = @square}> : (!t, !t) -> !t
%e = "stablehlo.composite"(%b, %y) <{name = "my.square", decomposition = @square}> : (!t, !t) -> !t
%r = "stablehlo.add"(%d, %e) : (!t, !t) -> !t

// -----
// A function that an attribute names stays, with its unused parameter.
// RUN: within stablehlo && alike 'regraft-prune{functions}' | check
// CHECK: func.func private @square(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>)
// CHECK-NOT: @noisy
// CHECK: func.func private @log(%arg0: tensor<4xf32>) -> tensor<4xf32>
%a = "stablehlo.custom_call"(%x) <{call_target_name = "run", called_computations = [@log]}> : (!t) -> !t
%r = "stablehlo.composite"(%x, %y) <{name = "my.square", decomposition = @square}> : (!t, !t) -> !t

// -----
// A decomposition that runs itself is not taken for pure.
// RUN: unchanged regraft-prune
func.func @f(%x: tensor<f32>) {
  "stablehlo.composite"(%x) <{name = "my.f", decomposition = @f}> : (tensor<f32>) -> ()
  return
}

// -----
// A barrier keeps all its operands, stays out of a branch, and keeps equal work apart.
// RUN: within stablehlo && alike regraft-cse,regraft-prune,regraft-sink | check
// CHECK: stablehlo.cosine
// CHECK-COUNT-2: "stablehlo.optimization_barrier"(%arg0, %0)
// CHECK: stablehlo.if
// CHECK-COUNT-2: stablehlo.sine
%wait = "stablehlo.cosine"(%y) : (!t) -> !t
%a:2 = "stablehlo.optimization_barrier"(%x, %wait) : (!t, !t) -> (!t, !t)
%b:2 = "stablehlo.optimization_barrier"(%x, %wait) : (!t, !t) -> (!t, !t)
%c = "stablehlo.sine"(%a#0) : (!t) -> !t
%d = "stablehlo.sine"(%b#0) : (!t) -> !t
%r = "stablehlo.if"(%p) ({
  %e = "stablehlo.add"(%c, %d) : (!t, !t) -> !t
  "stablehlo.return"(%e) : (!t) -> ()
}, {
  "stablehlo.return"(%y) : (!t) -> ()
}) : (!p) -> !t

// -----
// An op that the specification does not have is unknown.
// RUN: within stablehlo && alike regraft-prune | grep stablehlo.future_op
%a = "stablehlo.future_op"(%x) : (!t) -> !t
%r = "stablehlo.negate"(%x) : (!t) -> !t

// -----
// A token crosses a call, a shape stays a constant, and a future stays with its op.
// RUN: within stablehlo && alike 'regraft-partition{ops=stablehlo.outfeed,stablehlo.dynamic_iota,stablehlo.async_done}' | check
// CHECK: call @outlined({{.*}}) : (tensor<4xf32>, !stablehlo.token) -> ()
// CHECK: call @outlined_0() : () -> tensor<4xf32>
// CHECK: stablehlo.async_done
// CHECK: return
%a = "stablehlo.outfeed"(%x, %k) : (!t, !k) -> !k
%shape = "stablehlo.constant"() <{value = dense<4> : tensor<1xi64>}> : () -> tensor<1xi64>
%b = "stablehlo.dynamic_iota"(%shape) <{iota_dimension = 0 : i64}> : (tensor<1xi64>) -> !t
%c = "stablehlo.async_start"(%b) ({
^bb0(%u: !t):
  %v = "stablehlo.all_gather"(%u) : (!t) -> !t
  "stablehlo.return"(%v) : (!t) -> ()
}) : (!t) -> !stablehlo.future<tensor<4xf32>>
%r = "stablehlo.async_done"(%c) : (!stablehlo.future<tensor<4xf32>>) -> !t
