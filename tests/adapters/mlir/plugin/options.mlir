// A dry run reports and edits nothing, and a pass that stays inside a function can be nested under it.
// PIPELINE: regraft-outline{dry-run}
// PIPELINE: func.func(regraft-sink-constants,regraft-prune) => NESTED
// PIPELINE: func.func(regraft-partition{ops=arith.muli wrap-in=memref.alloca_scope}) => WRAP

// CHECK-NOT: call
// NESTED:      @f(%{{.*}}: i32, %{{.*}}: i32)
// NESTED-NEXT: scf.execute_region
// NESTED-NEXT:   arith.constant
// WRAP:      memref.alloca_scope
// WRAP-NEXT:   arith.muli
// MESSAGE: :[[#@LINE+3]]:{{.*}}remark: outlined into a function
func.func private @f(%x: i32, %unused: i32) -> i32 {
  %two = arith.constant 2 : i32
  %r = scf.execute_region -> i32 {
    %y = arith.muli %x, %two : i32
    scf.yield %y : i32
  }
  return %r : i32
}
