# Clang's configuration files, and the linker scripts through which a stock clang
# links the runtime. Our own clang needs no script: extension/driver edits its links.
#
# A library or -Wl, in a configuration file would turn `clang -v` and header
# precompilation into link jobs. So runtime.cfg only puts a directory ahead on the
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
# `build.sh install --level` rewrites the installed copy.
configure_file("${templates}/level.cfg" "${PPPROFILER_RUNTIME_DIR}/level.cfg" COPYONLY)

# Clang reads MODE.cfg from its own directory.
set(PPPROFILER_DRIVER_CONFIGS "")
if(NOT PPPROFILER_ROUTE STREQUAL "plugin")
  foreach(mode clang clang++ clang-cpp)
    set(config "${PPPROFILER_BIN_DIR}/${mode}.cfg")
    configure_file("${templates}/${PPPROFILER_ROUTE}.cfg.in" "${config}" @ONLY)
    list(APPEND PPPROFILER_DRIVER_CONFIGS "${config}")
  endforeach()
endif()

function(plugin_config directory output)
  set(include_runtime "@${directory}/ppprofiler/runtime.cfg")
  set(include_level "@${directory}/ppprofiler/level.cfg")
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
