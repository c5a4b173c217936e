# Each directory here is one GoogleTest program.

find_package(GTest CONFIG QUIET)
if(NOT TARGET GTest::gmock_main)
  # Only the tests need GoogleTest, so its absence fails them, not the build.
  add_test(NAME unit-tests-need-googletest COMMAND "${CMAKE_COMMAND}" -E false)
  return()
endif()
include(GoogleTest)

# GoogleTest includes cxxabi.h. Debian puts libc++'s among LLVM's own headers,
# where it would hide the one of the C++ library that is in use.
find_file(PPPROFILER_CXXABI_HEADER cxxabi.h NO_DEFAULT_PATH REQUIRED
  PATHS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
file(CONFIGURE OUTPUT include/cxxabi.h
  CONTENT "#include \"@PPPROFILER_CXXABI_HEADER@\"\n" @ONLY)
include_directories(SYSTEM BEFORE "${CMAKE_CURRENT_BINARY_DIR}/include")

function(ppprofiler_add_unittest name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  # Tests take far longer to optimise than to run.
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES} GTest::gmock_main)
  add_dependencies(ppprofiler-test-depends ${name})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES LABELS unit)
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(directory "${suite}" DIRECTORY)
  add_subdirectory("${directory}")
endforeach()
