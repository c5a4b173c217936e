# Stops, with the remedy, unless the source and the libraries can be relinked.

set(PPPROFILER_LLVM_SOURCE_DIR "" CACHE PATH
  "The llvm-project source of the installed LLVM's exact version")
set(remedy "Unpack llvm-project ${LLVM_PACKAGE_VERSION} and give it to build.sh \
as --llvm-source DIR (to CMake, as PPPROFILER_LLVM_SOURCE_DIR).")

set(version_file "${PPPROFILER_LLVM_SOURCE_DIR}/cmake/Modules/LLVMVersion.cmake")
if(NOT EXISTS "${version_file}"
   OR NOT EXISTS "${PPPROFILER_LLVM_SOURCE_DIR}/clang/tools/driver/driver.cpp")
  message(FATAL_ERROR
    "'${PPPROFILER_LLVM_SOURCE_DIR}' is not an llvm-project source tree. ${remedy}")
endif()

file(STRINGS "${version_file}" version REGEX "set\\(LLVM_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM version REPLACE "[^0-9]" "")
list(JOIN version "." version)
if(NOT version VERSION_EQUAL LLVM_PACKAGE_VERSION)
  message(FATAL_ERROR
    "The source in ${PPPROFILER_LLVM_SOURCE_DIR} is LLVM ${version}, but the "
    "installed libraries are ${LLVM_PACKAGE_VERSION}. ${remedy}")
endif()

if(NOT PPPROFILER_CLANG_INCLUDE_DIR OR NOT EXISTS "${LLVM_LIBRARY_DIR}/libclangCodeGen.a")
  message(FATAL_ERROR
    "Relinking needs clang's headers and static libraries beside LLVM's, in "
    "${LLVM_BINARY_DIR}. Install libclang-${LLVM_VERSION_MAJOR}-dev, or use "
    "`build.sh --plugin`.")
endif()
