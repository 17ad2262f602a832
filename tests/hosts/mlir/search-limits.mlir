// A search that gives up on a wide or long program refuses the edit. `repeated` writes each program out.

// -----
// Two values reach an affine op only through a loop with more than 256 results. They stay symbols.
// RUN: repeated 300 && unchanged regraft-sink
// RUN: repeated 300 && unchanged 'regraft-partition{ops=arith.addi}'
// RUN: repeated 300 && unchanged 'regraft-partition{ops=arith.addi wrap-in=scf.execute_region}'
// With a plain store the plugin moves them, though another function has an affine op.
// RUN: repeated 300 && plain_stores && mlir regraft-sink $program | comes_after scf.if arith.index_cast
// RUN: repeated 300 && plain_stores && mlir 'regraft-partition{ops=arith.addi}' $program | grep -c 'call @' | grep -x 1
// RUN: repeated 300 && plain_stores && mlir 'regraft-partition{ops=arith.addi wrap-in=scf.execute_region}' $program | grep -c execute_region | grep -x 1
func.func @f(%number: i32, %c0: index, %go: i1, %m: memref<?xi32>) {
  %top = arith.index_cast %number : i32 to index
  scf.if %go {
    %c1 = arith.constant 1 : index
    %sum = arith.addi %top, %top : index
    `%r$i, `%last = scf.for %j = %c0 to %sum step %c1 iter_args(`%a$i = %c0, `%a = %c0) -> (`index, `index) {
      scf.yield `%a$i, `%j : `index, `index
    }
    affine.store %number, %m[symbol(%last)] : memref<?xi32>
  }
  return
}
func.func @other(%i: index, %m: memref<?xi32>) -> i32 {
  %v = affine.load %m[symbol(%i)] : memref<?xi32>
  return %v : i32
}

// -----
// The same where the affine op has more than 256 other uses of its symbol on either side.
// RUN: repeated 300 && unchanged regraft-sink
// RUN: repeated 300 && unchanged 'regraft-partition{ops=arith.addi}'
// RUN: repeated 300 && unchanged 'regraft-partition{ops=arith.addi wrap-in=scf.execute_region}'
// RUN: repeated 300 && plain_stores && alike regraft-sink | comes_after scf.if arith.index_cast
// RUN: repeated 300 && plain_stores && count_after 'regraft-partition{ops=arith.addi}' 'call @' 1
// RUN: repeated 300 && plain_stores && count_after 'regraft-partition{ops=arith.addi wrap-in=scf.execute_region}' execute_region 1
// The reference adapter gives up only after 4,096 uses.
// RUN: repeated 4100 && unchanged regraft-sink
// RUN: repeated 2000 && plain_stores && alike regraft-sink | comes_after scf.if arith.index_cast
func.func @f(%number: i32, %go: i1, %m: memref<?xi32>) {
  %top = arith.index_cast %number : i32 to index
  scf.if %go {
    %sum = arith.addi %top, %top : index
    %square = arith.muli %sum, %sum : index
    %last = arith.muli %square, %square : index
    `memref.store %number, %m[%last] : memref<?xi32>`
    affine.store %number, %m[symbol(%last)] : memref<?xi32>
    `memref.store %number, %m[%last] : memref<?xi32>`
  }
  return
}
func.func @other(%i: index, %m: memref<?xi32>) -> i32 {
  %v = affine.load %m[symbol(%i)] : memref<?xi32>
  return %v : i32
}

// -----
// Equal tensors that start two short chains of arithmetic are merged.
// RUN: within overwrites && repeated 3 && count_after regraft-cse tensor.splat 1 && both regraft-cse gives 10
%k = tensor.from_elements %y, %y : !t
%a0 = tensor.splat %x : !t
%b0 = tensor.splat %x : !t
`%a$i = arith.addi %a$p, %k : !t`
`%b$i = arith.subi %b$p, %k : !t`
%u = tensor.extract %a$n[%i] : !t
%v = tensor.extract %b$n[%i] : !t
%s = arith.addi %u, %v : i32

// -----
// They stay two if one callee overwrites the ends of both chains, however long.
// RUN: within overwrites && repeated 3 && count_after regraft-cse tensor.splat 2 && both regraft-cse gives 12
// RUN: within overwrites && repeated 300 && count_after regraft-cse tensor.splat 2
%k = tensor.from_elements %y, %y : !t
%a0 = tensor.splat %x : !t
%b0 = tensor.splat %x : !t
`%a$i = arith.addi %a$p, %k : !t`
`%b$i = arith.subi %b$p, %k : !t`
%s = func.call @fill_both(%a$n, %b$n, %i, %x, %y) : (!t, !t, index, i32, i32) -> i32

// -----
// The same where only one chain is long, be it the first or the second.
// RUN: within overwrites && repeated 300 && count_after regraft-cse tensor.splat 4
%k = tensor.from_elements %y, %y : !t
%a0 = tensor.splat %x : !t
%b = tensor.splat %x : !t
%c = tensor.splat %y : !t
%d0 = tensor.splat %y : !t
`%a$i = arith.addi %a$p, %k : !t`
`%d$i = arith.subi %d$p, %k : !t`
%u = func.call @fill_both(%a$n, %b, %i, %x, %y) : (!t, !t, index, i32, i32) -> i32
%v = func.call @fill_both(%c, %d$n, %i, %x, %y) : (!t, !t, index, i32, i32) -> i32
%s = arith.addi %u, %v : i32

// -----
// A tensor that starts a short chain of arithmetic is made again after the peak.
// RUN: within overwrites && repeated 3 && count_after 'regraft-rematerialize{budget=1 if-over=best effort=300000}' 'tensor.splat.*2xi32' 2
// RUN: within overwrites && repeated 3 && both 'regraft-rematerialize{budget=1 if-over=best effort=300000}' gives 40
%a0 = tensor.splat %x : !t
%early = tensor.extract %a0[%i] : !t
%large = tensor.splat %early : tensor<64xi32>
%late = tensor.extract %large[%i] : tensor<64xi32>
%k = tensor.from_elements %late, %late : !t
%b0 = arith.muli %a0, %k : !t
`%b$i = arith.addi %b$p, %k : !t`
%s = tensor.extract %b$n[%i] : !t

// -----
// It is made once if the chain, however long, ends in a callee that overwrites two operands.
// RUN: within overwrites && repeated 3 && count_after 'regraft-rematerialize{budget=1 if-over=best effort=300000}' 'tensor.splat.*2xi32' 1
// RUN: within overwrites && repeated 300 && count_after 'regraft-rematerialize{budget=1 if-over=best effort=3000000}' 'tensor.splat.*2xi32' 1
%a0 = tensor.splat %x : !t
%early = tensor.extract %a0[%i] : !t
%large = tensor.splat %early : tensor<64xi32>
%late = tensor.extract %large[%i] : tensor<64xi32>
%k = tensor.from_elements %late, %late : !t
%b0 = arith.muli %a0, %k : !t
`%b$i = arith.addi %b$p, %k : !t`
%s = func.call @fill_both(%b$n, %k, %i, %x, %y) : (!t, !t, index, i32, i32) -> i32

// -----
// One arm of a switch gives a constant, with many arms on either side. No new function returns that. The case is not
// run, since stock bufferization writes to the constant even before the pass.
// RUN: repeated 14 && unchanged 'regraft-outline{ops=scf.index_switch}'
// RUN: repeated 40 && unchanged 'regraft-outline{ops=scf.index_switch}'
// RUN: repeated 600 && unchanged 'regraft-outline{ops=scf.index_switch}'
// Without the constant, the smallest of them is outlined.
// RUN: repeated 14 && sed -i 's/arith.constant dense<2>/tensor.splat %k/' $program && count_after 'regraft-outline{ops=scf.index_switch}' 'call @' 1
!t = tensor<4xi32>
func.func @f(%i: index, %k: i32) -> !t {
  %t = scf.index_switch %i -> !t
  `case 1000$i { %own = tensor.splat %k : !t scf.yield %own : !t }`
  case 0 {
    %fixed = arith.constant dense<2> : !t
    scf.yield %fixed : !t
  }
  `case $i { %own = tensor.splat %k : !t scf.yield %own : !t }`
  default {
    %own = tensor.splat %k : !t
    scf.yield %own : !t
  }
  %u = tensor.insert %k into %t[%i] : !t
  return %u : !t
}

// -----
// A tensor escapes into a call whose only memref is the last of many results, so it shares no bytes with a later one.
// None escapes into a call without that result.
// RUN: repeated 40 && remarks regraft-plan-buffers | grep "arena of 'f' takes 2048 bytes"
// RUN: repeated 40 && sed -i 's/memref<4xi32>/i32/' $program && remarks regraft-plan-buffers | grep "arena of 'f' takes 1024 bytes"
!t = tensor<256xi32>
func.func private @plain(!t) -> (`i32, `i32)
func.func private @exposing(!t) -> (`i32, `memref<4xi32>)
func.func @f(%x: i32, %i: index) -> i32 {
  %first = tensor.splat %x : !t
  `%a$i, `%a = func.call @plain(%first) : (!t) -> (`i32, `i32)
  %second = tensor.splat %a : !t
  `%b$i, `%b = func.call @exposing(%second) : (!t) -> (`i32, `memref<4xi32>)
  %third = tensor.splat %b1 : !t
  %s = tensor.extract %third[%i] : !t
  return %s : i32
}

// -----
// Two groups with hundreds of inputs each are first refused, for the paths through the groups between them. Those join
// the second group in the same pass, which leaves many more merges of the same two. A later pass must make one of them.
// RUN: repeated 300 && count_after 'regraft-partition{ops=arith.addi max-inputs=1000 shared-inputs=false}' 'call @' 1
// With room for the inputs of only one, they stay two.
// RUN: repeated 300 && count_after 'regraft-partition{ops=arith.addi max-inputs=400 shared-inputs=false}' 'call @' 2
func.func @f(`%x$i: i32, %y$i: i32, `%a0: i32, %b0: i32, %k: i32) -> i32 {
  `%a$i = arith.addi %a$p, %x$i : i32`
  // A merge of two groups with more than 16 ops each waits.
  `%c$i = arith.addi %k, %k : i32  %d$i = arith.addi %c$i, %k : i32  %e$i = arith.addi %d$i, %k : i32`
  `%f$i = arith.addi %e$i, %k : i32  %g$i = arith.addi %f$i, %k : i32  %h$i = arith.addi %g$i, %k : i32`
  `%i$i = arith.addi %h$i, %k : i32  %j$i = arith.addi %i$i, %k : i32  %l$i = arith.addi %j$i, %k : i32`
  `%m$i = arith.addi %l$i, %k : i32  %n$i = arith.addi %m$i, %k : i32  %o$i = arith.addi %n$i, %k : i32`
  `%p$i = arith.addi %o$i, %k : i32  %q$i = arith.addi %p$i, %k : i32  %r$i = arith.addi %q$i, %k : i32`
  `%s$i = arith.addi %r$i, %k : i32  %t$i = arith.addi %s$i, %k : i32`
  `%b$i = arith.addi %b$p, %y$i : i32`
  // One of them joins before the refusal, so that the second group's number stays the same afterwards.
  %early = arith.addi %b$n, %t1 : i32
  %end0 = arith.addi %early, %a$n : i32
  `%end$i = arith.addi %end$p, %t$i : i32`
  `%u$i = arith.addi %t$i, %a$n : i32`
  return %end$n : i32
}
