# The hooks stay in a process for good, so they have a program of their own.
if(TARGET ppprofiler-runtime-core)
  ppprofiler_add_unittest(HooksTests
    SOURCES CallHooksTest.cpp
    LIBRARIES ppprofiler-runtime-core ${CMAKE_DL_LIBS})
  target_include_directories(HooksTests PRIVATE
    "${PPPROFILER_SOURCE_DIR}/runtime" "${PPPROFILER_SOURCE_DIR}/extension")

  # The runtime has no type information for a subclass to refer to.
  target_compile_options(HooksTests PRIVATE -fno-rtti)

  foreach(binding lazy now)
    add_library(Sleeper-${binding} MODULE Sleeper.cpp)
    set_target_properties(Sleeper-${binding} PROPERTIES
      LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    target_link_options(Sleeper-${binding} PRIVATE LINKER:-z,relro,-z,${binding})
    target_compile_definitions(HooksTests PRIVATE
      SLEEPER_$<UPPER_CASE:${binding}>="$<TARGET_FILE:Sleeper-${binding}>")
    add_dependencies(HooksTests Sleeper-${binding})
  endforeach()
endif()
