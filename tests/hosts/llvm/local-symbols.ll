; A local symbol of a comdat is named only from inside it, however deep in a constant. Each case is linked twice.
; RUN: llvm regraft-partition -S $s -o out.ll && grep -q 'define internal .*@outlined' out.ll && llc -relocation-model=pic -filetype=obj out.ll -o a.o && cp a.o b.o && clang -shared a.o b.o
; RUN: through_mlir regraft-partition $s | llc -relocation-model=pic -filetype=obj -o a.o && cp a.o b.o && clang -shared a.o b.o
; -----
; Its address is an integer.
$group = comdat any
@hidden = internal global [4 x i64] zeroinitializer, comdat($group)
define linkonce_odr void @group(ptr %p, i64 %i) comdat {
  %q = getelementptr i64, ptr %p, i64 %i
  store i64 ptrtoint (ptr @hidden to i64), ptr %q
  ret void
}
; -----
; The offset is not in bounds.
$group = comdat any
@hidden = internal global [4 x i64] zeroinitializer, comdat($group)
define linkonce_odr void @group(ptr %p, i64 %i) comdat {
  %q = getelementptr i64, ptr %p, i64 %i
  store ptr getelementptr (i8, ptr @hidden, i64 8), ptr %q
  ret void
}
; -----
; It is a field of a constant.
$group = comdat any
@hidden = internal global [4 x i64] zeroinitializer, comdat($group)
define linkonce_odr void @group(ptr %p, i64 %i) comdat {
  %q = getelementptr i64, ptr %p, i64 %i
  store { i64, ptr } { i64 1, ptr @hidden }, ptr %q
  ret void
}
; -----
; It is a lane of a vector.
$group = comdat any
@hidden = internal global [4 x i64] zeroinitializer, comdat($group)
define linkonce_odr void @group(ptr %p, i64 %i) comdat {
  %q = getelementptr i64, ptr %p, i64 %i
  store <2 x ptr> <ptr null, ptr @hidden>, ptr %q
  ret void
}
; -----
; It is a function, reached through no_cfi.
; RUN: llvm regraft-partition $s | llc -relocation-model=pic -filetype=obj -o a.o && cp a.o b.o && clang -shared a.o b.o
$group = comdat any
@hidden = internal global [4 x i64] zeroinitializer, comdat($group)
define internal void @inner() comdat($group) { ret void }
define linkonce_odr void @group(ptr %p, i64 %i) comdat {
  %q = getelementptr i64, ptr %p, i64 %i
  store ptr no_cfi @inner, ptr %q
  ret void
}
; -----
; It has a local alias.
; RUN: llvm regraft-partition -S $s -o out.ll && grep -q 'define internal .*@outlined' out.ll && llc -relocation-model=pic -filetype=obj out.ll -o a.o && cp a.o b.o && clang -shared a.o b.o
; RUN: needs 21 'whose MLIR imports an alias'; through_mlir regraft-partition $s | llc -relocation-model=pic -filetype=obj -o a.o && cp a.o b.o && clang -shared a.o b.o
$group = comdat any
@hidden = internal global [4 x i64] zeroinitializer, comdat($group)
@nickname = internal alias i64, ptr @hidden
define linkonce_odr void @group(ptr %p, i64 %i) comdat {
  %q = getelementptr i64, ptr %p, i64 %i
  store ptr @nickname, ptr %q
  ret void
}
; -----
; A thread-local global goes along as it is, and so do the immediate operands of intrinsics.
; RUN: llvm regraft-partition -S $s -o out.ll && check <out.ll && llc out.ll -o /dev/null
; CHECK: define internal
; CHECK-NEXT: @llvm.threadlocal.address.p0(ptr @mine)
; CHECK: @llvm.ctlz.i32(i32 %{{.*}}, i1 false)
@mine = thread_local global i32 0
define i32 @f() {
  %p = call ptr @llvm.threadlocal.address(ptr @mine)
  %x = load i32, ptr %p
  %r = call i32 @llvm.ctlz(i32 %x, i1 false)
  ret i32 %r
}
