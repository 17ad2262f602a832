// A stack cell stays in a frame that outlives the task that reads it.
// RUN: mlir 'regraft-partition{ops=memref.alloca,memref.store,async.execute}' $s | check
// CHECK-LABEL: func.func @main
// CHECK: memref.alloca
// CHECK: async.await
func.func private @smash(%k: i32) {
  %a = memref.alloca() : memref<512xi32>
  linalg.fill ins(%k : i32) outs(%a : memref<512xi32>)
  return
}
func.func @main() -> i32 {
  %k = arith.constant 5 : i32
  %junk = arith.constant 77 : i32
  %gate = async.runtime.create : !async.token
  %m = memref.alloca() : memref<i32>
  memref.store %k, %m[] : memref<i32>
  %tok, %val = async.execute [%gate] -> !async.value<i32> {
    %s = memref.load %m[] : memref<i32>
    async.yield %s : i32
  }
  call @smash(%junk) : (i32) -> ()
  async.runtime.set_available %gate : !async.token
  %r = async.await %val : !async.value<i32>
  return %r : i32
}

// -----
// So does a cell that the task reads through a view.
// RUN: mlir 'regraft-partition{ops=memref.*,vector.*,llvm.*,async.execute}' $s | check
// RUN: reference 'regraft-partition{ops=memref.*,vector.*,llvm.*,async.execute}' $s | mlir-opt | check
// RUN: mlir 'regraft-partition{ops=memref.*,vector.*,llvm.*,async.execute}' $s | lower | returns 5 -O1
// CHECK-LABEL: func.func @main
// CHECK: memref.alloca
// CHECK: async.await
func.func private @smash(%k: i32) {
  %a = memref.alloca() : memref<512xi32>
  linalg.fill ins(%k : i32) outs(%a : memref<512xi32>)
  return
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %yes = arith.constant true
  %k = arith.constant 5 : i32
  %junk = arith.constant 77 : i32
  %gate = async.runtime.create : !async.token
  %m = memref.alloca() : memref<4xi32>
  memref.store %k, %m[%c0] : memref<4xi32>
  %w = memref.cast %m : memref<4xi32> to memref<?xi32>
  %tok, %val = async.execute [%gate] -> !async.value<i32> {
    %s = memref.load %w[%c0] : memref<?xi32>
    async.yield %s : i32
  }
  call @smash(%junk) : (i32) -> ()
  async.runtime.set_available %gate : !async.token
  %r = async.await %val : !async.value<i32>
  return %r : i32
}

// -----
// So does a cell that the task makes a view of.
// RUN: mlir 'regraft-partition{ops=memref.*,vector.*,llvm.*,async.execute}' $s | check
// RUN: reference 'regraft-partition{ops=memref.*,vector.*,llvm.*,async.execute}' $s | mlir-opt | check
// RUN: mlir 'regraft-partition{ops=memref.*,vector.*,llvm.*,async.execute}' $s | lower | returns 5 -O1
// CHECK-LABEL: func.func @main
// CHECK: memref.alloca
// CHECK: async.await
func.func private @smash(%k: i32) {
  %a = memref.alloca() : memref<512xi32>
  linalg.fill ins(%k : i32) outs(%a : memref<512xi32>)
  return
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %yes = arith.constant true
  %k = arith.constant 5 : i32
  %junk = arith.constant 77 : i32
  %gate = async.runtime.create : !async.token
  %m = memref.alloca() : memref<4xi32>
  memref.store %k, %m[%c0] : memref<4xi32>
  %tok, %val = async.execute [%gate] -> !async.value<i32> {
    %w = memref.cast %m : memref<4xi32> to memref<?xi32>
    %s = memref.load %w[%c0] : memref<?xi32>
    async.yield %s : i32
  }
  call @smash(%junk) : (i32) -> ()
  async.runtime.set_available %gate : !async.token
  %r = async.await %val : !async.value<i32>
  return %r : i32
}

// -----
// So does a cell that is read deeper in the task.
// RUN: mlir 'regraft-partition{ops=memref.*,vector.*,llvm.*,async.execute}' $s | check
// RUN: reference 'regraft-partition{ops=memref.*,vector.*,llvm.*,async.execute}' $s | mlir-opt | check
// RUN: mlir 'regraft-partition{ops=memref.*,vector.*,llvm.*,async.execute}' $s | lower | returns 5 -O1
// CHECK-LABEL: func.func @main
// CHECK: memref.alloca
// CHECK: async.await
func.func private @smash(%k: i32) {
  %a = memref.alloca() : memref<512xi32>
  linalg.fill ins(%k : i32) outs(%a : memref<512xi32>)
  return
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %yes = arith.constant true
  %k = arith.constant 5 : i32
  %junk = arith.constant 77 : i32
  %gate = async.runtime.create : !async.token
  %m = memref.alloca() : memref<4xi32>
  memref.store %k, %m[%c0] : memref<4xi32>
  %tok, %val = async.execute [%gate] -> !async.value<i32> {
    %s = scf.if %yes -> i32 {
      %x = memref.load %m[%c0] : memref<4xi32>
      scf.yield %x : i32
    } else {
      scf.yield %k : i32
    }
    async.yield %s : i32
  }
  call @smash(%junk) : (i32) -> ()
  async.runtime.set_available %gate : !async.token
  %r = async.await %val : !async.value<i32>
  return %r : i32
}

// -----
// So does a cell of the llvm dialect.
// RUN: mlir 'regraft-partition{ops=memref.*,vector.*,llvm.*,async.execute}' $s | check
// RUN: reference 'regraft-partition{ops=memref.*,vector.*,llvm.*,async.execute}' $s | mlir-opt | check
// RUN: mlir 'regraft-partition{ops=memref.*,vector.*,llvm.*,async.execute}' $s | lower | returns 5 -O1
// CHECK-LABEL: func.func @main
// CHECK: llvm.alloca
// CHECK: async.await
func.func private @smash(%k: i32) {
  %a = memref.alloca() : memref<512xi32>
  linalg.fill ins(%k : i32) outs(%a : memref<512xi32>)
  return
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %yes = arith.constant true
  %k = arith.constant 5 : i32
  %junk = arith.constant 77 : i32
  %gate = async.runtime.create : !async.token
  %m = llvm.alloca %k x i32 : (i32) -> !llvm.ptr
  llvm.store %k, %m : i32, !llvm.ptr
  %tok, %val = async.execute [%gate] -> !async.value<i32> {
    %s = llvm.load %m : !llvm.ptr -> i32
    async.yield %s : i32
  }
  call @smash(%junk) : (i32) -> ()
  async.runtime.set_available %gate : !async.token
  %r = async.await %val : !async.value<i32>
  return %r : i32
}

// -----
// So does heap memory, which buffer deallocation frees with its function.
// RUN: mlir 'regraft-partition{ops=memref.*,vector.*,llvm.*,async.execute}' $s | check
// RUN: reference 'regraft-partition{ops=memref.*,vector.*,llvm.*,async.execute}' $s | mlir-opt | check
// RUN: mlir 'regraft-partition{ops=memref.*,vector.*,llvm.*,async.execute}' $s | lower | returns 5 -O1
// CHECK-LABEL: func.func @main
// CHECK: memref.alloc
// CHECK: async.await
func.func private @smash(%k: i32) {
  %a = memref.alloca() : memref<512xi32>
  linalg.fill ins(%k : i32) outs(%a : memref<512xi32>)
  return
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %yes = arith.constant true
  %k = arith.constant 5 : i32
  %junk = arith.constant 77 : i32
  %gate = async.runtime.create : !async.token
  %m = memref.alloc() : memref<4xi32>
  memref.store %k, %m[%c0] : memref<4xi32>
  %tok, %val = async.execute [%gate] -> !async.value<i32> {
    %s = memref.load %m[%c0] : memref<4xi32>
    async.yield %s : i32
  }
  call @smash(%junk) : (i32) -> ()
  async.runtime.set_available %gate : !async.token
  %r = async.await %val : !async.value<i32>
  return %r : i32
}

// -----
// So does a cell that a copy fills in the background.
// RUN: mlir 'regraft-partition{ops=memref.alloca,gpu.memcpy}' $s | check
// CHECK-LABEL: func.func @f
// CHECK: memref.alloca
// CHECK: gpu.wait
func.func @f(%from: memref<4xi32>) {
  %m = memref.alloca() : memref<4xi32>
  gpu.memcpy %m, %from : memref<4xi32>, memref<4xi32>
  gpu.wait
  return
}
