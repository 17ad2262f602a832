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
// -----
// A call gives one tensor twice, so a write to one result changes the other. Its reads must not be made again.
// RUN: both 'regraft-rematerialize{budget=35 if-over=best effort=600000}' gives 99
!t = tensor<2xi8>
func.func @twice(%n: i8) -> (!t, !t) {
  %t = tensor.from_elements %n, %n : !t
  return %t, %t : !t, !t
}
func.func @f(%one: i8, %i: index, %j: index, %k: index) -> i32 {
  %p, %q = call @twice(%one) : (i8) -> (!t, !t)
  %a = tensor.extract %p[%i] : !t
  %b = tensor.extract %p[%j] : !t
  %c = tensor.extract %p[%k] : !t
  %ab = arith.addi %a, %b : i8
  %s = arith.addi %ab, %c : i8
  %w = tensor.insert %s into %q[%i] : !t
  %e = tensor.extract %w[%j] : !t
  %big = vector.broadcast %e : i8 to vector<32xi8>
  %r = vector.reduction <add>, %big : vector<32xi8> into i8
  %x = arith.addi %r, %a : i8
  %y = arith.addi %x, %b : i8
  %z = arith.addi %y, %c : i8
  %o = arith.extui %z : i8 to i32
  return %o : i32
}
func.func @main() -> i32 {
  %one = arith.constant 1 : i8
  %c0 = arith.constant 0 : index
  %r = call @f(%one, %c0, %c0, %c0) : (i8, index, index, index) -> i32
  return %r : i32
}
// -----
// Nor may a read be made again after a write that must be in place.
// RUN: both 'regraft-rematerialize{budget=1 if-over=best effort=100000}' gives 260
!t = tensor<4xi32>
func.func @f(%p: !t {bufferization.writable = true}) -> i32 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %v = vector.transfer_read %p[%c0], %one {in_bounds=[true]} : !t, vector<4xi32>
  %s = vector.reduction <add>, %v : vector<4xi32> into i32
  %n = tensor.splat %s : !t
  %w = bufferization.materialize_in_destination %n in %p : (!t, !t) -> !t
  %e = tensor.extract %w[%c0] : !t
  %big = vector.broadcast %e : i32 to vector<64xi32>
  %r = vector.reduction <add>, %big : vector<64xi32> into i32
  %z = vector.reduction <add>, %v, %r : vector<4xi32> into i32
  return %z : i32
}
func.func @main() -> i32 {
  %one = arith.constant 1 : i32
  %t = tensor.splat %one : !t
  %r = call @f(%t) : (!t) -> i32
  return %r : i32
}
// -----
// A memref is not made again, even by an op that is claimed to be pure.
// RUN: test "$(alike 'regraft-rematerialize{budget=1 if-over=best effort=100000 pure=t.*}' | grep -c t.make)" = 1
func.func @f(%x: i8, %i: index) -> i8 {
  %m = "t.make"() : () -> memref<100xi8>
  memref.store %x, %m[%i] : memref<100xi8>
  %e = memref.load %m[%i] : memref<100xi8>
  %big = vector.broadcast %e : i8 to vector<256xi8>
  %r = vector.reduction <add>, %big : vector<256xi8> into i8
  %j = arith.index_cast %r : i8 to index
  %z = memref.load %m[%j] : memref<100xi8>
  return %z : i8
}
