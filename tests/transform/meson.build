unit_tests += {'outline': files('outline.cpp')}
unit_tests += {'sink_constants': files('sink_constants.cpp')}
unit_tests += {'defer': files('defer.cpp')}
unit_tests += {'isolate': files('isolate.cpp')}
