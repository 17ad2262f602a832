// The case defines %v, an i32, from values that the guard rules out.
func.func @f(%trips: index, %go: i1, %zero: index, %huge: index, %none: i32, %forty: i32, %t: tensor<4xi32>,
             %any: tensor<?xi32>, %m: memref<4xi32>, %some: memref<?xi32>) -> i32 attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %seven = arith.constant 7 : i32
  %result = scf.for %i = %c0 to %trips step %c1 iter_args(%sum = %seven) -> i32 {
    %next = scf.if %go -> i32 {
      // CASE
      scf.yield %v : i32
    } else {
      scf.yield %sum : i32
    }
    scf.yield %next : i32
  }
  return %result : i32
}

func.func @main() -> i32 {
  %trips = arith.constant 3 : index
  %no = arith.constant false
  %zero = arith.constant 0 : index
  %huge = arith.constant 1099511627776 : index
  %none = arith.constant 0 : i32
  %forty = arith.constant 40 : i32
  %t = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %any = tensor.cast %t : tensor<4xi32> to tensor<?xi32>
  %m = memref.alloc() : memref<4xi32>
  %some = memref.cast %m : memref<4xi32> to memref<?xi32>
  %result = call @f(%trips, %no, %zero, %huge, %none, %forty, %t, %any, %m, %some)
    : (index, i1, index, index, i32, i32, tensor<4xi32>, tensor<?xi32>, memref<4xi32>, memref<?xi32>) -> i32
  return %result : i32
}
