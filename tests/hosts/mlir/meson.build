foreach name : [
  'affine-symbols',
  'assumptions',
  'divisions',
  'hidden-effects',
  'immediates',
  'landing-pads',
  'merging',
  'ownership',
  'parallel-results',
  'settings',
  'shared-tensors',
  'sizes',
  'slices',
  'stack-scopes',
  'storage',
  'tasks',
  'tensor-results',
  'tosa-regions',
  'types',
]
  test(
    'hosts/mlir/' + name,
    run_cases,
    args: [meson.project_build_root(), files(name + '.mlir')],
    depends: [mlir_plugin, regraft_opt],
    timeout: 900,
  )
endforeach
