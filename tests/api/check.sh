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

# A pass finds a host's optional members by name, so no compiler would notice that one was renamed.
while read -r member; do
  if ! grep -rqE "(tool_?\.|Host::)$member\b" include/regraft/passes; then
    echo "error: no pass asks its host for '$member' any more. Released hosts supply it under that name." >&2
    exit 1
  fi
done < <(cat tests/api/*/host_members.txt)

# bases_of GREP_ARGUMENT...: the bases of the classes that are declared in the lines that match.
bases_of() {
  { grep -rhE "$@" include || true; } | sed -nE 's/^(class|struct) \w+ : (public )?(\w+::)*(\w+).*/\4/p' | sort -u
}
# A class in `detail` shows its public members through each public class that derives from it.
bases=$(bases_of '^(class|struct) ' --exclude-dir=detail)
newest=$bases
while newest=$(bases_of "^(class|struct) ($(paste -sd'|' <<<"$newest")) : " | comm -23 - <(sort <<<"$bases")) &&
  [[ -n $newest ]]; do
  bases+=$'\n'$newest
done

find include -name '*.hpp' -not -path '*/detail/*' -printf '#include <%P>\n' | sort >"$scratch/public.cpp"
clang-query-22 "$scratch/public.cpp" \
  -c 'set traversal IgnoreUnlessSpelledInSource' -c 'set output detailed-ast' \
  -c 'let closed decl(anyOf(isPrivate(), isProtected()))' \
  -c 'let hidden decl(anyOf(closed, namespaceDecl(hasName("detail")), functionDecl(), varDecl(), conceptDecl()))' \
  -c 'let ours namespaceDecl(hasName("::regraft"))' \
  -c 'match namedDecl(hasAncestor(ours), unless(closed), unless(hasAncestor(hidden)))' \
  -c "let base cxxRecordDecl(hasAnyName(\"${bases//$'\n'/\",\"}\"), hasAncestor(ours))" \
  -c 'match namedDecl(hasParent(decl(anyOf(base, functionTemplateDecl(hasParent(base))))), unless(closed))' \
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
# One name that is declared in public, and one that is only inherited.
grep -qx sink_constants "$scratch/public"
grep -qx use_call_op "$scratch/public"
echo "The tests in tests/api use all $(wc -l <"$scratch/public") public names."
