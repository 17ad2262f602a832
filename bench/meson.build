# The peers are built with clang at -O2 and without assertions. bench/run asks for the same compiler and level.
executable(
  'regraft-bench',
  files(
    'boundary_rows.cpp',
    'flow_rows.cpp',
    'main.cpp',
    'mlir_sides.cpp',
    'motion_rows.cpp',
    'partition_rows.cpp',
    'shapes.cpp',
    'tutorial_rows.cpp',
  ),
  cpp_args: '-DNDEBUG',
  dependencies: [regraft_dep, mlir_dep, dependency('benchmark', include_type: 'system')],
)
