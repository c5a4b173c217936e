# What the driver adds to a user's program. None of it takes the flags of the
# build around it: the same code goes into every program, however that is built.
#
# This is a part of the toolchain's project for the host, and a project of its
# own for each cross target. The file of the system, in cmake/, adds its sources
# and flags, and writes the results into PPPROFILER_RUNTIME_DIR.

if(CMAKE_CURRENT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.21)
  project(PPProfilerRuntime LANGUAGES C CXX)
  get_filename_component(PPPROFILER_SOURCE_DIR "${CMAKE_SOURCE_DIR}" DIRECTORY)
  set(CMAKE_CXX_STANDARD 17)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  add_compile_options(-Wall -Wextra $<$<BOOL:${PPPROFILER_WERROR}>:-Werror>)
  # The linker that comes with clang serves every target.
  set(cross_link_flags --target=${CMAKE_C_COMPILER_TARGET} -fuse-ld=lld)
endif()

enable_language(ASM)
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
foreach(language CXX ASM)
  set(CMAKE_${language}_FLAGS "")
  set(CMAKE_${language}_FLAGS_${build_type} "")
endforeach()
set(CMAKE_INTERPROCEDURAL_OPTIMIZATION OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

add_library(ppprofiler-runtime-flags INTERFACE)
target_include_directories(ppprofiler-runtime-flags INTERFACE
  "${CMAKE_CURRENT_SOURCE_DIR}" "${PPPROFILER_SOURCE_DIR}/extension")

function(add_runtime_cxx_flags)
  target_compile_options(ppprofiler-runtime-flags INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:${ARGN}>")
endfunction()

function(add_runtime_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PRIVATE ppprofiler-runtime-flags)
endfunction()

# A probe keeps the vector registers, so the runtime may not use them, nor call
# memcpy and the like.
add_runtime_cxx_flags(-O2 -ffreestanding -fno-builtin -fno-exceptions -fno-rtti
  -fno-stack-protector -fno-strict-aliasing -fno-threadsafe-statics
  -fasynchronous-unwind-tables -mgeneral-regs-only -U_FORTIFY_SOURCE)

set(portable_sources
  core/Arena.cpp
  core/Catalog.cpp
  core/Cells.cpp
  core/Code.cpp
  core/Control.cpp
  core/Locks.cpp
  core/OutputFile.cpp
  core/Process.cpp
  core/RecordFile.cpp
  core/Scratch.cpp
  core/Settings.cpp
  core/Thread.cpp
  core/Usage.cpp
  core/Warning.cpp
  entry/Dispatch.cpp
  entry/HeapHooks.cpp
  entry/Requests.cpp
  entry/Startup.cpp
  recorders/csv/Csv.cpp
  recorders/heap/Heap.cpp
  recorders/stream/CallStack.cpp
  recorders/trace/Trace.cpp
  recorders/trace/TraceClock.cpp
  recorders/trace/TraceFastPath.cpp
  recorders/tree/BlockMap.cpp
  recorders/tree/Blocks.cpp
  recorders/tree/CallTree.cpp
  recorders/tree/Context.cpp
  recorders/tree/Control.cpp
  recorders/tree/Edges.cpp
  recorders/tree/FastPath.cpp
  recorders/tree/FlatBlocks.cpp
  recorders/tree/Handover.cpp
  recorders/tree/LockWaits.cpp
  recorders/tree/Observation.cpp
  recorders/tree/Profile.cpp
  recorders/tree/Sampler.cpp
  recorders/tree/Stacks.cpp
  recorders/tree/Timing.cpp
  recorders/tree/TreeRecorder.cpp
  support/Result.cpp)

# It defines the target ppprofiler-runtime-files.
include("cmake/${CMAKE_SYSTEM_NAME}.cmake")
