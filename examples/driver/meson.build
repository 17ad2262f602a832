# The library itself reads and writes no JSON: the tools do that for it.
driver_dep = declare_dependency(
  link_with: static_library(
    'driver',
    'backends_file.cpp',
    'json_writer.cpp',
    include_directories: examples_inc,
    dependencies: [regraft_dep, dependency('nlohmann_json', include_type: 'system')],
    pic: true,
  ),
  include_directories: examples_inc,
)
