mlir_plugin = shared_module(
  'regraft-mlir',
  'plugin.cpp',
  include_directories: examples_inc,
  dependencies: [regraft_dep, mlir_dep],
  gnu_symbol_visibility: 'inlineshidden',
  install: true,
)
