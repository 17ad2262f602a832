test('packaging', find_program('check.sh'), args: meson.project_version(), timeout: 900)

# Never built here. They give the linter a command for each consumer's source.
executable('consumer', 'consumer/main.cpp', dependencies: regraft_dep, build_by_default: false)
foreach host, host_dep : {'llvm': llvm_dep, 'mlir': mlir_dep, 'onnx': onnx_dep}
  if host_dep.found()
    executable(host + '_consumer', 'hosts' / host + '.cpp', dependencies: [regraft_dep, host_dep], build_by_default: false)
  endif
endforeach
