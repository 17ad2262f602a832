// The sizes that both routes give. Each function's peak is the size of the one value that it makes.
// RUN: remarks 'regraft-schedule{explain dim=5}' | grep peak | check
// CHECK: : 24 bytes before, 24 after{{$}}
func.func @floats() -> tensor<2x3xf32> { %v = "my.make"() : () -> tensor<2x3xf32>  return %v : tensor<2x3xf32> }
// CHECK-NEXT: : 30 bytes before, 30 after{{$}}
func.func @dynamic() -> tensor<?x3xbf16> { %v = "my.make"() : () -> tensor<?x3xbf16>  return %v : tensor<?x3xbf16> }
// CHECK-NEXT: : 48 bytes before, 48 after{{$}}
!complex = tensor<3xcomplex<f64>>
func.func @complex() -> !complex { %v = "my.make"() : () -> !complex  return %v : !complex }
// CHECK-NEXT: : 24 bytes before, 24 after{{$}}
!small = tuple<tensor<8xi4>, tuple<tensor<8xf8E4M3FN>, tuple<>>, tensor<8xi1>, !stablehlo.token>
func.func @small() -> !small { %v = "my.make"() : () -> !small  return %v : !small }
// CHECK-NEXT: : 2 bytes before, 2 after{{$}}
func.func @lanes() -> vector<16xi1> { %v = "my.make"() : () -> vector<16xi1>  return %v : vector<16xi1> }
// CHECK-NEXT: : 14 bytes before, 14 after{{$}}
!scalars = tuple<index, tf32, ui16>
func.func @scalars() -> !scalars { %v = "my.make"() : () -> !scalars  return %v : !scalars }
// CHECK-NEXT: : 7 bytes before, 7 after{{$}}
!quantised = tensor<7x!quant.uniform<u8:f32, 0.5:3>>
func.func @quantised() -> !quantised { %v = "my.make"() : () -> !quantised  return %v : !quantised }
// CHECK-NEXT: : 0 bytes before, 0 after{{$}}
func.func @empty() -> tensor<0x4xf32> { %v = "my.make"() : () -> tensor<0x4xf32>  return %v : tensor<0x4xf32> }
// CHECK-NEXT: : 64 bytes before, 64 after{{$}}
func.func @view() -> memref<?xvector<4xf32>, 1> {
  %m = memref.alloc() : memref<4xvector<4xf32>, 1>
  %v = memref.cast %m : memref<4xvector<4xf32>, 1> to memref<?xvector<4xf32>, 1>
  return %v : memref<?xvector<4xf32>, 1>
}

// -----
// No size is made up: for an unbound or unranked shape, an unknown type, a sparse or huge tensor, a scalable
// vector, or a memref that may be a view.
// RUN: remarks 'regraft-schedule{explain}' | grep 'peak.* 7 values'
#sparse = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
func.func @f() {
  %v:8 = "my.make"() : () -> (tensor<?xf32>, tensor<*xf32>, !my.type, tensor<8xf32, #sparse>,
    tensor<4294967296x4294967296xf32>, vector<[4]xf32>, memref<4xf32>, f32)
  return
}
