# bench/scaling runs this program at larger sizes.
scaling = executable(
  'scaling',
  files('main.cpp', 'samples.cpp', 'trials.cpp') + heap_meter,
  dependencies: regraft_dep,
  include_directories: include_directories('..'),
)

# Sanitizers need a larger stack for themselves.
if get_option('b_sanitize') == 'none'
  test('scaling', find_program('small_stack.sh'), args: scaling, timeout: 900)
else
  test('scaling', scaling, args: ['check', '*', 'nest', '400'], timeout: 900)
endif
