// Blocks in a function of their own compute what they did.
// RUN: for seed in 1 2 3; do both "regraft-outline{blocks=random seed=$seed}" gives 42 || exit; done

// -----
// Two exits with a value each, and a return inside.
// RUN: both 'regraft-outline{blocks=loops}' gives 42 && both 'regraft-outline{blocks=loops},regraft-inline' gives 42
// RUN: mlir 'regraft-outline{blocks=loops name=loop}' $s | check && reference 'regraft-outline{blocks=loops name=loop}' $s | mlir-opt | check
// CHECK-LABEL: func.func @search(
// CHECK-NOT: arith.muli
// CHECK: call @loop(
// CHECK: func.func private @loop(
func.func @search(%from: i32, %limit: i32) -> i32 {
  %one = arith.constant 1 : i32
  %target = arith.constant 36 : i32
  cf.br ^head(%from : i32)
^head(%i: i32):
  %square = arith.muli %i, %i : i32
  %found = arith.cmpi eq, %square, %target : i32
  cf.cond_br %found, ^hit, ^latch
^latch:
  %next = arith.addi %i, %one : i32
  %more = arith.cmpi slt, %next, %limit : i32
  cf.cond_br %more, ^head(%next : i32), ^miss(%next : i32)
^hit:
  return %square : i32
^miss(%last: i32):
  return %last : i32
}
func.func @main() -> i32 {
  %one = arith.constant 1 : i32
  %six = arith.constant 6 : i32
  %nine = arith.constant 9 : i32
  %a = call @search(%one, %nine) : (i32, i32) -> i32
  %b = call @search(%one, %six) : (i32, i32) -> i32
  %r = arith.addi %a, %b : i32
  return %r : i32
}

// -----
// An op that only runs its region gives way to the call, however many blocks it has.
// RUN: both 'regraft-outline{regions-of=scf.execute_region}' gives 42 && alike 'regraft-outline{regions-of=scf.execute_region}' | none_matches execute_region
// RUN: both 'regraft-inline{wrappers=scf.execute_region}' gives 42 && mlir 'regraft-inline{wrappers=scf.execute_region}' $s | none_matches 'execute_region|call'
func.func @main() -> i32 {
  %p = arith.constant true
  %k = arith.constant 21 : i32
  %r = scf.execute_region -> i32 {
    cf.cond_br %p, ^twice, ^once
  ^twice:
    %sum = arith.addi %k, %k : i32
    scf.yield %sum : i32
  ^once:
    scf.yield %k : i32
  }
  return %r : i32
}

// -----
// A stack cell that the loop makes is read after it.
// RUN: unchanged 'regraft-outline{blocks=loops}'
func.func @main() -> i32 {
  %one = arith.constant 1 : i32
  %end = arith.constant 42 : i32
  cf.br ^head(%one : i32)
^head(%i: i32):
  %cell = memref.alloca() : memref<i32>
  %next = arith.addi %i, %one : i32
  memref.store %next, %cell[] : memref<i32>
  %more = arith.cmpi slt, %next, %end : i32
  cf.cond_br %more, ^head(%next : i32), ^done
^done:
  %r = memref.load %cell[] : memref<i32>
  return %r : i32
}
