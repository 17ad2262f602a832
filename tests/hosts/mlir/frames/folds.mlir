// The case computes %q from %p, which is 6 throughout. A write to %q must neither fault nor change %p.
!v = tensor<4xi32>
func.func @f(%x: !v, %k: i32, %i: index) -> i32 {
  %c0 = arith.constant 0 : index
  %zero = "tosa.const"() <{values = dense<0> : !v}> : () -> !v
  %one = "tosa.const"() <{values = dense<1> : !v}> : () -> !v
  %shift = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %p = tosa.add %x, %x : (!v, !v) -> !v
  // CASE
  %written = tensor.insert %k into %q[%i] : !v
  %a = tensor.extract %written[%c0] : !v
  %b = tensor.extract %p[%c0] : !v
  %r = arith.addi %a, %b : i32
  return %r : i32
}
func.func @main() -> i32 {
  %x = arith.constant dense<3> : !v
  %k = arith.constant 10 : i32
  %i = arith.constant 0 : index
  %r = call @f(%x, %k, %i) : (!v, i32, index) -> i32
  return %r : i32
}
