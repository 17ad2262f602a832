# A folder to a release. Its files never change: see docs/api.md.
unit_tests += {
  'api': files('0.1/analyses.cpp', '0.1/contract.cpp', '0.1/kit.cpp', '0.1/reference.cpp', '0.1/transforms.cpp'),
}
unit_tests += {'api_boundary_rules': files('0.2/boundary_rules.cpp')}
unit_tests += {'api_call_limits': files('0.2/call_limits.cpp')}
unit_tests += {'api_passes': files('0.2/descriptions.cpp', '0.2/passes.cpp', '0.2/supplies.cpp') + toy_sources}
unit_tests += {'api_plan_json': files('0.2/plan_json.cpp') + toy_sources}
unit_tests += {'api_constraints': files('0.2/constraints.cpp')}
unit_tests += {'api_cse': files('0.2/cse.cpp')}
unit_tests += {'api_described_rows': files('0.2/described_rows.cpp')}
unit_tests += {'api_pruning': files('0.2/pruning.cpp')}
unit_tests += {'api_result_parts': files('0.2/result_parts.cpp')}
unit_tests += {'api_storage_laws': files('0.2/storage_laws.cpp')}
api_host_sources = {'mlir': files('0.1/mlir.cpp', '0.2/mlir.cpp'), 'llvm': files('0.1/llvm.cpp'), 'onnx': files('0.1/onnx.cpp')}

test('api-passes', find_program('0.1/passes.sh'), args: regraft_opt, timeout: 600)
unit_tests += {'api_program_model': files('0.2/program_model.cpp')}
unit_tests += {'api_fewest_groups': files('0.2/fewest_groups.cpp')}
unit_tests += {'api_placement': files('0.2/placement.cpp')}
unit_tests += {'api_units': files('0.2/units.cpp')}
unit_tests += {'api_plan_steps': files('0.2/plan_steps.cpp')}
unit_tests += {'api_backends': files('0.2/backends.cpp') + toy_sources}
unit_tests += {'api_plan_overview': files('0.2/plan_overview.cpp')}
unit_tests += {'api_repeats': files('0.2/repeats.cpp')}
unit_tests += {'api_blocks': files('0.2/blocks.cpp')}
unit_tests += {'api_inlining': files('0.2/inlining.cpp')}
unit_tests += {'api_memory': files('0.2/memory.cpp')}
