// Graphviz draws the plan of a large network in seconds.
// -----
// Residual links, in many groups.
// RUN: network 900 'i - 1' '(i > 5 ? i - 5 : 0)' | reference 'regraft-partition{ops=arith.addi picture=ops dot=p}' >out && renders p
// -----
// Small groups, with a refused merge between each two.
// RUN: network 600 'i - 1' '(i > 9 ? i - 9 : 0)' | reference 'regraft-partition{max-ops=4 picture=ops dot=p}' >out && renders p
// RUN: grep -q 'apart from #' p
// -----
// One value that every layer uses. Each use is an edge or a line of a label.
// RUN: network 600 'i - 1' '(i > 1 ? 1 : 0)' | reference 'regraft-partition{picture=ops dot=p}' >out && renders p
// RUN: test $(grep -c -e ' n1 -> ' -e 'uses #1"' p) = 599
// -----
// Links from the first half to the second, as in a U-Net.
// RUN: network 600 'i - 1' '(i > 300 ? 600 - i : 0)' | reference 'regraft-partition{max-ops=50 picture=ops dot=p}' >out && renders p
// -----
// Links at random.
// RUN: network 500 'i - 1' 'seed % i' | reference 'regraft-partition{ops=arith.addi max-ops=12 picture=ops dot=p}' >out && renders p
// -----
// A small graph keeps every edge.
// RUN: network 30 'i - 1' '(i > 1 ? 1 : 0)' | reference 'regraft-partition{dot=p}' >out && count 29 ' n1 -> ' p
// -----
// A user's text stays text.
// RUN: reference 'regraft-partition{key=k dot=p}' $s >out && renders p && count 1 '&amp;lt;b&gt;' picture.svg
func.func @f(%x: i32) -> i32 {
  %a = arith.addi %x, %x {k = "\"&lt;b>\\"} : i32
  return %a : i32
}
// -----
// So it does in an overview.
// RUN: reference 'regraft-partition{key=k picture=groups dot=p}' $s >out && renders p
// RUN: count 1 'group 0 on &quot;&amp;lt;b&gt;\: 1 op' picture.svg
func.func @f(%x: i32) -> i32 {
  %a = arith.addi %x, %x {k = "\"&lt;b>\\"} : i32
  return %a : i32
}
// -----
// Past 300 ops the picture is an overview. The function and its terminator count.
// RUN: network 298 'i - 1' 0 | reference 'regraft-partition{ops=arith.addi dot=p}' >out && count 1 '#298 arith.addi' p
// RUN: network 299 'i - 1' 0 | reference 'regraft-partition{ops=arith.addi dot=q}' >out && count 0 '#298' q
// RUN: count 43 'label="group ' q && count 42 'label="run ' q && renders q
// -----
// In an overview too, each use of a value is an edge or a line of a label.
// RUN: network 700 'i - 1' '(i > 1 ? 1 : 0)' | reference 'regraft-partition{ops=arith.addi dot=p}' >out && renders p
// RUN: test $(grep -c -e ' s0 -> ' -e ' from group 0)' p) = 199
// -----
// An overview of thousands of steps, with links at random.
// RUN: network 5000 'i - 1' 'seed % i' | reference 'regraft-partition{ops=arith.addi dot=p}' >out && renders p
// RUN: grep -q ' more)' p
// -----
// A wrong wish for a picture is an error, and no file is written.
// RUN: sample && refuses "takes ops or groups, not 'all'" driver --pass-pipeline='regraft-partition{picture=all dot=p}' in.mlir
// RUN: refuses "needs the option 'dot'" driver --pass-pipeline='regraft-partition{picture=ops}' in.mlir && test ! -e p
// -----
// A control character is spelled out, and a very long name is still one that Graphviz can read.
// RUN: reference 'regraft-partition{key=k dot=p}' $s >out && renders p && count 1 'a\x00b\x1Bc' picture.svg
// RUN: reference 'regraft-partition{key=k picture=groups dot=p}' $s >out && renders p && count 1 'a\x00b\x1Bc' picture.svg
// RUN: sed "/^  %a/s/1Bc/1B$(printf 'i%.0s' {1..17000})/" $s >long.mlir
// RUN: reference 'regraft-partition{key=k dot=p}' long.mlir >out && renders p && grep -q 'i\{17000\}' picture.svg
func.func @f(%x: i32) -> i32 {
  %a = arith.addi %x, %x {k = "a\00b\1Bc"} : i32
  return %a : i32
}
