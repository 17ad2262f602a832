run_program = find_program('run')

# Each run is a source, a level of optimisation, and perhaps a target. stb is there for its size.
program_runs = {'images-O1': [files('../../../bench/programs/images.c'), '1']}
foreach source : ['exceptions.cpp', 'kernels.c', 'threads.c']
  foreach level : ['0', '1', '2']
    program_runs += {source.split('.')[0] + '-O' + level: [files(source), level]}
  endforeach
endforeach
foreach target : ['aarch64', 'bpfel', 'riscv64', 'wasm32']
  foreach level : ['0', '2']
    program_runs += {target + '-O' + level: [files('freestanding.c'), level, target]}
  endforeach
endforeach

program_routes = {'llvm': llvm_plugin}
if mlir_dep.found()
  program_routes += {'mlir': mlir_plugin}
endif
foreach route, plugin : program_routes
  foreach name, arguments : program_runs
    test(
      'programs-@0@-@1@'.format(route, name),
      run_program,
      args: [meson.project_build_root(), route, arguments],
      depends: plugin,
      suite: 'llvm-hosts',
      timeout: 900,
    )
  endforeach
endforeach
