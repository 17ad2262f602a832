// `-` is standard output, and a symbolic link is followed.
// -----
// `-o -` makes no file.
// RUN: sample && driver in.mlir -o - | cat >out && count 1 math.exp out && test ! -e ./-
// -----
// A picture can go there while the program goes to a file.
// RUN: sample && driver --pass-pipeline='regraft-partition{dot=-}' in.mlir -o out >p && count 1 digraph p && test ! -e ./-
// RUN: mlir 'regraft-partition{dot=-}' in.mlir -o out >q && count 1 digraph q
// -----
// A log that the shell appends to keeps what it had.
// RUN: sample && echo earlier >log && driver in.mlir -o /dev/stdout >>log && count 1 earlier log && count 1 math.exp log
// -----
// A link stays a link, and its target keeps its permissions.
// RUN: sample && echo old >target && chmod 600 target && ln -s target link && driver in.mlir -o link
// RUN: test -L link && count 1 math.exp target && test "$(stat -c %a target)" = 600
// -----
// The target need not exist yet.
// RUN: sample && ln -s target link && driver in.mlir -o link && test -L link && count 1 math.exp target
// -----
// Each link of a chain is read from its own folder.
// RUN: sample && mkdir sub && ln -s sub/next link && ln -s target sub/next && driver in.mlir -o link
// RUN: test -L link && test -L sub/next && count 1 math.exp sub/target
// -----
// A picture follows links too.
// RUN: sample && ln -s target link && mlir 'regraft-partition{dot=link}' in.mlir >out && test -L link && renders target
// -----
// A loop of links is an error.
// RUN: sample && ln -s a b && ln -s b a && refuses "cannot write 'a'" driver in.mlir -o a && test -L a
// -----
// The longest name that a file can have is not too long for its draft.
// RUN: sample && name=$(printf 'n%.0s' {1..255}) && driver in.mlir -o $name && count 1 math.exp $name
