host_tests += {'ggml': [files('arenas.cpp', 'graphs.cpp'), ggml_example_dep]}
test('ggml_example', find_program('example.sh'), args: ggml_hand_overs, timeout: 300)
