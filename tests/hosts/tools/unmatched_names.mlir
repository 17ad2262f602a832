// A listed name that matches no op gets a warning, in regraft-opt and in the plugin.
// -----
// A slip of one letter gets the near name.
// RUN: both 'regraft-partition{ops=arith.adi}'
// RUN: count 2 "warning: option 'ops': 'arith.adi' matches no op of the input; did you mean 'arith.addi'?" said
// -----
// So do capitals, a missing dialect and a misspelt prefix.
// RUN: both 'regraft-outline{ops=Math.Exp,subi,airth.*}'
// RUN: count 2 "mean 'math.exp'" said && count 2 "mean 'arith.subi'" said && count 2 "mean 'arith.*'" said
// -----
// Two letters that changed places count as one slip, which matters for a short name.
// RUN: both 'regraft-partition{ops=epx}' && count 2 "mean 'math.exp'" said
// -----
// A name like no other gets no guess, and names that match get no warning.
// RUN: both 'regraft-partition{ops=arith.addi,scf.while,math.*}'
// RUN: count 2 warning said && count 2 "'scf.while' matches no op" said && count 0 'did you mean' said
// -----
// A misspelt exclusion would leave nothing out.
// RUN: both 'regraft-partition{ops=*,!arith.mull}' && count 2 "'!arith.mull' matches no op" said
// -----
// Every list of every pass is checked, but no default is.
// RUN: both 'regraft-outline,regraft-isolate,regraft-defer-asserts' && count 0 warning said
// RUN: both 'regraft-outline{regions-of=a.a},regraft-isolate{ops=a.b clone-ops=a.c}' && count 6 warning said
// RUN: both 'regraft-sink-constants{into=a.d},regraft-defer-asserts{ops=a.e}' && count 4 warning said
// -----
// A default that the user spells out is the user's.
// RUN: both 'regraft-outline{regions-of=scf.execute_region}' && count 2 warning said
// -----
// In a nested pipeline a name is in doubt only if no function has it, and then once.
// RUN: mlir 'func.func(regraft-partition{ops=math.exp,arith.addi,math.ex wrap-in=scf.execute_region})' $folder/sample.txt >out 2>said
// RUN: count 1 warning said && count 1 "'math.ex' matches no op of the input; did you mean 'math.exp'" said
// -----
// The same holds for the parts of a split file.
// RUN: printf '"a.one"() : () -> ()\n// -----\n"a.two"() : () -> ()\n' >in.mlir
// RUN: driver --split-input-file --pass-pipeline='regraft-isolate{clone-ops=a.one,a.two,a.six}' in.mlir >out 2>said
// RUN: count 1 warning said && count 1 "'a.six'" said
