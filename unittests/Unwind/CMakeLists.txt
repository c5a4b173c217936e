# Its frames are x86-64 assembly. The lit tests unwind on every target.
if(PPPROFILER_HOST_TARGET STREQUAL "x86_64")
  ppprofiler_add_unittest(UnwindTests
    SOURCES ImagesTest.cpp UnwinderTest.cpp
    LIBRARIES ppprofiler-runtime-core ${CMAKE_DL_LIBS})
  target_include_directories(UnwindTests PRIVATE
    "${PPPROFILER_SOURCE_DIR}/runtime" "${PPPROFILER_SOURCE_DIR}/extension")
  target_compile_options(UnwindTests PRIVATE -fomit-frame-pointer)
  # This linker describes its stubs, with an expression.
  target_link_options(UnwindTests PRIVATE -fuse-ld=bfd LINKER:-z,lazy)

  # Two libraries whose code is at the same addresses, with different frames.
  foreach(words 3 9)
    add_library(Relay${words} MODULE Relay.cpp)
    set_target_properties(Relay${words} PROPERTIES
      LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    target_compile_definitions(Relay${words} PRIVATE WORDS="${words}")
    target_link_options(Relay${words} PRIVATE LINKER:--build-id)
    target_compile_definitions(UnwindTests PRIVATE
      RELAY${words}="$<TARGET_FILE:Relay${words}>")
    add_dependencies(UnwindTests Relay${words})
  endforeach()

  add_library(RelayWithBase MODULE Relay.cpp)
  set_target_properties(RelayWithBase PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  target_compile_definitions(RelayWithBase PRIVATE WORDS="3")
  target_link_options(RelayWithBase PRIVATE -fuse-ld=bfd
    LINKER:-Ttext-segment=0x20000000,--hash-style=sysv,--build-id=0x0123456789)
  target_compile_definitions(UnwindTests PRIVATE
    RELAY_WITH_BASE="$<TARGET_FILE:RelayWithBase>")
  add_dependencies(UnwindTests RelayWithBase)
endif()
