# What the start files add to a user's program. None of it takes the flags of the
# build around it: the same code goes into every program, however that is built.

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux"
   OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  add_custom_target(ppprofiler-runtime)
  return()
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
# A probe keeps the vector registers, so the runtime may not use them, nor call
# memcpy and the like.
set(code_flags -O2 -ffreestanding -fno-builtin -fno-exceptions -fno-rtti
  -fno-plt -fno-stack-protector -fno-strict-aliasing -fno-threadsafe-statics
  -fasynchronous-unwind-tables -fvisibility=hidden -mgeneral-regs-only -U_FORTIFY_SOURCE)
target_compile_options(ppprofiler-runtime-flags INTERFACE -fcf-protection=full
  "$<$<COMPILE_LANGUAGE:CXX>:${code_flags}>")

function(add_runtime_objects name)
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PRIVATE ppprofiler-runtime-flags)
endfunction()

add_runtime_objects(ppprofiler-runtime-core
  arch/x86_64/Entries.S
  arch/x86_64/Instructions.cpp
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
  entry/Note.S
  entry/ProbeAbi1.cpp
  entry/Requests.cpp
  entry/Startup.cpp
  os/linux/Clock.cpp
  os/linux/CpuTimer.cpp
  os/linux/File.cpp
  os/linux/Image.cpp
  os/linux/Imports.cpp
  os/linux/LinkedImage.cpp
  os/linux/LoadedCode.cpp
  os/linux/Memory.cpp
  os/linux/Process.cpp
  os/linux/SignalStack.cpp
  os/linux/Thread.cpp
  os/linux/TimerSignal.cpp
  os/linux/Usage.cpp
  os/linux/x86_64/Signal.S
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
  support/Result.cpp
  unwind/CallFrameInfo.cpp
  unwind/Expression.cpp
  unwind/PageCache.cpp
  unwind/Unwinder.cpp)
add_runtime_objects(ppprofiler-runtime-executable
  link/Executable.cpp link/Interposers.cpp)
add_runtime_objects(ppprofiler-runtime-init link/Init.S)
add_runtime_objects(ppprofiler-runtime-stub
  core/Settings.cpp link/Stub.cpp link/SharedRuntime.S)

set(shared_runtime "${CMAKE_CURRENT_BINARY_DIR}/ppprofiler_shared.so")
set(core $<TARGET_OBJECTS:ppprofiler-runtime-core>)
# Linked without libc, so that it asks for no version that an older glibc lacks.
add_custom_command(OUTPUT "${shared_runtime}"
  COMMAND "${CMAKE_C_COMPILER}" -shared -s -nodefaultlibs
    -Wl,-z,now,-z,noseparate-code ${core} -l:libc_nonshared.a -o "${shared_runtime}"
  DEPENDS ppprofiler-runtime-core ${core}
  COMMAND_EXPAND_LISTS VERBATIM)
set_source_files_properties(link/SharedRuntime.S PROPERTIES
  COMPILE_DEFINITIONS "SHARED_RUNTIME=\"${shared_runtime}\""
  OBJECT_DEPENDS "${shared_runtime}")

function(add_combined_object output)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  add_custom_command(OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${PPPROFILER_RUNTIME_DIR}"
    COMMAND "${CMAKE_LINKER}" -r ${objects} -o "${output}"
    DEPENDS ${ARGN} ${objects}
    COMMAND_EXPAND_LISTS VERBATIM)
endfunction()

set(whole "${PPPROFILER_RUNTIME_DIR}/ppprofiler_rt.o")
set(init "${PPPROFILER_RUNTIME_DIR}/ppprofiler_init.o")
add_combined_object("${whole}"
  ppprofiler-runtime-core ppprofiler-runtime-executable)
add_combined_object("${init}" ppprofiler-runtime-init)
set(stub "${PPPROFILER_RUNTIME_DIR}/ppprofiler_stub.o")
add_combined_object("${stub}" ppprofiler-runtime-stub)

# For a linker script, which cannot tell a library from an executable.
add_library(ppprofiler_stub STATIC $<TARGET_OBJECTS:ppprofiler-runtime-stub>)
set_target_properties(ppprofiler_stub PROPERTIES
  ARCHIVE_OUTPUT_DIRECTORY "${PPPROFILER_RUNTIME_DIR}")

add_custom_target(ppprofiler-runtime ALL DEPENDS "${whole}" "${init}" "${stub}")
add_dependencies(ppprofiler-runtime ppprofiler_stub)
