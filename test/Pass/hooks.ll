; The named pass needs no plugin flag, gives the hooks the symbol's name, and
; counts the functions that it instruments.
; RUN: %opt -passes=ppprofiler -S %s | FileCheck %s
; RUN: %opt -passes=ppprofiler,ppprofiler -S %s | FileCheck %s
; RUN: %opt -passes=ppprofiler -S %s | %opt -passes=ppprofiler -S | FileCheck %s
; RUN: %opt -passes=ppprofiler --stats -disable-output %s 2>&1 | FileCheck %s --check-prefix=STATS

; STATS: 2 ppprofiler - Number of instrumented functions.

; CHECK-DAG: [[MAIN:@.+]] = private {{.*}}constant [5 x i8] c"main\00"
; CHECK-DAG: [[ODD:@.+]] = private {{.*}}constant [9 x i8] c"odd name\00"

; CHECK-LABEL: define i32 @main(
; CHECK-NEXT: call void @__ppp_enter(ptr [[MAIN]])
; CHECK-NEXT: call void @__ppp_exit(ptr [[MAIN]])
; CHECK-NEXT: ret i32 0
define i32 @main() {
  ret i32 0
}

; CHECK-LABEL: define void @"\01odd name"(
; CHECK-NEXT: call void @__ppp_enter(ptr [[ODD]])
; CHECK-NEXT: call void @__ppp_exit(ptr [[ODD]])
; CHECK-NEXT: ret void
define void @"\01odd name"() {
  ret void
}

declare void @elsewhere()
