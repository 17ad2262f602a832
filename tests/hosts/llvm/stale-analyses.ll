; No analysis outlives a pass that makes it wrong. Each program exits with 2.
; RUN: llvm 'default<O2>,regraft-partition<ops=getelementptr>,default<O2>' $s | status 2 lli
; RUN: llvm 'require<globals-aa>,regraft-outline<ops=getelementptr>,function(gvn)' $s | status 2 lli
; -----
; GlobalsAA outlives a pass that preserves nothing, and must be abandoned by name.
@table = internal global [4 x i32] zeroinitializer
define i32 @probe(i64 %i) noinline {
  %p = getelementptr i32, ptr @table, i64 %i
  store i32 1, ptr @table
  store i32 2, ptr %p
  %r = load i32, ptr @table
  ret i32 %r
}
define i32 @main() {
  %r = call i32 @probe(i64 0)
  ret i32 %r
}
; -----
; The address that leaves the function is read through.
@table = internal global [4 x i32] zeroinitializer
define i32 @probe(i64 %i) noinline {
  %p = getelementptr i32, ptr @table, i64 %i
  store i32 1, ptr %p
  store i32 2, ptr @table
  %r = load i32, ptr %p
  ret i32 %r
}
define i32 @main(i32 %count) {
  %one = zext i32 %count to i64
  %zero = sub i64 %one, 1
  %r = call i32 @probe(i64 %zero)
  ret i32 %r
}
; -----
; It is written through in a loop, which a load must not leave.
; RUN: llvm 'require<globals-aa>,regraft-outline<ops=getelementptr>,function(loop-mssa(licm))' $s | status 2 lli
; RUN: llvm 'require<globals-aa>,regraft-outline<ops=getelementptr>,regraft-hoist' $s | status 2 lli
@table = internal global [4 x i32] zeroinitializer
define i32 @main(i32 %count) {
entry:
  %i = sub i32 %count, 1
  %p = getelementptr i32, ptr @table, i32 %i
  br label %loop
loop:
  %trip = phi i32 [ 0, %entry ], [ %next, %loop ]
  %seen = load i32, ptr @table
  %next = add i32 %trip, 1
  store i32 %next, ptr %p
  %done = icmp eq i32 %next, 3
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %seen
}
; -----
; Sinking asks the same analysis.
; RUN: llvm 'require<globals-aa>,regraft-partition<ops=getelementptr>,regraft-sink' $s | status 2 lli
@table = internal global [4 x i32] [i32 2, i32 0, i32 0, i32 0]
define i32 @main(i32 %count) {
  %i = sub i32 %count, 1
  %p = getelementptr i32, ptr @table, i32 %i
  %old = load i32, ptr @table
  store i32 9, ptr %p
  %wanted = icmp eq i32 %count, 1
  br i1 %wanted, label %yes, label %no
yes:
  ret i32 %old
no:
  ret i32 0
}
; -----
; The global holds the only pointer to a block, which now comes back from a call.
; RUN: llvm 'require<globals-aa>,regraft-outline<ops=getelementptr>,function(gvn)' $s | status 2 lli
@block = internal global ptr null
declare noalias ptr @malloc(i64)
define i32 @main(i32 %count) {
  %made = call ptr @malloc(i64 16)
  store ptr %made, ptr @block
  %r = call i32 @probe(i32 %count)
  ret i32 %r
}
define i32 @probe(i32 %count) noinline {
  %i = sub i32 %count, 1
  %base = load ptr, ptr @block
  %p = getelementptr i32, ptr %base, i32 %i
  store i32 1, ptr %base
  store i32 2, ptr %p
  %r = load i32, ptr %base
  ret i32 %r
}
; -----
; Every pass on a module gives up what is known of globals and of calls, and a dry run keeps it.
; RUN: builds() { llvm "require<$1>,$2,require<$1>" -debug-pass-manager -disable-output $s 2>&1 | grep -cE 'Running analysis: (GlobalsAA|LazyCallGraphAnalysis) '; }; for pass in partition deduplicate prune 'sink<clone>' hoist schedule; do [[ $(builds globals-aa regraft-$pass)$(builds lcg regraft-$pass) == 22 ]] || exit; done; [[ $(builds globals-aa 'regraft-partition<dry-run>') == 1 ]]
define i32 @main(i32 %count) {
  %r = add i32 %count, 1
  ret i32 %r
}
