# shellcheck shell=bash
# What the cases of this folder can call besides.
# shellcheck disable=SC2154

# sample: writes in.mlir, the sample in generic syntax, and a copy of it in kept.mlir.
sample() {
  mlir-opt --mlir-print-op-generic "$folder/sample.txt" -o in.mlir && cp in.mlir kept.mlir
}

# driver ARGUMENT...: regraft-opt.
driver() { "$build/examples/regraft-opt/regraft-opt" "$@"; }

# both PIPELINE [FILE]: runs regraft-opt and the plugin, which must agree on the ops that result. Leaves the program
# in `out`, and the messages of both in `said`.
both() {
  local input=${2:-$folder/sample.txt}
  reference "$1" "$input" 2>said | mlir-opt --allow-unregistered-dialect >driver.out &&
    mlir "$1" --allow-unregistered-dialect "$input" >out 2>>said &&
    diff driver.out out
}

# count N TEXT FILE: exactly N lines of the file hold the text.
count() {
  local found
  found=$(grep -c -F -e "$2" "$3") || true
  [[ $found == "$1" ]] || { echo "$found lines hold '$2', not $1:" && head -n 9 "$3" && return 1; }
}

# refuses TEXT COMMAND...: the command ends with status 1, and its messages hold the text.
refuses() {
  status 1 "${@:2}" >out 2>said && grep -q -F -e "$1" said && return
  cat said
  return 1
}

# renders FILE: Graphviz draws it without complaint, in five seconds of CPU time.
renders() { (ulimit -t 5 && dot -Tsvg "$1" -o picture.svg 2>complaints) && [[ ! -s complaints ]]; }

# network SIZE FIRST SECOND: a chain of ops, of which number `i` uses those that the two awk expressions give.
network() {
  awk -v size="$1" 'BEGIN {
    print "func.func @f(%v0: i32) -> i32 {"
    for (i = 1; i <= size; i++) {
      seed = (seed * 75 + 74) % 65537
      printf "%%v%d = arith.%s %%v%d, %%v%d : i32\n", i, i % 7 == 0 ? "muli" : "addi", '"$2"', '"$3"'
    }
    printf "return %%v%d : i32\n}\n", size
  }'
}

# backends NAME RULES...: writes b.json, with the JSON text of each back end's rules.
backends() {
  local listed
  listed=$(printf '{"name": "%s", "rules": [%s]},' "$@")
  echo "{\"backends\": [${listed%,}]}" >b.json
}
