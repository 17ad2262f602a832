#!/usr/bin/env bash
# Runs regraft-opt, given as $1, as a user would: flags, pipelines, messages, exit codes and output files.
set -euo pipefail

tool=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
  echo "FAILED: $*" >&2
  cat messages >&2
  exit 1
}

# expect STATUS MESSAGE ARGUMENT...: the tool exits so, and says so. Its output is left in `printed`.
expect() {
  local wanted=$1 message=$2 status=0
  shift 2
  "$tool" "$@" >printed 2>messages || status=$?
  [[ $status == "$wanted" ]] || fail "exit $status, not $wanted, from: $*"
  [[ $(<messages) == *"$message"* ]] || fail "no '$message' from: $*"
}

cat >in.mlir <<'MLIR'
"func.func"() <{function_type = () -> i32, sym_name = "main"}> ({
  %seven = "arith.constant"() <{value = 7 : i32}> : () -> i32
  %r = "scf.execute_region"() ({
    "scf.yield"(%seven) : (i32) -> ()
  }) : () -> i32
  "func.return"(%r) : (i32) -> ()
}) : () -> ()
MLIR
cat >outlined.mlir <<'MLIR'
"builtin.module"() ({
  "func.func"() <{function_type = () -> i32, sym_name = "main"}> ({
    %0 = "func.call"() <{callee = @"the part"}> : () -> i32
    "func.return"(%0) : (i32) -> ()
  }) : () -> ()
  "func.func"() <{function_type = () -> i32, sym_name = "the part", sym_visibility = "private"}> ({
    %1 = "arith.constant"() <{value = 7 : i32}> : () -> i32
    "func.return"(%1) : (i32) -> ()
  }) : () -> ()
}) : () -> ()
MLIR

# Passes run in order, from a file or standard input, however the pipeline is spelled.
passes='regraft-sink-constants, regraft-outline{regions-of=scf.if,scf.execute_region name="the part"}'
expect 0 '' "--pass-pipeline=$passes" in.mlir
cmp printed outlined.mlir || fail 'the pipeline gave another program'
cp in.mlir same.mlir
expect 0 '' --pass-pipeline "builtin.module($passes)" same.mlir -o same.mlir
cmp same.mlir outlined.mlir || fail 'a file was not replaced by its own output'
expect 0 '' - <outlined.mlir
cmp printed outlined.mlir || fail 'no pipeline changed the program'

# A dry run reports and edits nothing.
expect 0 '' in.mlir -o plain.mlir
expect 0 'in.mlir:3:8: remark: outlined' '--pass-pipeline=regraft-outline{dry-run}' in.mlir
cmp printed plain.mlir || fail 'a dry run changed the program'

expect 0 '' --help
grep -q regraft-outline printed || fail '--help lacks a pass'
grep -q callee-attr printed || fail '--help lacks an option'

expect 2 "unknown flag '--fast'" --fast in.mlir
expect 2 'no input file' --pass-pipeline=regraft-outline
expect 2 "'-o' needs a value" in.mlir -o
expect 2 "'b.mlir' follows 'in.mlir'" in.mlir b.mlir
expect 2 "unknown pass 'regraft-unroll'" --pass-pipeline=regraft-unroll in.mlir
expect 2 "regraft-outline: unknown option 'nmae'" '--pass-pipeline=regraft-outline{nmae=f}' in.mlir
expect 2 "expected '}' after the options" '--pass-pipeline=regraft-outline{name=f' in.mlir
expect 2 "cannot be nested in 'func.func'" '--pass-pipeline=func.func(regraft-outline)' in.mlir
expect 1 "cannot read 'gone.mlir'" gone.mlir
expect 1 "cannot read '.'" .
expect 1 "cannot write 'gone/out.mlir'" in.mlir -o gone/out.mlir

# Input beyond a limit is an error that states the limit, in a short message.
truncate -s 2G huge.mlir
expect 1 'larger than the limit of 1073741824 bytes' huge.mlir
expect 2 'up to 18446744073709551615' '--pass-pipeline=regraft-partition{max-ops=18446744073709551616}' in.mlir
expect 2 "a whole number, not '-1'" '--pass-pipeline=regraft-partition{max-ops=-1}' in.mlir
expect 0 '' '--pass-pipeline=regraft-sink{clone max-copies=18446744073709551615}' in.mlir
expect 2 'expected the name of an option' "--pass-pipeline=regraft-sink$(printf '{%.0s' {1..100000})" in.mlir
(($(wc -c <messages) < 200)) || fail 'a message repeats the whole pipeline'

# No failure touches the output file.
echo precious >out.mlir
sed 's/%seven) :/%eight) :/' in.mlir >unparsed.mlir
sed 's/() -> i32, sym/() -> i64, sym/' in.mlir >invalid.mlir
expect 1 "unparsed.mlir:4:17: error: the value '%eight' is not defined" unparsed.mlir -o out.mlir
expect 1 "invalid.mlir:6:3: error: 'func.return' returns (i32) where (i64)" invalid.mlir -o out.mlir
expect 1 'mlir-opt --mlir-print-op-generic' - -o out.mlir <<<'func.func private @f()'
expect 1 "'arith.addi' cannot call" '--pass-pipeline=regraft-outline{call-op=arith.addi}' in.mlir -o out.mlir
expect 1 "the input '-' is empty" - -o out.mlir </dev/null
[[ $(<out.mlir) == precious ]] || fail 'a failure touched the output file'

# Reading, verifying, copying, printing and freeing need no stack for nesting.
awk -v depth=100000 'BEGIN {
  for (i = 0; i < depth; i++) print "\"t.nest\"() ({"
  for (i = 0; i < depth; i++) print "}) : () -> ()"
}' >deep.mlir
(ulimit -s 1024 && expect 0 '' '--pass-pipeline=regraft-sink-constants{dry-run}' deep.mlir)
[[ $(grep -c t.nest printed) == 100000 ]] || fail 'the deep nest lost ops'
