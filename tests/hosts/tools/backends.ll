; The option `backends` on LLVM IR.
; -----
; Rules see element types, constants, predicates and callees, and the program computes the same.
; RUN: backends npu '{"ops": ["mul"], "types": ["i32"], "constant_inputs": [1], "static_shapes": true}' dsp '{"ops": ["icmp"], "attributes": {"predicate": ["slt"]}}, {"ops": ["call"], "attributes": {"callee": ["llvm.smax.i32"]}}'
; RUN: llvm 'regraft-partition<backends=b.json>' -S $s >out 2>said && check <out && count 0 warning said
; RUN: status 37 lli $s && status 37 lli out
; CHECK: %v = call <2 x i32> @npu_0(
; CHECK: %b = mul i32 %a, %a
; CHECK: %w = mul i64 %z, 1
; CHECK: %p = call i1 @dsp_0(
; CHECK: %q = icmp eq
; CHECK: %m = call i32 @dsp_1(
; CHECK-DAG: noinline "regraft.backend"="npu"
; CHECK-DAG: noinline "regraft.backend"="dsp"
define i32 @main() {
  %v = mul <2 x i32> <i32 1, i32 2>, <i32 3, i32 3>
  %a = extractelement <2 x i32> %v, i32 1
  %b = mul i32 %a, %a
  %z = zext i32 %b to i64
  %w = mul i64 %z, 1
  %p = icmp slt i64 %w, 40
  %q = icmp eq i1 %p, true
  %one = zext i1 %q to i32
  %m = call i32 @llvm.smax.i32(i32 %b, i32 %one)
  %r = add i32 %m, %one
  ret i32 %r
}
; -----
; A later run leaves marked functions and their calls alone, and twins are merged only within a back end.
; RUN: llvm 'regraft-partition,regraft-deduplicate' -S $s >out && status 8 lli out
; RUN: count 3 'define internal' out && count 1 'call i32 @outlined' out && count 2 'call i32 @a(' out
define internal i32 @a(i32 %x) "regraft.backend"="npu" {
  %y = add i32 %x, 1
  ret i32 %y
}
define internal i32 @b(i32 %x) "regraft.backend"="dsp" {
  %y = add i32 %x, 1
  ret i32 %y
}
define internal i32 @c(i32 %x) "regraft.backend"="npu" {
  %y = add i32 %x, 1
  ret i32 %y
}
define i32 @main() {
  %a = call i32 @a(i32 1)
  %b = call i32 @b(i32 %a)
  %c = call i32 @c(i32 %b)
  %d = mul i32 %c, 2
  ret i32 %d
}
; -----
; A type of another IR gets a warning, and a bad file an error.
; RUN: backends npu '{"ops": ["*"], "types": ["f32", "float", "i7", "ptr"]}'
; RUN: llvm 'regraft-partition<backends=b.json>' -S $s >out 2>said && count 1 warning said && count 1 "'f32'" said
; RUN: echo '{' >b.json && refuses 'b.json: line 2, column 1' llvm 'regraft-partition<backends=b.json>' -S $s
define void @f() {
  ret void
}
