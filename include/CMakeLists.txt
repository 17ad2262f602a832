# For FetchContent with `SOURCE_SUBDIR include`, and for add_subdirectory. It builds nothing: Meson builds the
# tools and the tests.
cmake_minimum_required(VERSION 3.20...3.31)

set(_regraft_includes "${CMAKE_CURRENT_LIST_DIR}")
set(_regraft_scope GLOBAL)
include(regraftTargets.cmake)
if(_regraft_missing)
  message(FATAL_ERROR "${_regraft_missing}")
endif()
