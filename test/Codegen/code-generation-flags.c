// Probes work under the flags that change how code is generated.
//
// DEFINE: %{works} = %s -o %t && %check --modes=profile,trace %s %t
// RUN: %clang -Oz -fno-pic -no-pie %{works}
// RUN: %clang -O2 -fzero-call-used-regs=all -ftrivial-auto-var-init=pattern %{works}
// RUN: %clang -O2 -fpatchable-function-entry=5,2 -fno-asynchronous-unwind-tables %{works}
// RUN: %clang -O2 %if !target-windows %{ -finstrument-functions %} -fno-omit-frame-pointer -mstackrealign %{works}
// RUN: %if compiler-rt %{ %clang -O2 -fsanitize=safe-stack %{works} %}
// RUN: %if compiler-rt %{ %clang -O2 -fsanitize=cfi -flto -fvisibility=hidden -fuse-ld=lld %{works} %}
// RUN: %clang -O2 -g -gsplit-dwarf -fPIC -ftls-model=global-dynamic -s %{works}
// RUN: %if !target-aarch64 %{ %clang -Og -masm=intel %{works} %}
// RUN: %if !target-aarch64 %{ %clang -O2 -masm=intel -fno-integrated-as %{works} %}
// RUN: %if !target-aarch64 %{ %clang -O2 -mcmodel=large %{works} %}
// RUN: %if target-x86_64 %{ %clang -O2 -mcmodel=medium -mlarge-data-threshold=0 -fPIC -fno-plt %{works} %}
// RUN: %if !target-aarch64 %{ %clang -O2 -mgeneral-regs-only -mno-red-zone -ffreestanding %{works} %}
// RUN: %if target-x86_64 %{ %clang -O2 -fcf-protection -mretpoline -fstack-protector-all -fstack-clash-protection %{works} %}
// RUN: %if target-x86_64 %{ %clang -O2 -fbasic-block-sections=all -ffunction-sections -fuse-ld=lld -Wl,--gc-sections,--icf=all %{works} %}
// RUN: %if !target-aarch64 %{ %clang -O2 -femulated-tls -mno-tls-direct-seg-refs %{works} %}
// RUN: %if target-x86_64 %{ %clang -O2 -fsplit-stack -fuse-ld=gold %{works} %}
// RUN: %if target-aarch64 %{ %clang -O2 -fno-integrated-as -mgeneral-regs-only -ffreestanding %{works} %}
// RUN: %if target-aarch64 %{ %clang -O2 -mcmodel=large -fno-pic -no-pie %{works} %}
// RUN: %if target-aarch64 %{ %clang -O2 -mcmodel=tiny -fomit-frame-pointer %{works} %}
// RUN: %if target-aarch64 %{ %clang -O2 -fstack-protector-all -fstack-clash-protection -mharden-sls=all %{works} %}
// RUN: %if target-aarch64 %{ %clang -O2 -ffunction-sections -fuse-ld=lld -Wl,--gc-sections,--icf=all %{works} %}
// RUN: %if target-aarch64 %{ %clang -O2 -femulated-tls -fPIC -fno-plt %{works} %}
// RUN: %if target-aarch64 %{ %clang -Oz -moutline -mllvm -global-isel -mllvm -global-isel-abort=0 %{works} %}
//
// EXPECT: path main;each;first = 2000
// EXPECT: path main;each;second = 2000
// EXPECT: calls forward = 2000
// EXPECT: path main;first = 1

#include "TestProgram.h"

static volatile int Rounds = 2000;

// These two are identical but for their probes.
LEAF(first)
LEAF(second)
LEAF(third)

__attribute__((noinline)) void forward(void) { third(); }

static void (*volatile Steps[])(void) = {first, second, forward};

static void each(void) {
  for (int I = 0; I < 3 * Rounds; ++I)
    Steps[I % 3]();
}

int main(void) {
  each();
  first();
  return 0;
}
