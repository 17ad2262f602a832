#!/usr/bin/env bash
# Breaks each legality check of mutants.txt in turn, and says whether the random pipelines notice.
# `mutants.sh NAME...` tries only those. It edits no source: a changed copy of the header shadows the real one.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
work=${REGRAFT_BUILD:-$root/build}/mutants
compiler=${CXX:-c++}
flags=(-std=c++20 -w -I"$root/include" -I"$root/tests")
names=() families=() headers=() originals=() replacements=()

fail() {
  echo "error: $*" >&2
  exit 2
}

# Reads the list, and checks every edit before the first compile.
while read -r name family && read -r header && read -r original && read -r replacement; do
  (($# == 0)) || [[ " $* " == *" $name "* ]] || continue
  found=$(grep -csF -- "$original" "$root/include/regraft/$header") || true
  [[ $found == 1 ]] || fail "$name no longer applies: ${found:-0} lines of $header hold '$original'"
  names+=("$name") families+=("$family") headers+=("$header") originals+=("$original") replacements+=("$replacement")
done < <(grep -v -e '^#' -e '^$' "$here/mutants.txt")
(($# == 0 || $# == ${#names[@]})) || fail "mutants.txt lacks one of: $*"

mkdir -p "$work"
objects=()
for source in "$root"/tests/support/{buffers,control_flow,differential,generator,main,order_edges,programs,statements}.cpp \
  "$here"/pipelines*.cpp; do
  object=$work/$(basename "$source" .cpp).o
  objects+=("$object")
  [[ ! -e $object || -n $(find "$root/include" "$root/tests" -name '*.[ch]pp' -newer "$object") ]] || continue
  level=-O0
  [[ $source == "$here"/* ]] || level=-O1
  "$compiler" "${flags[@]}" "$level" -c "$source" -o "$object"
done

# passes OBJECT...: links the test and runs it.
passes() {
  "$compiler" "$@" -o "$work/test" || fail "the test does not link"
  rm -f "$work/summary"
  (REGRAFT_SUMMARY=$work/summary timeout 600 "$work/test" && exit) >"$work/log" 2>&1
}

passes "${objects[@]}" || fail "the test fails with no check broken: see $work/log"

caught=0
for i in "${!names[@]}"; do
  copy=$work/include/regraft/${headers[i]}
  rm -rf "$work/include"
  mkdir -p "$(dirname "$copy")"
  text=$(<"$root/include/regraft/${headers[i]}")
  printf '%s\n' "${text/"${originals[i]}"/"${replacements[i]}"}" >"$copy"
  "$compiler" -I"$work/include" "${flags[@]}" -c "$here/pipelines_${families[i]}.cpp" -o "$work/mutant.o" ||
    fail "${names[i]} no longer compiles"

  # It comes first, so that the linker keeps its copy of each inline function.
  linked=("$work/mutant.o")
  for object in "${objects[@]}"; do
    [[ $object == */pipelines_${families[i]}.o ]] || linked+=("$object")
  done
  if passes "${linked[@]}"; then
    echo "MISSED ${names[i]}"
    continue
  fi
  caught=$((caught + 1))
  if [[ -e $work/summary ]]; then
    echo "caught ${names[i]}: $(awk '$1 == "all" { print $5 }' "$work/summary") faulty programs"
  else
    echo "caught ${names[i]}: it crashed or hung"
  fi
done
echo "$caught of ${#names[@]} caught"
((caught == ${#names[@]}))
