# The reader again, under libFuzzer, ASan and UBSan. Built only on request.
list(TRANSFORM PPPROFILER_READER_SOURCES PREPEND ../ OUTPUT_VARIABLE reader)
add_executable(ppprofiler-reader-fuzzer EXCLUDE_FROM_ALL ReaderFuzzer.cpp ${reader})
set_target_properties(ppprofiler-reader-fuzzer PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(ReaderFuzzer.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(ppprofiler-reader-fuzzer PRIVATE ${sanitizers} -O1 -gline-tables-only)
target_link_options(ppprofiler-reader-fuzzer PRIVATE ${sanitizers})
target_link_libraries(ppprofiler-reader-fuzzer PRIVATE ppprofiler-tools-settings)
