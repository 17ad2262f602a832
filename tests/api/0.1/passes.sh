#!/usr/bin/env bash
# usage: passes.sh REGRAFT_OPT
# Runs every pass with every option. The plugins and regraft-onnx take theirs from the same lists.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cat >"$scratch/in.mlir" <<'END'
"func.func"() <{sym_name = "f", function_type = (i32) -> i32}> ({
^bb0(%x: i32):
  %y = "arith.muli"(%x, %x) : (i32, i32) -> i32
  "func.return"(%y) : (i32) -> ()
}) : () -> ()
END

while read -r pass options; do
  echo "$pass $options"
  "$1" --pass-pipeline="$pass{$options explain=true dry-run=false}" "$scratch/in.mlir" -o "$scratch/out.mlir"
  "$1" - <"$scratch/out.mlir" | grep 'arith.muli'
done <<END
regraft-outline regions-of=scf.if name=part clone-constants keep-op
regraft-outline ops=arith.*,scf.for call-op=my.call callee-attr=target
regraft-isolate ops=scf.if clone-constants=false clone-ops=arith.addi
regraft-sink-constants into=my.op
regraft-defer-asserts ops=cf.assert keep-effect-order
regraft-partition ops=arith.* min-ops=1 max-ops=4 max-inputs=4 max-outputs=4 key=device name=part clone-constants
regraft-partition constraints shared-inputs=false unrelated call-op=my.call callee-attr=target
regraft-partition wrap-in=scf.execute_region dot=$scratch/plan.dot
regraft-sink clone max-copies=2
regraft-hoist
regraft-schedule order=topological
regraft-schedule order=memory
regraft-schedule order=random seed=1
regraft-constraints resolve attribute=my.constraint
regraft-prune
regraft-deduplicate
END
