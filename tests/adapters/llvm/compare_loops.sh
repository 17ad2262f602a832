#!/usr/bin/env bash
# Lists the loops that stock `loop-extract` takes out of their functions and regraft does not, and fails if there is
# one. Then it counts what each took. A loop counts also if it left inside another.
#
#   compare_loops.sh LLVM_BINDIR PLUGIN FILE...
set -euo pipefail
export LC_ALL=C

if (($# < 3)); then
  echo "usage: $0 LLVM_BINDIR PLUGIN FILE..." >&2
  exit 2
fi
opt=$1/opt plugin=$2
shift 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# loops_after PASSES: a line for each loop, with its function and its header.
loops_after() {
  "$opt" -load-pass-plugin "$plugin" -passes="$1,verify,function(print<loops>)" -disable-output "$work/in.bc" 2>&1 |
    awk '/^Loop info for/ { name = $5 } match($0, /%[^ ,]*<header>/) { print name, substr($0, RSTART, RLENGTH) }' | sort
}

for file in "$@"; do
  # The stock pass takes only loops in simplified form.
  "$opt" -passes=loop-simplify,instnamer "$file" -o "$work/in.bc"
  loops_after verify >"$work/before"
  cat "$work/before" >>"$work/all"
  loops_after loop-extract | comm -23 "$work/before" - | tee -a "$work/stock" >"$work/wanted"
  loops_after 'regraft-outline<blocks=loops>' | comm -23 "$work/before" - | tee -a "$work/ours" |
    comm -23 "$work/wanted" - | tee -a "$work/missed"
done
echo "of $(wc -l <"$work/all") loops, loop-extract takes $(wc -l <"$work/stock") and regraft $(wc -l <"$work/ours")"
[[ ! -s $work/missed ]]
