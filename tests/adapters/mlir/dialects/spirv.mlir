// A spirv.func gains no calls, its structured regions keep their shape, its pointers cross no call, and
// its ops keep their constants.
// EVERY-PASS: yes
// PIPELINE: regraft-partition{ops=spirv.AccessChain,spirv.ConvertSToF,spirv.mlir.selection}

// CHECK-LABEL: spirv.func @count
// CHECK-NOT:     call
// CHECK-LABEL: func.func @field
spirv.module Logical GLSL450 {
  spirv.func @count(%n: i32, %go: i1) -> i32 "None" {
    %zero = spirv.Constant 0 : i32
    %one = spirv.Constant 1 : i32
    %cell = spirv.Variable init(%zero) : !spirv.ptr<i32, Function>
    spirv.mlir.loop {
      spirv.Branch ^header(%zero, %one : i32, i32)
    ^header(%i: i32, %dead: i32):
      %more = spirv.SLessThan %i, %n : i32
      spirv.BranchConditional %more, ^body, ^merge
    ^body:
      %twice = spirv.IAdd %n, %n : i32
      spirv.Store "Function" %cell, %twice : i32
      spirv.Branch ^continue
    ^continue:
      %next = spirv.IAdd %i, %one : i32
      spirv.Branch ^header(%next, %one : i32, i32)
    ^merge:
      spirv.mlir.merge
    }
    spirv.mlir.selection {
      spirv.BranchConditional %go, ^then, ^merge
    ^then:
      spirv.ReturnValue %one : i32
    ^merge:
      spirv.mlir.merge
    }
    %v = spirv.Load "Function" %cell : i32
    spirv.ReturnValue %v : i32
  }
}

// CHECK:         spirv.AccessChain
// CHECK-LABEL: func.func @early
// CHECK-NEXT:    spirv.mlir.selection
// CHECK-LABEL: func.func private @outlined() -> f32
// CHECK-NEXT:    spirv.Constant 1
func.func @field(%pair: !spirv.ptr<!spirv.struct<(i32, f32)>, Function>) -> f32 {
  %one = spirv.Constant 1 : i32
  %at = spirv.AccessChain %pair[%one] : !spirv.ptr<!spirv.struct<(i32, f32)>, Function>, i32 -> !spirv.ptr<f32, Function>
  %v = spirv.Load "Function" %at : f32
  %step = spirv.ConvertSToF %one : i32 to f32
  %sum = spirv.FAdd %v, %step : f32
  return %sum : f32
}

// A return inside the selection leaves the function, so the selection cannot go into another.
func.func @early(%go: i1, %x: i32) -> i32 {
  spirv.mlir.selection {
    spirv.BranchConditional %go, ^then, ^merge
  ^then:
    spirv.ReturnValue %x : i32
  ^merge:
    spirv.mlir.merge
  }
  return %x : i32
}
