# Only `tests/fuzz/run` links these with libFuzzer. They are listed so that the linter knows how to compile them,
# and apart because each defines the same entry point.
foreach name : ['device_name', 'reference_parser']
  static_library('fuzz_' + name, name + '.cpp', dependencies: regraft_dep, build_by_default: false)
endforeach
