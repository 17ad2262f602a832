// A shape of TOSA must come from the op that makes it.
// NEEDS: 21 or later, in which `tosa.reshape` takes a shape
// EVERY-PASS: yes
// PIPELINE: regraft-sink-constants,regraft-sink,regraft-hoist

func.func @reshaped(%t: tensor<4xf32>) -> tensor<2x2xf32> {
  %shape = tosa.const_shape {values = dense<[2, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %r = tosa.reshape %t, %shape : (tensor<4xf32>, !tosa.shape<2>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}
