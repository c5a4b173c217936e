# The library's sources by stage, in the order in which data flows.
set(PPPROFILER_READER_SOURCES
  support/PlatformPosix.cpp
  support/Text.cpp
  model/CallTree.cpp
  model/Profile.cpp
  read/CsvEvents.cpp
  read/Inputs.cpp
  read/NodeRecords.cpp
  read/ProfileReader.cpp
  read/Recording.cpp
  read/Trace.cpp
  read/Warnings.cpp)

set(PPPROFILER_ANALYSIS_SOURCES
  analysis/Matching.cpp
  analysis/Names.cpp
  analysis/Totals.cpp
  analysis/View.cpp)

set(PPPROFILER_OUTPUT_SOURCES
  export/Callgrind.cpp
  export/Chrome.cpp
  export/FunctionTable.cpp
  export/Pprof.cpp
  export/Stacks.cpp)

set(PPPROFILER_COMMAND_SOURCES
  commands/Command.cpp
  commands/ExportCommand.cpp
  commands/Main.cpp
  commands/ReportCommand.cpp)
