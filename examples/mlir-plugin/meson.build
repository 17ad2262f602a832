mlir_plugin = shared_module(
  'regraft-mlir',
  'plugin.cpp',
  dependencies: [regraft_dep, driver_dep, mlir_dep],
  # Only inline functions are hidden: the entry point and the statics behind MLIR's type ids must be shared.
  cpp_args: '-fvisibility-inlines-hidden',
  install: true,
  install_rpath: llvm_libdir,
)
