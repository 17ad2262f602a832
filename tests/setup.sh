# shellcheck shell=bash
# Sourced by every `run` script: the project's one list of packages, their installer, and Meson's set-up.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
onnxruntime_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/regraft/onnxruntime
libonnx_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/regraft/libonnx-1.22
ggml_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/regraft/ggml
python_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/regraft/python
gcc_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/regraft/gcc-15
torch_prefix=${XDG_CACHE_HOME:-$HOME/.cache}/regraft/torch

# Most of a test's build goes into templates that all tests share, so the fewer translation units, the faster.
# Memory sets the limit, since three compilers may run at once in CI.
files_per_unit=22
unity=(-Dunity=on "-Dunity_size=$files_per_unit")

# The Debian 12 packages of one group.
packages_of() {
  case $1 in
    library) echo g++ meson ninja-build cmake pkg-config libboost-graph-dev librange-v3-dev nlohmann-json3-dev ;;
    tests) echo doctest-dev graphviz git ;;
    mlir) echo libmlir-22-dev mlir-22-tools llvm-22-dev llvm-22-tools python3 ;;
    llvm) echo llvm-22-dev llvm-22-tools clang-22 csmith libcsmith-dev libstb-dev ;;
    onnx) echo libonnx-dev libonnx-testdata libprotobuf-dev ;;
    bench) echo libbenchmark-dev ;;
    scaling) echo valgrind ;;
    bench-run) echo libstb-dev gnuplot-nox ;;
    lint) echo clang-22 clang-format-22 clang-tidy-22 shellcheck python3 mypy ;;
    sanitizers) echo clang-22 libclang-rt-22-dev llvm-22 ;;
    toolchains) echo clang-22 libc++-22-dev libc++abi-22-dev g++-mingw-w64-x86-64-posix ;;
    corpus) echo python3 ;;
    *)
      echo "error: no group of packages is named '$1'" >&2
      return 1
      ;;
  esac
}

is_debian_12() {
  grep -qsx 'ID=debian' /etc/os-release && grep -qsx 'VERSION_ID="12"' /etc/os-release
}

# install_packages GROUP...: on Debian 12, installs what is missing. Elsewhere, lists what is needed.
install_packages() {
  local group names package wanted=() missing=() as_root=()
  for group in "$@"; do
    names=$(packages_of "$group") || return
    for package in $names; do
      [[ " ${wanted[*]} " == *" $package "* ]] || wanted+=("$package")
    done
  done
  if ! is_debian_12; then
    echo "This is not Debian 12, so nothing is installed. The build needs your system's equivalents of:" >&2
    echo "  ${wanted[*]}" >&2
    return 0
  fi

  for package in "${wanted[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing missing Debian packages with apt-get: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  if ! { "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -qq -y --no-install-recommends "${missing[@]}"; } >&2; then
    echo "error: the packages could not be installed. As root, run: apt-get install ${missing[*]}" >&2
    return 1
  fi
}

# install_from_conda PREFIX PACKAGE...: for what Debian 12 lacks. Fails if it cannot be had.
install_from_conda() {
  if ! command -v micromamba >/dev/null; then
    echo "${*:2} must come from conda-forge, and micromamba is not on the PATH." >&2
    return 1
  fi
  echo "Installing ${*:2} from conda-forge into $1" >&2
  micromamba create --yes --quiet --prefix "$1" --override-channels -c conda-forge "${@:2}" >&2
}

# Without the pin to a CPU build, the solver picks a CUDA one.
install_onnxruntime() {
  [[ -e $onnxruntime_prefix/lib/libonnxruntime.so ]] ||
    install_from_conda "$onnxruntime_prefix" 'onnxruntime-cpp=1.24.2=*cpu'
}

# The current ONNX library, with its own protobuf. Debian's is 1.12.
install_current_libonnx() {
  [[ -e $libonnx_prefix/lib/libonnx.so ]] || install_from_conda "$libonnx_prefix" libonnx=1.22
}

# conda-forge ships ggml inside llama.cpp. The two libraries that are linked need none of that package's
# dependencies, of which MKL is the largest.
install_ggml() {
  [[ -e $ggml_prefix/lib/libggml-cpu.so ]] || install_from_conda "$ggml_prefix" 'llama.cpp=9222=cpu*' --no-deps
}

has_python_tools() { [[ -x $python_prefix/bin/pytest && -x $python_prefix/bin/ruff ]]; }

# A Python with the current ONNX, whose schema is newer than that of Debian's library, and Python's linter.
install_python_tools() {
  has_python_tools || install_from_conda "$python_prefix" onnx=1.22 'onnxruntime=1.26=*cpu*' pytest ruff=0.16
}

# g++ 15, with the current Boost and range-v3.
install_current_gcc() {
  [[ -e $gcc_prefix/include/boost/version.hpp ]] ||
    install_from_conda "$gcc_prefix" gxx_linux-64=15 libboost-headers=1.91 range-v3
}

# llvm_prefix VERSION: where an older LLVM and MLIR go. Debian's packages of one MLIR remove those of any other.
llvm_prefix() { echo "${XDG_CACHE_HOME:-$HOME/.cache}/regraft/llvm-$1"; }

# install_llvm VERSION. The links give conda-forge's files the names that they have in a build of LLVM.
install_llvm() {
  local prefix library
  prefix=$(llvm_prefix "$1")
  [[ ! -e $prefix/bin/FileCheck ]] || return 0
  install_from_conda "$prefix" "mlir=$1" "llvmdev=$1" "clang-$1" || return
  for library in "$prefix"/lib/libmlir_*.so.*; do ln -sf "${library##*/}" "${library%.so.*}.so"; done
  ln -sf "clang-$1" "$prefix/bin/clang"
  ln -sf "clang-$1" "$prefix/bin/clang++"
  ln -s ../libexec/llvm/{not,split-file,FileCheck} "$prefix/bin"
}

# For the one benchmark that exports a model.
install_torch() {
  [[ -x $torch_prefix/bin/transformers-cli ]] ||
    install_from_conda "$torch_prefix" 'pytorch=2.8=cpu_generic*' transformers=4.49 onnx
}

# configure FOLDER MESON_OPTION...: sets a build folder up, showing Meson's output only if that fails.
configure() {
  local folder=$1 again=() output
  shift
  [[ ! -e $folder/build.ninja ]] || again=(--reconfigure)
  mkdir -p "$folder"
  # Meson asks CMake about the system, and CMake works in the current folder: two set-ups must not share one.
  if ! output=$(cd "$folder" && meson setup "${again[@]}" "$@" . "$root" 2>&1); then
    echo "$output" >&2
    return 1
  fi
}

cores() { nproc 2>/dev/null || getconf _NPROCESSORS_ONLN; }

# compile FOLDER [TARGET...]: a job for each core, since Ninja's default of more only costs memory.
compile() {
  local folder=$1
  shift
  ninja -C "$folder" -j "$(cores)" "$@"
}

# configure_tests FOLDER auto|enabled|disabled MESON_OPTION...: installs and configures the tests, with every
# host in the given state. They take far longer to optimise than to run.
configure_tests() {
  local folder=$1 hosts=$2 runtime=$2 ggml=$2 groups=(library tests)
  shift 2
  [[ $hosts == disabled ]] || groups+=(mlir llvm onnx)
  install_packages "${groups[@]}" || return
  if [[ $hosts != disabled ]] && ! install_onnxruntime; then
    if [[ $hosts == enabled ]]; then
      echo "error: onnxruntime is required, and could not be installed." >&2
      return 1
    fi
    runtime=disabled
  fi
  if [[ $hosts != disabled ]] && ! install_ggml; then
    if [[ $hosts == enabled ]]; then
      echo "error: ggml is required, and could not be installed." >&2
      return 1
    fi
    ggml=disabled
  fi
  if [[ $hosts != disabled ]] && ! install_python_tools && [[ $hosts == enabled ]]; then
    echo "error: a Python with onnx and onnxruntime is required, and could not be installed." >&2
    return 1
  fi
  configure "$folder" -Doptimization=0 "${unity[@]}" -Dtests=enabled \
    -Dmlir="$hosts" -Dllvm="$hosts" -Donnx="$hosts" \
    -Donnxruntime="$runtime" -Donnxruntime_prefix="$onnxruntime_prefix" \
    -Dggml="$ggml" -Dggml_prefix="$ggml_prefix" "$@"
}
