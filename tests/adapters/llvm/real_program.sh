#!/usr/bin/env bash
# Runs the passes over a real C++ program, with exceptions and debug information, and then runs the program:
# doctest, the reference IR, and the tests of its interpreter.
#
#   real_program.sh LLVM_BINDIR PLUGIN
set -euo pipefail

bin=$(realpath "$1") plugin=$(realpath "$2")
root=$(realpath "$(dirname "$0")/../../..")
if [[ ! -x $bin/clang++ ]]; then
  echo "skipped: needs clang++ in $bin"
  exit 77
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Passing tests throw nothing, so one more makes sure that unwinding really happens.
cat >program.cpp <<'END'
#include "support/main.cpp"
#include "support/programs.cpp"
#include "reference/interpreter.cpp"

TEST_CASE("an exception passes through destructors to its handler") {
  struct note {
    std::string& log;
    int number;
    ~note() { log += std::to_string(number * 3 + 1); }
  };
  std::string log;
  const std::vector<int> two{5, 6};
  try {
    for (int i = 0;; ++i) {
      const note outer{log, i};
      log += std::to_string(two.at(i) + i);
    }
  } catch (const std::out_of_range&) {
    log += "!";
  }
  CHECK(log == "51747!");
}
END

# The front end's output for -O1 has lifetime markers and alias metadata, and costs little more than -O0.
"$bin/clang++" -std=c++20 -g -O1 -Xclang -disable-llvm-passes -fPIC -I"$root/include" -I"$root/tests" \
  -emit-llvm -c program.cpp -o program.bc
# Private functions give work to prune and deduplicate, and inlining nests the debug scopes.
"$bin/opt" -passes='internalize,globaldce,function(sroa),cgscc(inline),function(simplifycfg,sroa,loop-simplify)' \
  -internalize-public-api-list=main -inline-threshold=15 program.bc -o prepared.bc

# Every pass is followed by the verifier, and by a fingerprint that shows whether it did anything.
passes=('regraft-cse' 'regraft-hoist' 'regraft-sink<clone>' 'regraft-schedule<order=memory>'
  'regraft-schedule<order=random;seed=1>' 'regraft-inline<max-ops=20>' 'regraft-outline<blocks=loops>'
  'regraft-outline<blocks=cold>' 'regraft-partition<min-ops=3>' 'regraft-deduplicate' 'regraft-deduplicate<similar>'
  'regraft-prune')
fingerprint='print<structural-hash><detailed>'
"$bin/opt" -load-pass-plugin "$plugin" -passes="$(printf "$fingerprint,%s,verify," "${passes[@]}")$fingerprint" \
  prepared.bc -o transformed.bc 2>messages || {
  grep -v ' Hash: ' messages | head -n 40
  exit 1
}
versions=$(grep '^Module Hash: ' messages | uniq | wc -l)
if ((versions != ${#passes[@]} + 1)); then
  echo "only $((versions - 1)) of ${#passes[@]} passes changed the program"
  exit 1
fi

"$bin/llc" -O0 -relocation-model=pic -filetype=obj transformed.bc -o transformed.o
"$bin/clang++" transformed.o -o transformed
# The summary is reworded so that these cases are not counted a second time.
./transformed | sed 's/test cases:/cases run:/' | tee log
grep -q 'cases run: *[1-9]' log
