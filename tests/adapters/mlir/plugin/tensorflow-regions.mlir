// The hook makes TensorFlow's region ops known, though they are unregistered.
// PIPELINE: regraft-outline{regions-of=tf_device.cluster call-op=tf_device.cluster_func callee-attr=func name=_func}
// PIPELINE: regraft-sink-constants => SINK
// PIPELINE: regraft-defer-asserts => DEFER
// PIPELINE: regraft-isolate => ISOLATE
// PIPELINE: regraft-outline{regions-of=tf_device.launch call-op=tf_device.launch_func callee-attr=func} => CLASH

// CHECK:      "tf_device.cluster_func"(%{{.*}}, %{{.*}}) {func = @_func_0}
// CHECK:      func.func private @_func(
// CHECK-NEXT:   "tf.Add"
// CHECK:      func.func private @_func_0(
// CHECK-NEXT:   "tf_device.cluster_func"(%arg0, %arg1) {func = @_func}

// SINK:      "tf_device.cluster"
// SINK-NEXT:   "tf_device.cluster"
// SINK-NEXT:     "tf.Const"

// DEFER:      "tf_device.cluster"
// DEFER:      "tf.IfRegion"
// DEFER-NEXT:   "tf.Assert"

// ISOLATE:      "tf_device.cluster"(%arg0)
// ISOLATE-NEXT: ^bb0(%[[X:.*]]: i32):
// ISOLATE:        "tf_device.cluster"(%[[X]])

// CLASH: "tf_device.launch"()
// CLASH: {func = "taken"}
func.func @nested(%x: i32, %ok: i1) -> i32 {
  %one = "tf.Const"() {value = 1 : i32} : () -> i32
  "tf.IfRegion"(%ok) ({
    "tf.Assert"(%ok) : (i1) -> ()
    "tf.Yield"() : () -> ()
  }, {
    "tf.Yield"() : () -> ()
  }) : (i1) -> ()
  %outer = "tf_device.cluster"() ({
    %inner = "tf_device.cluster"() ({
      %sum = "tf.Add"(%x, %one) : (i32, i32) -> i32
      "tf_device.return"(%sum) : (i32) -> ()
    }) : () -> i32
    "tf_device.return"(%inner) : (i32) -> ()
  }) : () -> i32
  "tf_device.launch"() ({
    "tf.Ping"() : () -> ()
    "tf_device.return"() : () -> ()
  }) {func = "taken"} : () -> ()
  return %outer : i32
}
