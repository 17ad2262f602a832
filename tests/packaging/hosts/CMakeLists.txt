cmake_minimum_required(VERSION 3.20)
project(consumer C CXX)

find_package(MLIR REQUIRED CONFIG)  # It finds LLVM too.
find_package(Protobuf REQUIRED)
find_package(ONNX REQUIRED CONFIG)
add_subdirectory(${REGRAFT_CHECKOUT}/include regraft)

foreach(host llvm mlir onnx)
  add_executable(${host}_consumer ${host}.cpp)
  target_link_libraries(${host}_consumer PRIVATE regraft::${host})
endforeach()
