unit_tests += {'ir': files('ir.cpp')}
