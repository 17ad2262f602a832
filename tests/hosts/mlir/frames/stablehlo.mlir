// The case defines %r.
!t = tensor<4xf32>
!s = tensor<f32>
!i = tensor<i32>
!p = tensor<i1>
!k = !stablehlo.token
func.func @f(%x: !t, %y: !t, %s: !s, %n: !i, %p: !p, %k: !k) -> !t {
  // CASE
  return %r : !t
}
func.func private @square(%a: !t, %unused: !t) -> !t {
  %b = "stablehlo.multiply"(%a, %a) : (!t, !t) -> !t
  return %b : !t
}
func.func private @noisy(%a: !t) -> !t {
  %b = call @log(%a) : (!t) -> !t
  return %b : !t
}
func.func private @log(%a: !t) -> !t {
  "stablehlo.custom_call"(%a) <{call_target_name = "log", has_side_effect = true}> : (!t) -> ()
  return %a : !t
}
