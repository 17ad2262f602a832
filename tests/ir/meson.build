unit_tests += {'ir': files('ir.cpp')}
unit_tests += {'indexed': files('indexed.cpp') + heap_meter}
