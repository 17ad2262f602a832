// A tensor that shares memory is read where it is used, so its users keep their place among the writes.
// EVERY-PASS: yes
// PIPELINE: regraft-sink
// RETURNS: main 7
// RETURNS: written 9

// CHECK-LABEL: func.func @main
// CHECK:         tensor.extract
// CHECK-NEXT:    memref.store
func.func @main() -> i32 {
  %seven = arith.constant 7 : i32
  %eight = arith.constant 8 : i32
  %yes = arith.constant true
  %cell = memref.alloc() : memref<i32>
  memref.store %seven, %cell[] : memref<i32>
  %t = bufferization.to_tensor %cell restrict : memref<i32> to tensor<i32>
  %v = tensor.extract %t[] : tensor<i32>
  memref.store %eight, %cell[] : memref<i32>
  memref.dealloc %cell : memref<i32>
  %r = scf.if %yes -> i32 {
    scf.yield %v : i32
  } else {
    scf.yield %eight : i32
  }
  return %r : i32
}

func.func @written() -> i32 {
  %one = arith.constant 1 : i32
  %nine = arith.constant 9 : i32
  %cell = memref.alloc() : memref<i32>
  memref.store %one, %cell[] : memref<i32>
  %t = bufferization.to_tensor %cell restrict writable : memref<i32> to tensor<i32>
  %unused = linalg.fill ins(%nine : i32) outs(%t : tensor<i32>) -> tensor<i32>
  %v = memref.load %cell[] : memref<i32>
  return %v : i32
}
