; A call through a pointer of another address space is counted like any other.
; REQUIRES: runtime-x86_64
; RUN: %opt -passes='ppprofiler-start,ppprofiler-lower,verify' -ppprofiler-level=light -S %s -o %t.ll
; RUN: FileCheck %s < %t.ll
; RUN: %stock_clang -c %t.ll -o %t.o

target triple = "x86_64-unknown-linux-gnu"

; CHECK: [[TARGET:%.*]] = addrspacecast ptr addrspace(1) %callee to ptr
; CHECK: @__ppp_probe_call_out({{.*}}, ptr [[TARGET]])
define void @caller(ptr addrspace(1) %callee) {
  call addrspace(1) void %callee()
  ret void
}
