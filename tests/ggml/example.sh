#!/usr/bin/env bash
# usage: example.sh PROGRAM. Checks the size of the ggml adapter, and that the manual has the example's counts.
set -euo pipefail
root=$(dirname "$0")/../..

lines=$(wc -l <"$root/examples/ggml/adapter.hpp")
if ((lines > 130)); then
  echo "error: the ggml adapter has $lines lines, and may have 130." >&2
  exit 1
fi

# The sizes of the buffers depend on ggml's version and on the machine.
counts() { grep -E '^\| .* to [0-9]+ \|$' | cut -d'|' -f2-5; }
table=$("$1" | counts)
diff <(counts <"$root/docs/flat-graphs.md") - <<<"$table"
