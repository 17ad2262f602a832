; A phi uses its input at the end of the predecessor, and unreachable code may use itself.
; EXITS: 12
; PASSES(SINK): regraft-sink
; PASSES(PRUNE): regraft-prune

; SINK-LABEL: define i32 @edge
; SINK: left:
; SINK-NEXT: %a = mul
; SINK-NEXT: br label %join
define i32 @edge(i32 %x, i1 %c) {
entry:
  %a = mul i32 %x, 3
  br i1 %c, label %left, label %join
left:
  br label %join
join:
  %r = phi i32 [ %a, %left ], [ 0, %entry ]
  ret i32 %r
}

; PRUNE-LABEL: define i32 @carried
; PRUNE: loop:
; PRUNE-NEXT: %i = phi
; PRUNE-NEXT: %next = add i32 %i, %x
; PRUNE: exit:
; PRUNE-NEXT: ret i32 %next
define i32 @carried(i32 %x) {
entry:
  br label %loop
loop:
  %dead = phi i32 [ 1, %entry ], [ %deader, %loop ], [ %deader, %loop ]
  %i = phi i32 [ 0, %entry ], [ %next, %loop ], [ %next, %loop ]
  %same = phi i32 [ %x, %entry ], [ %same, %loop ], [ %same, %loop ]
  %deader = mul i32 %dead, 2
  %next = add i32 %i, %same
  switch i32 %next, label %exit [ i32 2, label %loop
                                  i32 4, label %loop ]
exit:
  %unused = phi i32 [ %deader, %loop ]
  ret i32 %next
}

define i32 @unreached(i32 %x) {
entry:
  %early = add i32 %x, 1
  br label %join
limbo:
  %self = add i32 %self, %early
  %a = add i32 %b, %self
  %b = add i32 %a, 1
  %late = add i32 %later, 1
  %later = add i32 %x, 1
  %go = icmp eq i32 %late, %b
  br i1 %go, label %limbo, label %join
join:
  %r = phi i32 [ %x, %entry ], [ %a, %limbo ]
  ret i32 %r
}

define i32 @main() {
  %a = call i32 @edge(i32 2, i1 true)
  %b = call i32 @carried(i32 2)
  %c = call i32 @unreached(i32 %a)
  %sum = add i32 %b, %c
  ret i32 %sum
}
