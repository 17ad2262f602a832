# Seed 2 has loops made of branches; the odd seeds go through buffer deallocation.
foreach name, run : {
  'plugin': ['plugin', '1'],
  'branches': ['plugin', '2', '--chain=regraft-hoist,regraft-partition{max-ops=3},regraft-sink'],
  'reference': ['regraft-opt', '3'],
}
  test(
    'hosts-generated-' + name,
    find_program('check.py'),
    args: [meson.project_build_root(), run],
    env: ['PYTHONDONTWRITEBYTECODE=1', 'LLVM_DISABLE_SYMBOLIZATION=1'],
    depends: [regraft_opt, mlir_plugin],
    suite: 'llvm-hosts',
    timeout: 1800,
  )
endforeach
