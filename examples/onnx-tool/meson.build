# A library, so that the tests can run every command in one process.
onnx_commands_dep = declare_dependency(
  link_with: static_library(
    'onnx_commands',
    'attribute_defaults.cpp',
    'commands.cpp',
    'model_file.cpp',
    'value_sizes.cpp',
    'value_types.cpp',
    dependencies: [regraft_dep, driver_dep, onnx_dep],
  ),
  dependencies: [regraft_dep, driver_dep, onnx_dep],
)

regraft_onnx = executable(
  'regraft-onnx',
  'main.cpp',
  'export/exporter.cpp',
  'export/external_data.cpp',
  'export/folder.cpp',
  'export/inliner.cpp',
  'export/plan_file.cpp',
  'export/step_model.cpp',
  'export/steps.cpp',
  dependencies: [onnx_commands_dep, dependency('nlohmann_json', include_type: 'system')],
  install: true,
  install_rpath: onnx_libdir,
)
