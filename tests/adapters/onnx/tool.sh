#!/usr/bin/env bash
# regraft-onnx as a user meets it: arguments, messages, exit codes, and what is left on disk.
# Usage: tool.sh REGRAFT_ONNX ONNX_FROM_TEXT
set -euo pipefail

tool=$(realpath "$1")
from_text=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
  echo "FAILED: $*" >&2
  cat log >&2
  exit 1
}

# expect STATUS TEXT ARGUMENTS...: the tool ends with that status, and prints that text. An empty text means silence.
expect() {
  local wanted=$1 text=$2 status=0
  shift 2
  "$tool" "$@" >log 2>&1 || status=$?
  [[ $status == "$wanted" ]] || fail "'$*' ended with $status, not $wanted"
  if [[ -z $text ]]; then
    [[ ! -s log ]] || fail "'$*' was not silent"
  else
    grep -qF -- "$text" log || fail "'$*' did not print '$text'"
  fi
}

# refuses STATUS TEXT ARGUMENTS...: the same, and there is no output file.
refuses() {
  expect "$@" -o never.onnx
  [[ ! -e never.onnx ]] || fail "'${*:3}' left an output file"
}

# model FILE GRAPH [IR_VERSION] [OPSET]: a model from x to y.
model() {
  local type='type { tensor_type { elem_type: 1 shape { dim { dim_value: 2 } } } }'
  "$from_text" >"$1" <<<"ir_version: ${3:-8} opset_import { version: ${4:-16} }
    graph { name: 'g' input { name: 'x' $type } output { name: 'y' $type } $2 }"
}

node() { echo "node { op_type: '$1' input: '$2' output: '$3' }"; }

weighted() {
  model "$1" "node { op_type: 'Add' input: ['x', 'w'] output: 'y' }
    initializer { name: 'w' data_type: 1 dims: 2 data_location: EXTERNAL
                  external_data { key: 'location' value: '$2' } }"
}

model in.onnx "$(node Relu x a) $(node Neg a b) $(node Relu b y)"

# Arguments
for command in partition sink-constants sink hoist schedule prune deduplicate cse outline-repeats; do
  expect 0 "  $command " --help
  expect 0 --dry-run "$command" --help
  expect 0 "" "$command" in.onnx -o out.onnx
done
expect 0 "whose value a group's ops must share" partition --help
expect 2 "no command"
expect 2 "no output file" partition in.onnx
refuses 2 "unknown command 'split'" split in.onnx
refuses 2 "no input file" partition
refuses 2 "more than one input" partition in.onnx in.onnx
refuses 2 "unknown option '--wrap-in'" partition --wrap-in If in.onnx
refuses 2 "'--ops' needs a value" partition in.onnx --ops --explain
refuses 2 "takes a whole number, not 'many'" partition --max-ops many in.onnx
refuses 1 "takes topological, memory or random" schedule --order=best in.onnx

# Reports
expect 0 "a = Relu: group 0" partition --ops Relu,Conv --explain --dot plan.dot in.onnx -o out.onnx
grep -q digraph plan.dot || fail "no picture"
grep -qa outlined_0 out.onnx || fail "the two Relu nodes are not two functions"
refuses 0 "group 0" partition --dry-run in.onnx
expect 0 "peak memory of the main graph: 16 bytes before, 16 after" schedule --dry-run in.onnx

# Bad models. A file cut short is refused, wherever the cut is.
refuses 1 "missing.onnx: error: cannot read it: No such file" partition missing.onnx
refuses 1 "it is a folder" partition .
expect 0 "" partition in.onnx -o out.onnx
for ((size = 0; size < $(wc -c <out.onnx); size += 3)); do
  head -c "$size" out.onnx >cut.onnx
  refuses 1 "cut.onnx: error: " prune cut.onnx
done
model bad.onnx "node { op_type: 'outlined' domain: 'regraft' input: 'x' output: 'y' }"
refuses 1 "'regraft.outlined' is called but not defined" prune bad.onnx
model bad.onnx "$(node Relu z y)"
refuses 1 "'z' is used but never defined" partition bad.onnx
model bad.onnx "$(node Relux x y)"
refuses 1 "No Op registered for Relux" partition bad.onnx
expect 0 "" partition --no-check bad.onnx -o out.onnx
refuses 2 "'--no-check' takes no value" partition --no-check=false bad.onnx
model bad.onnx "$(node Relu y a) $(node Neg a y)"
refuses 1 "dependence cycle" schedule bad.onnx
model unsorted.onnx "$(node Neg a y) $(node Relu x a)"
refuses 1 "'regraft-onnx schedule' sorts them" partition unsorted.onnx
expect 0 "" schedule unsorted.onnx -o sorted.onnx
expect 0 "" partition sorted.onnx -o sorted.onnx

# A model that is newer than the checker is still read, and its names still checked.
model new.onnx "$(node Gelu x y)" 10 20
expect 0 "y = Gelu: group 0" partition --explain new.onnx -o out.onnx
model new.onnx "$(node Gelu y a) $(node Neg a y)" 10 20
refuses 1 "dependence cycle" partition new.onnx

# A failed write leaves the old file, and nothing else.
mkdir kept
echo old >kept/out.onnx
message=$(ulimit -f 0 && "$tool" partition in.onnx -o kept/out.onnx 2>&1) && fail "a write past the limit passed"
[[ $message == *"cannot write 'kept/out.onnx': File too large" ]] || fail "$message"
[[ $(cat kept/out.onnx) == old && $(ls -A kept) == out.onnx ]] || fail "a failed write did damage"
expect 1 "no such folder" partition in.onnx -o nowhere/out.onnx
chmod 640 kept/out.onnx
ln -s kept/out.onnx link.onnx
expect 0 "" partition in.onnx -o link.onnx
[[ -L link.onnx && $(stat -c %a kept/out.onnx) == 640 ]] || fail "a link or a mode was lost"
"$tool" partition in.onnx -o >(cat >piped.onnx)
wait $!
cmp piped.onnx kept/out.onnx

# External data
mkdir -p from/data to other/data
printf 12345678 >from/data/w.bin
weighted from/in.onnx data/w.bin
expect 0 "" partition from/in.onnx -o from/out.onnx
expect 0 "" partition from/in.onnx -o to/out.onnx
cmp from/data/w.bin to/data/w.bin
cmp from/out.onnx to/out.onnx
expect 0 "" prune to/out.onnx -o from/back.onnx
printf 87654321 >other/data/w.bin
expect 1 "differs from the model's external data" partition from/in.onnx -o other/out.onnx
[[ ! -e other/out.onnx && $(cat other/data/w.bin) == 87654321 ]] || fail "other data was overwritten"
expect 1 "is needed for the model's external data" partition from/in.onnx -o from/data/w.bin
weighted from/up.onnx ../to/data/w.bin
refuses 1 "outside the model's folder" partition --no-check from/up.onnx
weighted from/lost.onnx lost.bin
refuses 1 "external data 'lost.bin' is missing" partition from/lost.onnx
