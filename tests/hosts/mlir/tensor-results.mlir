// Bufferization takes the results of a call for distinct, so a tensor and its reshape are not both returned.
// RUN: both regraft-partition gives 4
func.func @f(%i: index, %j: index, %one: i32, %k: i32) -> i32 {
  %e = tensor.empty() : tensor<4xi32>
  %t = linalg.fill ins(%one : i32) outs(%e : tensor<4xi32>) -> tensor<4xi32>
  %w = tensor.expand_shape %t [[0, 1]] output_shape [2, 2] : tensor<4xi32> into tensor<2x2xi32>
  cf.br ^next
^next:
  %u = tensor.insert %k into %t[%i] : tensor<4xi32>
  cf.br ^last
^last:
  %a = tensor.extract %w[%j, %j] : tensor<2x2xi32>
  %b = tensor.extract %u[%j] : tensor<4xi32>
  %r = arith.addi %a, %b : i32
  return %r : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %k = arith.constant 3 : i32
  %r = call @f(%c0, %c0, %one, %k) : (index, index, i32, i32) -> i32
  return %r : i32
}

// -----
// Nor are they from a part of a block.
// RUN: both 'regraft-partition{ops=linalg.fill,tensor.empty,tensor.expand_shape}' gives 4
func.func @f(%i: index, %j: index, %one: i32, %k: i32) -> i32 {
  %e = tensor.empty() : tensor<4xi32>
  %t = linalg.fill ins(%one : i32) outs(%e : tensor<4xi32>) -> tensor<4xi32>
  %w = tensor.expand_shape %t [[0, 1]] output_shape [2, 2] : tensor<4xi32> into tensor<2x2xi32>
  %u = tensor.insert %k into %t[%i] : tensor<4xi32>
  %a = tensor.extract %w[%j, %j] : tensor<2x2xi32>
  %b = tensor.extract %u[%j] : tensor<4xi32>
  %r = arith.addi %a, %b : i32
  return %r : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %k = arith.constant 3 : i32
  %r = call @f(%c0, %c0, %one, %k) : (index, index, i32, i32) -> i32
  return %r : i32
}

// -----
// Nor are a tensor and its slice.
// RUN: both 'regraft-partition{ops=linalg.fill,tensor.empty,tensor.extract_slice}' eval 'mlir-opt --one-shot-bufferize=bufferize-function-boundaries | lower | returns 4'
func.func @f(%i: index, %j: index, %one: i32, %k: i32) -> i32 {
  %e = tensor.empty() : tensor<4xi32>
  %t = linalg.fill ins(%one : i32) outs(%e : tensor<4xi32>) -> tensor<4xi32>
  %w = tensor.extract_slice %t[0] [2] [1] : tensor<4xi32> to tensor<2xi32>
  %u = tensor.insert %k into %t[%i] : tensor<4xi32>
  %a = tensor.extract %w[%j] : tensor<2xi32>
  %b = tensor.extract %u[%j] : tensor<4xi32>
  %r = arith.addi %a, %b : i32
  return %r : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %k = arith.constant 3 : i32
  %r = call @f(%c0, %c0, %one, %k) : (index, index, i32, i32) -> i32
  return %r : i32
}

// -----
// Nor is one tensor returned twice.
// RUN: both 'regraft-outline' gives 4
func.func @f(%i: index, %j: index, %one: i32, %k: i32) -> i32 {
  %t, %w = scf.execute_region -> (tensor<4xi32>, tensor<4xi32>) {
    %e = tensor.empty() : tensor<4xi32>
    %f = linalg.fill ins(%one : i32) outs(%e : tensor<4xi32>) -> tensor<4xi32>
    scf.yield %f, %f : tensor<4xi32>, tensor<4xi32>
  }
  %u = tensor.insert %k into %t[%i] : tensor<4xi32>
  %a = tensor.extract %w[%j] : tensor<4xi32>
  %b = tensor.extract %u[%j] : tensor<4xi32>
  %r = arith.addi %a, %b : i32
  return %r : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %k = arith.constant 3 : i32
  %r = call @f(%c0, %c0, %one, %k) : (index, index, i32, i32) -> i32
  return %r : i32
}

// -----
// A result that lowering folds to a constant would be read-only, so it is not returned.
// RUN: both 'regraft-partition{ops=tosa.*}' gives 7
func.func @f(%i: index, %j: index, %k: i32) -> i32 {
  %c = "tosa.const"() <{values = dense<2> : tensor<4xi32>}> : () -> tensor<4xi32>
  %t = tosa.add %c, %c : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %u = tensor.insert %k into %t[%i] : tensor<4xi32>
  %a = tensor.extract %u[%j] : tensor<4xi32>
  %b = tensor.extract %u[%i] : tensor<4xi32>
  %r = arith.addi %a, %b : i32
  return %r : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = arith.constant 3 : i32
  %r = call @f(%c0, %c1, %k) : (index, index, i32) -> i32
  return %r : i32
}

// -----
// Nor is arithmetic on copied constants.
// RUN: both 'regraft-partition{ops=arith.muli clone-constants}' gives 7
func.func @f(%i: index, %j: index, %k: i32) -> i32 {
  %c = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %t = arith.muli %c, %c : tensor<4xi32>
  %u = tensor.insert %k into %t[%i] : tensor<4xi32>
  %a = tensor.extract %u[%j] : tensor<4xi32>
  %b = tensor.extract %u[%i] : tensor<4xi32>
  %r = arith.addi %a, %b : i32
  return %r : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = arith.constant 3 : i32
  %r = call @f(%c0, %c1, %k) : (index, index, i32) -> i32
  return %r : i32
}

// -----
// Nor is a splat of one.
// RUN: both 'regraft-partition{ops=tensor.splat clone-constants}' eval 'mlir-opt --canonicalize | gives 7'
func.func @f(%i: index, %j: index, %k: i32) -> i32 {
  %c = arith.constant 4 : i32
  %t = tensor.splat %c : tensor<4xi32>
  %u = tensor.insert %k into %t[%i] : tensor<4xi32>
  %a = tensor.extract %u[%j] : tensor<4xi32>
  %b = tensor.extract %u[%i] : tensor<4xi32>
  %r = arith.addi %a, %b : i32
  return %r : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %k = arith.constant 3 : i32
  %r = call @f(%c0, %c1, %k) : (index, index, i32) -> i32
  return %r : i32
}

// -----
// Two block arguments may be one tensor, so neither is returned.
// RUN: both 'regraft-outline' eval 'gives 4'
func.func @f(%i: index, %j: index, %one: i32, %k: i32) -> i32 {
  %t, %w = scf.execute_region -> (tensor<4xi32>, tensor<4xi32>) {
  %e = tensor.empty() : tensor<4xi32>
  %f = linalg.fill ins(%one : i32) outs(%e : tensor<4xi32>) -> tensor<4xi32>
    cf.br ^next(%f, %f : tensor<4xi32>, tensor<4xi32>)
  ^next(%x: tensor<4xi32>, %y: tensor<4xi32>):
    scf.yield %x, %y : tensor<4xi32>, tensor<4xi32>
  }
  %u = tensor.insert %k into %t[%i] : tensor<4xi32>
  %a = tensor.extract %w[%j] : tensor<4xi32>
  %b = tensor.extract %u[%j] : tensor<4xi32>
  %r = arith.addi %a, %b : i32
  return %r : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %k = arith.constant 3 : i32
  %r = call @f(%c0, %c0, %one, %k) : (index, index, i32, i32) -> i32
  return %r : i32
}

// -----
// A block argument may be a constant.
// RUN: both 'regraft-outline' eval 'gives 6'
func.func @f(%i: index, %j: index, %one: i32, %k: i32) -> i32 {
  %t = scf.execute_region -> tensor<4xi32> {
    %c = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
    cf.br ^next(%c : tensor<4xi32>)
  ^next(%x: tensor<4xi32>):
    scf.yield %x : tensor<4xi32>
  }
  %u = tensor.insert %k into %t[%i] : tensor<4xi32>
  %a = tensor.extract %u[%j] : tensor<4xi32>
  %r = arith.addi %a, %a : i32
  return %r : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %k = arith.constant 3 : i32
  %r = call @f(%c0, %c0, %one, %k) : (index, index, i32, i32) -> i32
  return %r : i32
}

// -----
// An empty tensor is not returned beside what was written into it.
// RUN: both 'regraft-partition{ops=tensor.empty,linalg.fill}' gives 4
func.func @f(%i: index, %j: index, %one: i32, %k: i32) -> i32 {
  %e = tensor.empty() : tensor<4xi32>
  %t = linalg.fill ins(%one : i32) outs(%e : tensor<4xi32>) -> tensor<4xi32>
  %u = tensor.insert %k into %e[%i] : tensor<4xi32>
  %a = tensor.extract %t[%j] : tensor<4xi32>
  %b = tensor.extract %u[%j] : tensor<4xi32>
  %r = arith.addi %a, %b : i32
  return %r : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %k = arith.constant 3 : i32
  %r = call @f(%c0, %c0, %one, %k) : (index, index, i32, i32) -> i32
  return %r : i32
}

// -----
// Nor is a new allocation.
// RUN: both 'regraft-partition{ops=bufferization.alloc_tensor,linalg.fill}' gives 4
func.func @f(%i: index, %j: index, %one: i32, %k: i32) -> i32 {
  %e = bufferization.alloc_tensor() : tensor<4xi32>
  %t = linalg.fill ins(%one : i32) outs(%e : tensor<4xi32>) -> tensor<4xi32>
  %u = tensor.insert %k into %e[%i] : tensor<4xi32>
  %a = tensor.extract %t[%j] : tensor<4xi32>
  %b = tensor.extract %u[%j] : tensor<4xi32>
  %r = arith.addi %a, %b : i32
  return %r : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %k = arith.constant 3 : i32
  %r = call @f(%c0, %c0, %one, %k) : (index, index, i32, i32) -> i32
  return %r : i32
}

// -----
// Nor is a view of an empty tensor.
// RUN: both 'regraft-partition{ops=tensor.*,!tensor.insert,!tensor.extract,linalg.fill}' gives 4
func.func @f(%i: index, %j: index, %one: i32, %k: i32) -> i32 {
  %s = tensor.empty() : tensor<2x2xi32>
  %e = tensor.collapse_shape %s [[0, 1]] : tensor<2x2xi32> into tensor<4xi32>
  %t = linalg.fill ins(%one : i32) outs(%e : tensor<4xi32>) -> tensor<4xi32>
  %u = tensor.insert %k into %e[%i] : tensor<4xi32>
  %a = tensor.extract %t[%j] : tensor<4xi32>
  %b = tensor.extract %u[%j] : tensor<4xi32>
  %r = arith.addi %a, %b : i32
  return %r : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %k = arith.constant 3 : i32
  %r = call @f(%c0, %c0, %one, %k) : (index, index, i32, i32) -> i32
  return %r : i32
}
