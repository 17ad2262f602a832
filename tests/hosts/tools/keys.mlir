// `key` keeps apart ops whose attribute differs, whatever its kind, and each call takes the attribute.
// RUN: both 'regraft-partition{key=stage}' $s && count 2 ' call @' out && count 0 warning said
// RUN: grep -m 1 ' call @' out | grep -q stage
// -----
// Integers.
func.func @f(%x: i32) -> i32 {
  %a = arith.addi %x, %x {stage = 0} : i32
  %b = arith.muli %a, %x {stage = 0} : i32
  %c = arith.subi %b, %x {stage = 1} : i32
  return %c : i32
}
// -----
// Arrays.
func.func @f(%x: i32) -> i32 {
  %a = arith.addi %x, %x {stage = [0, 1]} : i32
  %b = arith.muli %a, %x {stage = [0, 1]} : i32
  %c = arith.subi %b, %x {stage = [1, 0]} : i32
  return %c : i32
}
// -----
// A unit attribute, and none.
func.func @f(%x: i32) -> i32 {
  %a = arith.addi %x, %x {stage} : i32
  %b = arith.muli %a, %x {stage} : i32
  %c = arith.subi %b, %x : i32
  return %c : i32
}
// -----
// A truth value, and the string that spells it.
func.func @f(%x: i32) -> i32 {
  %a = arith.addi %x, %x {stage = true} : i32
  %b = arith.muli %a, %x {stage = true} : i32
  %c = arith.subi %b, %x {stage = "true"} : i32
  return %c : i32
}
// -----
// Types.
func.func @f(%x: i32) -> i32 {
  %a = arith.addi %x, %x {stage = f32} : i32
  %b = arith.muli %a, %x {stage = f32} : i32
  %c = arith.subi %b, %x {stage = f16} : i32
  return %c : i32
}
// -----
// Dictionaries.
func.func @f(%x: i32) -> i32 {
  %a = arith.addi %x, %x {stage = {id = 0}} : i32
  %b = arith.muli %a, %x {stage = {id = 0}} : i32
  %c = arith.subi %b, %x {stage = {id = 1}} : i32
  return %c : i32
}
// -----
// A key that no op has gets a warning.
// RUN: both 'regraft-partition{key=devise}' && count 2 "no op of the input has an attribute 'devise'" said
// -----
// A value that its text does not tell from others is an error.
// RUN: refuses "attribute 'stage' has no text" mlir 'regraft-partition{key=stage}' $s
func.func @f(%x: i32) -> i32 {
  %a = arith.addi %x, %x {stage = distinct[0]<>} : i32
  %b = arith.muli %a, %x {stage = distinct[1]<>} : i32
  return %b : i32
}
