# The passes, as a static extension or a loadable plugin. This directory works
# under the top-level project, as one of LLVM_EXTERNAL_PROJECTS, and copied by
# itself into llvm/lib/Transforms.

include(Sources.cmake)
get_filename_component(parent "${CMAKE_CURRENT_SOURCE_DIR}" DIRECTORY)
include_directories("${CMAKE_CURRENT_SOURCE_DIR}" "${parent}/runtime")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

if(LLVM_MAIN_SRC_DIR)
  set(llvm_arguments DEPENDS intrinsics_gen)
  # A plugin takes LLVM's symbols from the tool that loads it.
  if(LLVM_PPPROFILER_LINK_INTO_TOOLS)
    list(APPEND llvm_arguments LINK_COMPONENTS
      Analysis Core Demangle InstCombine Passes ScalarOpts Support TargetParser
      TransformUtils)
  endif()
else()
  include_directories(SYSTEM ${LLVM_INCLUDE_DIRS})
  add_definitions(${LLVM_DEFINITIONS})
endif()

add_llvm_pass_plugin(PPProfiler ${PPPROFILER_PASS_SOURCES}
  PARTIAL_SOURCES_INTENDED ${llvm_arguments})

if(NOT LLVM_PPPROFILER_LINK_INTO_TOOLS)
  set(plugin PPProfiler)
elseif(LLVM_ENABLE_PLUGINS)
  set(plugin PPProfilerPlugin)
  add_llvm_library(${plugin} MODULE BUILDTREE_ONLY PARTIAL_SOURCES_INTENDED
    plugin/Entry.cpp $<TARGET_OBJECTS:obj.PPProfiler>
    OUTPUT_NAME PPProfiler DEPENDS obj.PPProfiler)
endif()
if(plugin)
  target_sources(${plugin} PRIVATE plugin/Entry.cpp)
  # Run the plugin's own code, even in a tool that exports the extension's.
  target_link_options(${plugin} PRIVATE
    $<$<PLATFORM_ID:Linux>:LINKER:-Bsymbolic-functions>)
endif()

if(NOT LLVM_MAIN_SRC_DIR)
  add_subdirectory(frontend)
  if(LLVM_PPPROFILER_LINK_INTO_TOOLS)
    add_subdirectory(driver)
  endif()
elseif(TARGET clang AND LLVM_PPPROFILER_LINK_INTO_TOOLS
       AND EXISTS "${parent}/cmake/InsideLLVM.cmake")
  include("${parent}/cmake/InsideLLVM.cmake")
endif()
