# Completes a static extension in LLVM's own build: the frontend plugin and the
# driver's part in clang, and the runtime, configuration and command beside it.

include("${CMAKE_CURRENT_LIST_DIR}/Version.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Layout.cmake")
set(PPPROFILER_ROUTE source)

set(PPPROFILER_CLANG_INCLUDE_DIR
  "${LLVM_EXTERNAL_CLANG_SOURCE_DIR}/include"
  "${LLVM_BINARY_DIR}/tools/clang/include")
add_subdirectory(frontend)
target_sources(clang PRIVATE $<TARGET_OBJECTS:PPProfilerFrontendObjects>)
add_subdirectory(driver)
ppprofiler_extend_driver(clang)

# The extension's headers are none of the other parts' business.
get_directory_property(includes INCLUDE_DIRECTORIES)
list(REMOVE_ITEM includes "${CMAKE_CURRENT_SOURCE_DIR}")
set_directory_properties(PROPERTIES INCLUDE_DIRECTORIES "${includes}")
target_include_directories(obj.PPProfiler PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")

include("${CMAKE_CURRENT_LIST_DIR}/Toolchain.cmake")

add_custom_target(ppprofiler-toolchain)
add_dependencies(ppprofiler-toolchain clang opt ppprofiler ppprofiler-runtime ${plugin})
