ppprofiler_add_unittest(ToolsTests
  SOURCES CountsTest.cpp GateTest.cpp
    MetricsTest.cpp NamesTest.cpp RanksTest.cpp ReaderTest.cpp TimeTest.cpp
    TraceTest.cpp
  LIBRARIES ppprofiler-tools)
