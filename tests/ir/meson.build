unit_tests += {'ir': files('ir.cpp')}
unit_tests += {'indexed': files('indexed.cpp', '../support/heap_meter.cpp')}
