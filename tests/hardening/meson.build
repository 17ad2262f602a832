unit_tests += {
  'pipelines': files(
    'pipelines.cpp',
    'pipelines_boundary.cpp',
    'pipelines_lists.cpp',
    'pipelines_motion.cpp',
    'pipelines_turn.cpp',
  ),
}
