// When regraft-opt runs out of memory it says so, ends with status 1, and leaves its output alone.
// -----
// On endless input.
// RUN: ulimit -v 40000 && refuses 'error: out of memory' driver - < <(yes '// more')
// -----
// On a large file.
// RUN: truncate -s 100M in.mlir && echo old >kept
// RUN: ulimit -v 40000 && refuses 'out of memory' driver in.mlir -o kept && count 1 old kept
// -----
// On many ops.
// RUN: awk 'BEGIN { for (i = 0; i < 300000; i++) print "\"a.a\"() : () -> ()" }' >in.mlir
// RUN: ulimit -v 40000 && refuses 'out of memory' driver in.mlir
// -----
// On a deep nest.
// RUN: awk 'BEGIN { for (i = 0; i < 300000; i++) print "\"a.a\"() ({" }' >in.mlir
// RUN: ulimit -v 40000 && refuses 'out of memory' driver in.mlir
// -----
// Inside a pass: the same input with no pass fits.
// RUN: network 8000 'i - 1' 0 | mlir-opt --mlir-print-op-generic >in.mlir
// RUN: ulimit -v 22000 && driver in.mlir >out && refuses 'out of memory' driver --pass-pipeline='regraft-outline{ops=arith.*}' in.mlir
// -----
// In a later part of a split file.
// RUN: awk 'BEGIN { print "// -----"; for (i = 0; i < 300000; i++) print "\"a.a\"() : () -> ()" }' >in.mlir
// RUN: ulimit -v 40000 && refuses 'out of memory' driver --split-input-file in.mlir -o new && test ! -e new
