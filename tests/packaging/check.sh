#!/usr/bin/env bash
# usage: check.sh VERSION. Builds and runs a consumer, outside the checkout, by each way of getting the library.
set -euo pipefail

version=$1
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# expect ROUTE PROGRAM
expect() {
  local printed
  printed=$("$2")
  if [[ $printed != "$version: 1 0" ]]; then
    echo "$1: the consumer printed '$printed', not '$version: 1 0'" >&2
    exit 1
  fi
}

# subproject NAME: builds the consumer in the folder NAME, whose wrap file is on standard input.
subproject() {
  mkdir -p "$1/subprojects"
  cp "$here"/consumer/* "$1"
  cat >"$1/subprojects/regraft.wrap"
  meson setup --wrap-mode=forcefallback "$1/build" "$1"
  ninja -C "$1/build"
  expect "$1" "$1/build/consumer"
  if grep -q '"subproject": "regraft"' "$1/build/meson-info/intro-targets.json"; then
    echo "$1: the subproject builds targets of its own" >&2
    exit 1
  fi
}

# refuses TEXT CMAKE_ARGUMENT...: the configuration must fail, and say this.
refuses() {
  if cmake -G Ninja -B "$(mktemp -d -p .)" "${@:2}" >said 2>&1 || ! grep -qF "$1" said; then
    cat said
    echo "cmake ${*:2}: no error says '$1'" >&2
    exit 1
  fi
}

# A repository of the files as they are now, committed or not.
mkdir source
cp -r "$here"/../../{LICENSE,README.md,meson.build,meson_options.txt,bench,docs,examples,include,tests} source
git -C source init --quiet --initial-branch=main
git -C source add --all
git -C source -c user.name=test -c user.email=test@example.invalid commit --quiet --message=test

meson setup --prefix="$work/staged" -Dauto_features=disabled library source
meson install -C library --quiet
read -ra flags < <(PKG_CONFIG_PATH=staged/share/pkgconfig pkg-config --cflags regraft)
"${CXX:-c++}" -std=c++20 -DWITH_PASSES "${flags[@]}" "$here/consumer/main.cpp" -o by-pkg-config
expect pkg-config ./by-pkg-config

mv staged moved # The CMake package must not depend on where it was installed.
cmake -G Ninja -S "$here/consumer" -B by-cmake -DCMAKE_PREFIX_PATH="$work/moved"
ninja -C by-cmake
expect cmake by-cmake/consumer
refuses libboost-graph-dev -S "$here/consumer" -DCMAKE_PREFIX_PATH="$work/moved" -DCMAKE_DISABLE_FIND_PACKAGE_Boost=ON

mkdir fetched
cp "$here"/{fetched/CMakeLists.txt,consumer/main.cpp} fetched
fetch=(-S fetched -DREGRAFT_URL="file://$work/source")
cmake -G Ninja -B by-fetching "${fetch[@]}"
ninja -C by-fetching
expect FetchContent by-fetching/consumer
refuses librange-v3-dev "${fetch[@]}" -DCMAKE_DISABLE_FIND_PACKAGE_range-v3=ON
sed -i 's/regraft::regraft/regraft::mlir/' fetched/CMakeLists.txt
refuses find_package_MLIR_must_come_before_regraft "${fetch[@]}"

subproject by-git <<END
[wrap-git]
url = file://$work/source
revision = main
END

meson dist -C library --no-tests --formats gztar
mkdir -p by-archive/subprojects/packagefiles
cp "library/meson-dist/regraft-$version.tar.gz" by-archive/subprojects/packagefiles
subproject by-archive <<END
[wrap-file]
directory = regraft-$version
source_filename = regraft-$version.tar.gz
END
