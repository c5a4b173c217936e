# Fails a project's tests when they make more calls than they did in the
# baseline. Configure it with PPProfiler's clang as the compiler.
cmake_minimum_required(VERSION 3.21)
project(Gated C)
enable_testing()

find_program(PPPROFILER ppprofiler REQUIRED)
set(BASELINE "${CMAKE_SOURCE_DIR}/baseline.ppp" CACHE FILEPATH "The accepted profile")
set(profiles "${CMAKE_BINARY_DIR}/profiles")

add_executable(sort_test sort_test.c)
# At this level, counts do not depend on what the optimiser inlines.
target_compile_options(sort_test PRIVATE -Xclang=-mllvm -Xclang=-ppprofiler-level=source)
add_test(NAME sort COMMAND sort_test)
set_tests_properties(sort PROPERTIES
  ENVIRONMENT "PPPROFILER_FILE=${profiles}/%e.%p.ppp"
  FIXTURES_REQUIRED no_old_profiles
  FIXTURES_SETUP profiles)

add_test(NAME clear-profiles COMMAND sh -c [[rm -rf "$0" && mkdir "$0"]] "${profiles}")
set_tests_properties(clear-profiles PROPERTIES FIXTURES_SETUP no_old_profiles)

add_test(NAME call-gate COMMAND "${PPPROFILER}" diff --base "${BASELINE}" --new "${profiles}"
  --fail-on "calls>10%" --min-delta=100)
set_tests_properties(call-gate PROPERTIES FIXTURES_REQUIRED profiles)

add_custom_target(accept-baseline COMMAND "${PPPROFILER}" merge -o "${BASELINE}" "${profiles}")
