subdir('driver')
subdir('regraft-opt')
subdir('tutorial')
if mlir_dep.found()
  subdir('mlir-plugin')
endif
if llvm_dep.found()
  subdir('llvm-plugin')
endif
if onnx_dep.found()
  subdir('onnx-tool')
endif
if ggml_dep.found()
  subdir('ggml')
endif
