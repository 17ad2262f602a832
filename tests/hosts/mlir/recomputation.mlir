// `regraft-rematerialize`, followed by bufferization and a run.
// -----
// Structured ops have regions, and are copied with them. Marks keep the copies through both passes of CSE.
// RUN: both 'regraft-rematerialize{budget=900 if-over=fail effort=300000}' gives 28
// RUN: test "$(alike 'regraft-rematerialize{budget=900 effort=300000 mark},regraft-cse' | mlir-opt --cse | grep -c regraft.copy)" -gt 0
// RUN: remarks 'regraft-rematerialize{budget=900 effort=300000 explain}' | grep -E "peak memory of 'chain': 1[0-9]{3} bytes before"
!t = tensor<64xi32>
func.func @chain(%x: !t) -> !t {
  %a = linalg.add ins(%x, %x : !t, !t) outs(%x : !t) -> !t
  %b = linalg.add ins(%a, %x : !t, !t) outs(%x : !t) -> !t
  %c = linalg.add ins(%b, %x : !t, !t) outs(%x : !t) -> !t
  %d = linalg.add ins(%c, %x : !t, !t) outs(%x : !t) -> !t
  %e = linalg.mul ins(%d, %c : !t, !t) outs(%x : !t) -> !t
  %f = linalg.add ins(%e, %b : !t, !t) outs(%x : !t) -> !t
  %g = linalg.add ins(%f, %b : !t, !t) outs(%x : !t) -> !t
  %h = linalg.add ins(%g, %a : !t, !t) outs(%x : !t) -> !t
  return %h : !t
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %ones = arith.constant dense<1> : !t
  %r = call @chain(%ones) : (!t) -> !t
  %first = tensor.extract %r[%c0] : !t
  return %first : i32
}
// -----
// A vector is loaded again before its memory is overwritten, and not after.
// RUN: both 'regraft-rematerialize{budget=1 if-over=best effort=300000}' gives 24
// RUN: test "$(mlir 'regraft-rematerialize{budget=1 if-over=best effort=300000}' $s | grep -c vector.load)" = 4
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %m = memref.alloc() : memref<8xi32>
  %n = memref.alloc() : memref<8xi32>
  linalg.fill ins(%one : i32) outs(%m : memref<8xi32>)
  %a = vector.load %m[%c0] : memref<8xi32>, vector<8xi32>
  vector.store %a, %n[%c0] : memref<8xi32>, vector<8xi32>
  %b = vector.load %n[%c0] : memref<8xi32>, vector<8xi32>
  %c = arith.addi %b, %b : vector<8xi32>
  vector.store %c, %n[%c0] : memref<8xi32>, vector<8xi32>
  memref.copy %n, %m : memref<8xi32> to memref<8xi32>
  %d = vector.load %m[%c0] : memref<8xi32>, vector<8xi32>
  %e = arith.addi %d, %a : vector<8xi32>
  %r = vector.reduction <add>, %e : vector<8xi32> into i32
  return %r : i32
}
// -----
// A clock is read once, however much it would save.
// RUN: test "$(mlir 'regraft-rematerialize{budget=1 if-over=best effort=100000}' $s | grep -c clock64)" = 1
func.func @f(%x: i64) -> i64 {
  %t = nvvm.read.ptx.sreg.clock64 : i64
  %a = vector.broadcast %t : i64 to vector<4xi64>
  %b = arith.muli %a, %a : vector<4xi64>
  %c = vector.reduction <add>, %b : vector<4xi64> into i64
  %d = arith.subi %c, %t : i64
  return %d : i64
}
