; Each shape of probe, at the default level and at the light one.
; REQUIRES: runtime-x86_64
; RUN: %opt -passes='ppprofiler-start,ppprofiler-lower,verify' -S %s | FileCheck %s
; RUN: %opt -passes='ppprofiler-start,ppprofiler-lower,verify' -ppprofiler-level=light -S %s \
; RUN:   | FileCheck %s --check-prefix=LIGHT --implicit-check-not='{{atomicrmw|landingpad|call .*@__ppp_probe_steps}}'

target triple = "x86_64-unknown-linux-gnu"

declare void @other()
declare ptr @malloc(i64) nounwind willreturn
declare i32 @usleep(i32) nounwind

; A short leaf counts at its entry, and has nothing at its exit.
; CHECK-LABEL: define i32 @leaf(
; CHECK:       load i64, ptr @__ppp_unit
; CHECK:       load volatile ptr, ptr addrspace(257)
; CHECK:       ppp.body:
; CHECK-NEXT:  phi
; CHECK:       .pushsection .rodata.ppp.
; CHECK-NOT:   call
; CHECK:       ret i32 %x
; CHECK:       ppp.enter:
; CHECK:       call preserve_mostcc ptr @__ppp_probe_enter(
; LIGHT-LABEL: define i32 @leaf(
; LIGHT:       load volatile i64, ptr addrspace(257)
; LIGHT:       [[COUNTER:%.*]] = getelementptr i8, ptr %ppp.block, i64 -8
; LIGHT:       store i64 {{.*}}, ptr [[COUNTER]]
; LIGHT-NEXT:  .pushsection
; LIGHT-NEXT:  ret i32 %x
; LIGHT:       call preserve_mostcc ptr @__ppp_probe_enter_flat(
define i32 @leaf(i32 %x) nounwind {
  ret i32 %x
}

; A caller names its slot, and gets a pad for an exception that passes.
; CHECK-LABEL: define void @calls(
; CHECK-SAME:  personality ptr @__ppp_probe_personality
; CHECK:       store volatile ptr [[SLOT:%.*]], ptr %ppp.position
; CHECK-NEXT:  call void asm sideeffect "", "{r10}"(ptr [[SLOT]])
; CHECK-NEXT:  invoke void @other()
; CHECK:       landingpad
; CHECK:       call preserve_mostcc ptr @__ppp_probe_steps(
; CHECK-NEXT:  resume
; The entry's counter serves the first call, which may not return.
; LIGHT-LABEL: define void @calls(
; LIGHT:       %ppp.block, i64 -8
; LIGHT-NOT:   %ppp.block
; LIGHT:       call void @other()
; LIGHT-NEXT:  .pushsection
; LIGHT-NEXT:  %ppp.block, i64 -16
; LIGHT:       call void @other()
; LIGHT-NEXT:  ret void
define void @calls() {
  call void @other()
  call void @other()
  ret void
}

; An indirect call branches on its target, to a store at a constant address.
; CHECK-LABEL: define void @indirect(
; CHECK:       [[ADDRESS:%.*]] = ptrtoint ptr %target to i64
; CHECK-NEXT:  and i64 [[ADDRESS]], 32
; CHECK-COUNT-4: store volatile ptr {{%.*}}, ptr %ppp.position
; LIGHT-LABEL: define void @indirect(
; LIGHT-COUNT-4: icmp ne ptr {{%.*}}, %target
; LIGHT:       @__ppp_probe_call_out({{.*}}, ptr %ppp.block, ptr %target)
; LIGHT:       call void %target()
define void @indirect(ptr %target) nounwind {
  call void %target() nounwind
  ret void
}

; A function whose callers are all known is handed its slot, and needs no gate.
; CHECK-LABEL: define internal fastcc void @handed(ptr nest
; CHECK-NOT:   @__ppp_unit
; CHECK:       ret void
; CHECK-LABEL: define void @hands(
; CHECK:       call fastcc void @handed(ptr nest %
; LIGHT-LABEL: define internal fastcc void @handed()
define internal fastcc void @handed() nounwind {
  ret void
}

define void @hands() nounwind {
  call fastcc void @handed()
  ret void
}

; A loop that calls nothing is counted once, after its end.
; CHECK-LABEL: define void @loops(
; CHECK:       {{^}}round:
; CHECK-NOT:   %ppp.block
; CHECK:       {{^}}done:
; CHECK:       add i64 {{%.*}}, %count
define void @loops(i64 %count, ptr %to) nounwind {
start:
  br label %round
round:
  %index = phi i64 [ 0, %start ], [ %next, %round ]
  store volatile i64 %index, ptr %to
  %next = add i64 %index, 1
  %last = icmp eq i64 %next, %count
  br i1 %last, label %done, label %round
done:
  ret void
}

; Bytes are added up, and a call that may block is bracketed.
; CHECK-LABEL: define ptr @library(
; CHECK:       add i64 {{%.*}}, %size
; CHECK:       call ptr @malloc
; CHECK:       [[BEGUN:%.*]] = call preserve_mostcc ptr @__ppp_probe_call_out(
; CHECK:       call i32 @usleep
; CHECK:       @__ppp_probe_call_out({{.*}}, ptr [[BEGUN]])
define ptr @library(i64 %size) nounwind {
  %block = call ptr @malloc(i64 %size)
  call i32 @usleep(i32 1)
  ret ptr %block
}

; A tail call stays a call while its exit is watched, and else jumps.
; CHECK-LABEL: define void @tail(
; CHECK:       ppp.jump:
; CHECK:       tail call void %next(ptr %next)
; CHECK-NEXT:  ret void
; CHECK:       call preserve_mostcc ptr @__ppp_probe_steps(
define void @tail(ptr %next) nounwind {
  tail call void %next(ptr %next) nounwind
  ret void
}

; Code that is to be small calls a stub for its whole probe.
; CHECK-LABEL: define void @small(
; CHECK-NOT:   @__ppp_unit
; CHECK:       call preserve_mostcc ptr @__ppp_probe_enter(
; LIGHT-LABEL: define void @small(
; LIGHT-NEXT:  call preserve_mostcc ptr @__ppp_probe_enter_flat(
define void @small() nounwind optsize {
  ret void
}
