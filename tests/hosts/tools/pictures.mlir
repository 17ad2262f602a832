// Graphviz draws the plan of a large network in seconds.
// -----
// Residual links, in many groups.
// RUN: network 900 'i - 1' '(i > 5 ? i - 5 : 0)' | reference 'regraft-partition{ops=arith.addi dot=p}' >out && renders p
// -----
// Small groups, with a refused merge between each two.
// RUN: network 600 'i - 1' '(i > 9 ? i - 9 : 0)' | reference 'regraft-partition{max-ops=4 dot=p}' >out && renders p
// RUN: grep -q 'apart from #' p
// -----
// One value that every layer uses. Each use is an edge or a line of a label.
// RUN: network 600 'i - 1' '(i > 1 ? 1 : 0)' | reference 'regraft-partition{dot=p}' >out && renders p
// RUN: test $(grep -c -e ' n1 -> ' -e 'uses #1"' p) = 599
// -----
// Links from the first half to the second, as in a U-Net.
// RUN: network 600 'i - 1' '(i > 300 ? 600 - i : 0)' | reference 'regraft-partition{max-ops=50 dot=p}' >out && renders p
// -----
// Links at random.
// RUN: network 500 'i - 1' 'seed % i' | reference 'regraft-partition{ops=arith.addi max-ops=12 dot=p}' >out && renders p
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
