; Dead parameters and results go with their attributes, unless something unseen depends on the signature.
; EXITS: 7
; PASSES(PRUNE): regraft-prune

@out = global i32 0
@pointer = global ptr @address_taken

; PRUNE: define internal fastcc void @trimmed(i32 signext %x)
; PRUNE-NEXT: store i32 %x, ptr @out
; PRUNE-NEXT: ret void
define internal fastcc noundef i32 @trimmed(ptr nonnull %unused, i32 signext returned %x) {
  store i32 %x, ptr @out
  ret i32 %x
}

; PRUNE: define internal void @floats()
define internal float @floats(float %x) {
  store volatile i32 0, ptr @out
  ret float %x
}

; PRUNE: define internal i32 @address_taken(i32 %unused)
define internal i32 @address_taken(i32 %unused) { ret i32 0 }
; PRUNE: define i32 @public(i32 %unused)
define i32 @public(i32 %unused) { ret i32 0 }
; PRUNE: define internal i32 @variadic(i32 %unused, ...)
define internal i32 @variadic(i32 %unused, ...) { ret i32 0 }
; PRUNE: define internal i32 @copied(ptr byval(i32) %unused)
define internal i32 @copied(ptr byval(i32) %unused) { ret i32 0 }
; PRUNE: define internal ptr @sized(i32 %unused, i64 %size)
define internal ptr @sized(i32 %unused, i64 %size) allocsize(1) { ret ptr null }

; PRUNE: define i32 @main
; PRUNE-NEXT: call void @floats()
; PRUNE-NEXT: tail call fastcc void @trimmed(i32 signext 7){{$}}
define i32 @main() {
  %f = call fast float @floats(float 1.0), !fpmath !{float 2.5}
  %a = tail call fastcc noundef i32 @trimmed(ptr nonnull @out, i32 signext returned 7), !range !{i32 0, i32 9}
  %b = call i32 @address_taken(i32 1)
  %c = call i32 @public(i32 1)
  %d = call i32 (i32, ...) @variadic(i32 1, i32 2)
  %e = call i32 @copied(ptr byval(i32) @out)
  %g = call ptr @sized(i32 1, i64 2)
  %r = load i32, ptr @out
  ret i32 %r
}
