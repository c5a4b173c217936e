add_executable(ppprofiler-corpus EXCLUDE_FROM_ALL Corpus.cpp)
target_link_libraries(ppprofiler-corpus PRIVATE ppprofiler-passes)
add_dependencies(ppprofiler-test-depends ppprofiler-corpus)
