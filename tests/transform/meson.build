unit_tests += {'outline': files('outline.cpp')}
unit_tests += {'sink_constants': files('sink_constants.cpp')}
unit_tests += {'defer': files('defer.cpp')}
unit_tests += {'isolate': files('isolate.cpp')}
unit_tests += {'prune': files('prune.cpp')}
unit_tests += {'deduplicate': files('deduplicate.cpp')}
unit_tests += {'edit_lists': files('edit_lists.cpp')}
unit_tests += {'edit_signatures': files('edit_signatures.cpp')}
