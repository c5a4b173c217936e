# The checked build, for tests only: assertions in the extension and the tools,
# LLVM's headers included, and AddressSanitizer and UBSan in the tools. The
# runtime's own CMakeLists.txt switches its assertions on.
#
# The installed LLVM has no assertions, and its llvm/Config/abi-breaking.h keeps
# the checks off that would change a class's layout. The mains of clang and opt
# keep their ordinary flags, so that ccache has them from the ordinary build.

set(assertions -UNDEBUG -D_GLIBCXX_ASSERTIONS -gline-tables-only)

# The passes run over large programs in the tests, so they are optimised a little.
foreach(target obj.PPProfiler PPProfiler PPProfilerPlugin PPProfilerFrontend
               PPProfilerFrontendObjects PPProfilerDriverObjects)
  target_compile_options(${target} PRIVATE ${assertions} -O1)
endforeach()
target_compile_options(ppprofiler-passes INTERFACE ${assertions})

# Optimising sanitized code would take longer than the tests run it.
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
target_compile_options(ppprofiler-tools-settings INTERFACE ${assertions} ${sanitizers} -O0)
target_link_options(ppprofiler-tools-settings INTERFACE ${sanitizers})
add_library(ppprofiler-sanitizer-options OBJECT "${CMAKE_CURRENT_LIST_DIR}/SanitizerOptions.c")
target_link_libraries(ppprofiler-tools INTERFACE $<TARGET_OBJECTS:ppprofiler-sanitizer-options>)
add_dependencies(ppprofiler-tools ppprofiler-sanitizer-options)

# The unit tests include the runtime's headers.
if(TARGET ppprofiler-runtime-core)
  target_compile_definitions(ppprofiler-runtime-core INTERFACE PPPROFILER_CHECKED)
endif()
