if mlir_dep.found()
  test(
    'hosts-tools',
    run_cases,
    args: [
      meson.project_build_root(),
      files(
        'backends.mlir',
        'keys.mlir',
        'memory.mlir',
        'op_lists.mlir',
        'out_of_memory.mlir',
        'outputs.mlir',
        'pictures.mlir',
        'plan_summary.mlir',
        'side_outputs.mlir',
        'split_input.mlir',
        'undescribed.mlir',
        'unmatched_names.mlir',
        'unused_functions.mlir',
      ),
    ],
    depends: [regraft_opt, mlir_plugin],
    suite: 'llvm-hosts',
    timeout: 900,
  )
endif
if llvm_dep.found()
  test(
    'hosts-tools-llvm',
    run_cases,
    args: [meson.project_build_root(), files('backends.ll', 'unused_functions.ll')],
    depends: llvm_plugin,
    suite: 'llvm-hosts',
    timeout: 900,
  )
endif
