; Copies share a function only with those that are compiled for the same target.
; RUN: llvm regraft-outline-repeats -S $s -o out.ll && check <out.ll && opt -O2 -inline-threshold=-9999 out.ll | status 1 lli

; -----
; CHECK-LABEL: @first(
; CHECK-NEXT: call i32 @repeat(
; CHECK-LABEL: @newer(
; CHECK-NEXT: mul
; CHECK-LABEL: @second(
; CHECK-NEXT: call i32 @repeat(
; CHECK: define internal i32 @repeat(
; CHECK-NOT: define
define i32 @first(i32 %v0) {
  %v1 = mul i32 %v0, 3
  %v2 = xor i32 %v1, 4
  %v3 = add i32 %v2, 5
  %v4 = mul i32 %v3, 6
  %v5 = xor i32 %v4, 7
  %v6 = add i32 %v5, 8
  %v7 = mul i32 %v6, 9
  %v8 = xor i32 %v7, 10
  %v9 = add i32 %v8, 11
  %v10 = mul i32 %v9, 12
  %v11 = xor i32 %v10, 13
  %v12 = add i32 %v11, 14
  %v13 = mul i32 %v12, 15
  %v14 = xor i32 %v13, 16
  %v15 = add i32 %v14, 17
  %v16 = mul i32 %v15, 18
  %v17 = xor i32 %v16, 19
  %v18 = add i32 %v17, 20
  %v19 = mul i32 %v18, 21
  %v20 = xor i32 %v19, 22
  %v21 = add i32 %v20, 23
  %v22 = mul i32 %v21, 24
  %v23 = xor i32 %v22, 25
  %v24 = add i32 %v23, 26
  %v25 = mul i32 %v24, 27
  %v26 = xor i32 %v25, 28
  %v27 = add i32 %v26, 29
  %v28 = mul i32 %v27, 30
  ret i32 %v28
}
define i32 @newer(i32 %v0) "target-cpu"="x86-64-v2" {
  %v1 = mul i32 %v0, 3
  %v2 = xor i32 %v1, 4
  %v3 = add i32 %v2, 5
  %v4 = mul i32 %v3, 6
  %v5 = xor i32 %v4, 7
  %v6 = add i32 %v5, 8
  %v7 = mul i32 %v6, 9
  %v8 = xor i32 %v7, 10
  %v9 = add i32 %v8, 11
  %v10 = mul i32 %v9, 12
  %v11 = xor i32 %v10, 13
  %v12 = add i32 %v11, 14
  %v13 = mul i32 %v12, 15
  %v14 = xor i32 %v13, 16
  %v15 = add i32 %v14, 17
  %v16 = mul i32 %v15, 18
  %v17 = xor i32 %v16, 19
  %v18 = add i32 %v17, 20
  %v19 = mul i32 %v18, 21
  %v20 = xor i32 %v19, 22
  %v21 = add i32 %v20, 23
  %v22 = mul i32 %v21, 24
  %v23 = xor i32 %v22, 25
  %v24 = add i32 %v23, 26
  %v25 = mul i32 %v24, 27
  %v26 = xor i32 %v25, 28
  %v27 = add i32 %v26, 29
  %v28 = mul i32 %v27, 30
  ret i32 %v28
}
define i32 @second(i32 %v0) {
  %v1 = mul i32 %v0, 3
  %v2 = xor i32 %v1, 4
  %v3 = add i32 %v2, 5
  %v4 = mul i32 %v3, 6
  %v5 = xor i32 %v4, 7
  %v6 = add i32 %v5, 8
  %v7 = mul i32 %v6, 9
  %v8 = xor i32 %v7, 10
  %v9 = add i32 %v8, 11
  %v10 = mul i32 %v9, 12
  %v11 = xor i32 %v10, 13
  %v12 = add i32 %v11, 14
  %v13 = mul i32 %v12, 15
  %v14 = xor i32 %v13, 16
  %v15 = add i32 %v14, 17
  %v16 = mul i32 %v15, 18
  %v17 = xor i32 %v16, 19
  %v18 = add i32 %v17, 20
  %v19 = mul i32 %v18, 21
  %v20 = xor i32 %v19, 22
  %v21 = add i32 %v20, 23
  %v22 = mul i32 %v21, 24
  %v23 = xor i32 %v22, 25
  %v24 = add i32 %v23, 26
  %v25 = mul i32 %v24, 27
  %v26 = xor i32 %v25, 28
  %v27 = add i32 %v26, 29
  %v28 = mul i32 %v27, 30
  ret i32 %v28
}
define i32 @main() {
  %a = call i32 @first(i32 5)
  %b = call i32 @newer(i32 5)
  %c = call i32 @second(i32 5)
  %ab = icmp eq i32 %a, %b
  %bc = icmp eq i32 %b, %c
  %all = and i1 %ab, %bc
  %r = zext i1 %all to i32
  ret i32 %r
}
