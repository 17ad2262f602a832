# shellcheck shell=bash
# Lets the runners take cases that are written for LLVM and MLIR 22 to older versions. A comment ties a case to
# some versions:
#
#   NEEDS: 21 or later, REASON
#   NEEDS: 20 or earlier, REASON

# major_version LLVM_BINDIR
major_version() { "$1/llvm-config" --version | cut -d . -f 1; }

# is_skipped VERSION FILE NAME: succeeds, and prints why, if the case in FILE is not for that version.
is_skipped() {
  local line form='^([0-9]+) or (later|earlier), .'
  while read -r line; do
    if [[ ! $line =~ $form ]]; then
      echo "error: $3: expected 'NEEDS: N or later, REASON' or 'NEEDS: N or earlier, REASON'" >&2
      exit 2
    fi
    case ${BASH_REMATCH[2]} in
      later) (($1 < BASH_REMATCH[1])) || continue ;;
      earlier) (($1 > BASH_REMATCH[1])) || continue ;;
    esac
    echo "skipped: $3 needs LLVM $line"
    return 0
  done < <(sed -nE 's,^(//|;) NEEDS: *,,p' "$2")
  return 1
}

# respell VERSION: copies a case from standard input, with the spellings of that version of MLIR. Each rule keeps
# the meaning and the line numbers.
respell() {
  local rules=(-e '')
  (($1 > 21)) || rules+=(-e 's/(llvm\.intr\.lifetime\.(start|end)) %/\1 -1, %/')
  (($1 > 20)) || rules+=(
    -e 's/\bto_buffer\b/to_memref/g'
    -e 's/\btosa\.intdiv\b/tosa.int_div/g'
    -e 's/\btosa\.reduce_product\b/tosa.reduce_prod/g'
    -e 's/\bvariable_(read|write)\b/variable.\1/g'
    -e '/tosa\.const/s/\{values = /{value = /'
  )
  sed -E "${rules[@]}"
}
