# The .deb and the tarball.

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME ppprofiler)
set(CPACK_PACKAGE_FILE_NAME "ppprofiler-${PPPROFILER_VERSION}-${CMAKE_SYSTEM_PROCESSOR}-linux")
set(CPACK_PACKAGE_CONTACT "${PPPROFILER_MAINTAINER}")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "clang ${LLVM_VERSION_MAJOR} that profiles by default")
set(CPACK_PACKAGE_DESCRIPTION
  "Programs built with clang-ppprofiler record exact call counts and times,
which the ppprofiler command reports. The system's clang is left as it is.")
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# Our clang takes its headers, start files and linkers from the stock one's
# dependencies. LLVM keeps no stable ABI, so its release has to be the same.
set(major ${LLVM_VERSION_MAJOR})
set(release "1:${major}.${LLVM_VERSION_MINOR}")
math(EXPR next_patch "${LLVM_VERSION_PATCH} + 1")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${major}, \
libllvm${major} (>= ${release}.${LLVM_VERSION_PATCH}~), \
libllvm${major} (<< ${release}.${next_patch}~)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
  "libclang-rt-${major}-dev, lld-${major}, llvm-${major}")

include(CPack)
