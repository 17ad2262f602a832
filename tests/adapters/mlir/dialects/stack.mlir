// A stack cell stays in its function unless all that reaches it goes along.
// EVERY-PASS: yes
// PIPELINE: regraft-outline{ops=scf.if,scf.execute_region}
// RETURNS: main 30

func.func private @clobber(%n: i32) -> i32 {
  %cell = memref.alloca() : memref<64xi32>
  linalg.fill ins(%n : i32) outs(%cell : memref<64xi32>)
  %zero = arith.constant 0 : index
  %v = memref.load %cell[%zero] : memref<64xi32>
  return %v : i32
}

// CHECK-LABEL: func.func @main
// CHECK:         scf.execute_region
// CHECK-NEXT:      memref.alloca
// CHECK:         scf.execute_region
// CHECK-NEXT:      memref.alloca
// CHECK:         call @outlined
// CHECK:       func.func private @outlined
// CHECK:         memref.alloca
func.func @main() -> i32 {
  %zero = arith.constant 0 : index
  %ten = arith.constant 10 : i32
  %none = arith.constant 0 : i32
  %view = scf.execute_region -> memref<2xi32, strided<[1], offset: 1>> {
    %cell = memref.alloca() : memref<4xi32>
    %part = memref.subview %cell[1] [2] [1] : memref<4xi32> to memref<2xi32, strided<[1], offset: 1>>
    memref.store %ten, %part[%zero] : memref<2xi32, strided<[1], offset: 1>>
    scf.yield %part : memref<2xi32, strided<[1], offset: 1>>
  }
  %box = memref.alloc() : memref<memref<i32>>
  scf.execute_region {
    %cell = memref.alloca() : memref<i32>
    memref.store %ten, %cell[] : memref<i32>
    memref.store %cell, %box[] : memref<memref<i32>>
    scf.yield
  }
  %c = scf.execute_region -> i32 {
    %cell = memref.alloca() : memref<1xi32>
    %any = memref.cast %cell : memref<1xi32> to memref<?xi32>
    memref.store %ten, %any[%zero] : memref<?xi32>
    %v = memref.load %cell[%zero] : memref<1xi32>
    scf.yield %v : i32
  }
  %noise = call @clobber(%none) : (i32) -> i32
  %a = memref.load %view[%zero] : memref<2xi32, strided<[1], offset: 1>>
  %boxed = memref.load %box[] : memref<memref<i32>>
  %b = memref.load %boxed[] : memref<i32>
  %ab = arith.addi %a, %b : i32
  %abc = arith.addi %ab, %c : i32
  %sum = arith.addi %abc, %noise : i32
  return %sum : i32
}
