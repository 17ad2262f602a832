// Pruning drops what a switch passes to some of its cases, and each other case keeps its own operands.
// RUN: mlir regraft-prune $s | check && mlir regraft-prune $s | gives 42

// -----
// CHECK: cf.switch
// CHECK-NEXT: default: ^bb1,
// CHECK-NEXT: 0: ^bb2(%{{[^,]*}} : i32),
// CHECK-NEXT: 1: ^bb3,
// CHECK-NEXT: 2: ^bb1,
// CHECK-NEXT: 3: ^bb4(%{{[^,]*}}, %{{[^,]*}} : i32, i32)
func.func @pick(%k: i32, %x: i32, %y: i32) -> i32 {
  cf.switch %k : i32, [default: ^none(%x : i32), 0: ^second(%x, %y : i32, i32), 1: ^plain, 2: ^none(%y : i32),
                       3: ^ends(%y, %k, %x : i32, i32, i32)]
^none(%dead: i32):
  return %k : i32
^second(%a: i32, %b: i32):
  return %b : i32
^plain:
  return %x : i32
^ends(%c: i32, %d: i32, %e: i32):
  %r = arith.subi %c, %e : i32
  return %r : i32
}
func.func @main() -> i32 {
  %zero = arith.constant 0 : i32
  %three = arith.constant 3 : i32
  %x = arith.constant 8 : i32
  %y = arith.constant 25 : i32
  %a = call @pick(%zero, %x, %y) : (i32, i32, i32) -> i32
  %b = call @pick(%three, %x, %y) : (i32, i32, i32) -> i32
  %r = arith.addi %a, %b : i32
  return %r : i32
}

// -----
// CHECK: llvm.switch %{{.*}} : i32, ^bb1(%{{[^,]*}} : i32) [
// CHECK-NEXT: 0: ^bb2,
// CHECK-NEXT: 1: ^bb1(%{{[^,]*}} : i32)
// CHECK: llvm.switch %{{.*}} : i32, ^bb{{.}} [
llvm.func @pick(%k: i32, %x: i32, %y: i32) -> i32 {
  llvm.switch %k : i32, ^second(%y, %x : i32, i32) [0: ^none(%x : i32), 1: ^second(%x, %y : i32, i32)]
^second(%a: i32, %b: i32):
  llvm.return %b : i32
^none(%dead: i32):
  llvm.switch %x : i32, ^last(%y : i32) []
^last(%unused: i32):
  llvm.return %k : i32
}
llvm.func @main() -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %x = llvm.mlir.constant(2 : i32) : i32
  %y = llvm.mlir.constant(40 : i32) : i32
  %a = llvm.call @pick(%one, %x, %y) : (i32, i32, i32) -> i32
  %b = llvm.call @pick(%y, %x, %y) : (i32, i32, i32) -> i32
  %r = llvm.add %a, %b : i32
  llvm.return %r : i32
}
