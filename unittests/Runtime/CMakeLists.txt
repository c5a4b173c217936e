if(TARGET ppprofiler-runtime-core)
  ppprofiler_add_unittest(RuntimeTests
    SOURCES FlatTest.cpp HeapTest.cpp KnownStacksTest.cpp LocksTest.cpp PathsTest.cpp
      SampleSourceTest.cpp StreamTest.cpp SupportTest.cpp TimeTest.cpp
    LIBRARIES ppprofiler-runtime-core)
  # The tests make recorders, and the runtime has no type information.
  target_compile_options(RuntimeTests PRIVATE -fno-rtti)
  target_include_directories(RuntimeTests PRIVATE
    "${PPPROFILER_SOURCE_DIR}/runtime" "${PPPROFILER_SOURCE_DIR}/extension")
endif()
