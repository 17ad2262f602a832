#!/usr/bin/env bash
# Checks that the examples need only public names, that each algorithm's pieces lie in its own folder,
# that the rules for named ops stand apart from both the algorithms and the hosts, and that the headers are standard C++.
set -euo pipefail
cd "$(dirname "$0")/../.."
status=0

if grep -rnw detail examples; then
  echo "error: an example uses a private name or header. Make public what a user would need." >&2
  status=1
fi

if grep -rn '#include <regraft/rules/' include/regraft/{ir,analysis,transform}; then
  echo "error: an algorithm includes the rules of an IR. Take a constraint_table from the caller." >&2
  status=1
fi

if grep -rn '#include' include/regraft/rules | grep -vE '<(regraft/analysis/.*|[a-z_]+)>'; then
  echo "error: a table of rules includes more than analysis/ and the standard library." >&2
  status=1
fi

if grep -rnE 'gnu::|__builtin_\w+\(|__attribute__|__int128' include --exclude=compiler.hpp; then
  echo "error: a header uses a compiler extension. Give it a name in ir/detail/compiler.hpp." >&2
  status=1
fi

if grep -rnE '^ *template <.*detail::' include --exclude-dir=detail; then
  echo "error: a public template's parameters name something in detail. Make that public, or spell it out." >&2
  status=1
fi

if grep -rnE 'std::(ranges::)?(stable_sort|stable_partition|inplace_merge)' include; then
  echo "error: with libstdc++ 12, clang warns of a deprecated call inside that algorithm. Sort with a tie-break." >&2
  status=1
fi

loose=$(find include/regraft/analysis/detail -maxdepth 1 -type f | wc -l)
if ((loose > 8)); then
  echo "error: $loose files lie loose in analysis/detail, and eight may. Put each with its algorithm." >&2
  status=1
fi
exit "$status"
