// The case computes %s. Here %i is 0, %n is 1, %x is 5 and %y is 7, and %sum holds 5.
!t = tensor<2xi32>
#each = affine_map<(i) -> (i)>
func.func @fill_both(%a: !t, %b: !t, %i: index, %x: i32, %y: i32) -> i32 {
  %u = linalg.fill ins(%x : i32) outs(%a : !t) -> !t
  %v = linalg.fill ins(%y : i32) outs(%b : !t) -> !t
  %p = tensor.extract %u[%i] : !t
  %q = tensor.extract %v[%i] : !t
  %s = arith.addi %p, %q : i32
  return %s : i32
}
func.func @f(%i: index, %n: index, %x: i32, %y: i32, %sum: memref<i32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  // CASE
  return %s : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %x = arith.constant 5 : i32
  %y = arith.constant 7 : i32
  %sum = memref.alloca() : memref<i32>
  memref.store %x, %sum[] : memref<i32>
  %r = func.call @f(%c0, %c1, %x, %y, %sum) : (index, index, i32, i32, memref<i32>) -> i32
  return %r : i32
}
