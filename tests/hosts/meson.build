# A folder to a host. Each file holds one kind of fault: the input that showed it, and its neighbours.
run_cases = find_program('run-cases')
if llvm_dep.found() and mlir_dep.found()
  subdir('llvm')
endif
if onnx_dep.found()
  subdir('onnx')
endif
subdir('tools')
if mlir_dep.found()
  subdir('generated')
  subdir('mlir')
endif
if llvm_dep.found()
  subdir('programs')
endif
