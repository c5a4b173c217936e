; IR from the middle of code generation, whose blocks must keep their first
; instructions, gets no probes.
;
; RUN: %opt -passes='ppprofiler,function(ppprofiler-simplify),ppprofiler-lower' -S %s | FileCheck %s
; CHECK:      define i32 @prepared()
; CHECK-NEXT:   callbr
; CHECK:      indirect:
; CHECK-NEXT:   @llvm.callbr.landingpad

target triple = "x86_64-unknown-linux-gnu"

define i32 @prepared() {
  %out = callbr i32 asm "", "=r,!i"() to label %direct [label %indirect]
direct:
  ret i32 %out
indirect:
  %landed = call i32 @llvm.callbr.landingpad.i32(i32 %out)
  ret i32 %landed
}

declare i32 @llvm.callbr.landingpad.i32(i32)
