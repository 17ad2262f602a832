// Bufferization writes in place into any tensor that a call returns, so a constant or a view of one is not returned.
// EVERY-PASS: yes
// PIPELINE: regraft-partition{ops=arith.constant,tensor.collapse_shape}
// RETURNS: main 5

// CHECK-LABEL: func.func @main
// CHECK:         arith.constant dense<1>
// CHECK:         tensor.collapse_shape
func.func @main() -> i32 {
  %ones = arith.constant dense<1> : tensor<2x2xi32>
  %flat = tensor.collapse_shape %ones [[0, 1]] : tensor<2x2xi32> into tensor<4xi32>
  %five = arith.constant 5 : i32
  %zero = arith.constant 0 : index
  %changed = tensor.insert %five into %flat[%zero] : tensor<4xi32>
  %v = tensor.extract %changed[%zero] : tensor<4xi32>
  return %v : i32
}
