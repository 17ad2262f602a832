#!/usr/bin/env bash
# usage: write-tables.sh TABLE. Deals the rows that `regraft-bench` printed out to the manual's three tables.
set -euo pipefail

# shellcheck source=tests/setup.sh
source "$(dirname "$0")/../tests/setup.sh"
table=$(tr -s ' ' <"${1:?usage: write-tables.sh TABLE}")
heading=$(head -n 2 <<<"$table")
rows=$(tail -n +3 <<<"$table")

headline='^\| ((outline|sink|hoist|cse|prune) \| typical|(deduplicate|inline) \| many small functions'
headline+='|(outline|sink|hoist|cse) \| LLVM, C\+\+) \|'
with_itself='\| (tutorial IR|the same|release 0\.1)'

# replace PAGE NAME: puts standard input between the page's two marks of that name.
replace() {
  local page=$root/docs/$1 text
  if [[ $(grep -cxE "<!-- (end of )?$2 -->" "$page") != 2 ]]; then
    echo "error: $page lacks the two marks of its $2" >&2
    return 1
  fi
  text=$(
    sed "/^<!-- $2 -->\$/q" "$page"
    cat
    sed -n "/^<!-- end of $2 -->\$/,\$p" "$page"
  )
  echo "$text" >"$page"
}

processor=$(sed -n '/^model name/{s/.*: //p;q}' /proc/cpuinfo)
{
  echo "$heading"
  grep -E "$headline" <<<"$rows"
} | cut -d'|' -f1-3,5-6,8-9 | sed 's/$/|/' | replace benchmarks.md 'short table'
{
  echo "One run on one thread of a $(cores)-core machine (${processor:-$(uname -m)}), with LLVM and MLIR $(llvm-config-22 --version)."
  echo
  echo "$heading"
  grep -vE "$headline|$with_itself" <<<"$rows"
} | replace benchmarks.md table
{
  echo "$heading"
  grep -E "$with_itself" <<<"$rows"
} | replace scaling.md table
