unit_tests += {'conformance': files('conformance.cpp', 'ssa.cpp')}
unit_tests += {'storage_laws': files('storage_laws.cpp')}
unit_tests += {'ssa_branches': files('ssa_branches.cpp')}
