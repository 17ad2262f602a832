regraft_opt = executable(
  'regraft-opt',
  'main.cpp',
  include_directories: examples_inc,
  dependencies: regraft_dep,
  install: true,
)
