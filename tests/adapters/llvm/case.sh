#!/usr/bin/env bash
# Runs one file of cases/ through the stock opt.
#
#   case.sh LLVM_BINDIR PLUGIN FILE.ll
#
# A line `; PASSES(NAME): PIPELINE` runs that pipeline, and FileCheck matches the output against the `NAME` lines.
# Then the file must verify after every pipeline of pipelines.sh. With a line `; EXITS: N` it must also exit
# with N, before and after each.
set -euo pipefail

bin=$1 plugin=$2 file=$3
# shellcheck source-path=SCRIPTDIR source=pipelines.sh
source "$(dirname "$0")/pipelines.sh"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
expected=$(sed -n 's/^; EXITS: //p' "$file")
faults=0

fault() {
  echo "FAULT $(basename "$file"): $*"
  faults=$((faults + 1))
}

# Leaves the result in out.ll. Reading it back catches debug information that opt would only warn about.
transform() {
  local status=0
  if ! "$bin/opt" -load-pass-plugin "$plugin" -passes="$1" -verify-each -verify-analysis-invalidation \
    -S "$file" -o "$work/out.ll" || ! "$bin/opt" -disable-output "$work/out.ll" 2>"$work/warnings" ||
    [[ -s $work/warnings ]]; then
    fault "$1 gives no valid module"
    return 1
  fi
  [[ -n $expected ]] || return 0
  timeout 60 "$bin/lli" -O0 "$work/out.ll" || status=$?
  [[ $status == "$expected" ]] || fault "after $1 it exits with $status, not $expected"
}

while read -r name pipeline; do
  transform "$pipeline" || continue
  "$bin/FileCheck" --check-prefix="$name" "$file" <"$work/out.ll" || fault "$pipeline does not match $name"
done < <(sed -n 's/^; PASSES(\([A-Z]*\)): /\1 /p' "$file")

if ! grep -q '^; PASSES([A-Z]*): ' "$file"; then fault "it names no pipeline"; fi
for pipeline in verify "${pipelines[@]}" 'regraft-schedule<order=random;seed='{2,3,4}'>'; do
  transform "$pipeline" || continue
done
((faults == 0))
