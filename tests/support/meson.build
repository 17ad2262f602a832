test_headers_dep = declare_dependency(
  include_directories: [include_directories('..'), examples_inc],
  dependencies: [regraft_dep, dependency('doctest', modules: 'doctest::doctest', include_type: 'system')],
)

# Optimised, since most of the tests' time goes into parsing, verifying and running generated programs.
test_support = static_library(
  'test_support',
  'main.cpp',  # First, since in a unity build only the first include of doctest can bring its main.
  'buffers.cpp',
  'control_flow.cpp',
  'differential.cpp',
  'generator.cpp',
  'order_edges.cpp',
  'programs.cpp',
  'shorthand.cpp',
  'statements.cpp',
  dependencies: test_headers_dep,
  override_options: ['optimization=1'],
)

test_dep = declare_dependency(link_with: test_support, dependencies: [test_headers_dep, driver_dep])

# A program that measures the heap lists this among its sources.
heap_meter = files('heap_meter.cpp')
