// C source has rules for every op, so those ops only go when unused.
// NEEDS: 22 or later, in which `emitc.expression` takes operands
// EVERY-PASS: yes
// PIPELINE: regraft-prune,regraft-partition,regraft-schedule{order=random seed=3}

// CHECK-LABEL: func.func @c_source
// CHECK:         emitc.variable
// CHECK:         emitc.expression
func.func @c_source(%a: i32, %go: i1, %n: index) -> i32 {
  %one = arith.constant 1 : i32
  %cell = "emitc.variable"() {value = 0 : i32} : () -> !emitc.lvalue<i32>
  %e = emitc.expression %a, %one : (i32, i32) -> i32 {
    %sum = emitc.add %a, %one : (i32, i32) -> i32
    emitc.yield %sum : i32
  }
  emitc.if %go {
    emitc.assign %e : i32 to %cell : !emitc.lvalue<i32>
  }
  %v = emitc.load %cell : !emitc.lvalue<i32>
  return %v : i32
}
