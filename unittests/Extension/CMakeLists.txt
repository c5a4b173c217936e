ppprofiler_add_unittest(PPProfilerExtensionTests
  SOURCES PassFixture.cpp ProbeWalk.cpp FlowGraphTest.cpp InstrumentTest.cpp
    PipelineTest.cpp PlanTest.cpp ProbeTest.cpp UnwindingTest.cpp
  LIBRARIES ppprofiler-passes)
