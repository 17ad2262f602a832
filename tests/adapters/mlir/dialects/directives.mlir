// OpenMP ops look at their parents and at the ops that make their operands.
// EVERY-PASS: yes
// PIPELINE: regraft-outline{ops=scf.if} => OUTLINE
// PIPELINE: regraft-sink-constants => CONSTANTS
// PIPELINE: regraft-hoist

omp.declare_reduction @add : f32 init {
^bb0(%unused: f32):
  %zero = arith.constant 0.0 : f32
  omp.yield(%zero : f32)
} combiner {
^bb0(%a: f32, %b: f32):
  %sum = arith.addf %a, %b : f32
  omp.yield(%sum : f32)
}

// OUTLINE-LABEL: func.func @openmp
// OUTLINE-NOT:     call
// CONSTANTS-LABEL: func.func @openmp
// CONSTANTS:         omp.loop_nest
// CONSTANTS-NEXT:      arith.constant 2.0
func.func @openmp(%n: index, %go: i1, %sum: !llvm.ptr, %x: memref<i32>, %v: memref<i32>) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2.0 : f32
  %step = arith.constant 1 : i32
  omp.parallel {
    omp.wsloop reduction(@add %sum -> %own : !llvm.ptr) {
      omp.loop_nest (%i) : index = (%zero) to (%n) step (%one) {
        llvm.store %two, %own : f32, !llvm.ptr
        omp.yield
      }
    }
    scf.if %go {
      omp.barrier
    }
    omp.sections {
      omp.section {
        %y = arith.mulf %two, %two : f32
        llvm.store %y, %sum : f32, !llvm.ptr
        omp.terminator
      }
      omp.terminator
    }
    omp.atomic.capture {
      omp.atomic.update %x : memref<i32> {
      ^bb0(%old: i32):
        %new = arith.addi %old, %step : i32
        omp.yield(%new : i32)
      }
      omp.atomic.read %v = %x : memref<i32>, memref<i32>, i32
    }
    omp.terminator
  }
  %mapped = omp.map.info var_ptr(%sum : !llvm.ptr, f32) map_clauses(tofrom) capture(ByRef) -> !llvm.ptr
  omp.target map_entries(%mapped -> %there : !llvm.ptr) {
    %three = arith.constant 3.0 : f32
    llvm.store %three, %there : f32, !llvm.ptr
    omp.terminator
  }
  return
}
