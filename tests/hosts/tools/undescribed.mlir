// What `explain` says of ops that nothing describes, and that `pure=` then does what it promised. Each count is 2 for
// one remark, since the driver and the plugin both make it.

// -----
// Only the ops that are dead but for their effects are named. A pattern frees no op that is described.
// RUN: both 'regraft-prune{explain}' $s && count 2 describes said && count 3 '"my.' out
// RUN: count 2 "this op and 1 more are held only because nothing describes 'my.a' and 'my.b'; add" said
// RUN: both 'regraft-prune{explain pure=my.a}' $s && count 2 "this op and 1 more are held only because nothing describes 'my.b'; if" said
// RUN: both 'regraft-prune{explain pure=*}' $s && count 0 describes said && count 1 '"my.' out && count 1 atomic_rmw out
func.func @f(%x: i32, %m: memref<i32>) -> i32 {
  %a = "my.a"(%x) : (i32) -> i32
  %b = "my.b"(%a) : (i32) -> i32
  %old = memref.atomic_rmw addi %x, %m[] : (i32, memref<i32>) -> i32
  %r = "my.live"(%x) : (i32) -> i32
  return %r : i32
}

// -----
// An op that would stay though it were pure gets no advice.
// RUN: for pass in prune cse sink hoist partition; do both "regraft-$pass{explain}" $s && count 0 describes said || exit; done
func.func @f(%x: i32) -> i32 {
  "my.print"(%x) : (i32) -> ()
  %r = "my.live"(%x) : (i32) -> i32
  return %r : i32
}

// -----
// A claim lasts for one pass, also where the host makes a new adapter, and where the pass is nested.
// RUN: both 'regraft-cse{explain}' $s && count 2 "not merged: this op is held only because nothing describes 'my.a'" said
// RUN: both 'regraft-cse{pure=my.a},regraft-prune' $s && count 1 '"my.a"' out
// RUN: both 'regraft-sink{pure=my.a},regraft-cse' $s && count 2 '"my.a"' out
// RUN: mlir 'func.func(regraft-cse{pure=my.a})' --allow-unregistered-dialect $s >out && count 1 '"my.a"' out
// RUN: both 'regraft-partition{ops=arith.* call-op=my.call pure=my.a explain}' $s && count 0 'group 1' said
// RUN: both 'regraft-partition{ops=arith.* call-op=my.call explain}' $s && count 2 'group 1:' said
// RUN: count 2 "there are 2 groups and not 1 only because nothing describes 'my." said
// RUN: both 'regraft-partition{ops=arith.* call-op=my.call constraints explain}' $s && count 2 'there are 2 groups and not 1' said
func.func @f(%x: i32) -> (i32, i32) {
  %p = arith.addi %x, %x : i32
  %a = "my.a"(%p) : (i32) -> i32
  %b = "my.a"(%p) : (i32) -> i32
  %c = "my.c"(%x) : (i32) -> i32
  %q = arith.muli %p, %c : i32
  return %q, %b : i32, i32
}

// -----
// The memory order needs all the ops of the block, and the peak falls once they are claimed.
// RUN: both 'regraft-schedule{order=memory explain}' $s && count 2 '8004 bytes before, 8004 after' said
// RUN: count 2 "not reordered further: this op and 3 more are held only because nothing describes 'my.grow' and 'my.sum'" said
// RUN: both 'regraft-schedule{order=memory explain pure=my.*}' $s && count 2 '8004 bytes before, 4008 after' said && count 0 describes said
func.func @f(%x: f32) -> (f32, f32) {
  %a = "my.grow"(%x) : (f32) -> tensor<1000xf32>
  %b = "my.grow"(%x) : (f32) -> tensor<1000xf32>
  %c = "my.sum"(%a) : (tensor<1000xf32>) -> f32
  %d = "my.sum"(%b) : (tensor<1000xf32>) -> f32
  return %c, %d : f32, f32
}

// -----
// A size that is unknown is said to be, and the order is still the one that any large extent gives.
// RUN: both 'regraft-schedule{order=memory explain pure=my.*}' $s && mv out guessed
// RUN: count 2 'rests on guesses: the size of 2 values is unknown; bind dimensions with dim=N' said
// RUN: both 'regraft-schedule{order=memory explain pure=my.* dim=1000}' $s && count 0 guesses said && count 2 '8004 bytes before, 4008 after' said && diff out guessed
// RUN: both 'regraft-schedule{dim=seq=4,8}' $s && count 2 "no dimension 'seq'; dim=N binds those that have no name" said
// RUN: refuses "option 'dim' takes NAME=N or N" mlir 'regraft-schedule{dim=seq}' --allow-unregistered-dialect $s
func.func @f(%x: f32) -> (f32, f32) {
  %a = "my.grow"(%x) : (f32) -> tensor<?xf32>
  %b = "my.grow"(%x) : (f32) -> tensor<?xf32>
  %c = "my.sum"(%a) : (tensor<?xf32>) -> f32
  %d = "my.sum"(%b) : (tensor<?xf32>) -> f32
  return %c, %d : f32, f32
}

// -----
// An assert stops at an op that may do anything.
// RUN: both 'regraft-defer-asserts{keep-effect-order explain}' $s && count 2 "held only because nothing describes 'my.a'" said
// RUN: both 'regraft-defer-asserts{keep-effect-order explain pure=my.a}' $s && count 0 'not deferred' said
func.func @f(%c: i1) -> i1 {
  cf.assert %c, "false"
  %a = "my.a"(%c) : (i1) -> i1
  return %a : i1
}

// -----
// No claim opens a region, so the remark does not advise one.
// RUN: both 'regraft-outline{ops=arith.* explain}' $s && count 2 "nothing describes how the regions of 'my.loop' run" said && count 0 'add the option' said
func.func @f(%x: i32) {
  "my.loop"() ({
    %a = arith.addi %x, %x : i32
    %b = arith.muli %a, %a : i32
    "my.yield"(%b) : (i32) -> ()
  }) : () -> ()
  return
}

// -----
// The advice says what else its pattern would claim, and respects a name that was left out.
// RUN: both 'regraft-prune{explain}' $s && count 2 "for all, which also claims 'my.print'" said
// RUN: both 'regraft-prune{explain pure=my.*,!my.b}' $s && count 0 describes said
func.func @f(%x: i32) -> i32 {
  %a = "my.a"(%x) : (i32) -> i32
  %b = "my.b"(%x) : (i32) -> i32
  %p = "my.print"(%x) : (i32) -> i32
  return %p : i32
}

// -----
// A duplicate in an inner region counts, as cse would merge it.
// RUN: both 'regraft-cse{explain}' $s && count 2 "not merged: this op is held only because nothing describes 'my.a'" said && count 2 '"my.a"' out
// RUN: both 'regraft-cse{pure=my.a}' $s && count 1 '"my.a"' out
func.func @f(%x: i32, %c: i1) -> i32 {
  %a = "my.a"(%x) : (i32) -> i32
  %r = scf.if %c -> i32 {
    %b = "my.a"(%x) : (i32) -> i32
    scf.yield %b : i32
  } else {
    scf.yield %a : i32
  }
  return %r : i32
}
