# Fails a project's tests when they do more work than they did in the baseline.
# Configure it with PPProfiler's toolchain file.
cmake_minimum_required(VERSION 3.21)
project(Gated C)
enable_testing()
find_package(PPProfiler REQUIRED)
set(BASELINE "${CMAKE_SOURCE_DIR}/baseline.ppp" CACHE FILEPATH "The accepted profile")

add_executable(sort_test sort_test.c)
add_test(NAME sort COMMAND sort_test)

ppprofiler_add_gate(gate BASELINE "${BASELINE}")
