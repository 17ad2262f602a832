#!/usr/bin/env bash
# usage: hosts.sh LLVM_PREFIX. Builds and runs a program for each adapter's CMake target, by add_subdirectory.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cmake -G Ninja -S "$here/hosts" -B "$work" -DREGRAFT_CHECKOUT="$here/../.." -DCMAKE_PREFIX_PATH="$1"
ninja -C "$work" -j 1
for host in llvm mlir onnx; do "$work/${host}_consumer"; done
