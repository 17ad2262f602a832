// TensorFlow's whole route: cluster by constraint policy and device, wrap, outline.
// PIPELINE: regraft-partition{constraints key=device wrap-in=tf_device.cluster} => WRAP
// PIPELINE: regraft-partition{constraints key=device wrap-in=tf_device.cluster},regraft-outline{regions-of=tf_device.cluster call-op=tf_device.cluster_func callee-attr=func name=_func} => CALL

// WRAP:      "tf_device.cluster"
// WRAP-NEXT:   arith.addf
// WRAP-NEXT:   arith.mulf
// WRAP-NEXT:   "tf_device.return"
// WRAP-NEXT: {device = "/gpu:0"}
// WRAP-NEXT: "tf_device.cluster"
// WRAP-NEXT:   arith.subf
// WRAP-NEXT:   "tf_device.return"
// WRAP-NEXT: {device = "/cpu:0"}
// WRAP-NEXT: "tf.Print"

// CALL:      %[[G:.*]] = "tf_device.cluster_func"(%arg0) {device = "/gpu:0", func = @_func}
// CALL-NEXT: %[[C:.*]] = "tf_device.cluster_func"(%[[G]], %arg0) {device = "/cpu:0", func = @_func_0}
// CALL-NEXT: "tf.Print"(%[[C]])
// CALL:      func.func private @_func(
// CALL-NEXT:   arith.addf
// CALL-NEXT:   arith.mulf
// CALL:      func.func private @_func_0(
// CALL-NEXT:   arith.subf
func.func @model(%x: tensor<?xf32>) -> tensor<?xf32> {
  %a = arith.addf %x, %x {device = "/gpu:0"} : tensor<?xf32>
  %b = arith.mulf %a, %a {device = "/gpu:0"} : tensor<?xf32>
  %c = arith.subf %b, %x {device = "/cpu:0"} : tensor<?xf32>
  "tf.Print"(%c) {device = "/cpu:0"} : (tensor<?xf32>) -> ()
  return %c : tensor<?xf32>
}
