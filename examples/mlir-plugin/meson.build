mlir_plugin = shared_module(
  'regraft-mlir',
  'plugin.cpp',
  include_directories: examples_inc,
  dependencies: [regraft_dep, mlir_dep],
  # Only inline functions are hidden: the entry point and the statics behind MLIR's type ids must be shared.
  cpp_args: '-fvisibility-inlines-hidden',
  install: true,
  install_rpath: llvm_libdir,
)
