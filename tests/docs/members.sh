#!/usr/bin/env bash
# usage: members.sh [PAGE]. Checks that docs/adapter-members.md lists each adapter member once, and no others.
#
# A member is listed if its signature stands in the first cell of a table's row. A dagger must follow it
# exactly if it has a signature in ir/supplies.hpp.
set -euo pipefail
export LC_ALL=C
root=$(cd "$(dirname "$0")/../.." && pwd)
page=${1:-$root/docs/adapter-members.md}
library=$root/include/regraft
status=0

# report FAULT NAMES: fails the check if there are any names.
report() {
  [[ -n $2 ]] || return 0
  echo "error: $page $1: ${2//$'\n'/, }" >&2
  status=1
}

# listed SUFFIX: the members in first cells whose signatures that text follows.
listed() {
  cut -s -d'|' -f2 "$page" | { grep -oE "\w+\([^\`]*\)\`$1" || true; } | cut -d'(' -f1 | sort
}

asked=$(grep -rhv '^#include' "$library"/{ir,analysis,transform,passes,testing} | sed 's|//.*||' |
  grep -oE '(\bir_?\.|base\(\)\.|\bir_->|&Ir::|adapter_of<Ir>::)\w+' | sed -E 's/.*[.>:]//' | sort -u)
strict=$(sed -nE 's/^concept (\w+) .*/\1/p' "$library/ir/supplies.hpp" | sort)

report "lacks these members" "$(comm -13 <(listed '') <(echo "$asked"))"
report "lists these twice" "$(listed '' | uniq -d)"
report "lists these, which the library never asks for" "$(comm -23 <(listed '' | uniq) <(echo "$asked"))"
report "has a dagger too many or too few for" "$(comm -3 <(listed ' †' | uniq) <(echo "$strict") | tr -d '\t')"
((status != 0)) || echo "$(wc -l <<<"$asked") members are listed."
exit "$status"
