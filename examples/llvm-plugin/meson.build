llvm_plugin = shared_module(
  'regraft-llvm',
  'plugin.cpp',
  dependencies: [regraft_dep, driver_dep, llvm_dep],
  gnu_symbol_visibility: 'inlineshidden',
  install: true,
  install_rpath: llvm_libdir,
)
