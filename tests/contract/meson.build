compiler = cpp.cmd_array() + ['-std=c++20', '-I' + meson.project_source_root() / 'include']

# These two pass by compiling. The first makes no code, which would double its time.
custom_target(
  input: 'algorithms.cpp',
  output: 'algorithms.checked',
  depfile: 'algorithms.d',
  command: compiler + ['-fsyntax-only', '-MD', '-MT', 'tests/contract/algorithms.checked', '-MF', '@DEPFILE@', '@INPUT@'],
  capture: true,
  build_by_default: true,
)
static_library('models', 'models.cpp', dependencies: test_headers_dep)

test('missing-member', find_program('missing_member.sh'), args: compiler, timeout: 600)

member_hosts = []
foreach host, found : {'mlir': mlir_dep.found(), 'llvm': llvm_dep.found(), 'onnx': onnx_dep.found()}
  member_hosts += found ? [host] : []
endforeach
host_flags = ['-DONNX_NAMESPACE=onnx', '-DONNX_ML=1'] + (llvm_config.found() ? ['-isystem' + llvm_includedir] : [])
test('members', find_program('members.sh'), args: [' '.join(member_hosts), compiler, host_flags], timeout: 600)

test('layout', find_program('layout.sh'))

test('tutorial', find_program('tutorial.sh'), args: tutorial)

test(
  'no-exceptions',
  executable(
    'no_exceptions_test',
    'no_exceptions.cpp',
    dependencies: regraft_dep,
    include_directories: include_directories('..'),
    cpp_args: ['-fno-exceptions', '-fno-rtti'],
  ),
)
