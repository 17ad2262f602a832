unit_tests += {'conformance': files('conformance.cpp', 'ssa.cpp')}
