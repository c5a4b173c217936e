# What is installed. The toolchain keeps the shape of the build directory, and
# refers to its own parts by relative paths only, so it can be moved. It lies
# in lib/ppprofiler, where it shadows nothing; links in bin/ lead to it.

set(home lib/ppprofiler)
set(entry_points COMPONENT PPProfilerEntryPoints)
if(PPPROFILER_ROUTE STREQUAL "source")
  # LLVM installs clang straight under its prefix, and our parts go beside it.
  # build.sh makes lib/ppprofiler that prefix, then asks for the entry points.
  set(root .)
  list(APPEND entry_points EXCLUDE_FROM_ALL)
else()
  set(root ${home})
endif()
set(toolchain COMPONENT PPProfilerToolchain)

# Unlike install(FILES), this allows a target that is not installed yet.
function(install_link link target)
  get_filename_component(directory "${link}" DIRECTORY)
  install(CODE "
    file(MAKE_DIRECTORY \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${directory}\")
    file(CREATE_LINK \"${target}\" \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/${link}\" SYMBOLIC)
    list(APPEND CMAKE_INSTALL_MANIFEST_FILES \"\${CMAKE_INSTALL_PREFIX}/${link}\")"
    ${ARGN})
endfunction()

install(TARGETS ppprofiler DESTINATION ${root}/bin ${toolchain})
install(FILES ${PPPROFILER_DRIVER_CONFIGS} DESTINATION ${root}/bin ${toolchain})
install(DIRECTORY "${PPPROFILER_RUNTIME_DIR}" DESTINATION ${root}/lib ${toolchain})
install(TARGETS ${PPPROFILER_PLUGINS} DESTINATION ${root}/lib ${toolchain})
if(NOT PPPROFILER_ROUTE STREQUAL "source")
  install(FILES "${CMAKE_CURRENT_BINARY_DIR}/relocatable/ppprofiler.cfg"
    DESTINATION ${root}/lib ${toolchain})
endif()

if(PPPROFILER_ROUTE STREQUAL "relink")
  install(TARGETS ppprofiler-clang ppprofiler-opt DESTINATION ${root}/bin ${toolchain})
  install(TARGETS PPProfiler DESTINATION ${root}/lib ${toolchain})
  install(FILES "${CMAKE_BINARY_DIR}/include/llvm/Support/Extension.def"
    DESTINATION ${root}/include/llvm/Support ${toolchain})
  foreach(link IN LISTS PPPROFILER_STOCK_LINKS)
    file(READ_SYMLINK "${CMAKE_BINARY_DIR}/${link}" target)
    install_link(${root}/${link} "${target}" ${toolchain})
  endforeach()
endif()

# The CMake package also works from the build directory.
include(CMakePackageConfigHelpers)
set(PPPROFILER_LEVELS "optimized|light|source|off")
set(package "${CMAKE_BINARY_DIR}/cmake")
foreach(name PPProfilerConfig PPProfilerFeedback PPProfilerGate PPProfilerToolchain)
  configure_file("${CMAKE_CURRENT_LIST_DIR}/package/${name}.cmake.in"
    "${package}/${name}.cmake" @ONLY)
endforeach()
write_basic_package_version_file("${package}/PPProfilerConfigVersion.cmake"
  VERSION ${PPPROFILER_VERSION} COMPATIBILITY AnyNewerVersion)
install(FILES
  "${package}/PPProfilerConfig.cmake"
  "${package}/PPProfilerConfigVersion.cmake"
  "${package}/PPProfilerFeedback.cmake"
  "${package}/PPProfilerGate.cmake"
  "${package}/PPProfilerToolchain.cmake"
  DESTINATION ${root}/cmake ${toolchain})

install_link(bin/ppprofiler ../${home}/bin/ppprofiler ${entry_points})
if(NOT PPPROFILER_ROUTE STREQUAL "plugin")
  foreach(tool clang clang++ opt)
    # A suffix, because clang would take a prefix for the name of a target.
    install_link(bin/${tool}-ppprofiler ../${home}/bin/${tool} ${entry_points})
  endforeach()
endif()
install(FILES "${PPPROFILER_SOURCE_DIR}/tools/ppprofiler.1"
  DESTINATION share/man/man1 ${entry_points})
install(FILES "${PPPROFILER_SOURCE_DIR}/tools/completion/ppprofiler.bash"
  DESTINATION share/bash-completion/completions RENAME ppprofiler ${entry_points})
install(DIRECTORY "${PPPROFILER_SOURCE_DIR}/docs"
  DESTINATION share/doc/ppprofiler ${entry_points})
install(FILES "${PPPROFILER_SOURCE_DIR}/README.md" "${PPPROFILER_SOURCE_DIR}/CHANGELOG.md"
  DESTINATION share/doc/ppprofiler ${entry_points})

# What Debian's policy asks of a package's documentation.
set(PPPROFILER_MAINTAINER "PPProfiler maintainers <maintainers@ppprofiler.example>"
  CACHE STRING "The name and address of whoever builds the packages")
set(changelog "${CMAKE_CURRENT_BINARY_DIR}/changelog")
# SOURCE_DATE_EPOCH overrides the date.
string(TIMESTAMP changelog_date "%a, %d %b %Y %H:%M:%S +0000" UTC)
configure_file("${CMAKE_CURRENT_LIST_DIR}/package/debian/changelog.in" "${changelog}" @ONLY)
execute_process(COMMAND gzip -9 --no-name --force "${changelog}" COMMAND_ERROR_IS_FATAL ANY)
install(FILES "${changelog}.gz" "${CMAKE_CURRENT_LIST_DIR}/package/debian/copyright"
  "${PPPROFILER_SOURCE_DIR}/LICENSE"
  DESTINATION share/doc/ppprofiler ${entry_points})
