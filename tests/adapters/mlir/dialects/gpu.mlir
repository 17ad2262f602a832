// Device code gains no calls, ids stay on the device, and a shuffle stays under the conditions that it had.
// EVERY-PASS: yes
// PIPELINE: regraft-sink,regraft-hoist
// PIPELINE: regraft-partition{ops=arith.*} => PART

module attributes {gpu.container_module} {
  gpu.module @kernels {
    // CHECK-LABEL: gpu.func @reduce
    // CHECK:         gpu.shuffle
    // CHECK:         scf.if
    // CHECK-NEXT:      arith.addf
    // PART-LABEL: gpu.func @reduce
    // PART-NOT:     call @outlined
    // PART-LABEL: func.func private @helper
    // PART-NEXT:    call @outlined
    // PART:       func.func private @outlined
    // PART:       func.func @launches
    gpu.func @reduce(%x: f32, %out: memref<f32>, %go: i1) workgroup(%shared: memref<4xf32, #gpu.address_space<workgroup>>) kernel {
      %one = arith.constant 1 : i32
      %width = arith.constant 32 : i32
      %other, %valid = gpu.shuffle xor %x, %one, %width : f32
      %sum = arith.addf %x, %other : f32
      %all = gpu.all_reduce %x {
      ^bb0(%a: f32, %b: f32):
        %c = arith.addf %a, %b : f32
        gpu.yield %c : f32
      } : (f32) -> f32
      %h = func.call @helper(%all) : (f32) -> f32
      gpu.barrier
      scf.if %go {
        memref.store %sum, %out[] : memref<f32>
      }
      gpu.return
    }
    func.func private @helper(%x: f32) -> f32 {
      %y = arith.mulf %x, %x : f32
      return %y : f32
    }
  }

  // CHECK-LABEL: func.func @launches
  // CHECK:         scf.for
  // CHECK-NEXT:      gpu.launch
  // CHECK-NEXT:        gpu.thread_id
  // PART:          gpu.launch blocks
  // PART-NOT:        call
  // PART:            gpu.terminator
  func.func @launches(%n: index, %out: memref<?xindex>, %x: f32, %cell: memref<f32>, %go: i1) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    scf.for %i = %zero to %n step %one {
      gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
                 threads(%tx, %ty, %tz) in (%sx = %n, %sy = %one, %sz = %one) {
        scf.for %j = %zero to %n step %one {
          %id = gpu.thread_id x
          %at = arith.addi %id, %j : index
          memref.store %id, %out[%at] : memref<?xindex>
        }
        gpu.terminator
      }
    }
    %start = gpu.wait async
    %done = gpu.launch_func async [%start] @kernels::@reduce blocks in (%one, %one, %one) threads in (%n, %one, %one)
        args(%x : f32, %cell : memref<f32>, %go : i1)
    gpu.wait [%done]
    return
  }
}
