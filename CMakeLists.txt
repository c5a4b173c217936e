# Builds against an installed LLVM. To build inside LLVM's own tree, give it
# extension/ as an external project.
cmake_minimum_required(VERSION 3.21)

include(cmake/Version.cmake)
project(PPProfiler VERSION ${PPPROFILER_VERSION} LANGUAGES C CXX ASM)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

option(PPPROFILER_WERROR "Treat the compiler's warnings as errors" OFF)
add_compile_options(-Wall -Wextra $<$<BOOL:${PPPROFILER_WERROR}>:-Werror>)
option(PPPROFILER_CHECKED "Add assertions, and sanitizers to the tools" OFF)

include(cmake/InstalledLLVM.cmake)
include(cmake/Layout.cmake)

add_subdirectory(extension)
if(LLVM_PPPROFILER_LINK_INTO_TOOLS)
  set(PPPROFILER_ROUTE relink)
  add_subdirectory(cmake/relink)
else()
  set(PPPROFILER_ROUTE plugin)
endif()

enable_testing()
include(cmake/Toolchain.cmake)
include(cmake/Precompiled.cmake)
if(PPPROFILER_CHECKED)
  include(cmake/checked/Checked.cmake)
endif()
if(PPPROFILER_ROUTE STREQUAL "relink")
  add_subdirectory(unittests EXCLUDE_FROM_ALL)
  include(cmake/Package.cmake)
endif()
