ggml_example_dep = declare_dependency(
  link_with: static_library(
    'ggml_example',
    files('arena.cpp', 'hand_overs.cpp', 'sharing.cpp', 'transformer.cpp'),
    dependencies: [regraft_dep, ggml_dep],
  ),
  dependencies: [regraft_dep, ggml_dep],
)
ggml_hand_overs = executable('ggml-hand-overs', 'main.cpp', dependencies: ggml_example_dep)
