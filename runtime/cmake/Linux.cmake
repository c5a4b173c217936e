# The runtime for Linux: objects for an executable, and a stub for a shared library.

add_runtime_cxx_flags(-fno-plt -fvisibility=hidden)

# A program keeps its branch protection only if every object of it has that.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  target_compile_options(ppprofiler-runtime-flags INTERFACE -fcf-protection=full)
  set(processor_sources
    arch/x86_64/Entries.S
    arch/x86_64/ImportStubs.S
    arch/x86_64/Instructions.cpp
    os/linux/x86_64/Frames.cpp
    os/linux/x86_64/Signal.S)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  target_compile_options(ppprofiler-runtime-flags INTERFACE -mbranch-protection=standard)
  # Outlined atomics are in libgcc, and x18 may hold a shadow call stack.
  add_runtime_cxx_flags(-mno-outline-atomics -ffixed-x18)
  # At -Os, even a small struct is copied by a call of memcpy.
  add_runtime_cxx_flags(-O2)
  set(processor_sources
    arch/aarch64/Entries.S
    arch/aarch64/ImportStubs.S
    os/linux/aarch64/Frames.cpp
    os/linux/aarch64/Signal.S)
endif()

add_runtime_core(${processor_sources} ${portable_sources}
  entry/CallHooks.cpp
  entry/LibcCalls.cpp
  entry/LockHooks.cpp
  entry/MappingHooks.cpp
  entry/Note.S
  entry/SignalHooks.cpp
  os/linux/Assert.cpp
  os/linux/BusErrors.cpp
  os/linux/Clock.cpp
  os/linux/Definitions.cpp
  os/linux/Descriptors.cpp
  os/linux/File.cpp
  os/linux/Filter.cpp
  os/linux/FrameIndex.cpp
  os/linux/Image.cpp
  os/linux/ImageList.cpp
  os/linux/ImportSlots.cpp
  os/linux/Imports.cpp
  os/linux/LibraryFunction.cpp
  os/linux/LibraryList.cpp
  os/linux/LinkedImage.cpp
  os/linux/LoadedCode.cpp
  os/linux/Memory.cpp
  os/linux/PerfEvent.cpp
  os/linux/Process.cpp
  os/linux/ProgramsCalls.cpp
  os/linux/Quota.cpp
  os/linux/SampleSchedule.cpp
  os/linux/SampleSignal.cpp
  os/linux/SampleSource.cpp
  os/linux/SignalActions.cpp
  os/linux/SignalStack.cpp
  os/linux/SourceState.cpp
  os/linux/SwitchWatch.cpp
  os/linux/Thread.cpp
  os/linux/Trial.cpp
  os/linux/Usage.cpp
  os/linux/UserTimer.cpp
  unwind/CallFrameInfo.cpp
  unwind/Expression.cpp
  unwind/Resumption.cpp
  unwind/Unwinder.cpp)
add_runtime_objects(ppprofiler-runtime-executable
  link/Executable.cpp link/Interposers.cpp)
add_runtime_objects(ppprofiler-runtime-init link/Init.S)
add_runtime_objects(ppprofiler-runtime-stub
  core/Settings.cpp link/Stub.cpp link/SharedRuntime.S os/linux/Trial.cpp)

set(shared_runtime "${CMAKE_CURRENT_BINARY_DIR}/ppprofiler_shared.so")
set(core $<TARGET_OBJECTS:ppprofiler-runtime-core>)
# Linked without libc, so that it asks for no version that an older glibc lacks.
add_custom_command(OUTPUT "${shared_runtime}"
  COMMAND "${CMAKE_C_COMPILER}" ${cross_link_flags} -shared -s -nodefaultlibs
    -Wl,-z,now,-z,noseparate-code ${core} -l:libc_nonshared.a -o "${shared_runtime}"
  DEPENDS ppprofiler-runtime-core ${core}
  COMMAND_EXPAND_LISTS VERBATIM)
set_source_files_properties(link/SharedRuntime.S PROPERTIES
  COMPILE_DEFINITIONS "SHARED_RUNTIME=\"${shared_runtime}\""
  OBJECT_DEPENDS "${shared_runtime}")

if(cross_link_flags)
  set(combine "${CMAKE_C_COMPILER}" ${cross_link_flags} -nostdlib
    -Wl,--force-group-allocation,--build-id=none)
else()
  set(combine "${CMAKE_LINKER}" --force-group-allocation)
endif()
set(one_text "${CMAKE_CURRENT_SOURCE_DIR}/link/OneText.ld")

function(add_combined_object output)
  list(TRANSFORM ARGN REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
  add_custom_command(OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${PPPROFILER_RUNTIME_DIR}"
    COMMAND ${combine} -r -T "${one_text}" ${objects} -o "${output}"
    DEPENDS ${ARGN} ${objects} "${one_text}"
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

add_custom_target(ppprofiler-runtime-files ALL DEPENDS "${whole}" "${init}" "${stub}")
add_dependencies(ppprofiler-runtime-files ppprofiler_stub)
