#!/usr/bin/env bash
# usage: check.sh LLVM_BINDIR PLUGIN FILE. Runs the plugin on FILE inside stock mlir-opt, as its comments say:
#
#   // PIPELINE: P         P's output must verify. The first such line must also match the CHECK lines, and its
#                          diagnostics the MESSAGE lines.
#   // PIPELINE: P => X    The same, matching the X lines instead.
#   // EVERY-PASS: yes     Adds a PIPELINE line for each pass, in several settings.
#   // RETURNS: ENTRY N    After every pipeline, running ENTRY must give N.
#   // FAILS: yes          Every pipeline must fail, and only diagnostics are matched.
#   // NEEDS: ...          Skips the file on other versions of MLIR: see tests/hosts/versions.sh.
set -euo pipefail
# shellcheck source-path=SCRIPTDIR source=../../hosts/versions.sh
source "$(dirname "$0")/../../hosts/versions.sh"

bin=$1 plugin=$2 file=$3
version=$(major_version "$bin")
if is_skipped "$version" "$file" "${file##*/}"; then exit 77; fi
opt=("$bin/mlir-opt" --allow-unregistered-dialect)
to_llvm='one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map},
  convert-bufferization-to-memref,convert-linalg-to-loops,expand-strided-metadata,lower-affine,convert-scf-to-cf,
  arith-expand,convert-to-llvm,reconcile-unrealized-casts'
every_pass=(
  'regraft-outline{ops=*}'
  'regraft-outline{ops=scf.*,affine.*,linalg.* clone-constants}'
  'regraft-outline{regions-of=*}'
  'regraft-isolate{ops=*}'
  'regraft-partition'
  'regraft-partition{max-ops=2},regraft-deduplicate,regraft-prune'
  'regraft-partition{ops=arith.*,llvm.*,memref.*}'
  'regraft-partition{max-ops=3 wrap-in=scf.execute_region},regraft-sink-constants,regraft-outline'
  'regraft-partition{max-ops=3 wrap-in=tf_device.cluster},regraft-isolate'
  'regraft-sink-constants,regraft-hoist'
  'regraft-sink{clone}'
  'regraft-cse'
  'regraft-outline-repeats{min-ops=2}'
  'regraft-defer-asserts{keep-effect-order},regraft-prune'
  'regraft-schedule{order=memory}'
  'regraft-schedule{order=random seed=1}'
  'regraft-schedule{order=random seed=2}'
)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
respell "$version" <"$file" >"$work/${file##*/}"
file=$work/${file##*/}

directives() { sed -n "s|^// $1: ||p" "$file"; }
has() { grep -q "^ *// $1[-:]" "$file"; }
matches() { "$bin/FileCheck" --check-prefix="$1" "$file" <"$2"; }

returns_the_same() {
  local entry wanted got
  has RETURNS || return 0
  # MLIR 21 cannot lower a call that has attributes for several results.
  ((version != 21)) || sed -i -E '/"func\.call"/s/, res_attrs = \[[^]]*\]//' "$work/output"
  "${opt[@]}" --pass-pipeline="builtin.module($to_llvm)" "$work/output" --mlir-print-op-generic -o "$work/lowered" || return
  while read -r entry wanted; do
    got=$("$bin/mlir-runner" -e "$entry" --entry-point-result=i32 "$work/lowered" </dev/null) || return
    [[ $got == "$wanted" ]] || { echo "$entry gave $got, not $wanted" && return 1; }
  done < <(directives RETURNS)
}

# holds PIPELINE PREFIX
holds() {
  local status=0
  "${opt[@]}" --load-pass-plugin="$plugin" --mlir-print-op-generic --pass-pipeline="builtin.module($1)" "$file" \
    >"$work/output" 2>"$work/messages" || status=$?
  if has FAILS; then
    ((status == 1)) && matches "${2/CHECK/MESSAGE}" "$work/messages"
    return
  fi
  ((status == 0)) || { cat "$work/messages" && return 1; }
  "${opt[@]}" "$work/output" -o "$work/reread" || return
  if [[ $2 == CHECK ]]; then
    if has CHECK; then matches CHECK "$work/reread" || return; fi
    if has MESSAGE; then matches MESSAGE "$work/messages" || return; fi
  elif [[ -n $2 ]]; then
    matches "$2" "$work/reread" || return
  fi
  # Stock MLIR cannot lower TensorFlow's ops.
  [[ $1 == *tf_device* ]] || returns_the_same
}

mapfile -t lines < <(directives PIPELINE)
[[ ${#lines[@]} -eq 0 || ${lines[0]} == *' => '* ]] || lines[0]+=' => CHECK'
if has EVERY-PASS; then lines+=("${every_pass[@]}"); fi
failures=0
for line in "${lines[@]}"; do
  prefix=
  [[ $line != *' => '* ]] || prefix=${line##* => }
  if ! holds "${line% => *}" "$prefix" >&2; then
    echo "FAILED: ${file##*/}: $line" >&2
    failures=$((failures + 1))
  fi
done
((${#lines[@]} > 0 && failures == 0))
