// The address that a landing pad names stays a constant.
// RUN: mlir 'regraft-partition' $s | to_llvm_ir | llc -o /dev/null
// RUN: to_llvm_ir <$s | llc -o /dev/null
llvm.mlir.global external constant @_ZTIi() : !llvm.ptr
llvm.func @__gxx_personality_v0(...) -> i32
llvm.func @work() { llvm.return }
llvm.func @main() -> i32 attributes {personality = @__gxx_personality_v0} {
  %ti = llvm.mlir.addressof @_ZTIi : !llvm.ptr
  %k = llvm.mlir.constant(42 : i32) : i32
  llvm.invoke @work() to ^ok unwind ^bad : () -> ()
^ok:
  llvm.return %k : i32
^bad:
  %l = llvm.landingpad (catch %ti : !llvm.ptr) : !llvm.struct<(ptr, i32)>
  %id = llvm.intr.eh.typeid.for %ti : (!llvm.ptr) -> i32
  llvm.return %id : i32
}

// -----
// So does the null that catches everything.
// RUN: mlir 'regraft-partition' $s | to_llvm_ir | llc -o /dev/null
// RUN: to_llvm_ir <$s | llc -o /dev/null
llvm.mlir.global external constant @_ZTIi() : !llvm.ptr
llvm.func @__gxx_personality_v0(...) -> i32
llvm.func @work(!llvm.ptr)
llvm.func @f(%x: !llvm.ptr) -> i32 attributes {personality = @__gxx_personality_v0} {
  %ti = llvm.mlir.addressof @_ZTIi : !llvm.ptr
  %arg = llvm.load %ti : !llvm.ptr -> !llvm.ptr
  %all = llvm.mlir.zero : !llvm.ptr
  %k = llvm.mlir.constant(42 : i32) : i32
  llvm.invoke @work(%arg) to ^ok unwind ^bad : (!llvm.ptr) -> ()
^ok:
  llvm.return %k : i32
^bad:
  %l = llvm.landingpad (catch %all : !llvm.ptr) : !llvm.struct<(ptr, i32)>
  %id = llvm.extractvalue %l[1] : !llvm.struct<(ptr, i32)>
  llvm.return %id : i32
}

// -----
// So does an address that other ops use too.
// RUN: mlir 'regraft-partition' $s | to_llvm_ir | llc -o /dev/null
// RUN: to_llvm_ir <$s | llc -o /dev/null
llvm.mlir.global external constant @_ZTIi() : !llvm.ptr
llvm.func @__gxx_personality_v0(...) -> i32
llvm.func @work(!llvm.ptr)
llvm.func @f(%x: !llvm.ptr) -> i32 attributes {personality = @__gxx_personality_v0} {
  %ti = llvm.mlir.addressof @_ZTIi : !llvm.ptr
  %arg = llvm.load %ti : !llvm.ptr -> !llvm.ptr
  %k = llvm.mlir.constant(42 : i32) : i32
  llvm.invoke @work(%arg) to ^ok unwind ^bad : (!llvm.ptr) -> ()
^ok:
  llvm.return %k : i32
^bad:
  %l = llvm.landingpad (catch %ti : !llvm.ptr) : !llvm.struct<(ptr, i32)>
  %id = llvm.extractvalue %l[1] : !llvm.struct<(ptr, i32)>
  llvm.return %id : i32
}

// -----
// So does a filter, which is built by ops.
// RUN: mlir 'regraft-partition' $s | to_llvm_ir | llc -o /dev/null
// RUN: to_llvm_ir <$s | llc -o /dev/null
llvm.mlir.global external constant @_ZTIi() : !llvm.ptr
llvm.func @__gxx_personality_v0(...) -> i32
llvm.func @work(!llvm.ptr)
llvm.func @f(%x: !llvm.ptr) -> i32 attributes {personality = @__gxx_personality_v0} {
  %ti = llvm.mlir.addressof @_ZTIi : !llvm.ptr
  %arg = llvm.load %ti : !llvm.ptr -> !llvm.ptr
  %none = llvm.mlir.undef : !llvm.array<1 x ptr>
  %list = llvm.insertvalue %ti, %none[0] : !llvm.array<1 x ptr>
  %k = llvm.mlir.constant(42 : i32) : i32
  llvm.invoke @work(%arg) to ^ok unwind ^bad : (!llvm.ptr) -> ()
^ok:
  llvm.return %k : i32
^bad:
  %l = llvm.landingpad (filter %list : !llvm.array<1 x ptr>) : !llvm.struct<(ptr, i32)>
  %id = llvm.extractvalue %l[1] : !llvm.struct<(ptr, i32)>
  llvm.return %id : i32
}

// -----
// So does the operand of a type id.
// RUN: mlir 'regraft-partition' $s | to_llvm_ir | llc -o /dev/null
// RUN: to_llvm_ir <$s | llc -o /dev/null
llvm.mlir.global external constant @_ZTIi() : !llvm.ptr
llvm.func @__gxx_personality_v0(...) -> i32
llvm.func @work(!llvm.ptr)
llvm.func @f(%x: !llvm.ptr) -> i32 attributes {personality = @__gxx_personality_v0} {
  %ti = llvm.mlir.addressof @_ZTIi : !llvm.ptr
  %arg = llvm.load %ti : !llvm.ptr -> !llvm.ptr
  %k = llvm.mlir.constant(42 : i32) : i32
  llvm.invoke @work(%arg) to ^ok unwind ^bad : (!llvm.ptr) -> ()
^ok:
  llvm.return %k : i32
^bad:
  %l = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
  %id = llvm.intr.eh.typeid.for %ti : (!llvm.ptr) -> i32
  llvm.return %id : i32
}

// -----
// Sinking keeps the address before the pad.
// RUN: mlir 'regraft-sink{clone},regraft-partition{max-ops=1},regraft-deduplicate,regraft-prune' $s | to_llvm_ir | llc -o /dev/null
// RUN: to_llvm_ir <$s | llc -o /dev/null
llvm.mlir.global external constant @_ZTIi() : !llvm.ptr
llvm.func @__gxx_personality_v0(...) -> i32
llvm.func @work(!llvm.ptr)
llvm.func @f(%x: !llvm.ptr) -> i32 attributes {personality = @__gxx_personality_v0} {
  %ti = llvm.mlir.addressof @_ZTIi : !llvm.ptr
  %arg = llvm.load %ti : !llvm.ptr -> !llvm.ptr
  %k = llvm.mlir.constant(42 : i32) : i32
  llvm.invoke @work(%arg) to ^ok unwind ^bad : (!llvm.ptr) -> ()
^ok:
  llvm.return %k : i32
^bad:
  %l = llvm.landingpad (catch %ti : !llvm.ptr) : !llvm.struct<(ptr, i32)>
  %id = llvm.extractvalue %l[1] : !llvm.struct<(ptr, i32)>
  llvm.return %id : i32
}
