#!/usr/bin/env bash
# Checks that Csmith programs print the same checksum before and after each pipeline of pipelines.sh.
#
#   csmith.sh LLVM_BINDIR PLUGIN FIRST_SEED LAST_SEED
#
# Each program is tried in three forms: as clang gives it at -O0 and at -O2, and at -O0 with its variables in
# registers, which leaves the passes the most to do. Odd seeds have debug information.
set -euo pipefail

if (($# != 4)); then
  echo "usage: $0 LLVM_BINDIR PLUGIN FIRST_SEED LAST_SEED" >&2
  exit 2
fi
bin=$(realpath "$1") plugin=$(realpath "$2") first=$3 last=$4
headers=${CSMITH_INCLUDE:-/usr/include/csmith}
if ! command -v csmith >/dev/null || [[ ! -f $headers/csmith.h || ! -x $bin/clang ]]; then
  echo "skipped: needs csmith, its headers in $headers, and clang"
  exit 77
fi
# shellcheck source-path=SCRIPTDIR source=pipelines.sh
source "$(dirname "$0")/pipelines.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work" # Csmith leaves a file where it runs.

forms=(O0 O2 ssa)
declare -A changed=()
compared=0 endless=0 faults=0

generate() {
  local flags=(-w -S -emit-llvm -I"$headers")
  (($1 % 2 == 0)) || flags+=(-g)
  csmith --seed "$1" --max-funcs 4 --max-block-depth 4 --max-array-dim 2 --max-array-len-per-dim 5 >program.c
  "$bin/clang" "${flags[@]}" -O0 -Xclang -disable-O0-optnone program.c -o O0.ll
  "$bin/clang" "${flags[@]}" -O2 program.c -o O2.ll
  "$bin/opt" -passes=sroa -S O0.ll -o ssa.ll
}

fault() {
  echo "FAULT seed $seed, $form, $pipeline: $1"
  faults=$((faults + 1))
}

compare() {
  local actual
  if ! "$bin/opt" -load-pass-plugin "$plugin" -passes="$pipeline" -verify-each -S <"$form.ll" >after.ll; then
    fault "opt failed"
  elif ! cmp -s before.ll after.ll; then
    changed[$form $pipeline]=$((${changed[$form $pipeline]:-0} + 1))
    actual=$(timeout 120 "$bin/lli" -O0 after.ll 2>&1) || actual="exit status $?"
    [[ $actual == "$expected" ]] || fault "'$actual', not '$expected'"
  fi
}

for ((seed = first; seed <= last; seed++)); do
  generate "$seed"
  status=0
  expected=$(timeout 3 "$bin/lli" -O0 O0.ll) || status=$?
  if ((status == 124)); then
    endless=$((endless + 1))
    continue
  elif ((status != 0)) || [[ $expected != "checksum = "* ]]; then
    echo "seed $seed does not run as generated (exit status $status)" >&2
    exit 1
  fi
  compared=$((compared + 1))
  for form in "${forms[@]}"; do
    "$bin/opt" -S <"$form.ll" >before.ll
    for pipeline in "${pipelines[@]}"; do compare; done
  done
done

printf '%-64s %4s %4s %4s\n' 'Programs changed by' "${forms[@]}"
for pipeline in "${pipelines[@]}"; do
  printf '%-64s' "$pipeline"
  for form in "${forms[@]}"; do printf ' %4d' "${changed[$form $pipeline]:-0}"; done
  echo
done
echo "$compared programs compared, $endless skipped for running too long, $faults faults"
((faults == 0 && ${#changed[@]} > 0))
