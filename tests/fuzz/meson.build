# Only `tests/fuzz/run` links these with libFuzzer. They are listed so that the linter knows how to compile them.
static_library(
  'fuzz_targets',
  'device_name.cpp',
  'reference_parser.cpp',
  dependencies: regraft_dep,
  build_by_default: false,
)
