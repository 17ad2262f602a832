test('packaging', find_program('check.sh'), args: meson.project_version(), timeout: 900)

# Never built here. It gives the linter a command for the consumer's source.
executable('consumer', 'consumer/main.cpp', dependencies: regraft_dep, build_by_default: false)
