// `regraft-prune{functions}` erases the private functions that nothing live uses: here, those named "gone".
// RUN: both 'regraft-prune{functions}' $s && count 0 @gone out && count $(grep -c 'private @kept' $s) 'func private @kept' out
// RUN: both regraft-prune $s && grep -q 'private @gone' out
// -----
// One that nothing calls, and what only it calls.
func.func private @gone_leaf() { return }
func.func private @gone() {
  call @gone_leaf() : () -> ()
  call @kept() : () -> ()
  return
}
func.func private @kept() { return }
func.func @main() {
  call @kept() : () -> ()
  return
}
// -----
// A cycle.
func.func private @gone_even(%x: i32) -> i32 {
  %r = call @gone_odd(%x) : (i32) -> i32
  return %r : i32
}
func.func private @gone_odd(%x: i32) -> i32 {
  %r = call @gone_even(%x) : (i32) -> i32
  return %r : i32
}
// -----
// A mention by a live op keeps a function. One by a dead op, or in a dead function, does not.
func.func private @kept() { return }
func.func private @gone_by_op() { return }
func.func private @gone_by_function() { return }
func.func private @gone() -> (() -> ()) {
  %f = constant @gone_by_function : () -> ()
  return %f : () -> ()
}
func.func @main() -> (() -> ()) {
  %unused = constant @gone_by_op : () -> ()
  %f = constant @kept : () -> ()
  return %f : () -> ()
}
// -----
// A function's own attributes count for as long as it does.
func.func private @kept() { return }
func.func private @gone_helper() { return }
func.func private @gone() attributes {helper = @gone_helper} { return }
func.func @main() attributes {helper = @kept} { return }
// -----
// An unknown op or the module itself may name a function.
module attributes {test.entry = @kept_by_module} {
  func.func private @kept_by_module() { return }
  func.func private @kept_by_op() { return }
  func.func private @gone() { return }
  "test.table"() {entries = [{f = @kept_by_op}]} : () -> ()
}
// -----
// Each nested module has its own names.
module @outer {
  module @inner {
    func.func private @gone() { return }
    func.func private @kept() { return }
    func.func @main() {
      call @kept() : () -> ()
      return
    }
  }
}
// -----
// What only a dead caller read of a live function goes in the same run.
// RUN: both 'regraft-prune{functions}' $s && check <out
// CHECK-NOT: @gone
// CHECK: func private @kept(%arg0: i32) -> i32
func.func private @gone(%x: i32, %m: memref<i32>) {
  %r:2 = call @kept(%x, %x) : (i32, i32) -> (i32, i32)
  memref.store %r#1, %m[] : memref<i32>
  return
}
func.func private @kept(%x: i32, %y: i32) -> (i32, i32) { return %x, %y : i32, i32 }
func.func @main(%x: i32) -> i32 {
  %r:2 = call @kept(%x, %x) : (i32, i32) -> (i32, i32)
  return %r#0 : i32
}
// -----
// A pass on one function cannot erase others.
// RUN: refuses 'must run on a module' mlir 'func.func(regraft-prune{functions})' $folder/sample.txt
