if(TARGET ppprofiler-runtime-core)
  ppprofiler_add_unittest(RuntimeTests
    SOURCES CallTreeTest.cpp SupportTest.cpp
    LIBRARIES ppprofiler-runtime-core)
  target_include_directories(RuntimeTests PRIVATE
    "${PPPROFILER_SOURCE_DIR}/runtime" "${PPPROFILER_SOURCE_DIR}/extension")
endif()
