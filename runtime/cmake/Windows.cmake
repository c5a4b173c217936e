# The runtime for Windows: one object, for executables and DLLs alike.

# Hidden symbols stay out of a DLL that exports all others.
add_runtime_cxx_flags(-fvisibility=hidden -emit-llvm)

add_runtime_core(${portable_sources}
  link/windows/Module.cpp
  os/windows/Assert.cpp
  os/windows/Clock.cpp
  os/windows/ExitCode.cpp
  os/windows/File.cpp
  os/windows/FileView.cpp
  os/windows/Image.cpp
  os/windows/Imports.cpp
  os/windows/Invocation.cpp
  os/windows/LibraryFunction.cpp
  os/windows/LoadedCode.cpp
  os/windows/Memory.cpp
  os/windows/Names.cpp
  os/windows/Process.cpp
  os/windows/SampleSource.cpp
  os/windows/Suspension.cpp
  os/windows/Thread.cpp
  os/windows/Usage.cpp
  os/windows/Win32.cpp
  os/windows/x86_64/Entries.cpp
  unwind/windows/SehUnwinder.cpp)

# COFF has no partial link, so the parts are bitcode, which clang joins.
set(parts $<TARGET_OBJECTS:ppprofiler-runtime-core>)
set(link_part -Xclang -mlink-bitcode-file -Xclang)
list(JOIN link_part "$<SEMICOLON>" link_part)
set(whole "${PPPROFILER_RUNTIME_DIR}/ppprofiler_rt.o")
add_custom_command(OUTPUT "${whole}"
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${PPPROFILER_RUNTIME_DIR}"
  COMMAND "${CMAKE_C_COMPILER}" --target=${CMAKE_C_COMPILER_TARGET} -O2
    -Xclang -disable-llvm-passes -c -x ir /dev/null -Wno-override-module
    "${link_part}$<SEMICOLON>$<JOIN:${parts},$<SEMICOLON>${link_part}$<SEMICOLON>>"
    -o "${whole}"
  DEPENDS ppprofiler-runtime-core ${parts}
  COMMAND_EXPAND_LISTS VERBATIM)

add_custom_target(ppprofiler-runtime-files ALL DEPENDS "${whole}")
