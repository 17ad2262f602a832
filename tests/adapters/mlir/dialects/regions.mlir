// Regions that limit what they hold, or that run at another time or under a mask.
// EVERY-PASS: yes
// PIPELINE: regraft-sink-constants,regraft-sink,regraft-hoist

// CHECK-LABEL: func.func @masked
// CHECK:         vector.mask %{{.*}} { vector.transfer_read
func.func @masked(%t: memref<?xf32>, %mask: vector<4xi1>, %n: index, %out: memref<vector<4xf32>>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %pad = arith.constant 0.0 : f32
  scf.for %i = %zero to %n step %one {
    %v = vector.mask %mask { vector.transfer_read %t[%zero], %pad : memref<?xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
    memref.store %v, %out[] : memref<vector<4xf32>>
  }
  return
}

// CHECK-LABEL: func.func @indexed
// CHECK:         linalg.generic
// CHECK:           linalg.index
// CHECK:           scf.if
func.func @indexed(%t: tensor<4xindex>, %go: i1) -> tensor<4xindex> {
  %r = linalg.generic {indexing_maps = [affine_map<(d) -> (d)>], iterator_types = ["parallel"]} outs(%t : tensor<4xindex>) {
  ^bb0(%old: index):
    %i = linalg.index 0 : index
    %v = scf.if %go -> index {
      scf.yield %i : index
    } else {
      scf.yield %old : index
    }
    linalg.yield %v : index
  } -> tensor<4xindex>
  return %r : tensor<4xindex>
}

// CHECK-LABEL: func.func @assumed
// CHECK:         scf.for
// CHECK:           shape.assuming
// CHECK-NEXT:        arith.addf
func.func @assumed(%go: i1, %x: f32, %n: index, %out: memref<f32>) {
  %witness = shape.cstr_require %go, "must hold"
  scf.for %i = %n to %n step %n {
    %r = shape.assuming %witness -> f32 {
      %y = arith.addf %x, %x : f32
      shape.assuming_yield %y : f32
    }
    memref.store %r, %out[] : memref<f32>
  }
  return
}

// CHECK-LABEL: func.func @later
// CHECK-NEXT:    memref.load
func.func @later(%cell: memref<f32>, %go: i1) -> f32 {
  %early = memref.load %cell[] : memref<f32>
  %token, %promise = async.execute -> !async.value<f32> {
    cf.assert %go, "sets the error state"
    %twice = arith.addf %early, %early : f32
    async.yield %twice : f32
  }
  %v = async.await %promise : !async.value<f32>
  return %v : f32
}

async.func @coroutine(%x: !async.value<f32>) -> !async.value<f32> {
  %v = async.await %x : !async.value<f32>
  %twice = arith.addf %v, %v : f32
  return %twice : f32
}

#sparse = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>

func.func @sparse(%t: tensor<8xf32, #sparse>, %x: f32, %y: f32) -> (f32, f32) {
  %two = arith.constant 2.0 : f32
  %u = sparse_tensor.unary %x : f32 to f32
    present = {
    ^bb0(%v: f32):
      %w = arith.mulf %v, %two : f32
      sparse_tensor.yield %w : f32
    }
    absent = {
      sparse_tensor.yield %two : f32
    }
  %space = sparse_tensor.extract_iteration_space %t lvls = 0 : tensor<8xf32, #sparse> -> !sparse_tensor.iter_space<#sparse, lvls = 0>
  %r:2 = sparse_tensor.iterate %it in %space iter_args(%sum = %y, %dead = %y) : !sparse_tensor.iter_space<#sparse, lvls = 0> -> (f32, f32) {
    %v = sparse_tensor.extract_value %t at %it : tensor<8xf32, #sparse>, !sparse_tensor.iterator<#sparse, lvls = 0>
    %next = arith.addf %sum, %v : f32
    sparse_tensor.yield %next, %dead : f32, f32
  }
  return %u, %r#0 : f32, f32
}

func.func @combined(%n: index, %x: f32, %cell: memref<f32>) -> f32 {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2.0 : f32
  %r:2 = scf.parallel (%i) = (%zero) to (%n) step (%one) init (%x, %x) -> (f32, f32) {
    scf.reduce(%two, %two : f32, f32) {
    ^bb0(%a: f32, %b: f32):
      %c = arith.addf %a, %b : f32
      scf.reduce.return %c : f32
    }, {
    ^bb0(%a: f32, %b: f32):
      scf.reduce.return %two : f32
    }
  }
  %old = memref.generic_atomic_rmw %cell[] : memref<f32> {
  ^bb0(%v: f32):
    %w = arith.mulf %v, %two : f32
    memref.atomic_yield %w : f32
  }
  %s = memref.alloca_scope -> f32 {
    %own = memref.alloca() : memref<f32>
    memref.store %two, %own[] : memref<f32>
    %v = memref.load %own[] : memref<f32>
    memref.alloca_scope.return %v : f32
  }
  %sum = arith.addf %r#0, %s : f32
  return %sum : f32
}

ml_program.subgraph @unordered(%x: i32) -> i32 {
  %b = arith.addi %a, %a : i32
  %a = arith.muli %x, %x : i32
  %p = arith.addi %q, %x : i32
  %q = arith.addi %p, %x : i32
  ml_program.output %b : i32
}
