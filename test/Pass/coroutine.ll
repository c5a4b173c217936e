; A coroutine is instrumented after it is split, so no pair spans a suspension.
; REQUIRES: llvm-19
; RUN: %opt -passes='default<O0>' -ppprofiler-level=source -S %s | FileCheck %s

target triple = "riscv64-unknown-elf"

; CHECK-LABEL: define ptr @task(
; CHECK: call void @__ppp_enter(ptr [[RAMP:@.+]])
; CHECK: call void @__ppp_exit(ptr [[RAMP]])
; CHECK-LABEL: define internal {{.*}}void @task.resume(
; CHECK: call void @__ppp_enter(ptr [[PART:@.+]])
; CHECK: call void @resumed()
; CHECK: call void @__ppp_exit(ptr [[PART]])
define ptr @task(ptr %memory) nounwind presplitcoroutine {
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %frame = call ptr @llvm.coro.begin(token %id, ptr %memory)
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %how, label %end [ i8 0, label %resume ]
resume:
  call void @resumed()
  br label %end
end:
  call i1 @llvm.coro.end(ptr %frame, i1 false, token none)
  ret ptr %frame
}

declare void @resumed() nounwind
declare i1 @llvm.coro.end(ptr, i1, token)
