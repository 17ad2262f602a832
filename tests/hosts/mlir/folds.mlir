// A lowering folds an op first. A function must not return what becomes a constant.
// RUN: within folds && both 'regraft-partition{ops=tosa.*,arith.subi,arith.maxsi}' gives 16
%q = tosa.mul %p, %zero, %shift : (!v, !v, tensor<1xi8>) -> !v

// -----
// RUN: within folds && both 'regraft-partition{ops=tosa.*,arith.subi,arith.maxsi}' gives 16
%q = tosa.intdiv %zero, %p : (!v, !v) -> !v

// -----
// RUN: within folds && both 'regraft-partition{ops=tosa.*,arith.subi,arith.maxsi}' gives 16
%true = "tosa.const"() <{values = dense<true> : tensor<4xi1>}> : () -> tensor<4xi1>
%q = tosa.select %true, %one, %p : (tensor<4xi1>, !v, !v) -> !v

// -----
// RUN: within folds && both 'regraft-partition{ops=tosa.*,arith.subi,arith.maxsi}' gives 16
%q = arith.subi %p, %p : !v

// -----
// Nor what becomes another of its results.
// RUN: within folds && both 'regraft-partition{ops=tosa.*,arith.subi,arith.maxsi}' gives 16
%q = tosa.add %zero, %p : (!v, !v) -> !v

// -----
// RUN: within folds && both 'regraft-partition{ops=tosa.*,arith.subi,arith.maxsi}' gives 16
%q = tosa.mul %p, %one, %shift : (!v, !v, tensor<1xi8>) -> !v

// -----
// RUN: within folds && both 'regraft-partition{ops=tosa.*,arith.subi,arith.maxsi}' gives 16
%q = tosa.cast %p : (!v) -> !v

// -----
// NEEDS: 21 or later, in which a permutation is an attribute
// RUN: within folds && both 'regraft-partition{ops=tosa.*,arith.subi,arith.maxsi}' gives 16
%q = tosa.transpose %p {perms = array<i32: 0>} : (!v) -> !v

// -----
// NEEDS: 20 or earlier, in which a permutation is an operand
// RUN: within folds && both 'regraft-partition{ops=tosa.*,arith.subi,arith.maxsi}' gives 16
%order = "tosa.const"() <{value = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
%q = tosa.transpose %p, %order : (!v, tensor<1xi32>) -> !v

// -----
// RUN: within folds && both 'regraft-partition{ops=tosa.*,tensor.expand_shape,tensor.collapse_shape}' gives 16
%rows = tensor.expand_shape %p [[0, 1]] output_shape [1, 4] : !v into tensor<1x4xi32>
%same = tosa.reduce_product %rows {axis = 0 : i32} : (tensor<1x4xi32>) -> tensor<1x4xi32>
%q = tensor.collapse_shape %same [[0, 1]] : tensor<1x4xi32> into !v

// -----
// RUN: within folds && both 'regraft-partition{ops=tosa.*,arith.subi,arith.maxsi}' gives 16
%q = arith.maxsi %p, %p : !v

// -----
// Any other constant is no obstacle.
// RUN: within folds && both 'regraft-partition{ops=tosa.*}' gives 16
// RUN: within folds && alike 'regraft-partition{ops=tosa.*}' | grep ':2 = call @outlined'
%some = "tosa.const"() <{values = dense<[0, 0, 1, 0]> : !v}> : () -> !v
%q = tosa.mul %p, %some, %shift : (!v, !v, tensor<1xi8>) -> !v
