onnx_test_dep = declare_dependency(
  link_with: static_library(
    'onnx_test_support',
    'models.cpp',
    'runtime.cpp',
    cpp_args: onnxruntime_dep.found() ? ['-DREGRAFT_HAS_ONNXRUNTIME'] : [],
    dependencies: [test_headers_dep, onnx_commands_dep, onnxruntime_dep],
  ),
  dependencies: [onnx_commands_dep, onnxruntime_dep],
)

# These tests are built against two versions of ONNX, and need nothing else of the slow test_support.
onnx_main_dep = declare_dependency(
  link_with: static_library('onnx_test_main', '../../support/main.cpp', dependencies: test_headers_dep),
  dependencies: test_headers_dep,
)

onnx_networks = meson.project_source_root() / '../shared/corpus/onnx'

host_tests += {
  'onnx': [
    files('adapter.cpp', 'commands.cpp', '../../api/0.2/onnx.cpp') + api_host_sources['onnx'],
    onnx_test_dep,
    onnx_main_dep,
  ],
  'onnx_models': [
    files('comparison.cpp'),
    [onnx_test_dep, declare_dependency(compile_args: '-DREGRAFT_ONNX_NETWORKS="@0@"'.format(onnx_networks))],
    onnx_main_dep,
  ],
}

test(
  'onnx_tool',
  find_program('tool.sh'),
  args: [regraft_onnx, executable('onnx_from_text', 'from_text.cpp', dependencies: onnx_dep)],
  timeout: 600,
)
