# Everything around the passes, on every route that has a clang to serve.

include("${CMAKE_CURRENT_LIST_DIR}/Targets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Runtimes.cmake")
add_subdirectory("${PPPROFILER_SOURCE_DIR}/tools" tools)

set(PPPROFILER_PLUGINS "")
foreach(target PPProfiler PPProfilerPlugin PPProfilerFrontend)
  if(TARGET ${target})
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "MODULE_LIBRARY")
      list(APPEND PPPROFILER_PLUGINS ${target})
    endif()
  endif()
endforeach()

include("${CMAKE_CURRENT_LIST_DIR}/DriverConfig.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Install.cmake")

add_custom_target(ppprofiler-test-depends)
add_subdirectory("${PPPROFILER_SOURCE_DIR}/test" test EXCLUDE_FROM_ALL)
