host_tests += {'llvm': [files('adapter.cpp', 'storage.cpp', 'sweep.cpp') + api_host_sources['llvm'], llvm_dep]}

llvm_script_args = [llvm_bindir, llvm_plugin]

foreach name : [
  'alias_scopes',
  'debug_info',
  'exceptions',
  'frames',
  'hidden_flow',
  'memory',
  'phis',
  'results',
  'signatures',
  'speculation',
  'stack',
  'tail_calls',
  'target',
  'twins',
  'writing_call',
]
  test(
    'llvm_' + name,
    find_program('case.sh'),
    args: [llvm_script_args, files('cases' / name + '.ll')],
    suite: 'llvm-hosts',
    timeout: 600,
  )
endforeach

test('llvm_options', find_program('options.sh'), args: llvm_script_args, suite: 'llvm-hosts', timeout: 600)
test('llvm_csmith', find_program('csmith.sh'), args: [llvm_script_args, '1', '6'], suite: 'llvm-hosts', timeout: 900)
test('llvm_real_program', find_program('real_program.sh'), args: llvm_script_args, suite: 'llvm-hosts', timeout: 1800)
