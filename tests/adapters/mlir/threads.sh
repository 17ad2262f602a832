#!/usr/bin/env bash
# usage: threads.sh LLVM_BINDIR PLUGIN. Passes nested under functions give the same text with threads and without.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
opt=("$1/mlir-opt" --load-pass-plugin="$2" "$work/input.mlir")

for i in {1..100}; do
  cat <<MLIR
func.func @f$i(%x: i32, %n: index, %p: i1, %out: memref<?xi32>) {
  cf.assert %p, "p"
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %c = arith.constant $i : i32
  %dead = arith.subi %x, %c : i32
  %square = arith.muli %x, %x : i32
  scf.if %p {
    func.call @f$((i % 100 + 1))(%square, %n, %p, %out) : (i32, index, i1, memref<?xi32>) -> ()
  }
  scf.for %j = %zero to %n step %one {
    %invariant = arith.addi %x, %c : i32
    memref.store %invariant, %out[%j] : memref<?xi32>
  }
  return
}
MLIR
done >"$work/input.mlir"

pipeline='builtin.module(func.func(regraft-prune,regraft-sink{clone},regraft-hoist,regraft-defer-asserts,
  regraft-schedule{order=random},regraft-partition{ops=arith.* wrap-in=scf.execute_region},regraft-sink-constants))'
"${opt[@]}" --pass-pipeline="$pipeline" --mlir-disable-threading -o "$work/serial"
[[ $(grep -c scf.execute_region "$work/serial") -ge 100 && $(grep -c arith.subi "$work/serial") == 0 ]]
for _ in 1 2 3; do
  "${opt[@]}" --pass-pipeline="$pipeline" | diff "$work/serial" -
done
