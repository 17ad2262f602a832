// Affine symbols and dimensions stay valid, however long the chain that makes them so.
// EVERY-PASS: yes
// PIPELINE: regraft-sink => SINK
// PIPELINE: regraft-partition{ops=arith.*,affine.apply,memref.dim} => PART

// SINK-LABEL: func.func @through_apply
// SINK-NEXT:    arith.divui
// SINK-NEXT:    scf.if
// SINK-NEXT:      affine.apply
func.func @through_apply(%buf: memref<?xf32>, %a: index, %b: index, %go: i1, %x: f32) {
  %q = arith.divui %a, %b : index
  %i = affine.apply affine_map<()[s] -> (s + 1)>()[%q]
  scf.if %go {
    affine.store %x, %buf[symbol(%i)] : memref<?xf32>
  }
  return
}

// SINK-LABEL: func.func @through_dim
// SINK-NEXT:    arith.constant
// SINK-NEXT:    arith.select
func.func @through_dim(%p: memref<?xf32>, %q: memref<?xf32>, %go: i1, %x: f32) {
  %zero = arith.constant 0 : index
  %buf = arith.select %go, %p, %q : memref<?xf32>
  memref.store %x, %p[%zero] : memref<?xf32>
  scf.if %go {
    %n = memref.dim %buf, %zero : memref<?xf32>
    affine.for %i = 0 to %n {
      affine.store %x, %buf[%i] : memref<?xf32>
    }
  }
  return
}

// SINK-LABEL: func.func @from_integer
// SINK-NEXT:    arith.index_cast
func.func @from_integer(%buf: memref<?xf32>, %n: i32, %go: i1, %x: f32) {
  %bound = arith.index_cast %n : i32 to index
  scf.if %go {
    affine.parallel (%i) = (0) to (symbol(%bound)) {
      affine.if affine_set<(d)[s] : (d - s + 2 >= 0)>(%i)[%bound] {
        affine.store %x, %buf[%i] : memref<?xf32>
      }
    }
  }
  return
}

// A call's result is no dimension.
// PART-LABEL: func.func @inside_loop
// PART:         affine.for
// PART-NEXT:      affine.apply
// PART-NEXT:      affine.apply
// PART-NEXT:      affine.load
// PART-NEXT:      call
func.func @inside_loop(%buf: memref<?xf32>) {
  affine.for %i = 0 to 8 {
    %j = affine.apply affine_map<(d) -> (d * 2)>(%i)
    %k = affine.apply affine_map<(d) -> (d + 1)>(%j)
    %v = affine.load %buf[%k] : memref<?xf32>
    %w = arith.addf %v, %v : f32
    affine.store %w, %buf[%j] : memref<?xf32>
  }
  return
}

func.func @size_of_a_view(%n: index, %m: index, %x: f32) {
  %size = arith.divui %n, %m : index
  affine.for %t = 0 to 2 {
    %zero = arith.constant 0 : index
    %buf = memref.alloc(%size) : memref<?xf32>
    %len = memref.dim %buf, %zero : memref<?xf32>
    %twice = arith.addi %len, %len : index
    affine.for %i = 0 to %twice {
      affine.store %x, %buf[%i floordiv 2] : memref<?xf32>
    }
    memref.dealloc %buf : memref<?xf32>
  }
  return
}

func.func @inside_unknown(%buf: memref<?xf32>, %n: index, %x: f32) {
  "t.scope"() ({
    affine.store %x, %buf[symbol(%n)] : memref<?xf32>
    "t.end"() : () -> ()
  }) : () -> ()
  return
}
