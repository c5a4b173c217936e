# The configuration files and linker scripts that make clang link the runtime.
#
# A library or -Wl, in a configuration file would turn `clang -v` and header
# precompilation into link jobs. So the file only puts a directory ahead on the
# search path, where the C library's start files are linker scripts that name
# the real file and ours. Links that use no start files get no runtime.

set(templates "${CMAKE_CURRENT_LIST_DIR}/driver")

# The real file is named from a second directory, lest the script find itself.
# Each path resolves both from the script's directory and from system/, which
# is on the library path for mold: it does not look beside a script.
function(start_file name)
  list(TRANSFORM ARGN PREPEND "../")
  list(JOIN ARGN " " additions)
  file(CONFIGURE OUTPUT "${PPPROFILER_RUNTIME_DIR}/start/${name}.o"
    CONTENT "INPUT(../system/${name}.ld ${additions})\n")
  file(CONFIGURE OUTPUT "${PPPROFILER_RUNTIME_DIR}/system/${name}.ld"
    CONTENT "INPUT(${name}.o)\n")
endfunction()
foreach(name crt1 Scrt1 rcrt1 gcrt1)
  start_file(${name} ppprofiler_rt.o)
endforeach()
start_file(crti ppprofiler_init.o libppprofiler_stub.a)

configure_file("${PPPROFILER_SOURCE_DIR}/runtime/include/ppprofiler.h"
  "${PPPROFILER_RUNTIME_DIR}/include/ppprofiler.h" COPYONLY)
configure_file("${templates}/runtime.cfg" "${PPPROFILER_RUNTIME_DIR}/runtime.cfg" COPYONLY)

# Clang reads MODE.cfg and TRIPLE.cfg from its own directory, so only the
# targets that the runtime serves link it.
set(PPPROFILER_DRIVER_CONFIGS "")
function(driver_config template name)
  configure_file("${templates}/${template}" "${PPPROFILER_BIN_DIR}/${name}.cfg" @ONLY)
  set(PPPROFILER_DRIVER_CONFIGS ${PPPROFILER_DRIVER_CONFIGS}
    "${PPPROFILER_BIN_DIR}/${name}.cfg" PARENT_SCOPE)
endfunction()

if(NOT PPPROFILER_ROUTE STREQUAL "plugin")
  set(triples x86_64-pc-linux-gnu x86_64-unknown-linux-gnu ${LLVM_HOST_TRIPLE})
  list(FILTER triples INCLUDE REGEX "^x86_64-.*linux")
  list(REMOVE_DUPLICATES triples)
  foreach(triple IN LISTS triples)
    driver_config(target.cfg ${triple})
  endforeach()
  foreach(mode clang clang++ clang-cpp)
    driver_config(${PPPROFILER_ROUTE}.cfg.in ${mode})
  endforeach()
endif()

function(plugin_config directory output)
  set(include_runtime "@${directory}/ppprofiler/runtime.cfg")
  configure_file("${templates}/plugin.cfg.in" "${output}" @ONLY)
endfunction()

if(NOT PPPROFILER_ROUTE STREQUAL "source")
  # Without the frontend plugin, the pass plugin has to bring the options.
  if(TARGET PPProfilerFrontend)
    set(early_plugin PPProfilerFrontend)
  else()
    set(early_plugin PPProfiler)
  endif()
  # The built file names its directory, so that a copy works anywhere; the
  # installed one moves with its tree.
  plugin_config("${PPPROFILER_LIB_DIR}" "${PPPROFILER_LIB_DIR}/ppprofiler.cfg")
  plugin_config("<CFGDIR>" relocatable/ppprofiler.cfg)
endif()
