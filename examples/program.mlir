// Adds up 3 * i for each i below %n. Watch the constant 3 sink into the loop, the assert move to the end,
// and the loop become a function.
"func.func"() <{function_type = (i32) -> i32, sym_name = "main"}> ({
^entry(%n: i32):
  %zero = "arith.constant"() <{value = 0 : i32}> : () -> i32
  %one = "arith.constant"() <{value = 1 : i32}> : () -> i32
  %three = "arith.constant"() <{value = 3 : i32}> : () -> i32
  %ok = "arith.cmpi"(%n, %zero) <{predicate = 5 : i64}> : (i32, i32) -> i1
  "cf.assert"(%ok) <{msg = "n is negative"}> : (i1) -> ()
  %total = "scf.for"(%zero, %n, %one, %zero) ({
  ^body(%i: i32, %sum: i32):
    %term = "arith.muli"(%i, %three) : (i32, i32) -> i32
    %next = "arith.addi"(%sum, %term) : (i32, i32) -> i32
    "scf.yield"(%next) : (i32) -> ()
  }) : (i32, i32, i32, i32) -> i32
  "func.return"(%total) : (i32) -> ()
}) : () -> ()
