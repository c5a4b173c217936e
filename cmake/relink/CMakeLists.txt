# Makes a clang and an opt that contain the extension, from an installed LLVM's
# libraries. Only the two mains and the files that include Extension.def are
# compiled, unchanged, from the matching source.

include(CheckSource.cmake)

# What process_llvm_pass_plugins writes in LLVM's own build.
include(LLVMConfigExtensions)
get_property(extensions GLOBAL PROPERTY LLVM_STATIC_EXTENSIONS)
list(PREPEND extensions ${LLVM_STATIC_EXTENSIONS})
list(TRANSFORM extensions REPLACE "(.+)" "HANDLE_EXTENSION(\\1)\n")
list(JOIN extensions "" handlers)
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/include/llvm/Support/Extension.def"
  CONTENT "//extension handlers\n@handlers@#undef HANDLE_EXTENSION\n" @ONLY)

add_library(ppprofiler-passes INTERFACE)
target_link_libraries(ppprofiler-passes INTERFACE PPProfiler ppprofiler-llvm)
target_include_directories(ppprofiler-passes INTERFACE
  "${PPPROFILER_SOURCE_DIR}/extension" "${PPPROFILER_SOURCE_DIR}/runtime")

# LLVM's imported targets already have the tools' own names.
function(relink_tool name)
  add_executable(ppprofiler-${name} ${ARGN})
  set_target_properties(ppprofiler-${name} PROPERTIES
    OUTPUT_NAME ${name}
    ENABLE_EXPORTS ON
    POSITION_INDEPENDENT_CODE ON
    EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(ppprofiler-${name} PRIVATE "${PROJECT_BINARY_DIR}/include")
  target_compile_options(ppprofiler-${name} PRIVATE -w -O1 -fno-exceptions)
  target_compile_definitions(ppprofiler-${name} PRIVATE
    $<$<NOT:$<BOOL:${LLVM_ENABLE_ASSERTIONS}>>:NDEBUG>)
  target_link_libraries(ppprofiler-${name} PRIVATE PPProfiler ppprofiler-llvm)
endfunction()

set(opt "${PPPROFILER_LLVM_SOURCE_DIR}/llvm/tools/opt")
relink_tool(opt "${opt}/NewPMDriver.cpp" "${opt}/optdriver.cpp" "${opt}/opt.cpp")

set(clang "${PPPROFILER_LLVM_SOURCE_DIR}/clang")
set(TOOL_NAME clang)
configure_file("${LLVM_CMAKE_DIR}/llvm-driver-template.cpp.in" clang-main.cpp)
relink_tool(clang
  "${clang}/lib/CodeGen/BackendUtil.cpp"
  "${clang}/tools/driver/cc1_main.cpp"
  "${clang}/tools/driver/cc1as_main.cpp"
  "${clang}/tools/driver/cc1gen_reproducer_main.cpp"
  "${clang}/tools/driver/driver.cpp"
  "${CMAKE_CURRENT_BINARY_DIR}/clang-main.cpp"
  $<TARGET_OBJECTS:PPProfilerFrontendObjects>)
ppprofiler_extend_driver(ppprofiler-clang)

# Our BackendUtil.cpp comes first, so the one in libclangCodeGen.a stays out.
file(GLOB clang_libraries "${LLVM_LIBRARY_DIR}/libclang[A-Z]*.a")
target_link_libraries(ppprofiler-clang PRIVATE
  -Wl,--start-group ${clang_libraries} -Wl,--end-group)
target_link_options(ppprofiler-clang PRIVATE LINKER:-Bsymbolic-functions)

# Clang looks beside itself for these, and build systems look beside clang.
set(links "")
function(add_link link target)
  set(path "${PROJECT_BINARY_DIR}/${link}")
  if(IS_SYMLINK "${path}")
    file(READ_SYMLINK "${path}" present)
  endif()
  # Replacing a link would disturb a compilation that is using it.
  if(NOT present STREQUAL target)
    file(CREATE_LINK "${target}" "${path}" SYMBOLIC)
  endif()
  set(links ${links} ${link} PARENT_SCOPE)
endfunction()

file(MAKE_DIRECTORY "${PPPROFILER_BIN_DIR}" "${PPPROFILER_LIB_DIR}")
foreach(link lib/clang lib/LLVMgold.so bin/clang-scan-deps bin/ld.lld
             bin/llvm-ar bin/llvm-nm bin/llvm-ranlib bin/llvm-symbolizer)
  add_link(${link} "${LLVM_BINARY_DIR}/${link}")
endforeach()
add_link(bin/clang++ clang)
add_link(bin/clang-cpp clang)
set(PPPROFILER_STOCK_LINKS ${links} PARENT_SCOPE)
