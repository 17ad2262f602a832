// Dialects that describe rewrites or types have rules for every op, so those ops only go when unused.
// EVERY-PASS: yes
// PIPELINE: regraft-prune,regraft-partition,regraft-schedule{order=random seed=3}

// CHECK-LABEL: pdl.pattern
// CHECK-NEXT:    type
// CHECK-NEXT:    operand
// CHECK-NEXT:    operation
// CHECK-NEXT:    rewrite
pdl.pattern @forward : benefit(1) {
  %type = pdl.type
  %input = pdl.operand
  %root = pdl.operation "t.op"(%input : !pdl.value) -> (%type : !pdl.type)
  %unused = pdl.result 0 of %root
  pdl.rewrite %root {
    pdl.replace %root with (%input : !pdl.value)
  }
}

irdl.dialect @small {
  irdl.operation @op {
    %any = irdl.any
    %unused = irdl.is i32
    irdl.operands(in: %any)
  }
}

module attributes {transform.with_named_sequence} {
  transform.named_sequence private @first(%root: !transform.any_op {transform.readonly}) {
    transform.yield
  }
  transform.named_sequence private @second(%root: !transform.any_op {transform.readonly}) {
    transform.yield
  }
  // CHECK-LABEL: transform.named_sequence @main
  // CHECK-NEXT:    transform.structured.match
  transform.named_sequence @main(%root: !transform.any_op {transform.readonly}) {
    %loops = transform.structured.match ops{["scf.for"]} in %root : (!transform.any_op) -> !transform.any_op
    transform.foreach %loops : !transform.any_op {
    ^bb0(%loop: !transform.any_op):
      transform.include @second failures(propagate) (%loop) : (!transform.any_op) -> ()
    }
    transform.yield
  }
}
