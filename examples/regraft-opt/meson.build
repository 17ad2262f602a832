regraft_opt = executable(
  'regraft-opt',
  'main.cpp',
  dependencies: [regraft_dep, driver_dep],
  install: true,
)
