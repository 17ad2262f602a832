# What `meson install` gives: the headers, a pkg-config file and a CMake package.

install_subdir('regraft', install_dir: get_option('includedir'))

# Debian has no pkg-config file for Boost or range-v3, so this one cannot require them.
import('pkgconfig').generate(
  name: 'regraft',
  description: 'Compiler graph transforms for any IR',
  subdirs: '.',
  install_dir: get_option('datadir') / 'pkgconfig',
)

cmake_dir = get_option('datadir') / 'cmake/regraft'
install_data('regraftTargets.cmake', install_dir: cmake_dir)
cmake = import('cmake')
cmake.configure_package_config_file(
  name: 'regraft',
  input: 'regraftConfig.cmake.in',
  install_dir: cmake_dir,
  configuration: configuration_data({'includedir': get_option('includedir')}),
)
cmake.write_basic_package_version_file(
  name: 'regraft',
  version: meson.project_version(),
  compatibility: 'AnyNewerVersion',
  arch_independent: true,
  install_dir: cmake_dir,
)
