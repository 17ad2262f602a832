#!/usr/bin/env bash
# Checks that the examples need only public names, and that each algorithm's pieces lie in its own folder.
set -euo pipefail
cd "$(dirname "$0")/../.."
status=0

if grep -rnw detail examples; then
  echo "error: an example uses a private name or header. Make public what a user would need." >&2
  status=1
fi

loose=$(find include/regraft/analysis/detail -maxdepth 1 -type f | wc -l)
if ((loose > 8)); then
  echo "error: $loose files lie loose in analysis/detail, and eight may. Put each with its algorithm." >&2
  status=1
fi
exit "$status"
