// The summary of a plan, and the plan as JSON.
// -----
// The kinds of op are ranked by the groups that they would save, and not by their number.
// RUN: both 'regraft-partition{ops=arith.addf summary}' $s && check <said && count 2 'remark:' said
// CHECK: summary: 5 groups with 5 of 11 ops
// CHECK-NEXT: with the option 'unrelated' there would be 4, the fewest possible
// CHECK-NEXT: at their boundaries: 5 KiB in, 5 KiB out
// CHECK-NEXT: 6 ops left out (the caller's policy declined it): 3 'arith.negf', 2 'arith.divf' and 1 'arith.mulf'
// CHECK-NEXT: support for one more kind of op would save
// CHECK-NEXT: 2 groups: 'arith.divf' (2 ops)
// CHECK-NEXT: 1 group: 'arith.mulf' (1 op)
// CHECK-NOT: 'arith.negf' (
//
// RUN: reference 'regraft-partition{ops=arith.addf unrelated summary}' $s 2>&1 >out | check FEWEST
// FEWEST: summary: 4 groups
// FEWEST-NEXT: no plan for these ops has fewer groups
//
// It leads what `explain` says, and stands alone in a dry run if it is asked for.
// RUN: reference 'regraft-partition{ops=arith.addf explain}' $s 2>said >out && head -n 1 said | grep -q summary && count 1 'group 4:' said
// RUN: reference 'regraft-partition{ops=arith.addf explain summary}' $s 2>again >out && cmp said again
// RUN: reference 'regraft-partition{ops=arith.addf dry-run summary}' $s 2>said >out && count 1 remark: said
//
// Both tools write the same file, and say nothing.
// RUN: reference 'regraft-partition{ops=arith.addf json=a}' $s 2>said >out && test ! -s said
// RUN: mlir 'regraft-partition{ops=arith.addf json=b}' $s >out && cmp a b && count 1 '"groups_saved": 2' a
!t = tensor<256xf32>
func.func @f(%x: !t, %y: !t) -> (!t, !t) {
  %a = arith.addf %x, %x : !t
  %b = arith.divf %a, %a : !t
  %c = arith.addf %b, %b : !t
  %d = arith.divf %c, %c : !t
  %e = arith.addf %d, %d : !t
  %f = arith.mulf %e, %e : !t
  %g = arith.addf %f, %f : !t
  %h = arith.negf %g : !t
  %i = arith.negf %h : !t
  %j = arith.negf %i : !t
  %z = arith.addf %y, %y : !t
  return %j, %z : !t, !t
}
// -----
// Where no one kind saves a group, a set does, and it has no kind to spare.
// RUN: reference 'regraft-partition{ops=arith.addi summary}' $s 2>&1 >out | check
// CHECK: no one kind of op was found to save a group, but support for these together would save
// CHECK-NEXT: 1 group: 'arith.muli' and 'arith.xori' (2 ops)
func.func @f(%x: i32) -> i32 {
  %a = arith.addi %x, %x : i32
  %b = arith.muli %a, %a : i32
  %c = arith.xori %b, %b : i32
  %d = arith.addi %c, %c : i32
  %e = arith.ori %d, %d : i32
  return %e : i32
}
// -----
// No support helps against a budget.
// RUN: reference 'regraft-partition{ops=arith.addi max-ops=1 summary}' $s 2>&1 >out | check
// CHECK: summary: 2 groups with 2 of 3 ops
// CHECK: no support for more kinds of op was found to save a group
func.func @f(%x: i32) -> i32 {
  %a = arith.addi %x, %x : i32
  %b = arith.muli %a, %a : i32
  %c = arith.addi %b, %b : i32
  return %c : i32
}
// -----
// Each key has a line. Constants are counted apart, and a size that is unknown is not guessed.
// RUN: reference 'regraft-partition{ops=arith.addf key=on summary}' $s 2>&1 >out | check
// CHECK: on 'gpu': 1 group with 1 op; 4 B in, 4 B out, and 4 B of weights and constants
// CHECK-NEXT: with no key: 1 group with 1 op; 1 value in, 1 value out
// CHECK-NEXT: the size of 2 values is unknown; bind dimensions with dim=N
func.func @f(%x: f32, %y: tensor<?xf32>) -> (f32, tensor<?xf32>) {
  %one = arith.constant 1.0 : f32
  %a = arith.addf %x, %one {on = "gpu"} : f32
  %b = arith.addf %y, %y : tensor<?xf32>
  return %a, %b : f32, tensor<?xf32>
}
// -----
// The effort is bounded, and goes to the kinds that feed a group, though others are commoner.
// RUN: { echo 'func.func @f(%x: i32) -> i32 {'; for i in {1..140}; do echo "\"my.op$i\"() : () -> ()"{,}; done; sed -n 's,^// BODY,,p' $s; echo '}'; } >in.mlir
// RUN: reference 'regraft-partition{ops=arith.addi summary}' in.mlir 2>&1 >out | check
// BODY %a = arith.addi %x, %x : i32  %b = arith.muli %a, %a : i32  %c = arith.addi %b, %b : i32  return %c : i32
// CHECK: 1 group: 'arith.muli' (1 op)
// CHECK-NEXT: only the likeliest 128 of 141 were tried
// -----
// The summary that only leads `explain` spends less, and on a large program makes no plan of its own.
// RUN: padded() { echo '"func.func"() <{function_type = (i32) -> i32, sym_name = "f"}> ({ ^bb0(%x: i32):'; sed -n 's,^// BODY,,p' $s; echo '}) : () -> () "my.holder"() ({'; seq $1 | sed 's/.*/"my.op"() : () -> ()/'; echo '}) : () -> ()'; }; padded 100000 >in.mlir
// BODY %a = "arith.addi"(%x, %x) : (i32, i32) -> i32  %b = "arith.muli"(%a, %a) : (i32, i32) -> i32
// BODY %c = "arith.addi"(%b, %b) : (i32, i32) -> i32  "func.return"(%c) : (i32) -> ()
// RUN: driver --pass-pipeline='regraft-partition{ops=arith.addi,my.holder pure=my.* explain}' in.mlir 2>said >out && check <said
// CHECK: remark: summary:
// CHECK-NOT: unrelated
// CHECK-NOT: fewer
// CHECK: to save time, support for more kinds of op was not tried; the option 'summary' tries more
// CHECK-NEXT: group 0:
// -----
// A name that is not UTF-8 leaves the file valid.
// RUN: mlir 'regraft-partition{key=on json=p}' $s >out && iconv -f UTF-8 -t UTF-8 p >out && count 1 '"backend": "a�\"b"' p
func.func @f(%x: i32) -> i32 {
  %a = arith.addi %x, %x {on = "a\FF\22b"} : i32
  return %a : i32
}
// -----
// The file is a side output. If either file cannot be written, there is no result.
// RUN: sample && refuses 'it is the input' driver --pass-pipeline='regraft-partition{json=in.mlir}' in.mlir && cmp in.mlir kept.mlir
// RUN: refuses "option 'json': cannot write" driver --pass-pipeline='regraft-partition{dot=p json=no/q}' in.mlir && test ! -s out
// RUN: refuses "option 'dot': cannot write" driver --pass-pipeline='regraft-partition{dot=no/p json=q}' in.mlir && test ! -e q
// RUN: refuses 'name the same file' driver --pass-pipeline='regraft-partition{dot=q json=q}' in.mlir && test ! -e q
