#!/usr/bin/env bash
# usage: members.sh 'HOST...' COMPILER [FLAG...]
# Checks how the contract grows. The names come from the headers, so a new member is tested once it is there.
set -euo pipefail
export LC_ALL=C
read -ra hosts <<<"$1"
here=$(cd "$(dirname "$0")" && pwd)
compiler=("${@:2}" -I"$here" -I"$here/../../examples" -w)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
library=("$here"/../../include/regraft/{ir,analysis,transform,passes,testing})

fail() {
  echo "error: $1" >&2
  exit 1
}

# Every member that the library asks of an adapter, and the later ones as "name signature".
grep -rhv '^#include' "${library[@]}" | sed 's|//.*||' |
  grep -oE '(\bir_?\.|base\(\)\.|\bir_->|&Ir::|adapter_of<Ir>::)\w+' | sed -E 's/.*[.>:]//' | sort -u >"$scratch/asked"
sed 's|//.*||' "${library[0]}/supplies.hpp" | tr -s ' \n' ' ' | tr ';' '\n' |
  sed -nE 's/.*concept (\w+) = detail::has_signature<Ir, decltype\(&detail::adapter_of<Ir>::\1\), (.*)>$/\1 \2/p' \
    >"$scratch/later"
grep -qx 'can_yield bool(value_t<Ir>)' "$scratch/later" || fail "cannot read supplies.hpp"

strays=$(cut -d' ' -f1 "$scratch/later" | sort - "$here/released_members.txt" | comm -13 - "$scratch/asked")
[[ -z $strays ]] || fail "these members are new, so each needs a concept in ir/supplies.hpp: $strays"
names=$(cut -d' ' -f1 "$scratch/later" | paste -sd'|')
if grep -rnE "requires.*\.($names)\(|&Ir::($names)\b" "${library[@]}"; then
  fail "look for a later member only through its concept in regraft::supplies"
fi

# for_each_later TEXT: prints it for each later member, with NAME and SIGNATURE filled in.
for_each_later() {
  local name signature text
  while read -r name signature; do
    text=${1//NAME/$name}
    echo "${text//SIGNATURE/"$signature"}"
  done <"$scratch/later"
}

# adapter CLASS BASE DECLARATION
adapter() {
  echo "struct $1 : $2 { using Ir = $2;"
  for_each_later "$3"
  echo "};"
}

# expect true|false CLASS: whether it supplies each later member.
expect() {
  for_each_later "static_assert(supplies::NAME<$2> == $1 && supplies::NAME<indexed<$2>> == $1);"
}

# No such function is defined, so the program links only if the library takes every fallback.
declare -A other_uses=(
  [data]='int NAME;'
  [callable_data]='std::function<SIGNATURE> NAME;'
  [static_data]='static std::add_pointer_t<SIGNATURE> NAME;'
  [type]='struct NAME {};'
  [enumerator]='enum { NAME };'
  [private_function]='private: vary<SIGNATURE>::same NAME;'
  [deleted]='void NAME(int) = delete;'
  [other_result]='vary<SIGNATURE>::other_result NAME;'
  [other_parameters]='vary<SIGNATURE>::other_parameters NAME;'
  [more_parameters]='vary<SIGNATURE>::more_parameters NAME;'
  [other_static]='static vary<SIGNATURE>::other_result NAME;'
  [deduced]='auto NAME(auto&&... all) { return (all.no_such_member() + ...); }'
  [deduced_static]='static auto NAME(auto first, auto...) { return first.no_such_member(); }'
  [deduced_default]='template <class T = int> auto NAME(T first) { return first.no_such_member(); }'
  [deduced_overload]='void NAME(); auto NAME(auto... all) { return (all.no_such_member() + ...); }'
)

start='using namespace regraft; using other_uses::vary;'
{
  echo '#include "other_uses.hpp"'
  echo '#include <regraft/reference/adapter.hpp>'
  echo "$start"
  adapter plain toy::adapter 'vary<SIGNATURE>::same NAME;'
  adapter constant toy::adapter 'vary<SIGNATURE>::as_const NAME;'
  adapter unbound toy::adapter 'static vary<SIGNATURE>::same NAME;'
  echo 'struct inherits : plain {};'
  for each in plain constant 'const constant' unbound inherits; do expect true "$each"; done
  for each in toy::adapter 'const plain'; do expect false "$each"; done

  for form in "${!other_uses[@]}"; do
    adapter "bare_$form" toy::adapter "${other_uses[$form]}"
    adapter "derived_$form" reference::adapter "${other_uses[$form]}"
    for each in "bare_$form" "derived_$form"; do
      expect false "$each"
      echo "template struct regraft::detail::optional_traits<$each>;"
    done
  done
  for each in bare_data bare_other_result bare_deduced; do
    echo "template class regraft::detail::forwarding_index<$each>; template class regraft::indexed<$each>;"
  done

  # The view has all that is asked, but for `set_ops`, which only a bare IR has, and `move_ops`: see its `move`.
  adapter whole reference::adapter 'vary<SIGNATURE>::same NAME;'
  grep -vxE 'set_ops|move_ops' "$scratch/asked" |
    sed 's/.*/template <class View> concept forwards_& = requires { \&View::&; }; static_assert(forwards_&<indexed<whole>>);/'
  echo 'int main() {}'
} >"$scratch/members.cpp"
"${compiler[@]}" "$scratch/members.cpp" -o "$scratch/members"

# Our own adapters use no such name for anything else, so a slip in a signature shows here.
for host in "${hosts[@]}"; do
  {
    echo "#include <regraft/adapters/$host/adapter.hpp>"
    echo "using tested = regraft::${host}_adapter;"
  } >"$scratch/$host.cpp"
done
printf '%s\n' '#include <regraft/reference/adapter.hpp>' 'using tested = regraft::reference::adapter;' >"$scratch/reference.cpp"
for host in reference "${hosts[@]}"; do
  {
    echo '#include <regraft/ir/supplies.hpp>'
    echo "struct names { $(for_each_later 'int NAME;') };"
    echo 'struct both : tested, names {};  // A name that the adapter has is ambiguous here.'
    for_each_later 'template <class Both> concept lacks_NAME = requires { &Both::NAME; };
      static_assert(lacks_NAME<both> != regraft::supplies::NAME<tested>, "NAME has the wrong signature");'
  } >>"$scratch/$host.cpp"
  "${compiler[@]}" -fsyntax-only "$scratch/$host.cpp"
done
echo "$(wc -l <"$scratch/later") later members in ${#other_uses[@]} other forms; $(wc -l <"$scratch/asked") members asked."
