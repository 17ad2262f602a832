#!/usr/bin/env bash
# usage: check.sh COMPILER_FLAG...
# Checks that the tests of released versions are as they were, and that they use every public name.
set -euo pipefail
export LC_ALL=C
cd "$(dirname "$0")/../.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

if ! (cd tests/api && sha256sum --check --quiet frozen.sha256); then
  echo "error: a released test of the API has changed. Restore it, and put new uses in a new file." >&2
  exit 1
fi

find include -name '*.hpp' -not -path '*/detail/*' -printf '#include <%P>\n' | sort >"$scratch/public.cpp"
clang-query-22 "$scratch/public.cpp" \
  -c 'set traversal IgnoreUnlessSpelledInSource' -c 'set output detailed-ast' \
  -c 'let closed decl(anyOf(isPrivate(), isProtected()))' \
  -c 'let hidden decl(anyOf(closed, namespaceDecl(hasName("detail")), functionDecl(), varDecl(), conceptDecl()))' \
  -c 'match namedDecl(hasAncestor(namespaceDecl(hasName("::regraft"))), unless(closed), unless(hasAncestor(hidden)))' \
  -- -w "$@" >"$scratch/declarations"

# A declaration's first line has its kind, its range, its place, some marks, and then its name.
grep -A1 '^Binding for' "$scratch/declarations" |
  grep -E '^(CXXMethod|CXXRecord|Concept|Enum|EnumConstant|Field|Function|TypeAlias|Var)Decl ' |
  sed '/^CXXRecordDecl /{/ definition/!d}' |
  sed -E 's/^[^>]*> [^ ]+ //; s/^((referenced|used|constexpr|friend[a-z_]*|struct|class) )*//; s/ .*//' |
  grep -E '^[a-z_0-9]+$' | sort -u >"$scratch/public"
sed 's|//.*||; s|"[^"]*"||g' tests/api/*/*.[ch]pp | grep -oE '\w+' | sort -u >"$scratch/used"

comm -23 "$scratch/public" "$scratch/used" >"$scratch/unused"
if [[ -s $scratch/unused ]]; then
  echo "error: no test in tests/api uses these public names. Use them there, or move them into detail:" >&2
  cat "$scratch/unused" >&2
  exit 1
fi
grep -qx sink_constants "$scratch/public"
echo "The tests in tests/api use all $(wc -l <"$scratch/public") public names."
