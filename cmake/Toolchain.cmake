# Everything around the passes, on every route that has a clang to serve.

foreach(part runtime tools)
  if(EXISTS "${PPPROFILER_SOURCE_DIR}/${part}/CMakeLists.txt")
  add_subdirectory("${PPPROFILER_SOURCE_DIR}/${part}" ${part})
  endif()
endforeach()
include("${CMAKE_CURRENT_LIST_DIR}/DriverConfig.cmake")

add_custom_target(ppprofiler-test-depends)
add_subdirectory("${PPPROFILER_SOURCE_DIR}/test" test EXCLUDE_FROM_ALL)
