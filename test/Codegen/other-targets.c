// A target without a runtime is left alone, unless a level is named: then it
// gets plain calls to the hooks.
//
// -m32 and -mx32 mean this only on x86-64.
// REQUIRES: target-x86_64
// DEFINE: %{alone} = -O2 -S -emit-llvm %s -o - | FileCheck %s --implicit-check-not=ppp_
// DEFINE: %{hooked} = -O2 %source_level -S %s -o - | FileCheck %s --check-prefix=HOOKS
// RUN: %clang -m32 %{alone}
// RUN: %clang -mx32 %{alone}
// RUN: %clang --target=x86_64-apple-macos %{alone}
// RUN: %clang --target=x86_64-unknown-freebsd %{alone}
// RUN: %clang --target=aarch64-linux-musl %{alone}
// RUN: %clang -m32 %{hooked}
// RUN: %clang --target=x86_64-pc-windows-msvc %{hooked}
//
// CHECK: define {{.*}}@twice
// HOOKS: twice:
// HOOKS: call{{.*}}__ppp_enter
// HOOKS: {{call|jmp}}{{.*}}__ppp_exit

int twice(int Value) { return 2 * Value; }
