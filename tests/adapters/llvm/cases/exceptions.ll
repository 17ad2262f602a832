; Landing pads stay first, an invoke's result exists only on its normal edge, and funclets take no new calls.
; PASSES(SINK): regraft-sink
; PASSES(HOIST): regraft-hoist
; PASSES(PART): regraft-partition
; PASSES(PRUNE): regraft-prune

declare i32 @__gxx_personality_v0(...)
declare i32 @__CxxFrameHandler3(...)
declare i32 @throws(i32)
declare void @use(i32)
declare i32 @pure(i32) nounwind willreturn memory(none)

; SINK-LABEL: define i32 @catches
; SINK: failed:
; SINK-NEXT: landingpad
; SINK-NEXT: cleanup
; SINK-NEXT: %code = mul
; PART-LABEL: define i32 @catches
; PART: %r = invoke i32 @throws
; PART: %twice = call i32 @{{.*}}(i32 %r)
; PART: landingpad
; PART-NEXT: cleanup
; PART-NEXT: call void @
; PART-NEXT: resume
define i32 @catches(i32 %x) personality ptr @__gxx_personality_v0 {
entry:
  %code = mul i32 %x, 3
  %r = invoke i32 @throws(i32 %x) to label %fine unwind label %failed
fine:
  %twice = add i32 %r, %r
  ret i32 %twice
failed:
  %pad = landingpad { ptr, i32 } cleanup
  call void @use(i32 %code)
  resume { ptr, i32 } %pad
}

; HOIST-LABEL: define void @enters_loop
; HOIST: invoke
; HOIST: loop:
; HOIST: %scaled = mul i32 %r, 5
define void @enters_loop(i32 %x) personality ptr @__gxx_personality_v0 {
entry:
  %r = invoke i32 @throws(i32 %x) to label %loop unwind label %failed
loop:
  %i = phi i32 [ %r, %entry ], [ %next, %loop ]
  %scaled = mul i32 %r, 5
  %next = add i32 %i, %scaled
  call void @use(i32 %next)
  br label %loop
failed:
  %pad = landingpad { ptr, i32 } cleanup
  ret void
}

; SINK-LABEL: define void @funclets
; SINK: %called = call i32 @pure
; SINK: invoke
; SINK: dispatch:
; SINK-NEXT: catchswitch
; SINK: catchpad
; SINK-NEXT: %plain = add
; PART-LABEL: define void @funclets
; PART: catchpad
; PART-NEXT: %sum = add
define void @funclets(i32 %x) personality ptr @__CxxFrameHandler3 {
entry:
  %called = call i32 @pure(i32 %x)
  %plain = add i32 %x, 1
  %r = invoke i32 @throws(i32 %x) to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  %sum = add i32 %called, %plain
  call void @use(i32 %sum) [ "funclet"(token %pad) ]
  catchret from %pad to label %done
done:
  ret void
}

; PRUNE-LABEL: define internal void @wasteful(i32 %x)
define internal i32 @wasteful(i32 %unused, i32 %x) {
  call void @use(i32 %x)
  ret i32 %x
}

; PRUNE: invoke void @wasteful(i32 2)
; PRUNE: landingpad
define void @invokes() personality ptr @__gxx_personality_v0 {
entry:
  %r = invoke i32 @wasteful(i32 1, i32 2) to label %done unwind label %failed
done:
  %dead = phi i32 [ %r, %entry ]
  ret void
failed:
  %pad = landingpad { ptr, i32 } cleanup
  ret void
}

; An invoke writes like any call, on both of its edges.
; SINK-LABEL: define i32 @reads_first
; SINK: %old = load
; SINK-NEXT: invoke
define i32 @reads_first(ptr %p) personality ptr @__gxx_personality_v0 {
entry:
  %old = load i32, ptr %p
  %r = invoke i32 @throws(i32 0) to label %done unwind label %failed
done:
  ret i32 %old
failed:
  %pad = landingpad { ptr, i32 } cleanup
  ret i32 0
}

; HOIST-LABEL: define void @reads_after
; HOIST: loop:
; HOIST: %new = load
define void @reads_after(ptr dereferenceable(4) align 4 %p) personality ptr @__gxx_personality_v0 {
entry:
  %r = invoke i32 @throws(i32 0) to label %loop unwind label %failed
loop:
  %new = load i32, ptr %p
  %again = icmp eq i32 %new, 0
  br i1 %again, label %loop, label %done
done:
  ret void
failed:
  %pad = landingpad { ptr, i32 } cleanup
  ret void
}
