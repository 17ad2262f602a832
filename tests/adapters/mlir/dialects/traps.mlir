// MLIR calls these ops speculatable, yet they fault once lowered. They leave a guard only when they cannot.
// EVERY-PASS: yes
// PIPELINE: regraft-hoist
// RETURNS: main 3

// CHECK-LABEL: func.func @guarded
// CHECK:         arith.remsi %arg0, %c4
// CHECK:         tensor.extract %arg3[%c1]
// CHECK:         scf.for
// CHECK-NEXT:      scf.if
// CHECK-NEXT:        arith.remsi %arg0, %arg1
// CHECK-NEXT:        arith.floordivsi
// CHECK-NEXT:        tensor.extract %arg3[%arg4]
func.func @guarded(%a: i32, %b: i32, %go: i1, %t: tensor<2xi32>, %at: index) -> i32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %four = arith.constant 4 : i32
  %r = scf.for %i = %zero to %at step %at iter_args(%sum = %a) -> i32 {
    %next = scf.if %go -> i32 {
      %safe = arith.remsi %a, %four : i32
      %near = tensor.extract %t[%one] : tensor<2xi32>
      %rest = arith.remsi %a, %b : i32
      %floor = arith.floordivsi %a, %b : i32
      %far = tensor.extract %t[%at] : tensor<2xi32>
      %x = arith.addi %rest, %floor : i32
      %y = arith.addi %x, %far : i32
      %z = arith.addi %y, %safe : i32
      %w = arith.addi %z, %near : i32
      scf.yield %w : i32
    } else {
      scf.yield %sum : i32
    }
    scf.yield %next : i32
  }
  return %r : i32
}

func.func @main() -> i32 {
  %three = arith.constant 3 : i32
  %zero = arith.constant 0 : i32
  %no = arith.constant false
  %t = arith.constant dense<1> : tensor<2xi32>
  %far = arith.constant 1000000000000 : index
  %r = call @guarded(%three, %zero, %no, %t, %far) : (i32, i32, i1, tensor<2xi32>, index) -> i32
  return %r : i32
}
