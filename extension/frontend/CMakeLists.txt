# The clang frontend plugin. It is kept out of the PPProfiler library because
# opt has none of the clang symbols that it uses.

if(NOT PPPROFILER_CLANG_INCLUDE_DIR)
  message(WARNING
    "Clang's headers were not found (libclang-${LLVM_VERSION_MAJOR}-dev), so "
    "no_instrument_function is ignored, and files and lines need -g.")
  return()
endif()

add_library(PPProfilerFrontendObjects OBJECT FrontendPlugin.cpp UnitFacts.cpp)
llvm_update_compile_flags(PPProfilerFrontendObjects)
target_include_directories(PPProfilerFrontendObjects SYSTEM PRIVATE
  ${PPPROFILER_CLANG_INCLUDE_DIR})

if(LLVM_MAIN_SRC_DIR)
  add_dependencies(PPProfilerFrontendObjects
    clang-tablegen-targets intrinsics_gen omp_gen)
else()
  # Clang loads this before it parses -mllvm, so it brings the options too.
  add_llvm_library(PPProfilerFrontend MODULE BUILDTREE_ONLY
    PARTIAL_SOURCES_INTENDED ../analysis/Options.cpp
    $<TARGET_OBJECTS:PPProfilerFrontendObjects>)
endif()
