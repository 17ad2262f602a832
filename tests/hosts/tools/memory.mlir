// The options, messages and files of the two memory passes.
// -----
// RUN: both 'regraft-rematerialize{pure=t.* budget=300 cost=work effort=200000 if-over=fail}' $s && count 2 '"t.cheap"' out && count 1 '"t.dear"' out && test ! -s said
//
// A budget out of reach leaves the program as it is, unless the best is asked for, or a failure.
// RUN: both 'regraft-rematerialize{pure=t.* budget=150 effort=200000}' $s && diff out <(mlir-opt --allow-unregistered-dialect $s) && check <said
// CHECK: warning: 'f' does not fit in 150 bytes: the best peak found is 201, made by 't.big' (200 bytes) and 't.sum' (1 bytes); nothing is changed
// RUN: both 'regraft-rematerialize{pure=t.* budget=150 effort=200000 if-over=best}' $s && count 2 '"t.dear"' out
// RUN: refuses 'does not fit in 150 bytes' reference 'regraft-rematerialize{pure=t.* budget=150 effort=200000 if-over=fail}' $s
// RUN: both 'regraft-rematerialize{budget=300 effort=200000}' $s && grep -q 'so add the option pure=NAME' said
//
// RUN: refuses "option 'budget' is needed" reference regraft-rematerialize $s
// RUN: refuses 'takes keep, best or fail' reference 'regraft-rematerialize{budget=1 if-over=no}' $s
// RUN: refuses "its 'note' is not a whole number" reference 'regraft-rematerialize{budget=1 cost=note}' $s
// RUN: both 'regraft-rematerialize{budget=999 cost=wrok}' $s && count 2 "no op of the input has an attribute 'wrok'" said
// RUN: refuses 'takes a power of two, not 48' reference 'regraft-plan-buffers{alignment=48}' $s
// RUN: refuses 'the capacity is 100' reference 'regraft-plan-buffers{capacity=100}' $s
//
// Both tools write the same files.
// RUN: reference 'regraft-rematerialize{pure=t.* budget=300 cost=work effort=200000 json=a svg=a.svg}' $s >out && check JSON <a
// RUN: mlir 'regraft-rematerialize{pure=t.* budget=300 cost=work effort=200000 json=b svg=b.svg}' --allow-unregistered-dialect $s >out && cmp a b && cmp a.svg b.svg && count 2 'budget 300 B' a.svg
// JSON: "version": 1,
// JSON: "fits": true,
// JSON: "peak_before": 381,
// JSON-NEXT: "peak": 281,
// JSON: "extra_cost": 2,
// JSON: "op": "t.cheap",
// RUN: reference 'regraft-plan-buffers{alignment=1 json=c svg=c.svg}' $s 2>said >out && grep -q "the arena of 'f' takes 381 bytes" said
// RUN: mlir 'regraft-plan-buffers{alignment=1 json=d svg=d.svg}' --allow-unregistered-dialect $s >out && cmp c d && cmp c.svg d.svg && count 1 't.big: 200 bytes at' c.svg
//
// RUN: both 'regraft-schedule{order=memory pure=t.* arena alignment=1 min-gain=1000}' $s && diff out <(mlir-opt --allow-unregistered-dialect $s)
func.func @f(%x: tensor<1xi8>) -> tensor<1xi8> {
  %a = "t.cheap"(%x) {work = 2, note = "text"} : (tensor<1xi8>) -> tensor<100xi8>
  %b = "t.dear"(%x) {work = 50} : (tensor<1xi8>) -> tensor<80xi8>
  %s = "t.sum"(%a, %b) {work = 50} : (tensor<100xi8>, tensor<80xi8>) -> tensor<1xi8>
  %c = "t.big"(%s) {work = 50} : (tensor<1xi8>) -> tensor<200xi8>
  %t = "t.sum"(%c) {work = 50} : (tensor<200xi8>) -> tensor<1xi8>
  %r = "t.sum"(%t, %a, %b) {work = 50} : (tensor<1xi8>, tensor<100xi8>, tensor<80xi8>) -> tensor<1xi8>
  return %r : tensor<1xi8>
}
// -----
// Fixed offsets that clash are an error at the op, and no function is marked.
// RUN: refuses 'overlaps another fixed buffer' mlir regraft-plan-buffers $s && refuses 'overlaps another' reference regraft-plan-buffers $s
func.func @f() -> (memref<128xi8>, memref<64xi8>) {
  %a = memref.alloc() {regraft.fixed_offset = 0} : memref<128xi8>
  %b = memref.alloc() {regraft.fixed_offset = 64} : memref<64xi8>
  return %a, %b : memref<128xi8>, memref<64xi8>
}
