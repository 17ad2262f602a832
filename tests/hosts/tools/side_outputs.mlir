// A picture replaces neither the input nor the output, and is written whole or not at all.
// -----
// Not the input by its own name,
// RUN: sample && refuses 'it is the input' driver --pass-pipeline='regraft-partition{dot=in.mlir}' in.mlir
// RUN: refuses 'it is the input' mlir 'regraft-partition{dot=in.mlir dry-run}' in.mlir && cmp in.mlir kept.mlir
// -----
// nor by another spelling,
// RUN: sample && mkdir sub && refuses 'it is the input' driver --pass-pipeline='regraft-partition{dot=sub/../in.mlir}' ./in.mlir
// RUN: refuses 'it is the input' mlir "regraft-partition{dot=$PWD/in.mlir}" in.mlir && cmp in.mlir kept.mlir
// -----
// nor through a symbolic link,
// RUN: sample && ln -s in.mlir link && refuses 'it is the input' driver --pass-pipeline='regraft-partition{dot=link}' in.mlir
// RUN: refuses 'it is the input' mlir 'regraft-partition{dot=in.mlir}' link && cmp in.mlir kept.mlir
// -----
// nor through a hard link,
// RUN: sample && ln in.mlir link && refuses 'it is the input' driver --pass-pipeline='regraft-partition{dot=link}' in.mlir
// RUN: refuses 'it is the input' mlir 'regraft-partition{dot=link}' in.mlir && cmp in.mlir kept.mlir
// -----
// nor when the shell has opened it.
// RUN: sample && refuses 'it is the input' driver --pass-pipeline='regraft-partition{dot=in.mlir}' - <in.mlir
// RUN: refuses 'it is the input' mlir 'regraft-partition{dot=in.mlir}' <in.mlir && cmp in.mlir kept.mlir
// -----
// Not the output, though that is yet to be made,
// RUN: sample && refuses 'it is the output' driver --pass-pipeline='regraft-partition{dot=./new}' in.mlir -o new
// RUN: test ! -e new && refuses 'it is the output' mlir 'regraft-partition{dot=./new}' in.mlir -o new
// -----
// or lies behind a link, or behind standard output.
// RUN: sample && ln -s new link && refuses 'it is the output' driver --pass-pipeline='regraft-partition{dot=new}' in.mlir -o link
// RUN: refuses 'it is the output' driver --pass-pipeline='regraft-partition{dot=out}' in.mlir
// RUN: refuses 'it is the output' mlir 'regraft-partition{dot=-}' in.mlir
// -----
// Two passes cannot share a picture.
// RUN: sample && refuses 'already written' driver --pass-pipeline='regraft-partition{dot=p},regraft-partition{dot=p}' in.mlir
// RUN: count 1 digraph p && renders p
// -----
// Nor can the functions of a nested pipeline, on however many threads. The first picture is whole.
// RUN: for i in {1..40}; do network 30 'i - 1' 0 | sed "s/@f/@f$i/"; done >in.mlir
// RUN: refuses 'already written' mlir 'func.func(regraft-partition{wrap-in=scf.execute_region dot=p})' in.mlir
// RUN: count 1 digraph p && renders p
// -----
// A nested pipeline with one function can have one.
// RUN: network 3 'i - 1' 0 | mlir 'func.func(regraft-partition{wrap-in=scf.execute_region dot=p})' >out && renders p
// -----
// The parts of a split file cannot share a picture.
// RUN: sample && { cat in.mlir; echo '// -----'; cat in.mlir; } >two.mlir
// RUN: refuses 'already written' driver --split-input-file --pass-pipeline='regraft-partition{dot=p}' two.mlir && renders p
// RUN: refuses 'already written' mlir 'regraft-partition{dot=q}' --split-input-file two.mlir && renders q
// -----
// A picture that does not fit leaves the old one.
// RUN: network 300 'i - 1' 0 | mlir-opt --mlir-print-op-generic >in.mlir && echo old >p
// RUN: ulimit -f 2 && refuses "cannot write 'p'" driver --pass-pipeline='regraft-partition{dot=p picture=ops}' in.mlir
// RUN: count 1 old p && test -z "$(find . -name '.?*')"
// -----
// Standard output is one file under all of its names.
// RUN: sample && driver --pass-pipeline='regraft-partition{dot=/dev/stdout}' in.mlir 2>said | cat >out; count 1 'it is the output' said
// RUN: echo earlier >log && driver --pass-pipeline=regraft-sink in.mlir -o /dev/fd/1 >>log && count 1 earlier log
