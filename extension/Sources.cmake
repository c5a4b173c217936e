set(PPPROFILER_PASS_SOURCES
  Options.cpp
  Plugin.cpp
)
