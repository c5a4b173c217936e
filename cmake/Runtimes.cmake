# Builds the runtime for each target of Targets.cmake. CMake has one compiler and
# system for a project, so each cross target is a project of its own.

include(ExternalProject)

add_custom_target(ppprofiler-runtime ALL)
if(PPPROFILER_HOST_TARGET)
  add_subdirectory("${PPPROFILER_SOURCE_DIR}/runtime" runtime)
  add_dependencies(ppprofiler-runtime ppprofiler-runtime-files)
endif()

foreach(name IN LISTS PPPROFILER_CROSS_TARGETS)
  set(triple ${PPPROFILER_TRIPLE_${name}})
  ExternalProject_Add(ppprofiler-runtime-${name}
    SOURCE_DIR "${PPPROFILER_SOURCE_DIR}/runtime"
    PREFIX "${CMAKE_BINARY_DIR}/runtimes"
    BINARY_DIR "${CMAKE_BINARY_DIR}/runtimes/${name}"
    CMAKE_ARGS --log-level=WARNING --no-warn-unused-cli
      -DCMAKE_SYSTEM_NAME=${PPPROFILER_SYSTEM_${name}}
      -DCMAKE_SYSTEM_PROCESSOR=${PPPROFILER_PROCESSOR_${name}}
      "-DCMAKE_C_COMPILER=${CMAKE_C_COMPILER}" -DCMAKE_C_COMPILER_TARGET=${triple}
      "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}" -DCMAKE_CXX_COMPILER_TARGET=${triple}
      "-DCMAKE_ASM_COMPILER=${CMAKE_C_COMPILER}" -DCMAKE_ASM_COMPILER_TARGET=${triple}
      "-DCMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}"
      -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY
      "-DPPPROFILER_WERROR=${PPPROFILER_WERROR}"
      "-DPPPROFILER_CHECKED=${PPPROFILER_CHECKED}"
      "-DPPPROFILER_RUNTIME_DIR=${PPPROFILER_RUNTIME_DIR}/${triple}"
    BUILD_ALWAYS ON
    INSTALL_COMMAND "")
  add_dependencies(ppprofiler-runtime ppprofiler-runtime-${name})
endforeach()
