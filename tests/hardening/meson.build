unit_tests += {
  'pipelines': files(
    'pipelines.cpp',
    'pipelines_boundary.cpp',
    'pipelines_calls.cpp',
    'pipelines_lists.cpp',
    'pipelines_motion.cpp',
    'pipelines_turn.cpp',
  ),
}
unit_tests += {'invalid_input': files('invalid_input.cpp'), 'threads': files('threads.cpp')}
