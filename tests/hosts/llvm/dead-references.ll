; Code that is never emitted does not come to be emitted in a new function. Each program compiles and links.
; RUN: llvm regraft-partition $s | llc -relocation-model=pic -filetype=obj -o a.o && clang a.o
; RUN: through_mlir regraft-partition $s | llc -relocation-model=pic -filetype=obj -o a.o && clang a.o
; -----
; A body that is only there to be inlined calls what only its own library has.
declare i32 @elsewhere(i32)
define available_externally i32 @abs(i32 %x) {
  %r = call i32 @elsewhere(i32 %x)
  ret i32 %r
}
define i32 @main(i32 %count) {
  %r = call i32 @abs(i32 %count)
  ret i32 %r
}
; -----
; A call that must not be compiled is under a check that the code generator folds.
declare void @misuse() "dontcall-error"="misuse"
define i32 @main(i32 %count) {
  %known = call i1 @llvm.is.constant(i32 %count)
  br i1 %known, label %bad, label %good
bad:
  call void @misuse()
  ret i32 1
good:
  ret i32 0
}
; -----
; Its check is arithmetic, which must stay where it can be folded.
; RUN: llvm 'regraft-partition<ops=add+icmp>,function(instsimplify,simplifycfg)' $s | llc -o /dev/null
; RUN: through_mlir 'regraft-partition{ops=llvm.add,llvm.icmp}' $s | opt -passes=instsimplify,simplifycfg | llc -o /dev/null
declare void @misuse() "dontcall-error"="misuse"
define i32 @main() {
  %size = add i32 1, 2
  %wrong = icmp ne i32 %size, 3
  br i1 %wrong, label %bad, label %good
bad:
  call void @misuse()
  ret i32 1
good:
  ret i32 0
}
; -----
; So must the arithmetic that gives assembly its immediate.
; RUN: llvm 'regraft-partition<ops=mul>,function(instsimplify)' $s | llc -o /dev/null
; RUN: through_mlir 'regraft-partition{ops=llvm.mul}' $s | opt -passes=instsimplify | llc -o /dev/null
define i32 @f(i32 %x) {
  %zero = mul i32 %x, 0
  %r = call i32 asm "addl $2, $0", "=r,0,i"(i32 %x, i32 %zero)
  ret i32 %r
}
