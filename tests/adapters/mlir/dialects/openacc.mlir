// OpenACC ops look at their parents and at the ops that make their operands.
// NEEDS: 22 or later, in which `acc.private` names its recipe
// EVERY-PASS: yes
// PIPELINE: regraft-hoist => HOIST

acc.private.recipe @own_buffer : memref<8xf32> init {
^bb0(%like: memref<8xf32>):
  %cell = memref.alloca() : memref<8xf32>
  acc.yield %cell : memref<8xf32>
}

// Inside the loop, the value names each iteration's own buffer.
// HOIST-LABEL: func.func @openacc
// HOIST:         acc.loop
// HOIST-NEXT:      memref.cast
func.func @openacc(%a: memref<8xf32>, %n: index, %x: f32) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %bounds = acc.bounds lowerbound(%zero : index) upperbound(%n : index) stride(%one : index)
  %device = acc.copyin varPtr(%a : memref<8xf32>) bounds(%bounds) -> memref<8xf32>
  acc.parallel dataOperands(%device : memref<8xf32>) {
    %own = acc.private varPtr(%a : memref<8xf32>) recipe(@own_buffer) -> memref<8xf32>
    acc.loop private(%own : memref<8xf32>) control(%i : index) = (%zero : index) to (%n : index) step (%one : index) {
      %any = memref.cast %own : memref<8xf32> to memref<?xf32>
      memref.store %x, %any[%i] : memref<?xf32>
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.yield
  }
  acc.copyout accPtr(%device : memref<8xf32>) bounds(%bounds) to varPtr(%a : memref<8xf32>)
  return
}
