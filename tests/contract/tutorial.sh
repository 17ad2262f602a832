#!/usr/bin/env bash
# usage: tutorial.sh TUTORIAL. It prints what the manual shows, and its adapter has at most 100 lines.
set -euo pipefail
folder=$(dirname "$0")/../../examples/tutorial

"$1" | diff "$folder/output.txt" -
lines=$(wc -l <"$folder/adapter.hpp")
echo "The adapter has $lines lines."
((lines <= 100))
