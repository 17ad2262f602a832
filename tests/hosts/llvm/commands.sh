# shellcheck shell=bash
# What the cases of this folder can call besides.

# runs_to N: the module on standard input exits with N, both as it is and after an optimiser that inlines nothing.
runs_to() {
  cat >module &&
    status "$1" lli -O2 module &&
    opt -O2 -inline-threshold=-9999 module | status "$1" lli -O2
}
