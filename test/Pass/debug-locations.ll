; Hooks have a location in their function, and an exit that of its return.
; RUN: %opt -passes=ppprofiler -S %s | FileCheck %s
; RUN: %opt -mtriple=$HOSTTYPE-linux-gnu -passes='default<O2>,verify' -S %s | FileCheck %s --check-prefix=KEPT

; CHECK: call void @__ppp_enter({{.*}}), !dbg [[ENTRY:![0-9]+]]
; CHECK: call void @__ppp_exit({{.*}}), !dbg [[RETURN:![0-9]+]]
; CHECK-DAG: [[ENTRY]] = !DILocation(line: 0, scope: [[SCOPE:![0-9]+]])
; CHECK-DAG: [[RETURN]] = !DILocation(line: 9, scope: [[SCOPE]])
; KEPT: DISubprogram(name: "f"

define void @f() !dbg !3 {
  ret void, !dbg !4
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 7, type: !DISubroutineType(types: !{}), unit: !0, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 9, scope: !3)
