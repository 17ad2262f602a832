; Functions that differ in a constant and a callee become one, which takes both.
; RUN: status 48 lli $s && llvm regraft-deduplicate -S $s | grep -c '^define' | grep -x 5
; RUN: llvm 'regraft-deduplicate<similar>' -S $s -o out.ll && check <out.ll && status 48 lli out.ll
; RUN: llvm 'regraft-deduplicate<similar>' $s | opt -O2 -inline-threshold=-9999 | status 48 lli
; CHECK: call i32 @[[MERGED:[a-z._0-9]+]](i32 1, i32 3, ptr @inc)
; CHECK: call i32 @[[MERGED]](i32 2, i32 5, ptr @dec)
define i32 @main() {
  %a = call i32 @first(i32 1)
  %b = call i32 @second(i32 2)
  %r = add i32 %a, %b
  ret i32 %r
}
define i32 @inc(i32 %n) {
  %r = add i32 %n, 1
  ret i32 %r
}
define i32 @dec(i32 %n) {
  %r = sub i32 %n, 1
  ret i32 %r
}
define internal i32 @first(i32 %v0) {
  %v1 = xor i32 %v0, 3
  %v2 = add i32 %v1, 4
  %v3 = mul i32 %v2, 5
  %v4 = xor i32 %v3, 6
  %v5 = add i32 %v4, 7
  %v6 = mul i32 %v5, 8
  %v7 = xor i32 %v6, 9
  %v8 = add i32 %v7, 10
  %v9 = mul i32 %v8, 11
  %v10 = xor i32 %v9, 12
  %v11 = add i32 %v10, 13
  %v12 = mul i32 %v11, 14
  %v13 = xor i32 %v12, 15
  %v14 = add i32 %v13, 16
  %v15 = mul i32 %v14, 17
  %v16 = xor i32 %v15, 18
  %v17 = add i32 %v16, 19
  %v18 = mul i32 %v17, 3
  %c = call i32 @inc(i32 %v18)
  ret i32 %c
}
define internal i32 @second(i32 %v0) {
  %v1 = xor i32 %v0, 3
  %v2 = add i32 %v1, 4
  %v3 = mul i32 %v2, 5
  %v4 = xor i32 %v3, 6
  %v5 = add i32 %v4, 7
  %v6 = mul i32 %v5, 8
  %v7 = xor i32 %v6, 9
  %v8 = add i32 %v7, 10
  %v9 = mul i32 %v8, 11
  %v10 = xor i32 %v9, 12
  %v11 = add i32 %v10, 13
  %v12 = mul i32 %v11, 14
  %v13 = xor i32 %v12, 15
  %v14 = add i32 %v13, 16
  %v15 = mul i32 %v14, 17
  %v16 = xor i32 %v15, 18
  %v17 = add i32 %v16, 19
  %v18 = mul i32 %v17, 5
  %c = call i32 @dec(i32 %v18)
  ret i32 %c
}
