; Code that needs a processor feature or strict floating point keeps it; values with no place in a call stay.
; PASSES(PART): regraft-partition
; PASSES(ORDER): regraft-schedule<order=random;seed=5>,regraft-prune
target triple = "x86_64-unknown-linux-gnu"

; PART-LABEL: define <8 x i32> @shuffle
; PART-NEXT: %r = call <8 x i32> @[[SHUFFLE:.*]](<8 x i32> %a, <8 x i32> %b)
define <8 x i32> @shuffle(<8 x i32> %a, <8 x i32> %b) "target-features"="+avx2" {
  %r = call <8 x i32> @llvm.x86.avx2.permd(<8 x i32> %a, <8 x i32> %b)
  ret <8 x i32> %r
}

declare i32 @fesetround(i32)

; PART: define double @rounds
; PART: %b = call double @[[ROUNDS:.*]](double %x) [[STRICT:#[0-9]+]]
; ORDER-LABEL: define double @rounds
; ORDER-NEXT: %raises = call
; ORDER-NEXT: call i32 @fesetround
; ORDER-NEXT: %b = call
define double @rounds(double %x) strictfp {
  %raises = call double @llvm.experimental.constrained.fadd.f64(double %x, double %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  %mode = call i32 @fesetround(i32 1024) strictfp
  %b = call double @llvm.experimental.constrained.fmul.f64(double %x, double %x, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret double %b
}

; PART: define void @tiles
; PART-NEXT: %tile = call x86_amx @llvm.x86.tilezero.internal
; PART-NEXT: call void @llvm.x86.tilestored64.internal
define void @tiles(ptr %p) {
  %tile = call x86_amx @llvm.x86.tilezero.internal(i16 8, i16 8)
  call void @llvm.x86.tilestored64.internal(i16 8, i16 8, ptr %p, i64 64, x86_amx %tile)
  ret void
}

; PART: define internal <8 x i32> @[[SHUFFLE]]({{.*}} [[AVX:#[0-9]+]]
; PART: define internal double @[[ROUNDS]]({{.*}} [[STRICT]]
; PART-DAG: attributes [[AVX]] = { "target-features"="+avx2" }
; PART-DAG: attributes [[STRICT]] = { strictfp }
