// The program in plan.svg. Run ./draw-plan to draw it again.
"func.func"() <{function_type = (i32, i32, memref<i32>) -> i32, sym_name = "f"}> ({
^bb0(%x: i32, %y: i32, %cell: memref<i32>):
  %old = "memref.load"(%cell) : (memref<i32>) -> i32
  %sum = "arith.addi"(%old, %x) : (i32, i32) -> i32
  %square = "arith.muli"(%sum, %sum) : (i32, i32) -> i32
  "memref.store"(%y, %cell) : (i32, memref<i32>) -> ()
  %new = "memref.load"(%cell) : (memref<i32>) -> i32
  %change = "arith.subi"(%new, %square) : (i32, i32) -> i32
  %scaled = "arith.muli"(%change, %new) : (i32, i32) -> i32
  %odd = "arith.xori"(%scaled, %change) : (i32, i32) -> i32
  %total = "arith.addi"(%odd, %odd) : (i32, i32) -> i32
  "func.return"(%total) : (i32) -> ()
}) : () -> ()
