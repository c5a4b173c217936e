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
if(PPPROFILER_CHECKED)
  target_compile_definitions(ppprofiler-runtime-flags INTERFACE PPPROFILER_CHECKED)
endif()

function(add_runtime_cxx_flags)
  target_compile_options(ppprofiler-runtime-flags INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:${ARGN}>")
endfunction()

function(add_runtime_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PRIVATE ppprofiler-runtime-flags)
endfunction()

# The runtime proper. core/OwnCode.h relies on the order.
function(add_runtime_core)
  add_runtime_objects(ppprofiler-runtime-core
    core/FirstOwnCode.cpp ${ARGN} core/LastOwnCode.cpp)
endfunction()

# A probe keeps the vector registers, so the runtime may not use them, nor call
# memcpy and the like.
add_runtime_cxx_flags(-Os -ffreestanding -fno-builtin -fno-exceptions -fno-rtti
  -fno-stack-protector -fno-strict-aliasing -fno-threadsafe-statics
  -fasynchronous-unwind-tables -mgeneral-regs-only -U_FORTIFY_SOURCE)

set(portable_sources
  core/AddressMap.cpp
  core/Arena.cpp
  core/Catalog.cpp
  core/Cells.cpp
  core/Code.cpp
  core/Control.cpp
  core/Facts.cpp
  core/FileAgreement.cpp
  core/Guests.cpp
  core/Locks.cpp
  core/LostFile.cpp
  core/OutputFile.cpp
  core/Places.cpp
  core/Process.cpp
  core/RecordFile.cpp
  core/Scratch.cpp
  core/Settings.cpp
  core/Thread.cpp
  core/Usage.cpp
  core/Warning.cpp
  entry/AllocatorCalls.cpp
  entry/Dispatch.cpp
  entry/HeapHooks.cpp
  entry/LoaderHooks.cpp
  entry/OutsideRequests.cpp
  entry/Requests.cpp
  entry/Startup.cpp
  entry/TestNames.cpp
  entry/Tests.cpp
  os/PageCache.cpp
  recorders/csv/Csv.cpp
  recorders/heap/BlockTree.cpp
  recorders/heap/Heap.cpp
  recorders/heap/LibraryBuffers.cpp
  recorders/heap/SmallBlocks.cpp
  recorders/profile/Events.cpp
  recorders/profile/FastPath.cpp
  recorders/profile/Moment.cpp
  recorders/profile/ProfileRecorder.cpp
  recorders/profile/Regions.cpp
  recorders/profile/flat/FlatPaths.cpp
  recorders/profile/flat/FlatRecorder.cpp
  recorders/profile/flat/RegionCounts.cpp
  recorders/profile/paths/BlockMap.cpp
  recorders/profile/paths/Blocks.cpp
  recorders/profile/paths/CallTree.cpp
  recorders/profile/paths/Context.cpp
  recorders/profile/paths/Edges.cpp
  recorders/profile/paths/Migration.cpp
  recorders/profile/paths/PathRecorder.cpp
  recorders/profile/paths/RunningBlock.cpp
  recorders/profile/paths/Slots.cpp
  recorders/profile/threads/CallPoints.cpp
  recorders/profile/threads/Handover.cpp
  recorders/profile/threads/KnownStacks.cpp
  recorders/profile/threads/LockWaits.cpp
  recorders/profile/time/HeapLooks.cpp
  recorders/profile/time/History.cpp
  recorders/profile/time/Instances.cpp
  recorders/profile/time/Intervals.cpp
  recorders/profile/time/KnownCalls.cpp
  recorders/profile/time/LibraryCalls.cpp
  recorders/profile/time/Locator.cpp
  recorders/profile/time/Sampler.cpp
  recorders/profile/time/TimeRecords.cpp
  recorders/profile/time/TimedCalls.cpp
  recorders/stream/CallStack.cpp
  recorders/trace/Trace.cpp
  recorders/trace/TraceClock.cpp
  recorders/trace/TraceFastPath.cpp
  support/Result.cpp)

# Every executable carries the runtime, so it is optimised for size, but for
# the files that may run at each call, lock or allocation of the program.
file(GLOB hot_sources recorders/heap/*.cpp recorders/trace/*.cpp)
set_source_files_properties(${hot_sources}
  entry/CallHooks.cpp
  entry/HeapHooks.cpp
  entry/LockHooks.cpp
  recorders/profile/FastPath.cpp
  recorders/profile/threads/CallPoints.cpp
  recorders/profile/threads/KnownStacks.cpp
  PROPERTIES COMPILE_OPTIONS -O2)

# It defines the target ppprofiler-runtime-files.
include("cmake/${CMAKE_SYSTEM_NAME}.cmake")
