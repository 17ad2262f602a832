toy_sources = files('toy.cpp')
tutorial = executable('tutorial', 'main.cpp', toy_sources, dependencies: regraft_dep)
