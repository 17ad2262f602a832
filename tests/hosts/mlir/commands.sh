# shellcheck shell=bash
# The commands of the MLIR cases: stock MLIR's later stages, and programs that a few lines are put into.
# shellcheck disable=SC2119,SC2154

# shellcheck source-path=SCRIPTDIR source=../versions.sh
source "$folder/../versions.sh"

bufferize() {
  mlir-opt --pass-pipeline='builtin.module(
    tosa-to-mlprogram,func.func(tosa-to-linalg,tosa-to-arith,tosa-to-tensor),tosa-to-scf,convert-elementwise-to-linalg,
    empty-tensor-to-alloc-tensor,one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops
    function-boundary-type-conversion=identity-layout-map})'
}

deallocate() { mlir-opt --buffer-deallocation-pipeline; }

# lower [VECTOR_OPTION]: from bufferized MLIR to the llvm dialect.
# shellcheck disable=SC2120
lower() {
  mlir-opt --pass-pipeline="builtin.module(
    convert-bufferization-to-memref,convert-linalg-to-loops,async-to-async-runtime,async-runtime-ref-counting,
    convert-async-to-llvm,func.func(affine-expand-index-ops),convert-vector-to-scf,lower-affine,scf-forall-to-for,
    convert-scf-to-cf,arith-expand,expand-strided-metadata,lower-affine,convert-math-to-funcs,
    convert-vector-to-llvm{${1-}},convert-to-llvm,reconcile-unrealized-casts)"
}

to_llvm_ir() { mlir-translate --mlir-to-llvmir; }

# returns N [RUNNER_OPTION...]: runs `main` of a module in the llvm dialect.
returns() {
  local libraries got
  libraries=$(llvm-config --libdir)
  got=$(timeout 20 mlir-runner -e main --entry-point-result=i32 "${@:2}" \
    --shared-libs="$libraries/libmlir_c_runner_utils.so,$libraries/libmlir_async_runtime.so") || return
  [[ $got == "$1" ]] || { echo "it returns $got, not $1" >&2 && return 1; }
}

# gives N [RUNNER_OPTION...]: the same for a module on tensors and memrefs.
gives() { bufferize | lower | returns "$@"; }

# folded_gives N: the same, once constants have been folded.
folded_gives() { mlir-opt --canonicalize | gives "$@"; }

# both PIPELINE COMMAND...: gives the command the case as it is, and then as each MLIR route transforms it.
both() {
  local file=${program:-$s}
  mlir-opt "$file" | "${@:2}" && mlir "$1" "$file" | "${@:2}" && reference "$1" "$file" | "${@:2}"
}

# alike PIPELINE: prints what both routes make of the case, which must be the same.
alike() {
  local file=${program:-$s}
  mlir "$1" --allow-unregistered-dialect "$file" >plugin.mlir &&
    reference "$1" "$file" | mlir-opt --allow-unregistered-dialect | diff plugin.mlir - >&2 && cat plugin.mlir
}

# remarks PIPELINE: prints the remarks that both routes make, which must be the same.
remarks() {
  local file=${program:-$s}
  mlir "$1" --allow-unregistered-dialect "$file" 2>&1 >/dev/null | grep -o 'remark: .*' >plugin.txt &&
    reference "$1" "$file" 2>&1 >/dev/null | grep -o 'remark: .*' | diff plugin.txt - >&2 && cat plugin.txt
}

# unchanged PIPELINE: neither route changes the case.
unchanged() { alike "$1" | diff - <(mlir-opt --allow-unregistered-dialect "${program:-$s}"); }

# shuffled COMMAND...: `both`, in a few random orders, and with the stores grouped into functions.
shuffled() {
  local seed
  for seed in 1 2 3; do both "regraft-schedule{order=random seed=$seed}" "$@" || return; done
  both 'regraft-partition{ops=memref.store unrelated},regraft-schedule{order=random seed=4}' "$@"
}

# within FRAME: puts the case in the place of the frame's `// CASE` line, for `both` and for "$program".
within() {
  program=$PWD/program.mlir
  sed -e "/^ *\/\/ CASE$/{r $s" -e 'd}' "$folder/frames/$1.mlir" | respell "$version" >"$program"
}

# repeated N: writes out the program with each `text in backquotes` N times. There `$i` counts from 1, and `$p` is
# one less. Anywhere, `$n` is N. It may follow `within`.
repeated() {
  awk -F '`' -v n="$1" '!/^ *\/\// {
    gsub(/\$n/, n)
    for (field = 1; field <= NF; field++) {
      for (i = 1; i <= (field % 2 ? 1 : n); i++) {
        text = $field
        gsub(/\$i/, i, text)
        gsub(/\$p/, i - 1, text)
        printf "%s%s", text, (field % 2 ? "" : "\n")
      }
    }
    print ""
  }' "${program:-$s}" >repeated.mlir
  program=$PWD/repeated.mlir
}

# plain_stores: after `repeated`, turns each `affine.store` at a symbol into a `memref.store`.
plain_stores() { sed -i -E 's/affine\.store (.*)symbol\((.*)\)/memref.store \1\2/' "$program"; }

# count_after PIPELINE PATTERN N: in what each route makes of the case, N lines match.
count_after() {
  local route got
  for route in mlir reference; do
    "$route" "$1" "${program:-$s}" | mlir-opt >counted.mlir || return
    got=$(grep -cE "$2" counted.mlir)
    ((got == $3)) || { echo "by the $route route, $got lines match $2, not $3" >&2 && return 1; }
  done
}

# comes_after FIRST SECOND: in standard input, no line names SECOND before one names FIRST, and one does later.
comes_after() {
  printf 'CHECK-NOT: %s\nCHECK: %s\nCHECK: %s\n' "$2" "$1" "$2" >order
  FileCheck order
}

# guarded OP: the case, in a loop and under a false condition, keeps OP there and does no harm.
guarded() {
  within guard && both regraft-hoist gives 7 && mlir regraft-hoist "$program" | comes_after scf.if "$1" &&
    reference regraft-hoist "$program" | comes_after scf.if "$1"
}

# hoisted OP: in the same place, OP leaves the loop and does no harm.
hoisted() {
  within guard && both regraft-hoist gives 7 && mlir regraft-hoist "$program" | FileCheck <(
    printf 'CHECK: %s\nCHECK: scf.for\n' "$1"
  )
}

# none_matches PATTERN: standard input is a module, and no line of it matches.
none_matches() {
  cat >module.mlir
  grep -q func module.mlir && ! grep -E "$1" module.mlir
}

# generically: the rest of the RUN line prints generic syntax. Before MLIR 22, the arguments of a `tosa.cond_if`
# are lost in its own.
generically() {
  # shellcheck disable=SC2317
  mlir-opt() { command mlir-opt --mlir-print-op-generic "$@"; }
}

# valid_tosa: standard input keeps to TOSA's specification.
valid_tosa() {
  local strict=strict-op-spec-alignment
  case $version in
    20) mlir-opt "--tosa-validate=profile=bi,mi $strict" ;;
    # Its strict mode rejects the cases' conditionals as they are written.
    21) mlir-opt '--tosa-validate=profile=pro_int,pro_fp extension=controlflow,variable' ;;
    *) mlir-opt '--tosa-attach-target=profiles=pro_int,pro_fp extensions=controlflow,variable' --tosa-validate=$strict ;;
  esac | captures_nothing
}

# captures_nothing: no region of a TOSA op uses a value from outside, which an older validator does not check.
captures_nothing() {
  mlir-opt --mlir-print-op-generic | awk '
    { match($0, /^ */); indent = RLENGTH }
    depth && indent == indents[depth] && /^ *}\)/ { depth-- }
    {
      split($0, parts, /"\(/)
      for (rest = parts[1]; match(rest, /%[a-z0-9_]+/); rest = substr(rest, RSTART + RLENGTH))
        born[substr(rest, RSTART, RLENGTH)] = NR
      for (rest = parts[2]; match(rest, /%[a-z0-9_]+/); rest = substr(rest, RSTART + RLENGTH))
        if (depth && born[substr(rest, RSTART, RLENGTH)] <= starts[depth]) { print "a capture:" $0; failed = 1 }
    }
    /"tosa\.(cond_if|while_loop)"/ { indents[++depth] = indent; starts[depth] = NR }
    END { exit failed }'
}

# in_arena: turns each allocation with an offset into a view of one global, and drops its release.
in_arena() {
  awk 'NR == 1 { print; print "memref.global \"private\" @arena : memref<4096xi8> = uninitialized {alignment = 64}"; next }
    $3 == "memref.alloc()" && match($0, /regraft.offset = [0-9]+/) {
      planned[$1]
      printf "%%base%d = memref.get_global @arena : memref<4096xi8>\n", NR
      printf "%%at%d = arith.constant %d : index\n", NR, substr($0, RSTART + 17, RLENGTH - 17)
      printf "%s = memref.view %%base%d[%%at%d][] : memref<4096xi8> to %s\n", $1, NR, NR, $NF
      next
    }
    !($1 == "memref.dealloc" && $2 in planned)'
}

# planned_gives N: both routes plan the case alike, and it returns N, both as it is and in its arena.
planned_gives() {
  lower <"$s" | returns "$1" && alike 'regraft-plan-buffers{alignment=16}' >planned.mlir &&
    in_arena <planned.mlir | lower | returns "$1"
}

# offsets: those of planned.mlir, in order, with `-` for an allocation that has none.
offsets() { grep -F 'memref.alloc' planned.mlir | sed -E 's/.*regraft.offset = ([0-9]+).*/\1/; t; s/.*/-/' | paste -sd' '; }
