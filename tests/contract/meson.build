# These pass by compiling. Nothing links them, since the archetypes' members have no definitions.
static_library(
  'archetypes',
  'algorithms.cpp',
  'missing_member.cpp',
  'models.cpp',
  dependencies: test_headers_dep,
)

test(
  'missing-member',
  find_program('missing_member.sh'),
  args: cpp.cmd_array() + ['-std=c++20', '-I' + meson.project_source_root() / 'include'],
  timeout: 600,
)

test('tutorial', find_program('tutorial.sh'), args: tutorial)

test(
  'no-exceptions',
  executable(
    'no_exceptions_test',
    'no_exceptions.cpp',
    toy_sources,
    dependencies: regraft_dep,
    include_directories: examples_inc,
    cpp_args: ['-fno-exceptions', '-fno-rtti'],
  ),
)
