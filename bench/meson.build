# The peers are built with clang at -O2 and without assertions. bench/run asks for the same compiler and level.
executable(
  'regraft-bench',
  files(
    'boundary_rows.cpp',
    'call_rows.cpp',
    'compile_rows.cpp',
    'flow_rows.cpp',
    'llvm_rows.cpp',
    'main.cpp',
    'memory_rows.cpp',
    'mlir_sides.cpp',
    'motion_rows.cpp',
    'one_region_rows.cpp',
    'partition_rows.cpp',
    'shapes.cpp',
    'tool_rows.cpp',
    'tutorial_rows.cpp',
  ),
  cpp_args: [
    '-DNDEBUG',
    '-DREGRAFT_ROOT="@0@"'.format(meson.project_source_root()),
    '-DREGRAFT_BENCH_BUILD="@0@"'.format(meson.current_build_dir()),
    '-DREGRAFT_LLI="@0@"'.format(llvm_bindir / 'lli'),
    '-DREGRAFT_MLIR_OPT="@0@"'.format(llvm_bindir / 'mlir-opt'),
  ],
  dependencies: [regraft_dep, mlir_dep, dependency('benchmark', include_type: 'system')],
)

if onnx_dep.found()
  executable('onnx-pipeline', 'onnx_pipeline.cpp', cpp_args: '-DNDEBUG', dependencies: [regraft_dep, onnx_dep])
endif

# The LLVM rows' inputs, which only bench/run asks for: inlined and in SSA form, with loops as `licm` wants them.
# Nothing has been sunk or hoisted yet. For the rows on CSE, nothing has been merged either.
preparation = ','.join(
  'internalize,globaldce,function(sroa,early-cse,simplifycfg)',
  'cgscc(function-attrs,inline,function(sroa,early-cse,simplifycfg)),globaldce',
  'function(loop(loop-rotate),loop-simplify,lcssa)',
)
tutorial_folder = meson.project_source_root() / 'examples/tutorial'
foreach name, arguments : {
  'images': files('programs/images.c'),
  'tutorial': [
    '-std=c++20',
    '-I' + meson.project_source_root() / 'include',
    ['-include', tutorial_folder / 'toy.cpp', tutorial_folder / 'main.cpp'],
  ],
}
  unoptimised = custom_target(
    output: name + '-unoptimised.bc',
    depfile: name + '.d',
    command: [
      [llvm_bindir / 'clang', '-O2', '-Xclang', '-disable-llvm-passes', '-fPIC', '-emit-llvm', '-c', arguments],
      ['-MD', '-MF', '@DEPFILE@', '-o', '@OUTPUT@'],
    ],
  )
  foreach suffix, passes : {'': preparation, '-unmerged': preparation.replace('early-cse,', '')}
    custom_target(
      input: unoptimised,
      output: name + suffix + '.bc',
      command: [llvm_bindir / 'opt', '-passes=' + passes, '-internalize-public-api-list=main', '@INPUT@', '-o', '@OUTPUT@'],
    )
  endforeach
endforeach
