foreach file : [
  'alias-scopes.c',
  'block-addresses.cpp',
  'code-that-stays.ll',
  'copies.ll',
  'dead-references.ll',
  'inherited-attributes.ll',
  'local-symbols.ll',
  'merged-functions.ll',
  'merging.ll',
  'metadata.ll',
  'pure-calls.ll',
  'repeats.ll',
  'stale-analyses.ll',
  'storage.ll',
  'synchronisation.c',
  'tail-calls.ll',
  'target-limits.ll',
  'vector-registers.ll',
]
  test(
    'hosts-llvm-' + file.split('.')[0],
    run_cases,
    args: [meson.project_build_root(), files(file)],
    depends: [llvm_plugin, mlir_plugin],
    timeout: 900,
  )
endforeach
