; What reads or marks its frame, and what a wrapper would hide, is not outlined.
; PASSES(PART): regraft-partition
; PASSES(MOVE): regraft-sink<clone>
target triple = "i686-unknown-linux-gnu"

declare void @use(ptr)
declare void @fails(ptr swifterror)
declare void @takes(ptr inalloca(i32))
declare i32 @vote(i32) convergent nounwind willreturn memory(none)
declare i32 @once(i32) noduplicate nounwind willreturn memory(none)

; PART-LABEL: define i32 @variadic
; PART-DAG: call void @llvm.va_start
; PART-DAG: %v = va_arg
; PART-DAG: call void @llvm.va_end
; PART-DAG: @llvm.returnaddress
; PART-DAG: @llvm.frameaddress
; PART-DAG: call void asm sideeffect
; PART: ret i32 %v
define i32 @variadic(...) {
  %list = alloca ptr
  call void @llvm.va_start(ptr %list)
  %v = va_arg ptr %list, i32
  call void @llvm.va_end(ptr %list)
  %caller = call ptr @llvm.returnaddress(i32 0)
  %frame = call ptr @llvm.frameaddress(i32 0)
  call void @use(ptr %caller)
  call void @use(ptr %frame)
  call void asm sideeffect "nop", ""()
  ret i32 %v
}

; PART-LABEL: define ptr @swift
; PART: store ptr null, ptr %error
; PART-NEXT: call void @fails(ptr swifterror %error)
; PART-NEXT: %thrown = load ptr, ptr %error
define ptr @swift() {
  %error = alloca swifterror ptr
  store ptr null, ptr %error
  call void @fails(ptr swifterror %error)
  %thrown = load ptr, ptr %error
  ret ptr %thrown
}

; PART-LABEL: define void @in_place
; PART-NEXT: %arguments = alloca inalloca i32
; PART-NEXT: call void @{{.*}}(ptr %arguments)
; PART-NEXT: call void @takes(ptr inalloca(i32) %arguments)
define void @in_place() {
  %arguments = alloca inalloca i32
  store i32 1, ptr %arguments
  call void @takes(ptr inalloca(i32) %arguments)
  ret void
}

; PART-LABEL: define i32 @unique
; PART-DAG: %a = call i32 @vote
; PART-DAG: %b = call i32 @once
; PART: br i1
; MOVE-LABEL: define i32 @unique
; MOVE: %a = call i32 @vote
; MOVE-NEXT: %b = call i32 @once
; MOVE-NEXT: br i1
define i32 @unique(i32 %x, i1 %c) convergent {
entry:
  %token = call token @llvm.experimental.convergence.entry()
  %a = call i32 @vote(i32 %x) [ "convergencectrl"(token %token) ]
  %b = call i32 @once(i32 %x)
  br i1 %c, label %left, label %right
left:
  %sum = add i32 %a, %b
  ret i32 %sum
right:
  ret i32 %b
}

$group = comdat any
@hidden = internal global i32 0, comdat($group)

; PART-LABEL: define linkonce_odr void @group
; PART-NEXT: store i32 1, ptr @hidden
define linkonce_odr void @group() comdat {
  store i32 1, ptr @hidden
  ret void
}
