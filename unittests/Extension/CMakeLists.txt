ppprofiler_add_unittest(PPProfilerExtensionTests
  SOURCES PassFixture.cpp InstrumentTest.cpp PipelineTest.cpp
  LIBRARIES ppprofiler-passes)
