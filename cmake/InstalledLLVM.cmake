# Finds an installed LLVM, and makes its add_llvm_pass_plugin usable here.

find_package(LLVM REQUIRED CONFIG)
if(NOT LLVM_VERSION_MAJOR MATCHES "^(19|22)$")
  message(FATAL_ERROR
    "PPProfiler supports LLVM 19 and 22, but found ${LLVM_PACKAGE_VERSION} in "
    "${LLVM_DIR}. Set LLVM_DIR to the output of `llvm-config-19 --cmakedir`.")
endif()
if(NOT TARGET LLVM)
  message(FATAL_ERROR
    "The LLVM in ${LLVM_DIR} has no shared libLLVM. Use one that was built "
    "with LLVM_LINK_LLVM_DYLIB=ON, or use `build.sh --from-source`.")
endif()

list(APPEND CMAKE_MODULE_PATH "${LLVM_CMAKE_DIR}")
set(LLVM_RUNTIME_OUTPUT_INTDIR "${PROJECT_BINARY_DIR}/bin")
set(LLVM_LIBRARY_OUTPUT_INTDIR "${PROJECT_BINARY_DIR}/lib")
set(LLVM_PLUGIN_EXT "${CMAKE_SHARED_MODULE_SUFFIX}")
set(LLVM_COMPILER_IS_GCC_COMPATIBLE ON)
# Install.cmake says what is installed, and where.
set(LLVM_INSTALL_TOOLCHAIN_ONLY ON)
include(AddLLVM)

# ClangConfig.cmake would demand every clang tool; headers are all we need.
find_path(PPPROFILER_CLANG_INCLUDE_DIR clang/Frontend/FrontendPluginRegistry.h
  PATHS ${LLVM_INCLUDE_DIRS} NO_DEFAULT_PATH)
