# The library that reads and analyses profiles, and the command over it.
include(Sources.cmake)
include(html/Embed.cmake)
ppprofiler_embed_page("${CMAKE_CURRENT_BINARY_DIR}/PageTemplate.inc")

find_package(ZLIB REQUIRED)
find_path(PPPROFILER_PROTOZERO_DIR protozero/pbf_writer.hpp)
if(NOT PPPROFILER_PROTOZERO_DIR)
  message(FATAL_ERROR "protozero's headers are missing: install libprotozero-dev")
endif()

add_library(ppprofiler-tools-settings INTERFACE)
target_include_directories(ppprofiler-tools-settings INTERFACE
  "${CMAKE_CURRENT_SOURCE_DIR}" "${PPPROFILER_SOURCE_DIR}/runtime")
# Loading all of libLLVM would take longer than most reports do, so only its
# headers come from ppprofiler-llvm.
target_compile_options(ppprofiler-tools-settings INTERFACE -fno-exceptions
  "$<TARGET_PROPERTY:ppprofiler-llvm,INTERFACE_COMPILE_OPTIONS>")
target_include_directories(ppprofiler-tools-settings SYSTEM INTERFACE
  "$<TARGET_PROPERTY:ppprofiler-llvm,INTERFACE_INCLUDE_DIRECTORIES>")
target_link_libraries(ppprofiler-tools-settings INTERFACE LLVMSupport LLVMDemangle LLVMSymbolize)

add_library(ppprofiler-tools STATIC ${PPPROFILER_READER_SOURCES}
  ${PPPROFILER_ANALYSIS_SOURCES} ${PPPROFILER_OUTPUT_SOURCES})
target_include_directories(ppprofiler-tools PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(ppprofiler-tools SYSTEM PRIVATE "${PPPROFILER_PROTOZERO_DIR}")
target_link_libraries(ppprofiler-tools PUBLIC ppprofiler-tools-settings
  PRIVATE LLVMProfileData ZLIB::ZLIB)

add_executable(ppprofiler ${PPPROFILER_COMMAND_SOURCES})
target_compile_definitions(ppprofiler PRIVATE PPPROFILER_VERSION="${PPPROFILER_VERSION}")
target_link_libraries(ppprofiler PRIVATE ppprofiler-tools)
target_link_options(ppprofiler PRIVATE LINKER:--as-needed LINKER:--gc-sections)

add_subdirectory(fuzz)
