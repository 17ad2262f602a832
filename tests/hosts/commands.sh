# shellcheck shell=bash
# What the RUN lines of a case can call. `run-cases` sets `build`, `s` and LLVM's major `version`.
# shellcheck disable=SC2154

# mlir PIPELINE [ARGUMENT...]: mlir-opt with the plugin.
mlir() {
  mlir-opt --load-pass-plugin="$build/examples/mlir-plugin/libregraft-mlir.so" \
    --pass-pipeline="builtin.module($1)" "${@:2}"
}

# llvm PASSES [ARGUMENT...]: opt with the plugin.
llvm() { opt -load-pass-plugin "$build/examples/llvm-plugin/libregraft-llvm.so" -passes="$1" "${@:2}"; }

# through_mlir PIPELINE [FILE]: from LLVM IR to LLVM IR, by way of the passes on MLIR's llvm dialect. The importer
# leaves every symbol public, which would hide the internal functions from merging and pruning.
through_mlir() {
  mlir-translate --import-llvm "${@:2}" | mlir "symbol-privatize${1:+,$1}" | mlir-translate --mlir-to-llvmir
}

# reference PIPELINE [FILE]: the same passes on the reference IR.
reference() {
  mlir-opt --allow-unregistered-dialect --mlir-print-op-generic "${@:2}" |
    "$build/examples/regraft-opt/regraft-opt" --pass-pipeline="$1" -
}

# status N COMMAND...: succeeds if the command exits with N.
status() {
  local got=0
  "${@:2}" || got=$?
  ((got == $1)) || { echo "status $got, not $1" >&2 && return 1; }
}

# needs VERSION REASON: on an older LLVM, skips the rest of its RUN line. The case's other lines still run.
needs() { ((version >= $1)) || { echo "skipped: a command needs LLVM $1 or later, $2" && exit; }; }

# check [PREFIX]: matches standard input against the case's CHECK lines.
check() { FileCheck --check-prefix="${1:-CHECK}" "$s"; }

# shellcheck source=/dev/null
[[ ! -e $folder/commands.sh || $folder/commands.sh -ef ${BASH_SOURCE[0]} ]] || source "$folder/commands.sh"
