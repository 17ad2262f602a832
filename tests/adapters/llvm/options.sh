#!/usr/bin/env bash
# Checks the plugin's side of a run: options, errors, reports, pipelines and preserved analyses.
#
#   options.sh LLVM_BINDIR PLUGIN
set -euo pipefail

bin=$1 plugin=$2
faults=0
program='define i32 @f(i32 %x, i1 %c) {
entry:
  %a = add i32 %x, 1
  %b = mul i32 %a, %a
  %d = sub i32 %b, %x
  br i1 %c, label %then, label %else
then:
  ret i32 %d
else:
  ret i32 0
}'

run() { "$bin/opt" -load-pass-plugin "$plugin" -S -passes="$1" "${@:2}" <<<"$program"; }

fault() {
  echo "FAULT $1"
  faults=$((faults + 1))
}

# expect STATUS PIPELINE TEXT
expect() {
  local output status=0
  output=$(run "$2" 2>&1) || status=$?
  [[ $status == "$1" && $output == *"$3"* ]] || fault "$2: wanted '$3' and status $1, got $status and: $output"
}

expect 1 'regraft-snik' 'no such pass; there are regraft-'
expect 1 'regraft-sink-constants' 'regraft-sink-constants: it does not apply to LLVM IR'
expect 1 'regraft-sink<colne>' "regraft-sink: unknown option 'colne'"
expect 1 'regraft-partition<max-ops=many>' "option 'max-ops' takes a whole number, not 'many'"
expect 1 'regraft-partition<ops=add,mul>' 'write a list as ops=add+mul'
expect 1 'regraft-partition<wrap-in=scf.execute_region>' 'wrap-in'
expect 1 'regraft-schedule<order=best>' 'best'
expect 1 'regraft-sink(verify)' 'takes no nested pipeline'
expect 1 'sroa,regraft-prune' "as in 'function(sroa),regraft-prune'"

expect 0 'regraft-partition<ops=add+mul>' '%d = sub i32 %b, %x'
expect 0 'regraft-partition<ops=add+mul>' '%b = call i32 @'
expect 0 'regraft-outline<ops=ret;explain>' "remark: regraft-outline: @f: not outlined: 'ret': it must stay"
expect 0 'regraft-sink<dry-run>' 'remark: regraft-sink: @f, %d: '

expect 0 'regraft-partition<ops=mull>' "warning: regraft-partition: option 'ops': 'mull' matches no op of the input; did you mean 'mul'?"
[[ $(run 'regraft-partition<ops=add;ops=mul>') == "$(run 'regraft-partition<ops=add+mul>')" ]] ||
  fault 'a list that is given twice does not add up'

for asked in '' '<functions>'; do
  left=$(program="$program"' define internal void @unused() { ret void }' run "regraft-prune$asked" | grep -c '^define')
  [[ $left$asked == 2 || $left$asked == '1<functions>' ]] || fault "regraft-prune$asked leaves $left functions"
done

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
echo "$program" >"$work/in.ll"
ln -s in.ll "$work/link.ll"
for picture in in.ll link.ll out.ll; do
  if said=$(run "regraft-partition<dot=$work/$picture>" "$work/in.ll" -o "$work/out.ll" 2>&1); then
    fault "dot=$picture is accepted"
  fi
  [[ $said == *'it is the '* && $(<"$work/in.ll") == "$program" ]] || fault "dot=$picture: $said"
done
run "regraft-partition<dot=$work/plan.dot>" "$work/in.ll" -o "$work/out.ll"
grep -q '^digraph' "$work/plan.dot" || fault 'dot= writes no picture'

original=$(run verify)
for pass in partition sink; do
  [[ $(run "regraft-$pass") != "$original" ]] || fault "regraft-$pass changes nothing"
  [[ $(run "regraft-$pass<dry-run>" 2>/dev/null) == "$original" ]] || fault "regraft-$pass edits in a dry run"
done
[[ $(run 'function(regraft-sink)') == "$(run regraft-sink)" ]] || fault 'sinking differs in a function pipeline'

# expect_trees COUNT PIPELINE: how often @f's dominator tree is built, if it is asked for before and after.
expect_trees() {
  local count
  count=$(run "function(require<domtree>),$2,function(require<domtree>)" -debug-pass-manager 2>&1 |
    grep -c 'Running analysis: DominatorTreeAnalysis on f$')
  ((count == $1)) || fault "around $2 the dominator tree is built $count times, not $1"
}
expect_trees 1 'regraft-sink'
expect_trees 1 'function(regraft-hoist)'
expect_trees 1 'regraft-partition<dry-run>'
expect_trees 2 'regraft-partition'
[[ $(run 'function(require<memoryssa>),regraft-sink' -debug-pass-manager 2>&1) == *'Invalidating analysis: MemorySSA'* ]] ||
  fault 'MemorySSA outlives regraft-sink'

((faults == 0))
