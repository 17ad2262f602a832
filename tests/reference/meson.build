unit_tests += {'reference': files('syntax.cpp', 'verifier.cpp', 'adapter.cpp')}
unit_tests += {'reference_storage': files('storage.cpp')}

test('regraft-opt', find_program('regraft-opt.sh'), args: [regraft_opt], timeout: 600)
