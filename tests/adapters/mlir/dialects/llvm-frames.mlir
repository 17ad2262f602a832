// Landing pads stay first, and what belongs to a frame or to a debug scope stays in its function.
// EVERY-PASS: yes
// PIPELINE: regraft-partition

llvm.func @personality(...) -> i32
llvm.func @may_throw(i32) -> i32
llvm.func @setjmp(!llvm.ptr) -> i32 attributes {passthrough = ["returns_twice"]}

// CHECK-LABEL: llvm.func @catches
// CHECK:         llvm.invoke
// CHECK:       ^bb2:
// CHECK-NEXT:    llvm.landingpad
llvm.func @catches(%x: i32) -> i32 attributes {personality = @personality} {
  %twice = llvm.add %x, %x : i32
  %r = llvm.invoke @may_throw(%x) to ^ok unwind ^pad : (i32) -> i32
^ok:
  llvm.return %r : i32
^pad:
  %caught = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
  %square = llvm.mul %twice, %twice : i32
  llvm.return %square : i32
}

// CHECK-LABEL: llvm.func @variadic
// CHECK:         llvm.alloca
// CHECK:         llvm.intr.vastart
// CHECK:         llvm.call @setjmp
llvm.func @variadic(%n: i32, ...) -> i32 {
  %list = llvm.alloca %n x !llvm.array<64 x i64> : (i32) -> !llvm.ptr
  llvm.intr.vastart %list : !llvm.ptr
  %v = llvm.va_arg %list : (!llvm.ptr) -> i32
  llvm.intr.vaend %list : !llvm.ptr
  %again = llvm.call @setjmp(%list) : (!llvm.ptr) -> i32
  llvm.return %v : i32
}

#file = #llvm.di_file<"a.c" in "/">
#unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C, file = #file, isOptimized = false, emissionKind = Full>
#scope = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, scope = #file, name = "debugged", file = #file, subprogramFlags = Definition>

// CHECK-LABEL: llvm.func @debugged
// CHECK-NEXT:    llvm.add
llvm.func @debugged(%x: i32) -> i32 {
  %a = llvm.add %x, %x : i32 loc(fused<#scope>["a.c":2:1])
  llvm.return %a : i32
} loc(fused<#scope>["a.c":1:1])

// CHECK-LABEL: llvm.func @mixed
// CHECK:         arith.index_cast
llvm.func @mixed(%x: i64, %go: i1) -> i64 {
  %i = arith.index_cast %x : i64 to index
  llvm.br ^next
^next:
  %y = arith.index_cast %i : index to i64
  llvm.return %y : i64
}

// CHECK-LABEL: llvm.mlir.global internal @pair
// CHECK-NEXT:    llvm.mlir.undef
llvm.mlir.global internal @pair() : !llvm.struct<(i32, ptr)> {
  %none = llvm.mlir.undef : !llvm.struct<(i32, ptr)>
  %address = llvm.mlir.addressof @catches : !llvm.ptr
  %value = llvm.insertvalue %address, %none[1] : !llvm.struct<(i32, ptr)>
  llvm.return %value : !llvm.struct<(i32, ptr)>
}
