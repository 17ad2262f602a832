// The option `backends`, on which regraft-opt and the plugin must agree.
// -----
// The first back end that takes an op gets it, and its functions are named and marked.
// RUN: backends npu '{"ops": ["*", "!arith.subi"], "types": ["i32"]}' dsp '{"ops": ["arith.*"]}'
// RUN: both 'regraft-partition{backends=b.json}' && check <out && count 0 warning said
// CHECK: func.func @real
// CHECK-NEXT: math.exp
// CHECK: @npu_0({{.*}} attributes {regraft.backend = "npu"}
// CHECK-NEXT: arith.addi
// CHECK-NEXT: arith.muli
// CHECK: @dsp_0({{.*}} attributes {regraft.backend = "dsp"}
// CHECK-NEXT: arith.subi
// CHECK: @dsp_1(
// CHECK-NEXT: arith.mulf
// -----
// A later run leaves those functions and their calls alone.
// RUN: backends npu '{"ops": ["arith.*"]}'
// RUN: both 'regraft-partition{backends=b.json}' && mv out first
// RUN: both 'regraft-partition{backends=b.json}' first && cmp first out
// RUN: both regraft-partition first && count 1 'private @outlined' out && check <out
// CHECK: private @outlined
// CHECK-NEXT: math.exp
// CHECK-NEXT: return
// -----
// A wrapper is marked too, and is not wrapped again.
// RUN: backends npu '{"ops": ["*"]}'
// RUN: both 'regraft-partition{backends=b.json wrap-in=scf.execute_region}' && mv out first
// RUN: count 2 'regraft.backend = "npu"' first
// RUN: both 'regraft-partition{backends=b.json wrap-in=scf.execute_region}' first && cmp first out
// RUN: both regraft-partition first && cmp first out
// -----
// Nothing moves or merges across the border of a marked wrapper, and what is outlined from it is marked.
// RUN: mlir-opt $s >first && both regraft-hoist,regraft-sink,regraft-cse first && cmp first out
// RUN: both regraft-outline $s && check <out
// RUN: both 'regraft-outline{ops=scf.if}' $s && check <out
// CHECK: private @outlined({{.*}} attributes {regraft.backend = "npu"}
func.func @f(%x: f32, %p: i1, %n: index) -> f32 {
  %a = arith.addf %x, %x : f32
  %r = scf.for %i = %n to %n step %n iter_args(%v = %a) -> f32 {
    %h = math.sqrt %v : f32
    %w = scf.execute_region -> f32 {
      %b = arith.addf %x, %x : f32
      %c = scf.if %p -> f32 {
        scf.yield %h : f32
      } else {
        scf.yield %v : f32
      }
      %d = arith.mulf %b, %c : f32
      scf.yield %d : f32
    } {regraft.backend = "npu"}
    scf.yield %w : f32
  }
  return %r : f32
}
// -----
// What is outlined from a back end's function is that back end's.
// RUN: backends npu '{"ops": ["math.exp"]}'
// RUN: both 'regraft-partition{backends=b.json},regraft-outline{ops=math.exp}' && count 2 'backend = "npu"' out
// -----
// Twins are merged only within a back end.
// RUN: both regraft-deduplicate $s && count 1 '"npu"' out && count 1 '"dsp"' out
func.func private @a() attributes {regraft.backend = "npu"} { return }
func.func private @b() attributes {regraft.backend = "dsp"} { return }
func.func private @c() attributes {regraft.backend = "npu"} { return }
// -----
// Types are those of elements, and a scalar has a static shape.
// RUN: backends npu '{"ops": ["*"], "types": ["f16", "complex<f32>"], "static_shapes": true}'
// RUN: both 'regraft-partition{backends=b.json}' $s && check <out
// CHECK: func.func @f
// CHECK-COUNT-4: call @npu_
// CHECK-NEXT: "test.make"() : () -> tensor<?xf16>
// CHECK-NEXT: "test.make"() : () -> tensor<*xf16>
// CHECK-NEXT: "test.make"() : () -> (f16, f32)
// CHECK-NEXT: "test.make"() : () -> vector<[4]xf16>
func.func @f() {
  %a = "test.make"() : () -> f16
  %b = "test.make"() : () -> tensor<2x3xf16>
  %c = "test.make"() : () -> tensor<2xvector<4xf16>>
  %d = "test.make"() : () -> tensor<2xcomplex<f32>, "encoded">
  %e = "test.make"() : () -> tensor<?xf16>
  %f = "test.make"() : () -> tensor<*xf16>
  %g:2 = "test.make"() : () -> (f16, f32)
  %h = "test.make"() : () -> vector<[4]xf16>
  return
}
// -----
// Attributes compare as numbers, strings and lists, however they are written.
// RUN: backends npu '{"ops": ["*"], "attributes": {"a": [1, 0.1, "x y", [2, 2], ["p", 3], [], "#my.mode<fast>"]}}'
// RUN: both 'regraft-partition{backends=b.json}' $s && count 13 'call @npu_' out && check <out
// CHECK: func.func @f
// CHECK-COUNT-6: test.no
// CHECK: return
func.func @f() {
  "test.yes"() {a = 1 : i32} : () -> ()
  "test.yes"() {a = true} : () -> ()
  "test.yes"() {a} : () -> ()
  "test.yes"() {a = 1.0 : f16} : () -> ()
  "test.yes"() {a = 0.1 : f32} : () -> ()
  "test.yes"() {a = 0.1 : f64} : () -> ()
  "test.yes"() {a = "x y"} : () -> ()
  "test.yes"() {a = array<i64: 2, 2>} : () -> ()
  "test.yes"() {a = array<i64>} : () -> ()
  "test.yes"() {a = [2, 2 : i8]} : () -> ()
  "test.yes"() {a = ["p", 3]} : () -> ()
  "test.yes"() {a = dense<2> : tensor<2xi64>} : () -> ()
  "test.yes"() {a = #my.mode<fast>} : () -> ()
  "test.no"() : () -> ()
  "test.no"() {a = "1"} : () -> ()
  "test.no"() {a = [1]} : () -> ()
  "test.no"() {a = "xy"} : () -> ()
  "test.no"() {a = dense<[2, 3]> : tensor<2xi64>} : () -> ()
  "test.no"() {a = dense<2> : tensor<2x2xi64>} : () -> ()
  return
}
// -----
// An operand that must be constant stays one in the function.
// RUN: backends npu '{"ops": ["arith.muli"], "constant_inputs": [1]}'
// RUN: both 'regraft-partition{backends=b.json}' $s && check <out
// CHECK: call @npu_0(%arg0)
// CHECK-NEXT: arith.muli
// CHECK: private @npu_0
// CHECK-NEXT: arith.constant 3
func.func @f(%x: i32) -> i32 {
  %c = arith.constant 3 : i32
  %a = arith.muli %x, %c : i32
  %b = arith.muli %c, %a : i32
  return %b : i32
}
// -----
// A constant that a wrapper needs joins no other wrapper, in this run or a later one.
// RUN: backends npu '{"ops": ["arith.muli"], "constant_inputs": [1]}' dsp '{"ops": ["*"]}'
// RUN: both 'regraft-partition{backends=b.json wrap-in=scf.execute_region},regraft-partition' $s && check <out
// CHECK: %[[C:.*]] = arith.constant 3
// CHECK: arith.muli %{{.*}}, %[[C]]
func.func @f(%x: i32) -> i32 {
  %c = arith.constant 3 : i32
  %a = arith.addi %x, %c : i32
  %b = arith.muli %a, %c : i32
  return %b : i32
}
// -----
// The code in a region must be supported too, but the body of a named op is part of that op.
// RUN: backends npu '{"ops": ["linalg.*"]}' dsp '{"ops": ["linalg.*", "math.erf"]}'
// RUN: both 'regraft-partition{backends=b.json}' $s && check <out
// CHECK: private @npu_0
// CHECK-NEXT: linalg.matmul
// CHECK: private @dsp_0
// CHECK-NEXT: linalg.map
func.func @f(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %a = linalg.matmul ins(%x, %x : tensor<2x2xf32>, tensor<2x2xf32>) outs(%x : tensor<2x2xf32>) -> tensor<2x2xf32>
  %b = linalg.map { math.erf } ins(%a : tensor<2x2xf32>) outs(%x : tensor<2x2xf32>)
  return %b : tensor<2x2xf32>
}
// -----
// A barred type crosses no boundary, and a cheap producer is copied.
// RUN: both 'regraft-partition{ops=arith.cmpi,arith.extui bar-types=i1 copy=arith.subi}' $s && check <out
// RUN: count 0 warning said
// CHECK: call @outlined(%arg0, %arg1)
// CHECK-NEXT: arith.cmpi eq
// CHECK: private @outlined
// CHECK-NEXT: arith.subi
func.func @f(%x: i32, %y: i32) -> (i32, i1) {
  %d = arith.subi %x, %y : i32
  %p = arith.cmpi slt, %d, %y : i32
  %a = arith.extui %p : i1 to i32
  %q = arith.cmpi eq, %a, %y : i32
  return %a, %q : i32, i1
}
// -----
// A type of another IR, and a name without its dialect, get warnings.
// RUN: backends npu '{"ops": ["addi", "linalg.matmul"], "types": ["float", "si8", "bf16", "!my.type"]}'
// RUN: both 'regraft-partition{backends=b.json}' && count 4 warning: said
// RUN: count 2 "'float', which is not an element type" said && count 2 "did you mean 'arith.addi'?" said
// -----
// A bad file is an error, and no output replaces a good one.
// RUN: sample && backends npu '{"ops": [1]}'
// RUN: refuses 'b.json: backends[0].rules[0].ops[0]: expected a string' mlir 'regraft-partition{backends=b.json}' in.mlir
// RUN: backends npu '{"ops": ["*"]}' && cp b.json kept.json
// RUN: refuses 'it is the output' driver '--pass-pipeline=regraft-partition{backends=b.json}' in.mlir -o b.json
// RUN: refuses 'it is the file of back ends' mlir 'regraft-partition{backends=b.json dot=b.json}' in.mlir
// RUN: cmp b.json kept.json
// -----
// The file may be a pipe, though a nested pass needs it for each function.
// RUN: backends npu '{"ops": ["*"]}'
// RUN: cat b.json | mlir 'func.func(regraft-partition{backends=- wrap-in=scf.execute_region})' $folder/sample.txt >out
// RUN: count 2 'regraft.backend = "npu"' out
