ppprofiler_add_unittest(ToolsTests
  SOURCES NamesTest.cpp ReaderTest.cpp TraceTest.cpp
  LIBRARIES ppprofiler-tools)
