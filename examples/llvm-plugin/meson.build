llvm_plugin = shared_module(
  'regraft-llvm',
  'plugin.cpp',
  include_directories: examples_inc,
  dependencies: [regraft_dep, llvm_dep],
  gnu_symbol_visibility: 'inlineshidden',
  install: true,
  install_rpath: llvm_libdir,
)
