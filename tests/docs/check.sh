#!/usr/bin/env bash
# usage: check.sh [MLIR_OPT PLUGIN]. Checks each fenced block of README.md and docs/, except shell commands.
#
# A block that starts with "// before: PIPELINE" must turn into the block after it. Any other must stand, apart
# from white space, in a file that is compiled or run.
set -euo pipefail

(($# == 0)) || set -- "$1" "$(realpath "$2")"
cd "$(dirname "$0")/../.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
status=0

fail() {
  echo "$1" >&2
  status=1
}

# Each block goes to a file named after its page and line.
awk -v folder="$work" '
  /^ *```/ {
    if (open) { close(file); open = 0; next }
    page = FILENAME; sub(/.*\//, "", page)
    open = 1
    file = $1 == "```sh" ? "/dev/null" : sprintf("%s/%s:%05d", folder, page, FNR)
    next
  }
  open { print > file }' README.md docs/*.md
find bench examples include tests -type f -exec cat {} + | tr -d '[:space:]' >"$work/.sources"

before=
for block in "$work"/*; do
  name=${block##*/}
  first=$(head -n 1 "$block")
  if [[ -n $before ]]; then
    if [[ $first != '// after'* ]]; then
      fail "$name: the block after a 'before' block must start with '// after'"
    elif (($# == 0)); then
      echo "skipped: the IR shown at $name, since MLIR is not installed"
    else
      opt=("$1" --allow-unregistered-dialect)
      "${opt[@]}" --load-pass-plugin="$2" --pass-pipeline="builtin.module($pipeline)" "$before" >"$work/.made"
      diff <("${opt[@]}" "$work/.made") <("${opt[@]}" "$block") >&2 || fail "$name: the pass gives other IR"
    fi
    before=
  elif [[ $first == '// before: '* ]]; then
    before=$block
    pipeline=${first#// before: }
  else
    tr -d '[:space:]' <"$block" >"$work/.wanted"
    grep -qF -f "$work/.wanted" "$work/.sources" || fail "$name: no test or example has this text"
  fi
done
[[ -z $before ]] || fail "${before##*/}: no 'after' block follows"

# Links between pages.
while IFS=: read -r page link; do
  link=${link#](}
  [[ -e $(dirname "$page")/$link ]] || fail "$page: the link to '$link' is broken"
done < <(grep -oE '\]\([^)#: ]+[)#]' README.md docs/*.md | sed 's/.$//')
exit "$status"
