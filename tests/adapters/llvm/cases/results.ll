; Several results travel in a struct, constants are never parameters, and the target's attributes follow.
; EXITS: 47
; PASSES(PART): regraft-partition

@table = global { i32, i32 } { i32 1, i32 5 }

; PART-LABEL: define i32 @pair
; PART-NEXT: entry:
; PART-NEXT: [[BOTH:%.*]] = call { i32, i32 } @[[NAME:.*]](i32 %x)
; PART-NEXT: %a = extractvalue { i32, i32 } [[BOTH]], 0
; PART-NEXT: %b = extractvalue { i32, i32 } [[BOTH]], 1
; PART: %r = phi i32 [ %b, %entry ], [ %b, %entry ], [ %a, %other ]
define i32 @pair(i32 %x) #0 {
entry:
  %field = getelementptr { i32, i32 }, ptr @table, i32 0, i32 1
  %five = load i32, ptr %field
  %a = add i32 %x, %five
  %b = mul i32 %a, 6
  switch i32 %a, label %other [ i32 7, label %join
                                i32 8, label %join ]
other:
  br label %join
join:
  %r = phi i32 [ %b, %entry ], [ %b, %entry ], [ %a, %other ]
  ret i32 %r
}

define i32 @main() {
  %p = call i32 @pair(i32 2)
  %q = call i32 @pair(i32 0)
  %sum = add i32 %p, %q
  ret i32 %sum
}

; PART: define internal { i32, i32 } @[[NAME]](i32 %x) unnamed_addr [[INHERITED:#[0-9]+]]
; PART: attributes [[INHERITED]] = { nounwind uwtable "frame-pointer"="all" "no-builtins" }
attributes #0 = { nounwind uwtable memory(read) inlinehint "frame-pointer"="all" "no-builtins" "thunk" }
