# The lit suite, which runs against the clang and opt of any route.

set(PPPROFILER_STOCK_LLVM_DIR "${LLVM_BINARY_DIR}" CACHE PATH
  "An installed LLVM of the same version, for the tests' tools and comparisons")
find_program(PPPROFILER_LIT NAMES lit.py lit NO_DEFAULT_PATH PATHS
  "${PPPROFILER_STOCK_LLVM_DIR}/bin"
  "${PPPROFILER_STOCK_LLVM_DIR}/build/utils/lit"
  "${LLVM_MAIN_SRC_DIR}/utils/lit"
  "${PPPROFILER_LLVM_SOURCE_DIR}/llvm/utils/lit")

set(checked False)
if(PPPROFILER_CHECKED)
  set(checked True)
endif()
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(ppprofiler-lit.in "${PPPROFILER_BIN_DIR}/ppprofiler-lit" @ONLY)

function(add_lit_test name)
  add_test(NAME ${name} COMMAND "${PPPROFILER_BIN_DIR}/ppprofiler-lit"
    --succinct --verbose --no-progress-bar ${ARGN} "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(${name} PROPERTIES LABELS lit RUN_SERIAL ON TIMEOUT 3600)
endfunction()

add_lit_test(lit-${PPPROFILER_ROUTE})
if(PPPROFILER_ROUTE STREQUAL "relink")
  if(NOT PPPROFILER_CHECKED)
    add_lit_test(lit-plugin --param route=plugin --param quick)
  endif()
  foreach(target IN LISTS PPPROFILER_CROSS_TARGETS)
    add_lit_test(lit-${target} --param target=${target} --param quick)
  endforeach()
  add_subdirectory(Stress)
endif()
