unit_tests += {'dependences': files('dependences.cpp')}
unit_tests += {'constraints': files('constraints.cpp')}
unit_tests += {'propagate': files('propagate.cpp')}
unit_tests += {'dominance': files('dominance.cpp')}
unit_tests += {'partition_plans': files('partition.cpp') + heap_meter}
unit_tests += {'program_model': files('effect_order.cpp', 'every_path.cpp', 'program_model.cpp')}
unit_tests += {'fewest_groups': files('fewest_groups.cpp')}
unit_tests += {'placement': files('placement.cpp')}
