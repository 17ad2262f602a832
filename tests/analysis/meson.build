unit_tests += {'dependences': files('dependences.cpp')}
