// regraft-opt splits its input as mlir-opt does.
// -----
// Each part is a program of its own, so names may repeat.
// RUN: sample && { cat in.mlir; echo '// -----'; cat in.mlir; } >two.mlir
// RUN: driver --split-input-file --pass-pipeline=regraft-partition two.mlir | mlir-opt --split-input-file >out
// RUN: mlir regraft-partition --split-input-file two.mlir | diff - out && count 4 ' call @' out
// -----
// Without the flag, the first divider gets a warning.
// RUN: printf '"a.a"() : () -> ()\n// -----\n"a.b"() : () -> ()\n// -----\n' >in.mlir && driver in.mlir >out 2>said
// RUN: count 1 warning said && count 1 "in.mlir:2:1: warning: '// -----' divides nothing without --split-input-file" said
// -----
// A bad part does not stop the others, and its message counts lines from the top of the file.
// RUN: printf '"a.a"() : () -> ()\n// -----\n\n"a.b"(%%x) : (i1) -> ()\n// -----\n"a.c"() : () -> ()\n' >in.mlir
// RUN: refuses 'in.mlir:4:7: error' driver --split-input-file in.mlir && count 1 a.a out && count 1 a.c out
// RUN: echo old >kept && refuses error driver --split-input-file in.mlir -o kept && count 1 old kept
// -----
// Remarks count so too.
// RUN: sample && { printf '\n\n// -----\n'; cat in.mlir; } >two.mlir
// RUN: driver --split-input-file --pass-pipeline='regraft-outline{ops=arith.addi explain}' two.mlir >out 2>said
// RUN: count 1 "two.mlir:$(grep -n arith.addi two.mlir | cut -d: -f1):" said
// -----
// An empty part is an empty module, and a divider may be indented or end as on Windows.
// RUN: printf '// -----\r\n"a.a"() : () -> ()\r\n  // ----- \r\n// -----' | driver -split-input-file - >out
// RUN: count 4 builtin.module out && count 3 '// -----' out
// -----
// A longer rule, or a divider in a string, divides nothing.
// RUN: printf '// --------\n"a.a"() {s = "// -----"} : () -> ()\n' >in.mlir
// RUN: driver --split-input-file in.mlir >out && count 1 builtin.module out
// RUN: driver in.mlir >out 2>said && count 0 warning said
// -----
// The divider can be chosen.
// RUN: printf '"a.a"() : () -> ()\n// next\n"a.b"() : () -> ()\n' | driver '--split-input-file=// next' - >out
// RUN: count 2 builtin.module out && count 1 '// next' out
