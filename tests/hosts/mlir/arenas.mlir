// Programs that run with their allocations in the arena that `regraft-plan-buffers` gave them.
// -----
// A buffer lives on through a view and for the whole of a loop. One that is released makes room.
// RUN: planned_gives 31 && test "$(offsets)" = '0 16 16'
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %one = arith.constant 1 : i32
  %ten = arith.constant 10 : i32
  %a = memref.alloc() : memref<4xi32>
  %v = memref.cast %a : memref<4xi32> to memref<?xi32>
  memref.store %ten, %a[%c0] : memref<4xi32>
  %b = memref.alloc() : memref<4xi32>
  memref.store %one, %b[%c0] : memref<4xi32>
  %start = memref.load %b[%c0] : memref<4xi32>
  memref.dealloc %b : memref<4xi32>
  %sum = scf.for %i = %c0 to %c3 step %c1 iter_args(%so_far = %start) -> i32 {
    %x = memref.load %v[%c0] : memref<?xi32>
    %c = memref.alloc() : memref<4xi32>
    memref.store %so_far, %c[%c0] : memref<4xi32>
    %y = memref.load %c[%c0] : memref<4xi32>
    %next = arith.addi %x, %y : i32
    scf.yield %next : i32
  }
  return %sum : i32
}
// -----
// A buffer that a select, a store or its raw address hands on is not overwritten after its last visible use.
// RUN: planned_gives 3 && test "$(offsets | tr ' ' '\n' | sort -u | wc -l)" = 5
func.func @main() -> i32 {
  %yes = arith.constant true
  %one = arith.constant 1 : i32
  %nine = arith.constant 9 : i32
  %cell = memref.alloc() : memref<i32>
  memref.store %one, %cell[] : memref<i32>
  %chosen = arith.select %yes, %cell, %cell : memref<i32>
  %yielded = scf.execute_region -> memref<i32> {
    %inner = memref.alloc() : memref<i32>
    memref.store %one, %inner[] : memref<i32>
    scf.yield %inner : memref<i32>
  }
  %addressed = memref.alloc() : memref<i32>
  memref.store %one, %addressed[] : memref<i32>
  %index = memref.extract_aligned_pointer_as_index %addressed : memref<i32> -> index
  %late = memref.alloc() : memref<i32>
  %later = memref.alloc() : memref<i32>
  memref.store %nine, %late[] : memref<i32>
  memref.store %nine, %later[] : memref<i32>
  %bits = arith.index_cast %index : index to i64
  %pointer = llvm.inttoptr %bits : i64 to !llvm.ptr
  %x = memref.load %chosen[] : memref<i32>
  %y = memref.load %yielded[] : memref<i32>
  %z = llvm.load %pointer : !llvm.ptr -> i32
  %xy = arith.addi %x, %y : i32
  %sum = arith.addi %xy, %z : i32
  return %sum : i32
}
// -----
// Each trip reads the last one's buffer after it has written its own, so they cannot share an offset.
// RUN: planned_gives 8 2>said && test "$(offsets)" = '0 -' && grep -q 'it may run again while its last buffer is alive' said
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %first = memref.alloc() : memref<i32>
  memref.store %one, %first[] : memref<i32>
  %last = scf.for %i = %c0 to %c3 step %c1 iter_args(%old = %first) -> memref<i32> {
    %new = memref.alloc() {regraft.offset = 48} : memref<i32>
    memref.store %zero, %new[] : memref<i32>
    %x = memref.load %old[] : memref<i32>
    %y = arith.addi %x, %x : i32
    memref.store %y, %new[] : memref<i32>
    scf.yield %new : memref<i32>
  }
  %r = memref.load %last[] : memref<i32>
  return %r : i32
}
// -----
// The block that comes last in the text runs while the first buffer waits for its use.
// RUN: planned_gives 5 && test "$(offsets)" = '0 16 0'
func.func @main() -> i32 {
  %five = arith.constant 5 : i32
  %nine = arith.constant 9 : i32
  %a = memref.alloc() : memref<i32>
  memref.store %five, %a[] : memref<i32>
  cf.br ^between
^use:
  %r = memref.load %a[] : memref<i32>
  cf.br ^end
^between:
  %b = memref.alloc() : memref<i32>
  memref.store %nine, %b[] : memref<i32>
  cf.br ^use
^end:
  %c = memref.alloc() : memref<i32>
  memref.store %nine, %c[] : memref<i32>
  return %r : i32
}
// -----
// Trips of a parallel loop, padded elements and open sizes get no offset. Spaces, alignments and fixed offsets hold.
// RUN: alike 'regraft-plan-buffers{alignment=1}' >planned.mlir 2>said && test "$(offsets)" = '- - - 0 256 0 8 0'
// RUN: grep -q 'depends on the target' said && grep -q 'bind dimensions with dim=N' said
// RUN: alike 'regraft-plan-buffers{alignment=1 dim=3}' >planned.mlir 2>said && [[ $(offsets) == '- - '[0-9]* ]]
func.func @f(%n: index) {
  scf.forall (%i) in (4) {
    %each = memref.alloc() : memref<4xi8>
    memref.dealloc %each : memref<4xi8>
  }
  %padded = memref.alloc() : memref<4xi24>
  %open = memref.alloc(%n) : memref<?xi8>
  %odd = memref.alloc() {regraft.fixed_offset = 0} : memref<5xi8>
  %aligned = memref.alloc() {alignment = 256} : memref<1xi8>
  %other = memref.alloc() : memref<64xi8, 1>
  %wide = memref.alloc() : memref<2xf64>
  %empty = memref.alloc() : memref<0xi8>
  memref.dealloc %odd : memref<5xi8>
  memref.dealloc %aligned : memref<1xi8>
  memref.dealloc %wide : memref<2xf64>
  return
}
