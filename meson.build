project(
  'regraft',
  'cpp',
  version: '0.2.0',
  license: 'Apache-2.0',
  meson_version: '>=1.0.0',
  default_options: ['cpp_std=c++20', 'warning_level=3', 'optimization=2', 'debug=false'],
)

cpp = meson.get_compiler('cpp')

# clang 22 calls the __COUNTER__ in doctest's and Google Benchmark's macros an extension.
add_project_arguments(cpp.get_supported_arguments('-Wno-c2y-extensions'), language: 'cpp')

# When optimising, g++ 12 sees an overlap in `"text" + std::string` that cannot be (GCC bug 105329).
if cpp.get_id() == 'gcc' and cpp.version().startswith('12.')
  add_project_arguments('-Wno-restrict', language: 'cpp')
endif

# The library.

regraft_dep = declare_dependency(
  include_directories: include_directories('include'),
  dependencies: [
    dependency('boost', version: '>=1.74', include_type: 'system'),
    dependency('range-v3', modules: 'range-v3::range-v3', include_type: 'system'),
  ],
)
meson.override_dependency('regraft', regraft_dep)

if not meson.is_subproject()
  subdir('include')
endif

# The hosts. Each dependency is not found when its feature is off or its host is missing.

not_found = dependency('', required: false)
llvm_dep = not_found
mlir_dep = not_found
onnx_dep = not_found
onnxruntime_dep = not_found
ggml_dep = not_found

# Meson's own lookup takes the system's default LLVM and cannot find MLIR, so ask llvm-config.
llvm_configs = ['llvm-config-22', 'llvm-config-21', 'llvm-config-20', 'llvm-config']
llvm_config = find_program(
  get_option('llvm_config') != '' ? get_option('llvm_config') : llvm_configs,
  version: '>=20',
  required: get_option('llvm').enabled() or get_option('mlir').enabled() or get_option('llvm_config') != '',
)
if llvm_config.found()
  llvm_bindir = run_command(llvm_config, '--bindir', check: true).stdout().strip()
  llvm_libdir = run_command(llvm_config, '--libdir', check: true).stdout().strip()
  llvm_includedir = run_command(llvm_config, '--includedir', check: true).stdout().strip()
  llvm_headers = declare_dependency(compile_args: '-isystem' + llvm_includedir)
  # The loader does not search this folder, and Meson sets no run path for it with clang, which counts it as a
  # system folder. What is installed needs `install_rpath` too.
  llvm_link_args = ['-Wl,-rpath,' + llvm_libdir]
  # conda-forge's build needs the newer libstdc++ that lies beside it, which the loader finds and the linker does not.
  llvm_link_args += cpp.get_supported_link_arguments('-Wl,--allow-shlib-undefined')
  # The tests' scripts read it, to run the tools of the same LLVM.
  configure_file(output: 'llvm-bindir', command: [llvm_config, '--bindir'], capture: true)

  if cpp.has_header('llvm/IR/Module.h', dependencies: llvm_headers, required: get_option('llvm'))
    llvm_dep = declare_dependency(
      link_args: llvm_link_args,
      dependencies: [llvm_headers, cpp.find_library('LLVM', dirs: llvm_libdir)],
    )
  endif
  if cpp.has_header('mlir/IR/Operation.h', dependencies: llvm_headers, required: get_option('mlir'))
    # conda-forge has the library only under its full name.
    llvm_version = llvm_config.version().split('.')
    mlir_file = llvm_libdir / 'libMLIR.so.@0@.@1@'.format(llvm_version[0], llvm_version[1])
    mlir_library = (
      import('fs').exists(mlir_file) ? declare_dependency(link_args: mlir_file)
      : cpp.find_library('MLIR', dirs: llvm_libdir)
    )
    mlir_dep = declare_dependency(
      link_args: llvm_link_args,
      dependencies: [llvm_headers, mlir_library, cpp.find_library('LLVM', dirs: llvm_libdir)],
    )
  endif
endif

# ONNX works only with the protobuf that it was built with, so a prefix gives both.
onnx_prefix = get_option('onnx_prefix')
onnx_libdir = onnx_prefix != '' ? onnx_prefix / 'lib' : ''
onnx_dirs = onnx_prefix != '' ? [onnx_libdir] : []
onnx_flags = ['-DONNX_NAMESPACE=onnx', '-DONNX_ML=1']
if onnx_prefix == '' or get_option('onnx').disabled()
  protobuf_dep = dependency('protobuf', include_type: 'system', required: get_option('onnx'))
elif not import('fs').exists(onnx_prefix / 'include/onnx/onnx_pb.h')
  error('onnx_prefix is @0@, which has no include/onnx/onnx_pb.h'.format(onnx_prefix))
else
  # A current protobuf needs dozens of Abseil's libraries, which its pkg-config file lists.
  pkg_config = [find_program('pkg-config'), 'protobuf']
  in_prefix = {'PKG_CONFIG_PATH': onnx_libdir / 'pkgconfig'}
  onnx_flags += '-isystem' + onnx_prefix / 'include'
  protobuf_dep = declare_dependency(
    compile_args: run_command(pkg_config, '--cflags-only-other', env: in_prefix, check: true).stdout().split(),
    link_args: run_command(pkg_config, '--libs', env: in_prefix, check: true).stdout().split(),
  )
endif
onnx_library = cpp.find_library('onnx', dirs: onnx_dirs, required: get_option('onnx'))
if onnx_library.found() and protobuf_dep.found()
  if cpp.has_header('onnx/onnx_pb.h', args: onnx_flags, dependencies: protobuf_dep, required: get_option('onnx'))
    onnx_dep = declare_dependency(
      compile_args: onnx_flags,
      dependencies: [onnx_library, cpp.find_library('onnx_proto', dirs: onnx_dirs), protobuf_dep],
    )
  endif
endif

onnxruntime_libdir = get_option('onnxruntime_prefix') / 'lib'
onnxruntime_library = cpp.find_library(
  'onnxruntime',
  dirs: onnxruntime_libdir,
  required: get_option('onnxruntime'),
)
if onnxruntime_library.found()
  onnxruntime_dep = declare_dependency(
    compile_args: '-isystem' + get_option('onnxruntime_prefix') / 'include/onnxruntime/core/session',
    # It needs the newer libstdc++ that lies beside it, which the loader finds and the linker does not.
    link_args: '-Wl,--allow-shlib-undefined',
    dependencies: onnxruntime_library,
  )
endif

# Not libggml itself, which links every back end of its build, with MKL and Vulkan.
ggml_libdir = get_option('ggml_prefix') / 'lib'
ggml_base = cpp.find_library('ggml-base', dirs: ggml_libdir, required: get_option('ggml'))
ggml_cpu = cpp.find_library('ggml-cpu', dirs: ggml_libdir, required: get_option('ggml'))
if ggml_base.found() and ggml_cpu.found()
  # Naming a compiler's own folder would change the order in which it searches.
  ggml_flags = get_option('ggml_prefix') == '/usr' ? [] : ['-isystem' + get_option('ggml_prefix') / 'include']
  if cpp.has_header_symbol('ggml.h', 'GGML_OP_OPT_STEP_SGD', args: ggml_flags, required: get_option('ggml'))
    ggml_dep = declare_dependency(compile_args: ggml_flags, dependencies: [ggml_cpu, ggml_base])
  endif
endif

# What is built with them.

examples_inc = include_directories('examples')
build_tests = get_option('tests').disable_auto_if(meson.is_subproject()).allowed()

if build_tests or get_option('examples').disable_auto_if(meson.is_subproject()).allowed()
  subdir('examples')
endif
if build_tests
  subdir('tests')
endif
if get_option('bench').require(mlir_dep.found(), error_message: 'the peers are MLIR transforms').allowed()
  subdir('bench')
endif

summary(
  {
    'MLIR': mlir_dep.found(),
    'LLVM': llvm_dep.found(),
    'ONNX': onnx_dep.found(),
    'onnxruntime': onnxruntime_dep.found(),
    'ggml': ggml_dep.found(),
  },
  section: 'Hosts',
  bool_yn: true,
)
