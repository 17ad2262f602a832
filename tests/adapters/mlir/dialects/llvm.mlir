// Code in an llvm.func goes into another, and several results travel in a struct.
// EVERY-PASS: yes
// PIPELINE: regraft-partition{ops=llvm.add,llvm.mul}
// PIPELINE: regraft-sink => SINK
// RETURNS: main 45

// CHECK-LABEL: llvm.func @work
// CHECK-NEXT:    %[[PAIR:.*]] = llvm.call @outlined(%arg0) : (i32) -> !llvm.struct<(i32, i32)>
// CHECK-NEXT:    llvm.extractvalue %[[PAIR]][0]
// CHECK-NEXT:    llvm.extractvalue %[[PAIR]][1]
// CHECK:       llvm.func internal @outlined({{.*}}target_cpu = "x86-64"
llvm.func @work(%x: i32) -> i32 attributes {target_cpu = "x86-64"} {
  %a = llvm.add %x, %x : i32
  %b = llvm.mul %a, %a : i32
  %c = llvm.sub %b, %a : i32
  llvm.return %c : i32
}

llvm.func internal @same(%x: i32) -> i32 {
  llvm.return %x : i32
}

llvm.func @tail(%x: i32) -> i32 {
  %half = llvm.lshr %x, %x : i32
  %r = llvm.call musttail @same(%x) : (i32) -> i32
  llvm.return %r : i32
}

// SINK-LABEL: llvm.func @main
// SINK:         llvm.cond_br
// SINK-NEXT:  ^bb1:
// SINK:         llvm.xor
llvm.func @main() -> i32 {
  %one = llvm.mlir.constant(1 : i32) : i32
  %three = llvm.mlir.constant(3 : i32) : i32
  %cell = llvm.alloca %one x !llvm.array<2 x i32> : (i32) -> !llvm.ptr
  llvm.intr.lifetime.start %cell : !llvm.ptr
  %slot = llvm.getelementptr %cell[0, 1] : (!llvm.ptr) -> !llvm.ptr, !llvm.array<2 x i32>
  %w = llvm.call @work(%three) : (i32) -> i32
  llvm.store %w, %slot : i32, !llvm.ptr
  %v = llvm.load %slot : !llvm.ptr -> i32
  llvm.intr.lifetime.end %cell : !llvm.ptr
  %twelve = llvm.mlir.constant(12 : i32) : i32
  %late = llvm.xor %twelve, %three : i32
  %go = llvm.icmp "sgt" %v, %one : i32
  llvm.cond_br %go, ^big, ^end(%one, %v : i32, i32)
^big:
  %sum = llvm.add %v, %late : i32
  llvm.switch %v : i32, ^end(%one, %v : i32, i32) [1: ^end(%three, %one : i32, i32), 30: ^end(%sum, %v : i32, i32)]
^end(%r: i32, %dead: i32):
  %t = llvm.call @tail(%r) : (i32) -> i32
  llvm.return %t : i32
}
