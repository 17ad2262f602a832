docs_tools = mlir_dep.found() ? [llvm_bindir / 'mlir-opt', mlir_plugin] : []
test('docs', find_program('check.sh'), args: docs_tools, timeout: 600)
test('docs-members', find_program('members.sh'))
unit_tests += {'own_transform': files('own_transform.cpp')}
