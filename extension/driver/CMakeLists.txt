# What clang's driver gains. The driver has no plugins, so the linker redirects
# one call of clang's unchanged main.

add_library(PPProfilerDriverObjects OBJECT Driver.cpp LinkCommand.cpp)
llvm_update_compile_flags(PPProfilerDriverObjects)
target_include_directories(PPProfilerDriverObjects SYSTEM PRIVATE
  ${PPPROFILER_CLANG_INCLUDE_DIR})
if(LLVM_MAIN_SRC_DIR)
  add_dependencies(PPProfilerDriverObjects clang-tablegen-targets)
endif()

function(ppprofiler_extend_driver clang)
  # The runtime is built on Linux only, and other hosts' linkers lack --wrap.
  if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
    return()
  endif()
  set(build_compilation _ZN5clang6driver6Driver16BuildCompilationEN4llvm8ArrayRefIPKcEE)
  target_compile_definitions(PPProfilerDriverObjects PRIVATE
    "BUILD_COMPILATION=\"${build_compilation}\"")
  target_sources(${clang} PRIVATE $<TARGET_OBJECTS:PPProfilerDriverObjects>)
  target_link_options(${clang} PRIVATE LINKER:--wrap=${build_compilation})
endfunction()
set_target_properties(PPProfilerDriverObjects PROPERTIES EXCLUDE_FROM_ALL ON)
