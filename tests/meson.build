subdir('support')

# Each folder adds its doctest programs: `NAME: sources` to unit_tests, `NAME: [sources, dependencies]` to
# host_tests, where a third entry takes the place of test_dep.
# `ninja tests/NAME_test` builds one, and `meson test NAME` runs it.
unit_tests = {'oracle': files('reference/interpreter.cpp', 'support/differential_test.cpp')}
host_tests = {}

subdir('ir')
subdir('reference')
subdir('analysis')
subdir('transform')
subdir('testing')
subdir('contract')
subdir('api')
subdir('hardening')
subdir('fuzz')
subdir('scaling')
subdir('docs')
subdir('packaging')
subdir('hosts')
if mlir_dep.found()
  subdir('adapters/mlir')
endif
if llvm_dep.found()
  subdir('adapters/llvm')
endif
if onnx_dep.found()
  subdir('adapters/onnx')
endif
if ggml_dep.found()
  subdir('ggml')
endif

# Most of a test's build goes into the headers, so a unity build, as in CI, makes one program of them all.
if get_option('unity') == 'on'
  all_sources = []
  foreach name, sources : unit_tests
    all_sources += sources
  endforeach
  unit_tests = {'unit': all_sources}
endif
# The linker keeps the first copy of an inline function that it meets, so the optimised objects go first.
optimised = test_support.extract_all_objects(recursive: false)
foreach name, sources : unit_tests
  program = executable(name + '_test', sources, objects: optimised, dependencies: test_dep)
  test(name, program, timeout: 1800, priority: 1)
endforeach
foreach name, parts : host_tests
  test(name, executable(name + '_test', parts[0], dependencies: [parts.get(2, test_dep), parts[1]]), timeout: 900)
endforeach

# A missing host shows as a skipped test, so that a run says what it left out.
foreach host, found : {
  'mlir': mlir_dep.found(),
  'llvm': llvm_dep.found(),
  'onnx': onnx_dep.found(),
  'onnxruntime': onnxruntime_dep.found(),
  'ggml': ggml_dep.found(),
}
  if not found
    reason = 'the tests that need @0@, which is switched off or was not found'.format(host)
    test('without-' + host, find_program('sh'), args: ['-c', 'echo "skipped: @0@"; exit 77'.format(reason)])
  endif
endforeach
