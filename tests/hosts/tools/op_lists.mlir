// A repeated list adds up, `*` is every op, and `!` leaves ops out.
// -----
// A repeated option is the same as one list.
// RUN: both 'regraft-partition{ops=arith.addi,math.exp}' && mv out one
// RUN: both 'regraft-partition{ops=arith.addi ops=math.exp}' && cmp one out && count 2 ' call @' out
// -----
// It can be given three times, and each can be a list.
// RUN: both 'regraft-outline{ops=arith.addi,arith.subi ops=math.* ops=arith.mulf}' && count 4 ' call @' out
// -----
// The first use replaces the default.
// RUN: both 'regraft-defer-asserts{ops=test.check ops=test.other}' $s && check <out
// CHECK: cf.assert
// CHECK-NEXT: test.work
// CHECK-NEXT: test.check
// CHECK-NEXT: test.other
func.func @f(%c: i1) {
  cf.assert %c, "c"
  "test.check"() : () -> ()
  "test.other"() : () -> ()
  "test.work"() : () -> ()
  return
}
// -----
// A list that only leaves ops out takes them from the default.
// RUN: both 'regraft-defer-asserts{ops=!tf.Assert}' $s && check <out
// CHECK: tf.Assert
// CHECK-NEXT: test.work
// CHECK-NEXT: cf.assert
func.func @f(%c: i1) {
  cf.assert %c, "c"
  "tf.Assert"(%c) : (i1) -> ()
  "test.work"() : () -> ()
  return
}
// -----
// With no default, it takes all others.
// RUN: both 'regraft-partition{ops=*,!arith.muli}' && mv out starred && count 3 ' call @' starred
// RUN: both 'regraft-partition{ops=!arith.muli}' && cmp starred out
// -----
// The most exact item decides, in any order.
// RUN: both 'regraft-outline{ops=!arith.muli ops=arith.*}' && count 3 ' call @' out
// RUN: both 'regraft-outline{ops=arith.addi,!arith.*,math.*}' && count 2 ' call @' out
// -----
// Each thread's copy of a nested pass has the whole list.
// RUN: mlir 'func.func(regraft-partition{ops=arith.addi ops=math.exp wrap-in=scf.execute_region})' $folder/sample.txt >out
// RUN: count 2 scf.execute_region out
// -----
// The pipeline that MLIR prints reads back.
// RUN: mlir 'regraft-outline{ops=arith.addi ops=math.exp}' --dump-pass-pipeline $folder/sample.txt >first 2>said
// RUN: mlir "$(grep -o 'regraft-outline{.*}' said)" $folder/sample.txt >out && cmp first out && count 2 ' call @' out
// -----
// So does one that spells out the default of the list that it does not use.
// RUN: mlir 'regraft-outline{ops=arith.addi regions-of=scf.execute_region}' $folder/sample.txt >out && count 1 ' call @' out
