; A read crosses a write only if alias analysis parts them, and never crosses an ordered access.
; PASSES(HOIST): regraft-hoist
; PASSES(SINK): regraft-sink
; PASSES(PRUNE): regraft-prune

@a = global i32 0
@b = global i32 0

; HOIST-LABEL: define void @apart
; HOIST-NEXT: entry:
; HOIST-NEXT: %distinct = load i32, ptr @a
; HOIST-NEXT: br label %loop
define void @apart(ptr %unknown) {
entry:
  br label %loop
loop:
  %distinct = load i32, ptr @a
  %overlapping = load i32, ptr %unknown
  %sum = add i32 %distinct, %overlapping
  store i32 %sum, ptr @b
  br label %loop
}

; HOIST-LABEL: define i32 @waits
; HOIST-NEXT: entry:
; HOIST-NEXT: br label %loop
define i32 @waits() {
entry:
  br label %loop
loop:
  %ready = load atomic i32, ptr @b acquire, align 4
  %data = load i32, ptr @a
  %go = icmp eq i32 %ready, %data
  br i1 %go, label %exit, label %loop
exit:
  ret i32 %data
}

; SINK-LABEL: define i32 @ordered
; SINK-NEXT: entry:
; SINK-NEXT: %device = load volatile
; SINK-NEXT: %guarded = load
; SINK-NEXT: fence release
; SINK-NEXT: store i32 1, ptr @b
; SINK: yes:
; SINK-NEXT: %free = load
define i32 @ordered(ptr %p, i1 %c) {
entry:
  %device = load volatile i32, ptr %p
  %guarded = load i32, ptr @a
  fence release
  %free = load i32, ptr @a
  store i32 1, ptr @b
  br i1 %c, label %yes, label %no
yes:
  %x = add i32 %device, %guarded
  %y = add i32 %x, %free
  ret i32 %y
no:
  ret i32 0
}

declare i32 @copies(ptr byval(i32)) nounwind willreturn memory(none)

; SINK-LABEL: define i32 @by_value
; SINK: %old = call i32 @copies
; SINK-NEXT: store
define i32 @by_value(i1 %c) {
entry:
  %old = call i32 @copies(ptr byval(i32) @a)
  store i32 1, ptr @a
  br i1 %c, label %yes, label %no
yes:
  ret i32 %old
no:
  ret i32 0
}

declare i32 @spins() nounwind memory(none)
declare i32 @unwinds() willreturn memory(none)
declare i32 @pure() nounwind willreturn memory(none)

; PRUNE-LABEL: define void @unused
; PRUNE-NEXT: load volatile
; PRUNE-NEXT: load atomic
; PRUNE-NEXT: @spins
; PRUNE-NEXT: @unwinds
; PRUNE-NEXT: ret void
define void @unused(ptr %p) {
  %cell = alloca i32
  %plain = load i32, ptr %p
  %device = load volatile i32, ptr %p
  %acquired = load atomic i32, ptr %p acquire, align 4
  %endless = call i32 @spins()
  %thrown = call i32 @unwinds()
  %nothing = call i32 @pure()
  ret void
}
