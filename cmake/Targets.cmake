# The targets that a runtime can be built for, and those of them that this build
# serves: the host, and each other whose C library is installed.
#
# PPPROFILER_HOST_TARGET is empty on a host that has no runtime. Its runtime lies
# in PPPROFILER_RUNTIME_DIR, and any other in a directory of that, named by its
# triple. extension/analysis/Options.cpp knows the same triples.

set(PPPROFILER_HOST_TARGET "")
set(PPPROFILER_CROSS_TARGETS "")
set(PPPROFILER_CROSS_TRIPLES "")

function(can_link_for triple result)
  set(${result} FALSE PARENT_SCOPE)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    return()
  endif()
  set(trial "${CMAKE_BINARY_DIR}/CMakeFiles/link-for-${triple}")
  file(WRITE "${trial}.c" "#include <stdlib.h>\nint main(void) { abort(); }\n")
  execute_process(
    COMMAND "${CMAKE_C_COMPILER}" --target=${triple} -fuse-ld=lld "${trial}.c" -o "${trial}"
    RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(status EQUAL 0)
    set(${result} TRUE PARENT_SCOPE)
  endif()
endfunction()

# The name is that of `build.sh --targets` and of a file in test/Targets. The
# system names a file in runtime/cmake, and the processor a folder in runtime/arch.
macro(declare_target name triple system processor)
  set(PPPROFILER_TRIPLE_${name} ${triple})
  set(PPPROFILER_SYSTEM_${name} ${system})
  set(PPPROFILER_PROCESSOR_${name} ${processor})
  if(CMAKE_SYSTEM_NAME STREQUAL "${system}" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "${processor}")
    set(PPPROFILER_HOST_TARGET ${name})
  else()
    can_link_for(${triple} can_link)
    if(can_link)
      list(APPEND PPPROFILER_CROSS_TARGETS ${name})
      list(APPEND PPPROFILER_CROSS_TRIPLES ${triple})
    endif()
  endif()
endmacro()

declare_target(x86_64 x86_64-linux-gnu Linux x86_64)
declare_target(aarch64 aarch64-linux-gnu Linux aarch64)
declare_target(windows x86_64-w64-mingw32 Windows x86_64)

# Code for a target whose runtime was not built is left alone.
set(runtimes ${PPPROFILER_TRIPLE_${PPPROFILER_HOST_TARGET}} ${PPPROFILER_CROSS_TRIPLES})
list(JOIN runtimes "," runtimes)
set_property(SOURCE "${PPPROFILER_SOURCE_DIR}/extension/analysis/Options.cpp"
  DIRECTORY "${PPPROFILER_SOURCE_DIR}/extension"
  APPEND PROPERTY COMPILE_DEFINITIONS "PPPROFILER_RUNTIMES=\"${runtimes}\"")
