; On x86-64 Linux the hooks become inline probes, once, and the object needs
; neither thread-local storage nor any symbol that it did not need before.
; REQUIRES: runtime-x86_64
; RUN: %opt -passes='default<O2>' %s -o once.bc && %opt -S once.bc | FileCheck %s
; RUN: %opt -passes=ppprofiler-lower once.bc -o twice.bc
; RUN: llc -relocation-model=pic -filetype=obj < once.bc > once.o && llc -relocation-model=pic -filetype=obj < twice.bc | cmp once.o -
; RUN: llvm-nm --undefined-only once.o | grep ' U ' | grep -v _GLOBAL_OFFSET_TABLE_ | FileCheck %s --check-prefix=NEEDS
; RUN: llvm-objdump -dr once.o | FileCheck %s --check-prefix=CODE --implicit-check-not='{{rdtsc|TPOFF|TLS}}'

target triple = "x86_64-unknown-linux-gnu"

; CHECK-LABEL: define {{.*}}@f(
; CHECK-NOT: call void @__ppp_e{{nter|xit}}(
; CHECK: {{^}}}

; NEEDS-NOT: U
; NEEDS: U work
; NEEDS-NOT: U
; CODE: <f>:
define void @f(ptr %p) {
  call void @work()
  store i32 1, ptr %p
  ret void
}

declare void @work()
