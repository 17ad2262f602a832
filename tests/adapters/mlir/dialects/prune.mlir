// Dead values leave loops, conditionals, branches and signatures, and the lists beside them follow.
// EVERY-PASS: yes
// PIPELINE: regraft-prune
// RETURNS: main 14

// CHECK-LABEL: func.func private @work(%arg0: i32 {t.kept}) -> (i32 {t.kept})
// CHECK:         scf.for {{.*}} -> (i32)
// CHECK:         affine.for {{.*}} -> (i32)
// CHECK:         scf.while {{.*}} : (i32) -> i32
// CHECK:         scf.if {{.*}} -> (i32)
// CHECK:         cf.switch
// CHECK-NEXT:      default: ^bb1(%{{[^,]*}} : i32)
// CHECK-NEXT:      1: ^bb1(%{{[^,]*}} : i32)
// CHECK-NEXT:      2: ^bb1(%{{[^,]*}} : i32)
func.func private @work(%unused: i32 {t.gone}, %x: i32 {t.kept}) -> (i32 {t.gone}, i32 {t.kept}) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %two = arith.constant 2 : index
  %limit = arith.constant 12 : i32
  %a:2 = scf.for %i = %zero to %two step %one iter_args(%dead = %unused, %sum = %x) -> (i32, i32) {
    %d = arith.muli %dead, %sum : i32
    %s = arith.addi %sum, %x : i32
    scf.yield %d, %s : i32, i32
  }
  %b:2 = affine.for %i = %zero to %one iter_args(%sum = %a#1, %same = %x) -> (i32, i32) {
    %s = arith.addi %sum, %same : i32
    affine.yield %s, %same : i32, i32
  }
  %c:2 = scf.while (%dead = %a#0, %v = %b#0) : (i32, i32) -> (i32, i32) {
    %more = arith.cmpi slt, %v, %limit : i32
    scf.condition(%more) %v, %dead : i32, i32
  } do {
  ^bb0(%v: i32, %dead: i32):
    %s = arith.addi %v, %b#1 : i32
    scf.yield %dead, %s : i32, i32
  }
  %go = arith.cmpi eq, %c#0, %limit : i32
  %e0, %e1 = scf.if %go -> (i32, i32) {
    scf.yield %c#1, %c#0 : i32, i32
  } else {
    scf.yield %x, %x : i32, i32
  }
  cf.switch %x : i32, [default: ^end(%e0, %x : i32, i32), 1: ^end(%x, %limit : i32, i32), 2: ^end(%e0, %e1 : i32, i32)]
^end(%p: i32, %q: i32):
  %r = arith.addi %q, %x : i32
  return %p, %r : i32, i32
}

// CHECK-LABEL: func.func @main
// CHECK:         call @work(%{{[^,]*}}) {arg_attrs = [{t.kept}]} : (i32) -> i32
func.func @main() -> i32 {
  %two = arith.constant 2 : i32
  %r:2 = call @work(%two, %two) {arg_attrs = [{t.gone}, {t.kept}], res_attrs = [{t.gone}, {}]} : (i32, i32) -> (i32, i32)
  return %r#1 : i32
}
