; The exit of a short function moves beside its entry, but never out of a funclet.
; REQUIRES: runtime-x86_64
; RUN: %opt -passes='ppprofiler,function(ppprofiler-simplify),verify' -ppprofiler-level=source -S %s \
; RUN:   | FileCheck %s

target triple = "x86_64-unknown-linux-gnu"

; CHECK:      %pad = cleanuppad
; CHECK:      [[OURS:%.*]] = cleanuppad
; CHECK-NEXT: @__ppp_exit({{.*}}) [ "funclet"(token [[OURS]]) ]
define void @guarded() personality ptr @__C_specific_handler {
  invoke void @llvm.donothing() to label %done unwind label %cleanup
done:
  ret void
cleanup:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller
}

declare void @llvm.donothing()
declare i32 @__C_specific_handler(...)
