# Defines regraft's targets, both for an installed package and for a checkout.
#
# The caller sets `_regraft_includes`, and `_regraft_scope` to GLOBAL or to nothing. If a dependency is missing,
# no target is defined and `_regraft_missing` says what to install.

set(_regraft_missing "")
if(NOT TARGET Boost::headers)
  find_package(Boost 1.74 QUIET)
endif()
if(NOT TARGET Boost::headers)
  string(APPEND _regraft_missing
    "regraft needs the headers of Boost 1.74 or later. Install libboost-graph-dev (Debian, Ubuntu), boost-devel "
    "(Fedora), boost (Homebrew), libboost-devel (conda-forge) or boost-graph (vcpkg), or set Boost_ROOT.\n")
endif()
if(NOT TARGET range-v3::range-v3)
  find_package(range-v3 QUIET)
endif()
if(NOT TARGET range-v3::range-v3)
  string(APPEND _regraft_missing
    "regraft needs range-v3. Install librange-v3-dev (Debian, Ubuntu), range-v3-devel (Fedora) or range-v3 "
    "(Homebrew, conda-forge, vcpkg), or set range-v3_ROOT.\n")
endif()
if(_regraft_missing)
  return()
endif()

# _regraft_target(NAME INCLUDE_FOLDERS LIBRARY...)
function(_regraft_target name folders)
  if(NOT TARGET regraft::${name})
    add_library(regraft::${name} INTERFACE IMPORTED ${_regraft_scope})
  endif()
  set_target_properties(regraft::${name} PROPERTIES
    INTERFACE_COMPILE_FEATURES cxx_std_20
    INTERFACE_INCLUDE_DIRECTORIES "${folders}"
    INTERFACE_LINK_LIBRARIES "${ARGN}")
endfunction()

_regraft_target(regraft "${_regraft_includes}" Boost::headers range-v3::range-v3)

# An adapter's target uses the host that the project has found already: a search of our own might find another
# version. Without one it links to a target that does not exist, so that CMake's error says what to do.

if(LLVM_LINK_LLVM_DYLIB AND TARGET LLVM)
  set(_regraft_llvm LLVM)
elseif(TARGET LLVMCore)
  set(_regraft_llvm LLVMAnalysis LLVMCore LLVMSupport LLVMTargetParser)
else()
  set(_regraft_llvm regraft::find_package_LLVM_must_come_before_regraft)
endif()
_regraft_target(llvm "${LLVM_INCLUDE_DIRS}" regraft::regraft ${_regraft_llvm})

# MLIR's static libraries are the default, since a program that has them and libMLIR too has every type twice.
if(TARGET MLIR AND (MLIR_LINK_MLIR_DYLIB OR NOT TARGET MLIRIR))
  set(_regraft_mlir MLIR ${_regraft_llvm})
elseif(TARGET MLIRIR)
  set(_regraft_mlir
    MLIRCallInterfaces MLIRControlFlowInterfaces MLIRDestinationStyleOpInterface MLIRFuncDialect
    MLIRFunctionInterfaces MLIRIR MLIRLLVMDialect MLIRLoopLikeInterface MLIRShapedOpInterfaces
    MLIRSideEffectInterfaces MLIRViewLikeInterface ${_regraft_llvm})
else()
  set(_regraft_mlir regraft::find_package_MLIR_must_come_before_regraft)
endif()
_regraft_target(mlir "${MLIR_INCLUDE_DIRS};${LLVM_INCLUDE_DIRS}" regraft::regraft ${_regraft_mlir})

if(TARGET ONNX::onnx_proto)
  set(_regraft_onnx ONNX::onnx_proto protobuf::libprotobuf)
elseif(TARGET onnx_proto)
  set(_regraft_onnx onnx_proto)
else()
  set(_regraft_onnx regraft::find_package_ONNX_must_come_before_regraft)
endif()
_regraft_target(onnx "" regraft::regraft ${_regraft_onnx})

unset(_regraft_llvm)
unset(_regraft_mlir)
unset(_regraft_onnx)
