#!/usr/bin/env bash
# Runs every transform on a nest 1,000 deep and on a chain of 2,000 ops, with a stack too small to recurse over
# either. usage: small_stack.sh PROGRAM
set -euo pipefail

ulimit -s 64
"$1" check '*' nest 4000
"$1" check '*' chain 2000
