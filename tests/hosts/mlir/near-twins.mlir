// A constant gives way to a parameter only where that means the same.

// -----
// Two functions differ in a number.
// RUN: both 'regraft-deduplicate{similar}' gives 42 && alike 'regraft-deduplicate{similar}' | none_matches @by_five
func.func private @by_two(%x: i32) -> i32 {
  %k = arith.constant 2 : i32
  %a = arith.muli %x, %k : i32
  %b = arith.addi %a, %x : i32
  return %b : i32
}
func.func private @by_five(%x: i32) -> i32 {
  %k = arith.constant 5 : i32
  %a = arith.muli %x, %k : i32
  %b = arith.addi %a, %x : i32
  return %b : i32
}
func.func @main() -> i32 {
  %two = arith.constant 2 : i32
  %six = arith.constant 6 : i32
  %a = call @by_two(%two) : (i32) -> i32
  %b = call @by_five(%six) : (i32) -> i32
  %r = arith.addi %a, %b : i32
  return %r : i32
}

// -----
// Bufferization takes an `affine.for` to run once. It copies a constant before each write, but no parameter.
// RUN: both 'regraft-deduplicate{similar}' gives 42 && both 'regraft-outline{ops=affine.for}' gives 42
func.func private @f() -> i32 {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  %k = arith.constant dense<[1, 1, 1]> : tensor<3xi32>
  %r = affine.for %i = 0 to 3 iter_args(%s = %z) -> i32 {
    %u = tensor.insert %z into %k[%i] : tensor<3xi32>
    %e = tensor.extract %u[%c0] : tensor<3xi32>
    %n = arith.addi %s, %e : i32
    affine.yield %n : i32
  }
  return %r : i32
}
func.func private @g() -> i32 {
  %c0 = arith.constant 0 : index
  %z = arith.constant 0 : i32
  %k = arith.constant dense<[20, 20, 20]> : tensor<3xi32>
  %r = affine.for %i = 0 to 3 iter_args(%s = %z) -> i32 {
    %u = tensor.insert %z into %k[%i] : tensor<3xi32>
    %e = tensor.extract %u[%c0] : tensor<3xi32>
    %n = arith.addi %s, %e : i32
    affine.yield %n : i32
  }
  return %r : i32
}
func.func @main() -> i32 {
  %a = call @f() : () -> i32
  %b = call @g() : () -> i32
  %r = arith.addi %a, %b : i32
  return %r : i32
}

// -----
// It also copies a tensor that is read after the loop.
// RUN: both 'regraft-outline{ops=affine.for}' gives 42 && both 'regraft-outline{blocks=random seed=1}' gives 42
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %n = arith.constant 14 : i32
  %empty = tensor.empty() : tensor<3xi32>
  %k = linalg.fill ins(%n : i32) outs(%empty : tensor<3xi32>) -> tensor<3xi32>
  cf.br ^loop
^loop:
  %sum = affine.for %i = 0 to 3 iter_args(%s = %zero) -> i32 {
    %u = tensor.insert %zero into %k[%i] : tensor<3xi32>
    %e = tensor.extract %u[%c0] : tensor<3xi32>
    %next = arith.addi %s, %e : i32
    affine.yield %next : i32
  }
  cf.br ^after
^after:
  %last = tensor.extract %k[%c0] : tensor<3xi32>
  %r = arith.addi %sum, %last : i32
  return %r : i32
}

// -----
// An isolated region cannot see a parameter.
// RUN: unchanged 'regraft-deduplicate{similar}'
func.func private @f(%a: i32) -> i32 {
  omp.target {
    %k = arith.constant 2 : i32
    %b = arith.muli %k, %k : i32
    %c = arith.addi %b, %k : i32
    vector.print %c : i32
    omp.terminator
  }
  return %a : i32
}
func.func private @g(%a: i32) -> i32 {
  omp.target {
    %k = arith.constant 3 : i32
    %b = arith.muli %k, %k : i32
    %c = arith.addi %b, %k : i32
    vector.print %c : i32
    omp.terminator
  }
  return %a : i32
}
func.func @main(%a: i32) -> i32 {
  %x = call @f(%a) : (i32) -> i32
  %y = call @g(%x) : (i32) -> i32
  return %y : i32
}
