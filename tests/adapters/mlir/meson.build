# With hidden symbols, the adapter must read traits across two compilers' spellings. The plugin covers the default.
hidden_mlir_dep = declare_dependency(dependencies: mlir_dep, compile_args: '-fvisibility=hidden')
host_tests += {'mlir': [files('adapter.cpp', 'storage.cpp', 'edits.cpp', 'sweep.cpp') + api_host_sources['mlir'], hidden_mlir_dep]}

test('mlir/threads', find_program('threads.sh'), args: [llvm_bindir, mlir_plugin], suite: 'llvm-hosts', timeout: 600)

check_with_plugin = find_program('check.sh')
foreach name : [
  'cases/deduplicate-imports',
  'cases/effects-between-members',
  'cases/graph-region-late-constant',
  'cases/hoist-from-empty-loop',
  'cases/partition-nested-use',
  'cases/position-affine-symbol',
  'cases/position-loop-wrapper',
  'cases/position-parallel-terminator',
  'cases/prune-uncalled',
  'cases/sink-past-inner-loop',
  'cases/tf-constraints-stuck',
  'cases/tf-constraints',
  'cases/tf-defer-asserts',
  'cases/tf-outline',
  'cases/tf-sink-constants',
  'dialects/affine',
  'dialects/constant-tensors',
  'dialects/declarative',
  'dialects/directives',
  'dialects/emitc',
  'dialects/gpu',
  'dialects/in-place-tensors',
  'dialects/llvm-frames',
  'dialects/llvm',
  'dialects/openacc',
  'dialects/prune',
  'dialects/regions',
  'dialects/spirv',
  'dialects/stack',
  'dialects/symbols',
  'dialects/tosa-shapes',
  'dialects/traps',
  'plugin/errors',
  'plugin/options',
  'plugin/tensorflow-regions',
  'plugin/tensorflow-route',
]
  test(
    'mlir/' + name,
    check_with_plugin,
    args: [llvm_bindir, mlir_plugin, files(name + '.mlir')],
    suite: 'llvm-hosts',
    timeout: 600,
  )
endforeach
