#!/usr/bin/env bash
# usage: missing_member.sh COMPILER [FLAG...]
# Checks that an adapter with a missing or mistyped member fails to compile, and that the first error names it.
set -euo pipefail
export LC_ALL=C
here=$(cd "$(dirname "$0")" && pwd)
compiler=("$@")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Quoted source lines would name every member of a concept, missing or not.
if "${compiler[@]}" --version | grep clang >/dev/null; then
  compiler+=(-fno-caret-diagnostics)
else
  compiler+=(-fno-diagnostics-show-caret)
fi

# Compiles the call and the archetypes as edited by a sed script.
compile_with() {
  sed -E "$1" "$here/archetypes.hpp" >"$scratch/archetypes.hpp"
  sed -E "$1" "$here/missing_member.cpp" >"$scratch/missing_member.cpp"
  "${compiler[@]}" -fsyntax-only "$scratch/missing_member.cpp" 2>"$scratch/errors"
}

# expect_named PATTERN SED_SCRIPT
expect_named() {
  if compile_with "$2"; then
    echo "it still compiles after '$2'"
    exit 1
  fi
  awk '/error:/ { errors++ } errors == 1' "$scratch/errors" >"$scratch/first"
  if ! grep -Eq "$1" "$scratch/first"; then
    echo "after '$2', the first error does not match '$1':"
    cat "$scratch/first"
    exit 1
  fi
}

compile_with '' || {
  cat "$scratch/errors"
  exit 1
}
for member in roots arguments can_place clone create_call; do
  expect_named "ir\\.$member\\(" "/ $member\\(/d"
done
expect_named 'set_ops' '/ set_ops\(/d'
expect_named 'has_blocks' '/ blocks\(/d'
expect_named 'has_blocks_and_successors' '/ successors\(/d'
# An adapter that is nearly navigable is not taken for a bare one, though it could be moved as one.
navigable='s/base = archetype::readable/base = archetype::navigable/'
expect_named 'ir\.previous_op\(' "$navigable; / previous_op\(/d; s/void move\(.*/void set_ops(block, std::span<const op>);/"
expect_named 'has_hash' 's/struct hash/struct hasher/'
expect_named 'set_output' 's/range<op> ops\(block\);/& range<value> outputs(block);/'
# An optional member with a wrong signature is no reason to fall back.
expect_named 'is_terminator' 's/range<op> ops\(block\);/& bool is_terminator(op, int);/'
# The conformance kit does not skip a concept that the adapter has begun.
kit='s,transform/outline,testing/conformance,; s/regraft::outline_op.*/regraft::testing::check_adapter(adapter);/'
expect_named 'ir\.set_returns\(' "$kit; / set_returns\(/d"
