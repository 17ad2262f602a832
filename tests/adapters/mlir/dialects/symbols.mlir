// New functions go into the nearest table under a free name, and a function that anything names keeps its form.
// EVERY-PASS: yes
// PIPELINE: regraft-outline
// PIPELINE: regraft-deduplicate,regraft-prune => KEEP
// PIPELINE: regraft-sink-constants{into=t.scope} => INTO

// CHECK-LABEL: module @inner
// CHECK:         call @outlined_0(
// CHECK:         func.func private @outlined_0(
// CHECK-NEXT:      memref.get_global @outlined
// CHECK:       func.func @outer
// CHECK-NEXT:    call @outlined(
module @inner attributes {t.entry = @named_by_module} {
  memref.global "private" @outlined : memref<i32>
  func.func @reads() -> i32 {
    %r = scf.execute_region -> i32 {
      %cell = memref.get_global @outlined : memref<i32>
      %v = memref.load %cell[] : memref<i32>
      scf.yield %v : i32
    }
    return %r : i32
  }
  // KEEP: @first(%{{.*}}: i32)
  // KEEP: @named_by_module(%{{.*}}: i32)
  // KEEP: @named_from_outside(%{{.*}}: i32)
  func.func nested @first(%x: i32) { return }
  func.func private @named_by_module(%x: i32) { return }
  func.func private @named_from_outside(%x: i32) { return }
}

func.func @outer(%x: i32) {
  scf.execute_region {
    "t.launch"() {kernels = [{name = @inner::@named_from_outside}]} : () -> ()
    scf.yield
  }
  "t.opaque"() {target = #t.ref<@named_in_text>} : () -> ()
  "t.property"() <{target = @named_in_property}> : () -> ()
  call @named_in_text(%x) : (i32) -> ()
  call @named_in_property(%x) : (i32) -> ()
  call @exported(%x) : (i32) -> ()
  call @only_called(%x) : (i32) -> ()
  // KEEP: call @named_in_text(%{{.*}})
  // KEEP: call @exported(%{{.*}})
  return
}

// KEEP: @named_in_text(%{{.*}}: i32)
// KEEP: @named_in_property(%{{.*}}: i32)
// KEEP: @exported(%{{.*}}: i32)
// KEEP: @address_taken(%{{.*}}: i32)
// KEEP: @only_called()
func.func private @named_in_text(%x: i32) { return }
func.func private @named_in_property(%x: i32) { return }
func.func private @exported(%x: i32) attributes {llvm.emit_c_interface} { return }
func.func private @address_taken(%x: i32) { return }
func.func private @only_called(%x: i32) {
  "t.effect"() : () -> ()
  return
}

// MLIR finds no symbol from inside an op that it does not know.
// INTO-LABEL: func.func @hidden
// INTO-NEXT:    constant @address_taken
// INTO-NEXT:    "t.scope"
// INTO-NEXT:      arith.constant
// CHECK-LABEL: func.func @hidden
// CHECK:         "t.scope"
// CHECK-NEXT:      scf.execute_region
func.func @hidden() {
  %f = func.constant @address_taken : (i32) -> ()
  %one = arith.constant 1 : i32
  "t.scope"() ({
    scf.execute_region {
      "t.effect"() : () -> ()
      scf.yield
    }
    func.call_indirect %f(%one) : (i32) -> ()
    "t.end"() : () -> ()
  }) : () -> ()
  return
}

%top = arith.constant 1 : index
scf.for %i = %top to %top step %top {
  %twice = arith.addi %top, %top : index
  "t.use"(%twice) : (index) -> ()
}
