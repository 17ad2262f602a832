// What must be known of each input for the shapes of the results to be, on both routes. `INPUTS` lists the
// constrained inputs of every function, and `WARNINGS` counts the warnings.
// RUN: mlir 'regraft-constraints{results=shape}' --allow-unregistered-dialect $s 2>plugin >out
// RUN: reference 'regraft-constraints{results=shape}' $s 2>driver >out
// RUN: for said in plugin driver; do sed -nE 's/.*remark: input #([0-9]+) constrained to: /\1:/p' $said | xargs | diff - <(sed -nE 's,^// INPUTS: ?,,p' $s) || exit; done
// RUN: for said in plugin driver; do diff <(grep -c warning: $said) <(sed -n 's,^// WARNINGS: ,,p' $s | grep . || echo 0) || exit; done
// -----
// A size that is read from one tensor gives another its shape.
// INPUTS: 1:shape
func.func @f(%x: tensor<?xf32>, %like: tensor<?xf32>) -> tensor<?xf32> {
  %n = "stablehlo.get_dimension_size"(%like) {dimension = 0 : i64} : (tensor<?xf32>) -> tensor<i32>
  %s = "stablehlo.reshape"(%n) : (tensor<i32>) -> tensor<1xi32>
  %y = "stablehlo.dynamic_reshape"(%x, %s) : (tensor<?xf32>, tensor<1xi32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}
// -----
// A size that is reduced from the data needs all that the reduction reads, its captures too.
// INPUTS: 0:value 1:value 2:value
func.func @f(%x: tensor<?xi32>, %zero: tensor<i32>, %captured: tensor<i32>) -> tensor<?xi32> {
  %n = "stablehlo.reduce"(%x, %zero) ({
  ^bb0(%a: tensor<i32>, %b: tensor<i32>):
    %c = "stablehlo.add"(%a, %captured) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    "stablehlo.return"(%c) : (tensor<i32>) -> ()
  }) {dimensions = array<i64: 0>} : (tensor<?xi32>, tensor<i32>) -> tensor<i32>
  %s = "stablehlo.reshape"(%n) : (tensor<i32>) -> tensor<1xi32>
  %y = "stablehlo.dynamic_iota"(%s) {iota_dimension = 0 : i64} : (tensor<1xi32>) -> tensor<?xi32>
  return %y : tensor<?xi32>
}
// -----
// A scan stacks what its body yields, whose shape may come from the value that it carries.
// INPUTS: 0:value 1:value 0:shape 1:shape
func.func @sized(%x: tensor<?xf32>, %n: tensor<1xi32>) -> tensor<?x?xf32> {
  %y:2 = "chlo.scan"(%x, %n) ({
  ^bb0(%e: tensor<f32>, %k: tensor<1xi32>):
    %row = "stablehlo.dynamic_iota"(%k) {iota_dimension = 0 : i64} : (tensor<1xi32>) -> tensor<?xf32>
    "stablehlo.return"(%row, %k) : (tensor<?xf32>, tensor<1xi32>) -> ()
  }) {dimension = 0 : i64} : (tensor<?xf32>, tensor<1xi32>) -> (tensor<?x?xf32>, tensor<1xi32>)
  return %y#0 : tensor<?x?xf32>
}
func.func @sums(%x: tensor<?xf32>, %zero: tensor<f32>) -> tensor<?xf32> {
  %y:2 = "chlo.scan"(%x, %zero) ({
  ^bb0(%e: tensor<f32>, %sum: tensor<f32>):
    %next = "stablehlo.add"(%e, %sum) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    "stablehlo.return"(%next, %next) : (tensor<f32>, tensor<f32>) -> ()
  }) {dimension = 0 : i64} : (tensor<?xf32>, tensor<f32>) -> (tensor<?xf32>, tensor<f32>)
  return %y#0 : tensor<?xf32>
}
// -----
// The index of a case decides between two shapes.
// INPUTS: 0:value 1:shape 2:shape
func.func @f(%i: tensor<i32>, %x: tensor<?xf32>, %z: tensor<?xf32>) -> tensor<?xf32> {
  %y = "stablehlo.case"(%i) ({
    "stablehlo.return"(%x) : (tensor<?xf32>) -> ()
  }, {
    "stablehlo.return"(%z) : (tensor<?xf32>) -> ()
  }) : (tensor<i32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}
// -----
// It does not where the type is static, or where both arms give one shape.
// INPUTS: 1:shape 2:shape 3:shape
func.func @f(%i: tensor<i32>, %x: tensor<?xf32>, %a: tensor<2xf32>, %b: tensor<2xf32>) -> (tensor<?xf32>, tensor<2xf32>) {
  %y:2 = "stablehlo.case"(%i) ({
    "stablehlo.return"(%x, %a) : (tensor<?xf32>, tensor<2xf32>) -> ()
  }, {
    %n = "stablehlo.negate"(%x) : (tensor<?xf32>) -> tensor<?xf32>
    "stablehlo.return"(%n, %b) : (tensor<?xf32>, tensor<2xf32>) -> ()
  }) : (tensor<i32>) -> (tensor<?xf32>, tensor<2xf32>)
  return %y#0, %y#1 : tensor<?xf32>, tensor<2xf32>
}
// -----
// A loop whose value grows needs its counter and its limit.
// INPUTS: 0:shape 1:value 2:value
func.func @f(%x: tensor<?xf32>, %start: tensor<i32>, %limit: tensor<i32>) -> tensor<?xf32> {
  %y:2 = "stablehlo.while"(%x, %start) ({
  ^bb0(%v: tensor<?xf32>, %i: tensor<i32>):
    %go = "stablehlo.compare"(%i, %limit) : (tensor<i32>, tensor<i32>) -> tensor<i1>
    "stablehlo.return"(%go) : (tensor<i1>) -> ()
  }, {
  ^bb0(%v: tensor<?xf32>, %i: tensor<i32>):
    %next = "stablehlo.concatenate"(%v, %v) {dimension = 0 : i64} : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    %j = "stablehlo.add"(%i, %i) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    "stablehlo.return"(%next, %j) : (tensor<?xf32>, tensor<i32>) -> ()
  }) : (tensor<?xf32>, tensor<i32>) -> (tensor<?xf32>, tensor<i32>)
  return %y#0 : tensor<?xf32>
}
// -----
// One whose value keeps its shape needs neither.
// INPUTS: 0:shape
func.func @f(%x: tensor<?xf32>, %start: tensor<i32>, %limit: tensor<i32>) -> tensor<?xf32> {
  %y:2 = "stablehlo.while"(%x, %start) ({
  ^bb0(%v: tensor<?xf32>, %i: tensor<i32>):
    %go = "stablehlo.compare"(%i, %limit) : (tensor<i32>, tensor<i32>) -> tensor<i1>
    "stablehlo.return"(%go) : (tensor<i1>) -> ()
  }, {
  ^bb0(%v: tensor<?xf32>, %i: tensor<i32>):
    %next = "stablehlo.multiply"(%v, %x) : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    %j = "stablehlo.add"(%i, %i) : (tensor<i32>, tensor<i32>) -> tensor<i32>
    "stablehlo.return"(%next, %j) : (tensor<?xf32>, tensor<i32>) -> ()
  }) : (tensor<?xf32>, tensor<i32>) -> (tensor<?xf32>, tensor<i32>)
  return %y#0 : tensor<?xf32>
}
// -----
// TOSA's conditional passes its operands to its arms.
// INPUTS: 0:value 1:shape 2:shape
func.func @f(%c: tensor<i1>, %x: tensor<?xf32>, %z: tensor<?xf32>, %unused: tensor<?xf32>) -> tensor<?xf32> {
  %y = "tosa.cond_if"(%c, %x, %z, %unused) ({
  ^bb0(%a: tensor<?xf32>, %b: tensor<?xf32>, %u: tensor<?xf32>):
    %s = tosa.add %a, %a : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    tosa.yield %s : tensor<?xf32>
  }, {
  ^bb0(%a: tensor<?xf32>, %b: tensor<?xf32>, %u: tensor<?xf32>):
    tosa.yield %b : tensor<?xf32>
  }) : (tensor<i1>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}
// -----
// A linalg op has the shape of its destination, and a zero point gives no extent.
// NEEDS: 21 or later, in which a zero point is an operand
// INPUTS: 1:value 3:shape
func.func @f(%x: tensor<?x?xf32>, %n: index, %zero: tensor<1xf32>, %b: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %e = tensor.empty(%n, %n) : tensor<?x?xf32>
  %m = linalg.matmul ins(%x, %x : tensor<?x?xf32>, tensor<?x?xf32>) outs(%e : tensor<?x?xf32>) -> tensor<?x?xf32>
  %s = tosa.add %m, %b : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
  %y = tosa.negate %s, %zero, %zero : (tensor<?x?xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}
// -----
// A size that a counted loop computes needs the bounds. A loop that only fills a tensor does not.
// INPUTS: 0:value 1:value
func.func @f(%one: index, %n: index, %m: index, %x: f32) -> tensor<?xf32> {
  %size = scf.for %i = %one to %n step %one iter_args(%s = %one) -> index {
    %t = arith.addi %s, %s : index
    scf.yield %t : index
  }
  %e = tensor.empty(%size) : tensor<?xf32>
  %y = scf.for %i = %one to %m step %one iter_args(%v = %e) -> tensor<?xf32> {
    %w = tensor.insert %x into %v[%i] : tensor<?xf32>
    scf.yield %w : tensor<?xf32>
  }
  return %y : tensor<?xf32>
}
// -----
// One bit selects a whole buffer or tensor, with its shape. A mask does not, and a number has only one shape.
// INPUTS: 0:value 1:shape 2:shape 0:value 1:shape 2:shape 0:shape 1:shape 2:shape 0:shape 1:shape 2:shape
func.func @buffers(%c: i1, %x: memref<?xf32>, %z: memref<?xf32>) -> memref<?xf32> {
  %y = arith.select %c, %x, %z : memref<?xf32>
  return %y : memref<?xf32>
}
func.func @unranked(%c: i1, %x: tensor<*xf32>, %z: tensor<*xf32>) -> tensor<*xf32> {
  %y = arith.select %c, %x, %z : tensor<*xf32>
  return %y : tensor<*xf32>
}
func.func @mask(%c: tensor<?xi1>, %x: tensor<?xf32>, %z: tensor<?xf32>) -> tensor<?xf32> {
  %y = arith.select %c, %x, %z : tensor<?xi1>, tensor<?xf32>
  return %y : tensor<?xf32>
}
func.func @numbers(%c: i1, %x: index, %z: index) -> index {
  %y = arith.select %c, %x, %z : index
  return %y : index
}
// -----
// A branch needs its condition.
// INPUTS: 0:value 1:shape 2:shape
func.func @f(%c: i1, %x: tensor<?xf32>, %z: tensor<?xf32>) -> tensor<?xf32> {
  cf.cond_br %c, ^left, ^right
^left:
  return %x : tensor<?xf32>
^right:
  return %z : tensor<?xf32>
}
// -----
// A private function's results are needed only as its callers need them.
// INPUTS: 0:shape 0:shape
func.func @f(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %y:2 = call @g(%x, %n) : (tensor<?xf32>, index) -> (tensor<?xf32>, tensor<?xf32>)
  return %y#0 : tensor<?xf32>
}
func.func private @g(%x: tensor<?xf32>, %n: index) -> (tensor<?xf32>, tensor<?xf32>) {
  %e = tensor.empty(%n) : tensor<?xf32>
  return %x, %e : tensor<?xf32>, tensor<?xf32>
}
// -----
// An op with no rule needs its operands and its yields, if anything is needed of it. Each name gets one warning.
// INPUTS: 0:value 1:value
// WARNINGS: 1
func.func @f(%x: tensor<?xf32>, %captured: tensor<?xf32>, %logged: tensor<?xf32>) -> tensor<?xf32> {
  "my.log"(%logged) : (tensor<?xf32>) -> ()
  %a = "my.op"(%x) : (tensor<?xf32>) -> tensor<?xf32>
  %y = "my.op"(%a) ({
    "my.yield"(%captured) : (tensor<?xf32>) -> ()
  }) : (tensor<?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}
// -----
// No input fixes a size that is read from memory.
// INPUTS: 0:value
// WARNINGS: 1
func.func @f(%m: memref<index>) -> tensor<?xf32> {
  %n = memref.load %m[] : memref<index>
  %y = tensor.empty(%n) : tensor<?xf32>
  return %y : tensor<?xf32>
}
// -----
// With no entry point nothing is asked for.
// INPUTS:
// WARNINGS: 1
func.func private @f(%x: tensor<?xf32>) -> tensor<?xf32> {
  return %x : tensor<?xf32>
}
// -----
// `results` takes the place of the attributes. Without it an op with no rule is an error, and so is a bad level.
// RUN: reference 'regraft-constraints{results=rank}' $s 2>said >out && grep -q 'input #1 constrained to: rank' said
// RUN: status 1 reference regraft-constraints $s 2>said && grep -q "error: no policy accepts 'my.op'" said
// RUN: status 1 reference 'regraft-constraints{results=size}' $s 2>said && grep -q "takes rank, shape or value, not 'size'" said
// RUN: status 1 reference 'regraft-constraints{results=rank attribute=a}' $s 2>said && grep -q "excludes 'attribute'" said
func.func @f(%x: tensor<*xf32>, %z: tensor<*xf32>) -> (tensor<*xf32> {tf.constraint = "shape"}, tensor<*xf32> {tf.constraint = "value"}) {
  %y = "my.op"(%x) : (tensor<*xf32>) -> tensor<*xf32>
  return %y, %z : tensor<*xf32>, tensor<*xf32>
}
// -----
// A size that takes real work to compute ends one group, and the next needs its value.
// RUN: mlir 'regraft-partition{constraints explain}' --allow-unregistered-dialect $s 2>&1 >out | check
// RUN: reference 'regraft-partition{constraints explain}' $s 2>&1 >out | check
// CHECK: remark: group 0: 2 ops{{.*}}input #0 constrained to: shape
// CHECK: remark: group 1: 2 ops{{.*}}input #0 constrained to: value
// CHECK: remark: not merged: {{.*}}a constraint could not be pushed through the group
func.func @f(%x: tensor<?xi32>) -> tensor<?xi32> {
  %n = "stablehlo.dot"(%x, %x) : (tensor<?xi32>, tensor<?xi32>) -> tensor<i32>
  %s = "stablehlo.reshape"(%n) : (tensor<i32>) -> tensor<1xi32>
  %a = "stablehlo.dynamic_iota"(%s) {iota_dimension = 0 : i64} : (tensor<1xi32>) -> tensor<?xi32>
  %y = "stablehlo.add"(%a, %a) : (tensor<?xi32>, tensor<?xi32>) -> tensor<?xi32>
  return %y : tensor<?xi32>
}
// -----
// No group could ask for the shape of a tensor that a body captures. A body with only numbers joins one.
// RUN: mlir 'regraft-partition{constraints explain}' $s 2>&1 >out | check
// RUN: reference 'regraft-partition{constraints explain}' $s 2>&1 >out | check
// CHECK: remark: group {{[0-9]}}: 2 ops, 3 inputs, 1 output; {{.*}}constrained to: shape
func.func @f(%x: tensor<?xf32>, %n: index, %k: f32) -> tensor<?xf32> {
  %a = tensor.generate %n {
  ^bb0(%i: index):
    %e = tensor.extract %x[%i] : tensor<?xf32>
    tensor.yield %e : f32
  } : tensor<?xf32>
  %b = tensor.generate %n {
  ^bb0(%i: index):
    tensor.yield %k : f32
  } : tensor<?xf32>
  %y = arith.addf %a, %b : tensor<?xf32>
  return %y : tensor<?xf32>
}
// -----
// The ops that MLIR 22 has dropped have rules too.
// NEEDS: 21 or earlier, for `vector.splat`
// INPUTS: 0:value 1:value
func.func @f(%n: index, %lane: i32) -> tensor<?xf32> {
  %a = vector.splat %n : vector<2xindex>
  %b = vector.insertelement %n, %a[%lane : i32] : vector<2xindex>
  %size = vector.extractelement %b[%lane : i32] : vector<2xindex>
  %y = tensor.empty(%size) : tensor<?xf32>
  return %y : tensor<?xf32>
}
// -----
// So do those that MLIR 21 has renamed or dropped. A permutation decides a shape.
// NEEDS: 20 or earlier, for the older names
// INPUTS: 0:shape 1:value 0:shape 1:shape 1:shape
func.func @renamed(%x: tensor<?x?xi32>, %order: tensor<2xi32>) -> memref<?x?xi32> {
  %a = tosa.int_div %x, %x : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  %b = tosa.reduce_prod %a {axis = 0 : i32} : (tensor<?x?xi32>) -> tensor<1x?xi32>
  %c = tosa.transpose %b, %order : (tensor<1x?xi32>, tensor<2xi32>) -> tensor<?x?xi32>
  %m = bufferization.to_memref %c : tensor<?x?xi32> to memref<?x?xi32>
  return %m : memref<?x?xi32>
}
func.func @dense(%x: tensor<?x4xf32>, %w: tensor<2x4xf32>, %bias: tensor<2xf32>) -> tensor<?x2xf32> {
  %y = tosa.fully_connected %x, %w, %bias : (tensor<?x4xf32>, tensor<2x4xf32>, tensor<2xf32>) -> tensor<?x2xf32>
  return %y : tensor<?x2xf32>
}
func.func @packed(%x: tensor<?xf32>, %into: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %y = tensor.pack %x inner_dims_pos = [0] inner_tiles = [4] into %into : tensor<?xf32> -> tensor<?x4xf32>
  return %y : tensor<?x4xf32>
}
