; After inlining, a trivial function's hooks are gone and a looping one's stay.
; At level=source both stay. A target with plain hooks makes this easy to see.
; RUN: %opt -passes='default<O2>' -ppprofiler-level=optimized -S %s | FileCheck %s --implicit-check-not=getter
; RUN: %opt -passes='ppprofiler,default<O2>' -ppprofiler-level=optimized -S %s | FileCheck %s --implicit-check-not=getter
; RUN: %opt -passes='default<O2>' -ppprofiler-level=source -S %s | FileCheck %s --check-prefix=SOURCE
; RUN: %opt -passes='default<O2>' -ppprofiler-level=off -S %s | FileCheck %s --check-prefix=OFF --implicit-check-not=ppp_

target triple = "riscv64-unknown-elf"

; CHECK-DAG: [[DRAIN:@.+]] = private {{.*}} c"drain\00"
; CHECK-DAG: [[CALLER:@.+]] = private {{.*}} c"caller\00"
; CHECK: call void @__ppp_enter(ptr {{.*}}[[CALLER]])
; CHECK-NOT: call void @__ppp
; CHECK: call void @__ppp_enter(ptr {{.*}}[[DRAIN]])
; CHECK-NOT: call void @__ppp
; CHECK: call void @__ppp_exit(ptr {{.*}}[[DRAIN]])
; CHECK-NEXT: call void @__ppp_exit(ptr {{.*}}[[CALLER]])
; CHECK-NEXT: ret

; SOURCE: c"getter\00"
; SOURCE-COUNT-3: call void @__ppp_enter
; OFF: define {{.*}}@caller

define internal i32 @getter(ptr %p) nounwind {
  %value = load i32, ptr %p
  ret i32 %value
}

define internal void @drain() nounwind {
  br label %loop
loop:
  %more = call i1 @next()
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i32 @caller(ptr %p) nounwind {
  %value = call i32 @getter(ptr %p)
  call void @drain()
  ret i32 %value
}

declare i1 @next() nounwind
