; Outlined code keeps its lines under a subprogram of its own; variables stay with the caller.
; PASSES(PART): regraft-partition
; PASSES(PRUNE): regraft-prune

; PART: define internal i32 @f
; PART: #dbg_assign(
; PART-DAG: %b = call i32 @[[NAME:.*]](i32 %x, ptr %cell), !dbg
; PART-DAG: #dbg_value(i32 poison,
; PART-DAG: #dbg_value(i32 %b,
; PART-DAG: #dbg_value(!DIArgList(i32 poison, i32 %b),
; PART: define internal i32 @[[NAME]]({{.*}} !dbg [[OWN:![0-9]+]]
; PART-NEXT: add i32 %x, 1, !dbg [[LINE:![0-9]+]]
; PART-NEXT: mul i32 %a, %a, !dbg [[INLINED:![0-9]+]]
; PART-NEXT: store i32 %b.out, ptr %cell, align 4{{$}}
; PART: [[OWN]] = distinct !DISubprogram(name: "[[NAME]]",{{.*}} line: 3,{{.*}} flags: DIFlagArtificial
; PART: [[LINE]] = !DILocation(line: 3, column: 5, scope: [[BLOCK:![0-9]+]])
; PART: [[BLOCK]] = {{.*}}!DILexicalBlock(scope: [[OWN]],
; PART: [[INLINED]] = !DILocation(line: 21, scope: {{.*}}, inlinedAt: [[SITE:![0-9]+]])
; PART: [[SITE]] = {{.*}}!DILocation(line: 4, scope: [[BLOCK]])
; PRUNE: define internal i32 @f(i32 %x) !dbg
; PRUNE: #dbg_value(i32 poison,
; PRUNE: !DISubroutineType(cc: DW_CC_nocall
define internal i32 @f(i32 %x, i32 %unused) !dbg !4 {
  %cell = alloca i32, !DIAssignID !13
    #dbg_assign(i1 poison, !8, !DIExpression(), !13, ptr %cell, !DIExpression(), !9)
    #dbg_value(i32 %unused, !8, !DIExpression(), !9)
  %a = add i32 %x, 1, !dbg !9
    #dbg_value(i32 %a, !8, !DIExpression(), !9)
  %b = mul i32 %a, %a, !dbg !11
    #dbg_value(i32 %b, !8, !DIExpression(), !9)
    #dbg_value(!DIArgList(i32 %a, i32 %b), !8, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !9)
  store i32 %b, ptr %cell, !DIAssignID !14
    #dbg_assign(i32 %b, !8, !DIExpression(), !14, ptr %cell, !DIExpression(), !9)
  ret i32 %b, !dbg !9
}

; The first op has no location, yet the call that replaces it needs one.
define i32 @g(i32 %x) !dbg !15 {
  %a = add i32 %x, 1
  %r = call i32 @f(i32 %a, i32 0), !dbg !DILocation(line: 31, scope: !15)
  ret i32 %r
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!4 = distinct !DISubprogram(name: "f", file: !1, line: 1, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DISubroutineType(types: !{!6})
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = distinct !DILexicalBlock(scope: !4, file: !1, line: 2)
!8 = !DILocalVariable(name: "v", scope: !7, file: !1, line: 3, type: !6)
!9 = !DILocation(line: 3, column: 5, scope: !7)
!10 = distinct !DISubprogram(name: "square", file: !1, line: 20, type: !5, spFlags: DISPFlagDefinition, unit: !0)
!11 = !DILocation(line: 21, scope: !10, inlinedAt: !12)
!12 = distinct !DILocation(line: 4, scope: !7)
!13 = distinct !DIAssignID()
!14 = distinct !DIAssignID()
!15 = distinct !DISubprogram(name: "g", file: !1, line: 30, type: !5, spFlags: DISPFlagDefinition, unit: !0)
