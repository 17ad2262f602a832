cmake_minimum_required(VERSION 3.20)
project(consumer CXX)

include(FetchContent)
FetchContent_Declare(regraft GIT_REPOSITORY ${REGRAFT_URL} GIT_TAG main SOURCE_SUBDIR include)
FetchContent_MakeAvailable(regraft)

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE regraft::regraft)
