unit_tests += {'conformance': files('conformance.cpp')}
