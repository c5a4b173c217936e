# What the scripts know of each target of cmake/Targets.cmake.

# What links its programs on another host.
declare -rA cross_packages=(
  [aarch64]='libstdc++-12-dev-arm64-cross binutils-aarch64-linux-gnu'
  [windows]=g++-mingw-w64-x86-64-posix
  [x86_64]='libstdc++-12-dev-amd64-cross binutils-x86-64-linux-gnu'
)
# What runs them there.
declare -rA emulator_packages=(
  [aarch64]=qemu-user
  [windows]='wine wine64'
  [x86_64]=qemu-user
)
declare -rA triples=(
  [aarch64]=aarch64-unknown-linux-gnu
  [windows]=x86_64-w64-windows-gnu
  [x86_64]=x86_64-unknown-linux-gnu
)
# LLVM's name for its code generator.
declare -rA back_ends=([aarch64]=AArch64 [windows]=X86 [x86_64]=X86)

readonly host_target=$HOSTTYPE
